"""What an algorithm has learnt, as plain JSON values.

The state is a table from each learnt field's path to its value. Scratch space and constants are
left out, so they can be renamed or changed without touching any file. An algorithm inside another,
as in `grid`, has a section and a version of its own.
"""

import json
from typing import Any

import numpy as np

from agents.algorithm import Algorithm, State
from agents.compiled.fields import NUMPY_SCALARS, Role
from agents.live import bookkeeping
from agents.live.arrays import decode, encode
from agents.live.migration import AS_BUILT
from agents.live.record import record_of, relearn
from agents.live.state import Leaf, leaves

COMMON = ("clock", "verdicts", "alarms", "rng.state", "available")
"""The paths whose meaning depends on no model."""


def inner_algorithms(algorithm: Algorithm) -> dict[str, Algorithm]:
    parts = {name: field.get(algorithm) for name, field in algorithm.fields.items()}
    return {name: part for name, part in parts.items() if isinstance(part, Algorithm)}


def learnt(algorithm: Algorithm) -> dict[str, Leaf]:
    """The leaves that make up the state. A record is saved in a form of its own."""
    apart = {*inner_algorithms(algorithm), *["record"] * bool(record_of(algorithm))}
    return {
        path: leaf
        for path, leaf in leaves(algorithm).items()
        if leaf.role is Role.LEARNT and path.partition(".")[0] not in apart
    }


def describe(algorithm: Algorithm) -> dict[str, Any]:
    section = {
        "state_version": algorithm.state_version,
        "basis": literals(algorithm.state_basis),
        "state": {path: encode(leaf.get()) for path, leaf in learnt(algorithm).items()},
    }
    if record := record_of(algorithm):
        section["record"] = bookkeeping.describe_record(record, algorithm.action_type)
    if inner := inner_algorithms(algorithm):
        section["inner"] = {name: describe(part) for name, part in inner.items()}
    return section


def restore(algorithm: Algorithm, section: dict[str, Any]) -> None:
    """Fill a new algorithm from a section of any version."""
    version, fields = section["state_version"], learnt(algorithm)
    if version > algorithm.state_version:
        raise ValueError("its state is of a later release; upgrade driftbandits")
    state = {p: AS_BUILT if v == AS_BUILT else decode(v) for p, v in section["state"].items()}
    if "basis" not in section:  # Format 1 did not know these for fields.
        state = {p: AS_BUILT for p in fields if fields[p].field.hint in NUMPY_SCALARS} | state
    for name, part in inner_algorithms(algorithm).items():
        restore(part, section["inner"][name])
    outcomes = bookkeeping.read_record(section["record"]) if "record" in section else None

    current = version == algorithm.state_version
    if current and section.get("basis") not in (None, literals(algorithm.state_basis)):
        if outcomes is None:
            raise ValueError(f"it was learnt under other constants: {section['basis']}")
        fill({path: leaf for path, leaf in fields.items() if path in COMMON}, state)
        relearn(algorithm, outcomes)
        return
    if outcomes is not None and (record := record_of(algorithm)):
        record.restore(outcomes, section["record"]["count"])
    fill(fields, state if current else algorithm.migrate(state, version))


def fill(fields: dict[str, Leaf], state: State) -> None:
    """Every field must be there, with the kind of number and the shape that it was built with."""
    if missing := fields.keys() - state.keys():
        raise ValueError(f"its state has no {', '.join(sorted(missing))}")
    for path, leaf in fields.items():
        if (value := state[path]) is AS_BUILT:
            continue
        saved, built = np.asarray(value), np.asarray(leaf.get())
        fits = saved.dtype == built.dtype or np.can_cast(saved.dtype, built.dtype, "same_kind")
        if saved.shape != built.shape or not fits:
            raise ValueError(f"{path} should hold {built.dtype} in the shape {built.shape}")
        leaf.set(value)


def literals(values: dict[str, Any]) -> dict[str, Any]:
    """As they will come back from a file."""

    def plain(value: object) -> object:
        if not isinstance(value, np.ndarray | np.generic):
            raise TypeError(f"cannot save the parameter {value!r}: it is not a number or text")
        return value.tolist()

    return json.loads(json.dumps(values, default=plain))
