"""Open a saved agent, to use it or to change it."""

import contextlib
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import cast

from agents.arms.base import ArmAgent
from agents.live import storage
from agents.live.document import rebuild
from agents.live.migration import upgraded
from agents.prices.base import PriceAgent


def load(path: str | PathLike[str]) -> ArmAgent | PriceAgent:
    """The agent that `save` wrote. It continues exactly as the saved one would have."""
    try:
        return cast(ArmAgent | PriceAgent, rebuild(upgraded(storage.read(Path(path)))))
    except (LookupError, TypeError, ValueError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise ValueError(f"cannot load {path}: {cause}") from error


@contextlib.contextmanager
def editing(path: str | PathLike[str]) -> Iterator[ArmAgent | PriceAgent]:
    """Load an agent, and save it if the block ends without an error. Other editors wait."""
    Path(path).stat()  # Leave no lock beside a file that is not there.
    with storage.locked(path):
        agent = load(path)
        yield agent
        storage.save(agent, path)
