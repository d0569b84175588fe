"""Priors given by a covariance function, at any design of up to 4096 points."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from credsets.inputs import Data, Floats, read_count, read_flag
from credsets.solvers.dense import DenseSolver


@dataclass(frozen=True)
class CovarianceFunction:
    """The Gaussian process with a covariance function of your own. A fit costs O(n^3).

    Parameters
    ----------
    function
        ``function(s, t)`` is the covariance at unit scale. It is called with arrays that broadcast
        against each other; if x has several columns, they lie along the last axis. Dates arrive as
        days since the earliest.
    flat_degree
        Polynomials up to this degree are added with a flat prior: by default a constant level.
        With None the process has mean zero, as in the thesis.
    m
        The exponent in the interval I_n that `coverage` searches.

    Notes
    -----
    For the default hyperprior of `fit`, c = 1 stands for as much total prior variance as Brownian
    motion has on the thesis's grid. So a constant factor in `function` does not change the curve.

    Examples
    --------
    >>> bridge = CovarianceFunction(lambda s, t: np.minimum(s, t) - s * t, flat_degree=None)
    >>> bridge.covariance(np.array([0.25, 0.5]))
    array([[0.1875, 0.125 ],
           [0.125 , 0.25  ]])
    """

    function: Callable[[Floats, Floats], ArrayLike]
    flat_degree: int | None = 0
    m: float = 2
    dimension = None

    def __post_init__(self) -> None:
        if not callable(self.function):
            raise TypeError(f"function must be callable, not {self.function!r}")
        if self.flat_degree is not None:
            read_count(self.flat_degree, "flat_degree")

    def covariance(self, x: Floats) -> Floats:
        """Return the dense matrix U_n at x."""
        return self._between(x, x)

    def flat_basis(self, x: Floats) -> Floats:
        """Return the polynomials with a flat prior at x, one a column."""
        return _polynomials(x, self.flat_degree, x)

    def solver(self, data: Data) -> DenseSolver:
        """Bind the prior to data."""
        observed = data.x[data.weights > 0]
        solver = DenseSolver(data, self._between, partial(_polynomials, observed, self.flat_degree))
        # The function's size is arbitrary, so measure it against Brownian motion on the grid.
        n = data.count
        brownian_trace = (n * (n + 1) / 2 if solver.flat == 0 else (n * n - 1) / 6) / (n + 0.5)
        solver.unit = brownian_trace / solver.trace
        return solver

    def _between(self, s: Floats, t: Floats) -> Floats:
        if not (len(s) and len(t)):
            return np.empty((len(s), len(t)))
        matrix = np.asarray(self.function(s[:, None], t[None, :]), float)
        if matrix.shape != (len(s), len(t)):
            raise ValueError(
                f"function must give one covariance for each pair of points, an array of shape "
                f"{(len(s), len(t))}, but gave {matrix.shape}"
            )
        if not np.isfinite(matrix).all():
            i, j = np.argwhere(~np.isfinite(matrix))[0]
            raise ValueError(f"function is not finite at s = {s[i]}, t = {t[j]}")
        return matrix


@dataclass(frozen=True)
class FoldedBrownianMotion:
    """Brownian motion integrated `folds` times, whose posterior mean is a smoothing spline.

    The spline has degree 2 folds + 1. A fit costs O(n^3); for no fold or one, `BrownianMotion` and
    `IntegratedBrownianMotion` give the same in O(n).

    Parameters
    ----------
    folds
        The number of integrations, k. The eigenvalues decay with the power m = 2k + 2.
    pinned
        Whether the process and its k derivatives are zero at x = 0, as in the thesis. Otherwise
        they have a flat prior.

    Examples
    --------
    >>> 20 * FoldedBrownianMotion(2, pinned=True).covariance(np.array([1.0]))
    array([[1.]])
    """

    folds: int = 2
    pinned: bool = False
    dimension = 1

    def __post_init__(self) -> None:
        read_count(self.folds, "folds")
        read_flag(self.pinned, "pinned")

    @property
    def m(self) -> int:
        """The exponent in (2.12)."""
        return 2 * self.folds + 2

    def covariance(self, x: Floats) -> Floats:
        """Return the dense matrix U_n at x."""
        return self._between(self._origin(x), x, x)

    def flat_basis(self, x: Floats) -> Floats:
        """Return the polynomials with a flat prior at x, one a column."""
        return _polynomials(x, None if self.pinned else self.folds, x)

    def solver(self, data: Data) -> DenseSolver:
        """Bind the prior to data."""
        observed = data.x[data.weights > 0]
        reach = np.abs(observed - self._origin(observed)).max()
        if reach and abs(np.log10(reach)) * (self.m - 1) > 140:
            raise ValueError(f"x to the power {self.m - 1} is beyond double precision; rescale x")
        flat_basis = partial(_polynomials, observed, None if self.pinned else self.folds)
        solver = DenseSolver(data, partial(self._between, self._origin(observed)), flat_basis)
        n = data.count
        spacing = np.abs(observed).max() / n if self.pinned else np.ptp(observed) / (n - 1)
        solver.unit = float(spacing * (n + 0.5)) ** (1 - self.m)
        return solver

    def _origin(self, x: Floats) -> float:
        # Under a flat start any origin gives the same posterior; the middle loses fewest digits.
        return 0.0 if self.pinned else float(x.min() + x.max()) / 2

    def _between(self, origin: float, s: Floats, t: Floats) -> Floats:
        """Integrate (s - u)^k (t - u)^k / k!² over the stretch from the origin that both share."""
        k, a, b = self.folds, s[:, None] - origin, t[None, :] - origin
        shared = np.where((a > 0) == (b > 0), np.minimum(np.abs(a), np.abs(b)), 0)
        gap = np.abs(a - b)
        terms = (math.comb(k, i) / (k + i + 1) * gap ** (k - i) * shared**i for i in range(k + 1))
        return shared ** (k + 1) * sum(terms) / math.factorial(k) ** 2


def _polynomials(design: Floats, degree: int | None, x: Floats) -> Floats:
    """Return the monomials up to a degree at x, in coordinates that map the design to [-1, 1]."""
    if degree is None:
        return np.empty((len(x), 0))
    low, high = np.atleast_1d(design.min(axis=0), design.max(axis=0))
    u = (2 * x.reshape(len(x), low.size) - low - high) / np.where(high > low, high - low, 1)
    monomials = [
        u[:, list(factors)].prod(axis=1)
        for order in range(degree + 1)
        for factors in itertools.combinations_with_replacement(range(low.size), order)
    ]
    return np.column_stack(monomials)
