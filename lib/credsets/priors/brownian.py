"""Brownian motion and its integral: the two priors that are fitted in linear time on any design."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from credsets.inputs import Data, Floats, read_flag
from credsets.solvers.kalman.solver import KalmanSolver
from credsets.solvers.kalman.states import Level, LevelAndSlope, State
from credsets.solvers.protocol import Solver


@dataclass(frozen=True)
class _MarkovPrior:
    pinned: bool = False

    dimension: ClassVar[int] = 1
    _state: ClassVar[State]

    def __post_init__(self) -> None:
        read_flag(self.pinned, "pinned")

    def flat_basis(self, x: Floats) -> Floats:
        """Return the functions with a flat prior at `x`, one a column; none if pinned."""
        return np.vander(x, 0 if self.pinned else self._state.order, increasing=True)

    def solver(self, data: Data) -> Solver:
        """Bind the prior to data."""
        return KalmanSolver(self._state, self.pinned, data)

    def _elapsed(self, x: Floats) -> Floats:
        """Return the time since the start, which is immaterial if the start is flat."""
        x = np.asarray(x, dtype=float)
        return x if self.pinned else x - x.min(initial=0.0)


@dataclass(frozen=True)
class BrownianMotion(_MarkovPrior):
    """Brownian motion, with covariance min(s, t) (Example 2.5). Its mean is a linear spline.

    Parameters
    ----------
    pinned : bool, default False
        If true, this is the thesis's process: zero at x = 0, or at the earliest date, and defined
        from there on. Otherwise the level has an exactly flat prior.

    Examples
    --------
    >>> BrownianMotion(pinned=True).covariance(np.array([0.5, 1.0]))
    array([[0.5, 0.5],
           [0.5, 1. ]])
    """

    _state: ClassVar[State] = Level

    def covariance(self, x: Floats) -> Floats:
        """Return the dense matrix U_n of (2.3) at the points `x`."""
        times = self._elapsed(x)
        return np.minimum.outer(times, times)


@dataclass(frozen=True)
class IntegratedBrownianMotion(_MarkovPrior):
    """Integrated Brownian motion, with covariance s²(3t − s)/6 for s ≤ t (Example 2.8).

    With a flat start its posterior mean is the cubic smoothing spline that minimises
    Σ (y_i − f(x_i))² / noise_sd² + ∫ f″² / c.

    Parameters
    ----------
    pinned : bool, default False
        If true, this is the thesis's process: level and slope are zero at x = 0, or at the earliest
        date, and it is defined from there on. Otherwise both have an exactly flat prior.

    Examples
    --------
    >>> IntegratedBrownianMotion(pinned=True).covariance(np.array([3.0]))
    array([[9.]])
    """

    _state: ClassVar[State] = LevelAndSlope

    def covariance(self, x: Floats) -> Floats:
        """Return the dense matrix U_n of (2.3) at the points `x`."""
        times = self._elapsed(x)
        early, late = np.minimum.outer(times, times), np.maximum.outer(times, times)
        return early**2 * (3 * late - early) / 6
