"""Sorted observations on a design of unit extent, filtered from the left and from the right."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from credsets.solvers.kalman import tree
from credsets.solvers.kalman.interpolation import Interpolation
from credsets.solvers.kalman.runs import LANES, Runs, aligned_zeros
from credsets.solvers.kalman.states import DIFFUSE, Array, State

# On many points, runs are one to two times this long. That bounds the smoother's working memory.
SHORT_RUN = 100
# With fewer steps than this, a pass costs less than interpolating between earlier ones.
FEWEST_STEPS = 16


class Chain:
    """Responses `y` with `weights` at ascending `x`. Either may have a leading batch axis.

    With `one_run` the points are taken strictly in turn, which is slow but needs no summaries.
    """

    def __init__(
        self, state: State, pinned: bool, one_run: bool, x: Array, y: Array, weights: Array
    ) -> None:
        self.state, self.pinned, self.x, self.y = state, pinned, x, np.atleast_2d(y)
        weights = np.atleast_2d(weights)
        self._batch = max(len(self.y), len(weights))
        # Joining two runs costs about as much as six steps.
        most = max(min(len(x) / 6, LANES / self._batch, 8 * len(x) ** 0.5), len(x) / SHORT_RUN)
        self.runs = 1 if one_run else 1 << int(np.log2(max(most, 1)))
        self.steps = -(-len(x) // self.runs)
        self.origin = 0.0 if pinned else x[0]
        self.start = np.zeros_like(self.y[:, :1]) if pinned else self.y[:, :1]

        gaps = self._increments(x[None], self.origin)
        rises = self._increments(self.y, self.start)
        # A flat slope makes any line free. Removing the chord keeps a steep trend out of the sums.
        self.slope = np.zeros_like(self.start)
        if state.order == 2 and not pinned:
            self.slope = (self.y[:, -1:] - self.start) / (x[-1] - x[0])
            for rise, gap in zip(rises, gaps, strict=True):
                rise -= self.slope * gap
        self.forward = Runs(state, gaps, rises, self._fold(weights))
        plain = self._batch == 1 and np.isrealobj(weights)
        reusable = plain and self.runs > 1 and self.steps >= FEWEST_STEPS
        self._summaries = Interpolation(self.forward) if reusable else self.forward

    def likelihood(self, ratios: Array) -> tuple[Array, Array]:
        """Return the log determinant, up to a constant, and the quadratic form. Ratios ascend."""
        if self.runs > 1:
            return tree.total(self.state, self.pinned, self._summaries.summarise(ratios))
        now = self._borders(0.0)[0] * np.ones((len(ratios), 1))
        logdet, quadratic = np.zeros((2, *now.shape[1:]), now.dtype)
        for gap, rise, weight in zip(*self.forward.steps, strict=True):
            self.state.step(now, gap, rise, ratios[:, None])
            growth = self.state.absorb(now, weight)
            logdet += np.log(growth)
            quadratic += weight * growth * now[0] ** 2
        return logdet[:, 0], quadratic[:, 0]

    def smooth(self, ratio: float) -> tuple[Array, Array]:
        """Return the posterior mean and variance at the chain's points, each (batch, point)."""
        from_left, from_right = self._borders(ratio)
        moments = np.empty((2, self._batch, self.runs, self.steps))
        for block, runs, left in self._filtered(from_left, ratio):
            right = from_right[..., block]
            for here, gap, rise, weight in runs.reversed_with(left):
                here[0], here[1] = self.state.meet(here, right)
                self.state.absorb(right, weight)
                self.state.step(right, gap, rise, ratio)
            moments[:, :, block] = left[:, :2].transpose(1, 2, 3, 0)
        mean, variance = moments.reshape(2, self._batch, -1)[..., : len(self.x)]
        mean += self.y
        return mean, variance

    def predict(self, ratio: float, x_new: Array) -> tuple[Array, Array]:
        """Return the posterior mean and variance at any points, each (batch, point)."""
        count = np.searchsorted(self.x, x_new, side="right")
        first, last = count == 0, count == len(self.x)
        before, after = count - 1, count - last
        from_left, from_right = self._borders(ratio)

        left = self._pick(from_left, ratio, np.maximum(before, 0))
        left[..., first] = self._blank(self.pinned)
        gap = x_new - np.where(first, self.origin, self.x[before])
        y_left = np.where(first, self.start, self.y[:, before]) + self.slope * gap
        self.state.step(left, np.maximum(gap, 0), np.zeros(1), ratio)

        right = self._pick(from_right, ratio, after, reverse=True)
        right[..., last] = self._blank(False)
        gap = self.x[after] - x_new
        rise = self.y[:, after] - self.slope * gap - y_left
        self.state.step(right, np.maximum(gap, 0), rise, ratio)

        level, variance = self.state.meet(left, right)
        return y_left + level, variance

    def _borders(self, ratio: float) -> tuple[Array, Array]:
        if self.runs == 1:
            zeros = np.zeros((self._batch, 1), self.forward.weights.dtype)
            return self._blank(self.pinned) + zeros, self._blank(False) + zeros
        return tree.borders(self.state, self.pinned, self._summaries.summarise(np.array([ratio])))

    def _filtered(
        self, starts: Array, ratio: float, reverse: bool = False
    ) -> Iterator[tuple[slice, Runs, Array]]:
        """Yield each block and its filters after each response, in one (step, part, ...) buffer."""
        record = np.empty((self.steps, *starts[..., :LANES].shape))
        for block, runs in self.forward.blocks():
            now = starts[..., block]
            if reverse:
                for slot, gap, rise, weight in runs.reversed_with(record):
                    self.state.absorb(now, weight)
                    slot[:] = now
                    self.state.step(now, gap, rise, ratio)
            else:
                for slot, gap, rise, weight in zip(record, *runs.steps, strict=True):
                    self.state.step(now, gap, rise, ratio)
                    self.state.absorb(now, weight)
                    slot[:] = now
            yield block, runs, record

    def _pick(self, starts: Array, ratio: float, points: Array, reverse: bool = False) -> Array:
        """Return the filters just after the responses at these points."""
        run, step = np.divmod(points, self.steps)
        picked = np.empty((len(starts), len(self.y), len(points)))
        for block, _, record in self._filtered(starts, ratio, reverse):
            here = np.flatnonzero((block.start <= run) & (run < block.stop))
            picked[..., here] = record.transpose(1, 2, 0, 3)[:, :, step[here], run[here] % LANES]
        return picked

    def _blank(self, pinned: bool) -> Array:
        """Return a filter that has seen no response."""
        order, variance = self.state.order, 0.0 if pinned else DIFFUSE
        return self.state.filter(np.zeros(order), variance * np.eye(order))[:, None, None]

    def _increments(self, values: Array, start: Array | float) -> Array:
        """Fold, and difference in place: on many points, fresh memory is the greater cost."""
        folded = self._fold(values, fill=values[:, -1:])
        entries = np.roll(folded[-1], 1, axis=-1)
        entries[:, :1] = start
        for row, earlier in pairwise([*folded[::-1], entries]):
            row -= earlier
        return folded

    def _fold(self, values: Array, fill: Array | float = 0.0) -> Array:
        """Lay (batch, point) out as (step, batch, run), and `fill` the last runs."""
        folded = aligned_zeros((self.steps, len(values), self.runs), values.dtype)
        full, rest = divmod(values.shape[1], self.steps)
        whole = values[:, : full * self.steps].reshape(len(values), full, self.steps)
        folded[:, :, :full] = whole.transpose(2, 0, 1)
        folded[:, :, full:] = fill
        if rest:
            folded[:rest, :, full] = values[:, -rest:].T
        return folded
