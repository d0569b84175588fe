"""Choose the scale and the regularity by restricted likelihood, and as many levels as matter."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import optimize

from ...inputs import Floats
from .basis import MOST_LEVELS, Basis
from .model import Model, Sample, Slopes

# The range of count * scale / noise variance. Below it the fit is a line; above it, rounding in
# the normal equations would show in the fourth digit of the sd.
LEAST_SIGNAL, MOST_SIGNAL = 1e-6, 1e12
LEAST_REGULARITY = 0.25
FIRST_LEVELS = 6
# Pairs of that signal and a regularity. The search sets out from the most likely.
STARTS = ((1e4, 0.25), (1e1, 1.0), (1e3, 1.5), (1e5, 2.0), (1e7, 1.0), (1e9, 3.0))
# A level is idle once the data could move none of its coefficients by this share of the way.
IDLE = 0.01
# Neighbouring residuals that agree by this many standard errors show detail that was missed.
MISSED = 4.0


@dataclass(frozen=True)
class Tuned:
    """A model, with its scale over the noise variance and its regularity."""

    model: Model
    ratio: float
    regularity: float


def tune(
    sample: Sample, wavelet: str, ratio: float | None, regularity: float | None, levels: int | None
) -> Tuned:
    """Choose whichever of the last three arguments are None."""
    if levels is not None:
        return _most_likely(Model(sample, Basis(wavelet, levels)), ratio, regularity)
    # At this depth there are over two functions to the typical gap between points.
    deepest = max(FIRST_LEVELS, 1 + int(np.ceil(-np.log2(np.median(np.diff(sample.t))))))
    levels, tuned = FIRST_LEVELS, None
    while True:
        tuned = _most_likely(Model(sample, Basis(wavelet, levels)), ratio, regularity, tuned)
        wanted = _levels_wanted(tuned, deepest)
        if wanted == levels:
            return tuned
        if levels == MOST_LEVELS:
            raise ValueError(
                f"the curve has detail finer than 2**-{MOST_LEVELS} of the range of x; "
                "fit distant groups of points apart"
            )
        levels = min(wanted, MOST_LEVELS)


def _most_likely(
    model: Model, ratio: float | None, regularity: float | None, last: Tuned | None = None
) -> Tuned:
    if ratio is not None and regularity is not None:
        return Tuned(model, ratio, regularity)
    ratios = np.array([LEAST_SIGNAL, MOST_SIGNAL]) / model.sample.count
    vanishing_moments = (model.basis.width + 1) / 2
    bounds = np.array(
        [
            np.log(ratios if ratio is None else [ratio, ratio]),
            [LEAST_REGULARITY, vanishing_moments] if regularity is None else [regularity] * 2,
        ]
    )

    @lru_cache(maxsize=2)
    def deviance(log_ratio: float, regularity: float) -> tuple[float, Slopes]:
        return model.deviance(np.exp(log_ratio), regularity)

    # The likelihood is flat towards a scale of zero, and a search that starts there stays there.
    starts = [(np.log(signal / model.sample.count), r) for signal, r in STARTS]
    if last is not None:
        starts = [starts[0], (np.log(last.ratio), last.regularity)]
    start = min(np.clip(starts, *bounds.T), key=lambda point: deviance(*point)[0])
    # Search in coordinates in which the Hessian is about the identity.
    free = np.eye(2)[:, bounds[:, 0] < bounds[:, 1]]
    hessian = free.T @ (deviance(*start)[1]()[1] + 0.1 * np.eye(2)) @ free
    axes = free @ np.linalg.inv(np.linalg.cholesky(hessian)).T

    def at(z: Floats) -> Floats:
        return np.clip(start + axes @ z, *bounds.T)

    best = optimize.minimize(
        lambda z: deviance(*at(z))[0],
        np.zeros(len(hessian)),
        jac=lambda z: deviance(*at(z))[1]()[0] @ axes,
        method="SLSQP",
        constraints=optimize.LinearConstraint(free.T @ axes, *((bounds.T - start) @ free)),
        options={"ftol": 1e-3},
    )
    log_ratio, regularity = at(best.x)
    return Tuned(model, ratio or float(np.exp(log_ratio)), float(regularity))


def _levels_wanted(tuned: Tuned, deepest: int) -> int:
    sample, basis = tuned.model.sample, tuned.model.basis
    variances = tuned.ratio * Basis(basis.wavelet, deepest).variances(tuned.regularity)[0][2:]
    for level in range(basis.levels, deepest):
        cells = np.floor(sample.t * 2.0**level)
        heaviest = np.add.reduceat(sample.weights, np.flatnonzero(np.diff(cells, prepend=-1))).max()
        if variances[level] * 2.0**level * heaviest < IDLE:
            break
    else:
        return deepest
    if level > basis.levels:
        return min(level, basis.levels + 3)
    mean = tuned.model.moments(tuned.ratio, tuned.regularity, sample.t)[0]
    residuals = np.sqrt(sample.weights) * (sample.y - mean)
    products = residuals[1:] * residuals[:-1]
    missed = products.sum() > MISSED * np.linalg.norm(products)
    return min(level + 2, deepest) if missed else level
