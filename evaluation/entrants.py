"""An entrant: a way to build an agent, checked and ready to send to a worker."""

import copy
import functools
import hashlib
import inspect
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import cloudpickle
from gymnasium import Space

from agents import spec
from agents.compiled.cache import fingerprint
from agents.third_party import contract, sources
from evaluation.rl.algorithms import ALGORITHMS
from evaluation.text import printable


@dataclass(frozen=True)
class Entrant:
    label: str
    source: sources.Source
    parameters: dict[str, Any]

    @property
    def factory(self) -> contract.Factory:
        return sources.load(self.source)

    def is_ours(self) -> bool:
        """Whether this package wrote the agent, so that an error from it is a bad parameter."""
        module = getattr(self.factory, "__module__", None) or ""
        return module.partition(".")[0] in ("agents", "evaluation")

    def can_travel(self) -> bool:
        """Whether it can be sent to a worker. A class that holds a lock or a file cannot."""
        try:
            cloudpickle.dumps(self)
        except Exception:
            return False
        return True

    def builder(self, action_space: Space[Any], horizon: int) -> Callable[[int], Any]:
        """A function from a seed to a new agent."""
        build = contract.builder(self.factory, self.parameters, horizon)
        if self.is_ours():
            return functools.partial(build, action_space)

        def build_apart(seed: int) -> Any:
            # The agent may sample its action space, or change it.
            own_space = copy.deepcopy(action_space)
            own_space.seed(seed + 1)
            contract.require_methods(agent := build(own_space, seed))
            return agent

        return build_apart

    def identity(self) -> dict[str, Any]:
        """What must be the same for two results to be of the same agent."""
        factory = self.factory
        text = self.source.text if isinstance(self.source, sources.InFile) else None
        name = getattr(factory, "__qualname__", type(factory).__qualname__)
        given = self.parameters | getattr(factory, "keywords", {})
        return {
            "source": spec.spell(name, self.parameters),
            "digest": fingerprint(text, code_of(factory), *map(file_digest, given.values())),
        }


def resolve(agent: Any, label: str | None = None) -> Entrant:
    """Take a name, `module:Class` or `file.py:Class` (with parameters), a class or a factory."""
    own_label, source, parameters = sources.find(agent, ALGORITHMS)
    return Entrant(printable(label or own_label), source, parameters)


def resolve_all(labelled: Iterable[tuple[str | None, Any]]) -> list[Entrant]:
    """Number different objects that share a name, as two lambdas do: `lambda`, `lambda #2`."""
    entrants = []
    sharers: dict[str, list[int]] = {}
    for label, agent in labelled:
        entrant = resolve(agent, label)
        if not isinstance(agent, str):
            seen = sharers.setdefault(entrant.label, [])
            seen.append(id(agent))
            if place := seen.index(id(agent)):
                entrant = replace(entrant, label=f"{entrant.label} #{place + 1}")
        entrants.append(entrant)
    return entrants


def code_of(factory: Any) -> tuple[Any, ...]:
    """The functions and constants that make up a factory, for its fingerprint."""
    if isinstance(factory, functools.partial):
        return code_of(factory.func), factory.args, tuple(factory.keywords.items())
    if not inspect.isclass(factory):
        return (factory,)
    members = (item for base in factory.__mro__[:-1] for item in sorted(vars(base).items()))
    return tuple(value for key, value in members if key == "__init__" or not key.startswith("__"))


def file_digest(parameter: Any) -> bytes | None:
    """Of the file that a parameter names, if it names one: a saved model, say."""
    if not (isinstance(parameter, str | Path) and os.path.isfile(parameter)):
        return None
    with open(parameter, "rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
