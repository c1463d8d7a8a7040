"""A least-squares parabola that is fitted one observation at a time."""

import math

import numpy as np

from agents.compiled import Struct, compiled, jit


class ParabolaFit(Struct):
    """Fit reward = c + slope · u + bend · u², where u = (price - origin) / scale.

    It keeps the running means and co-moments of v = (u, u², reward), by Welford's method, which
    stays accurate when rewards are large and their differences small.
    """

    origin: float
    scale: float
    count: float
    mean_u: float
    mean_q: float
    mean_y: float
    uu: float
    uq: float
    qq: float
    uy: float
    qy: float
    yy: float

    def __init__(self, low: float = -1.0, high: float = 1.0) -> None:
        self.origin, self.scale = (low + high) / 2, (high - low) / 2

    @compiled
    def add(self, price: float, reward: float) -> None:
        u = (price - self.origin) / self.scale
        du, dq, dy = u - self.mean_u, u * u - self.mean_q, reward - self.mean_y
        self.count += 1
        share = 1 / self.count
        self.mean_u += share * du
        self.mean_q += share * dq
        self.mean_y += share * dy
        self.uu += (1 - share) * du * du
        self.uq += (1 - share) * du * dq
        self.qq += (1 - share) * dq * dq
        self.uy += (1 - share) * du * dy
        self.qy += (1 - share) * dq * dy
        self.yy += (1 - share) * dy * dy

    @compiled
    def fade(self, weight: float) -> None:
        """Multiply the weight of everything seen so far. A weight of 0 starts afresh."""
        self.count *= weight
        self.uu *= weight
        self.uq *= weight
        self.qq *= weight
        self.uy *= weight
        self.qy *= weight
        self.yy *= weight

    @compiled
    def fade_slope(self, weight: float) -> None:
        """Fade what is known of the slope alone, leaving the fit and the residual as they are."""
        lost = (1 - weight) / self.uu
        self.qq -= lost * self.uq * self.uq
        self.qy -= lost * self.uq * self.uy
        self.yy -= lost * self.uy * self.uy
        self.uu *= weight
        self.uq *= weight
        self.uy *= weight

    def carry_over(self, old: "ParabolaFit") -> None:
        """Become the same fit as `old`, in this one's units: u = a · old u + b."""
        a, b = old.scale / self.scale, (old.origin - self.origin) / self.scale
        change = np.array([[a, 0, 0], [2 * a * b, a * a, 0], [0, 0, 1]])
        means = change @ (old.mean_u, old.mean_q, old.mean_y) + (b, b * b, 0)
        moments = [[old.uu, old.uq, old.uy], [old.uq, old.qq, old.qy], [old.uy, old.qy, old.yy]]
        upper = (change @ moments @ change.T)[np.triu_indices(3)]
        self.count, (self.mean_u, self.mean_q, self.mean_y) = old.count, means
        self.uu, self.uq, self.uy, self.qq, self.qy, self.yy = upper

    @compiled
    def determinant(self) -> float:
        return self.uu * self.qq - self.uq * self.uq

    @compiled
    def determined(self) -> bool:
        """Whether three different prices have been seen, without which no parabola is fixed."""
        return self.determinant() > 1e-12 * self.uu * self.qq

    @compiled
    def coefficients(self) -> tuple[float, float]:
        """The slope and the bend; both are 0 while the fit is not determined."""
        if not self.determined():
            return 0.0, 0.0
        slope = (self.qq * self.uy - self.uq * self.qy) / self.determinant()
        return slope, (self.uu * self.qy - self.uq * self.uy) / self.determinant()

    @compiled
    def value(self, u: float) -> float:
        slope, bend = self.coefficients()
        return self.mean_y + slope * (u - self.mean_u) + bend * (u * u - self.mean_q)

    @compiled
    def residual(self) -> float:
        """The sum of the squared residuals."""
        slope, bend = self.coefficients()
        return max(self.yy - slope * self.uy - bend * self.qy, 0.0)

    @compiled
    def noise(self) -> float:
        """The standard deviation of the residuals."""
        return math.sqrt(self.residual() / max(self.count - 3, 1.0))


@jit
def highest_point(slope: float, bend: float) -> float:
    """Where slope · u + bend · u² is highest on [-1, 1], also when it is flat or convex."""
    if bend < 0:
        return min(max(-slope / (2 * bend), -1.0), 1.0)
    return math.copysign(1.0, slope)
