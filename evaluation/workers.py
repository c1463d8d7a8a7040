"""Where batches are played: in this process, or on all of its cores."""

from collections.abc import Iterable, Iterator

import joblib

from agents import checks
from evaluation.plan import Plan
from evaluation.playing.batch import Batch, Played, play

MAX_JOBS = 1024
SMALL_JOB = 2_000_000
"""A few compiled agents finish this many steps before a worker process has started."""


def count(jobs: int | None, plan: Plan) -> int:
    """How many processes to use. -1 means all cores, as it does in joblib."""
    if jobs == -1:
        return int(joblib.cpu_count())
    if jobs is not None:
        return checks.integer("jobs", jobs, at_most=MAX_JOBS)
    steps = plan.runs * sum(pair.problem.horizon for pair in plan.pairs)
    quick = steps <= SMALL_JOB and len(plan.pairs) <= 4 and all(p.compiled for p in plan.pairs)
    return 1 if quick else min(int(joblib.cpu_count()), plan.runs * len(plan.pairs))


def play_all(batches: Iterable[Batch], jobs: int) -> Iterator[Played]:
    """Yield the batches' results as they finish."""
    parallel = joblib.Parallel(jobs, return_as="generator_unordered", batch_size=1, max_nbytes=None)
    yield from parallel(map(joblib.delayed(play), batches))
