"""A long window as a few weighted nodes that have the same power sums.

A window splits into two short ends and O(log n) blocks, whose lengths double. A Gauss rule with
m nodes replaces each block exactly in every sum of a polynomial of degree below 2m.
"""

from typing import NamedTuple

import numpy as np

from ..inputs import Floats
from .design import Design, Indices
from .orthogonal import Groups, orthonormal_polynomials
from .windows import Windows


class Nodes(NamedTuple):
    """Weighted points at ``base + offset``; the sum is left undone, to keep a cluster's digits."""

    base: Floats
    offset: Floats
    weights: Floats
    weighted_y: Floats

    @classmethod
    def of(cls, design: Design) -> Nodes:
        return cls(design.x, np.zeros_like(design.x), design.weights, design.weights * design.y)


def condense(design: Design, windows: Windows, m: int) -> tuple[Nodes, Indices, Indices]:
    """Return a pool of nodes and, a row for each window, the starts and lengths of its pieces."""
    length = 4 * m
    low = -(-windows.start // length)
    high = np.maximum(windows.stop // length, low)
    head_stop, tail_start = np.minimum([low * length, high * length], windows.stop)
    pool = [Nodes.of(design)]
    starts = [windows.start, tail_start]
    lengths = [head_stop - windows.start, windows.stop - tail_start]
    while (low < high).any():
        # A block at either end that has no partner in the window cannot join a longer one.
        taken = (low < high) & (np.array([low, high]) % 2 == 1)
        blocks = np.array([low, high - 1])
        needed = np.unique(blocks[taken])
        starts.extend(sum(len(nodes.base) for nodes in pool) + m * needed.searchsorted(blocks))
        lengths.extend(m * taken)
        pool.append(_gauss_rules(design, needed * length, length, m))
        low, high, length = (low + 1) // 2, high // 2, 2 * length
    nodes = Nodes(*map(np.concatenate, zip(*pool, strict=True)))
    return nodes, np.transpose(starts), np.transpose(lengths)


def _gauss_rules(design: Design, firsts: Indices, length: int, m: int) -> Nodes:
    """Golub and Welsch: the nodes are the eigenvalues of multiplication by t."""
    blocks = Groups(np.full(len(firsts), length))
    points, base = blocks.count_from(firsts), design.x[firsts + length // 2]
    t, weights = design.x[points] - blocks.spread(base), design.weights[points]
    q, _ = orthonormal_polynomials(blocks, t, weights, m - 1, np.zeros(len(firsts)))

    def by_block(rows: Floats) -> Floats:
        return rows.reshape(len(rows), len(firsts), length).transpose(1, 0, 2)

    offsets, vectors = np.linalg.eigh(by_block(q * weights * t) @ by_block(q).mT)
    coefficients = by_block(np.array([weights, weights * design.y[points]])) @ by_block(q).mT
    root_weights, scaled_y = (coefficients @ vectors).transpose(1, 0, 2).reshape(2, -1)
    return Nodes(base.repeat(m), offsets.ravel(), root_weights**2, root_weights * scaled_y)
