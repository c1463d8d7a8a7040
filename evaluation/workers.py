"""Where batches are played: in this process, on all of its cores, or on a Dask cluster."""

import _thread
import contextlib
import logging
import os
import signal
import sys
import threading
import warnings
from collections.abc import Iterable, Iterator
from concurrent.futures import BrokenExecutor
from typing import Any

import joblib
from joblib.externals.loky import get_reusable_executor

from bandit_core import checks
from evaluation.plan import Plan
from evaluation.playing.batch import Batch, Played, play
from evaluation.versions import versions

MAX_JOBS = 1024
SMALL_JOB = 2_000_000
"""A few compiled agents finish this many steps before a worker process has started."""
ONE_AT_A_TIME = threading.Lock()
"""A Dask worker may have many threads, and users' agents may share global state."""


def count(jobs: int | None, plan: Plan) -> int:
    """How many processes to use. -1 means all cores, as it does in joblib."""
    if jobs == -1:
        return int(joblib.cpu_count())
    if jobs is not None:
        return checks.integer("jobs", jobs, at_most=MAX_JOBS)
    steps = plan.runs * sum(pair.problem.horizon for pair in plan.pairs)
    quick = steps <= SMALL_JOB and len(plan.pairs) <= 4 and all(p.fast for p in plan.pairs)
    return 1 if quick else min(int(joblib.cpu_count()), plan.runs * len(plan.pairs))


def ready(jobs: int, plan: Plan) -> int:
    """Prepare for users' own code, and return how many processes can play it."""
    theirs = [pair.entrant for pair in plan.pairs if pair.isolated]
    if jobs == 1 or not theirs:
        return jobs
    if stuck := next((entrant.label for entrant in theirs if not entrant.can_travel()), None):
        logging.getLogger("driftbandits").warning("Using one process: %s cannot be pickled.", stuck)
        return 1
    # An earlier job's workers would still hold modules that have been edited since.
    get_reusable_executor(reuse=True).shutdown()
    return jobs


@contextlib.contextmanager
def playing(batches: Iterable[Batch], jobs: int, cluster: str | None) -> Iterator[Iterable[Played]]:
    """The batches' results, as they finish. Leaving the block stops the workers."""
    if jobs == 1 and cluster is None:
        with interruptible():
            yield map(play, batches)
        return
    origin = os.getcwd(), versions()
    tasks = (joblib.delayed(play_elsewhere)(batch, *origin) for batch in batches)
    with local_workers() if cluster is None else connect(cluster):
        parallel = joblib.Parallel(
            -1 if cluster else jobs, return_as="generator_unordered", batch_size=1, max_nbytes=None
        )
        results = parallel(tasks)
        try:
            yield results
        except BrokenExecutor as error:
            raise ChildProcessError(
                "a worker process died: an agent crashed it, or memory ran out. With one job, the "
                "cause is easier to see."
            ) from error
        finally:
            with warnings.catch_warnings(action="ignore"):  # joblib remarks on cancelled tasks.
                results.close()


@contextlib.contextmanager
def interruptible() -> Iterator[None]:
    """Python drops a Ctrl-C that lands in one of the compiler's callbacks. Send it again."""
    usual = sys.unraisablehook

    def hook(dropped: Any) -> None:
        if dropped.exc_type is KeyboardInterrupt:
            threading.Timer(0.01, _thread.interrupt_main).start()
        else:
            usual(dropped)

    sys.unraisablehook = hook
    try:
        yield
    finally:
        sys.unraisablehook = usual


def local_workers() -> Any:
    """They ignore Ctrl-C, which the terminal sends to them too: this process stops them."""
    ignore = signal.SIGINT, signal.SIG_IGN
    return joblib.parallel_config("loky", initializer=signal.signal, initargs=ignore)


@contextlib.contextmanager
def connect(address: str) -> Iterator[None]:
    try:
        from distributed import Client
    except ImportError as error:
        raise ImportError(
            'a cluster needs Dask: run pip install ".[cluster]" in the driftbandits folder'
        ) from error
    with Client(address, timeout=10) as client, joblib.parallel_config(backend="dask"):
        try:
            client.wait_for_workers(1, timeout=60)
        except TimeoutError:
            raise TimeoutError(f"{address} has no workers; start one with `dask worker`") from None
        yield


def play_elsewhere(batch: Batch, folder: str, expected: dict[str, str]) -> Played:
    """Play a batch as the process that planned it would have."""
    if versions() != expected:
        raise ValueError(f"a worker has {versions()}, but this job needs {expected}")
    with ONE_AT_A_TIME, contextlib.chdir(folder if os.path.isdir(folder) else "."):
        if batch.pair.problem.digest:
            with batch.pair.problem.make() as env:
                if getattr(env.unwrapped, "digest", "") != batch.pair.problem.digest:
                    raise ValueError(f"a worker has other data for {batch.pair.problem.label}")
        return play(batch)
