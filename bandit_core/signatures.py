"""Which parameters a function or a class takes."""

import functools
import inspect
from collections.abc import Callable, Mapping
from typing import Any


def takes(function: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    """Its parameters. A function written in C may not say; it is taken to have just one."""
    try:
        return inspect.signature(function).parameters
    except ValueError:
        return takes(lambda first: None)


def keywords(cls: Any) -> dict[str, Any]:
    """A factory's optional parameters and their defaults, with those it passes on by `**`."""
    return dict(find_keywords(cls))


@functools.cache
def find_keywords(cls: Any) -> dict[str, Any]:
    found: dict[str, Any] = {}
    inits = [cls]
    if inspect.isclass(cls):
        inits = [vars(base).get("__init__") for base in cls.__mro__[:-1]]
    for init in filter(None, inits):
        parameters = inspect.signature(init).parameters.values()
        found = {p.name: p.default for p in parameters if p.default is not p.empty} | found
        if not any(p.kind is p.VAR_KEYWORD for p in parameters):
            break
    return {name: found[name] for name in found if name not in ("seed", "observation_space")}
