"""Priors that a transform makes diagonal on a regular grid: O(n log n) time, O(n) memory."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from credsets.inputs import Data, Floats, refuse
from credsets.sequence.spectrum import kept
from credsets.solvers.axes import Axis
from credsets.solvers.diagonal import Diagonalised, logdet_of
from credsets.solvers.protocol import Complexes

# Places on the grid are judged in units of its spacing. This lets through x that were rounded
# for print, and months, whose first days stray by about a tenth of a month.
_OFF_GRID = 0.15


@dataclass(frozen=True, eq=False)
class Lattice:
    """The distinct values that each coordinate of x takes; they must be equally spaced."""

    ticks: tuple[Floats, ...]

    @classmethod
    def of(cls, x: Floats) -> Lattice:
        ticks = []
        for column in x.reshape(len(x), -1).T:
            values = np.unique(column)
            # Values that differ only by rounding are one tick.
            values = values[np.diff(values, prepend=-np.inf) > 1e-12 * np.ptp(values)]
            if values.size < 2:
                raise ValueError("this prior needs at least 2 distinct values in each column of x")
            even, step = np.linspace(values[0], values[-1], values.size, retstep=True)
            if np.abs(values - even).max() > _OFF_GRID * step:
                gaps = np.diff(values)
                odd = values[1 + np.argmax(np.abs(gaps - np.median(gaps)))]
                raise ValueError(
                    f"x is not equally spaced at position {np.argmax(column == odd)}; this prior "
                    "lives on a regular grid, so fill any gap with rows whose y is missing"
                )
            ticks.append(values)
        return cls(tuple(ticks))

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(tick.size for tick in self.ticks)

    @property
    def points(self) -> Floats:
        """Every point, row by row, as a design x."""
        points = np.stack(np.meshgrid(*self.ticks, indexing="ij"), axis=-1)
        return points.ravel() if len(self.ticks) == 1 else points.reshape(-1, len(self.ticks))

    def positions(self, x: Floats) -> list[Floats]:
        """Return each coordinate on the scale 1, ..., n, up to one step beyond either end."""
        result = []
        for column, tick in zip(x.reshape(len(x), len(self.ticks)).T, self.ticks, strict=True):
            step = np.ptp(tick) / (tick.size - 1)
            knots = np.concatenate([[tick[0] - step], tick, [tick[-1] + step]])
            outside = np.maximum(knots[0] - column, column - knots[-1]) > 1e-6 * step
            refuse(outside, "x_new", "is over one step beyond the grid that this prior lives on")
            result.append(np.interp(column, knots, np.arange(knots.size)))
        return result

    def cells(self, x: Floats) -> NDArray[np.intp]:
        """Return the flat index of each design point."""
        indices = [np.rint(position).astype(int) - 1 for position in self.positions(x)]
        return np.asarray(np.ravel_multi_index(indices, self.shape))


@dataclass(frozen=True, eq=False)
class GridBasis:
    """The eigenpairs (2.18) of a prior on a lattice. Only a constant may have a flat prior."""

    lattice: Lattice
    axes: tuple[Axis, ...]
    eigenvalues: Floats  # in the lattice's shape; infinite for a flat prior

    def apply(self, operation: str, array: Floats) -> Floats:
        """Apply one of the operations of `Axis` along each of the array's last axes."""
        for k, axis in enumerate(self.axes, start=-len(self.axes)):
            array = np.moveaxis(getattr(axis, operation)(np.moveaxis(array, k, -1)), -1, k)
        return array

    def functions(self, x: Floats) -> Floats:
        """Return every basis function at x, one a column."""
        factors = [axis.at(p) for axis, p in zip(self.axes, self.lattice.positions(x), strict=True)]
        products = reduce(lambda a, b: a[:, :, None] * b[:, None, :], factors)
        return products.reshape(len(x), self.eigenvalues.size)

    def covariance(self, a: Floats, b: Floats) -> Floats:
        finite = np.where(np.isinf(self.eigenvalues), 0, self.eigenvalues).ravel()
        return self.functions(a) * finite @ self.functions(b).T

    def flat_basis(self, x: Floats) -> Floats:
        self.lattice.positions(x)  # refuses points beyond the grid
        return np.ones((len(x), int(np.isinf(self.eigenvalues).sum())))


class TransformSolver(Diagonalised):
    """The posterior when each point of the lattice is observed once, with equal noise."""

    def __init__(self, data: Data, basis: GridBasis) -> None:
        self._basis, self._cells = basis, basis.lattice.cells(data.x)
        self._is_flat = np.isinf(basis.eigenvalues)
        self.flat = int(self._is_flat.sum())
        y = np.empty(basis.eigenvalues.shape)
        y.flat[self._cells] = data.y
        # Taking out a flat level keeps the other coordinates exact.
        self._level = y.mean() if self.flat else 0.0
        self._coordinates = basis.apply("forward", y - self._level)
        super().__init__(basis.eigenvalues[~self._is_flat], self._coordinates[~self._is_flat])

    def moments(self, ratio: float, x_new: Floats | None = None) -> tuple[Floats, Floats]:
        shares = self._shares(ratio)
        coefficients = shares * self._coordinates
        if x_new is None:
            mean = self._basis.apply("inverse", coefficients).ravel()[self._cells]
            return self._level + mean, self._basis.apply("squares", shares).ravel()[self._cells]
        self._basis.lattice.positions(x_new)  # so that an error counts rows from the first
        mean, variance = np.empty((2, len(x_new)))
        step = max(1, 2**20 // shares.size)
        for start in range(0, len(x_new), step):
            part = slice(start, start + step)
            functions = self._basis.functions(x_new[part])
            mean[part] = functions @ coefficients.ravel()
            variance[part] = functions**2 @ shares.ravel()
        return self._level + mean, variance

    def deviations(self, ratio: float, count: int, rng: np.random.Generator) -> Floats:
        sd = np.sqrt(self._shares(ratio))
        draws = self._basis.apply("inverse", sd * rng.standard_normal((count, *sd.shape)))
        return draws.reshape(count, sd.size)[:, self._cells]

    def ball_logdet(self, ratio: float) -> Callable[[Complexes], Complexes]:
        return logdet_of(self._shares(ratio))

    def _shares(self, ratio: float) -> Floats:
        finite = np.where(self._is_flat, 0, self._basis.eigenvalues)
        return np.where(self._is_flat, 1, kept(ratio * finite))
