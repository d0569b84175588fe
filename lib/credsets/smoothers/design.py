"""The data as a smoother needs them: sorted, with ties merged, and with a noise level."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..inputs import Data, Floats

Indices = NDArray[np.intp]


@dataclass(frozen=True)
class Design:
    """The distinct points that have a response, in increasing order.

    Merging ties changes no weighted least-squares fit.

    Attributes
    ----------
    x, weights : ndarray
        Each point, and the total weight of its rows.
    y, level : ndarray, float
        The weighted mean response at each point is ``level + y``. Keeping the level apart
        stops a large offset from swamping the sums.
    rows_before : ndarray
        Entry j counts the observations at the first j points.
    rows, point_of_row : ndarray
        The caller's rows that have a response, and the point at which each lies.
    """

    x: Floats
    weights: Floats
    y: Floats
    level: float
    rows_before: Indices
    rows: Indices
    point_of_row: Indices

    @classmethod
    def from_data(cls, data: Data) -> Design:
        rows = np.flatnonzero(data.weights)
        x, point = _distinct(data.x[rows])
        row_y, row_weights = data.y[rows], data.weights[rows]
        level = float(np.median(row_y[:: 1 + len(rows) // 1000]))  # any typical value will do
        weights = np.bincount(point, row_weights).astype(float, copy=False)
        y = np.bincount(point, row_weights * (row_y - level)) / weights
        return cls(x, weights, y, level, np.r_[0, np.bincount(point).cumsum()], rows, point)

    @property
    def span(self) -> float:
        return float(self.x[-1] - self.x[0])

    def scatter(self, data: Data) -> float:
        """Return the weighted sum of squares of tied rows about their means."""
        within = data.y[self.rows] - self.level - self.y[self.point_of_row]
        return float(data.weights[self.rows] @ within**2)

    def across_gaps(self, bandwidth: float, targets: Floats) -> Floats:
        """Widen `bandwidth` where needed, so that the nearest point lies within half of it."""
        right = np.searchsorted(self.x, targets).clip(1, len(self.x) - 1)
        nearest = np.minimum(abs(targets - self.x[right - 1]), abs(self.x[right] - targets))
        return np.maximum(bandwidth, 2 * nearest)


def _distinct(points: Floats) -> tuple[Floats, Indices]:
    """Like `numpy.unique`, but 0.3 and 0.1 + 0.2 are one point: no slope can rest on that gap."""
    order = np.argsort(points)
    x = points[order]
    typical = max(abs(x[len(x) // 4]), abs(x[-1 - len(x) // 4]))
    # The cap keeps apart the points of a design that is itself only a few roundings wide.
    rounding = np.minimum(1e-15 * np.maximum(abs(x[1:]), typical), 1e-9 * np.ptp(x) / len(x))
    is_new = np.r_[True, np.diff(x) > rounding]
    position = np.empty_like(order)
    position[order] = is_new.cumsum() - 1
    return x[is_new], position


def estimate_noise_sd(data: Data, design: Design) -> float:
    """Estimate the noise level without choosing a bandwidth.

    Each inner point is compared with the chord through its two neighbours, which is unbiased
    for the variance where the curve is straight over three points. The scatter among tied rows is
    unbiased for any curve, so it is used alone when it has at least as many degrees of freedom.
    """
    tie_dof, chord_dof = data.count - len(design.x), len(design.x) - 2
    if tie_dof + chord_dof < 1:
        raise ValueError("estimating the noise takes at least 3 observations; or give noise_sd")
    tie_squares = design.scatter(data)
    if tie_dof >= chord_dof:
        return float(np.sqrt(tie_squares / tie_dof))

    x, y, weights = design.x, design.y, design.weights
    right = (x[1:-1] - x[:-2]) / (x[2:] - x[:-2])
    left = 1 - right
    off_chord = y[1:-1] - left * y[:-2] - right * y[2:]
    variance = 1 / weights[1:-1] + left**2 / weights[:-2] + right**2 / weights[2:]
    return float(np.sqrt((tie_squares + np.sum(off_chord**2 / variance)) / (tie_dof + chord_dof)))
