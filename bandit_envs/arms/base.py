"""The base of worlds whose state is the list of the arms' means."""

from typing import TYPE_CHECKING

from bandit_envs.arrays import Bools, Floats
from bandit_envs.base import arm_space
from bandit_envs.noise import Noise
from bandit_envs.payoff import State
from bandit_envs.simulated import Course, SimulatedEnv

if TYPE_CHECKING:
    from matplotlib.axes import Axes

BLOCK_CELLS = 1 << 19
"""A block holds at most about this many means."""


def mean_of_arm(arm: float, state: State) -> float:
    return state[int(arm)]


class ArmEnv(SimulatedEnv):
    """A subclass supplies `means`."""

    def __init__(self, n_arms: int, noise: Noise, horizon: int, render_mode: str | None) -> None:
        super().__init__(arm_space(n_arms), horizon, render_mode)
        self.n_arms = int(self.highest) + 1
        self.mean, self.noise = mean_of_arm, noise.placed(self.n_arms)
        self.block_size = min(self.block_size, BLOCK_CELLS // self.n_arms)
        self.reward_bounds = noise.reported_bounds()

    def means(self, start: int, steps: int) -> tuple[Bools, Floats]:
        """The `changed` and `states` of a `Course`."""
        raise NotImplementedError

    def course(self, start: int, steps: int) -> Course:
        changed, means = self.means(start, steps)
        if means.shape[1:] != (self.n_arms,):  # Compiled code would read past a short row.
            raise ValueError(
                f"{type(self).__name__}.means must return a column for each of {self.n_arms} arms, "
                f"not an array of shape {means.shape}"
            )
        return Course(changed, means, means.argmax(axis=1).astype(float))

    def arm_means(self, states: Floats) -> Floats:
        return states[..., : self.n_arms]

    def draw(self, axes: "Axes") -> None:
        state, best = self.now()
        means = state[: self.n_arms]
        axes.bar(range(self.n_arms), means, color="lightsteelblue")
        axes.bar(best, means[int(best)], color="steelblue", label="best arm")
        if self.last is not None:
            axes.plot(*self.last, "o", color="crimson", clip_on=False, label="last reward")
        axes.set(xlabel="arm", ylabel="mean reward")
        axes.locator_params(axis="x", integer=True)
        if self.reward_bounds == (0, 1):
            axes.set_ylim(0, 1)
