"""The agent: a model of the arms, and the weights that follow from it."""

from typing import ClassVar

from gymnasium import Space

from agents.traffic.base import Bools, Floats, SplitAgent, shares
from agents.traffic.tracker.allocation import allocate, with_floor
from agents.traffic.tracker.model import Model
from agents.traffic.tracker.priors import PRIORS, Priors


class SplitTracker(SplitAgent[Model], name="split-tracker"):
    """Split traffic among arms that may change, from totals by period. It has no settings.

    It compares arms only within a period, so a level that they share cannot mislead it, and nor can
    its own changing weights. It learns how quickly arms change, how noisy the totals are, how far
    segments differ and how late conversions come. Every arm on offer keeps a weight above zero. It
    draws no random numbers.

    Example:
        >>> import gymnasium as gym
        >>> env = gym.make("bandit_envs:DailyTraffic-v0", n_arms=3, drift="none", horizon=30)
        >>> agent = SplitTracker(env.action_space, observation_space=env.observation_space)
        >>> observation, _ = env.reset(seed=0)
        >>> for _ in range(30):
        ...     observation, _, _, _, info = env.step(agent.act(observation))
        >>> print(info["rates"].round(3), info["weights"].round(1))
        [0.052 0.037 0.047] [1. 0. 0.]
    """

    priors: ClassVar[Priors] = PRIORS

    def __init__(
        self,
        action_space: Space,
        seed: int | None = None,
        *,
        observation_space: Space | None = None,
    ) -> None:
        super().__init__(action_space, seed, observation_space=observation_space)
        self.model = Model(self.shape, self.priors)

    def weights(self, model: Model, offered: Bools) -> Floats:
        beliefs = model.beliefs()
        if not beliefs:
            return shares(offered)
        weights = allocate(beliefs, offered, self.priors)
        least = model.prices.least_shares()
        return with_floor(weights, least * shares(offered)) if least.any() else weights
