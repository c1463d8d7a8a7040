"""A digest of some code, which changes whenever what that code does may have changed.

It covers the code's source files with all that they import. It also covers the values that its
functions name, since a constant may come from elsewhere than a source file.
"""

import argparse
import enum
import functools
import hashlib
import inspect
import os
import sys
from collections.abc import Iterator
from types import CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import NamedTuple

import numpy as np

from bandit_core import sources

TEXT = "__source__"
"""A module that was not imported from its file keeps the text that it ran under this name."""
LIBRARIES = sys.stdlib_module_names | {"numba", "numpy"}
"""Fingerprints stop at these. Other packages patch them, which changes nobody's agent."""
PLAIN = (int, float, complex, str, bytes, slice, range, os.PathLike, np.generic)


class Fingerprint(NamedTuple):
    digest: str
    exact: bool
    """Whether the files are sure to hold the code that runs. If not, cache nothing under it."""


def fingerprint(*things: object) -> Fingerprint:
    """Of functions, classes, modules and plain values."""
    survey = Survey()
    for thing in things:
        survey.add(thing)
    files = sources.with_imports(survey.paths)
    content = repr((sorted(file.digest for file in files), survey.values))
    exact = survey.all_from_files and not any(file.changed for file in files)
    return Fingerprint(hashlib.sha256(content.encode()).hexdigest()[:20], exact)


class Survey:
    """Collects the files and the values that some things rest on."""

    def __init__(self) -> None:
        self.paths: set[str] = set()
        self.values: list[object] = []
        self.all_from_files = True
        self.seen: dict[int, object] = {}

    def add(self, thing: object, names: tuple[str, ...] = ()) -> None:
        """`names` are the attributes that the code which refers to it may look up."""
        if thing is None or isinstance(thing, PLAIN):
            self.values.append(thing)
        elif isinstance(thing, enum.Enum):
            self.add(thing.value)
        elif isinstance(thing, np.ndarray) and thing.dtype != object:
            self.values.append((thing.dtype, thing.shape, hashlib.sha256(thing.tobytes()).digest()))
        elif isinstance(thing, set | frozenset):  # Their order differs from process to process.
            self.values.append(sorted(repr(item) for item in thing if isinstance(item, PLAIN)))
        elif isinstance(thing, tuple):
            self.values.append(len(thing))
            for item in thing:
                self.add(item, names)
        elif isinstance(thing, ModuleType):
            self.add_module(thing, names)
        elif id(thing) not in self.seen:
            self.seen[id(thing)] = thing
            self.add_object(thing)

    def add_object(self, thing: object) -> None:
        if isinstance(thing, list | dict):
            self.add(tuple(thing.items() if isinstance(thing, dict) else thing))
        elif isinstance(thing, functools.partial):
            self.add((thing.func, thing.args, thing.keywords))
        elif isinstance(thing, type):
            self.add_class(thing)
        elif isinstance(thing, FunctionType):
            self.add_function(thing, compiled=False)
        elif isinstance(inner := inspect.getattr_static(thing, "py_func", None), FunctionType):
            self.add(tuple(vars(thing).get("targetoptions", {}).items()))
            self.add_function(inner, compiled=True)
        elif isinstance(thing, staticmethod | classmethod):
            self.add(thing.__func__)
        elif isinstance(thing, MethodType):
            self.add((thing.__func__, thing.__self__))
        elif isinstance(thing, argparse.Namespace | SimpleNamespace) or is_users(type(thing)):
            self.add((type(thing), getattr(thing, "__dict__", None)))
        else:
            self.add_module(sys.modules.get(type(thing).__module__), ())

    def add_module(self, module: ModuleType | None, names: tuple[str, ...]) -> None:
        path = getattr(module, "__file__", None)
        if module is None or not path or module.__name__.partition(".")[0] in LIBRARIES:
            return
        self.add_file(path, vars(module))
        for name in names:
            # Dropping the name ends the search among modules that import each other.
            self.add_named(path, vars(module).get(name), tuple(n for n in names if n != name))

    def add_class(self, cls: type) -> None:
        for base in cls.__mro__:
            self.add_module(sys.modules.get(base.__module__), ())
            if isinstance(base, enum.EnumType):
                self.values.append(repr(base.__members__))
            elif is_users(base):
                for name, member in sorted(vars(base).items()):
                    if name in ("__init__", "__call__") or not name.startswith(("__", "_abc_")):
                        self.add(member)

    def add_function(self, function: FunctionType, compiled: bool) -> None:
        code, scope = function.__code__, function.__globals__
        if (function.__module__ or "").partition(".")[0] in LIBRARIES:
            self.add(getattr(function, "__wrapped__", None))
            return
        # Cached code imports its functions' modules by name when it is loaded.
        self.values += function.__module__, code.co_qualname, *as_loaded(code)
        self.all_from_files &= self.add_file(code.co_filename, scope)
        if compiled or not sources.is_installed(code.co_filename):
            names = tuple(dict.fromkeys(names_in(code)))
            cells = [cell.cell_contents for cell in function.__closure__ or () if is_set(cell)]
            defaults = function.__defaults__, tuple((function.__kwdefaults__ or {}).items())
            for value in (*defaults, *cells, *(scope[name] for name in names if name in scope)):
                self.add_named(code.co_filename, value, names)

    def add_named(self, path: str, value: object, names: tuple[str, ...]) -> None:
        """In this package's files, lists and dicts are registries, and classes are as written."""
        if not (isinstance(value, list | dict | type) and sources.is_own(path)):
            self.add(value, names)

    def add_file(self, path: str, scope: dict[str, object]) -> bool:
        """Returns whether there is such a file. Code from a notebook has none."""
        if path in self.paths:
            return True
        if isinstance(text := scope.get(TEXT), bytes):
            digest, imports, _ = sources.parse(path, text)
            self.values.append(digest)
            self.paths.update(imports)
            return True
        if found := os.path.isfile(path):
            self.paths.add(os.path.abspath(path))
        return found


def is_users(cls: type) -> bool:
    """Whether the class comes from neither Python, nor an installed library, nor this one."""
    path = getattr(sys.modules.get(cls.__module__), "__file__", None) or ""
    library = cls.__module__.partition(".")[0] in LIBRARIES or sources.is_installed(path)
    return not (library or sources.is_own(path))


def as_loaded(code: CodeType) -> Iterator[object]:
    """The code that runs, which is all there is of a notebook's, and may lag behind a file."""
    yield code.co_code, code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from as_loaded(constant)
        else:
            yield sorted(map(repr, constant)) if isinstance(constant, frozenset) else constant


def names_in(code: CodeType) -> Iterator[str]:
    """The globals and attributes that it refers to, those of its inner functions included."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from names_in(constant)


def is_set(cell: object) -> bool:
    try:
        return hasattr(cell, "cell_contents")
    except ValueError:
        return False
