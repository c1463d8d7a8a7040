"""What drawn problems of prices and of arms share: shared levels and bad spells."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from bandit_envs.named import Part

Option = TypeVar("Option")


class Draw:
    def __init__(self, rng: np.random.Generator, horizon: int) -> None:
        self.rng, self.horizon = rng, horizon

    def scale(self, low: float, high: float) -> float:
        """A draw whose logarithm is uniform."""
        return float(low * (high / low) ** self.rng.random())

    def pick(self, options: Sequence[Option]) -> Option:
        return options[int(self.rng.integers(len(options)))]

    def moment(self) -> int:
        """A step in the middle of the episode."""
        return 1 + int(self.horizon * self.rng.uniform(0.2, 0.7))

    def levels(self) -> list[Part]:
        """Half the time none. Otherwise one or two, in an episode of 14 to 200 days."""
        rng = self.rng
        day = max(round(self.horizon / self.scale(14, 200)), 2)
        campaign = {
            "length": day * int(rng.integers(1, 8)),
            "every": day * int(rng.integers(10, 40)),
        }
        levels: list[Part] = [
            {"kind": "weekends", "day": day, "factor": self.scale(0.3, 1.8)},
            {"kind": "time-of-day", "day": day, "amplitude": rng.uniform(0.1, 0.7)},
            {"kind": "campaigns", "factor": self.scale(1.3, 3), **campaign},
            {
                "kind": "daily-swings",
                "day": day,
                "sd": self.scale(0.08, 0.4),
                "persistence": rng.uniform(0, 0.9),
            },
        ]
        return [levels[i] for i in rng.permutation(len(levels))[: self.pick([0, 0, 0, 1, 1, 2])]]

    def spells(self, usual: float) -> list[Part]:
        """A quarter of the time one, for rewards of about the size `usual`."""
        wild = self.pick([1, 1, -1]) * usual * self.scale(30, 1e6)
        length = max(round(self.horizon * self.scale(0.001, 0.02)), 1)
        timing = self.pick([{"at": self.moment()}, {"every": self.moment()}])
        spells: list[Part] = [
            {
                "kind": "placeholders",
                "value": self.pick([wild, wild, 0]),
                "length": length,
                **timing,
            },
            {"kind": "wild-first", "value": wild},
            {
                "kind": "new-units",
                "factor": self.pick([1e-3, 0.01, 0.1, 10, 100]),
                "at": self.moment(),
            },
        ]
        return [self.pick(spells)] if self.rng.random() < 0.25 else []
