"""A million points with near ties, against 90-digit arithmetic at the fitted scale.

The error is the larger of the mean's, relative to its largest value, and a hundredth of the sd's,
relative at each point. So 1e-9 stands for 1e-9 in the mean and 1e-7 in the sd.
"""

import numpy as np

import credsets as cs
from benchmarks.harness import Contender, Job, Measurement, measure
from benchmarks.reference import smooth

N = 10**6


def near_ties(integrated: bool) -> Measurement:
    rng = np.random.default_rng(0)
    x = np.repeat(rng.random(N // 2), 2) + 10 ** rng.uniform(-17, -8, N)
    y = np.sin(9 * x) + 0.3 * rng.standard_normal(N)
    prior = cs.IntegratedBrownianMotion() if integrated else cs.BrownianMotion()

    def error(fit: cs.Fit) -> float:
        exact = smooth(x, y, fit.noise_sd, fit.scale, integrated=integrated)
        in_mean = np.abs(fit.mean - exact.mean).max() / np.abs(exact.mean).max()
        return max(in_mean, np.abs(fit.sd / exact.sd - 1).max() / 100)

    return measure(lambda: cs.fit(x, y, prior=prior), error)


JOBS = [
    Job(f"Near ties, {name}, n = 1e6", Contender("ours", near_ties, (flag,)), most_error=1e-9)
    for name, flag in [("Brownian", False), ("integrated", True)]
]
