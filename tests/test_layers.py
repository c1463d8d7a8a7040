"""The three packages keep to the imports that they are allowed."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


@pytest.mark.parametrize(
    ("package", "forbidden"),
    [("agents", {"bandit_envs", "evaluation"}), ("bandit_envs", {"agents", "evaluation"})],
)
def test_the_lower_layers_stand_alone(package, forbidden):
    imported = set()
    for path in (ROOT / package).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module.partition(".")[0])
    assert package in imported
    assert not imported & forbidden


@pytest.mark.parametrize(
    ("modules", "unwanted"),
    [
        ("agents, bandit_envs", {"pandas", "matplotlib", "torch"}),
        ("evaluation.playing.batch", {"pandas", "matplotlib", "torch"}),
        ("driftbandits.cli", {"numpy", "numba", "gymnasium"}),
    ],
)
def test_imports_stay_light(modules, unwanted):
    command = [sys.executable, "-c", f"import sys, {modules}; print(*sys.modules)"]
    assert not set(subprocess.check_output(command, text=True, cwd=ROOT).split()) & unwanted
