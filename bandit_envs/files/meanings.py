"""Columns that change what a table's rows mean, and so must not be passed over."""

import numpy as np

from bandit_envs.arrays import Floats
from bandit_envs.files.column import Column
from bandit_envs.files.layout import key

COUNTS = {"impressions", "visits", "visitors", "sessions", "users", "views", "pageviews", "trials"}
COUNTS |= {"exposures", "recipients", "sends", "sent", "shows", "pulls", "count", "n", "traffic"}
"""What the number of visits behind a row is called."""


def counts_visits(column: Column) -> bool:
    """Whether its name and values say that a row stands for many visits."""
    return key(column.name) in COUNTS and bool((column.glance() > 1).any())


def divides(column: Column, times: Floats) -> bool:
    """Whether the rows are several series side by side, with this column telling them apart.

    That is so if most times have one row for each of its values, and none has two.
    """
    label, (moments, moment) = column.codes(), np.unique(times, return_inverse=True)
    labels = int(label.max(initial=0)) + 1
    is_full = len(times) > 0.7 * labels * len(moments) and min(labels, len(moments)) > 1
    return is_full and len(np.unique(moment * labels + label)) == len(times)
