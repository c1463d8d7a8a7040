"""A world's `mean` or `reward`, made from another one or for a given layout of the state."""

import functools
import hashlib
import inspect
from collections.abc import Callable

from numba.extending import register_jitable

Function = Callable[..., float]


class Variant(functools.partial[float]):
    """The closure that `build` makes of some functions and numbers, in a form that pickles."""

    def __new__(cls, build: Callable[..., Function], *arguments: Function | int) -> "Variant":
        plain = [inspect.unwrap(item) if callable(item) else item for item in arguments]
        function = build(*plain)
        # Numba links code by name, which closures would share.
        names = [
            f"{item.__module__}.{item.__qualname__}" if callable(item) else item for item in plain
        ]
        function.__name__ += "_" + hashlib.sha256(repr(names).encode()).hexdigest()[:16]
        function.__qualname__ = function.__name__
        self = super().__new__(cls, function)
        vars(self).update(__wrapped__=function, recipe=(build, *arguments))
        return self

    def __reduce__(self) -> tuple[Callable[..., Function], tuple[object, ...]]:
        return variant, vars(self)["recipe"]


def variant(build: Callable[..., Function], *arguments: Function | int) -> Function:
    """Made, and so compiled, only once, unless it calls a method, which cannot be compiled."""
    if any(map(inspect.ismethod, arguments)):
        return Variant(build, *arguments)
    return compilable_variant(build, *arguments)


@functools.cache
def compilable_variant(build: Callable[..., Function], *arguments: Function | int) -> Function:
    for inner in arguments:
        if callable(inner):
            callable_from_compiled(inspect.unwrap(inner))
    return Variant(build, *arguments)


@functools.cache
def callable_from_compiled(function: Function) -> Function:
    """The same plain function, which compiled code may now call too."""
    return register_jitable(error_model="numpy")(function)
