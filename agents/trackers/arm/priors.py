"""The tracker's priors and tuning constants, as fitted by `benchmarks/fit_arm_tracker.py`."""

from dataclasses import dataclass

from agents.compiled import Struct


@dataclass(eq=False)
class Priors(Struct):
    """Compiled code reads these as it runs, so trying other values compiles nothing."""

    together: float
    apart: float
    wandering: float
    trending: float
    """The prior weight of each kind of world."""
    mixing: float
    """The chance, with each change, that the kind of world is drawn anew."""
    outliers: float
    """The chance that a real-valued reward says nothing about which run is the right one."""
    margin: float
    """How far beyond the rewards a noiseless mean may lie, in sds of the population."""

    uniform_log_odds: float
    uniform_log_odds_binary: float
    """ln of the odds of a uniform population of means against the widest fitted one.

    For yes-or-no rewards the range is no accident, so the uniform is given up less readily.
    """
    narrower_log_odds: float
    """ln of the odds of each fitted population against the next, which has twice the size."""
    variance_inflation: float
    """A variance that rests on n well-known means is taken 1 + variance_inflation/n times."""
    switch_inflation: float
    """Until changes have been seen, a mean that follows one has 1 + this times the variance."""

    linear_bonus: float
    root_bonus: float
    """A gain enjoyed s times as long as it takes to find counts linear·s + root·√s times."""
    disagreement: float
    """How much a component's distance from the mixture's mean adds to what a pull can reveal."""
    drift_lifetime: float
    """How long it pays to learn a drifting mean that is wholly unknown, in units of 1/rate."""


FITTED = Priors(
    together=0.3,
    apart=0.5,
    wandering=0.1,
    trending=0.1,
    mixing=0.03,
    outliers=0.003,
    margin=0.7,
    uniform_log_odds=3.0,
    uniform_log_odds_binary=9.0,
    narrower_log_odds=0.25,
    variance_inflation=3.0,
    switch_inflation=4.0,
    linear_bonus=0.7,
    root_bonus=2.0,
    disagreement=0.4,
    drift_lifetime=0.3,
)
