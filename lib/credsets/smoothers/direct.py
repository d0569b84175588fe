"""Local fits from explicit weights: slower than running sums, but accurate on any window."""

import numpy as np
from scipy import sparse

from ..inputs import Floats
from .blocks import Nodes, condense
from .design import Design, Indices
from .orthogonal import Groups, orthonormal_polynomials
from .windows import LocalFits, Windows

ENTRIES_AT_ONCE = 2**15


def fit_directly(design: Design, windows: Windows, order: int, power: int) -> LocalFits:
    """Fit in O(log n) per window. The variance sums polynomials of degree 2 order + 4 power."""
    nodes, starts, lengths = condense(design, windows, order + 2 * power + 1)
    sizes = lengths.sum(axis=1)
    mean, variance, leverage = np.empty((3, len(windows)))
    for batch in _batches(sizes):
        groups = Groups(sizes[batch])
        members = Groups(lengths[batch].ravel()).count_from(starts[batch].ravel())
        influence, leverage[batch] = _influence(
            design, windows[batch], nodes, groups, members, order, power
        )
        mean[batch] = groups.total(influence * nodes.weighted_y[members])
        variance[batch] = groups.total(influence**2 * nodes.weights[members])
    return LocalFits(mean, variance, leverage)


def weight_matrix(design: Design, windows: Windows, order: int, power: int) -> sparse.csr_array:
    """Row j holds the weights that the fit at target j gives to the design's responses."""
    nodes, parts = Nodes.of(design), []
    for batch in _batches(windows.sizes):
        part = windows[batch]
        groups = Groups(part.sizes)
        members = groups.count_from(part.start)
        influence, _ = _influence(design, part, nodes, groups, members, order, power)
        entries = (influence * design.weights[members], members, groups.edges)
        parts.append(sparse.csr_array(entries, shape=(len(part), len(design.x))))
    return sparse.vstack(parts)


def _batches(sizes: Indices) -> list[Indices]:
    cuts = np.flatnonzero(np.diff(sizes.cumsum() // ENTRIES_AT_ONCE)) + 1
    return np.split(np.arange(len(sizes)), cuts)


def _influence(
    design: Design,
    windows: Windows,
    nodes: Nodes,
    groups: Groups,
    members: Indices,
    order: int,
    power: int,
) -> tuple[Floats, Floats]:
    """Return each member's weight per unit of precision, and each window's leverage.

    With polynomials q_j orthonormal for precision times kernel, that weight is
    K(u) sum_j q_j(x) q_j(target).
    """
    base, offset = nodes.base[members], nodes.offset[members]
    u = (base - groups.spread(windows.targets) + offset) / groups.spread(windows.bandwidths)
    kernel = np.maximum((1 - u) * (1 + u), 0) ** power
    middle = design.x[windows.start + windows.sizes // 2]
    t, target = base - groups.spread(middle) + offset, windows.targets - middle
    q, q_target = orthonormal_polynomials(groups, t, nodes.weights[members] * kernel, order, target)
    projection = sum(row * groups.spread(value) for row, value in zip(q, q_target, strict=True))
    return kernel * projection, np.sum(q_target**2, axis=0)
