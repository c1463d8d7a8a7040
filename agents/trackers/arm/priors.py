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
    outliers: float
    """The chance that a real-valued reward says nothing about which run is the right one."""
    margin: float
    """How far beyond the rewards a noiseless mean may lie, in sds of the population."""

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

    shared: float
    """The prior chance that the arms share a level."""
    shared_noise: float
    fast_is_shared: float
    """Its odds grow by noise^shared_noise, and by 1 + (fast_is_shared · rate · noise)²."""
    shared_mixing: float
    """The chance, with each contrast, that the question is decided anew."""
    relative_pace: float
    """Under a level, the arms' prior odds of each rate against the next slower are this much."""
    level_wins: float
    """The shape of a new level's Gamma distribution: its variance is 1/level_wins."""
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
    together=0.366,
    apart=0.399,
    wandering=0.087,
    trending=0.144,
    rate_64=0.143,
    rate_256=1.32,
    rate_1k=1.51,
    rate_4k=1.0,
    rate_16k=0.437,
    rate_65k=0.0492,
    rate_262k=0.00668,
    still=0.362,
    visibility=44.5,
    mixing=0.0324,
    renewal=3.54e-07,
    calm_decay=4e-05,
    outliers=0.00143,
    margin=0.415,
    uniform_log_odds=4.78,
    uniform_log_odds_binary=7.9,
    rare_wins=0.701,
    narrower_log_odds=0.198,
    variance_inflation=2.95,
    switch_inflation=2.7,
    shared=0.088,
    shared_noise=0.837,
    fast_is_shared=77.2,
    shared_mixing=0.000168,
    relative_pace=0.369,
    level_wins=6.83,
    level_pace=1.76,
    level_renewal=9.89e-06,
    level_memory=0.325,
    leader_penalty=0.429,
    linear_bonus=0.661,
    root_bonus=1.82,
    disagreement=0.356,
    check_lifetime=0.425,
    run_lifetime=0.51,
    drift_lifetime=0.3,
    delay_cost=1.34,
    least_horizon=699.0,
    horizon_factor=4.8,
    horizon_per_arm=8.44,
    horizon_noise=105.0,
)
