"""An agent as plain JSON values: what built it, what it has learnt, and what it waits for.

The state is a table from each learnt field's path to its value. Scratch space and constants are
left out, so they can be renamed or changed without touching any file.
"""

import json
from typing import Any, Protocol

import numpy as np
from gymnasium import Space, spaces

from agents import registry
from agents.algorithm import Algorithm, State
from agents.compiled.fields import NUMPY_SCALARS, Role
from agents.live import bookkeeping
from agents.live.arrays import decode, encode
from agents.live.decision import Decision
from agents.live.ledger import Ledger
from agents.live.migration import AS_BUILT
from agents.live.record import record_of, relearn
from agents.live.state import Leaf, leaves
from agents.live.validation import Validator

COMMON = ("clock", "verdicts", "alarms", "rng.state", "available")
"""The paths whose meaning depends on no model."""


class Saveable(Protocol):
    """What is needed of an agent besides its algorithm."""

    @property
    def settings(self) -> dict[str, Any]: ...
    @property
    def validator(self) -> Validator: ...
    @property
    def ledger(self) -> Ledger: ...
    def parameters(self, **settings: Any) -> dict[str, Any]: ...
    def pending(self) -> list[Decision]: ...


def learnt(algorithm: Algorithm) -> dict[str, Leaf]:
    """The leaves that make up the saved state. A record is saved in a form of its own."""
    return {
        path: leaf
        for path, leaf in leaves(algorithm).items()
        if leaf.role is Role.LEARNT and leaf.owner is not record_of(algorithm)
    }


def describe(agent: Saveable) -> dict[str, Any]:
    """Defaults are spelled out, so that a release with other defaults rebuilds the same agent."""
    assert isinstance(agent, Algorithm)
    agent.pending()  # It files the latest decision, and drops those that have expired.
    document = {
        "agent": getattr(agent, "name", None),
        "parameters": literals(agent.parameters(**agent.settings) | agent.settings),
        "space": agent.validator.describe(),
        "state_version": agent.state_version,
        "basis": literals(agent.basis),
        "state": {path: encode(leaf.get()) for path, leaf in learnt(agent).items()},
        "ledger": bookkeeping.describe_ledger(agent.ledger),
    }
    if record := record_of(agent):
        document["record"] = bookkeeping.describe_record(record, agent.action_type)
    return document


def rebuild(document: dict[str, Any]) -> Any:
    """The agent that a document describes, whichever version of its state that holds."""
    agent, version = construct(document), document["state_version"]
    saved = document["state"].items()
    state = {path: AS_BUILT if value == AS_BUILT else decode(value) for path, value in saved}
    if version > agent.state_version:
        raise ValueError(f"its {agent.name} is of a later release; upgrade driftbandits")
    if "basis" not in document:  # Format 1 did not know these for fields.
        fields = learnt(agent).items()
        state = {p: AS_BUILT for p, leaf in fields if leaf.field.hint in NUMPY_SCALARS} | state
    outcomes = bookkeeping.read_record(document["record"]) if "record" in document else None
    if version == agent.state_version and document.get("basis") not in (
        None,
        literals(agent.basis),
    ):
        if outcomes is None:
            raise ValueError(f"it was learnt under other constants: {document['basis']}")
        fill({path: leaf for path, leaf in learnt(agent).items() if path in COMMON}, state)
        relearn(agent, outcomes)
    else:
        if outcomes is not None and (record := record_of(agent)):
            record.restore(outcomes, document["record"]["count"])
        fill(
            learnt(agent),
            state if version == agent.state_version else agent.migrate(state, version),
        )
    agent.validator.restore(document["space"])
    bookkeeping.restore_ledger(agent.ledger, document["ledger"])
    return agent


def fill(fields: dict[str, Leaf], state: State) -> None:
    """Every field must be there, with the kind of number and the shape that it was built with."""
    if missing := fields.keys() - state.keys():
        raise ValueError(f"its state has no {', '.join(sorted(missing))}")
    for path, leaf in fields.items():
        if (value := state[path]) is AS_BUILT:
            continue
        saved, built = np.asarray(value), np.asarray(leaf.get())
        if saved.shape != built.shape or not np.can_cast(saved.dtype, built.dtype, "same_kind"):
            raise ValueError(f"{path} should hold {built.dtype} in the shape {built.shape}")
        leaf.set(value)


def construct(document: dict[str, Any]) -> Any:
    saved = document["space"]
    space: Space[Any] = (
        spaces.Discrete(len(saved["arms"]))
        if "arms" in saved
        else spaces.Box(saved["low"], saved["high"], (1,), np.dtype(saved["dtype"]).type)
    )
    return registry.lookup(document["agent"])(space, seed=0, **document["parameters"])


def literals(parameters: dict[str, Any]) -> dict[str, Any]:
    def plain(value: object) -> object:
        if not isinstance(value, np.ndarray | np.generic):
            raise TypeError(f"cannot save the parameter {value!r}: it is not a number or text")
        return value.tolist()

    return json.loads(json.dumps(parameters, default=plain))
