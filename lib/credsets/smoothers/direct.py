"""Local fits from explicit weights: accurate on any window, at a cost of its size."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from ..inputs import Floats
from .design import Design
from .windows import LocalFits, Windows

ENTRIES_AT_ONCE = 2**15


def fit_directly(design: Design, windows: Windows, order: int, power: int) -> LocalFits:
    parts = [
        (matrix @ design.y, matrix.power(2) @ (1 / design.weights), leverage)
        for matrix, leverage in _batches(design, windows, order, power)
    ]
    return LocalFits(*map(np.concatenate, zip(*parts, strict=True)))


def weight_matrix(design: Design, windows: Windows, order: int, power: int) -> sparse.csr_array:
    """Row j holds the weights that the fit at target j gives to the design's responses."""
    return sparse.vstack([matrix for matrix, _ in _batches(design, windows, order, power)])


def _batches(
    design: Design, windows: Windows, order: int, power: int
) -> Iterator[tuple[sparse.csr_array, Floats]]:
    cuts = np.flatnonzero(np.diff(windows.sizes.cumsum() // ENTRIES_AT_ONCE)) + 1
    for batch in np.split(np.arange(len(windows)), cuts):
        yield _weights(design, windows[batch], order, power)


def _weights(
    design: Design, windows: Windows, order: int, power: int
) -> tuple[sparse.csr_array, Floats]:
    """Point i gets the weight m_i sum_j q_j(x_i) q_j(target).

    Here m is precision times kernel, and the polynomials q_j are orthonormal for it. Each comes
    from the one before by Gram-Schmidt, so no ill-conditioned matrix of powers is ever formed.
    All the windows lie end to end in one vector.
    """
    sizes = windows.sizes
    edges = np.r_[0, sizes.cumsum()]

    def spread(values: np.ndarray) -> np.ndarray:
        return np.repeat(values, sizes)

    def total(values: Floats) -> Floats:
        return np.add.reduceat(values, edges[:-1])

    points = np.arange(edges[-1]) + spread(windows.start - edges[:-1])
    u = (design.x[points] - spread(windows.targets)) / spread(windows.bandwidths)
    mass = design.weights[points] * np.maximum((1 - u) * (1 + u), 0) ** power
    middle = design.x[windows.start + sizes // 2]
    t, t_target = design.x[points] - spread(middle), windows.targets - middle

    basis: list[tuple[Floats, Floats]] = []
    q, q_target = np.ones_like(t), np.ones_like(t_target)
    for _ in range(order + 1):
        for earlier, earlier_target in 2 * basis:  # the second pass removes the first's rounding
            overlap = total(mass * q * earlier)
            q, q_target = q - spread(overlap) * earlier, q_target - overlap * earlier_target
        norm = np.sqrt(total(mass * q * q))
        basis.append((q / spread(norm), q_target / norm))
        q, q_target = t * basis[-1][0], t_target * basis[-1][1]

    weights = mass * sum(q * spread(q_target) for q, q_target in basis)
    matrix = sparse.csr_array((weights, points, edges), shape=(len(windows), len(design.x)))
    return matrix, np.sum([q_target**2 for _, q_target in basis], axis=0)
