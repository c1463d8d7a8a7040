"""Published test problems with piecewise constant means."""

from typing import NamedTuple


class Published(NamedTuple):
    horizon: int
    segments: dict[int, list[float]]
    """The means, by the number of steps that have passed when they take over."""


PROBLEMS = {
    # Besson, Kaufmann, Maillard and Seznec: problem 1.
    "besson_pb1": Published(
        5000,
        {
            0: [0.3, 0.5, 0.9],
            1000: [0.3, 0.2, 0.9],
            2000: [0.3, 0.2, 0.1],
            3000: [0.7, 0.2, 0.1],
            4000: [0.7, 0.5, 0.1],
        },
    ),
    # The same paper: problem 2.
    "besson_pb2": Published(
        5000,
        {
            0: [0.4, 0.5, 0.9],
            1000: [0.5, 0.4, 0.7],
            2000: [0.6, 0.3, 0.5],
            3000: [0.7, 0.2, 0.3],
            4000: [0.8, 0.1, 0.1],
        },
    ),
    # E. Kaufmann's benchmark set for that paper: WorseBecomeGood.
    "besson_pb3": Published(
        20000,
        {
            0: [0.276867, 0.181718, 0.566672, 0.013009, 0.593762],
            6946: [0.507014, 0.181718, 0.566672, 0.281319, 0.710719],
            9399: [0.507014, 0.181718, 0.566672, 0.163093, 0.357508],
            10886: [0.168061, 0.181718, 0.411226, 0.163093, 0.357508],
            13632: [0.168061, 0.181718, 0.411226, 0.163093, 0.025987],
            16253: [0.436395, 0.406233, 0.473397, 0.558705, 0.025987],
        },
    ),
    # The same set: OneOptChange.
    "besson_pb4": Published(
        20000,
        {
            0: [0.243444, 0.515031, 0.196162, 0.948859, 0.568944],
            7387: [0.366386, 0.515031, 0.196162, 0.881139, 0.836464],
            8402: [0.30297, 0.163457, 0.291963, 0.653988, 0.836464],
            11865: [0.25134, 0.533687, 0.291963, 0.653988, 0.836464],
            15715: [0.25134, 0.533687, 0.291963, 0.580132, 0.836464],
            18182: [0.25134, 0.533687, 0.291963, 0.580132, 0.997898],
        },
    ),
    # Garivier and Moulines' first example, with the numbers of a public replication.
    "gm_abrupt": Published(
        10000,
        {
            0: [0.5, 0.3, 0.4],
            3000: [0.5, 0.3, 0.9],
            5000: [0.5, 0.3, 0.4],
        },
    ),
}
