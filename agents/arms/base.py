"""What callers get from an agent that chooses among arms."""

import functools
from collections.abc import Callable, Iterable
from typing import Any, ClassVar

import numpy as np
from gymnasium import Space, spaces
from numpy.typing import ArrayLike

from agents import overrides
from agents.arms.algorithm import ArmAlgorithm
from agents.arms.propensity import DRAWS, LEAST_SHARE, MAX_DRAWS, Rehearsal, deal
from agents.arms.roster import Roster
from agents.base import Agent, Truth
from agents.compiled import Floats
from agents.live import state
from agents.live.decision import Decision, decisions_from
from agents.protocols import UnsuitableError
from bandit_core import checks

MAX_ARMS = 100_000

Belief = Callable[[Any], dict[str, Any]]


class ArmAgent(Agent, ArmAlgorithm):
    """An agent for a `Discrete` action space, whose arms may be named, added and retired."""

    validator: Roster
    plans_batches: ClassVar[bool] = False
    """Whether its choices depend on its pending pulls, so that a batch is a plan to be dealt."""
    steady: ClassVar[bool] = False
    """Whether its chances change only with a reward, so that a batch needs just one rehearsal. A
    subclass does not inherit the promise."""

    def __init_subclass__(cls, name: str | None = None) -> None:
        cls.steady = vars(cls).get("steady", False)
        if "belief" in vars(cls):
            cls.belief = among_active_arms(cls.belief)  # type: ignore[method-assign, assignment]
        super().__init_subclass__(name)

    def __init__(self, action_space: Space, seed: int | None = None) -> None:
        if not isinstance(action_space, spaces.Discrete) or action_space.start != 0:
            raise UnsuitableError(
                f"{type(self).__name__} chooses among arms, so it needs a Discrete action space "
                f"that starts at 0, not {action_space}"
            )
        super().__init__(action_space, seed)
        self.n_arms = n_arms = checks.integer(
            "the number of arms", int(action_space.n), 1, MAX_ARMS
        )
        self.available, self.scores = np.ones(n_arms, dtype=bool), np.zeros(n_arms)
        self.validator = Roster(action_space)

    @overrides.standard
    def act(
        self, observation: object = None, mask: ArrayLike | None = None, truth: Truth | None = None
    ) -> int:
        ledger = self.ledger
        try:  # `with` would take twice as long.
            ledger.lock.acquire()
            if mask is not None or self.validator.masked or self.oracle:
                self._brief(self, mask, truth)
                self.validator.masked = mask is not None
            if ledger.unfiled is not None:
                self.filed()
            arm: int = self.call_decide()
            ledger.unfiled = arm
            return arm
        finally:
            ledger.lock.release()

    def act_many(
        self, count: int, mask: ArrayLike | None = None, draws: int | None = DRAWS
    ) -> list[Decision]:
        """Make the next `count` decisions, each with the probability that its arm had.

        If any choice leaves nothing to chance, the batch is dealt in random order, and a decision's
        probability is its arm's share.

        Args:
            mask: Which arms are available for these decisions.
            draws: How many trial choices a probability rests on. None leaves it out.
        """
        with self.ledger.lock:
            numbers = self.next_numbers(count)
            draws = None if draws is None else checks.integer("draws", draws, at_most=MAX_DRAWS)
            if not overrides.is_standard(self.act):  # Its own `act` may overrule the algorithm.
                draws = None
            rehearsal = None if draws is None or self.plans_batches else Rehearsal(self, draws)
            if rehearsal and self.steady and numbers:
                self._act_steadily(numbers, mask, rehearsal)
            elif rehearsal:
                for _ in numbers:
                    self.act_with_probability(
                        mask, lambda arm: rehearsal.probabilities_of([arm])[0]
                    )
            else:
                for _ in numbers:
                    self.act(mask=mask)
            if draws and numbers and (rehearsal is None or rehearsal.was_certain):
                self._deal(self.handed_out(numbers))
            return self.handed_out(numbers)

    def replace_pull(self, planned: int, played: int) -> None:
        """For an agent that `plans_batches`: one pull that it chose goes to another arm."""

    def probabilities(
        self, mask: ArrayLike | None = None, draws: int = DRAWS, truth: Truth | None = None
    ) -> Floats:
        """Each arm's chance at the next decision, from `draws` trials. Looking changes nothing."""
        if not overrides.is_standard(self.act):
            raise TypeError(f"{type(self).__name__} has its own act, whose chances are not known")
        with self.ledger.lock:
            rehearsal = Rehearsal(self, draws)
            self._brief(rehearsal.twin, mask, truth)
        _, counts = rehearsal.twin.decide_and_look(lambda _: rehearsal.counts())
        return counts / rehearsal.draws

    @property
    def arm_names(self) -> tuple[str | None, ...]:
        return self.validator.names

    @property
    def retired_arms(self) -> list[int]:
        return self.validator.retired

    def arm_number(self, arm: int | str) -> int:
        return self.validator.checked(arm)

    def name_arms(self, names: Iterable[str | None]) -> None:
        """Name the arms, in order. Wherever an arm is passed in, its name will then do."""
        with self.ledger.lock:
            self._use(self.validator.named(names))

    def add_arm(self, name: str | None = None) -> int:
        """Add an arm that nothing is known about yet, and return its number."""
        with self.ledger.lock:
            roster, arm = self.validator.with_arm(name), self.n_arms
            state.grow(self, self.rebuilt(self.action_space), self.rebuilt(roster.space))
            self._use(roster)
            return arm

    def retire_arm(self, arm: int | str) -> None:
        """Never choose this arm again. It keeps its number, and late rewards are still taken."""
        with self.ledger.lock:
            self._use(self.validator.retiring(arm))

    def restore_arm(self, arm: int | str) -> None:
        """Put a retired arm back in use, with whatever the agent still remembers of it."""
        with self.ledger.lock:
            self._use(self.validator.restoring(arm))

    def begin_run(self) -> None:
        super().begin_run()
        if self.validator.masked:
            self._use(self.validator)

    def act_with_probability(
        self, mask: ArrayLike | None, chance_of: Callable[[int], float]
    ) -> None:
        """For a subclass's `act_many`, which holds the lock: open one decision, with its chance."""
        self._prepare(mask)
        arm, chance = self.decide_and_look(chance_of)
        self._open([Decision(self.clock, arm, chance)])

    def _act_steadily(self, numbers: range, mask: ArrayLike | None, rehearsal: Rehearsal) -> None:
        self._prepare(mask)
        decide = self.call_decide
        arms = [decide() for _ in numbers]
        self._open(decisions_from(numbers, arms, rehearsal.probabilities_of(arms)))

    def _prepare(self, mask: ArrayLike | None) -> None:
        if mask is not None or self.validator.masked or self.oracle:
            self._brief(self, mask, None)
            self.validator.masked = mask is not None
        self.filed()

    def _open(self, decisions: Iterable[Decision]) -> None:
        ledger = self.ledger
        context = self.decision_context.copy() if len(self.decision_context) else None
        for decision in decisions:
            ledger.open(decision.in_context(context))

    def _deal(self, decisions: list[Decision]) -> None:
        plan = np.array([decision.action for decision in decisions], np.int64)
        rng = np.random.default_rng([*self.rng.state.tolist(), self.clock])
        hand = deal(plan, self.available, LEAST_SHARE if self.plans_batches else 0.0, rng)
        for planned, played in hand.replaced:
            self.replace_pull(planned, played)
        for decision, arm in zip(decisions, hand.arms, strict=True):
            self.ledger.open(decision.changed(action=arm, probability=hand.probabilities[arm]))

    def _use(self, roster: Roster) -> None:
        self.validator, roster.masked = roster, False
        self.offer(roster.active)

    def _brief(self, algorithm: ArmAlgorithm, mask: ArrayLike | None, truth: Truth | None) -> None:
        """Tell the algorithm, or its twin, what holds for the next decision."""
        offered = self.validator.offered(mask)
        if self.oracle:
            algorithm.reveal(*self.read_truth(truth))
        algorithm.offer(offered)


def among_active_arms(belief: Belief) -> Belief:
    """Keep an algorithm, which knows nothing of retirement, from calling a retired arm the best."""

    @functools.wraps(belief)
    def corrected(agent: ArmAgent) -> dict[str, Any]:
        view, active = belief(agent), agent.validator.active
        if view.get("best_action") is not None and not active[int(view["best_action"])]:
            merits = view["means"] if "means" in view else Rehearsal(agent, DRAWS).counts()
            view["best_action"] = int(np.where(active, merits, -np.inf).argmax())
        return view

    return corrected
