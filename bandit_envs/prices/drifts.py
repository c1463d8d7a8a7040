"""Ways for a curve to move. Steps count from 1; defaults stretch with the price range."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bandit_envs import checks
from bandit_envs.arrays import Floats
from bandit_envs.levels import SharedLevel
from bandit_envs.prices.curves import Curve, Path, TwoHills
from bandit_envs.processes import Events, Generators, Walk, step_numbers

THESIS_RAMPS = ((2000, 2400, -0.1), (3400, 4200, 0.2), (5200, 6400, -0.3), (7400, 9000, 0.4))
"""From, to, and the shift as a share of the price range."""


class Movement(NamedTuple):
    """Each is a constant, or has a value for the step before a block and for each step in it."""

    shift: Path = 0.0
    level: Path = 0.0
    morph: Path = 0.0
    factor: Path = 1.0

    def plus(self, other: "Movement") -> "Movement":
        shift, level = self.shift + other.shift, self.level + other.level
        return Movement(shift, level, self.morph + other.morph, self.factor * other.factor)


class Drift:
    """No drift at all, unless a subclass says otherwise."""

    random = False

    def __init__(self, curve: Curve) -> None:
        pass

    def begin(self, generators: Generators) -> None:
        pass

    def move(self, start: int, steps: int) -> Movement:
        return Movement()


class Ramps(Drift):
    """Each `(from, to, shift)` moves the peak evenly over steps `from + 1` to `to`.

    The default is the thesis': from 150, the peak moves to 140, 160, 130 and 170.
    """

    def __init__(self, curve: Curve, ramps: Sequence[Sequence[float]] | None = None) -> None:
        if ramps is None:
            ramps = [(start, end, share * curve.width) for start, end, share in THESIS_RAMPS]
        table = checks.table("drift", ramps, "a list of (from, to, shift)", None, 3)
        starts, ends, shifts = table.T
        if not ((starts >= 0).all() and (starts < ends).all() and (ends[:-1] <= starts[1:]).all()):
            raise ValueError(f"drift needs ramps in order that do not overlap, not {ramps!r:.200}")
        totals = np.concatenate([[0], shifts.cumsum()])
        self.corners = table[:, :2].ravel()
        self.shifts = np.column_stack([totals[:-1], totals[1:]]).ravel()

    def move(self, start: int, steps: int) -> Movement:
        if start >= self.corners[-1]:
            return Movement(shift=self.shifts[-1])
        return Movement(shift=np.interp(step_numbers(start, steps), self.corners, self.shifts))


class Jumps(Drift):
    """The peak goes round the list `peaks`, jumping after `every` steps.

    With no list, it jumps to a random price in the middle 80% of the range, at random times that
    are `every` steps apart on average.
    """

    def __init__(
        self, curve: Curve, peaks: Sequence[float] | None = None, every: int = 2000
    ) -> None:
        self.curve, self.every = curve, checks.integer("every", every)
        self.peaks = (
            None if peaks is None else checks.table("peaks", peaks, "a list of prices", None)
        )
        self.random = peaks is None
        if self.peaks is not None and not len(self.peaks):
            raise ValueError("peaks must hold at least one price")

    def begin(self, generators: Generators) -> None:
        self.rng, timing = generators(2)
        self.jumps, self.peak = Events(timing, 1 / self.every, first=1), self.curve.peak

    def move(self, start: int, steps: int) -> Movement:
        curve, passed = self.curve, step_numbers(start, steps).astype(np.int64) - 1
        if self.peaks is not None:
            return Movement(shift=self.peaks[passed // self.every % len(self.peaks)] - curve.peak)
        times = self.jumps.before(start + steps)
        peaks = np.append(
            self.peak, curve.low + curve.width * self.rng.uniform(0.1, 0.9, len(times))
        )
        self.peak = peaks[-1]
        return Movement(shift=peaks[times.searchsorted(passed, "right")] - curve.peak)


class Seasonal(Drift):
    """The peak swings as a sine, by `amplitude` (a fifth of the range) to either side."""

    def __init__(self, curve: Curve, amplitude: float | None = None, period: float = 5000) -> None:
        self.amplitude = checks.number(
            "amplitude", curve.width / 5 if amplitude is None else amplitude
        )
        self.period = checks.number("period", period, at_least=2)

    def swing(self, start: int, steps: int) -> Floats:
        return self.amplitude * np.sin(step_numbers(start, steps) * (2 * np.pi / self.period))

    def move(self, start: int, steps: int) -> Movement:
        return Movement(shift=self.swing(start, steps))


class Level(Seasonal):
    """Only the profit swings, by `amplitude` (30 on the thesis' curve); the peak stays put."""

    def __init__(self, curve: Curve, amplitude: float | None = None, period: float = 2500) -> None:
        super().__init__(curve, 0.3 * curve.depth if amplitude is None else amplitude, period)

    def move(self, start: int, steps: int) -> Movement:
        return Movement(level=self.swing(start, steps))


class RandomWalk(Drift):
    """The peak takes normal steps of `sd` (0.2% of the range), and is reflected at the bounds."""

    random = True

    def __init__(self, curve: Curve, sd: float | None = None) -> None:
        self.curve = curve
        self.sd = checks.number("sd", curve.width / 500 if sd is None else sd, at_least=0)

    def begin(self, generators: Generators) -> None:
        curve = self.curve
        origin = np.clip([(curve.peak - curve.low) / curve.width], 0, 1)
        self.walk = Walk(generators(1)[0], origin, self.sd / curve.width)

    def move(self, start: int, steps: int) -> Movement:
        curve = self.curve
        return Movement(
            shift=curve.low + curve.width * self.walk.next(start, steps)[:, 0] - curve.peak
        )


class Reshape(Drift):
    """The thesis' figure 9: the curve changes shape, yet the old peak pays what it did before.

    Between the two `steps`, the curve morphs and its peak moves by `shift` (a fifth of the range).
    """

    def __init__(
        self, curve: Curve, shift: float | None = None, steps: tuple[int, int] = (1000, 2000)
    ) -> None:
        self.shift = checks.number("shift", curve.width / 5 if shift is None else shift)
        self.steps = checks.table("steps", steps, "(from, to)", 2)
        checks.positive("the length of a reshape", self.steps[1] - self.steps[0])

        def at_old_peak(*movement: float) -> float:
            return curve.mean(curve.peak, curve.states(1, *movement)[0].tolist())

        moved, raised = at_old_peak(self.shift, 0, 1), at_old_peak(self.shift, curve.depth, 1)
        if not raised > moved:
            raise ValueError(f"after a shift of {self.shift:g}, the old peak sells nothing")
        self.level = curve.depth * (at_old_peak(0, 0, 0) - moved) / (raised - moved)

    def move(self, start: int, steps: int) -> Movement:
        done = np.interp(step_numbers(start, steps), self.steps, (0, 1))
        return Movement(self.shift * done, self.level * done * done, done)


class Swap(Drift):
    """The curve morphs there and back: two hills trade heights after `every` steps.

    Each change takes the last fifth of that time.
    """

    def __init__(self, curve: Curve, every: int = 2500) -> None:
        self.every = checks.integer("every", every)

    def move(self, start: int, steps: int) -> Movement:
        place = step_numbers(start, steps) / self.every % 2
        return Movement(morph=np.interp(place, (0.8, 1, 1.8, 2), (0, 1, 1, 0)))


class Comeback(Drift):
    """After `calm` steps, the lower of two hills rises above the other, which stays as it was."""

    def __init__(self, curve: Curve, calm: int = 5000) -> None:
        self.calm = checks.integer("calm", calm)
        if not (isinstance(curve, TwoHills) and curve.ratio >= 0.01):
            raise ValueError(
                "the drift comeback needs curve='two-hills', at a ratio of 0.01 or more"
            )
        # The hills swap, and the curve is stretched up from its floor until the first is restored.
        self.factor, self.level = 1 / curve.ratio, (curve.height - curve.depth) * (curve.ratio - 1)

    def move(self, start: int, steps: int) -> Movement:
        risen = (step_numbers(start, steps) > self.calm).astype(float)
        return Movement(0.0, self.level * risen, risen, self.factor**risen)


class Shared(Drift):
    """A level that all prices share."""

    random = True

    def __init__(self, level: SharedLevel) -> None:
        self.level = level

    def begin(self, generators: Generators) -> None:
        self.level.begin(generators)

    def move(self, start: int, steps: int) -> Movement:
        return Movement(factor=self.level.factors(start, steps))


DRIFTS: dict[str, type[Drift]] = {
    "none": Drift,
    "ramps": Ramps,
    "jumps": Jumps,
    "seasonal": Seasonal,
    "random-walk": RandomWalk,
    "level": Level,
    "reshape": Reshape,
    "swap": Swap,
    "comeback": Comeback,
}
