"""The report on Berens (2016): its tables, figures and tests, and the proposals that it makes."""

from functools import partial
from typing import Any

import pandas as pd

from bandit_core import spec
from bandit_envs.arrays import Floats
from bandit_envs.prices.drifts import THESIS_RAMPS
from evaluation.reproduce import pictures, significance
from evaluation.reproduce.paper import EXPERIMENTS, Paper, Picture, Section, beside, shown
from evaluation.results import Results
from evaluation.tables import Table, estimate, marked

APPENDIX = ("a1", "a2", "a3", "a4")
BEST = {
    "TD1 + perfect": "lif-td1-perfect(row=20)",
    "TD2 + perfect": "lif-td2-perfect(row=5, top_slope=0.7)",
    "TD2 + SP1": "lif-td2-sp1(percentage=20)",
    "TD2 + SP2": "lif-td2-sp2(pause=150, drift_slope=0.1)",
}
"""The setting that the thesis chooses from each table of its appendix."""
NAMES = {"top_slope": "slope", "drift_slope": "slope", "pause": "break"}
"""The thesis' names for parameters, where they are not ours."""


class Report:
    def __init__(self, comparison: pd.DataFrame, results: dict[str, Results]) -> None:
        self.comparison, self.results = comparison, results
        self.cells = comparison[comparison["experiment"].isin(APPENDIX)].set_index("agent")

    def sections(self) -> list[Section]:
        parts = self.summary, self.detectors, self.policies, self.tests, self.still, self.proposals
        return [part() for part in parts]

    def summary(self) -> Section:
        gaps = self.cells["gap"].abs()
        best = [{"Agent": name} | beside(self.cells.loc[a], "Thesis") for name, a in BEST.items()]
        return Section(
            "Summary",
            f"Of the {len(gaps)} cells of tables A1 to A4, {(gaps <= 0.1).sum()} are within 10% of "
            f"the thesis. The median gap is {gaps.median():.1%}, and the largest {gaps.max():.1%}.",
            [Table("Tables 3 to 5: regret at step 10,000, at the thesis' best settings", best)],
            [
                Picture(
                    "Figure 5: the curve at the start and after each drift",
                    partial(pictures.drifting_curve, [1, *(end for _, end, _ in THESIS_RAMPS)]),
                )
            ],
        )

    def detectors(self) -> Section:
        return Section(
            "Top detectors",
            "Each is paired with the perfect stabilization policy, an oracle told of drift.",
            [self.appendix("a1"), self.appendix("a2")],
            [
                self.bars("Figure 10: TD1", "a1", "row"),
                self.bars("Figure 11: TD2", "a2", "slope", "row"),
                self.boxes("Figure 12: the best of each", "TD1 + perfect", "TD2 + perfect"),
            ],
        )

    def policies(self) -> Section:
        return Section(
            "Stabilization policies",
            "Noise is SP1's estimate; the true standard deviation is 5. Accuracy (equation 3) is "
            "the share of a policy's tests that said drift if and only if the curve moved on that "
            "step. The thesis does not say which steps it counts; under drift its figures are "
            "nearer one minus ours. Delay is the mean steps from the start of a drift to the "
            "alarm, over those detected. A false alarm follows no movement since the last alarm.",
            [self.appendix("a3"), self.appendix("a4")],
            [
                self.bars("Figure 13: SP1", "a3", "percentage"),
                self.curves("Figure 14: SP1, with drifts in grey", "TD2 + SP1", "TD2 + perfect"),
                self.bars("Figure 15: SP2", "a4", "slope", "break"),
                self.curves("Figure 16: SP2, with drifts in grey", "TD2 + SP2", "TD2 + perfect"),
                self.boxes("Figure 17: the best of each", "TD2 + SP1", "TD2 + SP2"),
            ],
        )

    def tests(self) -> Section:
        published = pd.read_csv(EXPERIMENTS / "lif" / "published-tests.csv", comment="#")
        rows = []
        for test in published.to_dict("records"):
            ours = significance.p_values(self.regrets(test["first"]), self.regrets(test["second"]))
            row = {"Comparison": test["comparison"]}
            for name, p_value in ours.items():
                row[name.title()] = shown(p_value, ".4f") + shown(test.get(name), ".4f", " ({})")
            rows.append(row)
        return Section(
            "Tests of significance",
            f"As in the thesis, the first three tests compare {significance.SAMPLE} runs of each "
            "agent on separate worlds, so they vary a great deal with the seed. The paired t test "
            "uses every world that both agents played.",
            [Table("p values, with the thesis' in brackets", rows)],
        )

    def still(self) -> Section:
        rows = self.comparison.query("experiment == 'no-drift'").to_dict("records")
        cells = [{"Agent": row["agent"]} | beside(row, "Thesis") | detection(row) for row in rows]
        lines = dict(iter(self.results["no-drift"].curves.groupby("agent")))

        def figure(caption: str, *agents: str) -> Picture:
            return Picture(caption, partial(pictures.curves, {a: lines[a] for a in agents}))

        three = "LiF", "Thompson sampling", "ε-first"
        return Section(
            "Without drift",
            "The thesis draws Thompson sampling and ε-first, but gives no numbers for them.",
            [Table("Regret at step 10,000 on a curve that never moves", cells)],
            [
                figure("Figure 7: plain LiF", *three),
                figure("Figure 18: with the modified LiF", *three, "TD2 + SP2"),
            ],
        )

    def proposals(self) -> Section:
        return Section(
            "The thesis' proposals",
            "The thesis suggests these and tries none. Each follows the agent that differs from it "
            "in nothing else. A wide SP2 probes with amplitude 10 and allows a slope up to 1.6: "
            "the thesis' best SP2 raises so many false alarms that it seldom rests twice in a row.",
            [by_world(self.results[name]) for name in ("proposals", "noise")],
        )

    def grid(self, name: str) -> pd.DataFrame:
        """An appendix table's parameters, by agent."""
        agents = self.cells.index[self.cells["experiment"] == name]
        return pd.DataFrame([spec.parse(a)[1] for a in agents], agents).rename(columns=NAMES)

    def appendix(self, name: str) -> Table:
        rows = [
            {key.title(): f"{value:g}" for key, value in setting.items()}
            | beside(self.cells.loc[agent], "Thesis")
            | (detection(self.cells.loc[agent]) if name in ("a3", "a4") else {})
            for agent, setting in self.grid(name).iterrows()
        ]
        return Table("{title} ({runs:,} runs)".format(**self.results[name].settings), rows)

    def of(self, agent: str, part: str) -> pd.DataFrame:
        """An appendix agent's rows of `Results.runs` or `Results.curves`."""
        table = getattr(self.results[self.cells.loc[agent, "experiment"]], part)
        return table[table["agent"] == agent]

    def regrets(self, agent: str) -> Floats:
        return self.of(agent, "runs")["regret"].to_numpy()

    def bars(self, caption: str, name: str, *parameters: str) -> Picture:
        return Picture(
            caption, partial(pictures.bars, self.grid(name).join(self.cells), *parameters)
        )

    def boxes(self, caption: str, *names: str) -> Picture:
        return Picture(caption, partial(pictures.boxes, {n: self.regrets(BEST[n]) for n in names}))

    def curves(self, caption: str, *names: str) -> Picture:
        lines = {name: self.of(BEST[name], "curves") for name in names}
        return Picture(caption, partial(pictures.curves, lines, THESIS_RAMPS))


def detection(row: Any) -> dict[str, str]:
    def both(ours: str, theirs: str, form: str) -> str:
        return shown(row[ours], form) + shown(row[theirs], form, " ({})")

    return {
        "Noise (thesis)": both("expected_noise", "paper_noise", ".2f"),
        "Accuracy (thesis)": both("accuracy", "paper_accuracy", ".1%"),
        "Delay": shown(row["detection_delay"], ",.0f"),
        "False alarms": shown(row["false_alarms"], ".1f"),
    }


def by_world(results: Results) -> Table:
    """Regret by agent and environment, in the experiment's order."""
    summary = results.summary().set_index(["agent", "env"], drop=False)
    rows: dict[str, dict[str, str]] = {}
    for pair in results.settings["pairs"]:
        found = summary.loc[pair["agent"], pair["env"]]
        row = rows.setdefault(pair["agent"], {"Agent": marked(pair)})
        row[pair["env"]] = estimate(found["regret_mean"], found["regret_low"], found["regret_high"])
    return Table("{title} ({runs:,} runs)".format(**results.settings), list(rows.values()))


PAPER = Paper(
    name="lif",
    title="Lock-in Feedback: the thesis, reproduced",
    citation="M. Berens, Optimizing the exploration-exploitation trade-off of Lock-in Feedback, "
    "bachelor thesis, Radboud University, 2016.",
    experiments=(*APPENDIX, "no-drift", "proposals", "noise"),
    score=lambda runs: runs["regret"],
    sections=lambda comparison, results: Report(comparison, results).sections(),
    extras=("expected_noise", "accuracy", "detection_delay", "false_alarms"),
)
