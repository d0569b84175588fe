"""Orthonormal polynomials for many discrete measures at once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..inputs import Floats
from .design import Indices


@dataclass(frozen=True)
class Groups:
    """Groups of unequal sizes that lie end to end in one vector."""

    sizes: Indices

    @cached_property
    def edges(self) -> Indices:
        return np.r_[0, self.sizes.cumsum()]

    def spread(self, values: np.ndarray) -> np.ndarray:
        """Give each entry the value of its group."""
        return np.repeat(values, self.sizes)

    def total(self, values: Floats) -> Floats:
        """Sum over each group; none may be empty."""
        return np.add.reduceat(values, self.edges[:-1])

    def count_from(self, starts: Indices) -> Indices:
        """Number the entries of each group consecutively from its start."""
        return np.arange(self.edges[-1]) + self.spread(starts - self.edges[:-1])


def orthonormal_polynomials(
    groups: Groups, t: Floats, mass: Floats, degree: int, target: Floats
) -> tuple[Floats, Floats]:
    """Return q_0, ..., q_degree at the points `t` of each group, and at its one `target`.

    Each comes from the one before by Gram-Schmidt, so no ill-conditioned matrix of powers is
    ever formed.
    """
    at_points, at_target = np.empty((degree + 1, len(t))), np.empty((degree + 1, len(target)))
    q, q_target = np.ones_like(t), np.ones_like(target)
    for j in range(degree + 1):
        for i in 2 * [*range(j)]:  # the second pass removes the rounding error of the first
            overlap = groups.total(mass * q * at_points[i])
            q -= groups.spread(overlap) * at_points[i]
            q_target -= overlap * at_target[i]
        norm = np.sqrt(groups.total(mass * q * q))
        norm[norm == 0] = np.inf  # points that rounding cannot tell apart support no more
        at_points[j], at_target[j] = q / groups.spread(norm), q_target / norm
        q, q_target = t * at_points[j], target * at_target[j]
    return at_points, at_target
