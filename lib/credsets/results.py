"""What `fit` returns."""

# Keeps `inspect.signature` from looking up the names that only type checkers import.
from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from credsets.inputs import (
    Floats,
    Seed,
    read_count,
    read_new_design,
    read_number,
    read_values,
    refuse,
)
from credsets.posterior import Posterior
from credsets.priors.protocol import Prior
from credsets.scale.hierarchical import ScalePosterior
from credsets.sets import Ball, Interval, credible_ball, union_of_intervals

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False)
class Prediction:
    """The posterior of the curve at some points, in the order in which they were given.

    Attributes
    ----------
    mean, sd : ndarray
        The posterior mean and standard deviation of the curve itself, at the fit's noise level.
        A hierarchical fit averages over the scale.
    """

    mean: Floats
    sd: Floats
    _posterior: Posterior = field(repr=False)
    _x_new: Floats | None = field(repr=False)

    def interval(
        self, level: float = 0.95, inflation: float = 1.0, *, scale_level: float | None = None
    ) -> Interval:
        """Return pointwise credible intervals for the curve: (2.13), or (2.14) if hierarchical.

        With a given noise level this is mean ± M z sd. With an estimated one it is wider: it takes
        Student's quantile, and the sd at the noise level of the stiffest fit within the 95%
        likelihood interval. The difference fades as the data grow.

        Coverage holds on average over the points, not at each. In simulations of the default fit
        to 500 points, 95% intervals covered a clear smooth curve at that rate but only about three
        quarters of one as rough as Brownian motion; ``inflation=2`` gave over 85% for both. Do not
        trust them at a jump or a narrow peak.

        Parameters
        ----------
        level : float, default 0.95
            The posterior probability η at each point, for a fixed scale.
        inflation : float, default 1
            The factor M on the half-width.
        scale_level : float, optional
            For (2.14), the posterior probability η₁ of the central range of scales over which the
            union is taken. The default is `level`.
        """
        return self._band(np.zeros(1), *_read_levels(level, inflation, scale_level))

    def observation_interval(
        self, level: float = 0.95, *, noise_sd: ArrayLike | None = None
    ) -> Interval:
        """Return pointwise intervals for a new observation: the curve plus fresh noise.

        Parameters
        ----------
        level : float, default 0.95
            The probability at each point.
        noise_sd : float or array_like, optional
            The noise level of the new observations. The default is the fit's; if that was given
            per point, it is known at the fit's own rows only.
        """
        posterior = self._posterior
        if noise_sd is None and posterior.data.row_noise_sd is not None:
            if self._x_new is not None:
                raise ValueError("noise_sd was given per point, so give it for these points too")
            noise_sd = posterior.data.row_noise_sd
        if noise_sd is None:
            noise_sd = posterior.noise_sd * np.sqrt(posterior.widening)
        noise = read_values(noise_sd if np.ndim(noise_sd) else np.ravel(noise_sd), "noise_sd")
        refuse(noise < 0, "noise_sd", "is negative")
        if len(noise) not in (1, len(self.mean)):
            raise ValueError(f"noise_sd has {len(noise)} rows for {len(self.mean)} points")
        return self._band(noise, *_read_levels(level, 1.0, None))

    def _band(self, noise: Floats, level: float, inflation: float, scale_level: float) -> Interval:
        posterior, sd = self._posterior, self.sd
        reach = inflation * posterior.quantile(level)
        if posterior.scales is not None:
            return union_of_intervals(posterior, self._x_new, noise, reach, scale_level)
        if posterior.widening > 1:
            sd = posterior.widened_sd(posterior.ratios[0], self._x_new)
        width = reach * np.hypot(sd, noise)
        return Interval(self.mean - width, self.mean + width)


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Prediction):
    """A fitted curve, as returned by `fit`. Printing it gives a summary.

    Attributes
    ----------
    mean, sd : ndarray
        The posterior mean and standard deviation of the curve at each row, in the caller's order.
    scale : float
        The scale c in the data's units, with dates in days. If hierarchical, its posterior median.
    noise_sd : float or ndarray
        The noise level, as given or as estimated.
    dof : float
        The effective number of parameters: the trace of the smoother.
    at_bound : bool
        Whether the search ended at an edge: one of `bounds`; scale zero, where the data show
        nothing beyond a constant or line; or no noise, where the curve interpolates. The last two
        are exact limits, and no wider search would move them. For a hierarchical fit, whether the
        posterior density of log c peaks at one of `bounds`.
    scale_posterior : ScalePosterior or None
        The posterior of c, for a hierarchical fit.
    prior : Prior
        The prior used.
    method : str
        How the scale was chosen, or ``"fixed"``.
    """

    scale: float
    noise_sd: float | Floats
    dof: float
    at_bound: bool
    scale_posterior: ScalePosterior | None
    prior: Prior
    method: str

    @property
    def residuals(self) -> Floats:
        """The responses less the mean; NaN where the response is missing."""
        return self._posterior.data.y - self.mean

    @property
    def standardised_residuals(self) -> Floats:
        """Each residual over its own sd, σ √(1 − leverage), which the noise level alone overstates.

        At a given scale and noise level this is the z-score of the row's response, predicted from
        all the other rows. It is NaN where the response is missing or the curve must pass through
        it. A hierarchical fit averages the leverage over the scale.
        """
        posterior = self._posterior
        slack = 1 - posterior.data.weights * posterior.moments()[2]
        variance = np.where(slack > 1e-9, self.noise_sd**2 * slack, 0)
        return self.residuals / np.sqrt(np.where(variance > 0, variance, np.nan))

    def predict(self, x_new: ArrayLike) -> Prediction:
        """Return the posterior of the curve at new points, of the same kind as x, in any order."""
        return self._predict(read_new_design(x_new, self._posterior.data))

    def ball(
        self, level: float = 0.95, inflation: float = 1.0, *, scale_level: float | None = None
    ) -> Ball:
        """Return the credible ball (2.7), or the union (2.8) if hierarchical.

        The radius is the exact quantile, not a simulated one, and allows for an estimated noise
        level. The parameters are those of `interval`.

        Posterior probability is not coverage: with about 500 points use ``inflation=2``, which in
        simulations of the default fit covered smooth curves, kinks, jumps and curves as rough as
        Brownian motion. Without inflation, expect the stated level only for a smooth curve well
        clear of the noise. For rougher curves prefer ``BrownianMotion()``; no fixed inflation
        covers detail too faint to detect.
        """
        return credible_ball(self._posterior, *_read_levels(level, inflation, scale_level))

    def sample(self, count: int = 1, rng: Seed = None) -> Floats:
        """Return posterior draws of the curve, with shape (count, rows).

        They have the fit's `mean` and `sd`, and so take its noise level for known. A hierarchical
        fit draws the scale from the nodes of its quadrature rule.
        """
        return self._posterior.sample(read_count(count, "count"), np.random.default_rng(rng))

    def plot(self, level: float = 0.95, *, ax: Axes | None = None) -> Figure:
        """Draw data, mean and both bands above the standardised residuals. Needs matplotlib.

        Given `ax`, draw the upper panel alone, there.
        """
        from credsets.plotting import plot_fit

        return plot_fit(self, self._posterior.data, self._predict, level, ax)

    def summary(self) -> str:
        """Return a few lines that describe the fit."""
        data, scale = self._posterior.data, f"{self.scale:.6g} ({self.method})"
        if self.scale_posterior is not None:
            low, high = map(self.scale_posterior.quantile, (0.025, 0.975))
            scale = f"{self.scale:.6g} (posterior median; 95% from {low:.3g} to {high:.3g})"
        if isinstance(self.noise_sd, np.ndarray):
            noise = f"{np.nanmin(self.noise_sd):.6g} to {np.nanmax(self.noise_sd):.6g} (given)"
        else:
            noise = f"{self.noise_sd:.6g} ({'estimated' if data.noise_sd is None else 'given'})"
        missing = len(data.y) - data.count
        lines = [
            f"Fit to {data.count} points" + (f" ({missing} more have no y)" if missing else ""),
            f"  prior     {self.prior}",
            f"  scale     {scale}",
            f"  noise_sd  {noise}",
            f"  dof       {self.dof:.2f}",
        ]
        if self.at_bound:
            lines.append(f"  at_bound  {self._explain_bound()}")
        return "\n".join(lines)

    def __repr__(self) -> str:
        return self.summary()

    def _predict(self, points: Floats) -> Prediction:
        mean, sd, _ = self._posterior.moments(points)
        return Prediction(mean, sd, self._posterior, points)

    def _explain_bound(self) -> str:
        if self.scale == 0:
            return "the scale is zero: the data show nothing beyond the prior's flat part"
        if self._posterior.noise is not None and self._posterior.noise.noiseless:
            return "no noise was found, so the curve interpolates; give noise_sd if there is some"
        return "the best scale lies at an end of the range searched"


def _read_levels(
    level: float, inflation: float, scale_level: float | None
) -> tuple[float, float, float]:
    level = read_number(level, "level", above=0, below=1)
    if scale_level is not None:
        scale_level = read_number(scale_level, "scale_level", above=0, below=1)
    return level, read_number(inflation, "inflation", above=0), scale_level or level
