"""A generated click log, for when there is no real one."""

import numpy as np

from bandit_envs.clicks.visits import CHUNK, Visits, visits

ARTICLES, POOL = 20, 5
ERAS = ARTICLES - POOL + 1


class FrontPage:
    """An endless iterator of visits to a page that shows one of five stories at random.

    Fifteen times in the `steps` steps that replay makes of them, a new story replaces the oldest. A
    story's click-through rate starts from U(2%, 20%), and falls to a quarter over five such eras.
    """

    def __init__(self, rng: np.random.Generator, steps: int) -> None:
        self.rng, self.era_length, self.made = rng, steps * POOL / ERAS, 0
        self.appeal, self.ids = rng.uniform(0.02, 0.2, ARTICLES), rng.permutation(ARTICLES)
        self.pools = [self.ids[era : era + POOL] for era in range(ERAS)]

    def __next__(self) -> Visits:
        time = np.minimum((self.made + np.arange(CHUNK)) / self.era_length, ERAS)
        self.made += CHUNK
        era = np.minimum(time.astype(int), ERAS - 1)
        story = era + self.rng.integers(POOL, size=CHUNK)
        age = (time - story + POOL - 1) / POOL
        clicks = self.rng.random(CHUNK) < self.appeal[story] * 0.25**age
        return visits(self.ids[story], clicks, era, self.pools)
