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
# Beyond the upper end one level outweighs the next so far that the likelihood has a peak for each.
LEAST_REGULARITY, MOST_REGULARITY = 0.25, 4.0
FIRST_LEVELS = 6
# Pairs of that signal and a regularity. The search sets out from the most likely.
STARTS = ((1e4, 0.25), (1e1, 1.0), (1e3, 1.5), (1e5, 2.0), (1e7, 1.0), (1e9, 3.0), (1e12, 4.0))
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

    def residual_products(self) -> Floats:
        """Return the product of each weighted residual with the next."""
        sample = self.model.sample
        mean = self.model.moments(self.ratio, self.regularity, sample.t)[0]
        residuals = np.sqrt(sample.weights) * (sample.y - mean)
        return residuals[1:] * residuals[:-1]


def shows_detail(products: Floats) -> bool:
    """Whether neighbouring residuals agree by more than chance would have them."""
    return bool(products.sum() > MISSED * np.linalg.norm(products))


def tune(
    sample: Sample, wavelet: str, ratio: float | None, regularity: float | None, levels: int | None
) -> Tuned:
    """Choose whichever of the last three arguments are None."""
    if levels is not None:
        return _most_likely(Model(sample, Basis(wavelet, levels)), ratio, regularity)
    levels, tuned = FIRST_LEVELS, None
    while True:
        tuned = _most_likely(Model(sample, Basis(wavelet, levels)), ratio, regularity, tuned)
        wanted = _levels_wanted(tuned)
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
    smoothest = min((model.basis.width + 1) / 2, MOST_REGULARITY)  # or the vanishing moments
    bounds = np.array(
        [
            np.log(ratios if ratio is None else [ratio, ratio]),
            [LEAST_REGULARITY, smoothest] if regularity is None else [regularity] * 2,
        ]
    )

    @lru_cache(maxsize=2)
    def deviance(log_ratio: float, regularity: float) -> tuple[float, Slopes]:
        return model.deviance(np.exp(log_ratio), regularity)

    # The likelihood is flat towards a scale of zero, and a search that starts there stays there.
    starts = [(np.log(signal / model.sample.count), r) for signal, r in STARTS]
    if last is not None and regularity is None:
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


def _levels_wanted(tuned: Tuned) -> int:
    """Add the levels that the prior expects to matter, or two if the residuals ask for more."""
    sample, basis = tuned.model.sample, tuned.model.basis
    # At these depths there are over two functions to the typical gap, and to the least.
    gaps = np.quantile(np.diff(sample.t), [0.5, 0]).clip(np.finfo(float).eps)
    typical, finest = 1 + np.ceil(-np.log2(gaps)).astype(int)
    variances = tuned.ratio * Basis(basis.wavelet, typical).variances(tuned.regularity)[0][2:]

    def informed(level: int) -> bool:
        cells = np.floor(sample.t * 2.0**level)
        heaviest = np.add.reduceat(sample.weights, np.flatnonzero(np.diff(cells, prepend=-1))).max()
        return variances[level] * 2.0**level * heaviest >= IDLE

    more = sum(map(informed, range(basis.levels, min(basis.levels + 3, typical))))
    if more or basis.levels >= finest:
        return basis.levels + int(more)
    unresolved = np.diff(sample.t) < 2.0 ** (1 - basis.levels)
    return basis.levels + 2 * shows_detail(tuned.residual_products()[unresolved])
