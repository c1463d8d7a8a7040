"""`report.html`: one page that needs no other file."""

import math
from typing import Any

import jinja2

from evaluation import ranking, tables
from evaluation.findings import Findings

MAX_PANELS = 60
"""With more pairs than this, only the best few and the user's own get pictures of their own."""


def render(template: str, **content: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("evaluation.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template(template).render(**content)


def page(results: Findings) -> str:
    from evaluation.report import plots

    traces = {(trace["env"], trace["agent"]): trace for trace in results.traces}
    guests = {pair["agent"] for pair in results.settings["pairs"] if not pair["built_in"]}
    pictured = len(traces)
    if pictured > MAX_PANELS:
        pictured = 6 if 6 * len(results.settings["envs"]) <= MAX_PANELS else 3
    sections = []
    for env, rows, table in tables.summary_tables(results, wide=True):
        colours = dict(zip((row["agent"] for row in rows), plots.colours(), strict=False))
        panels = [
            {"name": tables.marked(row), **plots.panels(traces[env, name], colours[name])}
            for place, (name, row) in enumerate(zip(colours, rows, strict=True))
            if place < pictured or name in guests
        ]
        curves = plots.curves(results.curves[results.curves["env"] == env], colours)
        sections.append(
            {"table": table, "colours": list(colours.values()), "curves": curves, "panels": panels}
        )
    ranked = results.settings["ranked"]
    leaderboard = (
        {"tables": list(tables.ranking_tables(results)), "heat": heat(results)} if ranked else None
    )
    return render("results.html", results=results, sections=sections, leaderboard=leaderboard)


def heat(results: Findings) -> dict[str, Any]:
    """Each agent's regret on each problem as a multiple of the best, with a shade from 0 to 1."""
    ratios = ranking.ratios_to_best(results.runs, results.oracles())

    def cell(ratio: float) -> tuple[str, float]:
        return tables.figure(ratio), min(math.log10(max(ratio, 1)), 1)

    rows = [
        (tables.marked(row), [cell(ratio) for ratio in ratios.loc[row["agent"]]])
        for row in results.ranking().to_dict("records")
    ]
    return {"envs": list(ratios), "rows": rows}
