"""Quantiles of a weighted sum of chi-squares, from its log-determinant alone.

For N = sum b_j Z_j^2 we have E exp(-zN) = exp(-logdet(2z)/2), where
logdet(z) = sum log(1 + z b_j). The distribution function is the inverse Laplace transform of
that over z. It is integrated by the trapezoidal rule along a hyperbola through the saddle point,
so that the terms neither oscillate nor cancel, whatever the weights.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy import special

LogDet = Callable[[NDArray[np.complex128]], NDArray[np.complex128]]

# Every factor of the integrand shrinks along rays within pi/4 to the left of the vertical.
# Taking the middle one leaves a strip of pi/8, and so an error of exp(-2 pi (pi/8) / STEP).
_TILT = np.pi / 8
_STEP = 0.08
_NODES_PER_CALL = 32
_MAX_STEPS = 200


def weighted_chi2_quantile(
    logdet: LogDet, level: float, mean: float, *, noise_dof: float | None = None
) -> float:
    """Return the `level` quantile of N = sum b_j Z_j^2, for weights b_j >= 0.

    With the eigenvalues of the posterior covariance as weights, N is (2.32) and the result is
    the squared radius of the credible ball.

    Parameters
    ----------
    logdet
        Maps a vector of complex z, with Im z >= 0, to sum log(1 + z b_j). The imaginary part must
        be that of the sum of principal logarithms, up to a multiple of 4 pi. In the thesis's
        notation it is log det Sigma at c(1 + z) less log det Sigma at c.
    level
        A probability between 1e-100 and 1 - 1e-12. It is met to 1e-10, and a small one to nine
        significant digits, if `logdet` is that accurate.
    mean
        The sum of the weights. It only guides the search, which is quickest if none exceeds one.
    noise_dof
        If given, the quantile is that of N / (V / noise_dof), for an independent chi-square V
        with so many degrees of freedom.

    Notes
    -----
    Typically calls `logdet` four or five times, at 40 to 70 points in all.

    Examples
    --------
    >>> round(weighted_chi2_quantile(lambda z: 3 * np.log(1 + z), 0.95, mean=3), 6)
    7.814728
    """
    if not 1e-100 <= level <= 1 - 1e-12:
        raise ValueError(f"level must lie between 1e-100 and 1 - 1e-12, not {level}")
    if mean == 0:
        return 0.0
    law = _Law(logdet, 0.0 if noise_dof is None else 2 / noise_dof)

    # Start from the gamma distribution with about the right mean and variance.
    probe = 0.5 / min(mean, np.sqrt(mean))
    spread = 4 * logdet(np.array([1j * probe]))[0].real / (probe * mean) ** 2
    spread = min(max(spread, 1e-16), 2) + law.noise_variance
    x = mean * spread * special.gammaincinv(1 / spread, level)
    gap = x / mean - 1
    z = (np.hypot(gap, 2 * np.sqrt(spread)) - gap) / (2 * spread * mean)
    saddle = law.saddle(z, min(z, 1 / (mean * np.sqrt(spread))))

    contour = None
    low, high = 0.0, np.inf
    for _ in range(_MAX_STEPS):
        if contour is None or not saddle.serves(x):
            saddle = law.saddle_for(x, saddle)
            contour = law.contour(saddle)
        below, density = law.distribution(x, *contour)
        low, high = (x, high) if below < level else (low, x)
        # Newton's method on the logarithm of the smaller tail, which is nearly linear.
        tail, target, sign = (below, level, 1) if level < 0.5 else (1 - below, 1 - level, -1)
        step = np.nan
        if tail > 0 and x * density > 1e-290:
            step = min(max(sign * np.log(target / tail) * tail / (x * density), -20), 2)
        met = abs(tail - target) < 1e-11 * target + (sign < 0) * 1e-14
        if met or abs(step) < 1e-15 or high - low < 1e-15 * x:
            return float(x)
        x *= np.exp(step)
        if not low < x < high:
            x = 2 * low if high == np.inf else (low + high) / 2
    raise ArithmeticError("the quantile did not converge: is logdet accurate?")


@cache
def _hyperbola(tilt: float, start: int) -> tuple[NDArray, NDArray]:
    """Return the next nodes for a peak of unit width at zero, and the logarithms of their steps."""
    angle = tilt - 1j * _STEP * (start + 0.5 + np.arange(_NODES_PER_CALL))
    return 2 * (np.sin(tilt) - np.sin(angle)), np.log(2 * np.cos(angle) * _STEP / np.pi)


@dataclass(frozen=True)
class _Saddle:
    """The point z is the saddle for the threshold x; the peak there has this width."""

    z: float
    x: float
    width: float
    reach: float  # the change in log x that moves the saddle by one width

    @property
    def leeway(self) -> float:
        """The change in log x over which one contour is used."""
        return 0.3 * min(self.reach, 1)

    def serves(self, x: float, slack: float = 1.0) -> bool:
        return bool(abs(np.log(x / self.x)) < slack * self.leeway)


@dataclass(frozen=True)
class _Law:
    """The law of N / W, where W is a gamma variable of mean one and the given variance."""

    logdet: LogDet
    noise_variance: float

    def exponent(self, z: NDArray) -> NDArray:
        """Return log(E exp(-zN) / z)."""
        return -self.logdet(2 * z) / 2 - np.log(z)

    def threshold(self, zx: NDArray) -> NDArray:
        """Return log E exp(zxW)."""
        v = self.noise_variance
        return -special.log1p(-v * zx) / v if v else zx

    def saddle(self, z: float, width: float) -> _Saddle:
        """Describe the saddle at z, differentiating by a complex step within `width`."""
        h = min(width, z) / 8
        at, beside = self.exponent(np.array([z, z + 1j * h]))
        pull = -(beside - at).imag / h
        curvature = max(2 * (at - beside).real / h**2, 1 / z**2) + self.noise_variance * pull**2
        x = 1 / (1 / pull + self.noise_variance * z)
        return _Saddle(z, x, curvature**-0.5, x * np.sqrt(curvature) / pull**2)

    def saddle_for(self, x: float, saddle: _Saddle) -> _Saddle:
        """Move a saddle until it suits x, by Newton's method in log z."""
        low, high = 0.0, np.inf
        for _ in range(_MAX_STEPS):
            if saddle.serves(x, slack=0.5):
                return saddle
            low, high = (saddle.z, high) if saddle.x > x else (low, saddle.z)
            step = np.log(saddle.x / x) / saddle.reach * saddle.width / saddle.z
            z = saddle.z * np.exp(np.clip(step, -5, 5))
            if not low < z < high:
                z = np.sqrt(low) * np.sqrt(high)
            saddle = self.saddle(z, saddle.width * max(1, z / saddle.z))
        raise ArithmeticError("no saddle point was found: is logdet accurate?")

    def contour(self, saddle: _Saddle) -> tuple[NDArray, NDArray]:
        """Return nodes on the upper half of the hyperbola, and the logarithms of their weights."""
        extremes = saddle.x * np.exp([[-saddle.leeway], [saddle.leeway]])
        # Bending left needs E exp(zxW) to fall faster than E exp(-zN) rises. If N is the more
        # concentrated of the two, the path of steepest descent bends the other way.
        for tilt in (_TILT, -_TILT):
            nodes, logs = np.empty(0, complex), np.empty(0, complex)
            while nodes.size < 64 * _NODES_PER_CALL:
                offsets, log_steps = _hyperbola(tilt, nodes.size)
                z = saddle.z + saddle.width * offsets
                nodes = np.concatenate([nodes, z])
                logs = np.concatenate([logs, self.exponent(z) + log_steps + np.log(saddle.width)])
                sizes = (logs + self.threshold(extremes * nodes)).real
                size = np.max(sizes - sizes[:, :1], axis=0)
                negligible = np.flatnonzero(size < -34)
                end = negligible[0] if negligible.size else size.size
                if np.any(size[:end] > np.minimum.accumulate(size[:end]) + 1):
                    break
                if negligible.size:
                    return nodes[:end], logs[:end]
        raise ArithmeticError("the integrand does not decay: is logdet accurate?")

    def distribution(self, x: float, nodes: NDArray, logs: NDArray) -> tuple[float, float]:
        """Return the distribution function and the density at x."""
        terms = np.exp(logs + self.threshold(nodes * x))
        slopes = nodes / (1 - self.noise_variance * nodes * x)
        return terms.sum().real, (terms @ slopes).real
