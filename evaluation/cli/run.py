"""`driftbandits run` and `driftbandits report`."""

import itertools
import sys
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from evaluation.cli.options import Agents, Delay, Envs, Horizon, Jobs, Out, Runs, Seed
from evaluation.text import printable

if TYPE_CHECKING:
    from evaluation.plan import Plan
    from evaluation.results import Results


def run(
    env: Envs = None,
    agent: Agents = None,
    runs: Runs = 50,
    horizon: Horizon = None,
    seed: Seed = 0,
    delay: Delay = 0,
    jobs: Jobs = None,
    out: Out = None,
) -> None:
    """Run agents on environments; print the table and write a report.

    By default, every agent that fits plays DriftingPrice-v0 and SwitchingBernoulli-v0. After an
    interruption, the same command carries on where it stopped.
    """
    from evaluation.harness import execute
    from evaluation.plan import make_plan

    plan = make_plan(env, agent, runs, horizon, seed, delay)
    if agent and plan.pairs:
        for skip in plan.skipped:
            print("Skipped {agent} on {env}: {reason}".format(**skip), file=sys.stderr)
    elif plan.pairs and plan.skipped:
        print(
            f"Skipped {len(plan.skipped)} pairs that do not fit; see the report.", file=sys.stderr
        )
    out = out or default_folder(plan)
    try:
        results = execute(plan, jobs=jobs, out=out)
    except KeyboardInterrupt:
        print("\nStopped. The same command resumes from the runs that finished.", file=sys.stderr)
        raise
    present(results, out / "report.html")
    if results.failures:
        raise typer.Exit(1)


def report(folder: Annotated[Path, typer.Argument(help="A results folder.")]) -> None:
    """Rebuild the table and the report from a results folder, without running anything."""
    from evaluation import storage

    results = storage.load(folder)
    present(results, storage.write_views(results, folder))


def present(results: "Results", page: Path) -> None:
    from evaluation import tables

    tables.show(results, tables.terminal())
    print("Report:", printable(str(page)))


def default_folder(plan: "Plan") -> Path:
    """This job's own unfinished folder in results/, or else a new one named for the time."""
    from evaluation.journal import resumable

    settings, stamp = plan.settings(), datetime.now().strftime("%Y-%m-%d-%H%M%S")
    unfinished = (path for path in sorted(Path("results").glob("*")) if resumable(path, settings))
    names = (Path("results", stamp + "-" * (n > 1) + str(n) * (n > 1)) for n in itertools.count(1))
    return next(itertools.chain(unfinished, (path for path in names if not path.exists())))
