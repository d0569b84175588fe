"""Priors on a regular grid, defined by their eigenvalues and eigenvectors as in (2.18).

The grid is read from x, in any units and row order, and its points count as 1, ..., n. If each is
observed once with equal noise, a fit costs O(n log n). Missing y, repeated x or noise per point
need dense algebra, which takes up to 4096 points. Prediction follows the basis functions between
the points, and up to one step beyond the ends.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from credsets import sequence
from credsets.inputs import Data, Floats, read_number, read_values, refuse
from credsets.solvers.axes import BOUNDARIES, Axis, Vectors, Waves
from credsets.solvers.dense import DenseSolver, require_dense_size
from credsets.solvers.protocol import Solver
from credsets.solvers.transform import GridBasis, Lattice, TransformSolver


class GridPrior(ABC):
    """A prior that is diagonal in a product of bases, one for each axis of a grid."""

    dimension: ClassVar[int] = 1

    @abstractmethod
    def _eigenvalues(self, *shape: int) -> Floats: ...

    def _axis(self, n: int) -> Axis:
        return Waves(n)

    def basis(self, lattice: Lattice) -> GridBasis:
        """Return the eigenvalues and eigenvectors on a grid."""
        axes = tuple(self._axis(n) for n in lattice.shape)
        return GridBasis(lattice, axes, self._eigenvalues(*lattice.shape))

    def covariance(self, x: Floats) -> Floats:
        """Return the dense matrix U_n, on the grid that x spans."""
        return self.basis(Lattice.of(x)).covariance(x, x)

    def flat_basis(self, x: Floats) -> Floats:
        """Return the functions with a flat prior at x, one a column."""
        return self.basis(Lattice.of(x)).flat_basis(x)

    def solver(self, data: Data) -> Solver:
        """Bind the prior to data: by transforms if they are complete, else by dense algebra."""
        lattice, rows = Lattice.of(data.x), len(data.y)
        size = math.prod(lattice.shape)
        once = size == rows and np.bincount(lattice.cells(data.x)).max() == 1
        if once and np.allclose(data.weights, 1, rtol=1e-14, atol=0):
            return TransformSolver(data, self.basis(lattice))
        require_dense_size(max(rows, size), "a grid with missing y, repeated x or unequal noise")
        basis = self.basis(lattice)
        return DenseSolver(data, basis.covariance, basis.flat_basis)


@dataclass(frozen=True)
class PowerSpectrum(GridPrior):
    """The sines (2.16) with eigenvalues delta n / j^m, as in (2.12) and Example 2.6.

    Like Brownian motion, it is zero one step before the first point.

    Examples
    --------
    >>> PowerSpectrum(m=4).covariance(np.array([10.0, 20.0])).round(3)
    array([[0.643, 0.839],
           [0.839, 1.482]])
    """

    m: float = 2
    delta: float = 1.0

    def __post_init__(self) -> None:
        _check_exponent(self.m)
        read_number(self.delta, "delta", above=0)

    def _eigenvalues(self, *shape: int) -> Floats:
        return sequence.power(shape[0], self.m, self.delta).eigenvalues


class GivenSpectrum(GridPrior):
    """The covariance Σ λ_j e_j e_jᵀ of (2.18), at equally spaced points in increasing order.

    Parameters
    ----------
    eigenvalues
        The λ_j, one for each point.
    eigenvectors
        An orthogonal matrix with the e_j as rows; by default the sines (2.16).
    m
        The exponent in the interval I_n that `coverage` searches.
    """

    def __init__(
        self, eigenvalues: ArrayLike, eigenvectors: ArrayLike | None = None, m: float = 2
    ) -> None:
        self.eigenvalues, self.m = read_values(eigenvalues, "eigenvalues"), _check_exponent(m)
        refuse(self.eigenvalues < 0, "eigenvalues", "is negative")
        n = self.eigenvalues.size
        self._basis: Axis = Waves(n)
        if eigenvectors is not None:
            rows = np.array(eigenvectors, float)
            if rows.shape != (n, n) or not np.allclose(rows @ rows.T, np.eye(n), rtol=0, atol=1e-9):
                raise ValueError(f"eigenvectors must be an orthogonal matrix of shape ({n}, {n})")
            self._basis = Vectors(rows)

    def __repr__(self) -> str:
        return f"GivenSpectrum({self.eigenvalues.size} eigenvalues)"

    def _axis(self, n: int) -> Axis:
        return self._basis

    def _eigenvalues(self, *shape: int) -> Floats:
        if shape != self.eigenvalues.shape:
            raise ValueError(f"x has {shape[0]} distinct values, but the prior is a {self!r}")
        return self.eigenvalues


@dataclass(frozen=True)
class Laplacian(GridPrior):
    """The covariance n₊ (-n₊² L)^(-m/2), for the discrete Laplacian L of Example 2.7.

    Here n₊ = n + 1/2, so that the mixed boundary with m = 2 is Brownian motion on the grid.

    Parameters
    ----------
    boundary
        "neumann" for f(0) = f(1) and f(n+1) = f(n), under which the level has a flat prior;
        "dirichlet" for f(0) = f(n+1) = 0; "mixed" for f(0) = 0 and f(n+1) = f(n).
    m
        The exponent in (2.12).

    Examples
    --------
    >>> 3.5 * Laplacian("mixed").covariance(np.arange(3.0))
    array([[1., 1., 1.],
           [1., 2., 2.],
           [1., 2., 3.]])
    """

    boundary: str = "neumann"
    m: float = 2

    def __post_init__(self) -> None:
        if self.boundary not in BOUNDARIES:
            raise ValueError(f"boundary must be one of {BOUNDARIES}, not {self.boundary!r}")
        _check_exponent(self.m)

    def _axis(self, n: int) -> Waves:
        return Waves(n, self.boundary)

    def _eigenvalues(self, *shape: int) -> Floats:
        half = shape[0] + 0.5
        with np.errstate(divide="ignore"):
            return half * (2 * half * np.sin(self._axis(shape[0]).frequencies / 2)) ** -self.m


@dataclass(frozen=True)
class ProductSpectrum(GridPrior):
    """Products of the sines (2.16) on a rectangular grid, with the eigenvalues (2.19).

    They are N / (ij)^m, for N points. The design x has two columns.
    """

    m: float = 2
    dimension: ClassVar[int] = 2

    def __post_init__(self) -> None:
        _check_exponent(self.m)

    def _eigenvalues(self, *shape: int) -> Floats:
        i, j = np.indices(shape) + 1.0
        return i.size * (i * j) ** -self.m


@dataclass(frozen=True)
class RadialSpectrum(GridPrior):
    """Products of the sines (2.16) on a rectangular grid, with the eigenvalues (2.20).

    They are N / (i² + j²)^m, for N points. The design x has two columns.
    """

    m: float = 2
    dimension: ClassVar[int] = 2

    def __post_init__(self) -> None:
        _check_exponent(self.m)

    def _eigenvalues(self, *shape: int) -> Floats:
        i, j = np.indices(shape) + 1.0
        return i.size * (i**2 + j**2) ** -self.m


def _check_exponent(m: float) -> float:
    if not 1 <= read_number(m, "m") <= 20:
        raise ValueError(f"m must lie between 1 and 20, not {m}")
    return m
