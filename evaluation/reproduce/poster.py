"""The report on the poster of Mellor and Shapiro (2013): nine agents by five columns."""

from functools import partial

import pandas as pd

from evaluation.reproduce import pictures
from evaluation.reproduce.paper import Paper, Picture, Section, beside, shown
from evaluation.results import Results
from evaluation.tables import Table, estimate, figure

REPRODUCED = {"global": "Global", "per-arm": "Per-Arm"}
COUNTERPARTS = {"pascal": "PASCAL-style", "forex": "ForEx", "clicks": "Clicks"}
CLICK_RATES = "clicks"
"""The one column in which higher is better."""
UNIT = "regret per 1,000 steps"

UNCERTAIN = ("NP Per-Arm CTS", "Global CTS 2", "Per-Arm CTS 2")
"""The poster says too little about these for their numbers to be held to a bound."""
CAUSES = (
    "The poster does not define CTS 2, so those rows rest on a reading, in which time passes only "
    "for the arm that is pulled. Nor does it give a number of particles (ours is 32) or a prior "
    "for the switch rate (ours is flat here). The rows that it lacks show how much such choices "
    "can matter, which is the likely cause of the gaps for CTS 2 and NP Per-Arm CTS."
)
WHY_COUNTERPARTS = {
    "pascal": "The challenge's generator was a closed program, so these six tasks share only its "
    f"themes. Ours is {UNIT}, averaged over the tasks.",
    "forex": "The poster does not say how it made a bandit of exchange rates. Ours is lost bets "
    "per 1,000, on whether the next daily move is small or large.",
    "clicks": "The Yahoo! log may not be redistributed, so this one is synthetic. A log has no "
    "true means and no regret: ours is the click-through rate, for which higher is better.",
}


def score(runs: pd.DataFrame) -> pd.Series:
    """Regret per 1,000 steps; the click-through rate where there is no regret."""
    return (1000 * runs["regret"]).fillna(runs["reward"]) / runs["steps"]


def sections(comparison: pd.DataFrame, results: dict[str, Results]) -> list[Section]:
    columns = dict(iter(comparison.groupby("experiment")))
    sizes = {
        name: f"{found.settings['runs']:,} runs of {found.runs['steps'].mean():,.0f} steps"
        for name, found in results.items()
    }
    titles = {name: f"{found.settings['title']} ({sizes[name]})" for name, found in results.items()}
    return [
        summary(comparison.dropna(subset="paper"), sizes["global"]),
        Section(
            "The poster's own worlds",
            f"In {UNIT}. {CAUSES}",
            [values(titles[name], columns[name]) for name in REPRODUCED],
            [
                Picture(
                    title, partial(pictures.against, columns[name].dropna(subset="paper"), UNIT)
                )
                for name, title in REPRODUCED.items()
            ],
        ),
        Section(
            "Counterparts of the other three columns",
            "These are not the poster's data. Compare the rankings, not the values.",
            [ranks(titles[name], name, columns[name]) for name in COUNTERPARTS],
        ),
    ]


def summary(cells: pd.DataFrame, size: str) -> Section:
    headings = REPRODUCED | {name: f"{title}*" for name, title in COUNTERPARTS.items()}
    rows: dict[str, dict[str, str]] = {}
    for cell in cells.to_dict("records"):
        row = rows.setdefault(cell["agent"], {"Agent": cell["agent"]})
        row[headings[cell["experiment"]]] = f"{figure(cell['ours'])} ({figure(cell['paper'])})"
    gaps = cells.loc[~cells["agent"].isin(UNCERTAIN), "gap"].dropna()
    return Section(
        "Summary",
        f"Of the {len(gaps)} Global and Per-Arm cells whose agents the poster defines, "
        f"{(gaps <= 0.2).sum()} are within 20% of it or below it. Their gaps run from "
        f"{gaps.min():+.0%} to {gaps.max():+.0%}. Each is from {size}; the poster's are from "
        "runs of 1,000,000.",
        [
            Table(
                "Ours, with the poster's in brackets",
                list(rows.values()),
                "* A counterpart on other data, to be compared by ranking and not by value. Ours "
                f"is {UNIT}, but for Clicks: a click-through rate, for which higher is better.",
            )
        ],
    )


def values(title: str, column: pd.DataFrame) -> Table:
    rows = column.to_dict("records")
    return Table(title, [{"Agent": row["agent"]} | beside(row, "Poster") for row in rows])


def ranks(title: str, name: str, column: pd.DataFrame) -> Table:
    column = column.assign(
        our_rank=column["ours"].rank(ascending=name != CLICK_RATES), rank=column["paper"].rank()
    )
    rows = [
        {
            "Agent": row["agent"],
            "Ours": estimate(row["ours"], row["low"], row["high"]),
            "Poster": estimate(row["paper"], row["paper_high"]),
            "Our rank": f"{row['our_rank']:g}",
            "Its rank": f"{row['rank']:g}",
        }
        for row in column.to_dict("records")
    ]
    agreement = column[["our_rank", "rank"]].corr().loc["our_rank", "rank"]
    spearman = shown(agreement, ".2f", " Spearman's correlation of the two rankings is {}.")
    return Table(title, rows, WHY_COUNTERPARTS[name] + spearman)


PAPER = Paper(
    name="cts",
    title="Changepoint Thompson Sampling: the poster, reproduced",
    citation="The poster for J. Mellor and J. Shapiro, Thompson Sampling in Switching Environments "
    "with Bayesian Online Change Detection, AISTATS 2013.",
    experiments=(*REPRODUCED, *COUNTERPARTS),
    score=score,
    sections=sections,
    counterparts=tuple(COUNTERPARTS),
    per_step=True,
)
