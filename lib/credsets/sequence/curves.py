"""Smooth functions of t = log c, one for each replicate, interpolated from a table.

Every term of (2.22) and (2.29) is analytic in the strip |Im t| < pi, so a local polynomial through
a fine table gives it to about twelve digits, at a cost that does not depend on n.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.polynomial import polynomial
from numpy.typing import NDArray

MARGIN = 5
_OFFSETS = np.arange(-MARGIN, MARGIN + 1)
_TO_POWERS = np.array(
    [
        polynomial.polyfromroots(others) / np.prod(k - others)
        for k in _OFFSETS
        for others in [_OFFSETS[k != _OFFSETS]]
    ]
)


def knots(bounds: tuple[float, float], step: float) -> NDArray[np.float64]:
    """Return even knots in log c that include both bounds and reach `MARGIN` steps beyond."""
    low, high = np.log(bounds)
    cells = int(np.ceil((high - low) / step))
    return low + (high - low) / cells * np.arange(-MARGIN, cells + MARGIN + 1)


def bisect(is_past: Callable[[NDArray], NDArray], low: NDArray, high: NDArray) -> NDArray:
    """Return where `is_past` turns true on the way from low to high, elementwise."""
    for _ in range(36):
        middle = (low + high) / 2
        past = is_past(middle)
        low, high = np.where(past, low, middle), np.where(past, middle, high)
    return (low + high) / 2


def scan_minimum(function: Callable[[NDArray], NDArray], low: NDArray, high: NDArray) -> NDArray:
    """Return the least value of a gently varying function on each interval.

    It is tried at 13 points, and then at the vertex of the parabola through the best three.
    """
    step, rows = (high - low) / 12, np.arange(low.size)
    values = np.array([function(low + k * step) for k in range(13)])
    k = np.clip(values.argmin(axis=0), 1, 11)
    left, middle, right = values[k - 1, rows], values[k, rows], values[k + 1, rows]
    bend = left - 2 * middle + right
    shift = np.clip((left - right) / np.where(bend > 0, 2 * bend, np.inf), -1, 1)
    return np.minimum(values.min(axis=0), function(low + (k + shift) * step))


@dataclass(frozen=True)
class Curves:
    """A table with a row for each curve and a column for each of the `knots` t."""

    t: NDArray[np.float64]
    table: NDArray[np.float64]

    @property
    def step(self) -> float:
        return (self.t[-1] - self.t[0]) / (self.t.size - 1)

    def __call__(self, rows: NDArray | int, t: NDArray) -> NDArray:
        """Evaluate curve `rows` at t, elementwise."""
        position = (t - self.t[0]) / self.step
        nearest = np.clip(np.rint(position).astype(int), MARGIN, self.t.size - MARGIN - 1)
        return polynomial.polyval(position - nearest, self._powers(rows, nearest), tensor=False)

    def _powers(self, rows: NDArray | int, knot: NDArray) -> NDArray:
        """Return the coefficients, on the first axis, of the polynomials about these knots."""
        windows = np.lib.stride_tricks.sliding_window_view(self.table, _OFFSETS.size, axis=1)
        stencil = windows[rows, knot - MARGIN]
        return np.tensordot(_TO_POWERS, stencil, axes=(0, -1))

    def valleys(self) -> tuple[NDArray, NDArray, NDArray, NDArray]:
        """Return every local minimum: its row, its place, and the crests to its left and right.

        The ends of the range count as crests, and may be minima too. Rows come in order.
        """
        t, inner = self.t[MARGIN:-MARGIN], self.table[:, MARGIN:-MARGIN]
        falls = np.pad(np.diff(inner) < 0, ((0, 0), (1, 1)), constant_values=((0, 0), (1, 0)))
        rows, k = np.nonzero(falls[:, :-1] & ~falls[:, 1:])
        crests = t[np.nonzero(~falls[:, :-1] & falls[:, 1:])[1]]
        first = np.diff(rows, prepend=-1) > 0
        left, right = np.full(k.size, t[0]), np.full(k.size, t[-1])
        left[~first] = right[~np.roll(first, -1)] = crests

        slope = polynomial.polyder(self._powers(rows, k + MARGIN))
        low, high = np.where(k > 0, -1.0, 0), np.where(k < t.size - 1, 1.0, 0)
        shift = bisect(lambda u: polynomial.polyval(u, slope, tensor=False) > 0, low, high)
        shift[np.abs(shift) < 1e-10] = 0  # so that a minimum at an end lies exactly there
        return rows, t[k] + shift * self.step, left, right

    def argmin(self) -> NDArray:
        """Return the global minimiser of each curve."""
        rows, places, _, _ = self.valleys()
        order = np.lexsort((self(rows, places), rows))
        return places[order][np.diff(rows, prepend=-1) > 0]
