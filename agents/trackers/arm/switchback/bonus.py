"""What it is worth to compare a challenger with the leader."""

import math

from agents.compiled import jit
from agents.trackers.arm.beta import log
from agents.trackers.arm.switchback.effects import GROSS, STRIKES, Effects


@jit
def bonus(effects: Effects, arm: int, leader: int, waiting: float, now: int) -> float:
    """The worth of knowing their difference better, and of finding that one of them has switched.

    The first is the difference's standard deviation, times a factor that grows with how long the
    knowledge would pay and with how much of it one pull gives. In the second, both the chance of a
    switch and the time that it would pay grow with the time since the last look.
    """
    priors, change = effects.priors, effects.change()
    rate = effects.rate + priors.vigilance / (now + priors.least_horizon)
    variance = effects.variance(arm, now, rate) + effects.variance(leader, now, rate)
    if effects.strikes[arm] == STRIKES - 1:  # One more look tells a change from an odd reward.
        variance += GROSS
    variance /= 1 + priors.pending_weight * waiting * variance
    horizon = priors.least_horizon + priors.horizon_factor * now
    lifetime = 1 / (1 / horizon + change * effects.rate / variance)
    uses = priors.boldness * lifetime * variance / (1 + variance)
    learning = priors.bonus * uses / (1 + uses) * math.sqrt(2 * variance * log(1 + uses))
    unseen = max(now - effects.times[arm], 0) if effects.times[arm] > 0 and waiting == 0 else 0
    visible = change / (change + priors.check_noise)
    return float(learning + priors.check * rate * unseen * unseen * visible * math.sqrt(change))
