"""The Beta distribution in plain arithmetic, which serves numbers and vectors alike."""

import functools
import math

from agents.compiled import compiled, jit
from agents.compiled.vectors import binary_parts

FREEDOMS = {"arcp", "contract", "nsz", "reassoc"}

vectorised = functools.partial(compiled, fastmath=FREEDOMS)
"""For a method whose sums may be added up in any order."""

arithmetic = functools.partial(jit, forceinline=True, fastmath={"contract"})


@arithmetic
def log(x: float) -> float:
    """ln x for positive x, to 8 digits: x = 2ᵏ·f with f near 1, and a series for ln f."""
    k, f = binary_parts(x)
    s = (f - 1) / (f + 1)
    q = s * s
    return k * math.log(2) + s * (2 + q * (2 / 3 + q * (2 / 5 + q * (2 / 7 + q * (2 / 9)))))


@arithmetic
def exp_minus(x: float) -> float:
    """exp(-x), within 2% for x from 0 to 10. Beyond, it falls more slowly, and never to 0."""
    y = min(max(x, 0.0), 500.0) * (1 / 8)
    y = 1 / (1 + y * (1 + y * (1 / 2 + y * (1 / 6 + y * (1 / 24 + y * (1 / 120))))))
    y *= y
    y *= y
    return y * y


@arithmetic
def one_minus_exp(x: float) -> float:
    """1 - exp(-x): within 3% for any x ≥ 0, and to full precision as x nears 0."""
    odds = x * (1 + x * (1 / 2 + x * (1 / 6)))
    return odds / (1 + odds)


@arithmetic
def negentropy(p: float) -> float:
    return p * log(p + 1e-300) + (1 - p) * log(max(1 - p, 1e-300))


@arithmetic
def log_evidence(a: float, b: float, wins: float, losses: float) -> float:
    """ln B(a + wins, b + losses) - ln B(a, b) for a, b ≥ 1, by Stirling's series."""
    c, d = a + wins, b + losses
    before, after = 1 / (a + b), 1 / (c + d)
    return (
        (a - 0.5) * log(c / a)
        + (b - 0.5) * log(d / b)
        - (a + b - 0.5) * log((c + d) * before)
        + wins * log(c * after)
        + losses * log(d * after)
        + ((c + d) / (c * d) - after - (a + b) / (a * b) + before) * (1 / 12)
    )


@arithmetic
def tail(mean: float, size: float, level: float, divergence: float) -> tuple[float, float]:
    """E[(θ - level)⁺] and P(θ > level), for a Beta with this mean and with a + b = size.

    `divergence` is the Bernoulli KL(mean, level). This is the saddlepoint density times a rational
    Mills ratio, so unlike a normal tail it is skewed as the Beta is, and ends at 0 and 1.
    """
    distance = abs(level - mean) * math.sqrt(size) * (1 / math.sqrt(level * (1 - level)))
    room = size * (1 - mean if mean < level else mean)
    mills = math.sqrt(math.pi / 2) + (0.7 + 1 / room) * distance
    density = exp_minus(size * divergence) / (math.sqrt(2 * math.pi) * (1 + distance * mills))
    excess = max(mean - level, 0.0) + density * math.sqrt(mean * (1 - mean) / (size + 0.7))
    return excess, density * mills if mean < level else 1 - density * mills
