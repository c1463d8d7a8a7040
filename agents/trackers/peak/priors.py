"""What the tracker assumes before any reward, and how boldly it probes."""

from collections.abc import Mapping

from agents.compiled import Struct
from agents.trackers.peak.fitted import FITTED


class Priors(Struct):
    """Every tunable number. Compiled code reads them as it runs, so a search compiles only once.

    Distances are in halves of the price range, and rates are first guesses, per step.
    """

    # Changes
    glide_rate: float
    """How often the curve starts to glide to the left, and to the right."""
    glide_speed: float
    """The mean speed of a glide."""
    speed_spread: float
    """The standard deviation of that speed, as a share of its mean."""
    halt_rate: float
    """How often a glide ends."""
    nudge_rate: float
    nudge_size: float
    """The standard deviation of a small, sudden move sideways."""
    jump_rate: float
    jump_size: float
    """That of a large one."""
    jump_renewal: float
    """The share of the curve's variance that a jump draws anew."""
    step_rate: float
    step_size: float
    """The standard deviation of a step in the level, in the unit of `Changes.apply`."""
    trend_rate: float
    trend_size: float
    """That of a new trend in the level, per step."""
    trend_kept: float
    """The share of the old trend that outlives a new one."""
    step_volatility: float
    trend_volatility: float
    """The variances of a step and of a new trend grow by these multiples of the volatility."""
    reshape_rate: float
    reshape_stretch: float
    """The standard deviation of a relative change in the curve's depth."""
    reshape_renewal: float
    new_curve_rate: float
    new_curve_renewal: float
    least_waves: float
    """New waves have at least this share of the cubic's variance, even on a smooth curve."""
    size_memory: float
    """In steps: how quickly the prior of a new curve follows the size of the present one."""

    # The filter
    persistence: float
    """Velocity and trend fade over this many steps."""
    settling: float
    lingering: float
    """How many steps a change keeps a belief of its own: when certain, and when doubtful."""

    # Learning the rates
    rate_prior: float
    shared_prior: float
    """How many changes the first guesses are worth: that of one rate, and that of their sum."""
    rate_evidence: float
    """The share of changes that are clear enough to count."""
    rate_memory: float
    """In steps."""
    least_rate: float
    most_rate: float
    """The bounds of a rate, as multiples of its first guess."""

    # Changes of one hill alone
    height_memory: float
    """In steps: the span of the average that a move of the peak's height is measured from."""
    local_share: float
    """How much variance such a move adds to the challenger, at first."""
    local_pace: float
    """The learning rate of that share."""

    # Noise
    noise_memory: float
    tail_memory: float
    """In rewards: the spans over which the variance and the tails are measured."""
    least_threshold: float
    """Errors within this many standard deviations are never cut."""
    normal_degrees: float
    """Even normal noise is scored as a Student's t, with these degrees of freedom."""

    # The opening
    smooth_waves: float
    rough_waves: float
    """The size of the waves as a share of the cubic's, in a smooth curve and in a rough one."""
    first_curvature: float
    """The curve is expected to fall away by this many standard deviations of the noise."""

    # Probes
    payback: float
    """The number of steps in which what a probe tells should repay its cost."""
    optimism: float
    most_optimism: float
    bold_optimism: float
    """In standard deviations: when probes just repay, at most, and for a few decisions."""
    bold_share: float
    """The share of those decisions."""
    challenger_share: float
    """The share of decisions that go to a challenger as high as the peak."""

    def __init__(self, values: Mapping[str, float] = FITTED) -> None:
        for name in self.fields:
            setattr(self, name, values[name])
