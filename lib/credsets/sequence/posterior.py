"""The hierarchical posterior of the scale, for many replicates at once (Section 2.3)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.polynomial import chebyshev
from numpy.typing import ArrayLike, NDArray

from .curves import Curves, bisect

_NEGLIGIBLE = 25.0  # the log density is followed this far below its maximum
_NODES = chebyshev.chebpts1(64)
_TO_SERIES = np.linalg.inv(chebyshev.chebvander(_NODES, _NODES.size - 1))
_TO_INTEGRAL = chebyshev.chebint(_TO_SERIES, lbnd=-1)
_WEIGHTS = _TO_INTEGRAL.sum(axis=0)
_ORDERS = np.arange(_NODES.size + 1)[:, None]
_EDGES = chebyshev.chebpts2(257)[::-1]
_AT_EDGES = chebyshev.chebvander(_EDGES, _NODES.size)


@dataclass(frozen=True, eq=False)
class ScalePosteriors:
    """The posterior of c in each replicate.

    Each mode has its own Chebyshev rule in log c, so that narrow and distant modes are resolved.
    Each method returns one number for each replicate.
    """

    rows: NDArray  # the replicate of each mode
    low: NDArray
    high: NDArray
    heights: NDArray  # at each node of each mode, the density in the rule's own variable

    @classmethod
    def from_energy(cls, energy: Curves) -> ScalePosteriors:
        """Normalise the densities exp(-energy) of log c."""
        rows, modes, left, right = energy.valleys()
        depth = energy(rows, modes)
        floor = np.minimum.reduceat(depth, _starts(rows))[rows]
        live = depth <= floor + _NEGLIGIBLE - 1
        rows, modes, floor = rows[live], modes[live], floor[live]
        low, high = bisect(
            lambda t: energy(rows, t) > floor + _NEGLIGIBLE,
            np.stack([modes, modes]),
            np.stack([left[live], right[live]]),
        )
        # When the energy is so large that rounding shows, the mode is a point to that accuracy.
        high = np.maximum(high, low + 1e-13)
        excess = np.maximum(energy(rows, _nodes(low, high)) - floor, 0)
        heights = np.exp(-np.minimum(excess, 2 * _NEGLIGIBLE)) * (high - low)
        return cls(rows, low, high, heights / np.bincount(rows, _WEIGHTS @ heights)[rows])

    @classmethod
    def concatenate(cls, parts: Sequence[ScalePosteriors]) -> ScalePosteriors:
        """Join batches of replicates."""
        offsets = np.cumsum([0] + [part.rows[-1] + 1 for part in parts])
        return cls(
            np.concatenate([part.rows + k for part, k in zip(parts, offsets, strict=False)]),
            np.concatenate([part.low for part in parts]),
            np.concatenate([part.high for part in parts]),
            np.hstack([part.heights for part in parts]),
        )

    def cdf(self, c: ArrayLike) -> NDArray:
        """Return the posterior probability of the scales below c, a number or one for each."""
        u = np.clip(self._local(c), -1, 1)
        masses = chebyshev.chebval(u, self._integral, tensor=False)
        return np.clip(np.bincount(self.rows, masses), 0, 1)

    def quantile(self, p: float) -> NDArray:
        """Return the scale below which the posterior has mass p."""
        mass = self._integral.sum(axis=0)
        starts, before = _starts(self.rows), np.cumsum(mass) - mass
        wanted = p - (before - before[starts][self.rows])
        mode = starts + np.maximum(np.add.reduceat(wanted > 0, starts), 1) - 1
        series, wanted = self._integral[:, mode], wanted[mode]
        density = _TO_SERIES @ self.heights[:, mode]
        # Newton's method within one cell of a table, over which the density barely changes.
        cell = np.sum(_AT_EDGES[1:-1] @ series > wanted, axis=0)
        left, right = _EDGES[cell + 1], _EDGES[cell]
        u = (left + right) / 2
        for _ in range(4):
            waves = np.cos(_ORDERS * np.arccos(u))
            excess = np.sum(series * waves, axis=0) - wanted
            slope = np.sum(density * waves[:-1], axis=0)
            u = np.clip(u - excess / np.maximum(slope, 1e-100), left, right)
        return np.exp(self.low[mode] + (self.high - self.low)[mode] * (u + 1) / 2)

    def log_scale_density(self, c: ArrayLike) -> NDArray:
        """Return the density of log c at the scale c, a number or one for each replicate."""
        u = self._local(c)
        height = chebyshev.chebval(np.clip(u, -1, 1), _TO_SERIES @ self.heights, tensor=False)
        density = np.where(np.abs(u) <= 1, 2 * height / (self.high - self.low), 0)
        return np.maximum(np.bincount(self.rows, density), 0)

    def expect(self, function: Callable[[NDArray], NDArray]) -> NDArray:
        """Return the posterior mean of a smooth elementwise function of c."""
        t, masses = self.rule
        return np.bincount(self.rows, np.sum(masses * function(np.exp(t)), axis=0))

    @property
    def rule(self) -> tuple[NDArray, NDArray]:
        """The nodes in log c and their posterior masses, with a column for each mode."""
        return _nodes(self.low, self.high), _WEIGHTS[:, None] * self.heights

    @cached_property
    def _integral(self) -> NDArray:
        return _TO_INTEGRAL @ self.heights

    def _local(self, c: ArrayLike) -> NDArray:
        t = np.log(np.asarray(c, float))
        place = np.broadcast_to(t, self.rows[-1] + 1)[self.rows]
        return 2 * (place - self.low) / (self.high - self.low) - 1


def _starts(rows: NDArray) -> NDArray:
    return np.flatnonzero(np.diff(rows, prepend=-1))


def _nodes(low: NDArray, high: NDArray) -> NDArray:
    return low + (high - low) * (_NODES[:, None] + 1) / 2
