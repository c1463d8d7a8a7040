"""From a new process to a result, starting with an empty cache of compiled code."""

import functools
import os
import subprocess
import sys
import tempfile

from benchmarks.timing import Rows, seconds

FIRST_ACTION = """
import agents, gymnasium
agents.make("arm-tracker", gymnasium.spaces.Discrete(5)).act()
"""


def first_results() -> Rows:
    yield ["Command", "Seconds"]
    with tempfile.TemporaryDirectory() as folder:
        for title, arguments, repeat in (
            ("the first `driftbandits run` ever", ["-m", "evaluation", "run"], 1),
            ("`driftbandits run`, once compiled", ["-m", "evaluation", "run"], 1),
            ("`driftbandits --help`", ["-m", "evaluation", "--help"], 3),
            ("a first action in a new process", ["-c", FIRST_ACTION], 4),
        ):
            work = functools.partial(
                subprocess.run,
                [sys.executable, *arguments],
                cwd=folder,
                env=os.environ | {"NUMBA_CACHE_DIR": folder},
                capture_output=True,
                check=True,
            )
            yield [title, f"{seconds(work, repeat):.2f}"]
