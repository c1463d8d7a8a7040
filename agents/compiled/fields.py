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


CONSTANT = (
    Role.CONSTANT
)  # Looking a member up is slow, and the harness builds an agent for each run.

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
        self.read_only = self.role is CONSTANT
        """Whether Python may no longer assign it once its struct is sealed."""

    def may_steer_memory(self) -> bool:
        """Whether compiled code may use it as an index or a length, or to choose one."""
        return True

    def get(self, struct: Fielded) -> Any:
        raise NotImplementedError

    def put(self, struct: Fielded, value: Any) -> None:
        raise NotImplementedError

    def locked(self, struct: Fielded) -> bool:
        return struct.sealed_ is not None and (self.read_only or struct.sealed_ is CONSTANT)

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
        (struct.memory_.floats if self.type is float else struct.memory_.ints)[self.offset] = value

    def put(self, struct: Fielded, value: Any) -> None:
        (struct.memory_.floats if self.type is float else struct.memory_.ints)[self.offset] = value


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
        # Code that is already compiled for this struct would misread a value of another type.
        memory, name, kind = struct.memory_, self.name, self.kind_of
        if name in memory.targets and kind(memory.targets[name]) != kind(self.checked(value)):
            raise TypeError(f"{type(struct).__name__}.{name} cannot change its type")
        self.point_at(self.checked(value), memory.ints)
        memory.targets[name] = struct.__dict__[name] = value
        if struct.sealed_:
            self.seal(struct)

    def checked(self, value: Any) -> Any:
        if not isinstance(value, Fielded):
            raise TypeError(f"{self.name} must be a Struct, not {value!r}")
        return value

    def point_at(self, value: Any, words: Any) -> None:
        words[self.offset] = value.memory_.address

    def seal(self, struct: Fielded) -> None:
        role = self.role if self.role is CONSTANT else struct.sealed_
        struct.memory_.targets[self.name].seal(role)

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

    def checked(self, value: Any) -> Any:
        if not (isinstance(value, np.ndarray) and value.flags.carray and value.ndim < self.words):
            raise TypeError(f"{self.name} must be a writable C-ordered array of 1 to 3 dimensions")
        dtype, wanted = value.dtype, self.element
        if dtype is not wanted and wanted is not None and dtype.kind != wanted.kind:
            raise TypeError(
                f"{self.name} is declared as an array of {wanted}, but was given one of {dtype}; "
                f"make it with dtype=np.{wanted}"
            )
        return value

    def point_at(self, value: Any, words: Any) -> None:
        word = self.offset
        words[word] = address_of(value) if value.size else 0
        for length in value.shape:
            word += 1
            words[word] = length

    def seal(self, struct: Fielded) -> None:
        if self.read_only or struct.sealed_ is CONSTANT:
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
