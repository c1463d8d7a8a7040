"""The level that all arms share: a factor on every rate, day by day."""

import csv
import functools
import itertools
from collections.abc import Sequence
from importlib import resources

import numpy as np
from numpy.random import Generator

WEEK = (1.1, 1.12, 1.1, 1.05, 1.0, 0.78, 0.85)
SHOCK_SD, SHOCK_PERSISTENCE = 0.15, 0.6
SALE_FACTOR = 1.8
ASOS_CREDIT = (
    "The shared level is that of real experiments in the ASOS Digital Experiments Dataset (Liu, "
    "Cardoso, Couturier and McCoy, 2021; CC BY 4.0). The arms are simulated."
)


class Level:
    """One that stays flat. `factor` is called once for each day, in order."""

    def __init__(self, rng: Generator, horizon: int) -> None:
        self.rng = rng

    def factor(self, day: int) -> float:
        return 1.0


class Weekdays(Level):
    def __init__(self, rng: Generator, horizon: int) -> None:
        self.first = int(rng.integers(7))

    def factor(self, day: int) -> float:
        return WEEK[(day - self.first) % 7]


class Shocks(Level):
    """The logarithm is an autoregression."""

    shock = 0.0

    def factor(self, day: int) -> float:
        kept = SHOCK_PERSISTENCE if day else 0
        self.shock = self.rng.normal(kept * self.shock, SHOCK_SD * np.sqrt(1 - kept**2))
        return np.exp(self.shock)


class Sale(Level):
    """It is on when the experiment starts, and ends within the first quarter."""

    def __init__(self, rng: Generator, horizon: int) -> None:
        self.days = rng.integers(1, max(horizon // 4, 1) + 1)

    def factor(self, day: int) -> float:
        return SALE_FACTOR if day < self.days else 1.0


class Asos(Level):
    """Real experiments, one after another in random order."""

    coming: Sequence[float] = ()

    def factor(self, day: int) -> float:
        experiments = asos_experiments()
        today, *self.coming = self.coming or experiments[self.rng.integers(len(experiments))]
        return today


@functools.cache
def asos_experiments() -> list[list[float]]:
    lines = resources.files(__package__).joinpath("asos.csv").read_text("utf-8").splitlines()
    rows = csv.DictReader(line for line in lines if not line.startswith("#"))
    by_experiment = itertools.groupby(rows, lambda row: row["experiment"])
    return [[float(row["level"]) for row in days] for _, days in by_experiment]


LEVELS = {"flat": Level, "weekdays": Weekdays, "shocks": Shocks, "sale": Sale, "asos": Asos}
