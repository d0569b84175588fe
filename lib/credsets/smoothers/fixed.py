"""The local polynomial estimator with one bandwidth."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from ..inputs import Data, Floats, read_design, read_new_design, read_number
from .direct import weight_matrix
from .smoother import Curve, Estimator, Smoother

# Candidate bandwidths differ by this factor; near its minimum the risk is flat.
SEARCH_STEP = 2**0.5


@dataclass(frozen=True, eq=False)
class LocalPolynomialFit:
    """The result of `local_polynomial`.

    Attributes
    ----------
    mean : ndarray
        The estimate at each row of the data.
    sd : ndarray
        Its standard deviation, as in `Curve`.
    bandwidth : float
        The half-width of the window, as given or chosen.
    noise_sd : float or ndarray
        The noise level, as given or estimated.
    """

    mean: Floats
    sd: Floats
    bandwidth: float
    noise_sd: float | Floats
    _smoother: Smoother = field(repr=False)
    _estimate: Estimator = field(repr=False)

    def predict(self, x_new: ArrayLike) -> Curve:
        """Estimate the curve at other points, each by its own exact fit."""
        return self._smoother.at(x_new, self._estimate)

    def weights(self, x_new: ArrayLike) -> sparse.csr_array:
        """Return the sparse matrix W with ``predict(x_new).mean == W @ y``.

        Columns follow the caller's rows, and are empty where y is missing.

        Examples
        --------
        >>> fit = local_polynomial([0, 1, 2, 3], [5, 3, 4, 1], bandwidth=2, kernel="uniform")
        >>> (6 * fit.weights(0).toarray()).round(9)
        array([[ 5.,  2., -1.,  0.]])
        """
        smoother, data, design = self._smoother, self._smoother.data, self._smoother.design
        windows = smoother.windows(read_new_design(x_new, data), self.predict(x_new).bandwidth)
        shares = data.weights[design.rows] / design.weights[design.point_of_row]
        merge_ties = sparse.csr_array(
            (shares, (design.point_of_row, design.rows)), shape=(len(design.x), len(data.x))
        )
        return weight_matrix(design, windows, smoother.order, smoother.power) @ merge_ties


def local_polynomial(
    x: ArrayLike,
    y: ArrayLike,
    bandwidth: ArrayLike | None = None,
    *,
    order: int = 1,
    kernel: str = "epanechnikov",
    noise_sd: ArrayLike | None = None,
) -> LocalPolynomialFit:
    r"""Smooth by fitting a polynomial round each point: the lecture's Definition 5.

    The estimate at t is :math:`p(t)`, where the polynomial p minimises
    :math:`\sum_i (y_i - p(x_i))^2 K((x_i - t)/h) / \sigma_i^2`. Nothing is binned.

    Parameters
    ----------
    x, y : array_like
        Design points (numbers or dates, in any order, ties allowed) and responses. A row with a
        missing response takes no part, and still gets an estimate.
    bandwidth : float or timedelta, optional
        The half-width h of the window, in the units of x (days, for dates). By default it
        minimises Mallows's estimate of the risk over a geometric grid, and is widened at a t
        that is further than h/2 from the data or where the fit would be noisier than they are.
    order : int
        The degree of the polynomial.
    kernel : {"epanechnikov", "uniform", "biweight"}
        K is proportional to :math:`1 - u^2`, 1 or :math:`(1 - u^2)^2` on [-1, 1].
    noise_sd : float or array_like, optional
        The noise level, or one for each row. By default it is estimated from ties and neighbours.

    Notes
    -----
    Where a window holds fewer than ``order + 1`` distinct points, p interpolates the
    ``order + 1`` consecutive points round t.

    After sorting, the cost is O(n) whatever the bandwidth. A window in which running sums would
    lose more than six digits is solved by orthogonal polynomials instead, in O(log n).

    Examples
    --------
    >>> x = np.array([3.0, 0.0, 1.0, 4.0, 2.0])
    >>> fit = local_polynomial(x, x**2, bandwidth=3, order=2, noise_sd=1)
    >>> fit.predict([2.5, 0.5]).mean.round(9)
    array([6.25, 0.25])
    """
    smoother = Smoother.read(x, y, noise_sd, order, kernel)
    width = (
        _least_risk_bandwidth(smoother)
        if bandwidth is None
        else _read_bandwidth(bandwidth, smoother.data)
    )
    estimate = partial(_widened if bandwidth is None else _as_given, smoother, width)
    curve = smoother.at_rows(estimate)
    noise = smoother.reported_noise_sd
    return LocalPolynomialFit(curve.mean, curve.sd, width, noise, smoother, estimate)


def _read_bandwidth(bandwidth: ArrayLike, data: Data) -> float:
    if np.ndim(bandwidth):
        raise TypeError("bandwidth must be one number or duration")
    (days_or_units,), _, kind = read_design([bandwidth], "bandwidth")  # type: ignore[arg-type]
    if kind != "numbers" and (kind != "durations" or data.kind == "numbers"):
        raise TypeError("bandwidth must be a number, or a duration if x holds dates or durations")
    return read_number(days_or_units, "bandwidth", above=0)


def _as_given(
    smoother: Smoother, bandwidth: float, targets: Floats
) -> tuple[Floats, Floats, Floats]:
    fits = smoother.fit(smoother.windows(targets, bandwidth))
    return fits.mean, fits.variance, np.full(len(targets), bandwidth)


def _widened(
    smoother: Smoother, bandwidth: float, targets: Floats
) -> tuple[Floats, Floats, Floats]:
    """Off the design, a few close points on one side would extrapolate wildly: reach past them.

    At a design point the fit is never noisier than the response there, so nothing changes.
    """
    design = smoother.design
    widths = design.across_gaps(bandwidth, targets)
    allowed = (1 + 1e-6) * np.interp(targets, design.x, 1 / design.weights)
    widest = 2 * np.maximum(targets - design.x[0], design.x[-1] - targets)
    mean, variance = np.empty((2, len(targets)))
    noisy = np.arange(len(targets))
    while noisy.size:
        windows = smoother.windows(targets[noisy], widths[noisy])
        mean[noisy], variance[noisy], _ = smoother.fit(windows)
        noisy = noisy[(variance[noisy] > allowed[noisy]) & (widths[noisy] < widest[noisy])]
        widths[noisy] *= SEARCH_STEP
    return mean, variance, widths


def _least_risk_bandwidth(smoother: Smoother) -> float:
    """Minimise the residual sum of squares plus twice the noise variance times the trace."""
    design = smoother.design
    best = bandwidth = 4 * design.span
    least = np.inf
    while True:
        fits = smoother.fit(smoother.windows(design.x, bandwidth))
        penalty = 2 * smoother.noise_sd**2 * (design.weights * fits.leverage).sum()
        risk = float(design.weights @ (design.y - fits.mean) ** 2 + penalty)
        if risk < least:
            best, least = bandwidth, risk
        # Narrower windows only raise the leverages, so none of them can do better.
        if penalty >= least or bandwidth < np.diff(design.x).min():
            return best
        bandwidth /= SEARCH_STEP
