"""Orthonormal bases on the points 1, ..., n of one axis of a grid."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Protocol

import numpy as np
from scipy import fft

from credsets.inputs import Floats
from credsets.sequence import inverse_sine_transform, sine_transform

_TRANSFORMS: dict[str, tuple[Callable, Callable]] = {
    "mixed": (sine_transform, inverse_sine_transform),
    "dirichlet": (partial(fft.dst, type=1, norm="ortho"), partial(fft.idst, type=1, norm="ortho")),
    "neumann": (partial(fft.dct, norm="ortho"), partial(fft.idct, norm="ortho")),
}
BOUNDARIES = tuple(_TRANSFORMS)


class Axis(Protocol):
    """The functions e_j, j = 1, ..., n. Transforms act on the last axis of an array."""

    def forward(self, values: Floats) -> Floats:
        """Return the coefficients of values at the points."""

    def inverse(self, coefficients: Floats) -> Floats:
        """Return Σ coefficients_j e_j at the points."""

    def squares(self, variances: Floats) -> Floats:
        """Return Σ variances_j e_j² at the points."""

    def at(self, positions: Floats) -> Floats:
        """Return e_j, with a row for each position and a column for each j."""


@dataclass(frozen=True)
class Waves:
    """The eigenvectors of the discrete Laplacian (Example 2.7); "mixed" gives (2.16).

    They are sines of ω_j i, or for "neumann" cosines of ω_j (i - 1/2), and so extend to any real i.
    """

    n: int
    boundary: str = "mixed"

    @property
    def frequencies(self) -> Floats:
        """The ω_j. Minus the Laplacian has eigenvalues 4 sin²(ω_j / 2)."""
        cycles, period = self._cycles()
        return np.pi * cycles / period

    def forward(self, values: Floats) -> Floats:
        return _TRANSFORMS[self.boundary][0](values)

    def inverse(self, coefficients: Floats) -> Floats:
        return _TRANSFORMS[self.boundary][1](coefficients)

    def squares(self, variances: Floats) -> Floats:
        # A squared wave is a constant plus a wave of twice the frequency, so one FFT sums them.
        cycles, period = self._cycles()
        halves = variances * self._amplitudes() ** 2 / 2
        series = np.zeros((*variances.shape[:-1], period), complex)
        phase = np.exp(1j * self.frequencies) if self.boundary == "neumann" else -1
        series[..., cycles] = halves * phase
        waves = fft.fft(series).real[..., np.arange(1, self.n + 1) % period]
        return np.maximum(halves.sum(axis=-1, keepdims=True) + waves, 0)

    def at(self, positions: Floats) -> Floats:
        if self.boundary == "neumann":
            return self._amplitudes() * np.cos(np.outer(positions - 0.5, self.frequencies))
        return self._amplitudes() * np.sin(np.outer(positions, self.frequencies))

    def _cycles(self) -> tuple[np.ndarray, int]:
        j, n = np.arange(1, self.n + 1), self.n
        if self.boundary == "mixed":
            return 2 * j - 1, 2 * n + 1
        return (j, n + 1) if self.boundary == "dirichlet" else (j - 1, n)

    def _amplitudes(self) -> Floats:
        length = self.n + {"mixed": 0.5, "dirichlet": 1, "neumann": 0}[self.boundary]
        return np.sqrt(np.where(self.frequencies > 0, 2, 1) / length)


@dataclass(frozen=True, eq=False)
class Vectors:
    """A basis given as the rows of an orthogonal matrix; it has no values between the points."""

    rows: Floats

    def forward(self, values: Floats) -> Floats:
        return values @ self.rows.T

    def inverse(self, coefficients: Floats) -> Floats:
        return coefficients @ self.rows

    def squares(self, variances: Floats) -> Floats:
        return variances @ self.rows**2

    def at(self, positions: Floats) -> Floats:
        nearest = np.clip(np.rint(positions), 1, len(self.rows))
        between = positions[np.abs(positions - nearest) > 1e-6]
        if between.size:
            raise ValueError(f"x_new at index {between[0]:g} is not a point of the given basis")
        return self.rows.T[nearest.astype(int) - 1]
