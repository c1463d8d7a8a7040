"""A DataFrame out as CSV. `bandit_envs.files.rows` reads one in."""

from typing import TextIO

import pandas as pd

from evaluation.text import as_cell


def write_csv(frame: pd.DataFrame, out: TextIO, float_format: str = "%.10g") -> None:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""

    def guarded(cell: object) -> object:
        return as_cell(cell) if isinstance(cell, str) else cell

    texts = {name: frame[name].map(guarded) for name in frame if frame[name].dtype.kind in "OU"}
    safe = frame.assign(**texts).rename(columns=guarded)
    safe.to_csv(out, index=False, lineterminator="\n", float_format=float_format)
