"""The base of agents that choose among arms."""

import functools
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
from gymnasium import Space, spaces

from agents.arms.propensity import DRAWS, Rehearsal
from agents.arms.roster import Roster
from agents.base import Agent, UnsuitableError, as_scalar
from agents.compiled import Bools, Floats, compiled
from agents.live import state
from agents.live.ledger import Decision
from bandit_core import checks

MAX_ARMS = 100_000

Belief = Callable[[Any], dict[str, Any]]


class ArmAgent(Agent):
    """An agent for a `Discrete` action space.

    Most fill `scores` and return `best_arm()`, which respects the mask of available arms. An
    array with an entry for each arm has the arms on its first axis.
    """

    action_type = int

    n_arms: int
    available: Bools
    scores: Floats

    def __init_subclass__(cls, name: str | None = None) -> None:
        super().__init_subclass__(name)
        if "belief" in vars(cls):
            cls.belief = among_active_arms(cls.belief)  # type: ignore[method-assign, assignment]

    def __init__(self, action_space: Space[Any], seed: int | None = None) -> None:
        if not isinstance(action_space, spaces.Discrete) or action_space.start != 0:
            raise UnsuitableError(
                f"{type(self).__name__} chooses among arms, so it needs a Discrete action space "
                f"that starts at 0, not {action_space}"
            )
        super().__init__(action_space, seed)
        self.n_arms = checks.integer("the number of arms", int(action_space.n), at_most=MAX_ARMS)
        self.available = np.ones(self.n_arms, dtype=bool)
        self.scores = np.zeros(self.n_arms)
        self._roster = Roster([None] * self.n_arms)
        self._masked = False

    def act(
        self, observation: Any = None, mask: Any = None, truth: Mapping[str, Any] | None = None
    ) -> int:
        if mask is not None or self._masked or self.oracle:
            offered = self._roster.offered(mask)
            if self.oracle:
                self._read(truth)
            self.available[:], self._masked = offered, mask is not None
        if self._unfiled is not None:
            self._filed()
        arm = self._unfiled = self._decide()
        return arm

    def act_many(self, count: int, mask: Any = None, draws: int | None = DRAWS) -> list[Decision]:
        """Make the next `count` decisions, each with the probability that its arm had.

        Args:
            mask: Which arms are available for these decisions.
            draws: How many trial choices a probability rests on. None leaves it out.
        """
        count, decisions = self._checked_count(count), []
        rehearsal = None if draws is None else Rehearsal(self, draws)
        for number in range(self.clock + 1, self.clock + 1 + count):
            arm, probability = self.act(mask=mask), None
            if rehearsal:
                probability = self._ledger.probabilities[number] = rehearsal.probability_of(arm)
            decisions.append(Decision(number, arm, probability))
        self._filed()
        return decisions

    def probabilities(
        self, mask: Any = None, draws: int = DRAWS, truth: Mapping[str, Any] | None = None
    ) -> Floats:
        """Each arm's chance at the next decision, from `draws` trials. Looking changes nothing."""
        rehearsal = Rehearsal(self, draws)
        rehearsal.twin.act(mask=mask, truth=truth)
        return rehearsal.counts() / rehearsal.draws

    @property
    def arm_names(self) -> tuple[str | None, ...]:
        return self._roster.names

    @property
    def retired_arms(self) -> list[int]:
        return self._roster.retired

    def arm_number(self, arm: int | str) -> int:
        return self._checked(arm)

    def name_arms(self, names: Iterable[str | None]) -> None:
        """Name the arms, in order. Wherever an arm is passed in, its name will then do."""
        names = [names] if isinstance(names, str) else list(names)
        if len(names) != self.n_arms:
            raise ValueError(f"{self.n_arms} arms need {self.n_arms} names, not {len(names)}")
        self._enrol(Roster(names, self.retired_arms))

    def add_arm(self, name: str | None = None) -> int:
        """Add an arm that nothing is known about yet, and return its number."""
        if name in self._roster.numbers and not self._roster.active[self._roster.numbers[name]]:
            raise ValueError(f"arm {name!r} is retired: restore it, or choose another name")
        roster, arm = Roster([*self.arm_names, name], self.retired_arms), self.n_arms
        as_built, larger = (
            type(self)(spaces.Discrete(n), seed=0, **self.settings) for n in (arm, arm + 1)
        )
        state.grow(self, as_built, larger)
        self.action_space = larger.action_space
        self._enrol(roster)
        return arm

    def retire_arm(self, arm: int | str) -> None:
        """Never choose this arm again. It keeps its number, and late rewards are still taken."""
        retired = {*self.retired_arms, self._checked(arm)}
        if len(retired) == self.n_arms:
            raise ValueError(f"arm {arm!r} cannot be retired: it is the last one in use")
        self._enrol(Roster(self.arm_names, retired))

    def restore_arm(self, arm: int | str) -> None:
        """Put a retired arm back in use, with whatever the agent still remembers of it."""
        self._enrol(Roster(self.arm_names, {*self.retired_arms} - {self._checked(arm)}))

    @compiled
    def best_arm(self) -> int:
        """The available arm with the highest score. Ties are broken at random."""
        scores, available = self.scores, self.available
        best, top, ties = -1, -np.inf, 0
        for arm in range(self.n_arms):
            if not available[arm]:
                continue
            if best < 0 or scores[arm] > top:
                best, top, ties = arm, scores[arm], 1
            elif scores[arm] == top:
                ties += 1
                if self.rng.uniform() * ties < 1:
                    best = arm
        return best

    def _enrol(self, roster: Roster) -> None:
        self._roster, self._masked = roster, False
        self.available[:] = roster.active

    def _checked(self, action: Any) -> int:
        if type(action) is int and 0 <= action < len(self._roster.names):
            return action
        if isinstance(action, str):
            return self._roster.number(action)
        return checks.integer("arm", as_scalar(action), at_least=0, at_most=self.n_arms - 1)

    def _confirm(self, decision: int, action: Any) -> None:
        chosen, label = self._ledger.actions[decision], self._roster.label
        if chosen != action:
            raise ValueError(f"decision {decision} chose arm {label(chosen)}, not {label(action)}")


def among_active_arms(belief: Belief) -> Belief:
    """Keep an algorithm, which knows nothing of retirement, from calling a retired arm the best."""

    @functools.wraps(belief)
    def corrected(agent: ArmAgent) -> dict[str, Any]:
        view, active = belief(agent), agent._roster.active
        if view.get("best_action") is not None and not active[int(view["best_action"])]:
            merits = view["means"] if "means" in view else Rehearsal(agent, DRAWS).counts()
            view["best_action"] = int(np.where(active, merits, -np.inf).argmax())
        return view

    return corrected
