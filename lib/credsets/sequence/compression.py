"""Replace a long Gaussian experiment by a short one with the same law, for any truth.

Every statistic of the experiment sums g(lambda_j) Z_j^2 and g(lambda_j) f_j Z_j, for a smooth g.
The joint cumulant generating function has the form sum h(lambda_j) + sum f_j^2 k(lambda_j), with
h and k smooth. So it sees the coordinates only through two measures on the eigenvalues, their
count and their energy, and each can be replaced by its Gauss rule on short panels.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy import linalg

from .reduction import panels
from .spectrum import Spectrum

_COUNT_NODES = 12
_ENERGY_NODES = 8
_WORTHWHILE = 400  # entries in a panel


def compress(spectrum: Spectrum, f: NDArray) -> tuple[Spectrum, NDArray]:
    """Return an equivalent spectrum and truth. The eigenvalues must be in decreasing order."""
    logs, parts = panels(spectrum)
    pieces = []
    for part in parts:
        piece = (spectrum.eigenvalues[part], spectrum.weights[part], f[part])
        if part.stop - part.start > _WORTHWHILE and np.isfinite(logs[part.start]):
            piece = _compress_panel(logs[part], *piece[1:]) or piece
        pieces.append(piece)
    eigenvalues, weights, truth = map(np.concatenate, zip(*pieces, strict=True))
    index = np.cumsum(weights)
    return replace(spectrum, eigenvalues=eigenvalues, weights=weights, index=index), truth


def _compress_panel(
    logs: NDArray, weights: NDArray, f: NDArray
) -> tuple[NDArray, NDArray, NDArray] | None:
    """Return eigenvalues, weights and coefficients, or None if the eigenvalues are too bunched."""
    centre = (logs[0] + logs[-1]) / 2
    nodes, counts = gauss_rule(logs - centre, weights, _COUNT_NODES)
    if nodes.size < _COUNT_NODES:
        return None
    carriers, energies = gauss_rule(logs - centre, weights * f**2, _ENERGY_NODES)
    # Each node of the energy takes one coordinate, which the others give up by interpolation.
    for k, node in enumerate(nodes):
        others = np.delete(nodes, k)
        counts[k] -= np.prod((carriers[:, None] - others) / (node - others), axis=1).sum()
    if counts.min() < 1:
        return None
    places = np.append(nodes, carriers)
    order = np.argsort(-places)
    return (
        np.exp(centre + places[order]),
        np.append(counts, np.ones(carriers.size))[order],
        np.append(np.zeros(nodes.size), np.sqrt(energies))[order],
    )


def gauss_rule(x: NDArray, masses: NDArray, order: int) -> tuple[NDArray, NDArray]:
    """Return the Gauss rule of a discrete measure, by Lanczos; it is shorter if that is exact."""
    total = masses.sum()
    if total == 0:
        return np.empty(0), np.empty(0)
    basis = np.empty((order, x.size))
    vector, diagonal, beside = np.sqrt(masses / total), [], []
    for k in range(order):
        basis[k] = vector
        vector = x * vector
        diagonal.append(basis[k] @ vector)
        for _ in range(2):  # twice keeps the basis orthogonal to rounding
            vector -= (basis[: k + 1] @ vector) @ basis[: k + 1]
        beside.append(np.linalg.norm(vector))
        if beside[-1] < 1e-9:
            break
        vector /= beside[-1]
    nodes, vectors = linalg.eigh_tridiagonal(diagonal, beside[:-1])
    return nodes, total * vectors[0] ** 2
