"""Sums over j = 1, ..., n of smooth functions of j, at any n."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .basis import check_size

_HEAD = 32
_ORDER = 12


@lru_cache(maxsize=256)
def index_rule(n: float, per_octave: int = 1) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return nodes j and weights w for which ``w @ g(j)`` is g(1) + ... + g(n).

    The first terms are kept as they are. The rest are cut into blocks of doubling length, and each
    block gets the 12-point Gauss rule of its counting measure, which sums polynomials of degree 23
    exactly. There are about 40 log10(n) nodes, and no weight is below one.

    The function must be analytic in a sector about the positive axis: no jumps or oscillation.
    For j^gamma / (j^m + T)^nu with m up to 4, the relative error is below 1e-12 for every T. For a
    steeper function take `per_octave` blocks for each doubling, about m/4 of them.

    Examples
    --------
    >>> j, w = index_rule(10**30)
    >>> print(f"{w @ (1 / j) - np.log(1e30):.11f}")  # Euler's constant
    0.57721566490
    """
    size = float(check_size(n))
    head = 2 * _HEAD * per_octave
    if size <= 2 * head:
        nodes, weights = np.arange(1, size + 1), np.ones(int(size))
    else:
        blocks = int(np.ceil(per_octave * np.log2(size / head)))
        edges = np.rint(head * (size / head) ** (np.arange(blocks + 1) / blocks))
        edges[-1] = size
        length = np.diff(edges)[:, None]
        # Golub and Welsch's method, on the recurrence of the discrete Legendre polynomials.
        k = np.arange(1, _ORDER)
        jacobi = np.zeros((blocks, _ORDER, _ORDER))
        jacobi[:, k, k - 1] = k / 2 * np.sqrt((1 - (k / length) ** 2) / (4 * k**2 - 1))
        roots, vectors = np.linalg.eigh(jacobi)
        nodes = np.append(np.arange(1, head + 1), edges[:-1, None] + 0.5 + length * (0.5 + roots))
        weights = np.append(np.ones(head), length * vectors[:, 0] ** 2)
    nodes.flags.writeable = weights.flags.writeable = False
    return nodes, weights


def rule_for_power(n: float, m: float) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return an `index_rule` that is fine enough for functions of j^m."""
    return index_rule(n, max(1, int(np.ceil(m / 4))))


def power_sum(n: float, c: ArrayLike, gamma: float, nu: float, m: float) -> NDArray[np.float64]:
    """Return the sum over j <= n of j^gamma / (j^m + cn)^nu, of Lemma 2.43, for each c.

    Examples
    --------
    >>> print(f"{power_sum(10**12, 1e-6, gamma=0, nu=1, m=2):.14f}")
    0.00157029632579
    """
    j, w = rule_for_power(n, max(m, m * nu / 4))
    return _sum_of_powers(np.log(j), w, np.asarray(c) * float(n), gamma, nu, m)


def product_sum(n: float, c: ArrayLike, gamma: float, nu: float, m: float) -> NDArray[np.float64]:
    """Return the sum over i, j <= n of (ij)^gamma / ((ij)^m + cn^2)^nu, of Lemma 2.44."""
    i, j, w = pair_rule(n, max(m, m * nu / 4))
    return _sum_of_powers(np.log(i * j), w, np.asarray(c) * float(n) ** 2, gamma, nu, m)


def radial_sum(n: float, c: ArrayLike, nu: float, m: float) -> NDArray[np.float64]:
    """Return the sum over i, j <= n of 1 / ((i^2 + j^2)^m + cn^2)^nu, of Lemma 2.45."""
    i, j, w = pair_rule(n, 2 * max(m, m * nu / 4))
    return _sum_of_powers(np.log(i**2 + j**2), w, np.asarray(c) * float(n) ** 2, 0, nu, m)


def pair_rule(n: float, m: float = 2) -> tuple[NDArray, NDArray, NDArray]:
    """Return nodes i, j and weights for double sums of a symmetric function of i^m and j^m."""
    nodes, weights = rule_for_power(n, m)
    a, b = np.triu_indices(nodes.size)
    return nodes[a], nodes[b], weights[a] * weights[b] * np.where(a == b, 1, 2)


def _sum_of_powers(
    log_index: NDArray, weights: NDArray, shift: NDArray, gamma: float, nu: float, m: float
) -> NDArray[np.float64]:
    """Work in logarithms, since j^m overflows long before the sum does."""
    if not np.all(shift > 0):
        raise ValueError("c must be positive")
    numerator, power = np.log(weights) + gamma * log_index, m * log_index
    sums = [np.exp(numerator - nu * np.logaddexp(power, t)).sum() for t in np.log(shift).flat]
    return np.reshape(sums, np.shape(shift))[()]
