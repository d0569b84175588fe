"""What a solver owes the rest of the engine.

A solver knows nothing of methods or noise levels. It works with noise variance ``1 / weights``
and prior covariance ``ratio * K``, where the ratio is c / noise_sd**2. Whiten the observed rows by
the square roots of their weights and project out the directions that have a flat prior. Then K
has eigenvalues λ_j, y has coordinates z_j, and j runs over ``count - flat`` values.
"""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from credsets.inputs import Floats

Complexes = NDArray[np.complex128]


class Outline(NamedTuple):
    """Roughly, the number of positive λ_j, and the mean of log(largest / λ_j) over those."""

    rank: int
    depth: float


class Solver(Protocol):
    """One prior, bound to one set of data. Rows are the caller's, those with no y included.

    On many points the search takes fewer passes if the solver also has an `Outline`, named
    ``outline``. The result does not depend on it.
    """

    @property
    def flat(self) -> int:
        """The number of directions that have a flat prior."""

    @property
    def largest(self) -> float:
        """A positive upper bound on the λ_j, good to a few powers of ten. Their sum will do."""

    @property
    def unit(self) -> float:
        """The ratio that stands for c = 1 in the thesis: 1 on its grid, and following x's units."""

    def forms(self, ratios: Floats) -> tuple[Floats, Floats]:
        """Return Σ log(1 + ratio λ_j) and Σ z_j² / (1 + ratio λ_j) for each ratio.

        These are the two terms of (2.4), and all three methods follow from them. Ratios run from 0
        to 1e70 / largest, so a λ_j that is zero but for rounding must be set to zero.
        """

    def moments(self, ratio: float, x_new: Floats | None = None) -> tuple[Floats, Floats]:
        """Return the posterior mean and variance of the curve at the rows, or at `x_new`."""

    def deviations(self, ratio: float, count: int, rng: np.random.Generator) -> Floats:
        """Return `count` posterior draws less the mean, with shape (count, rows)."""

    def ball_logdet(self, ratio: float) -> Callable[[Complexes], Complexes]:
        """Return z ↦ Σ log(1 + z v_j), for v_j the eigenvalues of the rows' posterior covariance.

        The argument is a vector off the negative real axis; each logarithm is the principal one.
        """
