"""The global generators behind `np.random` and `random` in compiled code.

They are Numba's own, so seeding NumPy does not reach them. Each thread has its pair.
"""

from typing import Any

from numba import _helperlib


def places() -> tuple[int, int]:
    return _helperlib.rnd_get_np_state_ptr(), _helperlib.rnd_get_py_state_ptr()


def seed(number: int) -> None:
    for stream, place in enumerate(places()):
        _helperlib.rnd_seed(place, (number + 0x9E3779B9 * (stream + 1)) % 2**32)


def get_state() -> list[Any]:
    return [_helperlib.rnd_get_state(place) for place in places()]


def set_state(states: list[Any]) -> None:
    for place, state in zip(places(), states, strict=True):
        _helperlib.rnd_set_state(place, state)
