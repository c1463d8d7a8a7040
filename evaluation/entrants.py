"""An entrant: a way to build an agent, checked and ready to send to a worker."""

import functools
import hashlib
import importlib
import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any

from gymnasium import Space

from agents import checks, registry, spec
from agents.base import Agent
from agents.compiled.cache import fingerprint
from evaluation.text import printable

Factory = Callable[..., Any]


@dataclass(frozen=True)
class InFile:
    """A name in a Python file. The text travels with it, so a worker needs no copy of the file."""

    path: Path
    text: bytes = field(repr=False)
    name: str

    def load(self) -> Any:
        module_name = f"agent_file_{hashlib.sha256(self.text).hexdigest()[:16]}"
        if module_name not in sys.modules:
            module = sys.modules[module_name] = ModuleType(module_name)
            module.__file__ = str(self.path)
            if str(self.path.parent) not in sys.path:
                sys.path.append(str(self.path.parent))
            try:
                exec(compile(self.text, self.path, "exec"), vars(module))
            except BaseException:
                del sys.modules[module_name]
                raise
        return member(sys.modules[module_name], self.name)


@dataclass(frozen=True)
class Entrant:
    label: str
    source: Factory | InFile
    parameters: dict[str, Any]

    @property
    def factory(self) -> Factory:
        return self.source.load() if isinstance(self.source, InFile) else self.source

    def is_ours(self) -> bool:
        """Whether this package wrote the agent, so that an error from it is a bad parameter."""
        module = getattr(self.factory, "__module__", None) or ""
        return module.partition(".")[0] in ("agents", "evaluation")

    def builder(self, action_space: Space[Any], horizon: int) -> Callable[[int], Any]:
        """A function from a seed to a new agent, given `seed` and `horizon` if it takes them."""
        factory = self.factory
        takes = inspect.signature(factory).parameters
        parameters = self.parameters | ({"horizon": horizon} if "horizon" in takes else {})
        build = functools.partial(factory, action_space, **parameters | self.parameters)
        if "seed" in takes or any(p.kind is p.VAR_KEYWORD for p in takes.values()):
            return lambda seed: build(seed=seed)
        return lambda seed: build()

    def identity(self) -> dict[str, Any]:
        """What must be the same for two results to be of the same agent."""
        factory = self.factory
        text = self.source.text if isinstance(self.source, InFile) else None
        name = getattr(factory, "__qualname__", type(factory).__qualname__)
        return {
            "source": spec.spell(name, self.parameters),
            "digest": fingerprint(text, code_of(factory)),
        }


def resolve(agent: Any, label: str | None = None) -> Entrant:
    """Take a name, `module:Class` or `file.py:Class` (with parameters), a class or a factory."""
    if isinstance(agent, str):
        name, parameters = spec.parse(agent)
        if "seed" in parameters:
            raise ValueError(f"{agent}: the harness gives each run its seed; use its own `seed`")
        return Entrant(printable(label or spec.spell(name, parameters)), locate(name), parameters)
    if not callable(agent):
        raise TypeError(
            f"each run needs a new agent, so give a name, a class or a factory, not {agent!r}"
        )
    inner, parameters = (
        (agent.func, agent.keywords) if isinstance(agent, functools.partial) else (agent, {})
    )
    registered = inspect.isclass(inner) and issubclass(inner, Agent) and vars(inner).get("name")
    name = registered or getattr(inner, "__name__", type(inner).__name__).strip("<>")
    return Entrant(printable(label or spec.spell(name, parameters)), agent, {})


def locate(name: str) -> Factory | InFile:
    place, _, attribute = name.rpartition(":")
    if not place:
        return registry.lookup(name)
    try:
        if not place.endswith(".py"):
            return member(importlib.import_module(place), attribute)
        source = InFile(Path(place).resolve(), Path(place).read_bytes(), attribute)
        source.load()
    except Exception as error:
        raise ValueError(f"cannot load {name!r}: {type(error).__name__}: {error}") from error
    return source


def member(module: ModuleType, name: str) -> Any:
    if not callable(found := getattr(module, name, None)):
        callables = [key for key, value in vars(module).items() if callable(value)]
        raise ValueError(checks.unknown("class", name, callables))
    return found


def code_of(factory: Any) -> tuple[Any, ...]:
    """The functions and constants that make up a factory, for its fingerprint."""
    if isinstance(factory, functools.partial):
        return code_of(factory.func), factory.args, tuple(factory.keywords.items())
    if not inspect.isclass(factory):
        return (factory,)
    members = (item for base in factory.__mro__[:-1] for item in sorted(vars(base).items()))
    return tuple(value for key, value in members if key == "__init__" or not key.startswith("__"))
