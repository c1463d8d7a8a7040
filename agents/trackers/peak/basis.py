"""A curve on [-1, 1] as the weights of a cubic and a few waves.

The derivative of such a curve is one too, and so is the curve slid sideways. A state is those
weights, followed by the curve's sideways velocity and the trend of its level, both per step, and
by what goes with a rise of its peak by one unit: the coupling, a move sideways, and the scaling,
the share by which it deepens.
"""

import math

import numpy as np

from agents.compiled import Floats, jit
from agents.compiled.hints import never_inline

WAVES = 7
FIRST_WAVE = 4
CURVE = FIRST_WAVE + 2 * WAVES
LEVEL, VELOCITY, TREND, COUPLING, SCALING = 0, CURVE, CURVE + 1, CURVE + 2, CURVE + 3
SIZE = CURVE + 4
FREQUENCY = 2 * math.pi / 3
"""Of the longest wave. Its period is longer than the range, so that the two ends can differ."""


def spectrum(linear: float, cubic: float, decay: float) -> Floats:
    """The weights' prior variances, relative to that of x² or to the sum of those of the waves."""
    waves = np.maximum(np.arange(1.0, WAVES + 1), 2) ** -decay
    return np.array(
        [0, linear, 1, cubic, *np.repeat(waves / waves.sum(), 2), *[0] * (SIZE - CURVE)]
    )


def design(points: Floats) -> Floats:
    """A row of `terms` for each point."""
    rows, angles = np.zeros((len(points), SIZE)), FREQUENCY * np.outer(points, range(1, WAVES + 1))
    rows[:, :FIRST_WAVE] = np.vander(points, FIRST_WAVE, increasing=True)
    rows[:, FIRST_WAVE:CURVE:2], rows[:, FIRST_WAVE + 1 : CURVE : 2] = (
        np.cos(angles),
        np.sin(angles),
    )
    return rows


@jit
def terms(x: float, out: Floats) -> None:
    """The vector whose product with a state is the curve's value at `x`."""
    never_inline()
    out[0], out[1], out[2], out[3] = 1.0, x, x * x, x * x * x
    cos = first_cos = math.cos(FREQUENCY * x)
    sin = first_sin = math.sin(FREQUENCY * x)
    for i in range(FIRST_WAVE, CURVE, 2):
        out[i], out[i + 1] = cos, sin
        cos, sin = cos * first_cos - sin * first_sin, sin * first_cos + cos * first_sin
    out[VELOCITY] = out[TREND] = out[COUPLING] = out[SCALING] = 0.0


@jit
def slope_terms(at: Floats, out: Floats) -> None:
    """The vector that gives the slope, from the `terms` at the same place."""
    out[0], out[1], out[2], out[3] = 0.0, 1.0, 2 * at[1], 3 * at[2]
    for wave in range(WAVES):
        i, frequency = FIRST_WAVE + 2 * wave, FREQUENCY * (wave + 1)
        out[i], out[i + 1] = -frequency * at[i + 1], frequency * at[i]
    out[VELOCITY] = out[TREND] = out[COUPLING] = out[SCALING] = 0.0


@jit
def differentiate(state: Floats, out: Floats) -> None:
    never_inline()
    out[0], out[1], out[2], out[3] = state[1], 2 * state[2], 3 * state[3], 0.0
    for wave in range(WAVES):
        i, frequency = FIRST_WAVE + 2 * wave, FREQUENCY * (wave + 1)
        out[i], out[i + 1] = frequency * state[i + 1], -frequency * state[i]
    out[VELOCITY] = out[TREND] = out[COUPLING] = out[SCALING] = 0.0


@jit
def slide_columns(states: Floats, by: float) -> None:
    """Turn the curve f(x) in each column into f(x - by)."""
    never_inline()
    for j in range(states.shape[1]):
        linear, square, cube = states[1, j], states[2, j], states[3, j]
        states[0, j] += by * (by * (square - by * cube) - linear)
        states[1, j] = linear + by * (3 * by * cube - 2 * square)
        states[2, j] = square - 3 * by * cube
    cos = first_cos = math.cos(FREQUENCY * by)
    sin = first_sin = math.sin(FREQUENCY * by)
    for i in range(FIRST_WAVE, CURVE, 2):
        for j in range(states.shape[1]):
            even, odd = states[i, j], states[i + 1, j]
            states[i, j], states[i + 1, j] = even * cos - odd * sin, even * sin + odd * cos
        cos, sin = cos * first_cos - sin * first_sin, sin * first_cos + cos * first_sin


@jit
def slide(state: Floats, by: float) -> None:
    slide_columns(np.expand_dims(state, 1), by)


@jit
def dot(first: Floats, second: Floats) -> float:
    total = 0.0
    for i in range(len(first)):
        total += first[i] * second[i]
    return total
