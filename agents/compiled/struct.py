"""The Python side of a `Struct`: annotated fields in one flat buffer, and compiled methods."""

import ctypes
import functools
import inspect
import uuid
from collections.abc import Callable
from typing import Any, ClassVar, Self, TypeVar, cast, get_origin

import numba
import numpy as np
from numpy.typing import NDArray

from agents.compiled import lowering
from agents.compiled.functions import jit, specialize
from bandit_core.fingerprint import fingerprint
from bandit_core.machine_code import UNSAVED

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Method = TypeVar("Method", bound=Callable[..., Any])

SCALARS = {float: numba.float64, int: numba.int64, bool: numba.boolean}


def compiled(method: Method, **options: Any) -> Method:
    """Compile a method of a `Struct` with Numba. It stays callable from Python."""

    @functools.wraps(method)
    def call(self: "Struct", *arguments: Any) -> Any:
        kinds = (a.numba_type if isinstance(a, Struct) else numba.typeof(a) for a in arguments)
        values = (a.address if isinstance(a, Struct) else a for a in arguments)
        return specialize(method, self.numba_type, *kinds)(self.address, *values)

    vars(call)["compiled"] = jit(method, no_cpython_wrapper=True, **options)
    return cast(Method, call)


def inlined(method: Method) -> Method:
    """Like `compiled`, for a short method in a hot loop that must not cost a call."""
    return compiled(method, forceinline=True)


class Struct:
    """State that Python and compiled code share, as plain numbers and arrays.

    Attributes annotated as `float`, `int`, `bool`, a NumPy array or another `Struct` are fields,
    which `@compiled` methods can use. Other attributes, and any that start with an underscore,
    belong to Python alone. Unlike a `jitclass`, the code is cached on disk, and no reference
    counts are kept in it: Python owns all the memory.
    """

    fields: ClassVar[dict[str, "Field"]]
    _parts: ClassVar[list["Part"]]
    _words: ClassVar[int]
    _ints: Any
    _floats: Any
    _address: int
    _type: lowering.StructType | None = None

    def __init_subclass__(cls) -> None:
        cls.fields, cls._words = {}, 0
        for base in reversed(cls.__mro__):
            for name, hint in inspect.get_annotations(base, eval_str=True).items():
                if not name.startswith("_") and (field := make_field(name, hint, cls._words)):
                    if name in vars(cls):
                        raise TypeError(f"set {cls.__name__}.{name} in __init__, not on the class")
                    cls.fields[name] = field
                    cls._words += field.words
        for name, field in cls.fields.items():
            setattr(cls, name, field)
        cls._parts = [field for field in cls.fields.values() if isinstance(field, Part)]

    def __new__(cls, *arguments: Any, **keywords: Any) -> Self:
        self = super().__new__(cls)
        memory = memoryview(bytearray(8 * max(cls._words, 1)))
        self._ints, self._floats = memory.cast("q"), memory.cast("d")
        self._address = address_of(memory)
        return self

    @property
    def address(self) -> int:
        """What a function from `specialize` takes in place of this object."""
        return self._address

    @property
    def numba_type(self) -> lowering.StructType:
        if self._type is None:
            cls: type = type(self)
            try:
                kinds = [part.kind_of(self.__dict__[part.name]) for part in self._parts]
            except KeyError as error:
                raise AttributeError(f"{cls.__name__}.{error.args[0]} was never set") from None
            self._type = struct_type(cls, tuple(kinds))
        return self._type

    def bind(self, name: str, *kinds: type) -> Callable[..., Any]:
        """A compiled method as a bare call into machine code, for arguments of these types."""
        method = getattr(type(self), name).__wrapped__
        entry = specialize(method, self.numba_type, *(SCALARS[kind] for kind in kinds))
        call = functools.partial(entry, self._address)
        vars(call)["owner"] = self  # The address must outlive the call.
        return call

    def __getstate__(self) -> dict[str, Any]:
        """Fields and Python attributes, without what points into this object's own buffer."""
        state = {
            name: value
            for name, value in vars(self).items()
            if name not in ("_ints", "_floats", "_address", "_type")
            and not isinstance(getattr(type(self), name, None), functools.cached_property)
        }
        return state | {name: getattr(self, name) for name in self.fields}

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in state.items():
            setattr(self, name, value)


class Field:
    words = 1

    def __init__(self, name: str, hint: Any, offset: int) -> None:
        self.name, self.hint, self.offset = name, hint, offset


class Number(Field):
    """A number, kept in one word of the buffer."""

    def __get__(self, struct: Struct | None, owner: type) -> Any:
        if struct is None:
            return self
        return self.hint((struct._floats if self.hint is float else struct._ints)[self.offset])

    def __set__(self, struct: Struct, value: Any) -> None:
        (struct._floats if self.hint is float else struct._ints)[self.offset] = value


class Part(Field):
    """Another struct, kept as its address. Python reads it as an ordinary attribute."""

    def __set__(self, struct: Struct, value: Any) -> None:
        # Code that is already compiled for this struct would misread a value of another type.
        attributes = struct.__dict__
        if self.name in attributes and self.kind_of(attributes[self.name]) != self.kind_of(value):
            raise TypeError(f"{type(struct).__name__}.{self.name} cannot change its type")
        self.point_at(value, struct._ints)
        attributes[self.name] = value

    def point_at(self, value: Any, words: Any) -> None:
        words[self.offset] = value._address

    def kind_of(self, value: Any) -> Any:
        """A key for the value's Numba type that is much quicker to make and to hash."""
        return value.numba_type.name

    def type_of(self, kind: Any) -> Any:
        return lowering.TYPES[kind]


class Array(Part):
    """An array of up to three dimensions, kept as its address and shape."""

    words = 4

    def point_at(self, value: Any, words: Any) -> None:
        if not (isinstance(value, np.ndarray) and value.flags.carray and value.ndim < self.words):
            raise TypeError(f"{self.name} must be a writable C-ordered array of 1 to 3 dimensions")
        words[self.offset] = address_of(value) if value.size else 0
        for word, length in enumerate(value.shape, self.offset + 1):
            words[word] = length

    def kind_of(self, value: Any) -> Any:
        return value.dtype, value.ndim

    def type_of(self, kind: Any) -> Any:
        return numba.types.Array(numba.from_dtype(kind[0]), kind[1], "C")


def address_of(buffer: Any) -> int:
    return ctypes.addressof(ctypes.c_char.from_buffer(buffer))


def make_field(name: str, hint: Any, offset: int) -> Field | None:
    if hint in SCALARS:
        return Number(name, hint, offset)
    if (get_origin(hint) or hint) in (np.ndarray, NDArray):
        return Array(name, hint, offset)
    if inspect.isclass(hint) and issubclass(hint, Struct):
        return Part(name, hint, offset)
    return None


@functools.cache
def struct_type(cls: type[Struct], kinds: tuple[Any, ...]) -> lowering.StructType:
    """Name the type by its layout and code, so that classes which differ in neither share it."""
    of_parts = {p.name: p.type_of(kind) for p, kind in zip(cls._parts, kinds, strict=True)}
    layout = {
        name: (f.offset, of_parts[name] if name in of_parts else SCALARS[f.hint])
        for name, f in cls.fields.items()
    }
    members = inspect.getmembers_static(cls, inspect.isfunction)
    methods = {name: vars(m)["compiled"] for name, m in members if "compiled" in vars(m)}
    digest, exact = fingerprint(repr(layout), tuple(methods.items()), lowering)
    lasting = exact and UNSAVED not in repr(layout)
    name = f"Struct{digest}" if lasting else f"{UNSAVED}{uuid.uuid4().hex}"
    lowering.METHODS[name] = methods
    return lowering.TYPES.setdefault(name, lowering.StructType(name, layout))
