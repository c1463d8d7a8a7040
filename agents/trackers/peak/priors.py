"""What the tracker assumes before any reward, and how boldly it probes."""

from collections.abc import Mapping

from agents.compiled import Struct
from agents.trackers.peak.fitted import FITTED


class Priors(Struct):
    """Every fitted number. Compiled code reads them as it runs, so a search compiles only once.

    Distances are in halves of the price range, rates are first guesses per step, and memories are
    in steps. A size is about how far the curve falls from its top.
    """

    # The curve
    linear_variance: float
    cubic_variance: float
    """Of the weights of x and of x³, relative to that of x²."""
    wave_decay: float
    """A wave's variance falls as this power of its frequency."""
    smooth_waves: float
    rough_waves: float
    """The size of the waves as a share of the cubic's, in a smooth curve and in a rough one."""
    first_curvature: float
    """How far the curve is expected to bend downwards, in sizes."""
    size_decay: float
    """The prior chance of a size, in standard deviations of the noise, falls as this power."""
    size_memory: float
    """How quickly the prior of a new curve follows the size of the present one."""
    least_waves: float
    """New waves have at least this share of the cubic's variance, even on a smooth curve."""

    # Changes; `Change` says what their sizes measure
    slow_rate: float
    slow_speed: float
    fast_rate: float
    fast_speed: float
    """Of glides, to each side."""
    speed_spread: float
    """The standard deviation of a glide's speed, as a share of its mean."""
    wander: float
    """The standard deviation of the peak's random walk, over the mean time between slow glides."""
    halt_rate: float
    jump_rate: float
    jump_size: float
    jump_stretch: float
    jump_renewal: float
    step_rate: float
    step_size: float
    trend_rate: float
    trend_size: float
    trend_kept: float
    """The share of the old trend that outlives a new one."""
    step_volatility: float
    trend_volatility: float
    """The variances of a step and of a new trend grow by these multiples of the volatility."""
    reshape_rate: float
    reshape_stretch: float
    reshape_renewal: float
    new_curve_rate: float
    new_curve_renewal: float
    persistence: float
    """Velocity and trend fade over this many steps."""
    settling: float
    lingering: float
    """How many steps a change keeps a belief of its own: when certain, and when doubtful."""
    level_diffusion: float
    least_diffusion: float
    """The level is also a random walk, with this share of the variance of its recent moves, less
    this share of that of the noise."""
    sparse_share: float
    sparse_calm: float
    """Where a smaller share of the steps are sales, time slows by this power of the ratio."""
    sparse_wander: float
    """The peak then wanders by this much a step, since rare sales could show no single change."""

    # Learning the rates
    rate_prior: float
    shared_prior: float
    """How many changes the first guesses are worth: that of one rate, and that of their sum."""
    level_sharing: float
    """How much a change of the level counts towards that sum."""
    rate_evidence: float
    """The share of changes that are clear enough to count."""
    rate_memory: float
    least_rate: float
    most_rate: float
    most_level_rate: float
    """The bounds of a rate, as multiples of its first guess. The last is for the level's."""
    restless_level: float
    """The level's diffusion, as a share of the noise, at which `most_rate` is halved."""

    # What goes with a rise of the peak by one size
    coupling_mean: float
    coupling_sd: float
    coupling_memory: float
    """The prior of the move sideways, and the span in which it may change by as much again."""
    rise_memory: float
    """The height is averaged over this span, so that noise does not move the peak."""
    leap: float
    leap_prior: float
    """A quicker rise than `leap` sizes moves no peak. So many leaps halve what other rises move."""
    scaling_mean: float
    scaling_sd: float
    scaling_noise: float
    """The prior of the share by which the curve deepens, and how that varies from rise to rise."""
    height_memory: float
    local_share: float
    local_pace: float
    """A move from the average height over this span adds this much variance to the challenger, at
    first; and the learning rate of that share."""

    # The shared level
    baseline_margin: float
    baseline_evidence: float
    """Another predictor takes over when its lead, less this margin a step, reaches this much."""
    season_gain: float

    # Noise
    noise_memory: float
    tail_memory: float
    ratio_memory: float
    """For the common variance, for the tails, and for the variance at each price."""
    ratio_prior: float
    ratio_threshold: float
    """How many rewards the guess is worth that the noise is the same at all prices, and how many
    standard errors of a difference are put down to chance."""
    least_threshold: float
    """Errors within this many standard deviations are never outliers."""
    normal_degrees: float
    """Even normal noise is scored as a Student's t, with these degrees of freedom."""

    # Probes
    first_reach: float
    second_reach: float
    """How far from the middle the first two prices lie, and how far the third."""
    payback: float
    """The number of steps in which what a probe tells should repay its cost."""
    optimism: float
    most_optimism: float
    opening_optimism: float
    bold_optimism: float
    """In standard deviations: when probes just repay; at most; at least, in the opening; and for
    a `bold_share` of the decisions."""
    bold_share: float
    stretched_share: float
    stretched_loss: float
    stretched_reach: float
    """This share of probes are stretched until they lose so many standard deviations of the noise,
    or reach so far. They find steps in the curve that shorter probes would miss."""
    challenger_share: float
    patrol_share: float
    """The share of decisions for a challenger that may be as high as the peak, and for a
    prominent hill that is known to be lower."""
    neighbour_share: float
    neighbour_decay: float
    neighbour_locality: float
    """For a challenger on the same hill: its share, the power of 1 + z² that this is divided by,
    and a factor on `local_share`."""
    search_share: float
    """The share that looks for buyers all over the range when there seem to be none."""

    uncertainty_scale: float
    """What the filter's own standard deviation of the best price must be multiplied by."""

    def __init__(self, values: Mapping[str, float] = FITTED) -> None:
        for name in self.fields:
            setattr(self, name, values[name])
