"""Run a plan: `benchmark`, and the loop that hands out batches and collects them."""

import contextlib
import logging
from collections import defaultdict
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn

from evaluation import workers
from evaluation.journal import Journal
from evaluation.plan import Plan, make_plan
from evaluation.playing.batch import Played
from evaluation.text import printable

if TYPE_CHECKING:
    from evaluation.results import Results

log = logging.getLogger("driftbandits")


def benchmark(
    envs: Any = None,
    agents: Any = None,
    *,
    runs: int = 50,
    horizon: int | None = None,
    seed: int = 0,
    delay: int = 0,
    jobs: int | None = None,
    out: str | PathLike[str] | None = None,
    progress: bool | None = None,
) -> "Results":
    """Run every agent on every environment that it fits, all on the same worlds.

    Args:
        envs: Gymnasium ids, which may carry parameters: `"SwitchingBernoulli-v0(n_arms=10)"`.
            By default, `DriftingPrice-v0` and `SwitchingBernoulli-v0`.
        agents: Names (with parameters), `"module:Class"`, `"file.py:Class"`, classes or factories.
            By default, all in `agents.names()`. For either argument, a dict's keys are the labels.
        runs: How many worlds each pair plays.
        horizon: Steps in a run, for each environment that does not name its own.
        seed: Fixes the worlds and the agents' random numbers.
        delay: Give the agents each reward this many steps late.
        jobs: Worker processes. By default, all cores, unless the job is too small to gain.
        out: A folder for the results and `report.html`. Runs are saved in it as they finish, and
            the same call resumes after an interruption.
        progress: Show a progress bar. By default, in a terminal only.
    """
    plan = make_plan(envs, agents, runs, horizon, seed, delay)
    return execute(plan, jobs=jobs, out=out, progress=progress)


def execute(
    plan: Plan,
    *,
    jobs: int | None = None,
    out: str | PathLike[str] | None = None,
    progress: bool | None = None,
) -> "Results":
    """Run a plan. The arguments are those of `benchmark`."""
    if not plan.pairs:
        reasons = "".join(f"\n  {s['agent']} on {s['env']}: {s['reason']}" for s in plan.skipped)
        raise ValueError(f"no agent fits any of the environments:{reasons}")
    settings = plan.settings()
    jobs = workers.count(jobs, plan)
    for skip in plan.skipped:
        if skip["named"]:
            log.warning("Skipped %(agent)s on %(env)s: %(reason)s", skip)
    if unnamed := sum(not skip["named"] for skip in plan.skipped):
        log.warning("Skipped %d pairs that do not fit; the report lists them.", unnamed)
    with contextlib.ExitStack() as stack:
        journal = None if out is None else stack.enter_context(Journal(Path(out), settings))
        played = collect(plan, jobs, journal, progress)

        from evaluation.results import Results  # Last, so that no worker waits for pandas.

        results = Results.gather(settings, played, plan.skipped)
        if journal is not None:
            journal.finish(results)
    for failure in results.failures:
        log.error("%s", printable(Results.describe_failure(failure), keep="\n"))
    return results


def execute_stage(plan: Plan, folder: Path | None, **options: Any) -> "Results":
    """`execute`, for one stage of a longer job: a stage that has finished is read, not run."""
    from evaluation import storage

    return (folder and storage.finished(folder, plan.settings())) or execute(
        plan, out=folder, **options
    )


def collect(plan: Plan, jobs: int, journal: Journal | None, progress: bool | None) -> list[Played]:
    played = [] if journal is None else journal.read()
    if played:
        log.warning(
            "Resuming: %s runs are already done.", f"{sum(len(p['runs']) for p in played):,}"
        )
    done = {(p["env"], p["agent"], p["first_run"]) for p in played}
    failed_at: dict[tuple[str, str], int] = defaultdict(lambda: plan.runs)
    # Lazily, so that a pair's failure cancels its later runs. Earlier ones still go ahead, which
    # makes the failure that is reported the same on any number of workers.
    wanted = (
        batch
        for batch in plan.batches()
        if (batch.problem.label, batch.entrant.label, batch.runs.start) not in done
        and batch.runs.start < failed_at[batch.problem.label, batch.entrant.label]
    )
    console = Console(stderr=True)
    shown = console.is_terminal if progress is None else progress
    columns = "{task.description}", BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    with Progress(*columns, console=console, transient=True, disable=not shown) as bar:
        total, completed = plan.runs * len(plan.pairs), sum(len(p["runs"]) for p in played)
        task = bar.add_task("Running (new agents compile first)", total=total, completed=completed)
        for result in workers.play_all(wanted, jobs):
            played.append(result)
            if result["failure"]:
                pair = result["env"], result["agent"]
                failed_at[pair] = min(failed_at[pair], result["first_run"])
            elif journal is not None:
                journal.append(result)
            bar.advance(task, len(result["runs"]))
    return played
