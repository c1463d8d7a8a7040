"""The compiled side of an agent: the state and the methods that every algorithm has."""

from typing import Any

from agents.compiled import Floats, Struct, compiled, inlined
from agents.sampling import Random


class Algorithm(Struct):
    """A state plus compiled methods: `choose`, `learn`, and perhaps `advance`.

    They check nothing. `Agent` checks its input and calls them a step at a time; the harness
    calls the same methods from a compiled loop.
    """

    clock: int
    """The number of the latest decision. Decisions count from 1."""
    verdicts: int
    """How often the agent has tested for a change, if it is one that announces changes."""
    alarms: int
    """How many of those tests announced one."""
    rng: Random

    @compiled
    def advance(self) -> None:
        """Let one step of time pass. The clock already shows the new step."""

    @compiled
    def choose(self) -> Any:
        """Pick an action, changing nothing that the agent has learnt."""
        raise NotImplementedError

    @compiled
    def commit(self, action: Any) -> None:
        """Note that the chosen action is really played, and that its reward is on the way."""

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
        action = self.choose()
        self.commit(action)
        return action

    @inlined
    def hear(self, action: Any, reward: float) -> tuple[int, int]:
        """Learn the latest decision's reward, and return the counts of verdicts and alarms."""
        self.learn(action, reward, self.clock)
        return self.verdicts, self.alarms
