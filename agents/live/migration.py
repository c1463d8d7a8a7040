"""Bring the document of an older file format up to today's.

This converts the document's own layout. A change to what one agent learns is that agent's affair:
see `Algorithm.migrate`.
"""

from typing import Any

from agents.algorithm import State
from agents.live.bookkeeping import describe_ledger
from agents.live.decision import Decision
from agents.live.ledger import Ledger

FORMAT = 2

AS_BUILT = "as built"
"""In a state from format 1, stands for an array that still held what its constructor put there."""


def renamed(state: State, names: dict[str, str]) -> State:
    """The state with each part of each path under its new name, if it has one."""
    return {
        ".".join(names.get(part, part) for part in path.split(".")): value
        for path, value in state.items()
    }


def upgraded(document: dict[str, Any]) -> dict[str, Any]:
    return from_format_1(document) if document["format"] == 1 else document


def from_format_1(old: dict[str, Any]) -> dict[str, Any]:
    """Format 1 held every field, scratch space and constants too. The loader passes over those."""
    state = {
        path: AS_BUILT if isinstance(value, dict) and value["values"] == AS_BUILT else value
        for path, value in old["state"].items()
    }
    space = old["space"]
    if "arms" not in space:  # A bound could be assigned, and then held in the state alone.
        space = space | {"low": state["low"], "high": state["high"]}
    ledger = Ledger()
    ledger.waiting = {row[0]: Decision(*row) for row in old["pending"]}
    return {
        "agent": old["agent"],
        "parameters": old["parameters"],
        "space": space,
        **section_of(state),
        "ledger": describe_ledger(ledger),
    }


def section_of(state: dict[str, Any]) -> dict[str, Any]:
    """Format 1 had one table. Each algorithm in it, and nothing else, counted its `verdicts`."""
    inner = {
        name: section_of(
            {p.partition(".")[2]: v for p, v in state.items() if p.startswith(f"{name}.")}
        )
        for name in {path.partition(".")[0] for path in state}
        if f"{name}.verdicts" in state
    }
    return {"state_version": 1, "state": {"decision_context": AS_BUILT} | state, "inner": inner}
