"""Whether the best price lies on the edge of a cliff, which the smooth curve would stop short of.

It compares Gaussian processes for the recorded rewards: with a step at one of many places, and with
none. Each stretch of time has a level of its own, so that a moving level is not taken for a step.
"""

import numpy as np

from agents.compiled import Floats, Ints
from agents.trackers.peak.basis import CURVE, FIRST_WAVE, WAVES, design
from agents.trackers.peak.learner import Learner

CELLS = 64
STRETCH = 64
STRETCHES = 34
"""So many steps share a level. There are enough stretches for the record, and one for the rest."""
PRIOR_ODDS = 0.2
NEAR = 0.4
"""The odds, before any reward, that there is a cliff within this distance of the peak."""
SHAPES = np.array([(0.3, 0.006), (1, 0.02), (1, 0.1), (1, 0.4)]).repeat([FIRST_WAVE, 2 * WAVES], 1)
"""The priors of the smooth part: the size of its cubic and of its waves, in the filter's sizes."""
POINTS = np.linspace(-1, 1, CELLS + 1)
EDGES = (POINTS[1:] + POINTS[:-1]) / 2
TERMS = design(POINTS)[:, :CURVE]
STEPS = (POINTS[:, None] > EDGES).astype(float)


def cliff_error(learner: Learner, steps: Ints, points: Floats, rewards: Floats) -> float:
    """The root mean square distance from the peak to a best price that lies on a cliff's edge."""
    precision, sums = normal_equations(learner, *evidence(learner, steps, points, rewards))
    changes, peak = learner.model.changes, learner.optimum.peak
    near = np.flatnonzero(abs(EDGES - peak) < NEAR)
    cliffs, variance = STEPS[:, near], changes.size() ** 2 / 4

    # By prior, in weights of unit variance: the posterior mean, and how a step would shift it.
    terms = TERMS * (SHAPES * np.sqrt(changes.spectrum[:CURVE]) * changes.size())[:, None]
    weighted = precision @ cliffs
    system = np.eye(CURVE) + terms.transpose(0, 2, 1) @ precision @ terms
    sides = terms.transpose(0, 2, 1) @ np.column_stack([sums, weighted])
    solved = np.linalg.solve(system, sides)
    explained = (sides[..., :1] * solved).sum(axis=1)
    smooth = (explained[:, :1] - np.linalg.slogdet(system)[1][:, None]) / 2

    # By prior and place: a step is one more weight.
    unexplained = (cliffs * weighted).sum(axis=0) - (sides * solved).sum(axis=1)[:, 1:]
    gains = 1 + variance * np.maximum(unexplained, 0)
    heights = variance * (sums @ cliffs - explained[:, 1:]) / gains
    stepped = (
        smooth + (heights**2 * gains / variance - np.log(gains * (len(near) / PRIOR_ODDS) ** 2)) / 2
    )
    fits = terms @ solved
    curves = fits[..., :1] + (cliffs - fits[..., 1:]) * heights[:, None]
    on_edge = curves.argmax(axis=1) == near + (heights > 0)
    chances = np.exp(stepped - np.logaddexp.reduce(np.append(smooth, stepped)))
    return float(np.sqrt((chances * on_edge * (EDGES[near] - peak) ** 2).sum()))


def evidence(
    learner: Learner, steps: Ints, points: Floats, rewards: Floats
) -> tuple[Ints, Floats, Floats]:
    """The outcomes since the latest opening began that lie in the window and are not wild.

    Once the record has lost the opening, its sample is added: few later prices go over a cliff.
    """
    sample, screen = learner.opening.sample, learner.screen
    if len(steps) and steps.min() > learner.opened_at + STRETCH and not learner.opening.due:
        steps = np.append(steps, np.full(sample.size, learner.opened_at))
        points = np.append(points, sample.points[: sample.size])
        rewards = np.append(rewards, sample.rewards[: sample.size])
    middle, span = (screen.lowest + screen.highest) / 2, screen.highest - screen.lowest
    kept = (steps >= learner.opened_at) & (abs(points) <= 1) & (abs(rewards - middle) <= 1.5 * span)
    return steps[kept], points[kept], rewards[kept]


def normal_equations(
    learner: Learner, steps: Ints, points: Floats, rewards: Floats
) -> tuple[Floats, Floats]:
    """For the curve's value in each cell, with the level of each stretch taken out.

    What quicker moves of the level leave over counts as noise.
    """
    sample, noise = learner.opening.sample, learner.model.noise.variance
    cells, values = np.rint((points + 1) / 2 * CELLS).astype(int), rewards / sample.unit
    stretches = np.minimum((learner.newest - steps).clip(0) // STRETCH, STRETCHES - 1)
    counts = np.bincount(stretches * (CELLS + 1) + cells, minlength=STRETCHES * (CELLS + 1))
    counts = counts.reshape(STRETCHES, -1)
    sizes = np.maximum(counts.sum(axis=1), 1)
    values -= (np.bincount(stretches, values, STRETCHES) / sizes)[stretches]
    precision = np.diag(counts.sum(axis=0)) - counts.T / sizes @ counts.astype(float)
    sums = np.bincount(cells, values, CELLS + 1)
    left_over = values - (sums / np.maximum(counts.sum(axis=0), 1))[cells]
    noise = max(noise, left_over @ left_over / max(len(values), 1))
    return precision / noise, sums / noise
