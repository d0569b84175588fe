"""The families of eigenvalues that the thesis treats.

With ``smooth=True`` a spectrum keeps only the nodes of `index_rule`, so that n may be 1e12 or 1e50.
A truth must then be a smooth function of the spectrum's `index`, as `power_truth` is.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .basis import brownian_eigenvalues, check_size
from .spectrum import Spectrum
from .sums import pair_rule, rule_for_power

MAX_ENTRIES = 20_000_000


def from_eigenvalues(eigenvalues: ArrayLike, m: float = 2) -> Spectrum:
    """Return the spectrum with these eigenvalues, numbered in the order given; `m` sets I_n."""
    values = np.array(eigenvalues, float)
    if values.ndim != 1 or values.size == 0:
        raise ValueError(f"eigenvalues must be a non-empty vector, not of shape {values.shape}")
    if not np.all(values >= 0):
        first = np.argmin(values >= 0)
        raise ValueError(f"eigenvalues must be at least 0, but entry {first} is {values[first]}")
    n = values.size
    return Spectrum(values, np.ones(n), np.arange(1.0, n + 1), n, m)


def brownian(n: float, *, smooth: bool = False) -> Spectrum:
    """Return the spectrum of Brownian motion on the grid (Example 2.5).

    Examples
    --------
    >>> print(f"{brownian(1000).radius(1.0, level=0.95) ** 2:.4f}")
    23.0656
    >>> print(f"{brownian(1e12, smooth=True).posterior_variance(1.0):.4f}")
    500000.0000
    """
    j, weights = _indices(n, 2, smooth)
    return Spectrum(brownian_eigenvalues(n, j), weights, j, int(n), 2)


def power(n: float, m: float = 2, delta: float = 1.0, *, smooth: bool = False) -> Spectrum:
    """Return the eigenvalues delta n / j^m, which satisfy (2.12)."""
    j, weights = _indices(n, m, smooth)
    return Spectrum(delta * float(n) * j**-m, weights, j, int(n), m)


def product(n: float, m: float = 2, *, smooth: bool = False) -> Spectrum:
    """Return the n^2 eigenvalues n^2 / (ij)^m of (2.19), row by row; the index is ij."""
    i, j, weights = _pairs(n, m, smooth)
    return Spectrum(float(n) ** 2 * (i * j) ** -m, weights, i * j, int(n) ** 2, m)


def radial(n: float, m: float = 2, *, smooth: bool = False) -> Spectrum:
    """Return the n^2 eigenvalues n^2 / (i^2 + j^2)^m of (2.20); the index is sqrt(i^2 + j^2)."""
    i, j, weights = _pairs(n, 2 * m, smooth)
    return Spectrum(float(n) ** 2 * (i**2 + j**2) ** -m, weights, np.hypot(i, j), int(n) ** 2, m)


def _indices(n: float, m: float, smooth: bool) -> tuple[NDArray, NDArray]:
    if smooth:
        return rule_for_power(n, m)
    _check_entries(check_size(n))
    return np.arange(1.0, n + 1), np.ones(int(n))


def _pairs(n: float, m: float, smooth: bool) -> tuple[NDArray, NDArray, NDArray]:
    if smooth:
        return pair_rule(n, m)
    _check_entries(check_size(n) ** 2)
    j = np.arange(1.0, n + 1)
    return np.repeat(j, j.size), np.tile(j, j.size), np.ones(j.size**2)


def _check_entries(count: int) -> None:
    if count > MAX_ENTRIES:
        raise ValueError(
            f"{count:.3g} eigenvalues are more than the {MAX_ENTRIES:,} that can be listed; "
            "pass smooth=True"
        )
