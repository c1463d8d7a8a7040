"""What a sales table leaves unsaid. Arrays are periods by products, with NaN for no row."""

import numpy as np

from bandit_envs.arrays import Bools, Floats, Ints

BUSY = 5
"""A shop that usually has so many rows in a period was closed in one without any."""
SILENT_DAYS = 28
STRAY = 5
PROMOTION_CUT, PROMOTION_DAYS = 0.12, 28


def forward(values: Floats) -> Floats:
    """Each gap takes the last value before it."""
    filled = values.copy()
    for row in np.flatnonzero(np.isnan(values[1:]).any(axis=1)) + 1:
        np.copyto(filled[row], filled[row - 1], where=np.isnan(filled[row]))
    return filled


def carried(values: Floats) -> Floats:
    """Likewise, and a gap at the start takes the first value."""
    filled = forward(values)
    first = values[np.isnan(values).argmin(axis=0), np.arange(values.shape[1])]
    np.copyto(filled, first, where=np.isnan(filled))
    return filled


def between(promo: Floats) -> Floats:
    """A gap is in a promotion if the periods on both sides are."""
    return np.nan_to_num(np.minimum(forward(promo), forward(promo[::-1])[::-1]), copy=False)


def discontinued(recorded: Bools, last_seen: Ints, period: int) -> Bools:
    """By product: whether it has been silent for long, also by its own standards."""
    silent = len(recorded) - 1 - last_seen
    usual_gap = (last_seen - recorded.argmax(axis=0) + 1) / np.maximum(recorded.sum(axis=0), 1)
    return (silent * period > SILENT_DAYS) & (silent > 6 * usual_gap)


def unwritten_zeros(units: Floats, recorded: Bools, end: Ints) -> Bools:
    """The periods without a row in which a product was on sale, and nobody bought it.

    That is how to read a table with many rows of one unit and next to none of zero, for the
    products that have such rows. Otherwise a missing row is only missing.
    """
    ones, rows = (units == 1).sum(axis=0), recorded.sum(axis=1)
    if (units == 0).sum() >= 0.05 * ones.sum():
        return np.zeros_like(recorded)
    is_slow = ones > 0.1 * recorded.sum(axis=0)
    was_open = (rows > 0) | (rows.mean() < BUSY)
    period = np.arange(len(units))[:, None]
    on_sale = (period > recorded.argmax(axis=0)) & (period <= end)
    return ~recorded & on_sale & is_slow & was_open[:, None]


def unknown_prices(price: Floats, zeros: Bools, reach: int = 14) -> Bools | None:
    """Where prices change too often to tell what they were in the periods without a row."""
    if not zeros.any():
        return None
    unknown = zeros & (np.abs(forward(price) - forward(price[::-1])[::-1]) > 0)
    # Count each gap once, as one change of price hides one stretch however long it is.
    unknown[1:] &= ~zeros[:-1]
    counts, period = unknown.cumsum(axis=0, dtype=np.int32), np.arange(len(price))
    near = counts[np.minimum(period + reach, period[-1])] - counts[np.maximum(period - reach, 0)]
    return near >= 3 if near.max() >= 3 else None


def unflagged_promotions(price: Floats, period: int) -> Floats:
    """Read backwards too, since a table may start during one."""
    return np.maximum(brief_cuts(price, period), brief_cuts(price[::-1], period)[::-1])


def brief_cuts(price: Floats, period: int) -> Floats:
    """1 during a deep cut from a steady price that is soon taken back, or may yet be."""
    promo = np.zeros_like(price)
    cut = price[1:] < (1 - PROMOTION_CUT) * price[:-1]
    cut[1:] &= np.abs(price[1:-1] / price[:-2] - 1) < 0.02
    start, product = np.nonzero(cut)
    ahead = start[:, None] + np.arange(1, max(PROMOTION_DAYS // period, 2) + 2)
    rows, columns = np.minimum(ahead, len(price) - 1), product[:, None]
    low = price[rows, columns] < (1 - PROMOTION_CUT) * price[start, product][:, None]
    during = np.logical_and.accumulate(low & (ahead < len(price)), axis=1)
    during &= ~during[:, -1:]
    promo[rows[during], np.broadcast_to(columns, rows.shape)[during]] = 1
    return promo


def stray_prices(price: Floats) -> Bools:
    """Rare prices far from a product's median, such as a slipped decimal mark or a giveaway."""
    ratio = price / np.median(price, axis=0)
    far = (ratio > STRAY) | (ratio < 1 / STRAY)
    return far & (far.mean(axis=0) < 0.1)
