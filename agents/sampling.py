"""Random numbers for compiled agents, from a generator whose whole state is four integers."""

import math

import numpy as np

from agents.compiled import Floats, Struct, compiled, inlined

LAYERS = 256
TAIL = 3.6541528853610088
"""Where the tail begins in a normal ziggurat of 256 layers (Marsaglia and Tsang, 2000)."""


def ziggurat_edges() -> Floats:
    """Widths of rectangles of equal area that cover exp(-x²/2), from the bottom up."""
    height = math.exp(-TAIL * TAIL / 2)
    area = TAIL * height + math.sqrt(math.pi / 2) * math.erfc(TAIL / math.sqrt(2))
    edges = [area / height, TAIL]
    while len(edges) < LAYERS:
        height += area / edges[-1]
        edges.append(math.sqrt(-2 * math.log(height)))
    return np.array([*edges, 0.0])


EDGES = ziggurat_edges()
HEIGHTS = np.exp(-(EDGES**2) / 2)


class Random(Struct):
    """NumPy's SFC64 stream, with samplers that inline into an agent's loop."""

    state: np.ndarray

    def __init__(self, seed: int | None) -> None:
        self.state = np.random.SFC64(seed).state["state"]["state"]

    @inlined
    def bits(self) -> np.uint64:
        state = self.state
        a, b, c, counter = state[0], state[1], state[2], state[3]
        result = a + b + counter
        state[0] = b ^ (b >> np.uint64(11))
        state[1] = c + (c << np.uint64(3))
        state[2] = ((c << np.uint64(24)) | (c >> np.uint64(40))) + result
        state[3] = counter + np.uint64(1)
        return result

    @compiled
    def uniform(self) -> float:
        """A number in [0, 1)."""
        return np.int64(self.bits() >> np.uint64(11)) * 2.0**-53

    @inlined
    def normal(self) -> float:
        bits = self.bits()
        layer = bits & np.uint64(LAYERS - 1)
        x: float = (np.int64(bits) >> 11) * 2.0**-52 * EDGES[layer]
        if abs(x) < EDGES[layer + np.uint64(1)]:
            return x
        return self.normal_at_edge(x, np.int64(layer))

    @compiled
    def normal_at_edge(self, x: float, layer: np.int64) -> float:
        """Finish the one draw in 70 that falls outside its layer's core."""
        while abs(x) >= EDGES[layer + 1]:
            if layer == 0:
                while True:
                    beyond = -math.log(1 - self.uniform()) / TAIL
                    if -2 * math.log(1 - self.uniform()) > beyond * beyond:
                        return math.copysign(TAIL + beyond, x)
            height = HEIGHTS[layer] + self.uniform() * (HEIGHTS[layer + 1] - HEIGHTS[layer])
            if height < math.exp(-x * x / 2):
                break
            layer = np.int64(self.uniform() * LAYERS)
            x = (2 * self.uniform() - 1) * EDGES[layer]
        return x

    @inlined
    def gamma(self, shape: float) -> float:
        """Marsaglia and Tsang's method, for a shape of at least 1."""
        d = shape - 1 / 3
        c = 1 / math.sqrt(9 * d)
        while True:
            x = self.normal()
            v = 1 + c * x
            v, x, u = v * v * v, x * x, self.uniform()
            if v > 0 and (
                u < 1 - 0.0331 * x * x or math.log(u) < x / 2 + d * (1 - v + math.log(v))
            ):
                return d * v

    @compiled
    def beta(self, a: float, b: float) -> float:
        """A draw from Beta(a, b), for a and b of at least 1."""
        if a == 1 and b == 1:
            return self.uniform()
        x = self.gamma(a)
        return x / (x + self.gamma(b))
