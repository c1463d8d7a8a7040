"""A results folder while its job runs: finished batches are kept, so that the job can resume."""

import json
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

import filelock

from evaluation.folders import JOURNAL, LOCK, claim
from evaluation.playing.batch import Played
from evaluation.versions import versions

log = logging.getLogger("driftbandits")


def heading(settings: dict[str, Any]) -> bytes:
    return json.dumps({"settings": settings, "versions": versions()}).encode() + b"\n"


def resumable(folder: Path, settings: dict[str, Any]) -> bool:
    """Whether the folder holds an unfinished job with exactly these settings."""
    if not (folder / JOURNAL).is_file():
        return False
    with (folder / JOURNAL).open("rb") as file:
        first = file.readline()
    return first == heading(settings) or not first.endswith(b"\n")


class Journal:
    """The settings on the first line, then one batch a line. It is removed when the job is done."""

    def __init__(self, folder: Path, settings: dict[str, Any]) -> None:
        self.folder, self.settings = folder, settings
        self.lock = filelock.FileLock(folder / LOCK, blocking=False)

    def __enter__(self) -> Self:
        if not resumable(self.folder, self.settings):
            claim(self.folder)
        try:
            self.lock.acquire()
        except filelock.Timeout:
            raise FileExistsError(f"another job is writing to {self.folder}") from None
        self.file = (self.folder / JOURNAL).open("a+b")
        return self

    def __exit__(self, kind: object, *details: object) -> None:
        if kind is not None:
            log.warning("Stopped. Finished runs are in %s; the same command resumes.", self.folder)
        try:
            self.file.close()
        finally:
            self.lock.release()

    def read(self) -> Iterator[Played]:
        """The batches that are done. A line that a crash cut short is dropped."""
        self.file.seek(0)
        length = 0
        for line in self.file:
            try:
                entry = json.loads(line if line.endswith(b"\n") else b"")
            except ValueError:
                break
            if length:
                yield entry
            length += len(line)
        self.file.truncate(length)
        if not length:
            self.write(heading(self.settings))

    def append(self, played: Played) -> None:
        self.write(json.dumps(played).encode() + b"\n")

    def write(self, line: bytes) -> None:
        self.file.write(line)
        self.file.flush()

    def finish(self) -> None:
        """Give up the journal, once the final files have been written."""
        self.file.close()
        (self.folder / JOURNAL).unlink()
        self.lock.release()
        (self.folder / LOCK).unlink(missing_ok=True)
