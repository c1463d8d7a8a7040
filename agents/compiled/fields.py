"""The fields of a `Struct`: how each lies in memory, and what Python may assign to it."""

import ctypes
import enum
import inspect
from typing import Annotated, Any, TypeVar, get_args, get_origin

import numba
import numpy as np
from numpy.typing import NDArray

from agents.compiled import lowering

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

SCALARS = {float: numba.float64, int: numba.int64, bool: numba.boolean}
NUMPY_SCALARS = {np.float64: float, np.int64: int, np.bool_: bool}


class Role(enum.Enum):
    LEARNT = enum.auto()
    SCRATCH = enum.auto()
    CONSTANT = enum.auto()


Value = TypeVar("Value")
Scratch = Annotated[Value, Role.SCRATCH]
"""Working space, which is always written before it is read. It is not saved."""
Constant = Annotated[Value, Role.CONSTANT]
"""It follows from the constructor's arguments, and never changes. It is not saved."""


class Memory:
    """The words that compiled code reads, and the arrays and structs that they point to."""

    __slots__ = ("address", "floats", "ints", "targets")

    def __init__(self, words: int) -> None:
        buffer = memoryview(bytearray(8 * max(words, 1)))
        self.ints: Any = buffer.cast("q")
        self.floats: Any = buffer.cast("d")
        self.address = address_of(buffer)
        self.targets: dict[str, Any] = {}


class Fielded:
    """What a field needs of its owner."""

    memory_: Memory
    sealed_: Role | None = None
    """None while it is being built. After that, CONSTANT if none of its fields may change."""
    numba_type: lowering.StructType


class Field:
    """`get` and `put` are for code that keeps the whole struct consistent, such as a loader."""

    words = 1

    def __init__(self, name: str, hint: Any, offset: int, notes: tuple[object, ...]) -> None:
        self.name, self.hint, self.offset = name, hint, offset
        self.role = next((note for note in notes if isinstance(note, Role)), Role.LEARNT)
        self.advice = "".join(f"; {note}" for note in notes if isinstance(note, str))
        self.read_only = self.role is Role.CONSTANT
        """Whether Python may no longer assign it once its struct is sealed."""

    def may_steer_memory(self) -> bool:
        """Whether compiled code may use it as an index or a length, or to choose one."""
        return True

    def get(self, struct: Fielded) -> Any:
        raise NotImplementedError

    def put(self, struct: Fielded, value: Any) -> None:
        raise NotImplementedError

    def locked(self, struct: Fielded) -> bool:
        return struct.sealed_ is not None and (self.read_only or struct.sealed_ is Role.CONSTANT)

    def refusal(self, struct: Fielded, change: str = "be assigned") -> AttributeError:
        name = f"{type(struct).__name__}.{self.name}"
        return AttributeError(f"{name} cannot {change} once the agent is built{self.advice}")


class Number(Field):
    """A number, kept in one word."""

    def __init__(self, name: str, hint: Any, offset: int, notes: tuple[object, ...]) -> None:
        super().__init__(name, hint, offset, notes)
        self.type = NUMPY_SCALARS.get(hint, hint)

    def may_steer_memory(self) -> bool:
        return self.type is not float

    def __get__(self, struct: Fielded | None, owner: type | None = None) -> Any:
        if struct is None:
            return self
        if self.type is float:
            return struct.memory_.floats[self.offset]
        return self.type(struct.memory_.ints[self.offset])

    get = __get__

    def __set__(self, struct: Fielded, value: Any) -> None:
        if struct.sealed_ and self.locked(struct):
            raise self.refusal(struct)
        self.put(struct, value)

    def put(self, struct: Fielded, value: Any) -> None:
        try:
            if self.type is float:
                struct.memory_.floats[self.offset] = value
            else:
                struct.memory_.ints[self.offset] = bool(value) if self.type is bool else value
        except TypeError:
            name, wanted = f"{type(struct).__name__}.{self.name}", self.type.__name__
            raise TypeError(f"{name} is declared as {wanted}, and cannot be {value!r}") from None


class Part(Field):
    """Another struct, kept as its address. Python reads it as an ordinary attribute."""

    def get(self, struct: Fielded) -> Any:
        try:
            return struct.memory_.targets[self.name]
        except KeyError:
            raise AttributeError(f"{type(struct).__name__}.{self.name} was never set") from None

    def __set__(self, struct: Fielded, value: Any) -> None:
        if struct.sealed_:
            raise self.refusal(struct)
        self.put(struct, value)

    def put(self, struct: Fielded, value: Any) -> None:
        self.check(struct, value)
        # Code that is already compiled for this struct would misread a value of another type.
        targets = struct.memory_.targets
        if self.name in targets and self.kind_of(targets[self.name]) != self.kind_of(value):
            raise TypeError(f"{type(struct).__name__}.{self.name} cannot change its type")
        self.point_at(value, struct.memory_.ints)
        targets[self.name] = struct.__dict__[self.name] = value
        if struct.sealed_:
            self.seal(struct)

    def check(self, struct: Fielded, value: Any) -> None:
        if not isinstance(value, Fielded):
            raise TypeError(f"{type(struct).__name__}.{self.name} must be a Struct, not {value!r}")

    def point_at(self, value: Any, words: Any) -> None:
        words[self.offset] = value.memory_.address

    def seal(self, struct: Fielded) -> None:
        constant = Role.CONSTANT in (self.role, struct.sealed_)
        self.get(struct).seal(Role.CONSTANT if constant else Role.LEARNT)

    def kind_of(self, value: Any) -> Any:
        """A key for the value's Numba type that is much quicker to make and to hash."""
        return value.numba_type.name

    def type_of(self, kind: Any) -> numba.types.Type:
        return lowering.TYPES[kind]


class Array(Part):
    """An array of up to three dimensions, kept as its address and shape."""

    words = 4

    def __init__(self, name: str, hint: Any, offset: int, notes: tuple[object, ...]) -> None:
        super().__init__(name, hint, offset, notes)
        self.element = element_of(hint)

    def may_steer_memory(self) -> bool:
        return self.element is not None and self.element.kind != "f"

    def __set__(self, struct: Fielded, value: Any) -> None:
        """Once the struct is sealed, the array keeps its place and shape, and takes the values."""
        if not struct.sealed_:
            return self.put(struct, value)
        array = self.get(struct)
        if self.locked(struct):
            raise self.refusal(struct)
        if np.shape(value) != array.shape:
            raise self.refusal(struct, f"change its shape from {array.shape}")
        np.copyto(array, value, casting="same_kind")

    def check(self, struct: Fielded, value: Any) -> None:
        if not (isinstance(value, np.ndarray) and value.flags.carray and value.ndim < self.words):
            raise TypeError(f"{self.name} must be a writable C-ordered array of 1 to 3 dimensions")
        if self.element is not None and value.dtype.kind != self.element.kind:
            raise TypeError(
                f"{type(struct).__name__}.{self.name} is declared as an array of {self.element}, "
                f"but was given one of {value.dtype}; make it with dtype=np.{self.element}"
            )

    def point_at(self, value: Any, words: Any) -> None:
        words[self.offset] = address_of(value) if value.size else 0
        for word, length in enumerate(value.shape, self.offset + 1):
            words[word] = length

    def seal(self, struct: Fielded) -> None:
        if self.read_only or struct.sealed_ is Role.CONSTANT:
            view = struct.__dict__[self.name] = self.get(struct).view()
            view.setflags(write=False)

    def kind_of(self, value: Any) -> Any:
        return value.dtype, value.ndim

    def type_of(self, kind: Any) -> numba.types.Type:
        return numba.types.Array(numba.from_dtype(kind[0]), kind[1], "C")


def address_of(buffer: Any) -> int:
    return ctypes.addressof(ctypes.c_char.from_buffer(buffer))


def element_of(hint: Any) -> np.dtype | None:
    """The type of an array's elements, if its annotation names one."""
    if hint in np.sctypeDict.values():
        return np.dtype(hint)
    return next((found for part in get_args(hint) if (found := element_of(part)) is not None), None)


def make_field(name: str, annotation: Any, offset: int) -> Field | None:
    """None if the annotation describes an attribute that belongs to Python alone."""
    hint, *notes = get_args(annotation) if get_origin(annotation) is Annotated else [annotation]
    if hint in SCALARS or hint in NUMPY_SCALARS:
        return Number(name, hint, offset, tuple(notes))
    if (get_origin(hint) or hint) in (np.ndarray, NDArray):
        return Array(name, hint, offset, tuple(notes))
    if inspect.isclass(hint) and issubclass(hint, Fielded):
        return Part(name, hint, offset, tuple(notes))
    if inspect.isclass(hint) and issubclass(hint, np.number):
        raise TypeError(f"{name} is annotated as {hint.__name__}; a field is a float or an int")
    return None
