"""`report.html`: one page that needs no other file."""

from typing import TYPE_CHECKING, Any

import jinja2

from evaluation import tables

if TYPE_CHECKING:
    from evaluation.results import Results


def render(template: str, **content: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("evaluation.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template(template).render(**content)


def page(results: "Results") -> str:
    from evaluation.report import plots

    traces = {(trace["env"], trace["agent"]): trace for trace in results.traces}
    sections = []
    for env, rows, table in tables.summary_tables(results):
        names = [row["agent"] for row in rows]
        colours = dict(zip(names, plots.colours(), strict=False))
        panels = [
            {"name": tables.marked(row), **plots.panels(traces[env, name], colours[name])}
            for name, row in zip(names, rows, strict=True)
        ]
        curves = plots.curves(results.curves[results.curves["env"] == env], colours)
        sections.append(
            {"table": table, "colours": list(colours.values()), "curves": curves, "panels": panels}
        )
    return render("results.html", results=results, sections=sections)
