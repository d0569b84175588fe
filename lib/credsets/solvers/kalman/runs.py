"""A Kalman filter without a long Python loop.

The sorted points are cut into runs, and all runs are filtered in lock step, each given its unknown
entry state. Trailing axes are (batch, run); a batch holds several ratios, weightings or responses.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from credsets.solvers.kalman.states import SPARE, Array, State
from credsets.solvers.kalman.tree import Summary, stack, tree_order

# Filters advanced together: enough to hide numpy's overhead, few enough to stay in cache.
LANES = 8192


def aligned_zeros(shape: tuple[int, ...], dtype: np.dtype) -> Array:
    """Return zeros that start on a 64-byte cache line, so that no vector load straddles two."""
    size = math.prod(shape) * dtype.itemsize
    raw = np.zeros(size + 64, np.uint8)
    return np.ndarray(shape, dtype, raw, -raw.ctypes.data % 64)


@dataclass(frozen=True)
class Runs:
    """Sorted data, as arrays of shape (step, batch, run).

    Point i comes `gaps[i]` after the one before, and its response is higher by `rises[i]`. The
    number of runs is a power of two; points of no gap, rise or weight fill the end.
    """

    state: State
    gaps: Array
    rises: Array
    weights: Array

    @property
    def steps(self) -> tuple[Array, Array, Array]:
        return self.gaps, self.rises, self.weights

    def reversed_with(self, record: Array) -> Iterator[tuple[Array, ...]]:
        """Yield each step's row of `record`, gap, rise and weight, from the last to the first."""
        return zip(*(part[::-1] for part in (record, *self.steps)), strict=True)

    def blocks(self) -> Iterator[tuple[slice, Runs]]:
        """Yield the runs `LANES` at a time, each lot with its place among them all."""
        for start in range(0, self.gaps.shape[-1], LANES):
            block = slice(start, start + LANES)
            gaps, rises, weights = (part[..., block] for part in self.steps)
            yield block, replace(self, gaps=gaps, rises=rises, weights=weights)

    def summarise(self, ratios: Array) -> Summary:
        """Filter each run given its entry state, for each ratio. The result is in tree order."""
        count = np.clip(len(ratios) * self.gaps.shape[-1] // LANES, 1, len(ratios))
        batches = np.array_split(ratios[:, None], count)
        with np.errstate():
            np.setbufsize(256)  # a larger buffer copies whatever is broadcast along the batch
            blocks = [stack([*map(runs._filter, batches)]) for _, runs in self.blocks()]
        return self._for_tree(blocks)

    def _filter(self, ratios: Array) -> Summary:
        size, dtype = self.state.order + 1, self.weights.dtype
        shape = np.broadcast_shapes(ratios.shape, self.rises.shape[1:], self.weights.shape[1:])
        exit, packed, spare = self._entry(shape)
        pulls = aligned_zeros((size, *shape), dtype)
        gram, logdet = aligned_zeros((size, size, *shape), dtype), aligned_zeros(shape, dtype)
        errors, offset, shrunk = exit[0], exit[0, -1], logdet + 1
        rows = [(pulls[i], errors[i:], gram[i, i:], spare[: size - i]) for i in range(size)]
        # Four shrinkages cannot underflow, and share a logarithm unless it might leave its branch.
        period = 4 if np.isrealobj(self.weights) else 1
        for step, (gap, rise, weight) in enumerate(zip(*self.steps, strict=True)):
            self.state.advance(exit, packed, gap, ratios, spare)
            offset -= rise
            np.multiply(weight, errors, pulls)
            shrunk *= self.state.observe(exit, packed, weight, pulls, spare)
            if (len(self.gaps) - 1 - step) % period == 0:
                logdet -= np.log(shrunk, shrunk)
                shrunk.fill(1)
            for pull, residuals, sums, terms in rows:
                sums += np.multiply(pull, residuals, terms)
        for i in range(1, size):
            gram[i, :i] = gram[:i, i]
        return _transposed(Summary(exit, self.state.unpack(packed), gram, logdet))

    def rigid(self) -> tuple[Summary, float]:
        """Summarise at ratio zero, by least squares, with the covariance per unit of ratio.

        Also return the most that a run's weighted prior variances add up to, given its entry.
        """
        order, shape = self.state.order, self.gaps.shape[1:]
        line, gram = np.zeros((3, *shape)), np.zeros((order + 1, order + 1, *shape))
        (ones, times, offset), traces = line, np.zeros(shape)
        ones += 1
        errors = line[:: 3 - order]  # the times count only if there is a slope
        for gap, rise, weight in zip(*self.steps, strict=True):
            times += gap
            offset -= rise
            pulls = weight * errors
            gram += pulls[:, None] * errors
            traces += math.prod([times] * order, start=pulls[order - 1])
        exit, packed, spare = self._entry(shape)
        self.state.advance(exit, packed, times, np.ones(1), spare)
        exit[0, -1] = offset
        summary = Summary(exit, self.state.unpack(packed), gram, 0 * times)
        return self._for_tree([_transposed(summary)]), float(traces.max()) / (2 * order - 1)

    def _entry(self, shape: tuple[int, ...]) -> tuple[Array, Array, Array]:
        """Return the means and the packed covariance of a known state, and a spare."""
        order, dtype = self.state.order, self.weights.dtype
        means = aligned_zeros((order, order + 1, *shape), dtype)
        means += np.eye(order, order + 1)[:, :, None, None]
        packed = aligned_zeros((self.state.packed_size, *shape), dtype)
        return means, packed, aligned_zeros((SPARE, *shape), dtype)

    def _for_tree(self, blocks: list[Summary]) -> Summary:
        order = tree_order(self.gaps.shape[-1])
        return Summary(*(part.take(order, axis=-2) for part in stack(blocks, axis=-2)))


def _transposed(summary: Summary) -> Summary:
    return Summary(*(part.swapaxes(-1, -2) for part in summary))
