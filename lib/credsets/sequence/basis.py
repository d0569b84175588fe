"""The thesis's grid, and the eigenbasis (2.16) of Brownian motion on it."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import fft


def check_size(n: float, least: int = 1) -> int:
    """Return n as an integer, so that 1e12 may be written for 10**12."""
    if not (least <= n < np.inf and n == int(n)):
        raise ValueError(f"n must be a whole number of at least {least}, not {n}")
    return int(n)


def grid(n: int) -> NDArray[np.float64]:
    """Return the design points i / (n + 1/2), i = 1, ..., n, of Example 2.5.

    Examples
    --------
    >>> grid(2)
    array([0.4, 0.8])
    """
    return np.arange(1.0, check_size(n) + 1) / (n + 0.5)


def scale_interval(n: float, m: float = 2) -> tuple[float, float]:
    """Return the ends of I_n = [log n / n, n^(m-1)], in which the thesis looks for the scale.

    Examples
    --------
    >>> np.round(scale_interval(100), 4).tolist()
    [0.0461, 100.0]
    """
    size = float(check_size(n, least=2))
    if not m >= 1:
        raise ValueError(f"m must be at least 1, not {m}")
    return float(np.log(size) / size), size ** (m - 1)


def brownian_eigenvalues(n: float, j: ArrayLike | None = None) -> NDArray[np.float64]:
    """Return 1 / ((4n + 2) sin^2((j - 1/2) pi / (2n + 1))), by default for j = 1, ..., n.

    Examples
    --------
    >>> brownian_eigenvalues(1).round(6)
    array([0.666667])
    """
    size = float(check_size(n))
    index = np.arange(1, size + 1) if j is None else np.asarray(j, float)
    return 1 / ((4 * size + 2) * np.sin((index - 0.5) * np.pi / (2 * size + 1)) ** 2)


def brownian_eigenvectors(n: int) -> NDArray[np.float64]:
    """Return the orthogonal matrix O_n whose rows are the eigenvectors (2.16)."""
    j = np.arange(1, check_size(n) + 1)
    return np.sqrt(2 / (n + 0.5)) * np.sin(np.pi * np.outer(j - 0.5, grid(n)))


def sine_transform(values: ArrayLike, axis: int = -1) -> NDArray[np.float64]:
    """Return the coefficients f_{j,n} of values on the grid, along one axis.

    This is multiplication by O_n, done by an FFT of length 2n + 1 in O(n log n).

    Examples
    --------
    >>> coefficients = sine_transform(np.sin(1.5 * np.pi * grid(4)))
    >>> np.abs(coefficients).round(12)
    array([0. , 1.5, 0. , 0. ])
    """
    f = np.moveaxis(np.asarray(values, float), axis, -1)
    n = f.shape[-1]
    # sin((2j - 1) i pi / N) = (-1)^(i+1) sin(2 pi i (n + 1 - j) / N), for N = 2n + 1.
    coefficients = _odd_transform(f * _alternating(n))[..., ::-1]
    return np.moveaxis(coefficients, -1, axis)


def inverse_sine_transform(coefficients: ArrayLike, axis: int = -1) -> NDArray[np.float64]:
    """Return the values on the grid that have these coefficients; see `sine_transform`."""
    f = np.moveaxis(np.asarray(coefficients, float), axis, -1)
    return np.moveaxis(_odd_transform(f[..., ::-1]) * _alternating(f.shape[-1]), -1, axis)


def _alternating(n: int) -> NDArray[np.float64]:
    return np.where(np.arange(n) % 2, -1.0, 1.0)


def _odd_transform(f: NDArray[np.float64]) -> NDArray[np.float64]:
    """Multiply by the symmetric orthogonal matrix 2 sin(2 pi ik / N) / sqrt(N)."""
    n = f.shape[-1]
    padded = np.zeros((*f.shape[:-1], 2 * n + 1))
    padded[..., 1 : n + 1] = f
    return -2 * fft.rfft(padded, norm="ortho").imag[..., 1:]
