"""Lepski's choice of a bandwidth at each point."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from ..inputs import Floats, read_number
from .design import Design
from .smoother import Curve, Smoother

# The threshold in standard deviations, as a function of d.
RULES: dict[str, Callable[[Floats], Floats]] = {
    "repaired": lambda d: (1 + d**-0.5) * d,
    "printed": lambda d: (1 + d) ** -0.5 * d,
}


@dataclass(frozen=True, eq=False)
class LepskiFit(Curve):
    """The result of `lepski`: a `Curve` at the rows of the data, and how it was chosen.

    Attributes
    ----------
    noise_sd : float or ndarray
        The noise level, as given or estimated.
    candidates : ndarray
        The bandwidths that were compared, widest first.
    thresholds : ndarray
        By how many of its own standard deviations each allows a wider estimate to differ.
    """

    noise_sd: float | Floats
    candidates: Floats
    thresholds: Floats
    _smoother: Smoother = field(repr=False)

    def predict(self, x_new: ArrayLike) -> Curve:
        """Estimate the curve at other points, choosing a bandwidth afresh at each."""
        select = partial(_select, self._smoother, self.candidates, self.thresholds)
        return self._smoother.at(x_new, select)


def lepski(
    x: ArrayLike,
    y: ArrayLike,
    *,
    order: int = 2,
    kernel: str = "epanechnikov",
    noise_sd: ArrayLike | None = None,
    constant: float = 3.0,
    rule: str = "repaired",
) -> LepskiFit:
    r"""Smooth with the widest window, point by point, that no narrower window contradicts.

    With :math:`\hat f_h` the local polynomial estimate and :math:`\sigma_h` its exact standard
    deviation, the choice is the largest candidate h such that

    .. math:: |\hat f_h - \hat f_g| \le (1 + d_g^{-1/2})\, d_g\, \sigma_g
       \quad \text{for all candidates } g < h,

    where :math:`d_g^2 = \max(1, c \log(h_0/g))` and :math:`h_0` is the range of x.

    Parameters
    ----------
    x, y, order, kernel, noise_sd
        As for `local_polynomial`. The rule adapts to smoothness up to ``order + 1``. It accepts
        a bias of several standard deviations, so parabolas serve it better than lines.
    constant : float
        The c above. The rate in the supremum norm takes 3 to cover every smoothness; mean
        squared error at a point takes 2. Less follows the data more closely, at a risk of spikes.
    rule : {"repaired", "printed"}
        "printed" is the lecture's factor :math:`(1 + d)^{-1/2}`. It leaves spikes of noise that
        hardly shrink as n grows, and is here so that the two can be compared.

    Notes
    -----
    Each candidate is the one before divided by :math:`1 + d^{-1/2}`. At a given point, those take
    part whose window holds at least log n observations. On a clustered design, where
    :math:`h_0/g` can exceed n, it is capped at n. The cost is that of one local polynomial fit
    per candidate: O(n log n) on an even design.

    Examples
    --------
    >>> x = np.linspace(0, 1, 1001)
    >>> fit = lepski(x, x > 0.5, noise_sd=0.01)
    >>> far, near = fit.predict([0.1, 0.49]).bandwidth
    >>> bool(far > 0.2 and near < 0.02)
    True
    """
    if rule not in RULES:
        raise ValueError(f"rule must be one of {list(RULES)}, not {rule!r}")
    constant = read_number(constant, "constant", above=0, below=1e4)
    smoother = Smoother.read(x, y, noise_sd, order, kernel)
    candidates, d = _grid(smoother.design, constant)
    thresholds = RULES[rule](d)
    candidates.setflags(write=False)
    thresholds.setflags(write=False)
    curve = smoother.at_rows(partial(_select, smoother, candidates, thresholds))
    noise = smoother.reported_noise_sd
    return LepskiFit(curve.mean, curve.sd, curve.bandwidth, noise, candidates, thresholds, smoother)


def _fewest_observations(design: Design) -> int:
    return math.ceil(math.log(len(design.rows)))


def _grid(design: Design, constant: float) -> tuple[Floats, Floats]:
    """The candidates and their d, down to where windows are too small or stop changing."""
    x = np.repeat(design.x, np.diff(design.rows_before))
    lag = _fewest_observations(design) - 1
    finest = max(np.min(x[lag:] - x[: len(x) - lag]), np.diff(design.x).min()) / 2
    candidates, d = [design.span], [1.0]
    while candidates[-1] > finest:
        candidates.append(candidates[-1] / (1 + d[-1] ** -0.5))
        windows_in_span = min(design.span / candidates[-1], len(x))
        d.append(math.sqrt(max(1, constant * math.log(windows_in_span))))
    return np.array(candidates), np.array(d)


def _select(
    smoother: Smoother, candidates: Floats, thresholds: Floats, targets: Floats
) -> tuple[Floats, Floats, Floats]:
    """Sweep from narrow to wide, keeping the interval of values that all so far accept."""
    design = smoother.design
    mean, variance, bandwidth = np.empty((3, len(targets)))
    low, high = np.full(len(targets), -np.inf), np.full(len(targets), np.inf)
    least_width = design.across_gaps(0, targets)
    for candidate, threshold in zip(candidates[::-1], thresholds[::-1], strict=True):
        live = np.flatnonzero(low <= high)
        widths = np.maximum(candidate, least_width[live])
        windows = smoother.windows(targets[live], widths)
        if candidate < design.span:
            enough = windows.observations >= _fewest_observations(design)
            live, widths, windows = live[enough], widths[enough], windows[enough]
        fits = smoother.fit(windows)
        accepted = (low[live] <= fits.mean) & (fits.mean <= high[live])
        chosen = live[accepted]
        mean[chosen], variance[chosen] = fits.mean[accepted], fits.variance[accepted]
        bandwidth[chosen] = widths[accepted]
        margin = threshold * smoother.noise_sd * np.sqrt(fits.variance)
        low[live] = np.maximum(low[live], fits.mean - margin)
        high[live] = np.minimum(high[live], fits.mean + margin)
    return mean, variance, bandwidth
