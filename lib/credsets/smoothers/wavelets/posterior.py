"""`wavelet_posterior`, and what it returns."""

from dataclasses import dataclass, field

import numpy as np
from numpy.polynomial import polynomial
from numpy.typing import ArrayLike
from scipy import special

from ...inputs import (
    Data,
    Floats,
    Seed,
    read_count,
    read_data,
    read_new_design,
    read_number,
    refuse,
)
from ...sets import Interval
from ..design import Design
from .basis import FURTHEST, MOST_LEVELS, WAVELETS
from .model import Sample
from .tuning import LEAST_SIGNAL, MOST_REGULARITY, MOST_SIGNAL, Tuned, shows_detail, tune


@dataclass(frozen=True, eq=False)
class WaveletCurve:
    """The posterior of the curve at some points, in the order given.

    Attributes
    ----------
    mean, sd : ndarray
        The posterior mean and standard deviation of the curve itself, at the fit's scale,
        regularity and noise level.
    """

    mean: Floats
    sd: Floats
    _noise_dof: float = field(repr=False)

    def interval(self, level: float = 0.95) -> Interval:
        """Return pointwise credible intervals; Student's, if the noise level was estimated."""
        tail = (1 - read_number(level, "level", above=0, below=1)) / 2
        width = -special.stdtrit(self._noise_dof, tail) * self.sd
        return Interval(self.mean - width, self.mean + width)


@dataclass(frozen=True)
class _Solution:
    """A tuned model, and the way back from its units to the caller's."""

    data: Data
    design: Design
    line: Floats
    tuned: Tuned
    noise_sd: float

    @property
    def noise_dof(self) -> float:
        return self.data.count - 2 if self.data.noise_sd is None else np.inf

    def unit_points(self, x_new: ArrayLike | None) -> Floats:
        x = self.data.x if x_new is None else read_new_design(x_new, self.data)
        t = (x - self.design.x[0]) / self.design.span
        cause = f"is over {FURTHEST:g} times the range of the data away from them"
        refuse(np.maximum(-t, t - 1) > FURTHEST, "x" if x_new is None else "x_new", cause)
        return t

    def moments(self, t: Floats) -> tuple[Floats, Floats]:
        mean, variance = self.tuned.model.moments(self.tuned.ratio, self.tuned.regularity, t)
        mean = self.design.level + (polynomial.polyval(t, self.line) + mean)
        sd = self.noise_sd * np.sqrt(variance)
        for column in (mean, sd):
            column.setflags(write=False)
        return mean, sd


@dataclass(frozen=True, eq=False)
class WaveletFit(WaveletCurve):
    """The result of `wavelet_posterior`: a `WaveletCurve` at the rows of the data.

    Attributes
    ----------
    scale, regularity : float
        The prior's c, in the units of y squared, and its r. Where c is negligible the fit
        is a line, and r means nothing.
    levels : int
        The number J of levels of wavelets.
    noise_sd : float or ndarray
        The noise level, as given or estimated.
    """

    scale: float
    regularity: float
    levels: int
    noise_sd: float | Floats
    _solution: _Solution = field(repr=False)

    def predict(self, x_new: ArrayLike) -> WaveletCurve:
        """Return the posterior at other points, inside or outside the range of the data."""
        solution = self._solution
        return WaveletCurve(*solution.moments(solution.unit_points(x_new)), self._noise_dof)

    def sample(
        self,
        count: int = 1,
        *,
        x_new: ArrayLike | None = None,
        rng: Seed = None,
    ) -> Floats:
        """Draw curves from the posterior, at the data or at `x_new`, one in each row.

        An estimated noise level is drawn afresh for each curve, so the draws match `interval`.
        """
        count, rng = read_count(count, "count"), np.random.default_rng(rng)
        solution, tuned = self._solution, self._solution.tuned
        t = solution.unit_points(x_new)
        draws = tuned.model.deviations(tuned.ratio, tuned.regularity, t, count, rng)
        if np.isfinite(self._noise_dof):
            draws *= np.sqrt(self._noise_dof / rng.chisquare(self._noise_dof, (count, 1)))
        mean = self.mean if x_new is None else solution.moments(t)[0]
        return mean + solution.noise_sd * draws


def wavelet_posterior(
    x: ArrayLike,
    y: ArrayLike,
    *,
    regularity: float | None = None,
    scale: float | None = None,
    noise_sd: ArrayLike | None = None,
    wavelet: str = "sym4",
    levels: int | None = None,
) -> WaveletFit:
    r"""Fit y = f(x) + noise under the Gaussian wavelet prior of the lecture's Theorem 5.

    Let t run from 0 to 1 over the x that have a response. The prior is

    .. math::

        f = a + bt + \sqrt c \sum_k \xi_k \varphi_{0k}
            + \sqrt c \sum_{j<J} \sqrt{\mu_j} \sum_k \xi_{jk} \psi_{jk},

    with a and b flat, the ξ standard normal, :math:`\mu_0 = 1` and
    :math:`\mu_j = j^{-1} 2^{-j(2r+1)}`. The index k runs over all integers, so nothing is wrapped
    or reflected at the ends. The noise is Gaussian, and nothing is binned.

    Parameters
    ----------
    x, y : array_like
        Design points (numbers or dates, in any order, ties allowed) and responses. A row with a
        missing response takes no part, and still gets a mean and sd.
    regularity : float, optional
        The smoothness r, at most 4. By default restricted likelihood chooses it, from 1/4 up, and
        not above the wavelet's number of vanishing moments.
    scale : float, optional
        The factor c, which needs `noise_sd` too. By default restricted likelihood chooses it.
    noise_sd : float or array_like, optional
        The noise level, or one for each row. By default restricted likelihood estimates it.
    wavelet : str
        One of Daubechies's, by its name in PyWavelets: "haar", "db1" to "db10", "sym2" to "sym10".
    levels : int, optional
        J, at most 40. By default levels are added until the data no longer inform the next one
        and the residuals show no finer detail, or until they are finer than the design.

    Notes
    -----
    With an unknown noise level, c and r maximise the restricted likelihood times that level,
    which keeps a small sample from being interpolated.

    The cost is linear in the number of points. The ratio n c / noise_sd² is held to 1e12 at most.
    So exact data get a small positive noise level, and a given one below a millionth of the
    Euclidean distance from y to its best line is refused.

    Examples
    --------
    >>> x = np.linspace(0, 1, 300)
    >>> y = np.exp(2 * x) + np.random.default_rng(0).normal(0, 0.1, 300)
    >>> fit = wavelet_posterior(x, y)
    >>> ends = fit.predict([0, 1])  # the truth is 1 and 7.39
    >>> ends.mean.round(2), ends.sd.round(2)
    (array([0.97, 7.31]), array([0.04, 0.03]))
    """
    if wavelet not in WAVELETS:
        raise ValueError(f"wavelet must be 'haar', 'db1'-'db10' or 'sym2'-'sym10', not {wavelet!r}")
    if regularity is not None:
        regularity = read_number(regularity, "regularity", above=0)
        if regularity > MOST_REGULARITY:
            raise ValueError(f"regularity must be at most {MOST_REGULARITY:g}, not {regularity:g}")
    if levels is not None and read_count(levels, "levels", least=1) > MOST_LEVELS:
        raise ValueError(f"levels must be at most {MOST_LEVELS}, not {levels}")
    data = read_data(x, y, noise_sd)
    ratio = None if scale is None else _read_ratio(scale, data)
    design = Design.from_data(data)
    sample, line = _detrend(data, design)
    if sample.noise_variance is not None and scale is None:
        _require_reach(sample, sample.noise_variance)

    noiseless_line = data.noise_sd is None and not (sample.scatter or sample.y.any())
    if noiseless_line or (scale is None and len(design.x) == 2):
        # The line leaves nothing for the wavelets, so rounding alone would choose their scale.
        tuned = tune(sample, wavelet, LEAST_SIGNAL / data.count, regularity or 1.0, levels or 1)
    else:
        tuned = tune(sample, wavelet, ratio, regularity, levels)
    variance = tuned.model.noise_variance(tuned.ratio, tuned.regularity)
    if regularity is not None and scale is None and levels is None:
        _require_scale_in_range(tuned, variance)
    solution = _Solution(data, design, line, tuned, data.noise_sd or float(np.sqrt(variance)))
    return WaveletFit(
        *solution.moments(solution.unit_points(None)),
        solution.noise_dof,
        scale=tuned.ratio * variance,
        regularity=tuned.regularity,
        levels=tuned.model.basis.levels,
        noise_sd=solution.noise_sd if data.row_noise_sd is None else data.row_noise_sd,
        _solution=solution,
    )


def _read_ratio(scale: float, data: Data) -> float:
    if data.noise_sd is None:
        raise ValueError("a fixed scale needs noise_sd too")
    most = MOST_SIGNAL * data.noise_sd**2 / data.count
    return read_number(scale, "scale", above=1e-50 * most, below=most) / data.noise_sd**2


def _detrend(data: Data, design: Design) -> tuple[Sample, Floats]:
    """Take out the best line, which its flat prior allows, so that it cannot swamp the rest."""
    if len(design.x) < 2:
        raise ValueError("y must be observed at 2 or more distinct x")
    if data.noise_sd is None and data.count < 4:
        raise ValueError("estimating the noise takes at least 4 observations; or give noise_sd")
    t = (design.x - design.x[0]) / design.span
    line = polynomial.polyfit(t, design.y, 1, w=np.sqrt(design.weights))
    variance = None if data.noise_sd is None else data.noise_sd**2
    y = design.y - polynomial.polyval(t, line)
    return Sample(t, design.weights, y, design.scatter(data), data.count, variance), line


def _require_reach(sample: Sample, variance: float) -> None:
    if sample.weights @ sample.y**2 > MOST_SIGNAL * variance:
        raise ValueError(
            "noise_sd is too small beside the variation of y for double precision; "
            "leave it out, or use cs.fit"
        )


def _require_scale_in_range(tuned: Tuned, variance: float) -> None:
    """Exact data may rest at the largest scale. Noisy data that do so would be oversmoothed.

    Where even that scale is far too small, the search gives up and takes the curve for noise.
    """
    sample = tuned.model.sample
    noisy = variance * sample.count > 1e-6 * (sample.weights @ sample.y**2)
    products = tuned.residual_products()
    gave_up = shows_detail(products) and products.mean() > variance / 3
    if noisy and (gave_up or tuned.ratio * sample.count > 0.99 * MOST_SIGNAL):
        raise ValueError(
            f"regularity {tuned.regularity:g} is too high for these data: it needs a scale beyond "
            "double precision; lower it, or leave it out"
        )
