"""The thesis' tests of significance: Bartlett's for the variances, then Student's or Welch's t."""

import numpy as np
from scipy import stats

from bandit_envs.arrays import Floats
from evaluation import statistics

SAMPLE = 50
"""The thesis' runs for each setting."""


def p_values(first: Floats, second: Floats) -> dict[str, float]:
    """Compare two agents' regrets, given by run.

    The thesis' tests are for independent samples, and our agents share their worlds. So for those
    tests the first agent gives its first 50 runs and the second its next 50, or half each of what
    there is. `paired` uses every world that both played.
    """
    shared = min(len(first), len(second))
    size = min(shared // 2, SAMPLE)
    found = dict.fromkeys(("bartlett", "student", "welch"), np.nan)
    if size >= 2:
        a, b = first[:size], second[size : 2 * size]
        found = {
            "bartlett": stats.bartlett(a, b).pvalue,
            "student": stats.ttest_ind(a, b).pvalue,
            "welch": stats.ttest_ind(a, b, equal_var=False).pvalue,
        }
    return found | {"paired": statistics.paired_p_value(first[:shared] - second[:shared])}
