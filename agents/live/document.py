"""An agent as plain JSON values: what built it, what it has learnt, and what it waits for.

The state is a table from each field's path to its value, with no trace of classes or of memory
layout. So a release that renames or reshapes a field can raise `FORMAT`, and convert the table
of an older document at the top of `rebuild`.
"""

import json
import math
from typing import Any

import numpy as np
from gymnasium import Space, spaces

from agents import registry
from agents.arms.base import ArmAgent
from agents.arms.roster import Roster
from agents.base import Agent
from agents.live.state import identical, leaves

FORMAT = 1

AS_BUILT = "as built"
"""Stands for an array that holds what the constructor put there, such as a table of constants."""


def describe(agent: Agent) -> dict[str, Any]:
    """Defaults are spelled out, so that a release with other defaults rebuilds the same agent."""
    document: dict[str, Any] = {
        "agent": getattr(agent, "name", None),
        "parameters": literals(agent.parameters(**agent.settings) | agent.settings),
        "space": describe_space(agent),
    }
    if document["agent"] is None or type(blank := construct(document)) is not type(agent):
        raise TypeError(
            f"only a registered agent can be saved; give {type(agent).__name__} or a subclass "
            'a name, as in class Mine(..., name="mine")'
        )
    built = leaves(blank)
    document["state"] = {
        path: encode(path, leaf.get(), built[path].get()) for path, leaf in leaves(agent).items()
    }
    document["pending"] = [list(decision) for decision in agent.pending()]
    return document


def rebuild(document: dict[str, Any]) -> Agent:
    """Every field must be there, with the type and shape that the constructor gives it."""
    agent = construct(document)
    fields, saved = leaves(agent), document["state"]
    if odd := fields.keys() ^ saved.keys():
        raise ValueError(f"its fields are not those of {agent.name}: {', '.join(sorted(odd))}")
    for path, leaf in fields.items():
        leaf.set(decode(path, saved[path], leaf.get()))
    if isinstance(agent, ArmAgent):
        agent._enrol(Roster(document["space"]["arms"], document["space"]["retired"]))
    for number, action, probability in document["pending"]:
        agent._ledger.open(number, agent._checked(action))
        if probability is not None:
            agent._ledger.probabilities[number] = probability
    return agent


def describe_space(agent: Agent) -> dict[str, Any]:
    if isinstance(agent, ArmAgent):
        return {"arms": agent.arm_names, "retired": agent.retired_arms}
    box: Any = agent.action_space
    return {"low": box.low.item(), "high": box.high.item(), "dtype": box.dtype.name}


def construct(document: dict[str, Any]) -> Agent:
    saved = document["space"]
    space: Space[Any] = (
        spaces.Discrete(len(saved["arms"]))
        if "arms" in saved
        else spaces.Box(saved["low"], saved["high"], (1,), np.dtype(saved["dtype"]).type)
    )
    return registry.lookup(document["agent"])(space, seed=0, **document["parameters"])


def literals(parameters: dict[str, Any]) -> dict[str, Any]:
    def plain(value: Any) -> Any:
        if not isinstance(value, np.ndarray | np.generic):
            raise TypeError(f"cannot save the parameter {value!r}: it is not a number or text")
        return value.tolist()

    return json.loads(json.dumps(parameters, default=plain))


def encode(path: str, value: Any, built: Any) -> Any:
    """An array is flat, with the length of each run of equal values if that makes it shorter."""
    if not isinstance(value, np.ndarray):
        return spelled(value)
    if value.shape != built.shape:
        raise ValueError(f"cannot save {path}: its shape has changed since the agent was built")
    saved = {"dtype": value.dtype.name, "shape": list(value.shape)}
    if identical(value, built):
        return saved | {"values": AS_BUILT}
    values = value.ravel()
    bits = values.view(f"u{values.itemsize}")
    starts = np.flatnonzero(np.append(True, bits[1:] != bits[:-1]))
    if 2 * len(starts) < len(values):
        saved["repeats"], values = np.diff(starts, append=len(values)).tolist(), values[starts]
    return saved | {"values": [spelled(number) for number in values.tolist()]}


def decode(path: str, saved: Any, built: Any) -> Any:
    if not isinstance(built, np.ndarray):
        return type(built)(saved)
    if (saved["dtype"], tuple(saved["shape"])) != (built.dtype.name, built.shape):
        raise ValueError(f"{path} should be an array of {built.dtype} with shape {built.shape}")
    if saved["values"] == AS_BUILT:
        return built
    values = np.array(saved["values"], built.dtype)
    return np.repeat(values, saved.get("repeats", 1)).reshape(built.shape)


def spelled(number: float) -> float | str:
    """JSON has no infinity, so that is written as text, which `float` reads back."""
    return number if math.isfinite(number) else str(number)
