"""What an author does between runs: check, try variants, edit and reload."""

import importlib
import subprocess
import sys
import threading
from pathlib import Path

import evaluation
from tests.test_third_party.test_entrants import EXAMPLES, SWITCHING, First, regrets, variant


def test_the_check_command_says_what_is_wrong(command):
    status, printed = command("check", f"{EXAMPLES}/my_agent.py:MyAgent")
    assert (status, printed.count("no faults found")) == (0, 2)
    Path("low.py").write_text("class Low:\n def act(self): return 3\n def update(*_): pass\n")
    status, printed = command("check", "low.py:Low", "--env", "DriftingPrice-v0")
    assert (status, "At step 1, act returned 3, an invalid action" in printed) == (1, True)


def test_two_lambdas_go_in_one_list():
    players = [lambda space, arm=arm: First(space, arm=arm) for arm in range(2)]
    found = regrets(evaluation.benchmark(SWITCHING, players, runs=1, horizon=20, jobs=1))
    assert found["lambda"] != found["lambda #2"]


def test_an_agent_that_cannot_be_pickled_still_plays(caplog):
    agent = variant(lock=threading.Lock())
    assert len(evaluation.benchmark(SWITCHING, agent, runs=2, horizon=20, jobs=2).runs) == 2
    assert "Variant cannot be pickled" in caplog.text


def test_workers_see_a_module_that_was_edited(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    for arm in ("0", "1 + 1"):
        source = f"class Fixed:\n def act(self): return {arm}\n def update(*_): pass\n"
        (tmp_path / "edited.py").write_text(source)
        importlib.invalidate_caches()
        agent = importlib.reload(importlib.import_module("edited")).Fixed
        two, one = (evaluation.benchmark(SWITCHING, agent, runs=6, jobs=jobs) for jobs in (2, 1))
        assert regrets(two) == regrets(one)


def test_a_compiled_agent_still_loads_after_its_file_is_edited(tmp_path):
    source = (EXAMPLES / "compiled_agent.py").read_text("utf-8")
    job = f"{SWITCHING!r}, 'mine.py:FadingThompson', runs=1, horizon=20, jobs=1"
    script = f"import evaluation; assert not evaluation.benchmark({job}).failures"
    for comment in ("", "# An edit that changes no code."):
        (tmp_path / "mine.py").write_text(source + comment)
        subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
