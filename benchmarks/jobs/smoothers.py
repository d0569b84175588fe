"""Local fits at every one of 1e5 unsorted points.

Both sides use about 1% of the points for each fit. lowess takes the nearest ones with tricube
weights, and gives no standard deviation; its time grows with that share, and ours does not.
It has no pointwise choice of bandwidth, so for Lepski's method it is only a yardstick.
"""

import credsets as cs
from benchmarks.harness import Contender, Job, Measurement, measure
from benchmarks.problems import problem

N = 10**5
SHARE = 0.01


def local_linear() -> Measurement:
    data = problem(N, "shuffled")
    return measure(lambda: cs.local_polynomial(data.x, data.y, SHARE / 2).mean, data.error)


def lepski() -> Measurement:
    data = problem(N, "shuffled")
    return measure(lambda: cs.lepski(data.x, data.y).mean, data.error)


def lowess() -> Measurement:
    from statsmodels.nonparametric import smoothers_lowess

    data = problem(N, "shuffled")
    options = {"frac": SHARE, "it": 0, "delta": 0, "return_sorted": False}
    return measure(lambda: smoothers_lowess.lowess(data.y, data.x, **options), data.error)


LOWESS = Contender("statsmodels lowess, one bandwidth", lowess)
JOBS = [
    Job("Local linear, n = 1e5", Contender("ours", local_linear), LOWESS, speedup=100),
    Job("Local quadratic with Lepski's bandwidths, n = 1e5", Contender("ours", lepski), LOWESS),
]
