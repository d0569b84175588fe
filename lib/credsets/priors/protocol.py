"""What a prior owes the rest of the engine."""

from typing import Protocol, runtime_checkable

from credsets.inputs import Data, Floats
from credsets.solvers.protocol import Solver


@runtime_checkable
class Prior(Protocol):
    """A Gaussian process at unit scale, plus perhaps a few functions with flat coefficients."""

    @property
    def dimension(self) -> int | None:
        """The number of coordinates of a design point, or None for any."""

    def covariance(self, x: Floats) -> Floats:
        """Return the dense matrix U_n of (2.3) at the points `x`."""

    def flat_basis(self, x: Floats) -> Floats:
        """Return the functions with a flat prior at `x`, one a column; there may be none."""

    def solver(self, data: Data) -> Solver:
        """Bind the prior to data, or raise a ValueError that says why they do not suit it."""


def require_prior(prior: object) -> None:
    """Refuse what is no prior, a class written without its parentheses included."""
    if isinstance(prior, type) or not isinstance(prior, Prior):
        raise TypeError(f"prior must be an instance such as BrownianMotion(), not {prior!r}")
