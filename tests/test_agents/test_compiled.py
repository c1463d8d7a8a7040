import os
import subprocess
import sys

import numpy as np
import pytest

from agents.compiled import Floats, Struct, compiled


class Counter(Struct):
    count: int
    on: bool
    table: Floats

    @compiled
    def add(self, amount):
        self.count += amount
        self.on = not self.on
        self.table[1, 2, 3] += 0.5
        return self.table.sum()


def test_python_and_compiled_code_share_the_fields():
    counter = Counter()
    counter.count, counter.table = 40, np.ones((2, 3, 5))
    assert counter.add(2) == 30.5
    assert (counter.count, counter.on, counter.table[1, 2, 3]) == (42, True, 1.5)


def test_a_field_cannot_become_something_that_compiled_code_would_misread():
    counter = Counter()
    counter.table = np.ones((2, 3, 5))
    for table in (np.ones(30), np.ones((2, 3, 5), int), np.ones((2, 3, 10))[..., ::2]):
        with pytest.raises(TypeError, match="table"):
            counter.table = table


def test_every_agent_has_the_same_cache_key_in_every_process():
    script = (
        "import agents; from tests.problems import *\n"
        "for name, kind in EVERY_AGENT:\n"
        "    print(agents.make(name, world(kind).action_space).numba_type)"
    )
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": n}
        )
        for n in "12"
    )
    assert first == second


def test_the_cache_is_used_and_notices_an_edit_in_another_file(tmp_path):
    (tmp_path / "main.py").write_text(
        "from agents.compiled import Struct, compiled, functions\nimport other\n"
        "class Thing(Struct):\n    @compiled\n    def value(self):\n        return other.f()\n"
        "print(Thing().value(), len(functions.DISPATCHERS[0].stats.cache_hits))"
    )

    def run(constant):
        (tmp_path / "other.py").write_text(
            f"from agents.compiled import jit\nK = {constant}\n@jit\ndef f():\n    return K"
        )
        command = [sys.executable, "-B", tmp_path / "main.py"]
        environment = os.environ | {"PYTHONPATH": os.getcwd()}
        return subprocess.check_output(command, text=True, env=environment).split()

    assert [run(1), run(1), run(2)] == [["1", "0"], ["1", "1"], ["2", "0"]]
