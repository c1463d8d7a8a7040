"""Walk through all the numbers and arrays of a struct, those of its parts included."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from agents.compiled import Struct


class Leaf(NamedTuple):
    """A field that holds a number or an array."""

    owner: Struct
    name: str

    def get(self) -> Any:
        return getattr(self.owner, self.name)

    def set(self, value: Any) -> None:
        """An array is filled in place, and so must be given in its own shape."""
        if isinstance(array := self.get(), np.ndarray):
            array[...] = value
        else:
            setattr(self.owner, self.name, value)


def leaves(struct: Struct) -> dict[str, Leaf]:
    """Every leaf by its path, such as `filter.weights`."""
    return dict(walk(struct, ""))


def walk(struct: Struct, prefix: str) -> Iterator[tuple[str, Leaf]]:
    for name in struct.fields:
        if isinstance(part := getattr(struct, name), Struct):
            yield from walk(part, f"{prefix}{name}.")
        else:
            yield prefix + name, Leaf(struct, name)


def identical(first: Any, second: Any) -> bool:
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
        if identical(old, start.get()):
            setattr(leaf.owner, leaf.name, value)
        elif np.shape(old) != np.shape(value):
            corner = tuple(map(slice, np.minimum(old.shape, value.shape)))
            value[corner] = old[corner]
            setattr(leaf.owner, leaf.name, value)
