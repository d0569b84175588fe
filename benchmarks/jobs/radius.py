"""The 95% radius on the thesis's grid. The error is in probability, by Imhof's integral."""

import numpy as np
from scipy import integrate, optimize

import credsets as cs
from benchmarks.harness import Contender, Job, Measurement, measure

N, SCALE, LEVEL = 1000, 1.0, 0.95
PRODUCTS = SCALE * cs.sequence.brownian_eigenvalues(N)
WEIGHTS = PRODUCTS / (1 + PRODUCTS)


def error(radius: float) -> float:
    def integrand(u: float) -> float:
        angle = np.arctan(WEIGHTS * u).sum() - radius**2 * u
        return np.sin(angle / 2) * np.exp(-np.log1p((WEIGHTS * u) ** 2).sum() / 4) / u

    tail = integrate.quad(integrand, 0, 40, epsabs=1e-13, epsrel=0, limit=2000)[0]
    return abs(0.5 - tail / np.pi - LEVEL)


def ours() -> Measurement:
    return measure(lambda: cs.sequence.brownian_radius(N, SCALE, LEVEL), error)


def peer() -> Measurement:
    import gx2

    ones, mean, sd = np.ones(N, int), WEIGHTS.sum(), np.sqrt(2 * WEIGHTS @ WEIGHTS)

    def excess(square: float) -> float:
        return gx2.cdf(square, WEIGHTS, ones, 0 * ones, 0, 0, method="imhof") - LEVEL

    return measure(lambda: np.sqrt(optimize.brentq(excess, mean, mean + 4 * sd, xtol=1e-8)), error)


JOBS = [
    Job("Radius, n = 1e3", Contender("ours", ours), Contender("gx2", peer), 100, most_error=1e-8),
]
