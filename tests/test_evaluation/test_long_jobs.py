"""Interruptions, full disks, stored results and clusters."""

import contextlib
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import psutil
import pytest

import evaluation
from bandit_core import sources
from evaluation.folders import JOURNAL
from evaluation.journal import Journal

FIXTURES = Path(__file__).parent / "stored"
AGENT = """
import os, random, time

class Slow:
    def __init__(self, action_space, seed):
        self.rng, self.n = random.Random(seed), action_space.n
        time.sleep(float(os.environ.get("PAUSE", 0)))
    def act(self, observation):
        return self.rng.randrange(self.n)
    def update(self, action, reward):
        pass
"""
JOB = {"envs": "SwitchingBernoulli-v0", "agents": ["slow.py:Slow", "ucb"], "runs": 12}
COMMAND = [sys.executable, "-m", "evaluation", "run", "--env", JOB["envs"], "--runs", "12"]
COMMAND += ["--agent", "slow.py:Slow", "--agent", "ucb"]


@pytest.fixture
def expected(tmp_path, monkeypatch):
    """The results of the job when nothing goes wrong."""
    monkeypatch.chdir(tmp_path)
    Path("slow.py").write_text(AGENT)
    return evaluation.benchmark(**JOB, jobs=1)


def assert_same(results, expected):
    for part in (lambda r: r.summary().drop(columns="seconds_per_step"), lambda r: r.curves):
        pd.testing.assert_frame_equal(part(results), part(expected), rtol=1e-13)


@contextlib.contextmanager
def started(command, **options):
    """A slowed process, in a group of its own so that none of its workers outlives the test."""
    environment = os.environ | {"PAUSE": "0.4"}
    with subprocess.Popen(
        command, start_new_session=True, env=environment, text=True, **options
    ) as process:
        try:
            yield process
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def batches_saved():
    return sum(path.read_bytes().count(b"\n") - 1 for path in Path().rglob(JOURNAL))


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_the_same_command_resumes(expected, command, how):
    with started([*COMMAND, "--jobs", "2"], stderr=subprocess.PIPE) as process:
        wait_for(lambda: batches_saved() >= 3)
        [folder] = Path("results").iterdir()
        assert "another job" in command(*COMMAND[3:])[1]
        os.killpg(process.pid, how)
        assert "Traceback" not in process.communicate()[1]
    with pytest.raises(ValueError, match="unfinished"):
        evaluation.load(folder)
    assert "other settings" in command(*COMMAND[3:], "--seed", 1, "--out", folder)[1]
    Path("slow.py").write_text(AGENT + "# edited")
    assert "other settings" in command(*COMMAND[3:], "--out", folder)[1]
    Path("slow.py").write_text(AGENT)
    assert "Resuming" in command(*COMMAND[3:], "--jobs", 1)[1]
    assert_same(evaluation.load(folder), expected)


@pytest.mark.parametrize("writes", [0, 4])
def test_a_job_resumes_after_a_full_disk(expected, monkeypatch, writes):
    real, left = Journal.write, iter(range(writes))

    def fill_up(journal, line):
        if next(left, None) is not None:
            return real(journal, line)
        real(journal, line[: len(line) // 2])
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Journal, "write", fill_up)
        with pytest.raises(OSError, match="No space"):
            evaluation.benchmark(**JOB, jobs=1, out="out")
    assert_same(evaluation.benchmark(**JOB, jobs=1, out="out"), expected)


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_workers_end_with_their_job(expected, how):
    with started([*COMMAND, "--jobs", "2"]) as process:
        wait_for(lambda: batches_saved() >= 1)
        children = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(how)
        _, alive = psutil.wait_procs(children, timeout=15)
        assert len(children) >= 2
        assert [child for child in alive if child.status() != psutil.STATUS_ZOMBIE] == []


def test_an_edit_to_any_code_that_a_job_runs_makes_it_another_job(tmp_path):
    for package in sources.PACKAGES:
        shutil.copytree(
            Path(sources.HOME, package), tmp_path / package, ignore=lambda *_: ["__pycache__"]
        )
    script = (
        "from evaluation.plan import make_plan\n"
        "print(make_plan('DriftingPrice-v0', ['peak-tracker', 'grid']).settings())"
    )
    seen = []
    for edited in (
        "",
        "",
        "bandit_envs/noise.py",
        "agents/trackers/peak/tracker.py",
        "evaluation/playing/tally.py",
    ):
        if edited:
            (tmp_path / edited).write_bytes((tmp_path / edited).read_bytes() + b"EDITED = 1\n")
        seen.append(subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path))
    assert (seen[0] == seen[1], len(set(seen))) == (True, 4)


@contextlib.contextmanager
def cluster(folder, workers):
    """The scheduler's address, its process, and those of its single-thread workers."""
    folder.mkdir()
    dask = [sys.executable, "-m", "dask"]
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    local += ["--scheduler-file", "scheduler.json"]
    with contextlib.ExitStack() as stack:
        commands = [[*dask, "scheduler", *local, "--port", "0"]]
        commands += [[*dask, "worker", *local, "--no-nanny", "--nthreads", "1"]] * workers
        processes = [stack.enter_context(started(command, cwd=folder)) for command in commands]
        wait_for(lambda: "}" in "".join(path.read_text() for path in folder.glob("*.json")))
        yield json.loads((folder / "scheduler.json").read_text())["address"], *processes


def test_a_cluster_gives_the_same_results_though_a_worker_dies(expected, tmp_path):
    with (
        cluster(tmp_path / "elsewhere", 2) as (address, _, worker, _),
        started([*COMMAND, "--cluster", address, "--out", "out"]) as job,
    ):
        wait_for(lambda: batches_saved() >= 3)
        Path("slow.py").unlink()  # The workers were sent its text.
        worker.kill()
        assert job.poll() is None
        assert job.wait(120) == 0
    assert_same(evaluation.load("out"), expected)


def test_runs_go_to_a_lone_worker_and_a_lost_scheduler_gets_one_line(expected, tmp_path):
    Path("slow.py").write_text(f"{AGENT}    def diagnostics(self): return {{'pid': os.getpid()}}\n")
    with (
        cluster(tmp_path / "elsewhere", 1) as (address, scheduler, worker),
        started([*COMMAND, "--cluster", address, "--out", "out"], stderr=subprocess.PIPE) as job,
    ):
        wait_for(lambda: batches_saved() >= 2)
        scheduler.kill()
        stopped, error = job.communicate(timeout=100)[1].splitlines()
    assert (job.returncode, "resumes" in stopped) == (2, True)
    assert error == f"Error: lost the connection to the scheduler at {address}"
    assert set(re.findall(r'"pid": (\d+)', Path("out", JOURNAL).read_text())) == {str(worker.pid)}


def test_names_stay_text_in_every_file(command, tmp_path):
    names = ["=1+1", "<script>alert(1)</script>", "[bold]$x^$\x1b[2J", "NA", "'1", "007"]
    results = evaluation.benchmark(
        "StaticPrice-v0", dict.fromkeys(names, "lif-2"), runs=2, horizon=50, out="out"
    )
    assert_same(evaluation.load("out"), results)
    (tmp_path / "out/report.html").unlink()
    status, printed = command("report", "out")
    assert (status, r"[bold]$x^$\x1b[2J" in printed) == (0, True)
    assert "<script>" not in (tmp_path / "out/report.html").read_text("utf-8")
    for path in (tmp_path / "out").glob("*.csv"):
        assert ",=1+1" not in path.read_text("utf-8")


@pytest.mark.parametrize("folder", sorted(FIXTURES.iterdir()), ids=lambda path: path.name)
def test_results_of_every_format_open_whole(folder, command, tmp_path):
    shutil.copytree(folder, tmp_path / "old")
    assert command("report", "old")[0] == 0
    # What was measured is kept. Intervals and tests are worked out again, by today's method.
    stored = pd.read_csv(folder / "summary.csv").filter(regex=r"(?<!_low)(?<!_high)(?<!p_value)$")
    pd.testing.assert_frame_equal(pd.read_csv("old/summary.csv")[list(stored)], stored)
    assert (tmp_path / "old/report.html").read_text("utf-8").count("<img") == 3


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("settings.json", lambda text: text.replace('"format": 1', '"format": 99'), "upgrade"),
        ("settings.json", lambda text: text[:100], "cannot read the results"),
        ("runs.csv", lambda text: text[: text.rindex("\n", 0, -1)], "instead of 3"),
        ("runs.csv", lambda text: text.replace(",", ";"), "runs.csv"),
    ],
)
def test_damaged_results_are_refused(command, tmp_path, name, damage, message):
    path = shutil.copytree(FIXTURES / "format-1", tmp_path / "old") / name
    path.write_text(damage(path.read_text()))
    status, printed = command("report", "old")
    assert (status, message in printed) == (2, True)
