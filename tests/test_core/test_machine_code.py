"""The cache of compiled code is used, is never stale, and is never in the way."""

import argparse
import importlib
import os
import subprocess
import sys

import pytest

from bandit_core.fingerprint import fingerprint

MAIN = """
import os
from agents.compiled import Struct, compiled, functions
import other

class Thing(Struct):
    @compiled
    def value(self):
        return other.f()

print(Thing().value(), len(functions.DISPATCHERS[0].stats.cache_hits))
"""
OTHER = """
import enum, os
import numpy as np
from agents.compiled import jit
import deep

class Level(enum.IntEnum):
    LOW = {}

SETTING = int(os.environ.get("SETTING", 0))

@jit
def f():
    return Level.LOW.value + deep.deeper.K + np.arange(9)[{}:].sum() + SETTING
"""


def run(folder, program="main.py", **variables):
    environment = os.environ | {"PYTHONPATH": os.getcwd()} | variables
    environment.pop("NUMBA_CACHE_DIR", None)
    done = subprocess.run(
        [sys.executable, "-B", program], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done


def write(folder, level=0, start=8, k=0):
    texts = {"main": MAIN, "other": OTHER.format(level, start), "deep": "import deeper"}
    for name, text in (texts | {"deeper": f"K = {k}"}).items():
        (folder / f"{name}.py").write_text(text)


def test_the_cache_is_used_and_recovers_from_damage(tmp_path):
    write(tmp_path)
    assert [run(tmp_path).stdout for _ in range(2)] == ["8 0\n", "8 1\n"]
    [path] = tmp_path.rglob("*.nbc")
    content = path.read_bytes()
    for damaged in (content[:200], content[:900] + bytes(100) + content[1000:]):
        path.write_bytes(damaged)
        assert run(tmp_path).stdout == "8 0\n"
    assert run(tmp_path).stdout == "8 1\n"


def test_no_edit_runs_stale_code(tmp_path):
    found = []
    for edit in ({}, {"level": 1}, {"start": 7}, {"k": 100}):
        write(tmp_path, **edit)
        found.append(run(tmp_path).stdout.split()[0])
    assert [*found, run(tmp_path, SETTING="1000").stdout] == ["8", "9", "15", "108", "1108 0\n"]


def test_code_that_was_edited_after_its_import_is_not_cached(tmp_path):
    write(tmp_path)
    edit = f"open('other.py', 'w').write({OTHER.format(0, 7)!r})\nprint("
    (tmp_path / "editing.py").write_text(MAIN.replace("print(", edit))
    assert run(tmp_path, "editing.py").stdout == "8 0\n"
    assert not list(tmp_path.rglob("*.nbc"))


def test_code_that_was_edited_before_this_package_was_imported_poisons_no_cache(tmp_path):
    write(tmp_path)
    plain = "import numba\n@numba.njit\ndef f():\n    return {}"
    (tmp_path / "other.py").write_text(plain.format(1))
    edit = f"import other; open('other.py', 'w').write({plain.format(22)!r}); import main"
    (tmp_path / "early.py").write_text(edit)
    (tmp_path / "fresh.py").write_text("import main")
    assert [run(tmp_path, name).stdout for name in ("early.py", "fresh.py")] == ["1 0\n", "22 0\n"]


def test_a_fingerprint_covers_the_settings_that_a_script_was_given():
    def agent_for(settings):
        return lambda: settings.arm

    first, again, other = (fingerprint(agent_for(argparse.Namespace(arm=n))) for n in (0, 0, 1))
    assert first == again != other


def test_everything_runs_where_no_folder_is_writable(tmp_path):
    (tmp_path / "main.py").write_text(
        "import gymnasium as gym, evaluation\n"
        "gym.make('bandit_envs:DriftingPrice-v0').reset()\n"
        "print(len(evaluation.benchmark('DriftingPrice-v0', 'random', runs=2, horizon=9).runs))"
    )
    # Root may write anywhere, so Numba is left with just the one folder that was never named.
    done = run(tmp_path, NUMBA_CACHE_LOCATOR_CLASSES="UserProvidedCacheLocator")
    assert (done.stdout, done.stderr.count("NUMBA_CACHE_DIR")) == ("2\n", 1)


@pytest.mark.parametrize(
    "line",
    [
        "from settings import K",
        "import settings as other",
        "from settings import (\n    K,  # The rate.\n)",
        "import os, settings",
        "def later():\n    from settings import K",
        "from package.inner import K",
    ],
)
def test_a_fingerprint_follows_every_form_of_import(line, tmp_path, monkeypatch):
    (tmp_path / "package").mkdir()
    (tmp_path / "package/__init__.py").write_text("")
    (tmp_path / "package/inner.py").write_text("from .sibling import K")
    (tmp_path / "package/sibling.py").write_text("from settings import K")
    (tmp_path / "settings.py").write_text("K = 1")
    (tmp_path / "mine.py").write_text(f"{line}\nclass Mine: pass")
    monkeypatch.syspath_prepend(tmp_path)
    try:
        mine = importlib.import_module("mine").Mine
        before = fingerprint(mine).digest
        assert fingerprint(mine).digest == before
        (tmp_path / "settings.py").write_text("K = 22")
        assert fingerprint(mine).digest != before
    finally:
        for name in ("mine", "settings", "package", "package.inner", "package.sibling"):
            sys.modules.pop(name, None)
