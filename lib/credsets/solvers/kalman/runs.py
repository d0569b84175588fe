"""A Kalman filter without a long Python loop.

The sorted points are cut into runs, and all runs are filtered in lock step, each given its unknown
entry state. Neighbouring summaries are then joined pairwise, up a tree. Trailing axes are always
(batch, run); a batch holds several ratios, weightings or responses.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from credsets.solvers.kalman.states import DIFFUSE, Array, State, product


class Summary(NamedTuple):
    """What a stretch of data says given v, its entry state followed by a one.

    The exit state has mean ``exit @ v`` and covariance `covariance`. Twice the negative log
    likelihood of the stretch is ``logdet + v @ gram @ v``.
    """

    exit: Array
    covariance: Array
    gram: Array
    logdet: Array

    def take(self, runs: slice) -> "Summary":
        return Summary(*(part[..., runs] for part in self))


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
    """Sorted data in one direction, as arrays of shape (step, batch, run), and how they start.

    Point i comes `gaps[i]` after the one before, and its response is higher by `rises[i]`. The
    number of runs is a power of two; points of no gap, rise or weight fill the end.
    """

    state: State
    pinned: bool
    gaps: Array
    rises: Array
    weights: Array
    backward: bool = False

    def summarise(self, ratios: Array) -> Summary:
        """Filter each run given its entry state. `ratios` has shape (batch, 1)."""
        size, dtype = self.state.order + 1, self.weights.dtype
        shape = np.broadcast_shapes(ratios.shape, self.rises.shape[1:], self.weights.shape[1:])
        exit = np.eye(size - 1, size)[:, :, None, None] + np.zeros(shape, dtype)
        packed = np.zeros((self.state.packed_size, *shape), dtype)
        gram, logdet = np.zeros((size, size, *shape), dtype), np.zeros(shape, dtype)
        errors = exit[0]
        rows = [(gram[i, i:], errors[i:]) for i in range(size)]
        for gap, rise, weight in zip(self.gaps, self.rises, self.weights, strict=True):
            self.state.advance(exit, packed, gap, ratios)
            errors[-1] -= rise
            pulls, shrink = self.state.observe(exit, packed, weight)
            logdet -= np.log(shrink)
            for pull, (sums, residuals) in zip(pulls, rows, strict=True):
                sums += pull * residuals
        for i in range(1, size):
            gram[i, :i] = gram[:i, i]
        return Summary(exit, self.state.unpack(packed), gram, logdet)

    def total(self, summaries: Summary) -> tuple[Array, Array]:
        """Return the log determinant, up to a constant, and the quadratic form of all the data."""
        *_, root = self._tree(summaries)
        whole = join(self.state, self._start(root), root)
        return whole.logdet[:, 0], whole.gram[0, 0, :, 0]

    def entries(self, summaries: Summary) -> tuple[Array, Array]:
        """Return the filter's mean and packed covariance on entering each run."""
        *levels, root = self._tree(summaries)
        before = self._start(root)
        for level in reversed(levels):
            between = join(self.state, before, level.take(np.s_[0::2]))
            before = Summary(*map(_interleave, before, between))
        before = before.take(self._run_order)
        return before.exit[:, 0].copy(), self.state.pack(before.covariance).copy()

    def sweep(self, mean: Array, packed: Array, ratios: Array) -> Iterator[int]:
        """Filter in place from the entries, pausing before each response; yield the step."""
        for step, weight in enumerate(self.weights):
            self.state.advance(mean, packed, self.gaps[step], ratios)
            mean[0] -= self.rises[step]
            yield step
            self.state.observe(mean, packed, weight)

    @property
    def _run_order(self) -> slice:
        return np.s_[::-1] if self.backward else np.s_[:]

    def _start(self, like: Summary) -> Summary:
        zero, order = np.zeros_like(like.logdet), self.state.order
        covariance = np.eye(order)[:, :, None, None] * (zero + (0 if self.pinned else DIFFUSE))
        return Summary(np.zeros((order, 1, 1, 1)) + zero, covariance, zero[None, None], zero)

    def _tree(self, summaries: Summary) -> Iterator[Summary]:
        level = summaries.take(self._run_order)
        yield level
        while level.logdet.shape[-1] > 1:
            level = join(self.state, level.take(np.s_[0::2]), level.take(np.s_[1::2]))
            yield level


def _interleave(even: Array, odd: Array) -> Array:
    both = np.empty((*odd.shape[:-1], 2 * odd.shape[-1]))
    both[..., 0::2], both[..., 1::2] = even, odd
    return both
