"""A Kalman filter without a long Python loop.

The sorted points are cut into runs, and all runs are filtered in lock step, each given its unknown
entry state. Neighbouring summaries are then joined pairwise, up a tree. Trailing axes are always
(batch, run); a batch holds several ratios, weightings or responses.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from credsets.solvers.kalman.states import DIFFUSE, SPARE, Array, State, product

# Filters advanced together: enough to hide numpy's overhead, few enough to stay in cache.
LANES = 8192


def aligned_zeros(shape: tuple[int, ...], dtype: np.dtype) -> Array:
    """Return zeros that start on a 64-byte cache line, so that no vector load straddles two."""
    size = math.prod(shape) * dtype.itemsize
    raw = np.zeros(size + 64, np.uint8)
    return np.ndarray(shape, dtype, raw, -raw.ctypes.data % 64)


class Summary(NamedTuple):
    """What a stretch of data says given v, its entry state followed by a one.

    The exit state has mean ``exit @ v`` and covariance `covariance`. Twice the negative log
    likelihood of the stretch is ``logdet + v @ gram @ v``.
    """

    exit: Array
    covariance: Array
    gram: Array
    logdet: Array

    def halves(self) -> tuple["Summary", "Summary"]:
        half = self.logdet.shape[-1] // 2
        return Summary(*(p[..., :half] for p in self)), Summary(*(p[..., half:] for p in self))


def stack(summaries: list[Summary], axis: int = -2) -> Summary:
    """Concatenate along the batch, or along the runs."""
    return Summary(*(np.concatenate(parts, axis) for parts in zip(*summaries, strict=True)))


def join(state: State, first: Summary, second: Summary) -> Summary:
    """Summarise one stretch followed by another."""
    information, slant = second.gram[:-1, :-1], second.gram[:-1, -1:]
    shrink, covariance, logdet = state.condition(first.covariance, information)
    middle = product(shrink, first.exit)
    middle[:, -1:] -= product(covariance, slant)

    pull = product(second.gram[:, :-1], middle)
    pull[:, -1] += second.gram[:, -1]
    gram = first.gram + product(first.exit.swapaxes(0, 1), pull[:-1])
    gram[-1] += pull[-1]

    carry = second.exit[:, :-1]
    exit = product(carry, middle)
    exit[:, -1] += second.exit[:, -1]
    covariance = product(product(carry, covariance), carry.swapaxes(0, 1)) + second.covariance
    return Summary(exit, covariance, gram, first.logdet + second.logdet + logdet)


@dataclass(frozen=True)
class Runs:
    """Sorted data, as arrays of shape (step, batch, run), and how they start.

    Point i comes `gaps[i]` after the one before, and its response is higher by `rises[i]`. The
    number of runs is a power of two; points of no gap, rise or weight fill the end.
    """

    state: State
    pinned: bool
    gaps: Array
    rises: Array
    weights: Array

    @property
    def steps(self) -> tuple[Array, Array, Array]:
        return self.gaps, self.rises, self.weights

    def reversed_with(self, record: Array) -> Iterator[tuple[Array, ...]]:
        """Yield each step's row of `record`, gap, rise and weight, from the last to the first."""
        return zip(*(part[::-1] for part in (record, *self.steps)), strict=True)

    def blocks(self) -> Iterator[tuple[slice, "Runs"]]:
        """Yield the runs `LANES` at a time, each lot with its place among them all."""
        for start in range(0, self.gaps.shape[-1], LANES):
            block = slice(start, start + LANES)
            gaps, rises, weights = (part[..., block] for part in self.steps)
            yield block, replace(self, gaps=gaps, rises=rises, weights=weights)

    def summarise(self, ratios: Array) -> Summary:
        """Filter each run given its entry state, for each ratio. The result is in tree order."""
        size = max(1, LANES // self.gaps.shape[-1])
        batches = [ratios[i : i + size, None] for i in range(0, len(ratios), size)]
        with np.errstate():
            np.setbufsize(256)  # a larger buffer copies whatever is broadcast along the batch
            blocks = [stack([*map(runs._filter, batches)]) for _, runs in self.blocks()]
        return Summary(*(part.take(self._tree_order, axis=-1) for part in stack(blocks, axis=-1)))

    def _filter(self, ratios: Array) -> Summary:
        size, dtype = self.state.order + 1, self.weights.dtype
        shape = np.broadcast_shapes(ratios.shape, self.rises.shape[1:], self.weights.shape[1:])
        exit = aligned_zeros((size - 1, size, *shape), dtype)
        exit += np.eye(size - 1, size)[:, :, None, None]
        packed, pulls, spare = (
            aligned_zeros((count, *shape), dtype) for count in (self.state.packed_size, size, SPARE)
        )
        gram, logdet = aligned_zeros((size, size, *shape), dtype), aligned_zeros(shape, dtype)
        errors, offset = exit[0], exit[0, -1]
        rows = [(pulls[i], errors[i:], gram[i, i:], spare[: size - i]) for i in range(size)]
        for gap, rise, weight in zip(*self.steps, strict=True):
            self.state.advance(exit, packed, gap, ratios, spare)
            offset -= rise
            np.multiply(weight, errors, pulls)
            shrink = self.state.observe(exit, packed, weight, pulls, spare)
            logdet -= np.log(shrink, shrink)
            for pull, residuals, sums, terms in rows:
                sums += np.multiply(pull, residuals, terms)
        for i in range(1, size):
            gram[i, :i] = gram[:i, i]
        return Summary(exit, self.state.unpack(packed), gram, logdet)

    def total(self, summaries: Summary) -> tuple[Array, Array]:
        """Return the log determinant, up to a constant, and the quadratic form of all the data."""
        *_, root = self._tree(summaries)
        whole = join(self.state, self._start(root), root)
        return whole.logdet[:, 0], whole.gram[0, 0, :, 0]

    def borders(self, summaries: Summary) -> tuple[Array, Array]:
        """Return the filter on entry to each run, and the reverse one at each run's last point."""
        *levels, root = self._tree(summaries)
        before = self._start(root)
        # Nothing follows the data, so what comes after a run needs no exit state.
        after = Summary(root.exit[:0], root.covariance[:0, :0], 0 * root.gram, 0 * root.logdet)
        for level in reversed(levels):
            first, second = level.halves()
            before = stack([before, join(self.state, before, first)], axis=-1)
            after = stack([join(self.state, second, after), after], axis=-1)
        forward = self.state.filter(before.exit[:, 0], before.covariance)
        reverse = self.state.reverse_filter(after.gram)
        return forward.take(self._tree_order, axis=-1), reverse.take(self._tree_order, axis=-1)

    @cached_property
    def _tree_order(self) -> Array:
        """Bit-reversed order, which puts runs to be joined in opposite halves. It undoes itself."""
        count = self.gaps.shape[-1]
        return np.arange(count).reshape((2,) * (count.bit_length() - 1)).T.ravel()

    def _start(self, like: Summary) -> Summary:
        zero, order = np.zeros_like(like.logdet), self.state.order
        covariance = np.eye(order)[:, :, None, None] * (zero + (0 if self.pinned else DIFFUSE))
        return Summary(np.zeros((order, 1, 1, 1)) + zero, covariance, zero[None, None], zero)

    def _tree(self, level: Summary) -> Iterator[Summary]:
        yield level
        while level.logdet.shape[-1] > 1:
            level = join(self.state, *level.halves())
            yield level
