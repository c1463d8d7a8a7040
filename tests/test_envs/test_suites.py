"""The second suites, and the comparison with tuned rivals."""

import json

import gymnasium as gym
import pytest

import agents
from bandit_core import spec
from benchmarks import grids, tuned
from tests.problems import ARMS, PRICES


@pytest.mark.parametrize("name", ["arms-v2", "price-v2"])
def test_a_suite_has_short_horizons_and_each_kind_of_delay(name):
    cases = tuned.cases(name).values()
    horizons = {gym.make(env, **given).horizon for env, given in (spec.parse(c.env) for c in cases)}
    assert len(cases) == 16
    assert horizons >= {300, 1000}
    assert {part for case in cases for part in case.delay or ()} == {"steps", "batch", "zeros"}


@pytest.mark.parametrize(("space", "pays_chances"), [(ARMS, True), (ARMS, False), (PRICES, False)])
def test_every_candidate_is_an_honest_agent_that_fits(space, pays_chances):
    for name in grids.rivals(space, pays_chances):
        agent = agents.make(name, space)
        assert not agent.oracle
        assert "tracker" not in name
        assert pays_chances or agent.reward_bounds != (0, 1)


def test_a_rival_is_tuned_once_and_never_on_the_reported_seed(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(tuned, "CHOSEN", tmp_path / "tuned.json")
    tuned.CHOSEN.write_text("{}")
    sensible = "ucb(exploration=0.1)"
    monkeypatch.setattr(grids, "rivals", lambda *_, **__: ["ucb(exploration=100)", sensible])
    monkeypatch.setattr(tuned, "ROUNDS", [(seed, 1, kept) for seed, _, kept in tuned.ROUNDS])
    seeds, regrets = [], tuned.Case.regrets

    def spy(case, names, runs, seed):
        seeds.append(seed)
        return regrets(case, names, runs, seed)

    monkeypatch.setattr(tuned.Case, "regrets", spy)
    cases = tuned.cases("DriftingArms-v0(drift='none', horizon=500)")
    for _ in range(2):
        assert list(tuned.compare(cases, sensible, runs=3).values()) == [1]
    assert seeds == [1, 1, 2, 2, 0, 0, 0, 0]
    assert list(json.loads(tuned.CHOSEN.read_text()).values()) == [sensible]
    assert "| Geometric mean |  |  | 1.00 |" in capsys.readouterr().out
