"""An entrant: a way to build an agent, checked and ready to send to a worker."""

import copy
import functools
import hashlib
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import cloudpickle

import agents
from agents.protocols import Factory, Player
from agents.third_party import contract, sources
from bandit_core import spec
from bandit_core.fingerprint import fingerprint
from evaluation.problems import Problem
from evaluation.rl.algorithms import ALGORITHMS
from evaluation.text import printable


@dataclass(frozen=True)
class Entrant:
    label: str
    source: sources.Source
    parameters: dict[str, Any]

    @property
    def factory(self) -> Factory:
        return sources.load(self.source)

    @property
    def built_in(self) -> bool:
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

    def builder(self, problem: Problem) -> Callable[[int], Player]:
        """A function from a seed to a new agent."""
        action_space, observed = problem.action_space, problem.observation_space
        build = contract.builder(self.factory, self.parameters, problem.horizon, observed)
        if self.built_in:
            return functools.partial(build, action_space)

        def build_apart(seed: int) -> Player:
            # The agent may sample its action space, or change it.
            own_space = copy.deepcopy(action_space)
            own_space.seed(seed + 1)
            contract.require_methods(agent := build(own_space, seed))
            return agent

        return build_apart

    def identity(self) -> dict[str, Any]:
        """What must be the same for two results to be of the same agent."""
        factory = self.factory
        name = getattr(factory, "__qualname__", type(factory).__qualname__)
        given = self.parameters | getattr(factory, "keywords", {})
        # One agent may find another by name, as `grid` does, so the whole package counts.
        code = fingerprint(factory, agents, *map(file_digest, given.values()))
        return {"source": spec.spell(name, self.parameters), "digest": code.digest}


def resolve(agent: str | Factory, label: str | None = None) -> Entrant:
    """Take a name, `module:Class` or `file.py:Class` (with parameters), a class or a factory."""
    own_label, source, parameters = sources.find(agent, ALGORITHMS)
    return Entrant(printable(label or own_label), source, parameters)


def resolve_all(labelled: Iterable[tuple[str | None, str | Factory]]) -> list[Entrant]:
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


def file_digest(parameter: object) -> bytes | None:
    """Of the file that a parameter names, if it names one: a saved model, say."""
    if not (isinstance(parameter, str | Path) and os.path.isfile(parameter)):
        return None
    with open(parameter, "rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
