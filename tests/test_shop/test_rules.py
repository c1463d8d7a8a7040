"""A shop's rules hold exactly, and yield in a fixed order."""

import itertools

import numpy as np
import pytest

from driftbandits.pricing.rules import Limits, Rules, coins_of


def ruled(wanted, last, cost, low=np.nan, high=np.nan, **rules):
    limits = Limits(*(np.atleast_1d(np.array(x, float)) for x in (last, cost, low, high)))
    rules = Rules(**{"max_change": 0.1, "ending": None, "min_margin": 0} | rules)
    return rules.apply(np.atleast_1d(np.array(wanted, float)), limits, coins_of(limits.last))


@pytest.mark.parametrize(
    ("step", "ending", "margin"),
    list(itertools.product([0, 0.03, 0.1, 1], [None, 0, 0.49, 0.99], [0, 0.15, "15%"])),
)
def test_a_rule_yields_only_where_no_price_keeps_it_and_the_earlier_ones(step, ending, margin):
    rng, n = np.random.default_rng(0), 1500
    last = np.exp(rng.uniform(-2, 3, n)).round(2)
    cost, low, high, wanted = (last * rng.lognormal(m, 0.3, n) for m in (-0.4, -0.3, 0.3, 0))
    low, high = np.sort([low, high], axis=0).round(2)
    cost[::2], low[::3], high[::4] = cost[::2].round(2), np.nan, np.nan
    price, _, broken = ruled(
        wanted, last, cost, low, high, max_change=step, ending=ending, min_margin=margin
    )
    floor = cost * 1.15 if margin == "15%" else cost + margin
    assert (price >= floor).all()
    assert not (price < low).any()
    assert ((price > high) == broken["high"]).all()
    assert (floor >= high)[broken["high"]].all()

    bottom, top = np.fmax(floor, low), np.where(broken["high"], floor, np.nan_to_num(high, nan=1e9))
    kept = ~broken["max_change"]
    assert (np.abs(price / last - 1) <= step)[kept].all()
    assert ((last * (1 - step) <= price) & (price <= last * (1 + step)))[kept].all()
    in_reach = (bottom < last * (1 + step) - 1e-9) & (top > last * (1 - step) + 1e-9)
    assert kept[in_reach].all()

    if ending is not None:
        has_ending = np.round(price * 1e6) % 1e6 == round(ending * 1e6)
        assert has_ending[~broken["ending"]].all()
        rungs = (np.arange(80) + ending).round(2)[:, None]
        fits = (rungs > bottom + 1e-9) & (rungs < top) & (np.abs(rungs / last - 1) < step - 1e-9)
        assert has_ending[fits.any(axis=0)].all()


@pytest.mark.parametrize(
    ("case", "price", "rule", "yielded"),
    [
        ({"wanted": 10.234}, 10.23, "", []),
        ({"wanted": 20}, 10.99, "max_change", []),
        ({"wanted": 20, "max_change": None}, 20, "", []),
        ({"wanted": 10.2, "ending": 0.99}, 9.99, "ending", []),
        ({"wanted": 8, "low": 9.5}, 9.5, "low", []),
        ({"wanted": 9, "cost": 8, "min_margin": "20%"}, 9.61, "min_margin", []),
        ({"wanted": 9, "cost": 8, "min_margin": 1.505}, 9.51, "min_margin", []),
        ({"wanted": 15, "cost": 12}, 12, "min_margin", ["max_change"]),
        ({"wanted": 15, "cost": 12, "ending": 0.99}, 12.99, "min_margin", ["max_change"]),
        ({"wanted": 11, "cost": 10.5, "high": 10.2}, 10.5, "min_margin", ["high"]),
        ({"wanted": 6, "high": 7, "ending": 0.99}, 6.99, "high", ["max_change"]),
        ({"wanted": 2.6, "last": 2.5, "cost": 1, "ending": 0.99}, 2.6, "", ["ending"]),
        ({"wanted": 1234.4, "last": 1200}, 1234, "", []),
        ({"wanted": 0.012_64, "last": 0.0123, "cost": 0}, 0.0126, "", []),
    ],
)
def test_cases_worked_by_hand(case, price, rule, yielded):
    ruling = ruled(**{"last": 10, "cost": 5} | case)
    assert (ruling.price.item(), ruling.rule.item()) == (price, rule)
    assert [name for name, broken in ruling.broken.items() if broken] == yielded


@pytest.mark.parametrize(
    "rule", [{"max_change": 10}, {"min_margin": "a lot"}, {"min_margin": -1}, {"ending": 99}]
)
def test_a_rule_that_cannot_be_meant_is_refused(rule):
    with pytest.raises(ValueError, match=next(iter(rule))):
        ruled(1, 1, 1, **rule)
