PYTHON ?= python3
BIN = .venv/bin
# Compiled code checks no bounds, so the tests that push it hardest run again with checks on.
# One bit-for-bit comparison is left to the first pass: the checks change the order in which the
# compiler adds up arm-tracker's sums. The property tests cover that agent's bounds.
WITH_BOUNDS = tests/test_live/test_properties.py tests/test_envs/test_vector.py \
	tests/test_agents/test_cts.py tests/test_evaluation/test_harness.py \
	-k 'not (both_loops and arm-tracker)'

.PHONY: run test lint speed

run: .venv/installed
	$(BIN)/driftbandits run

test: lint
	$(BIN)/pytest -n auto
	NUMBA_BOUNDSCHECK=1 $(BIN)/pytest -n auto $(WITH_BOUNDS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

speed: .venv/installed-dev
	$(BIN)/python -m benchmarks.speed

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install --quiet -c constraints.txt -e .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install --quiet -c constraints.txt -e '.[dev]'
	touch $@ .venv/installed
