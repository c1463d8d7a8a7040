"""Wrappers that keep an agent's guarantees when a subclass brings methods of its own."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar

Method = TypeVar("Method", bound=Callable[..., Any])

STANDARD: set[Callable[..., Any]] = set()
"""The `act` and `update` methods that do just what the compiled loop does."""
WRAPPED: set[Any] = set()


def standard(method: Method) -> Method:
    STANDARD.add(method)
    return method


def is_standard(method: object) -> bool:
    return getattr(method, "__func__", method) in STANDARD


def guard(cls: type) -> None:
    """Wrap whichever of a class's methods need it, those from a plain mixin included."""
    wrappers = {"__init__": sealing, "act": recorded, "belief": locked, "diagnostics": locked}
    for name, wrap in wrappers.items():
        method = getattr(cls, name)
        if not is_standard(method) and getattr(method, "__code__", None) not in WRAPPED:
            wrapper: Any = functools.wraps(method)(wrap(method))
            WRAPPED.add(wrapper.__code__)
            setattr(cls, name, wrapper)


def sealing(init: Callable[..., None]) -> Callable[..., None]:
    def build(agent: Any, /, *arguments: Any, **settings: Any) -> None:
        init(agent, *arguments, **settings)
        if type(agent).__init__ is build:  # Otherwise a subclass is still building.
            agent.seal()

    return build


def locked(method: Callable[..., Any]) -> Callable[..., Any]:
    def atomic(agent: Any, /, *arguments: Any, **options: Any) -> Any:
        with agent.ledger.lock:
            return method(agent, *arguments, **options)

    return atomic


def recorded(act: Callable[..., Any]) -> Callable[..., Any]:
    """The ledger must hold the action that the caller got, whatever the algorithm chose."""

    def decide(agent: Any, /, *arguments: Any, **options: Any) -> Any:
        with agent.ledger.lock:
            ledger, before = agent.filed(), agent.clock
            action = act(agent, *arguments, **options)
            agent.skip(before + 1 - agent.clock)
            ledger.unfiled = agent.validator.checked(action)
            agent.filed()
            return action

    return decide
