"""Files that earlier releases saved must go on working.

If a change to an agent's fields fails here, raise `document.FORMAT` and convert the older files.
"""

import json

import pytest

import agents
from agents.live import document
from tests.live import SAVED, carry_on, snapshot
from tests.problems import EVERY_AGENT

FIXTURES = sorted(SAVED.glob("format-*/*.json"))


@pytest.mark.parametrize("file", FIXTURES, ids=lambda file: f"{file.parent.name}/{file.stem}")
def test_files_of_every_format_open_whole_and_continue(file):
    saved, record = (json.loads(p.read_bytes()) for p in (file, file.with_suffix(".next")))
    agent = agents.load(file)
    if saved["format"] == document.FORMAT:
        again = json.loads(snapshot(agent))
        assert saved["parameters"].items() <= again.pop("parameters").items()
        assert again == {key: saved[key] for key in again}
    assert (agent.clock, [decision.number for decision in agent.pending()]) == (
        153,
        [151, 152, 153],
    )
    for key, value in record["belief"].items():
        assert agent.belief()[key] == pytest.approx(value)
    assert carry_on(agent, 30) == pytest.approx(record["actions"])


def test_every_agent_has_a_file_in_the_present_format():
    present = {file.stem for file in FIXTURES if file.parent.name == f"format-{document.FORMAT}"}
    missing = {f"{name}.{kind}" for name, kind in EVERY_AGENT} - present
    assert not missing, "write them with: python -m tests.live"
