"""The wavelet posterior against dense algebra, and against thresholding.

Dense algebra solves the very same model, and is handed its design matrix for nothing. Thresholding
is only a yardstick: it gives no standard deviation, and treats the sorted points as equally spaced.
"""

import numpy as np
import pywt
from scipy import linalg

import credsets as cs
from benchmarks.harness import Contender, Job, Measurement, measure
from benchmarks.problems import NOISE_SD, problem
from benchmarks.reference import Floats
from credsets.smoothers.wavelets.basis import GROUPS, Basis

REGULARITY, LEVELS = 1.0, 10


def fixed(n: int) -> Measurement:
    data = problem(n)

    def run() -> Floats:
        return cs.wavelet_posterior(
            data.x, data.y, regularity=REGULARITY, scale=1, noise_sd=NOISE_SD, levels=LEVELS
        ).mean

    return measure(run, data.error)


def tuned(n: int, kind: str = "smooth") -> Measurement:
    data = problem(n, kind)
    return measure(lambda: cs.wavelet_posterior(data.x, data.y).mean, data.error)


def dense(n: int) -> Measurement:
    """Solve for the coefficients, which are fewer than the points, by one Cholesky factor."""
    data, basis = problem(n), Basis("sym4", LEVELS)
    t = (data.x - data.x[0]) / np.ptp(data.x)
    labels = basis.labels(t)
    design = basis.evaluate(t, labels)
    penalty = np.diag(NOISE_SD**2 / basis.variances(REGULARITY)[0][labels % GROUPS])

    def run() -> tuple[Floats, Floats]:
        lower = linalg.cholesky(design.T @ design + penalty, lower=True)
        whitened = linalg.solve_triangular(lower, design.T, lower=True)
        return (whitened @ data.y) @ whitened, NOISE_SD * np.linalg.norm(whitened, axis=0)

    return measure(run, lambda moments: data.error(moments[0]))


def thresholded(n: int, kind: str = "smooth") -> Measurement:
    """Hard thresholding at the universal level, with the noise level known."""
    data = problem(n, kind)

    def run() -> Floats:
        coarse, *details = pywt.wavedec(data.y, "sym4")
        kept = [pywt.threshold(d, NOISE_SD * np.sqrt(2 * np.log(n)), "hard") for d in details]
        return pywt.waverec([coarse, *kept], "sym4")[:n]

    return measure(run, data.error)


JOBS = [
    Job(
        "Wavelet posterior, fixed prior, n = 1e4",
        Contender("ours", fixed, (10**4,)),
        Contender("dense Cholesky, same model", dense, (10**4,)),
    ),
    Job(
        "Wavelet posterior, tuned, n = 1e5",
        Contender("ours", tuned, (10**5,)),
        Contender("PyWavelets thresholding", thresholded, (10**5,)),
    ),
    Job(
        "Wavelet posterior, tuned, rough curve, n = 1e4",
        Contender("ours", tuned, (10**4, "rough")),
        Contender("PyWavelets thresholding", thresholded, (10**4, "rough")),
    ),
]
