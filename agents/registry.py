"""Agents by name."""

import functools
from inspect import signature
from typing import Any

from gymnasium import Space

from agents import checks, spec

REGISTRY: dict[str, Any] = {}


def names() -> list[str]:
    """The names that `make` knows."""
    return list(REGISTRY)


def lookup(name: str) -> Any:
    """The class of that name."""
    if name not in REGISTRY:
        raise ValueError(checks.unknown("agent", name, names()))
    return REGISTRY[name]


def make(name: str, action_space: Space[Any], seed: int | None = None, **parameters: Any) -> Any:
    """Build an agent from its name, which may carry parameters: `"ucb(exploration=1)"`."""
    name, written = spec.parse(name)
    return lookup(name)(action_space, seed=seed, **written | parameters)


def keywords(cls: type) -> dict[str, Any]:
    """A class's optional parameters and their defaults, with those it passes on by `**`."""
    return dict(find_keywords(cls))


@functools.cache
def find_keywords(cls: type) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for base in cls.__mro__[:-1]:
        if init := vars(base).get("__init__"):
            parameters = signature(init).parameters.values()
            found = {p.name: p.default for p in parameters if p.default is not p.empty} | found
            if not any(p.kind is p.VAR_KEYWORD for p in parameters):
                break
    found.pop("seed", None)
    return found
