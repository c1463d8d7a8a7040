"""The seeded search that fits the trackers' priors.

It is an evolution strategy with mirrored samples. Each pair of candidates plays one problem that
no other pair sees, so the search cannot fit the luck of a fixed sample.
"""

import functools
import math
from collections.abc import Callable, Collection, Mapping

import numpy as np
from scipy.special import expit, logit

Loss = Callable[[dict[str, float], int], float]
"""The loss of some priors on the problem with this number: the logarithm of a regret, say."""

Regret = Callable[[Mapping[str, float], int, int], float]
"""The regret of some priors on the problem with this number, in the world with this seed."""

LOOSE = 2.5

FIRST_SEED = 1_000_000
"""Problems and worlds are seeded from here on, far from those of any reported figure."""


def relative_loss(regret: Regret, start: Mapping[str, float], problems: int) -> Loss:
    """A loss that goes round these problems, in a new world each time.

    It is ln(1 + regret / twice the problem's usual regret). So all problems count alike, and bad
    runs count almost in full, where a plain logarithm would make light of them.
    """

    @functools.cache
    def usual(problem: int) -> float:
        seeds = 2 * FIRST_SEED + 3 * problem + np.arange(3)
        return float(np.mean([regret(start, problem, seed) for seed in seeds.tolist()])) + 1e-9

    def loss(priors: dict[str, float], trial: int) -> float:
        problem = trial % problems
        return math.log1p(regret(priors, problem, FIRST_SEED + trial) / usual(problem) / 2)

    return loss


def search(
    loss: Loss,
    start: Mapping[str, float],
    *,
    shares: Collection[str] = (),
    loose: Collection[str] = (),
    rounds: int = 40,
    pairs: int = 100,
    spread: float = 0.3,
    pace: float = 0.15,
    seed: int = 0,
    report: Callable[[str], None] = print,
) -> dict[str, float]:
    """The priors with the least mean loss, to three digits. It plays 2 · rounds · pairs runs.

    Args:
        loss: What to minimise. Each pair of candidates has a problem number of its own.
        start: The first guesses, all positive. They are searched on a logarithmic scale.
        shares: The names of those that must stay below 1, which are searched as log-odds.
        loose: The names of those that matter little unless they change severalfold. Their spread
            and pace are `LOOSE` times as large.
        rounds: How many steps to take. The result is the average over their second half.
        pairs: How many problems each step is estimated from.
        spread: The standard deviation of a candidate about the current guess, on those scales.
        pace: How far a prior moves in a round in which its effect equals its standard error.
        seed: For the candidates. It also skips the problems of so many rounds, so that a search
            that starts from another's result can meet new ones.
        report: Is given a line of progress after each round.
    """
    rng, bounded = np.random.default_rng(seed), np.array([name in shares for name in start])
    first = np.array(list(start.values()), float)
    centre = np.where(bounded, logit(first), np.log(first))

    def priors_at(point: np.ndarray) -> dict[str, float]:
        values = np.where(bounded, expit(point), np.exp(point))
        return dict(zip(start, values.tolist(), strict=True))

    path, scales = [], np.array([LOOSE if name in loose else 1.0 for name in start])
    for done in range(rounds):
        directions = scales * rng.choice([-1.0, 1.0], (pairs, len(start)))
        losses = np.array(
            [
                [loss(priors_at(centre + sign * spread * direction), problem) for sign in (1, -1)]
                for problem, direction in enumerate(directions, (seed + done) * pairs)
            ]
        )
        differences = losses[:, 0] - losses[:, 1]
        effects = differences @ directions / (np.linalg.norm(differences) or 1.0)
        centre = centre - pace * effects
        path.append(centre)
        report(f"round {done + 1} of {rounds}: mean loss {losses.mean():.4f}")
    found = priors_at(np.mean(path[rounds // 2 :], axis=0))
    return {name: float(f"{value:.3g}") for name, value in found.items()}
