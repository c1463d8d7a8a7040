"""What callers get from an agent that chooses among arms by the features of each request."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

import numpy as np
from gymnasium import Space
from numpy.typing import ArrayLike

from agents import overrides
from agents.arms.base import ArmAgent
from agents.arms.propensity import DRAWS, MAX_DRAWS
from agents.base import Truth
from agents.compiled import Floats
from agents.contexts.algorithm import ContextAlgorithm
from agents.contexts.features import Encoded, Features, row_space
from agents.live import state
from agents.live.decision import Action, Decision
from agents.live.rows import checked_rows
from agents.live.validation import checked_reward
from agents.protocols import UnsuitableError
from bandit_core import checks

MAX_ARMS, MAX_FEATURES = 1000, 500
MAX_CELLS = 1_500_000
"""The limit of the arms times the square of the features."""


class ContextAgent(ArmAgent, ContextAlgorithm):
    """An agent for a `Discrete` action space and the features in an observation space.

    A decision remembers its context, so `update` needs none, however late the reward.
    """

    features: Features

    def __init__(
        self, action_space: Space, seed: int | None = None, *, observation_space: Space | None
    ) -> None:
        super().__init__(action_space, seed)
        if observation_space is None:
            raise UnsuitableError(
                f"{type(self).__name__} chooses by a context, so it needs observation_space= "
                "beside its action space"
            )
        self.features = Features.of(observation_space)
        if self.features.width > most_features(self.n_arms):
            raise UnsuitableError(
                f"{self.n_arms:,} arms with {self.features.width:,} features are over the limit: "
                f"{MAX_ARMS:,} arms, {MAX_FEATURES} features, and {MAX_CELLS:,} for the arms "
                "times the square of the features"
            )
        self.decision_context = np.zeros(self.features.width)
        self.means, self.deviations = np.zeros(self.n_arms), np.zeros(self.n_arms)

    @overrides.standard
    def act(
        self, observation: object = None, mask: ArrayLike | None = None, truth: Truth | None = None
    ) -> int:
        """Choose an arm for the context in `observation`."""
        with self.ledger.lock:
            context = self.features.checked(observation)
            if mask is not None:
                self.validator.offered(mask)
            if context.categories:
                self._admit([context])
            self._show(context)
            return ArmAgent.act(self, None, mask, truth)

    def act_many(  # type: ignore[override]
        self, contexts: Iterable[object], mask: ArrayLike | None = None, draws: int | None = DRAWS
    ) -> list[Decision]:
        """Make a decision for each context, with the probability that its arm had.

        Args:
            contexts: A list, an array with a row for each, or a DataFrame.
            mask: Which arms are available: for all of the decisions, or in a row for each.
            draws: How many trial choices a probability rests on. None leaves it out.
        """
        if not overrides.is_standard(self.act):
            raise TypeError(f"{type(self).__name__} has its own act: call that for each context")
        with self.ledger.lock:
            rows = checked_rows(self.features.checked, contexts=self._rows(contexts))
            numbers = self.next_numbers(len(rows))
            draws = None if draws is None else checks.integer("draws", draws, at_most=MAX_DRAWS)
            masks = self._masks(mask, len(rows))
            self._admit(rows)
            spare = self.spare_generator()
            for context, offered in zip(rows, masks, strict=True):
                self._show(context)
                if draws:  # The real choice counts as one more draw, as in `Rehearsal`.
                    self.act_with_probability(
                        offered, lambda arm: self.chances(draws, spare, arm).item(arm)
                    )
                else:
                    ArmAgent.act(self, None, offered)
            return self.handed_out(numbers)

    def probabilities(  # type: ignore[override]
        self, context: object, mask: ArrayLike | None = None, draws: int = DRAWS
    ) -> Floats:
        """Each arm's chance if the next request has this context. Looking changes nothing."""
        if not overrides.is_standard(self.act):
            raise TypeError(f"{type(self).__name__} has its own act, whose chances are not known")
        draws = checks.integer("draws", draws, at_most=MAX_DRAWS)
        with self.ledger.lock:
            twin = self._twin(context)
            twin.offer(self.validator.offered(mask))
            return twin.decide_and_look(lambda _: twin.chances(draws, self.spare_generator()))[1]

    def predict(self, context: object) -> dict[str, Any]:
        """Each arm's expected reward in this context, and its standard deviation."""
        with self.ledger.lock:
            twin = self._twin(context)
            twin.offer(self.validator.active)
            twin.call_decide()
            best = np.where(self.validator.active, twin.means, -np.inf).argmax()
        means, deviations = (values.tolist() for values in twin.expected_rewards())
        return {"best_action": int(best), "means": means, "uncertainties": deviations}

    def observe(self, action: object, reward: float, context: object = None) -> None:
        """Learn from evidence that belongs to no decision, as of the present step."""
        with self.ledger.lock:
            arm, reward, checked = self._checked(action, reward, context)
            self._admit([checked])
            self._show(checked)
            self.call_learn(arm, reward, self.clock)

    def warm_start(
        self,
        actions: Iterable[object],
        rewards: Iterable[float],
        contexts: Iterable[object] | None = None,
    ) -> int:
        """Learn from a history, oldest first. Each row takes one step, and a decision's number."""
        with self.ledger.lock:
            columns = {"actions": actions, "rewards": rewards, "contexts": self._rows(contexts)}
            history = checked_rows(self._checked, **columns)
            self._admit([context for *_, context in history])
            for arm, reward, context in history:
                self._show(context)
                self.skip(1)
                self.call_learn(arm, reward, self.clock)
        return len(history)

    # What follows is for subclasses.

    def chances(self, draws: int, spare: np.ndarray, chosen: int | None = None) -> Floats:
        """Each arm's chance in the choice just made. A `chosen` arm is one more draw."""
        counts = np.zeros(self.n_arms, np.int64)
        self.call_count_choices(spare, draws, counts)
        if chosen is None:
            return counts / draws
        counts[chosen] += 1
        return counts / (draws + 1)

    def expected_rewards(self) -> tuple[Floats, Floats]:
        """`means` and `deviations`, in the units of the rewards."""
        return self.means, self.deviations

    def rebuilt(self, action_space: Space, width: int | None = None) -> Self:
        build: Any = type(self)
        row = row_space(self.features.width if width is None else width)
        return build(action_space, seed=0, observation_space=row, **self.settings)

    def _checked(self, arm: object, reward: object, context: object) -> tuple[int, float, Encoded]:
        outcome = self.validator.checked(arm), checked_reward(reward, self.reward_bounds)
        return *outcome, self.features.checked(context)

    def _rows(self, contexts: Any) -> Iterable[object]:
        if hasattr(contexts, "to_dict") and hasattr(contexts, "columns"):
            return contexts.to_numpy() if self.features.is_array else contexts.to_dict("records")
        if isinstance(contexts, Mapping | str) or not isinstance(contexts, Iterable):
            raise TypeError(f"this agent needs a context for each row, not {contexts!r:.200}")
        return contexts

    def _masks(self, mask: Any, count: int) -> list[Any]:
        if np.ndim(mask) != 2:
            return [None if mask is None else self.validator.offered(mask)] * count
        if len(mask) != count:
            raise ValueError(f"mask has {len(mask):,} rows for {count:,} contexts")
        return checked_rows(self.validator.offered, masks=np.asarray(mask))

    def _show(self, context: Encoded) -> None:
        if self.ledger.unfiled is not None:  # It must keep the context that it was made in.
            self.filed()
        self.features.write(context, self.decision_context)

    def _twin(self, context: object) -> Self:
        checked, twin = self.features.checked(context), state.clone(self)
        self.features.write(checked, twin.decision_context)
        return twin

    def _admit(self, contexts: Sequence[Encoded]) -> None:
        """Make room for the categories that are new, as far as the limit allows."""
        features, room = self.features, most_features(self.n_arms) - self.features.width
        if not (new := features.new_in(contexts)):
            return
        if len(new) > room:
            logging.getLogger("driftbandits").warning(
                "The agent is at its limit of features, so it learns nothing particular to the "
                "value %r of %s, nor to any later one.",
                new[room][1][:60],
                features.features[new[room][0]].title,
            )
        if room:
            wider = Features(features.features, [*features.places, *new[:room]])
            waiting, space = self.filed().waiting, self.action_space
            state.grow(self, self.rebuilt(space), self.rebuilt(space, wider.width))
            self.features, zeros = wider, np.zeros(wider.width - features.width)
            for number, decision in waiting.items():
                context = np.append(decision.context if features.width else (), zeros)  # type: ignore[arg-type]
                waiting[number] = Decision._make(decision).in_context(context)

    def _observe(self, action: Action, reward: float) -> None:
        raise ValueError(
            "no decision has been made, so this reward has no context: pass it to "
            "observe(action, reward, context)"
        )


def most_features(n_arms: int) -> int:
    return min(int((MAX_CELLS / n_arms) ** 0.5), MAX_FEATURES) if n_arms <= MAX_ARMS else -1
