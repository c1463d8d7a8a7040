"""What callers get from every built-in agent: checked calls, each of which is atomic."""

import copy
import functools
import logging
from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Any, Self

import numpy as np
from gymnasium import Space
from numpy.typing import ArrayLike

from agents import overrides
from agents.algorithm import Algorithm
from agents.compiled import Floats
from agents.live import storage
from agents.live.decision import Action, Decision
from agents.live.ledger import MAX_DELAY, Ledger
from agents.live.rows import checked_rows
from agents.live.validation import NUMBERS, Validator, checked_reward
from agents.registry import Registered
from bandit_core import checks

Truth = Mapping[str, Any]
Outcome = tuple[Decision, Action, float]


class Agent(Registered, Algorithm):
    """An algorithm, behind a validator of its input and a ledger of its open decisions.

    A call that is refused changes nothing, and threads may share an agent. A subclass is
    registered by giving it a name: `class Mine(ArmAgent, name="mine")`.
    """

    validator: Validator
    ledger: Ledger

    def __init_subclass__(cls, name: str | None = None) -> None:
        super().__init_subclass__(name)
        overrides.guard(cls)

    def __init__(self, action_space: Space, seed: int | None = None) -> None:
        super().__init__(None if seed is None else checks.integer("seed", seed, 0, 2**128))
        self.ledger = Ledger()

    @property
    def action_space(self) -> Space:
        return self.validator.space

    @action_space.setter
    def action_space(self, space: Space) -> None:
        if self.sealed_ and space != self.action_space:
            raise AttributeError("the action space changes only through add_arm or set_range")

    def __repr__(self) -> str:
        settings = "".join(f", {name}={value!r}" for name, value in self.settings.items())
        return f"{type(self).__name__}({self.action_space}{settings})"

    @overrides.standard
    def act(
        self, observation: object = None, mask: ArrayLike | None = None, truth: Truth | None = None
    ) -> Any:
        """Make the next decision, whose number is then `clock`, and return its action.

        Args:
            observation: Ignored: `update` tells a bandit agent all that there is to know.
            mask: For arms, which of them are available for this decision.
            truth: For an oracle, the result of `env.unwrapped.peek()`.
        """
        raise NotImplementedError

    @overrides.standard
    def update(self, action: ArrayLike, reward: float, decision: int | None = None) -> None:
        """Learn a decision's reward. Its number is needed unless only one open decision fits."""
        ledger = self.ledger
        try:  # `with` would take twice as long.
            ledger.lock.acquire()
            if type(action) is not int or action != ledger.unfiled:
                action = self.validator.checked(action)
            low, high = self.reward_bounds
            if type(reward) not in NUMBERS or not low <= reward <= high:
                reward = checked_reward(reward, self.reward_bounds)
            if decision is None and action == ledger.unfiled and not ledger.waiting:
                ledger.unfiled = None
                self.call_learn(action, reward, self._clock[0])
            elif decision is None and self._clock[0] == 0:  # No decision could be meant.
                self._observe(action, reward)
            else:
                ledger, clock = self.filed(), self._clock[0]
                if decision is None:
                    found = ledger.match(action, self.validator, clock)
                else:
                    found = ledger.find(decision, clock)
                self.validator.confirm(action, found)
                self._settle([(found, action, float(reward))])
        finally:
            ledger.lock.release()

    def observe(self, action: object, reward: float) -> None:
        """Learn from evidence that belongs to no decision, as of the present step."""
        if self.needs_own_probes:
            raise ValueError(f"{type(self).__name__} learns only from prices that it chose itself")
        with self.ledger.lock:
            self._observe(
                self.validator.checked(action), checked_reward(reward, self.reward_bounds)
            )

    def act_many(self, count: int) -> list[Decision]:
        """Make the next `count` decisions, whose rewards will come later."""
        with self.ledger.lock:
            numbers = self.next_numbers(count)
            for _ in numbers:
                self.act()
            return self.handed_out(numbers)

    def update_many(
        self,
        decisions: Iterable[int],
        rewards: Iterable[float],
        actions: Iterable[object] | None = None,
        *,
        repeats: bool = False,
    ) -> int:
        """Learn the rewards of the decisions with these numbers: all of them, or else none.

        They are learnt in the order of the decisions. Returns how many decisions were settled.

        Args:
            actions: Give them if a price was changed before it was charged, or to check the arms.
            repeats: Pass over rows that an earlier such call has given in just the same way.
        """
        seen: set[int] = set()

        def outcome(number: object, reward: object, played: object = None) -> Outcome | None:
            reward = checked_reward(reward, self.reward_bounds)
            action = None if played is None else self.validator.checked(played)
            if repeats and ledger.is_repeat(checks.integer("decision", number), action, reward):
                return None
            decision = ledger.find(number, clock)
            if decision.number in seen:
                raise ValueError(f"decision {decision.number} is given twice")
            seen.add(decision.number)
            action = decision.action if action is None else action
            self.validator.confirm(action, decision)
            return decision, action, reward

        played = {} if actions is None else {"actions": actions}
        with self.ledger.lock:
            ledger, clock = self.filed(), self.clock
            rows = checked_rows(outcome, decisions=decisions, rewards=rewards, **played)
            outcomes = sorted(filter(None, rows), key=lambda row: row[0].number)
            self._settle(outcomes)
            for decision, action, reward in outcomes if repeats else ():
                ledger.keep_receipt(decision.number, action, reward)
        return len(outcomes)

    def warm_start(self, actions: Iterable[object], rewards: Iterable[float]) -> int:
        """Learn from a history, oldest first. Returns how many of its rows were learnt from.

        Each of those takes one step, and a decision's number.
        """

        def row(action: object, reward: object) -> tuple[Action, float]:
            return self.validator.checked(action), checked_reward(reward, self.reward_bounds)

        with self.ledger.lock:
            rows = checked_rows(row, actions=actions, rewards=rewards)
            history = [row for row in rows if self.validator.teaches(row[0])]
            self._report_passed_over(len(rows) - len(history))
            if history:
                self.filed()
                self.study(history)
        return len(history)

    def pending(self) -> list[Decision]:
        """The decisions that wait for their rewards, oldest first."""
        with self.ledger.lock:
            self.filed().sweep(self.clock)
            return list(self.ledger.waiting.values())

    def save(self, path: str | PathLike[str]) -> None:
        """Write the agent as JSON, atomically. `agents.load(path)` carries on from here."""
        with self.ledger.lock:
            storage.save(self, path)

    def __deepcopy__(self, memo: dict[int, object]) -> Self:
        twin = memo[id(self)] = type(self).__new__(type(self))
        with self.ledger.lock:
            twin.__setstate__(copy.deepcopy(super().__getstate__(), memo))
        return twin

    def __copy__(self) -> Self:
        """A copy that shared the arrays would share what is learnt."""
        return copy.deepcopy(self)

    def __getstate__(self) -> dict[str, Any]:
        """A snapshot, since pickle goes on reading after the lock is released."""
        with self.ledger.lock:
            return copy.deepcopy(super().__getstate__(), {id(self): self})

    # What follows is for subclasses and wrappers, which hold the lock.

    def filed(self) -> Ledger:
        """The ledger, with a record of the latest decision in it."""
        ledger = self.ledger
        if ledger.unfiled is not None:
            context = self.decision_context.copy() if len(self.decision_context) else None
            ledger.open(Decision(self._clock[0], ledger.unfiled).in_context(context))
            ledger.unfiled = None
        return ledger

    def next_numbers(self, count: int) -> range:
        return range(self.clock + 1, self.clock + 1 + checks.integer("count", count, 0, MAX_DELAY))

    def handed_out(self, numbers: range) -> list[Decision]:
        """These decisions, for a caller who is thereby told their numbers."""
        ledger = self.filed()
        ledger.numbered = self.clock if numbers else ledger.numbered
        return [ledger.waiting[number] for number in numbers]

    def begin_run(self) -> None:
        """Give up the open decisions, whose rewards cannot come in a run of the harness."""
        self.ledger.clear()

    def read_truth(self, truth: Truth | None) -> tuple[bool, float, Floats]:
        """The arguments of `reveal`."""
        if truth is None:
            raise TypeError("an oracle needs the truth: call act(truth=env.unwrapped.peek())")
        means = np.array(truth.get("means", ()), dtype=float).ravel()
        return bool(truth["changed"]), float(truth.get("best_action", np.nan)), means

    @functools.cached_property
    def _clock(self) -> memoryview:
        """The clock as a list of one, which is much quicker to read than the field."""
        offset = self.fields["clock"].offset
        return self.memory_.ints[offset : offset + 1]

    def _observe(self, action: Action, reward: float) -> None:
        self.validator.confirm(action, None)
        if self.validator.teaches(action):
            self.call_learn(action, reward, self.clock)
        else:
            self._report_passed_over(1)

    def _settle(self, outcomes: list[Outcome]) -> None:
        passed_over = 0
        for decision, action, reward in outcomes:
            if decision.context is not None:
                self.decision_context[:] = decision.context
            if self.validator.teaches(action):
                self.call_learn(action, reward, decision.number)
            else:
                passed_over += 1
            self.ledger.settle(decision.number, reward)
        self._report_passed_over(passed_over)

    def _report_passed_over(self, count: int) -> None:
        if count:
            logging.getLogger("driftbandits").warning(
                "Passed over %s at prices outside the agent's range.",
                "1 reward" if count == 1 else f"{count:,} rewards",
            )


overrides.guard(Agent)
