"""Any covariance, by one eigendecomposition: O(n^3) time and O(n^2) memory."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import linalg

from credsets.inputs import Data, Floats
from credsets.sequence.spectrum import kept
from credsets.solvers.diagonal import Diagonalised, logdet_of
from credsets.solvers.protocol import Complexes

MAX_ROWS = 4096
_POINTS_AT_ONCE = 512

Covariance = Callable[[Floats, Floats], Floats]


def require_dense_size(rows: int, why: str = "this prior") -> None:
    """Refuse a dense job that is too large, before anything is allocated."""
    if rows > MAX_ROWS:
        raise ValueError(
            f"{why} needs dense algebra, which takes at most {MAX_ROWS} rows, but there are {rows}"
        )


class DenseBasis(NamedTuple):
    """The eigenpairs of a covariance matrix on the complement of some flat directions."""

    eigenvalues: Floats
    vectors: Floats
    flat_vectors: Floats  # with `triangle`, the QR factors of the flat basis
    triangle: Floats
    rounding: float  # the error in each eigenvalue; those below it are set to zero

    @classmethod
    def of(cls, covariance: Floats, flat: Floats) -> DenseBasis:
        rows, p = flat.shape
        if rows <= p:
            raise ValueError(f"this prior needs at least {p + 1} observations, not {rows}")
        size = np.linalg.norm(covariance)
        if np.linalg.norm(covariance - covariance.T) > 1e-10 * size:
            raise ValueError("the covariance function is not symmetric at these x")
        if p:
            q, triangle = linalg.qr(flat)
            if np.any(np.abs(np.diag(triangle)) <= 1e-11 * np.linalg.norm(flat, axis=0)):
                raise ValueError(f"the observed x do not determine the prior's {p} flat functions")
            values, vectors = linalg.eigh(q[:, p:].T @ covariance @ q[:, p:], driver="evd")
            vectors, q, triangle = q[:, p:] @ vectors, q[:, :p].copy(), triangle[:p]
        else:
            values, vectors = linalg.eigh(covariance, driver="evd")
            q, triangle = flat, np.empty((0, 0))
        if values[0] < -1e-10 * size:
            raise ValueError(f"the covariance has a negative eigenvalue, {values[0]:.3g}")
        rounding = float(max(np.finfo(float).eps * size, -2 * values[0]))
        return cls(np.where(values > rounding, values, 0), vectors, q, triangle, rounding)

    def require_resolved(self, ratio: float) -> None:
        """Refuse a scale at which rounding in the eigenvalues would show in the posterior."""
        if ratio * self.rounding > 0.01 * (1 + ratio * self.eigenvalues[0]):
            raise ValueError(
                "at this scale the fit depends on eigenvalues of the covariance that are lost to "
                "rounding; use a rougher prior, a larger noise_sd or a smaller scale"
            )


class _Targets(NamedTuple):
    """The curve at some points, as flat_gain @ (flat part) + loadings @ (coefficients) + rest."""

    flat_gain: Floats
    loadings: Floats  # on coefficients of prior variance `ratio`
    cross: Floats  # what the flat part takes off the prior covariance: see `DenseSolver._rest`


class DenseSolver(Diagonalised):
    """The posterior for a covariance function and a flat basis, both evaluated at points x."""

    def __init__(
        self, data: Data, covariance: Covariance, flat_basis: Callable[[Floats], Floats]
    ) -> None:
        require_dense_size(len(data.y))
        self._covariance, self._flat_basis = covariance, flat_basis
        self._x, self._seen = data.x, data.weights > 0
        self._root = root = np.sqrt(data.weights[self._seen])
        observed = data.x[self._seen]
        whitened = covariance(observed, observed) * np.outer(root, root)
        self._basis = basis = DenseBasis.of(whitened, flat_basis(observed) * root[:, None])
        self.flat = basis.triangle.shape[0]

        y = root * data.y[self._seen]
        self._flat_part = y @ basis.flat_vectors
        coordinates = (y - basis.flat_vectors @ self._flat_part) @ basis.vectors
        super().__init__(basis.eigenvalues, coordinates)
        live = basis.eigenvalues > 0
        self._values, self._coordinates = basis.eigenvalues[live], coordinates[live]
        self._vectors = basis.vectors[:, basis.eigenvalues.size - self._values.size :]
        self._flat_covariance = basis.flat_vectors.T @ whitened
        self._unseen = self._targets(data.x[~self._seen])

    def moments(self, ratio: float, x_new: Floats | None = None) -> tuple[Floats, Floats]:
        self._basis.require_resolved(ratio)
        if x_new is not None:
            return self._predict(ratio, x_new)
        mean, variance = np.empty((2, len(self._x)))
        mean[self._seen], variance[self._seen] = self._explained(ratio, *self._observed())
        mean[~self._seen], variance[~self._seen] = self._predict(ratio, self._x[~self._seen])
        return mean, variance

    def deviations(self, ratio: float, count: int, rng: np.random.Generator) -> Floats:
        factor = self._factor(ratio)
        return rng.standard_normal((count, factor.shape[1])) @ factor.T

    def ball_logdet(self, ratio: float) -> Callable[[Complexes], Complexes]:
        if self._seen.all() and np.all(self._root == 1):
            return logdet_of(np.append(kept(ratio * self._values), np.ones(self.flat)))
        factor = self._factor(ratio)
        return logdet_of(np.maximum(linalg.eigvalsh(factor.T @ factor), 0))

    def _observed(self) -> tuple[Floats, Floats]:
        """Return the gain and loadings of the observed rows, which leave no rest."""
        root = self._root[:, None]
        return self._basis.flat_vectors / root, self._vectors * np.sqrt(self._values) / root

    def _targets(self, x: Floats) -> _Targets:
        basis = self._basis
        gain = linalg.solve_triangular(basis.triangle, self._flat_basis(x).T, trans="T").T
        cross = self._covariance(x, self._x[self._seen]) * self._root
        loadings = (cross - gain @ self._flat_covariance) @ self._vectors / np.sqrt(self._values)
        flat_cross = (cross - gain @ self._flat_covariance / 2) @ basis.flat_vectors
        return _Targets(gain, loadings, flat_cross)

    def _rest(self, x: Floats, targets: _Targets) -> Floats:
        """Return the prior covariance at x that noiseless data at the observed rows would leave."""
        shared = targets.flat_gain @ targets.cross.T
        return self._covariance(x, x) - shared - shared.T - targets.loadings @ targets.loadings.T

    def _explained(self, ratio: float, gain: Floats, loadings: Floats) -> tuple[Floats, Floats]:
        variances = ratio / (1 + ratio * self._values)
        coefficients = variances * np.sqrt(self._values) * self._coordinates
        mean = gain @ self._flat_part + loadings @ coefficients
        return mean, np.sum(gain**2, axis=1) + loadings**2 @ variances

    def _predict(self, ratio: float, x: Floats) -> tuple[Floats, Floats]:
        self._flat_basis(x)  # so that a refusal counts rows from the first
        mean, variance = np.empty((2, len(x)))
        for start in range(0, len(x), _POINTS_AT_ONCE):
            part = slice(start, start + _POINTS_AT_ONCE)
            targets = self._targets(x[part])
            mean[part], variance[part] = self._explained(ratio, *targets[:2])
            variance[part] += ratio * np.maximum(np.diag(self._rest(x[part], targets)), 0)
        return mean, variance

    def _factor(self, ratio: float) -> Floats:
        """Return a matrix A for which A Aᵀ is the posterior covariance of the rows."""
        sd = np.sqrt(ratio / (1 + ratio * self._values))
        values, vectors = np.linalg.eigh(self._rest(self._x[~self._seen], self._unseen))
        gain, loadings = self._observed()
        factor = np.zeros((len(self._x), self.flat + sd.size + values.size))
        factor[self._seen, : self.flat + sd.size] = np.hstack([gain, loadings * sd])
        rest = vectors * np.sqrt(ratio * np.maximum(values, 0))
        factor[~self._seen] = np.hstack([self._unseen.flat_gain, self._unseen.loadings * sd, rest])
        return factor
