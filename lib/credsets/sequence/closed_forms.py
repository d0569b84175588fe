"""Closed forms for Brownian motion on the grid, at a cost that does not depend on n.

With n+ = n + 1/2 and phi = 2 asinh(sqrt(c / n+) / 2), the determinant of Sigma is
cosh(n+ phi) / cosh(phi / 2). The other quantities are derivatives of its logarithm in log c.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from ..radius import weighted_chi2_quantile
from .basis import check_size
from .families import brownian
from .spectrum import bias_power


def brownian_logdet(n: float, c: ArrayLike) -> NDArray:
    """Return log det Sigma_{n,c}; for complex c, the sum of the principal logarithms.

    Examples
    --------
    >>> print(f"{brownian_logdet(1e12, 1.0):.6f}")
    999999.306853
    """
    half, phi = _angle(n, c)
    whole, end = _log_cosh(np.multiply.outer((half, 0.5), phi))
    return whole - end


def brownian_posterior_variance(n: float, c: ArrayLike) -> NDArray:
    """Return s_n^2(c) of (2.26): n+ tau tanh(n+ phi) - tau^2 / 2, with tau = tanh(phi / 2)."""
    half, phi = _angle(n, c)
    tau = np.tanh(phi / 2)
    return tau * (half * np.tanh(half * phi) - tau / 2)


def brownian_d2(n: float, c: ArrayLike, method: str) -> NDArray:
    """Return D_2 of (2.23) for "risk", or of (2.24) for "likelihood".

    Examples
    --------
    >>> print(f"{brownian_d2(1000, 1.0, 'risk'):.11f}")
    7.90865770531
    """
    half, phi = _angle(n, c)
    x, tau = half * phi, np.tanh(phi / 2)
    if bias_power(method) == 1:
        value = np.array(brownian_logdet(n, c) - brownian_posterior_variance(n, c))
    else:
        sech = 2 * np.exp(-x) / (1 + np.exp(-2 * x))
        value = np.array(
            half * tau * np.tanh(x) * (1 + tau**2) / 2 - tau**4 / 2 - (half * tau * sech) ** 2
        )
    # For small c the terms are of order c and cancel to order c^2, so sum the positive ones.
    small = x < 0.3
    if np.any(small):
        value[small] = brownian(n, smooth=True).d2(np.asarray(c)[small], method)
    return value[()]


def brownian_radius(n: float, c: float, level: float = 0.95) -> float:
    """Return the radius r_n(c, level) of the ball (2.7), without forming the eigenvalues.

    Examples
    --------
    >>> print(f"{brownian_radius(1000, 1.0) ** 2:.4f}")
    23.0656
    """
    mean = float(brownian_posterior_variance(n, c))
    if mean > 1e4:
        # The difference below would lose digits to the size of log det.
        return float(brownian(n, smooth=True).radius(c, level))
    base = brownian_logdet(n, c)
    square = weighted_chi2_quantile(lambda z: brownian_logdet(n, c * (1 + z)) - base, level, mean)
    return square**0.5


def _angle(n: float, c: ArrayLike) -> tuple[float, NDArray]:
    half, scales = check_size(n) + 0.5, np.asarray(c)
    if not np.iscomplexobj(scales):
        scales = scales.astype(float)
        if not np.all(scales >= 0):
            raise ValueError("c must not be negative or NaN")
    return half, 2 * np.arcsinh(np.sqrt(scales / half) / 2)


def _log_cosh(x: NDArray) -> NDArray:
    """Return the branch of log cosh that is continuous on Re x > 0."""
    near = np.abs(x) < 1
    small = special.log1p(2 * np.sinh(np.where(near, x, 0) / 2) ** 2)
    return np.where(near, small, x + special.log1p(np.exp(-2 * x)) - np.log(2))
