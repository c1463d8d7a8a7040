"""What every built-in agent offers: checked decisions and rewards, singly or in batches."""

import functools
from collections.abc import Callable, Iterable, Mapping
from os import PathLike
from typing import Any, ClassVar, Self

import numpy as np
from gymnasium import Space

from agents.algorithm import Algorithm
from agents.live.ledger import MAX_DELAY, Decision, Ledger
from agents.live.rows import checked_rows
from agents.registry import REGISTRY
from agents.sampling import Random
from bandit_core import checks
from bandit_core.signatures import keywords

NUMBERS = frozenset({float, int, bool, np.float64, np.int64, np.bool_})
"""Rewards of these types need only a check of their range."""


class UnsuitableError(ValueError):
    """The agent cannot play this kind of problem."""


class Agent(Algorithm):
    """An algorithm behind checks, with a record of the decisions that wait for their rewards.

    A call that is refused changes nothing. A subclass is registered by giving it a name:
    `class Mine(ArmAgent, name="mine")`. Its parameters are keyword-only.
    """

    name: ClassVar[str]
    action_type: ClassVar[type]
    reward_bounds: ClassVar[tuple[float, float]] = (-1e100, 1e100)
    oracle = False
    """Whether the agent is told the truth about the world."""

    settings: dict[str, Any]
    """The parameters that the agent was built with."""

    def __init_subclass__(cls, name: str | None = None) -> None:
        super().__init_subclass__()
        if name is not None:
            cls.name = name
            REGISTRY[name] = cls

    def __new__(cls, action_space: Any = None, seed: Any = None, **settings: Any) -> Self:
        known = cls.parameters(**settings) if settings else {}
        checks.known_parameters(settings, known)
        self = super().__new__(cls)
        self.settings = settings
        return self

    def __init__(self, action_space: Space[Any], seed: int | None = None) -> None:
        self.action_space = action_space
        if seed is not None:
            seed = checks.integer("seed", seed, at_least=0, at_most=2**128)
        self.rng = Random(seed)
        self._ledger = Ledger()
        # The latest decision's action, which a prompt reward settles without the ledger.
        self._unfiled: Any = None

    @classmethod
    def parameters(cls, **settings: Any) -> dict[str, Any]:
        """The parameters and their defaults. Which there are may depend on the `settings`."""
        return keywords(cls)

    def __repr__(self) -> str:
        settings = "".join(f", {name}={value!r}" for name, value in self.settings.items())
        return f"{type(self).__name__}({self.action_space}{settings})"

    def act(
        self, observation: Any = None, mask: Any = None, truth: Mapping[str, Any] | None = None
    ) -> Any:
        """Make the next decision, whose number is then `clock`, and return its action.

        Args:
            observation: Ignored: `update` tells a bandit agent all that there is to know.
            mask: For arms, which of them are available for this decision.
            truth: For an oracle, the result of `env.unwrapped.peek()`.
        """
        raise NotImplementedError

    def update(self, action: Any, reward: float, decision: int | None = None) -> None:
        """Learn from a reward. If it comes late, say which `decision` earned it."""
        action = self._checked(action)
        low, high = self.reward_bounds
        if type(reward) not in NUMBERS or not low <= reward <= high:
            reward = self._checked_reward(reward)
        if decision is None and action == self._unfiled:
            self._unfiled = None
            self._learn(action, reward, self._ints[0])  # The clock, without its descriptor's cost.
            return
        if decision is None:
            decision = self._match(action)
        else:
            decision = self._filed().checked(decision, self._ints[0])
            self._confirm(decision, action)
            self._ledger.close(decision)
        self._learn(action, reward, decision)

    def act_many(self, count: int) -> list[Decision]:
        """Make the next `count` decisions, whose rewards will come later."""
        actions = (self._checked(self.act()) for _ in range(self._checked_count(count)))
        return [Decision(number, action) for number, action in enumerate(actions, self.clock + 1)]

    def update_many(
        self,
        decisions: Iterable[int],
        rewards: Iterable[float],
        actions: Iterable[Any] | None = None,
    ) -> None:
        """Learn the rewards of the decisions with these numbers: all of them, or else none.

        They are learnt in the order of the decisions, so the order of the rows does not matter.
        Give the `actions` if a price was changed before it was charged, or to have arms checked.
        """
        ledger, clock, seen = self._filed(), self.clock, set()

        def outcome(number: Any, reward: Any, action: Any = None) -> tuple[int, Any, float]:
            number = ledger.checked(number, clock)
            if number in seen:
                raise ValueError(f"decision {number} is given twice")
            seen.add(number)
            action = ledger.actions[number] if action is None else self._checked(action)
            self._confirm(number, action)
            return number, action, self._checked_reward(reward)

        played = {} if actions is None else {"actions": actions}
        outcomes = checked_rows(outcome, decisions=decisions, rewards=rewards, **played)
        for number, action, reward in sorted(outcomes):
            self._learn(action, reward, number)
            ledger.close(number)

    def warm_start(self, actions: Iterable[Any], rewards: Iterable[float]) -> None:
        """Learn from a history, oldest first. Each row takes one step, and a decision's number."""
        history = checked_rows(
            lambda action, reward: (self._checked(action), self._checked_reward(reward)),
            actions=actions,
            rewards=rewards,
        )
        if history:
            self._filed()
            self._study(history)

    def pending(self) -> list[Decision]:
        """The decisions that wait for their rewards, oldest first."""
        return self._filed().decisions(self.clock)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the agent as JSON, atomically. `agents.load(path)` carries on from here."""
        from agents.live import storage

        storage.save(self, path)

    def belief(self) -> dict[str, Any]:
        """What the agent thinks now, as plain numbers and lists. Looking changes nothing."""
        return {}

    def diagnostics(self) -> dict[str, float]:
        """Figures about the run so far, which the harness adds to `runs.csv`."""
        return {}

    def compile(self) -> None:
        """Compile `act` and `update`, or load them from the cache, ahead of their first call."""
        _ = self._decide, self._learn

    @functools.cached_property
    def _decide(self) -> Callable[[], Any]:
        return self.bind("decide")

    @functools.cached_property
    def _learn(self) -> Callable[[Any, float, int], None]:
        return self.bind("learn", self.action_type, float, int)

    def _study(self, history: list[tuple[Any, float]]) -> None:
        """Live through the history: decide as usual, but learn what was played instead."""
        for step, (action, reward) in enumerate(history, self.clock + 1):
            self._decide()
            self._learn(action, reward, step)

    def _filed(self) -> Ledger:
        """The ledger, with the latest decision in it."""
        if self._unfiled is not None:
            self._ledger.open(self._ints[0], self._unfiled)
            self._unfiled = None
        return self._ledger

    def _read(self, truth: Mapping[str, Any] | None) -> None:
        if truth is None:
            raise TypeError("an oracle needs the truth: call act(truth=env.unwrapped.peek())")
        means = np.array(truth.get("means", ()), dtype=float).ravel()
        self.reveal(bool(truth["changed"]), float(truth.get("best_action", np.nan)), means)

    def _checked(self, action: Any) -> Any:
        """The action as the compiled methods take it, or an error."""
        raise NotImplementedError

    def _checked_reward(self, reward: Any) -> float:
        low, high = self.reward_bounds
        if type(reward) in NUMBERS and low <= reward <= high:
            return float(reward)
        return checks.number("reward", as_scalar(reward), at_least=low, at_most=high)

    def _checked_count(self, count: Any) -> int:
        return checks.integer("count", count, at_least=0, at_most=MAX_DELAY)

    def _match(self, action: Any) -> int:
        """The step for a reward that has no number. Closes its decision, if that can be told."""
        if self._ledger.actions.get(self.clock) == action:
            self._ledger.close(self.clock)
        return self.clock

    def _confirm(self, decision: int, action: Any) -> None:
        """Refuse an action that cannot belong to this pending decision."""


def as_scalar(value: Any) -> Any:
    """Unwrap a NumPy scalar or an array of one element; count True and False as 1 and 0."""
    if isinstance(value, np.ndarray | np.generic) and value.size == 1:
        value = value.item()
    return int(value) if isinstance(value, bool) else value
