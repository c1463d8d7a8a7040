"""The switchback model's constants, as fitted by `benchmarks/fit_switchback.py`."""

from dataclasses import dataclass

from agents.compiled import Struct


@dataclass(eq=False)
class Priors(Struct):
    """Variances are in units of that of a comparison's error. The *spread* is the effects'."""

    takeover: float
    """A review votes for the model if the level's dominance is above this."""
    spread_weight: float
    """How much the spread counts against that dominance."""
    first_variance: float
    """Until an arm has been compared, the variance of its effect is this times 1 + the spread."""
    least_spread: float
    """Effects drift as if their spread were at least this."""
    overlap: float
    """Comparisons share their rewards, so it takes this many to say as much as one that did not."""
    noise_memory: float
    """The noise is measured on about this many pairs of rewards."""
    pace: float
    """The prior odds of each rate of drift against the next slower."""
    renewal: float
    """The chance, with each comparison, that the rate is drawn anew."""
    vigilance: float
    """However calm they seem, effects are looked at as if they changed this often in a run."""
    boldness: float
    """A factor on how long it pays to know an effect."""
    bonus: float
    """A factor on the worth of what a pull may reveal."""
    check: float
    check_noise: float
    """A factor on the worth of finding a switch, and the variance of one that is half visible."""
    pending_weight: float
    """A pull whose reward is pending narrows the belief like this many comparisons."""
    least_horizon: float
    horizon_factor: float
    """The steps supposed to remain: so many, plus so many per step taken."""


FITTED = Priors(
    takeover=0.849,
    spread_weight=0.915,
    first_variance=1.72,
    least_spread=0.185,
    overlap=1.84,
    noise_memory=79.0,
    pace=0.565,
    renewal=0.00383,
    vigilance=0.17,
    boldness=0.0294,
    bonus=0.63,
    check=0.091,
    check_noise=4.21,
    pending_weight=1.55,
    least_horizon=273.0,
    horizon_factor=5.36,
)
