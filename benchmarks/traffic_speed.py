"""CPU time of `driftbandits.split`.

python -m benchmarks.traffic_speed
"""

import functools
import tempfile
import time
import timeit
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.rivals import show
from driftbandits.splitting.api import split

SIZES = ((10, 1, 120, 20), (200, 20, 730, 1))
"""Arms, segments, days, and how many tries the best is taken from."""


def results(arms: int, segments: int, days: int) -> pd.DataFrame:
    """An even split, which is the slowest: it never shows that conversions come at once."""
    rng = np.random.default_rng(0)
    levels = {
        "date": pd.date_range("2024-01-01", periods=days).strftime("%Y-%m-%d"),
        "segment": [f"segment {number}" for number in range(segments)],
        "arm": [f"arm {number}" for number in range(arms)],
    }
    table = pd.MultiIndex.from_product(list(levels.values()), names=list(levels)).to_frame(False)
    rates = 0.04 * rng.lognormal(0, 0.2, (days, 1, 1)) * rng.lognormal(0, 0.1, (segments, arms))
    table["visits"] = rng.poisson(2000, len(table))
    table["conversions"] = rng.binomial(table["visits"], rates.ravel())
    return table if segments > 1 else table.drop(columns="segment")


def main() -> None:
    show("Arms × segments × days", "DataFrame", "CSV", "DataFrame, with the report")
    show(*["---"] * 4)
    with tempfile.TemporaryDirectory() as folder:
        path, page = Path(folder, "results.csv"), Path(folder, "split.html")
        for *size, tries in SIZES:
            table = results(*size)
            table.to_csv(path, index=False)
            calls = (
                functools.partial(split, table),
                functools.partial(split, path),
                functools.partial(split, table, report=page),
            )
            taken = (
                min(timeit.repeat(call, timer=time.process_time, number=1, repeat=tries))
                for call in calls
            )
            show(" × ".join(map(str, size)), *(f"{seconds:.3g} s" for seconds in taken))


if __name__ == "__main__":
    main()
