"""Truths in the eigenbasis: their smoothness, and the constants in the conditions on them."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import optimize

from .spectrum import Spectrum, bias_kernel, bias_power, kept


def power_truth(spectrum: Spectrum, alpha: float) -> NDArray[np.float64]:
    """Return the coefficients sqrt(n) j^(-1/2-alpha), for which `hyperrectangle_norm` is one.

    In two dimensions n is the spectrum's size and j its index. Under (2.20) about j coordinates
    share each index, so the truth has Sobolev smoothness up to alpha - 1/2 only.
    """
    return np.sqrt(float(spectrum.size)) * spectrum.index ** (-0.5 - alpha)


def sobolev_norm(spectrum: Spectrum, f: ArrayLike, alpha: float) -> NDArray:
    """Return the first norm of (2.11), the root of sum j^(2 alpha) f_j^2 / n."""
    terms = (spectrum.index**alpha * spectrum.entries(f)) ** 2
    return np.sqrt(terms @ spectrum.weights / float(spectrum.size))


def hyperrectangle_norm(spectrum: Spectrum, f: ArrayLike, alpha: float) -> NDArray:
    """Return the second norm of (2.11), the largest of j^(1/2+alpha) abs(f_j) / sqrt(n).

    On a smooth spectrum the maximum is taken over its nodes.
    """
    return np.max(np.abs(spectrum.entries(f)) / power_truth(spectrum, alpha), axis=-1)


def polished_tail_constant(f: ArrayLike, rho: float = 2, start: int = 1) -> NDArray:
    """Return the least L for which (2.10) holds at every m >= start; it may be infinite.

    Examples
    --------
    >>> float(polished_tail_constant([1, 0, 0, 0, 0, 1])), float(polished_tail_constant([1, 1, 1]))
    (inf, 1.5)
    """
    energy = np.asarray(f, float) ** 2
    n = energy.shape[-1]
    if not (rho >= 1 and 1 <= start <= n):
        raise ValueError(f"(2.10) needs rho >= 1 and 1 <= start <= {n}, not {rho} and {start}")
    m = np.arange(start, n + 1)
    return _worst_ratio(energy, m - 1, np.minimum(np.floor(rho * m), n).astype(int))


def spectral_polished_tail_constant(
    spectrum: Spectrum, f: ArrayLike, rho: float, bounds: tuple[float, float] | None = None
) -> NDArray:
    """Return the least L for which (2.9) holds at every c within `bounds`, by default I_n."""
    if not 0 < rho < 1:
        raise ValueError(f"(2.9) needs 0 < rho < 1, not {rho}")
    if np.any(spectrum.weights != 1):
        raise ValueError("the sums in (2.9) have jumps, so they need a spectrum that is not smooth")
    low, high = bounds or spectrum.bounds
    order = np.argsort(-spectrum.eigenvalues, kind="stable")
    with np.errstate(divide="ignore"):
        leaves = 1 / spectrum.eigenvalues[order]
    # The sums change only where c lambda_j crosses rho or 1. Both index sets are closed in c,
    # so the ratio is tried at these points and between them.
    jumps = np.unique(np.clip(np.concatenate([leaves, rho * leaves, [low, high]]), low, high))
    c = np.concatenate([jumps, (jumps[1:] + jumps[:-1]) / 2])
    first, last = np.searchsorted(leaves, c), np.searchsorted(rho * leaves, c, side="right")
    return _worst_ratio(spectrum.entries(f)[..., order] ** 2, first, last)


def _worst_ratio(energy: NDArray, first: NDArray, last: NDArray) -> NDArray:
    """Return the largest ratio of the sum from `first` on to the sum over first:last."""
    tails = np.zeros((*energy.shape[:-1], energy.shape[-1] + 1))
    tails[..., -2::-1] = np.cumsum(energy[..., ::-1], axis=-1)
    whole = tails[..., first]
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(whole > 0, whole / (whole - tails[..., last]), 1).max(axis=-1)


def good_bias_constant(
    spectrum: Spectrum, f: ArrayLike, method: str, bounds: tuple[float, float] | None = None
) -> float:
    """Return the largest a for which (2.27) holds at every c within `bounds`, by default I_n.

    That is the least slope of a chord of -log D_1 against log c which starts within the bounds.
    It is a tangent, or a chord that leaves from the upper bound.
    """
    energy = spectrum.weights * spectrum.entries(f) ** 2
    if not energy.any():
        return np.inf
    p, bias = bias_power(method), bias_kernel(method)
    low, high = np.log(bounds or spectrum.bounds)
    at_top = spectrum.d1(np.exp(high), f, method)

    def slope(t: NDArray) -> NDArray:
        c, beyond = np.exp(t), t > high + 1e-6
        d1 = spectrum.d1(c, f, method)
        tangent = p * spectrum.total(lambda x: kept(x) * bias(x), c, energy) / d1
        return np.where(beyond, np.log(at_top / d1) / np.where(beyond, t - high, 1), tangent)

    # Once every c lambda_j is large, D_1 falls at its steepest and the chords only steepen.
    smallest = spectrum.eigenvalues[spectrum.eigenvalues > 0].min()
    end = max(high, -np.log(smallest)) + 8
    t = np.union1d(np.arange(low, end, 0.25), [high])
    slopes = slope(t)
    k = int(np.argmin(slopes))
    near = t[max(k - 1, 0)], t[min(k + 1, t.size - 1)]
    return float(min(slopes[k], optimize.minimize_scalar(slope, bounds=near).fun))
