"""An agent's file: versioned JSON under a checksum, replaced atomically, and locked for changes."""

import contextlib
import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import Any

from agents.base import Agent
from agents.live.document import FORMAT, describe, rebuild

KIND = "driftbandits agent"
MAX_BYTES = 2**30
PATIENCE = 600.0
"""How many seconds to wait for another process to finish with a file."""


def save(agent: Agent, path: str | PathLike[str]) -> None:
    document = {"kind": KIND, "format": FORMAT} | describe(agent)
    parts = document | {"sha256": checksum(document)}
    lines = (f'"{key}": {compact(value)}' for key, value in parts.items())
    content = ("{\n" + ",\n".join(lines) + "\n}\n").encode()
    if len(content) > MAX_BYTES:
        raise ValueError(f"cannot save {path}: an agent's file holds at most {MAX_BYTES:,} bytes")
    try:
        replace(Path(path).resolve(), content)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None


def load(path: str | PathLike[str]) -> Any:
    """The agent that `save` wrote. It continues exactly as the saved one would have."""
    try:
        return rebuild(read(Path(path)))
    except (LookupError, TypeError, ValueError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise ValueError(f"cannot load {path}: {cause}") from error


@contextlib.contextmanager
def editing(path: str | PathLike[str]) -> Iterator[Any]:
    """Load an agent, and save it if the block ends without an error. Other editors wait."""
    Path(path).stat()  # Leave no lock beside a file that is not there.
    with locked(path):
        agent = load(path)
        yield agent
        save(agent, path)


@contextlib.contextmanager
def locked(path: str | PathLike[str]) -> Iterator[None]:
    """Hold the lock `PATH.lock`. The operating system frees it when a process dies."""
    import filelock

    try:
        held = filelock.FileLock(f"{Path(path).resolve()}.lock").acquire(PATIENCE)
    except filelock.Timeout:
        raise TimeoutError(f"another process has kept {path} locked for {PATIENCE:g} s") from None
    with held:
        yield


def read(path: Path) -> dict[str, Any]:
    """The document in a file, provided that it is just as `save` left it."""
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"an agent's file holds at most {MAX_BYTES:,} bytes")
    try:
        document = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise ValueError(f"it is cut off, or is not a saved agent ({error})") from None
    if not isinstance(document, dict) or document.get("kind") != KIND:
        raise ValueError("it is not a saved agent")
    if isinstance(version := document.get("format"), int) and version > FORMAT:
        raise ValueError(
            f"it is in format {version}, and this release reads up to {FORMAT}; "
            "upgrade driftbandits"
        )
    if document.pop("sha256", None) != checksum(document):
        raise ValueError("it was edited or damaged after it was saved: the checksum does not match")
    return document


def checksum(document: dict[str, Any]) -> str:
    """Of the content, so that indentation, line ends and the order of keys do not matter."""
    return hashlib.sha256(json.dumps(document, sort_keys=True).encode()).hexdigest()


def compact(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), allow_nan=False)


def replace(path: Path, content: bytes) -> None:
    """Whenever the process or the machine stops, the file is either all old or all new."""
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.tmp")
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    with contextlib.suppress(OSError):  # Not every system can flush a folder.
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
