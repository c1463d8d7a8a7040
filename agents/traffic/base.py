"""What the agents that split traffic share: reading a day's totals, and revising recent days."""

import copy
from collections import deque
from typing import Generic, NamedTuple, Protocol, TypeVar

import numpy as np
from gymnasium import Space
from numpy.typing import NDArray

from agents.periods import Facts, PeriodAgent

Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]


class Period(NamedTuple):
    """The totals of one period, by segment and arm. It has conversions, revenue or both."""

    visits: Floats
    conversions: Floats | None
    revenue: Floats | None = None
    days: float = 1.0
    """Since the period before it."""

    @property
    def outcome(self) -> Floats:
        """What is to be maximised."""
        outcome = self.conversions if self.revenue is None else self.revenue
        assert outcome is not None
        return outcome


class Model(Protocol):
    def learn(self, period: Period) -> None: ...


M = TypeVar("M", bound=Model)


class SplitAgent(PeriodAgent, Generic[M]):
    """Gives each arm a weight, in each segment. A subclass sets `model` and writes `weights`.

    Where late conversions are booked to the day of their visit, the days that may still change are
    held back, and learnt anew by a copy of the model for each decision.
    """

    observes = ("visits", "conversions", "offered")
    job = "splits traffic"

    model: M

    def __init__(
        self,
        action_space: Space,
        seed: int | None = None,
        *,
        observation_space: Space | None = None,
    ) -> None:
        super().__init__(action_space, seed, observation_space=observation_space)
        self.shape = np.atleast_2d(self.action_space.low).shape
        """Segments and arms."""
        self.open: deque[Period] = deque()
        self.started = False

    def weights(self, model: M, offered: Bools) -> Floats:
        """By segment and arm, for the coming period. Each segment's sum to 1."""
        raise NotImplementedError

    def act(self, observation: Facts) -> Floats:
        offered = np.broadcast_to(np.asarray(observation["offered"], bool), self.shape)
        self.hear(observation)
        if not offered.any():
            return np.zeros_like(self.action_space.low)
        model = copy.deepcopy(self.model) if self.open else self.model
        for period in self.open:
            model.learn(period)
        weights = self.weights(model, offered).clip(0, 1)
        return weights.reshape(self.action_space.shape).astype(self.action_space.dtype)

    def hear(self, observation: Facts) -> None:
        totals = {
            name: self.checked(name, values)
            for name, values in observation.items()
            if name.removeprefix("late_") in ("visits", "conversions", "revenue")
        }
        for name in ("conversions", "revenue"):
            for period, late in zip(
                reversed(self.open), totals.get(f"late_{name}", ()), strict=False
            ):
                getattr(period, name)[:] += late
        self.started = self.started or bool(totals["visits"].any())
        if self.started:
            revenue = totals["revenue"][0] if "revenue" in totals else None
            self.open.append(Period(totals["visits"][0], totals["conversions"][0], revenue))
        if len(self.open) > len(totals.get("late_conversions", ())):
            self.model.learn(self.open.popleft())

    def checked(self, name: str, values: NDArray) -> Floats:
        """A copy, by day, segment and arm."""
        array, shape = np.array(values, float), self.action_space.shape
        if array.shape[name.startswith("late_") :] != shape:
            raise ValueError(f"{name} must have the shape {shape}, not {array.shape}")
        if not (np.isfinite(array) & (array >= 0)).all():
            raise ValueError(f"{name} must be finite and not negative, not {values!r:.200}")
        return array.reshape(-1, *self.shape)


def shares(scores: NDArray) -> Floats:
    """Each row over its sum."""
    return scores / scores.sum(axis=-1, keepdims=True)
