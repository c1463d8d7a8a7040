"""Rerun the two papers: `reproduce("lif")` and `reproduce("cts")`."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from bandit_core import checks
from evaluation import folders, report, storage
from evaluation.harness import execute_stage
from evaluation.reproduce import poster, thesis
from evaluation.reproduce.paper import Paper, Section
from evaluation.results import Results

__all__ = ["PAPERS", "Reproduction", "compare", "reproduce"]

PAPERS = {paper.name: paper for paper in (thesis.PAPER, poster.PAPER)}


@dataclass(repr=False)
class Reproduction:
    comparison: pd.DataFrame
    """The rows of `compare`, for every experiment that the paper has numbers for."""
    results: dict[str, Results]
    """By experiment."""
    sections: list[Section]
    """The report's content. The first section sums it up."""


def find(name: str) -> Paper:
    if name not in PAPERS:
        raise ValueError(checks.unknown("paper", name, PAPERS))
    return PAPERS[name]


def reproduce(
    paper: str,
    *,
    runs: int | None = None,
    horizon: int | None = None,
    seed: int = 0,
    out: str | PathLike[str] | None = None,
    **options: Any,
) -> Reproduction:
    """Run all the experiments of "lif" (the thesis) or "cts" (the poster).

    Args:
        runs: For every experiment, in place of its own number.
        horizon: Cut the poster's runs to at most this many steps.
        out: A folder for `report.html`, `comparison.csv` and each experiment's results. The same
            call resumes after an interruption.
        options: `jobs`, `cluster` and `progress`, as for `benchmark`.
    """
    source = find(paper)
    plans = {name: source.plan(name, runs, horizon, seed) for name in source.experiments}
    folder = None if out is None else Path(out)
    if folder and folder.exists():
        folders.claim(folder, *plans)
    results = {}
    for name, plan in plans.items():
        results[name] = execute_stage(plan, folder and folder / name, **options)
        if failures := results[name].failures:
            raise ValueError(f"{failures[0]['agent']} failed in {name}: {failures[0]['error']}")
    published = source.published()["experiment"].unique()
    comparison = pd.concat([source.compare(name, results[name]) for name in published])
    comparison = comparison.reset_index(drop=True)
    sections = source.sections(comparison, results)
    if folder:
        page = report.render("reproduction.html", paper=source, sections=sections, results=results)
        storage.write_table(comparison, folder / "comparison.csv")
        (folder / folders.REPORT).write_text(page, "utf-8")
    return Reproduction(comparison, results, sections)


def compare(
    paper: str,
    experiment: str,
    *,
    runs: int | None = None,
    horizon: int | None = None,
    seed: int = 0,
    **options: Any,
) -> pd.DataFrame:
    """Run one experiment, such as `compare("lif", "a4")`. The arguments are those of `reproduce`.

    Returns a row for each agent: `ours` with its 95% interval from `low` to `high`, then `paper`,
    `paper_low` and `paper_high`, and the `gap`, ours / paper - 1, where the two are comparable.
    """
    source = find(paper)
    published = source.published()["experiment"].unique()
    if experiment not in published:
        raise ValueError(checks.unknown("published experiment", experiment, published))
    plan = source.plan(experiment, runs, horizon, seed)
    return source.compare(experiment, execute_stage(plan, None, **options))
