"""Hierarchical Bayes (Section 2.3): the posterior of the scale, and a short quadrature for it."""

from dataclasses import dataclass, field

import numpy as np
from scipy import special

from credsets.inputs import Floats, read_number
from credsets.scale.criteria import check_reach, likelihood
from credsets.scale.search import HIGHEST, Search
from credsets.scale.table import STEP, Terms
from credsets.sequence.compression import gauss_rule
from credsets.sequence.curves import Curves, knots
from credsets.sequence.posterior import ScalePosteriors

# The posterior is followed until −2 log density has risen by this much.
DEPTH = 52.0
# The error allowed in the posterior expectation of a shrinkage factor cλ / (1 + cλ).
QUADRATURE_ERROR = 1e-7


@dataclass(frozen=True)
class InverseGamma:
    """The hyperprior of Section 2.3, with density ∝ c^(−1−shape) exp(−rate / c) within `bounds`.

    Parameters
    ----------
    shape : float, default 1
        The thesis's κ.
    rate : float, optional
        The thesis's λ, in the units of c. The default is the noise variance, with the design
        rescaled to the unit interval. So it follows the units of x and y, and is exactly 1 on
        `grid` with unit noise.

    Examples
    --------
    >>> InverseGamma(shape=2)
    InverseGamma(shape=2.0, rate=None)
    """

    shape: float = 1.0
    rate: float | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "shape", read_number(self.shape, "shape", above=0, below=1e6))
        if self.rate is not None:
            object.__setattr__(self, "rate", read_number(self.rate, "rate", above=0))


@dataclass(frozen=True, eq=False)
class ScalePosterior:
    """The posterior distribution of the scale c.

    Attributes
    ----------
    scales : ndarray
        Ascending values of c that span the posterior.
    density : ndarray
        The density of log c at each.
    hyperprior : InverseGamma
        The hyperprior, with its rate filled in.
    """

    scales: Floats = field(repr=False)
    density: Floats = field(repr=False)
    hyperprior: InverseGamma
    _law: ScalePosteriors = field(repr=False)
    _unit: float = field(repr=False)

    def quantile(self, probability: float) -> float:
        """Return the scale below which the posterior has this probability."""
        probability = read_number(probability, "probability", above=0, below=1)
        return self._unit * self._law.quantile(probability).item()

    def cdf(self, scale: float) -> float:
        """Return the posterior probability that c is below `scale`."""
        return self._law.cdf(read_number(scale, "scale", above=0) / self._unit).item()


def scale_posterior(
    search: Search, variance: float, bounds: tuple[float, float], hyperprior: InverseGamma
) -> tuple[ScalePosterior, Floats, Floats]:
    """Return the posterior of c, and the ratios and weights of a Gauss rule for it."""
    largest = float(search.solver.largest)
    unit, rate = variance / largest, hyperprior.rate or variance * search.solver.unit
    check_reach(rate, variance, search)
    t_rate = np.log(rate / unit)
    high = min(np.log(bounds[1] / unit), HIGHEST)
    low = np.log(max(bounds[0], min(rate, bounds[1]) * 1e-9) / unit)

    def criterion(t: Floats, terms: Terms) -> Floats:
        return likelihood(terms, variance) + 2 * hyperprior.shape * t + 2 * np.exp(t_rate - t)

    valley = search.resolve(criterion, low, high, DEPTH)
    first, last = np.exp(np.clip([valley.t[0] - STEP, valley.t[-1] + STEP], low, high))
    t = knots((first, last), STEP / 2)
    energy = criterion(t, valley.table.at(t)) / 2
    law = ScalePosteriors.from_energy(Curves(t, energy[None] - energy.min()))
    nodes, masses = (part.T for part in law.rule)
    density = 2 * law.heights / (law.high - law.low)
    used = InverseGamma(hyperprior.shape, rate)
    posterior = ScalePosterior(unit * np.exp(nodes.ravel()), density.T.ravel(), used, law, unit)
    points, weights = shortest_rule(nodes.ravel(), masses.ravel())
    return posterior, np.exp(points) / largest, weights


def shortest_rule(t: Floats, masses: Floats) -> tuple[Floats, Floats]:
    """Return the shortest Gauss rule that integrates the shrinkage factors as `masses` do.

    Every posterior mean and variance is a combination of those factors, and each node of the rule
    costs one pass of the smoother.
    """
    offsets = np.arange(t[0] - 3, t[-1] + 3, 0.5)
    exact = masses @ special.expit(t[:, None] - offsets)
    for order in range(1, len(t)):
        points, weights = gauss_rule(t, masses, order)
        error = np.abs(weights @ special.expit(points[:, None] - offsets) - exact).max()
        if error < QUADRATURE_ERROR:
            return points, weights
    return t, masses
