"""What a benchmark measured, and the tables made from that."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from evaluation import ranking, statistics
from evaluation.gathering import Gathered
from evaluation.playing.tally import checkpoints
from evaluation.versions import versions

RUN_COLUMNS = ["env", "agent", "run", "regret", "reward", "wrong_rate", "steps", "seconds"]
SEED_COLUMNS = ["world_seed", "agent_seed"]
ENDS = ("mean", "low", "high")
ESTIMATES = [f"{name}_{end}" for name in ("regret", "reward") for end in ENDS]
RATES = [f"reward_rate_{end}" for end in ENDS]
GAPS = ["best", *(f"gap_{end}" for end in ENDS), "p_value"]
DETAILS = ["seconds_per_step", "steps", "oracle", "protocol"]
SUMMARY_COLUMNS = ["env", "agent", "runs", *ESTIMATES, *RATES, "wrong_rate", *GAPS, *DETAILS]


@dataclass(repr=False, eq=False)
class Findings:
    """Regret is computed from true means; reward is what was actually received, noise and all."""

    runs: pd.DataFrame
    """One row a run: env, agent, run, regret, reward, wrong_rate, steps, seconds, and the seeds."""
    curves: pd.DataFrame
    """Cumulative regret and reward with 95% intervals, by env, agent and step (200 of them)."""
    traces: list[dict[str, Any]]
    """For each pair, actions and beliefs along run 0."""
    settings: dict[str, Any]
    versions: dict[str, str]
    skipped: list[dict[str, Any]]
    """The pairs that do not fit: env, agent, reason."""
    failures: list[dict[str, Any]]
    """The pairs that raised: env, agent, run, step, error, traceback. They are in no table."""

    @classmethod
    def gather(
        cls,
        settings: dict[str, Any],
        pairs: dict[tuple[str, str], Gathered],
        skipped: list[dict[str, Any]],
    ) -> Self:
        rows, curves, traces, failures = [], [], [], []
        for pair in settings["pairs"]:
            names = {"env": pair["env"], "agent": pair["agent"]}
            found = pairs[pair["env"], pair["agent"]]
            if found.failure:
                failures.append(names | found.failure)
                continue
            rows += [names | row for row in found.rows]
            curves.append(names | banded_curves(found, settings["envs"][pair["env"]]["horizon"]))
            traces.append(names | found.trace)
        runs = pd.DataFrame(rows)
        runs = runs.reindex(columns=list(dict.fromkeys([*RUN_COLUMNS, *SEED_COLUMNS, *runs])))
        empty = pd.DataFrame(columns=["env", "agent", "step", *ESTIMATES])
        curve_table = pd.concat(map(pd.DataFrame, curves), ignore_index=True) if curves else empty
        return cls(runs, curve_table, traces, settings, versions(), skipped, failures)

    def summary(self) -> pd.DataFrame:
        """One row for each environment and agent, best first.

        `_low` and `_high` bound 95% intervals. `gap_mean` is how much worse the agent did than the
        `best` one that is not an oracle, on the same worlds, and `p_value` is the paired test of
        that gap. Where an environment reports no regret, agents are ranked on reward per step.
        """
        details = {(pair["env"], pair["agent"]): pair for pair in self.settings["pairs"]}
        taken = RUN_COLUMNS + SEED_COLUMNS + SUMMARY_COLUMNS
        extras = [name for name in self.runs if name not in taken]
        rows = []
        for env, of_env in self.runs.groupby("env", sort=False):
            groups = dict(iter(of_env.groupby("agent", sort=False)))
            losses = {agent: loss(runs) for agent, runs in groups.items()}
            ranked = sorted(groups, key=lambda agent: (losses[agent].mean(), agent))
            best = min(ranked, key=lambda agent: details[env, agent]["oracle"])
            for agent in ranked:
                runs, gaps = groups[agent], losses[agent] - losses[best]
                rows.append(
                    {
                        "env": env,
                        "agent": agent,
                        "runs": len(runs),
                        **estimated("regret", runs["regret"].to_numpy()),
                        **estimated("reward", runs["reward"].to_numpy()),
                        **estimated("reward_rate", reward_rates(runs)),
                        "wrong_rate": runs["wrong_rate"].mean(),
                        "best": best,
                        **estimated("gap", gaps),
                        "p_value": np.nan if agent == best else statistics.paired_p_value(gaps),
                        "seconds_per_step": (runs["seconds"] / runs["steps"]).median(),
                        "steps": runs["steps"].mean(),
                        "oracle": details[env, agent]["oracle"],
                        "protocol": details[env, agent]["protocol"],
                        **{name: runs[name].mean() for name in extras},
                    }
                )
        return pd.DataFrame(rows, columns=SUMMARY_COLUMNS + extras)

    def ranking(self) -> pd.DataFrame:
        """One row for each agent that played every environment, best first. It needs `random`.

        `score` is regret as a share of random play's on the same world, averaged over runs, and
        then over environments by a shifted geometric mean. `score_low` and `score_high` bound its
        95% interval. `worst_env` is where the agent's share is furthest above the best one's, by
        the factor `worst_ratio`.
        """
        return ranking.rank(self.runs, self.oracles())

    def oracles(self) -> set[str]:
        return {pair["agent"] for pair in self.settings["pairs"] if pair["oracle"]}

    @staticmethod
    def describe_failure(failure: dict[str, Any]) -> str:
        when = f"at step {failure['step']:,}" if failure["step"] else "while being built"
        where = f"on {failure['env']}, in run {failure['run']}, {when}"
        return f"{failure['agent']} failed {where}:\n{failure['traceback']}"


def estimated(name: str, values: np.ndarray) -> dict[str, float]:
    """The cells `name_mean`, `name_low` and `name_high`."""
    ends = zip(ENDS, statistics.interval(values), strict=True)
    return {f"{name}_{end}": value for end, value in ends}


def loss(runs: pd.DataFrame) -> np.ndarray:
    """What agents are ranked on, by run. Lower is better."""
    if runs["regret"].notna().all():
        return runs["regret"].to_numpy()
    return -reward_rates(runs)


def reward_rates(runs: pd.DataFrame) -> np.ndarray:
    return (runs["reward"] / runs["steps"]).to_numpy()


def banded_curves(found: Gathered, horizon: int) -> dict[str, Any]:
    """Along a run, the band reaches as many standard errors each way as it does at the end."""
    count, mean = len(found.rows), found.means
    errors = np.sqrt(found.squares / (count * (count - 1) or np.nan))
    totals = (np.array([row[name] for row in found.rows]) for name in ("regret", "reward"))
    below, above = np.transpose([statistics.reaches(values) for values in totals])
    ends = mean, mean - below * errors, mean + above * errors
    columns = np.stack(ends, axis=2).reshape(-1, len(ESTIMATES))
    return {"step": checkpoints(horizon), **dict(zip(ESTIMATES, columns.T, strict=True))}
