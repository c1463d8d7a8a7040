"""The tracker's priors and tuning constants, as fitted by `benchmarks/fit_arm_tracker.py`."""

from dataclasses import dataclass

import numpy as np

from agents.compiled import Floats, Struct


@dataclass(eq=False)
class Priors(Struct):
    """Compiled code reads these as it runs, so trying other values compiles nothing.

    *Noise* is `Model.noise`: 1 for yes-or-no arms of any mean, and about 50 for close click rates.
    """

    together: float
    apart: float
    wandering: float
    trending: float
    """The prior weight of each kind of world."""
    rate_64: float
    rate_256: float
    rate_1k: float
    rate_4k: float
    rate_16k: float
    rate_65k: float
    rate_262k: float
    still: float
    """The prior weight of each rate, named for the steps between changes."""
    visibility: float
    """Changes that come more often than every visibility · noise steps lose prior weight."""
    mixing: float
    """The chance, with each change, that the kind of world is drawn anew."""
    renewal: float
    """The chance, with each reward, that the rate is drawn anew too."""
    calm_decay: float
    """The chance, in each `noise` steps, that a calm world becomes one whose arms may switch."""
    alertness: float
    """The share of that chance that goes to a switch in 16,384 steps, and not in 65,536."""
    outliers: float
    """The chance that a real-valued reward says nothing about which run is the right one."""
    margin: float
    """How far beyond the rewards a noiseless mean may lie, in sds of the population."""
    unseen_amount: float
    """An arm that has not yet paid may pay this many times the range; less once others have."""

    uniform_log_odds: float
    uniform_log_odds_binary: float
    """ln of the odds of a uniform population of means against the widest fitted one.

    For yes-or-no rewards the range is no accident, so the uniform is given up less readily.
    """
    rare_wins: float
    """For means about c < 1/2, those log-odds are multiplied by 2c to this power."""
    narrower_log_odds: float
    """ln of the odds of each fitted population against the next, which has twice the size."""
    variance_inflation: float
    """A variance that rests on n well-known means is taken 1 + variance_inflation/n times."""
    switch_inflation: float
    """Until changes have been seen, a mean that follows one has 1 + this times the variance."""
    unseen_inflation: float
    """A switch that nothing has shown is looked for as if that were 1 + this times more."""

    shared: float
    """The prior chance that the arms share a level."""
    shared_noise: float
    fast_is_shared: float
    late_is_shared: float
    """Its odds grow by noise^shared_noise, and by 1 + (rate · steps)², where the steps are
    fast_is_shared · noise + late_is_shared · the steps lost to delays and batches (the lag)."""
    late_visibility: float
    """Under a level, the steps in `visibility` grow by this many times that lag."""
    shared_mixing: float
    """The chance, with each contrast, that the question is decided anew."""
    relative_pace: float
    """Under a level, the arms' prior odds of each rate against the next slower are this much."""
    level_wins: float
    """At first, the shape of a new level's Gamma distribution: its variance is 1/level_wins."""
    level_span: float
    """That variance is learnt from about this many of the latest rewards."""
    level_floor: float
    """It shrinks no further than this many times the relative variance of the arms' means."""
    lone_evidence: float
    """The share of what a lone arm's rewards say about its own change that is believed."""
    level_pace: float
    """The level's prior odds of each rate against the next slower."""
    level_renewal: float
    """The chance, with each reward, that the level's rate is drawn anew."""
    level_memory: float
    """A level that lasts for this share of all the steps passes into the arms' means."""
    leader_penalty: float
    """The share of its bonus that counts against the arm on which the level rests."""

    linear_bonus: float
    root_bonus: float
    """A gain enjoyed s times as long as it takes to find counts linear·s + root·√s times."""
    disagreement: float
    """How much a component's distance from the mixture's mean adds to what a pull can reveal."""
    check_lifetime: float
    """How long it pays to find an unseen switch, as a share of the time since the last look."""
    run_lifetime: float
    """How long it pays to learn the mean of a run that is certain, in units of 1/rate."""
    drift_lifetime: float
    """The same for a drifting mean that is wholly unknown."""
    relative_boldness: float
    crowd_boldness: float
    """Factors on all three: under a shared level, and for each tenfold in the number of arms."""
    pending_weight: float
    """A pull whose reward is pending narrows the belief like this many rewards."""
    settling: float
    """How fast pending pulls settle whether a component that disagrees with the rest is right."""
    delay_cost: float
    """Knowledge loses half its worth if it lasts only this many times the rewards' delay."""
    least_horizon: float
    horizon_factor: float
    horizon_per_arm: float
    horizon_noise: float
    """The steps supposed to remain: so many, plus so many per step taken, per arm and per noise."""

    def rate_weights(self) -> Floats:
        fast = self.rate_64, self.rate_256, self.rate_1k, self.rate_4k
        return np.array([*fast, self.rate_16k, self.rate_65k, self.rate_262k, self.still])


FITTED = Priors(
    together=0.466,
    apart=0.403,
    wandering=0.0899,
    trending=0.12,
    rate_64=0.187,
    rate_256=2.0,
    rate_1k=0.997,
    rate_4k=1.35,
    rate_16k=0.386,
    rate_65k=0.0346,
    rate_262k=0.00893,
    still=0.602,
    visibility=88.5,
    mixing=0.0265,
    renewal=3.89e-07,
    calm_decay=0.000118,
    alertness=0.301,
    outliers=0.0024,
    margin=0.485,
    unseen_amount=4.48,
    uniform_log_odds=5.16,
    uniform_log_odds_binary=8.08,
    rare_wins=0.866,
    narrower_log_odds=0.301,
    variance_inflation=2.81,
    switch_inflation=1.81,
    unseen_inflation=0.641,
    shared=0.0635,
    shared_noise=0.778,
    fast_is_shared=91.4,
    late_is_shared=8.0,
    late_visibility=15.0,
    shared_mixing=0.000202,
    relative_pace=0.576,
    level_wins=7.15,
    level_span=778.0,
    level_floor=0.469,
    lone_evidence=0.587,
    level_pace=1.2,
    level_renewal=1.35e-05,
    level_memory=1.27,
    leader_penalty=0.462,
    linear_bonus=0.596,
    root_bonus=1.85,
    disagreement=0.41,
    check_lifetime=0.402,
    run_lifetime=0.597,
    drift_lifetime=0.398,
    relative_boldness=1.15,
    crowd_boldness=0.498,
    pending_weight=5.0,
    settling=0.1,
    delay_cost=1.26,
    least_horizon=442.0,
    horizon_factor=4.35,
    horizon_per_arm=5.52,
    horizon_noise=90.4,
)
