"""Keep runs apart when code from elsewhere uses the global random generators."""

import contextlib
import random
from collections.abc import Iterator

import numpy as np


def seed_globals(seed: int) -> None:
    """With streams unlike those of a generator that is itself seeded with `seed`."""
    derived = int(np.random.SeedSequence(seed).generate_state(1)[0])
    random.seed(derived)
    np.random.seed(derived)  # noqa: NPY002


@contextlib.contextmanager
def globals_restored() -> Iterator[None]:
    """Leave the caller's own streams where they were."""
    python, numpy = random.getstate(), np.random.get_state()  # noqa: NPY002
    try:
        yield
    finally:
        random.setstate(python)
        np.random.set_state(numpy)  # noqa: NPY002
