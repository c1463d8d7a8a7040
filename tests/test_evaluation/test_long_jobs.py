"""Interruptions, full disks, stored results and clusters."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest

import evaluation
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


def test_a_cluster_gives_the_same_results_though_a_worker_dies(expected, tmp_path):
    dask, elsewhere = [sys.executable, "-m", "dask"], tmp_path / "elsewhere"
    elsewhere.mkdir()
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    local += ["--scheduler-file", "scheduler.json"]
    with contextlib.ExitStack() as stack:
        stack.enter_context(started([*dask, "scheduler", *local, "--port", "0"], cwd=elsewhere))
        wait_for(lambda: "}" in "".join(path.read_text() for path in elsewhere.glob("*.json")))
        address = json.loads((elsewhere / "scheduler.json").read_text())["address"]
        worker = [*dask, "worker", *local, "--no-nanny"]
        workers = [stack.enter_context(started(worker, cwd=elsewhere)) for _ in range(2)]
        job = stack.enter_context(started([*COMMAND, "--cluster", address, "--out", "out"]))
        wait_for(lambda: batches_saved() >= 3)
        Path("slow.py").unlink()  # The workers were sent its text.
        workers[0].kill()
        assert job.poll() is None
        assert job.wait(120) == 0
    assert_same(evaluation.load("out"), expected)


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
    stored = pd.read_csv(folder / "summary.csv")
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
