"""Compile a function once per argument types, in a disk cache that cannot go stale.

Numba notices edits only in the file of the function that it caches. So each specialization is
cached under a name that holds a fingerprint of all the code it reaches. That also gives each its
own index file, which lets several processes fill the cache at once.
"""

import functools
import hashlib
import inspect
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, TypeVar, cast

import numba
import numpy as np

from agents.compiled import lowering

Function = TypeVar("Function", bound=Callable[..., Any])

OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}
"""Division by zero gives inf or NaN: checking for it would keep loops from being vectorised."""

MACHINERY = Path(lowering.__file__).read_bytes()
DISPATCHERS: list[Any] = []  # An entry point's code lives only as long as its dispatcher.


def jit(function: Function, **options: Any) -> Function:
    """Compile a free function for use by `@compiled` methods."""
    return cast(Function, numba.njit(function, **OPTIONS, **options))


@functools.cache
def specialize(function: Any, *kinds: Any) -> Callable[..., Any]:
    """Machine code for these Numba types. It checks no argument, and takes structs by address."""
    clone = FunctionType(function.__code__, function.__globals__, closure=function.__closure__)
    key = fingerprint(function, repr(kinds), MACHINERY, numba.config.BOUNDSCHECK)
    clone.__qualname__ = f"{function.__name__}_{key}"
    on_disk = Path(inspect.getfile(function)).is_file()
    dispatcher = numba.njit(cache=on_disk, **OPTIONS)(clone)
    DISPATCHERS.append(dispatcher)
    return cast(Callable[..., Any], dispatcher.compile(kinds))


def fingerprint(*things: Any) -> str:
    """A digest of values and functions, with every function and constant that these refer to."""
    seen: set[Any] = set()
    parts = [part for thing in things for part in ingredients(thing, seen)]
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:20]


def ingredients(thing: Any, seen: set[Any]) -> Iterator[Any]:
    if callable(thing) and inspect.isfunction(function := inspect.unwrap(thing)):
        if function not in seen and not is_library(function.__module__):
            seen.add(function)
            # Cached code imports its functions' modules by name when it is loaded.
            yield function.__module__
            yield from ingredients(tuple(getattr(thing, "targetoptions", {}).items()), seen)
            cells = tuple(cell.cell_contents for cell in function.__closure__ or ())
            yield from ingredients((function.__defaults__, cells), seen)
            yield from code_ingredients(function.__code__, function.__globals__, seen)
    elif isinstance(thing, np.ndarray):
        yield thing.shape, hashlib.sha256(thing.tobytes()).digest()
    elif isinstance(thing, tuple):
        for item in thing:
            yield from ingredients(item, seen)
    elif isinstance(thing, set | frozenset):
        yield sorted(map(repr, thing))  # Their order differs from process to process.
    elif isinstance(thing, int | float | str | bytes | np.generic | None):
        yield thing


def code_ingredients(code: CodeType, scope: dict[str, Any], seen: set[Any]) -> Iterator[Any]:
    yield code.co_code, code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from code_ingredients(constant, scope, seen)
        else:
            yield from ingredients(constant, seen)
    for value in map(scope.get, code.co_names):
        if isinstance(value, ModuleType) and not is_library(value.__name__):
            value = tuple(map(vars(value).get, code.co_names))
        yield from ingredients(value, seen)


def is_library(module: str | None) -> bool:
    """Fingerprints stop at these. Other packages patch them, which changes nobody's agent."""
    package = (module or "").partition(".")[0]
    return package in sys.stdlib_module_names or package in ("numba", "numpy")
