"""The eigenvalues of a prior, and the terms of the decompositions (2.22) to (2.32)."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import optimize, special

from ..inputs import Seed
from ..radius import weighted_chi2_quantile
from .basis import scale_interval

Kernel = Callable[[NDArray], NDArray]

_CHUNK = 1 << 20


def kept(t: NDArray) -> NDArray:
    """Return t / (1 + t): the share of a coefficient that the posterior mean keeps."""
    with np.errstate(divide="ignore"):
        return 1 / (1 + 1 / t)


def bias_power(method: str) -> int:
    """Return the power of 1 + c lambda in the denominators of (2.23) or (2.24)."""
    if method not in ("likelihood", "risk"):
        raise ValueError(f"method must be 'likelihood' or 'risk', not {method!r}")
    return 1 if method == "likelihood" else 2


def bias_kernel(method: str) -> Kernel:
    """Return the factor on f_j^2 in D_1, as a function of c lambda_j."""
    p = bias_power(method)
    return lambda t: (1 / (1 + t)) ** p


def _log_factor(t: NDArray) -> NDArray:
    """Return log(1 + t), leaving out the directions in which the prior is flat."""
    return special.log1p(np.where(np.isfinite(t), t, 0))


def _log_excess(t: NDArray) -> NDArray:
    """Return log(1 + t) - t / (1 + t), by its series in t / (1 + t) where the two cancel."""
    b = kept(t)
    series = b**2 * np.polyval(1 / np.arange(9, 1, -1), b)
    return np.where(b < 0.01, series, _log_factor(t) - b)


class Noise(NamedTuple):
    """For each entry of a spectrum, the sums of Z and of Z^2 - 1 over its coordinates."""

    linear: NDArray[np.float64]
    square: NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Spectrum:
    """Eigenvalues lambda_j of a prior covariance; see `brownian`, `power`, `from_eigenvalues`.

    Each method takes a number or an array c. A truth `f` holds a coefficient for each entry, and
    `z` is a `Noise` or an array of the Z_j. Their leading axes, such as replicates, come first in
    the result, and those of c last. The cost is that of one matrix product.

    Attributes
    ----------
    eigenvalues
        One for each entry. An infinite one marks a direction in which the prior is flat.
    weights
        The number of coordinates that each entry stands for: one, unless `smooth=True` was used.
    index
        The frequency that measures smoothness: j, or ij under (2.19), or sqrt(i^2 + j^2).
    size
        The number of observations: n, or n^2 in two dimensions.
    m
        The exponent that sets the upper end of I_n.
    """

    eigenvalues: NDArray[np.float64]
    weights: NDArray[np.float64]
    index: NDArray[np.float64]
    size: int
    m: float

    @property
    def bounds(self) -> tuple[float, float]:
        """The ends of I_n."""
        return scale_interval(self.size, self.m)

    def total(self, kernel: Kernel, c: ArrayLike, terms: ArrayLike | None = None) -> NDArray:
        """Return the sum of ``terms * kernel(c * eigenvalues)``; the terms default to `weights`."""
        scales = np.asarray(c)
        if not np.iscomplexobj(scales) and not np.all(scales >= 0):
            raise ValueError("c must not be negative or NaN")
        values = self.weights if terms is None else self.entries(terms)
        step = max(1, _CHUNK // max(1, scales.size))
        result = sum(
            values[..., k : k + step] @ kernel(np.outer(self.eigenvalues[k : k + step], scales))
            for k in range(0, self.eigenvalues.size, step)
        )
        return np.reshape(result, values.shape[:-1] + scales.shape)[()]

    def entries(self, values: ArrayLike) -> NDArray[np.float64]:
        """Return an array with one value for each entry; a single number is repeated."""
        array = np.asarray(values, float)
        if array.ndim == 0:
            return np.full(self.weights.size, array)
        if array.shape[-1] != self.weights.size:
            raise ValueError(
                f"expected {self.weights.size} values, one for each entry of the spectrum's "
                f"index, but got {array.shape[-1]}"
            )
        return array

    def logdet(self, c: ArrayLike) -> NDArray:
        """Return log det Sigma = sum log(1 + c lambda); c may be complex."""
        return self.total(_log_factor, c)

    def posterior_variance(self, c: ArrayLike) -> NDArray:
        """Return s_n^2(c) of (2.26)."""
        return self.total(kept, c)

    def d1(self, c: ArrayLike, f: ArrayLike, method: str) -> NDArray:
        """Return the bias term D_1 of (2.23) for "risk", or of (2.24) for "likelihood"."""
        return self.total(bias_kernel(method), c, self.weights * self.entries(f) ** 2)

    def d2(self, c: ArrayLike, method: str) -> NDArray:
        """Return the variance term D_2 of (2.23) or (2.24)."""
        return self.total(_log_excess if bias_power(method) == 1 else lambda t: kept(t) ** 2, c)

    def d(self, c: ArrayLike, f: ArrayLike, method: str) -> NDArray:
        """Return D = D_1 + D_2 of (2.22)."""
        return self.d1(c, f, method) + self.d2(c, method)

    def ideal_scale(
        self, f: ArrayLike, method: str, bounds: tuple[float, float] | None = None
    ) -> float:
        """Return the c that minimises `d` for one truth, within `bounds`, by default I_n.

        The search is Brent's in log c, to about five digits. It is local: where D has several
        valleys, as it can for a truth with distant spikes, pass bounds that hold only one.
        """
        search = optimize.minimize_scalar(
            lambda t: np.log(self.d(np.exp(t), f, method)), bounds=np.log(bounds or self.bounds)
        )
        return np.exp(search.x)

    def r1(self, c: ArrayLike, f: ArrayLike, z: Noise | ArrayLike, method: str) -> NDArray:
        """Return the remainder R_1 of (2.23) or (2.24)."""
        cross = self.entries(f) * self.as_noise(z).linear
        return 2 * self.total(bias_kernel(method), c, cross)

    def r2(self, c: ArrayLike, z: Noise | ArrayLike, method: str) -> NDArray:
        """Return the remainder R_2 of (2.23) or (2.24)."""
        kernel = kept if bias_power(method) == 1 else lambda t: kept(t) * (2 - kept(t))
        return -self.total(kernel, c, self.as_noise(z).square)

    def r3(self, c: ArrayLike, f: ArrayLike, z: Noise | ArrayLike) -> NDArray:
        """Return the remainder R_3 of (2.30)."""
        cross = self.entries(f) * self.as_noise(z).linear
        return -2 * self.total(lambda t: kept(t) / (1 + t), c, cross)

    def r4(self, c: ArrayLike, z: Noise | ArrayLike) -> NDArray:
        """Return the remainder R_4 of (2.30)."""
        return self.total(lambda t: kept(t) ** 2, c, self.as_noise(z).square)

    def criterion(self, c: ArrayLike, f: ArrayLike, z: Noise | ArrayLike, method: str) -> NDArray:
        """Return L_n of (2.22): criterion (2.4) or (2.6), shifted by a term free of c."""
        return self.d(c, f, method) + self.r1(c, f, z, method) + self.r2(c, z, method)

    def loss(self, c: ArrayLike, f: ArrayLike, z: Noise | ArrayLike) -> NDArray:
        """Return the squared distance (2.29) from the posterior mean to the truth."""
        return self.d(c, f, "risk") + self.r3(c, f, z) + self.r4(c, z)

    def posterior_norm(self, c: ArrayLike, z: Noise | ArrayLike) -> NDArray:
        """Return N_n(c) of (2.32): the squared norm of a centred draw from the posterior."""
        return self.posterior_variance(c) + self.total(kept, c, self.as_noise(z).square)

    def radius(self, c: ArrayLike, level: float = 0.95) -> NDArray:
        """Return r_n(c, level) of (2.7), the root of the exact quantile of N_n(c)."""
        squares = [self._squared_radius(scale, level) for scale in np.ravel(c)]
        return np.sqrt(np.reshape(squares, np.shape(c)))[()]

    def _squared_radius(self, c: float, level: float) -> float:
        mean = float(self.posterior_variance(c))
        b = kept(c * self.eigenvalues)
        if mean > 1e10:
            # Rounding would now cost the contour more than the 1/mean that this expansion omits.
            second, third, q = self.weights @ b**2, self.weights @ b**3, special.ndtri(level)
            return mean + q * np.sqrt(2 * second) + 2 / 3 * (q**2 - 1) * third / second
        shares = Spectrum(b, self.weights, self.index, self.size, self.m)
        return weighted_chi2_quantile(shares.logdet, level, mean)

    def noise(self, replicates: int, rng: Seed = None, sd: float = 1.0) -> Noise:
        """Draw Gaussian noise for `r1` to `r4`, on a full or a smooth spectrum.

        An entry of weight w is drawn as w coordinates that share an eigenvalue and a coefficient.
        The joint cumulant generating function of the terms above is a sum over j of a smooth
        function of j, so their joint law is kept to the accuracy of `index_rule`.
        """
        generator = np.random.default_rng(rng)
        z = generator.standard_normal((replicates, self.weights.size))
        square = z * z
        square -= 1
        grouped = self.weights > 1
        if grouped.any():
            square[:, grouped] += _centred_chi2(self.weights[grouped] - 1, replicates, generator)
            z *= np.sqrt(self.weights)
        if sd != 1:
            return Noise(sd * z, sd**2 * square + (sd**2 - 1) * self.weights)
        return Noise(z, square)

    def as_noise(self, z: Noise | ArrayLike) -> Noise:
        """Return the `Noise` that belongs to an array of the Z_j."""
        if isinstance(z, Noise):
            return z
        if np.any(self.weights != 1):
            raise ValueError("a smooth spectrum has no single coordinates: use its noise() method")
        values = self.entries(z)
        return Noise(values, values**2 - 1)


def _centred_chi2(dof: NDArray, replicates: int, rng: np.random.Generator) -> NDArray:
    """Draw chi-squares less their means, keeping the fluctuation when the mean is huge."""
    draws = np.empty((replicates, dof.size))
    huge = dof > 1e10
    draws[:, ~huge] = rng.chisquare(dof[~huge], (replicates, dof[~huge].size)) - dof[~huge]
    # The Cornish-Fisher expansion, which errs by O(1/dof) in probability.
    z = rng.standard_normal((replicates, dof[huge].size))
    draws[:, huge] = z * np.sqrt(2 * dof[huge]) + 2 / 3 * (z**2 - 1)
    return draws
