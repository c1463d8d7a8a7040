"""What `benchmark` returns: findings that can be printed, saved and loaded."""

from os import PathLike
from pathlib import Path
from typing import Any

from evaluation import folders, storage, tables
from evaluation.findings import Findings
from evaluation.versions import versions


class Results(Findings):
    """`runs`, `curves` and `summary()` hold the figures; see `Findings`."""

    def save(self, folder: str | PathLike[str]) -> Path:
        """Write the results and their report to a new or empty folder. Returns the report."""
        folders.claim(Path(folder))
        return storage.write(self, Path(folder))

    def __repr__(self) -> str:
        return tables.as_text(self)


def load(folder: str | PathLike[str]) -> Results:
    """Read a results folder. Nothing is run."""
    return Results(**vars(storage.read(Path(folder))))


def finished(folder: Path, settings: dict[str, Any]) -> Results | None:
    """The results in the folder, if a job with exactly these settings completed there."""
    if (folder / folders.JOURNAL).exists() or not (folder / "settings.json").exists():
        return None
    results = load(folder)
    return results if results.settings == settings and results.versions == versions() else None
