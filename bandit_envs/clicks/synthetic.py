"""A generated click log, for when there is no real one."""

import itertools
from collections.abc import Iterator

import numpy as np

from bandit_envs.clicks.visits import CHUNK, Visits, visits

ARTICLES, POOL = 20, 5
ERAS = ARTICLES - POOL + 1


def front_page(rng: np.random.Generator, steps: int) -> Iterator[Visits]:
    """Endless visits to a page that shows one of five stories at random.

    Fifteen times in the `steps` steps that replay makes of them, a new story replaces the oldest. A
    story starts with a click-through rate from U(2%, 20%), which falls to a quarter in its life.
    """
    appeal, ids = rng.uniform(0.02, 0.2, ARTICLES), rng.permutation(ARTICLES)
    pools = [ids[era : era + POOL] for era in range(ERAS)]
    for start in itertools.count(0, CHUNK):
        time = np.minimum(np.arange(start, start + CHUNK) * ERAS / (steps * POOL), ERAS)
        era = np.minimum(time.astype(int), ERAS - 1)
        story = era + rng.integers(POOL, size=CHUNK)
        age = (time - story + POOL - 1) / POOL
        yield visits(ids[story], rng.random(CHUNK) < appeal[story] * 0.25**age, era, pools)
