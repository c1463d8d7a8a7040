"""What every built-in agent shares: the clock, the generator, and checked `act` and `update`."""

import functools
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Self

import numpy as np
from gymnasium import Space

from agents import checks
from agents.compiled import Floats, Struct, compiled, inlined
from agents.registry import REGISTRY, keywords
from agents.sampling import Random

MAX_DELAY = 1_000_000
"""A decision waits for its reward until this many later ones have been made."""


class UnsuitableError(ValueError):
    """The agent cannot play this kind of problem."""


class Agent(Struct):
    """An algorithm is a state plus compiled methods: `choose`, `learn`, and perhaps `advance`.

    `act` and `update` check their input and call them a step at a time; the harness calls the
    same methods from a compiled loop. A subclass is registered by giving it a name:
    `class Mine(ArmAgent, name="mine")`. Its parameters are keyword-only.
    """

    name: ClassVar[str]
    action_type: ClassVar[type]
    reward_bounds: ClassVar[tuple[float, float]] = (-1e100, 1e100)
    oracle = False
    """Whether the agent is told the truth about the world."""

    settings: dict[str, Any]
    """The parameters that the agent was built with."""
    clock: int
    """The number of the latest decision. Decisions count from 1."""
    verdicts: int
    """How often the agent has tested for a change, if it is one that announces changes."""
    alarms: int
    """How many of those tests announced one."""
    rng: Random

    def __init_subclass__(cls, name: str | None = None) -> None:
        super().__init_subclass__()
        if name is not None:
            cls.name = name
            REGISTRY[name] = cls

    def __new__(cls, action_space: Any = None, seed: Any = None, **settings: Any) -> Self:
        known = cls.parameters(**settings) if settings else {}
        for name in settings.keys() - known.keys():
            raise TypeError(checks.unknown("parameter", name, known))
        self = super().__new__(cls)
        self.settings = settings
        return self

    def __init__(self, action_space: Space[Any], seed: int | None = None) -> None:
        self.action_space = action_space
        if seed is not None:
            seed = checks.integer("seed", seed, at_least=0, at_most=2**128)
        self.rng = Random(seed)
        self._pending: dict[int, Any] = {}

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
        if type(reward) is not float or not low <= reward <= high:
            reward = checks.number("reward", as_scalar(reward), at_least=low, at_most=high)
        if decision is None:
            decision = self._ints[0]
            if self._pending.get(decision) == action:
                del self._pending[decision]
            else:
                decision = self._match(action)
        else:
            decision = self._settle(decision, action)
        self._learn(action, reward, decision)

    def belief(self) -> dict[str, Any]:
        """What the agent thinks now, as plain numbers and lists. Looking changes nothing."""
        return {}

    def diagnostics(self) -> dict[str, float]:
        """Figures about the run so far, which the harness adds to `runs.csv`."""
        return {}

    @compiled
    def advance(self) -> None:
        """Let one step of time pass. The clock already shows the new step."""

    @compiled
    def choose(self) -> Any:
        """Pick an action, changing nothing that the agent has learnt."""
        raise NotImplementedError

    @compiled
    def learn(self, action: Any, reward: float, step: int) -> None:
        """Add the evidence of the decision made at `step`, which may lie before `clock`."""
        raise NotImplementedError

    @compiled
    def reveal(self, changed: bool, best_action: float, means: Floats) -> None:
        """Tell an oracle about the coming step. `means` is empty unless the world has arms."""

    @compiled
    def announce(self, changed: bool) -> bool:
        """Count the verdict of a test for change, and pass it on."""
        self.verdicts += 1
        self.alarms += changed
        return changed

    @inlined
    def decide(self) -> Any:
        self.clock += 1
        self.advance()
        return self.choose()

    @inlined
    def hear(self, action: Any, reward: float) -> tuple[int, int]:
        """Learn the latest decision's reward, and return the counts of verdicts and alarms."""
        self.learn(action, reward, self.clock)
        return self.verdicts, self.alarms

    @functools.cached_property
    def _decide(self) -> Callable[[], Any]:
        return self.bind("decide")

    @functools.cached_property
    def _learn(self) -> Callable[[Any, float, int], None]:
        return self.bind("learn", self.action_type, float, int)

    def _checked(self, action: Any) -> Any:
        """The action as the compiled methods take it, or an error."""
        raise NotImplementedError

    def _read(self, truth: Mapping[str, Any] | None) -> None:
        if truth is None:
            raise TypeError("an oracle needs the truth: call act(truth=env.unwrapped.peek())")
        means = np.array(truth.get("means", ()), dtype=float).ravel()
        self.reveal(bool(truth["changed"]), float(truth.get("best_action", np.nan)), means)

    def _record(self, action: Any) -> None:
        decision = self._ints[0]  # The clock, without the cost of its descriptor.
        self._pending[decision] = action
        if decision > MAX_DELAY:
            self._pending.pop(decision - MAX_DELAY, None)

    def _match(self, action: Any) -> int:
        """The step for a reward that is not the latest decision's and has no number."""
        return self.clock

    def _settle(self, decision: int, action: Any) -> int:
        decision = checks.integer("decision", decision)
        if decision > self.clock:
            raise ValueError(f"decision {decision} has not been made; the latest is {self.clock}")
        if decision not in self._pending:
            if self.clock - decision >= MAX_DELAY:
                raise ValueError(f"decision {decision} expired after {MAX_DELAY:,} later decisions")
            raise ValueError(f"decision {decision} already has its reward")
        self._confirm(decision, action)
        del self._pending[decision]
        return decision

    def _confirm(self, decision: int, action: Any) -> None:
        """Refuse an action that cannot belong to this pending decision."""


def as_scalar(value: Any) -> Any:
    """Unwrap a NumPy scalar or an array of one element; count True and False as 1 and 0."""
    if isinstance(value, np.ndarray | np.generic) and value.size == 1:
        value = value.item()
    return int(value) if isinstance(value, bool) else value
