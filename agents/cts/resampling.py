"""Stratified optimal resampling (Fearnhead and Liu, 2007)."""

from agents.compiled import Floats, Ints, jit


@jit
def find_threshold(weights: Floats, keep: int) -> float:
    """The α at which Σ min(1, weight / α) = keep; 0 if no more than `keep` weights are positive.

    Each pass sets aside the weights that are sure to survive and shares the other places among
    the rest. It adds the rest up afresh: subtracting from the total would cancel to nothing when
    a few weights dwarf the others.
    """
    threshold, n_heavy = float("inf"), -1
    while True:
        heavy, light = 0, 0.0
        for i in range(len(weights)):
            heavy += weights[i] > threshold
            light += 0.0 if weights[i] > threshold else weights[i]
        if heavy <= n_heavy or heavy >= keep:
            return threshold
        threshold, n_heavy = light / (keep - heavy), heavy


@jit
def resample(weights: Floats, keep: int, uniform: float, survivors: Ints) -> int:
    """Cut the weights to at most `keep` without changing the expected value of any.

    A weight above the threshold survives as it is. The others are sampled at even spacing, in
    order, starting from `uniform` in [0, 1), and each survivor gets the threshold as its weight.
    The new weights move to the front, their old places are put in `survivors`, and their number
    is returned.
    """
    threshold = find_threshold(weights, keep)
    gap = uniform * threshold
    count = 0
    for i in range(len(weights)):
        weight = weights[i]
        heavy = weight > threshold
        gap -= 0.0 if heavy else weight
        hit = gap < 0
        gap += threshold if hit else 0.0
        weights[count], survivors[count] = max(weight, threshold), i
        count += heavy | hit
    return min(count, keep)
