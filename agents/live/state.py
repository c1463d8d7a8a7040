"""Walk through all the numbers and arrays of a struct, those of its parts included."""

from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from agents.compiled import Struct
from agents.compiled.fields import Field, Part, Role

Whole = TypeVar("Whole", bound=Struct)


class Leaf(NamedTuple):
    """A field that holds a number or an array. It can be changed also when the agent is sealed."""

    owner: Struct
    field: Field
    role: Role
    """That of the field, unless the part that holds it is scratch space or constant as a whole."""

    def get(self) -> Any:
        return self.field.get(self.owner)

    def set(self, value: ArrayLike) -> None:
        """An array is filled in place, and so must be given in its own shape."""
        if isinstance(array := self.get(), np.ndarray):
            array[...] = value
        else:
            self.replace(value)

    def replace(self, value: ArrayLike) -> None:
        self.field.put(self.owner, value)


def leaves(struct: Struct) -> dict[str, Leaf]:
    """Every leaf by its path, such as `filter.weights`."""
    found: dict[str, Leaf] = {}

    def visit(owner: Struct, prefix: str, outer: Role | None) -> None:
        for name, field in owner.fields.items():
            role = outer or field.role
            if type(field) is Part:
                visit(field.get(owner), f"{prefix}{name}.", None if role is Role.LEARNT else role)
            else:
                found[prefix + name] = Leaf(owner, field, role)

    visit(struct, "", None)
    return found


def clone(struct: Whole) -> Whole:
    """A copy of the fields alone, which is all that compiled methods need."""
    twin = Struct.__new__(type(struct))
    for field in struct.fields.values():
        value = field.get(struct)
        if isinstance(value, Struct | np.ndarray):
            value = clone(value) if isinstance(value, Struct) else value.copy()
        field.put(twin, value)
    return twin


def take_over(struct: Struct, other: Struct, *paths: str) -> None:
    """Give `struct` the numbers and arrays of `other` at these paths, or else at all."""
    own, theirs = leaves(struct), leaves(other)
    for path in paths or own:
        value = theirs[path].get()
        own[path].replace(value.copy() if isinstance(value, np.ndarray) else value)


def identical(first: ArrayLike, second: ArrayLike) -> bool:
    """Whether two numbers or arrays are the same, bit for bit."""
    first, second = np.asarray(first), np.asarray(second)
    return first.shape == second.shape and first.tobytes() == second.tobytes()


def grow(struct: Struct, as_built: Struct, larger: Struct) -> None:
    """Give `struct` the sizes of `larger`, and keep what it has learnt since it was `as_built`.

    A field that is still as it was built takes the larger one's value, so whatever follows from
    the size follows from the new size. Any other array moves into the larger one's leading corner.
    """
    for leaf, start, new in zip(
        *(leaves(each).values() for each in (struct, as_built, larger)), strict=True
    ):
        old, value = leaf.get(), new.get()
        if leaf.role is not Role.LEARNT or identical(old, start.get()):
            leaf.replace(value)
        elif np.shape(old) != np.shape(value):
            corner = tuple(map(slice, np.minimum(old.shape, value.shape)))
            value[corner] = old[corner]
            leaf.replace(value)
