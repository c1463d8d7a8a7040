"""Keep runs apart when code from elsewhere uses the global random generators."""

import contextlib
import random
import sys
from collections.abc import Iterator

import numpy as np

from agents.compiled import generators


def seed_globals(seed: int) -> None:
    """With streams unlike those of a generator that is itself seeded with `seed`."""
    derived = int(np.random.SeedSequence(seed).generate_state(1)[0])
    random.seed(derived)
    np.random.seed(derived)  # noqa: NPY002
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(derived)


@contextlib.contextmanager
def globals_restored() -> Iterator[None]:
    """Leave the caller's own streams where they were."""
    with contextlib.ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state())  # noqa: NPY002
        stack.callback(generators.set_state, generators.get_state())
        if torch := sys.modules.get("torch"):
            stack.callback(torch.set_rng_state, torch.get_rng_state())
        yield
