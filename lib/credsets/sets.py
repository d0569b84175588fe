"""Credible sets: pointwise intervals (2.13) and (2.14), and balls (2.7) and (2.8)."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from credsets.inputs import Floats, common_index, index_of, read_values
from credsets.posterior import Posterior

# Points for which a union of intervals is formed at once.
BLOCK = 1024


class Interval(NamedTuple):
    """Pointwise limits. Each point has the stated probability; the band as a whole has less."""

    low: Floats
    """The lower limit at each point."""
    high: Floats
    """The upper limit at each point."""


@dataclass(frozen=True, eq=False)
class Ball:
    """A credible ball in the Euclidean norm over all rows. Test it with ``values in ball``.

    For a hierarchical fit this is the union (2.8) of the balls for all credible scales.

    Attributes
    ----------
    radius : float
        The radius, inflation included, in the units of y. For a union, the largest one. Divide it
        by the square root of the number of rows for a root-mean-square distance.
    level, inflation : float
        The thesis's η and M.
    """

    radius: float
    level: float
    inflation: float
    _centres: Floats = field(repr=False)
    _spread: Floats = field(repr=False)
    _radii: Floats = field(repr=False)
    _index: Any = field(repr=False)

    def __contains__(self, values: ArrayLike) -> bool:
        return self.least_inflation(values) <= self.inflation

    def least_inflation(self, values: ArrayLike) -> float:
        """Return the least M with which the ball would hold `values`, given in row order."""
        common_index(fit=self._index, values=index_of(values))
        curve, rows = read_values(values, "values"), self._centres.shape[1]
        if len(curve) != rows:
            raise ValueError(f"values has {len(curve)} rows but the fit has {rows}")
        offsets = self._centres - curve
        squares = np.vecdot(self._spread @ (offsets @ offsets.T), self._spread)
        if squares.min() <= 0:
            return 0.0
        with np.errstate(divide="ignore"):
            return float(np.min(np.sqrt(squares) / self._radii))


def credible_ball(posterior: Posterior, level: float, inflation: float, scale_level: float) -> Ball:
    """Return (2.7) or (2.8)."""
    ratios, spread = posterior.credible_ratios(scale_level)
    centres, radii = [], []
    for ratio in ratios:
        mean, variance = posterior.solver.moments(ratio)
        centres.append(mean)
        radii.append(posterior.radius(ratio, level, variance))
    members = spread @ radii
    radius = inflation * float(members.max())
    return Ball(radius, level, inflation, np.array(centres), spread, members, posterior.data.index)


def union_of_intervals(
    posterior: Posterior, x_new: Floats | None, noise_sd: Floats, reach: float, scale_level: float
) -> Interval:
    """Return (2.14): the union over credible scales of mean ± reach × sd, with `noise_sd` added."""
    ratios, spread = posterior.credible_ratios(scale_level)
    means, variances = np.stack([posterior.solver.moments(r, x_new) for r in ratios], axis=1)
    sds = posterior.noise_sd * np.sqrt(variances)
    if posterior.widening > 1:
        sds = np.array([posterior.widened_sd(ratio, x_new) for ratio in ratios])
    widths = reach * np.hypot(sds, noise_sd)
    low, high = np.empty((2, means.shape[1]))
    for start in range(0, len(low), BLOCK):
        block = np.s_[start : start + BLOCK]
        low[block] = (spread @ (means[:, block] - widths[:, block])).min(axis=0)
        high[block] = (spread @ (means[:, block] + widths[:, block])).max(axis=0)
    return Interval(low, high)
