import os
import subprocess
import sys

import numpy as np
import pytest

import agents
import evaluation
from agents.compiled import Floats, Struct, compiled, generators


class Counter(Struct):
    count: int
    on: bool
    table: Floats

    @compiled
    def add(self, amount):
        self.count += amount
        self.on = not self.on
        self.table[1, 2, 3] += 0.5
        return self.table.sum()


def test_python_and_compiled_code_share_the_fields():
    counter = Counter()
    counter.count, counter.table = 40, np.ones((2, 3, 5))
    assert counter.add(2) == 30.5
    assert (counter.count, counter.on, counter.table[1, 2, 3]) == (42, True, 1.5)


def test_a_field_cannot_become_something_that_compiled_code_would_misread():
    counter = Counter()
    counter.table = np.ones((2, 3, 5))
    for table in (np.ones(30), np.ones((2, 3, 5), int), np.ones((2, 3, 10))[..., ::2]):
        with pytest.raises(TypeError, match="table"):
            counter.table = table


def test_every_agent_has_the_same_cache_key_in_every_process():
    script = (
        "import agents; from tests.problems import *\n"
        "for name, kind in EVERY_AGENT:\n"
        "    print(agents.make(name, world(kind).action_space).numba_type)"
    )
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": n}
        )
        for n in "12"
    )
    assert first == second


def test_an_array_of_the_wrong_kind_is_refused_from_the_start():
    with pytest.raises(TypeError, match=r"table is declared as an array of float64"):
        Counter().table = np.ones((2, 3, 5), int)


def test_numpy_scalars_are_fields_or_are_refused():
    class Total(Struct):
        total: np.float64

        @compiled
        def add(self):
            self.total += 0.5

    total = Total()
    total.add()
    assert total.total == 0.5
    with pytest.raises(TypeError, match="annotated as float32"):
        type("Narrow", (Struct,), {"__annotations__": {"total": np.float32}})


class Careless(agents.ArmAgent):
    __module__ = "agents.arms.careless"

    @compiled
    def choose(self):
        for arm in range(self.n_arms):
            self.scores[arm] = np.random.random()  # noqa: NPY002
        return self.best_arm()

    @compiled
    def learn(self, arm, reward, step):
        pass


def test_global_generators_in_compiled_code_are_seeded_for_each_run():
    before = generators.get_state()
    few, more = (
        evaluation.benchmark("SwitchingBernoulli-v0", Careless, runs=runs, horizon=200, jobs=1).runs
        for runs in (2, 3)
    )
    assert few["regret"].tolist() == more["regret"].tolist()[:2]
    assert generators.get_state() == before
    assert "self.rng" in agents.check(Careless)[0]
