"""Which folder a job may write to. Nothing in an existing one is ever replaced."""

import hashlib
import itertools
import json
from datetime import datetime
from pathlib import Path

JOURNAL = "unfinished.jsonl"
LOCK = ".lock"
REPORT = "report.html"


def default_folder(identity: object) -> Path:
    """The unfinished folder of the job with this identity in results/, or else a new one."""
    digest = hashlib.sha256(json.dumps(identity, default=str).encode()).hexdigest()[:6]
    for path in sorted(Path("results").glob(f"*-{digest}")):
        if (path / JOURNAL).exists() or not (path / REPORT).exists():
            return path
    stamp = datetime.now().strftime("%Y-%m-%d-%H%M%S")
    paths = (Path("results", f"{stamp}{'+' * clash}-{digest}") for clash in itertools.count())
    return next(path for path in paths if not path.exists())


def claim(folder: Path, *allowed: str) -> None:
    """Make the folder, or check that it holds nothing but the `allowed` names."""
    folder.mkdir(parents=True, exist_ok=True)
    if any(path.name not in (LOCK, *allowed) for path in folder.iterdir()):
        if (folder / JOURNAL).exists():
            raise FileExistsError(
                f"{folder} holds an unfinished job with other settings, code or versions. Repeat "
                "that job's command to finish it, or choose another folder."
            )
        raise FileExistsError(f"{folder} is not empty. Choose another folder, or remove it first.")
