"""`driftbandits reproduce`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from driftbandits.cli.options import Cluster, Jobs, Out, Seed, given
from evaluation.folders import REPORT, default_folder
from evaluation.text import printable


def reproduce(
    paper: Annotated[str, Argument(help="lif (Berens, 2016) or cts (Mellor and Shapiro, 2013).")],
    runs: Annotated[
        int | None, Option(help="How many worlds each agent plays. [default: by experiment]")
    ] = None,
    horizon: Annotated[
        int | None, Option(help="For cts, cut the runs to at most this many steps.")
    ] = None,
    seed: Seed = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
    out: Out = None,
    export: Annotated[
        Path | None,
        Option(metavar="FOLDER", help="Run nothing; copy the experiments' TOML files here."),
    ] = None,
) -> None:
    """Rerun a paper's experiments, and write a report with our numbers beside its own.

    After an interruption, the same command carries on where it stopped.
    """
    from rich.text import Text

    from evaluation import reproduce as papers
    from evaluation import tables

    settings = given(runs=runs, horizon=horizon, seed=seed)
    if export:
        if unused := settings | given(jobs=jobs, cluster=cluster, out=out):
            raise ValueError(f"--export only copies files, so it takes no --{next(iter(unused))}")
        for path in papers.find(paper).export(export):
            print(printable(str(path)))
        return
    out = out or default_folder([paper, settings])
    done = papers.reproduce(paper, jobs=jobs, cluster=cluster, out=out, **settings)
    console, (summary, *details) = tables.terminal(), done.sections
    for section in (*details, summary):  # The summary last, where it stays in view.
        console.print(
            Text(section.title, style="bold underline"), Text(f"{section.text}\n"), sep="\n"
        )
        for table in section.tables:
            table.show(console)
    print("Report:", printable(str(out / REPORT)))
