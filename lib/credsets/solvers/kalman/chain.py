"""Sorted observations on a design of unit extent, filtered from the left and from the right."""

from collections.abc import Iterator

import numpy as np

from credsets.solvers.kalman.expansion import Expansion
from credsets.solvers.kalman.runs import LANES, Runs
from credsets.solvers.kalman.states import DIFFUSE, Array, State

# On many points, runs are one to two times this long. That bounds the smoother's working memory.
SHORT_RUN = 100


class Chain:
    """Responses `y` with `weights` at ascending `x`. Either may have a leading batch axis.

    With `one_run` the points are taken strictly in turn, which is slow but needs no summaries.
    """

    def __init__(
        self, state: State, pinned: bool, one_run: bool, x: Array, y: Array, weights: Array
    ) -> None:
        self.state, self.x, self.y = state, x, np.atleast_2d(y)
        weights = np.atleast_2d(weights)
        batch = max(len(self.y), len(weights))
        # Joining two runs costs about as much as six steps.
        most = max(min(len(x) / 6, LANES / batch, 16 * len(x) ** 0.5), len(x) / SHORT_RUN)
        self.runs = 1 if one_run or most < 2 else 1 << int(np.log2(most))
        self.steps = -(-len(x) // self.runs)
        self.origin = 0.0 if pinned else x[0]
        self.start = np.zeros_like(self.y[:, :1]) if pinned else self.y[:, :1]

        gaps = self._increments(x[None], self.origin)
        rises = self._increments(self.y, self.start)
        # A flat slope makes any line free. Removing the chord keeps a steep trend out of the sums.
        self.slope = np.zeros_like(self.start)
        if state.order == 2 and not pinned:
            self.slope = (self.y[:, -1:] - self.start) / (x[-1] - x[0])
            rises -= self.slope * gaps
        weights = self._fold(weights)[:-1]
        self.forward = Runs(state, pinned, gaps[:-1], rises[:-1], weights)
        self.backward = Runs(state, False, gaps[:0:-1], rises[:0:-1], weights[::-1], backward=True)
        self._expansion = Expansion(self.forward)

    def likelihood(self, ratios: Array) -> tuple[Array, Array]:
        """Return the log determinant, up to a constant, and the quadratic form. Ratios ascend."""
        if self.runs > 1:
            return self.forward.total(self._expansion.summarise(ratios))
        now = self._entries(self.forward, 0.0) * np.ones((len(ratios), 1))
        logdet, quadratic = np.zeros((2, *now.shape[1:]), now.dtype)
        for gap, rise, weight in zip(*self.forward.steps, strict=True):
            self.state.step(now, gap, rise, ratios[:, None])
            growth = self.state.absorb(now, weight)
            logdet += np.log(growth)
            quadratic += weight * growth * now[0] ** 2
        return logdet[:, 0], quadratic[:, 0]

    def smooth(self, ratio: float) -> tuple[Array, Array]:
        """Return the posterior mean and variance at the chain's points, each (batch, point)."""
        entries = self._entries(self.backward, ratio)
        moments = np.empty((2, entries.shape[1], self.runs, self.steps))
        lefts = self._filtered(self.forward, ratio)
        for (block, left), (_, runs) in zip(lefts, self.backward.blocks(), strict=True):
            right = entries[..., block]
            for here, gap, rise, weight in zip(left[::-1], *runs.steps, strict=True):
                self.state.step(right, gap, rise, ratio)
                here[0], here[1] = self.state.meet(here, right)
                self.state.absorb(right, weight)
            moments[:, :, block] = left[:, :2].transpose(1, 2, 3, 0)
        mean, variance = moments.reshape(2, entries.shape[1], -1)[..., : len(self.x)]
        mean += self.y
        return mean, variance

    def predict(self, ratio: float, x_new: Array) -> tuple[Array, Array]:
        """Return the posterior mean and variance at any points, each (batch, point)."""
        count = np.searchsorted(self.x, x_new, side="right")
        first, last = count == 0, count == len(self.x)
        before, after = count - 1, count - last

        left = self._pick(self.forward, ratio, np.maximum(before, 0))
        left[..., first] = self._blank(self.forward)
        gap = x_new - np.where(first, self.origin, self.x[before])
        y_left = np.where(first, self.start, self.y[:, before]) + self.slope * gap
        self.state.step(left, np.maximum(gap, 0), np.zeros(1), ratio)

        right = self._pick(self.backward, ratio, after)
        right[..., last] = self._blank(self.backward)
        gap = self.x[after] - x_new
        rise = self.y[:, after] - self.slope * gap - y_left
        self.state.step(right, np.maximum(gap, 0), rise, ratio)

        level, variance = self.state.meet(left, right)
        return y_left + level, variance

    def _entries(self, runs: Runs, ratio: float) -> Array:
        if self.runs == 1:
            batch = max(runs.rises.shape[1], runs.weights.shape[1])
            return self._blank(runs) + np.zeros((batch, 1), runs.weights.dtype)
        source = self._expansion if runs is self.forward else runs
        return runs.entries(source.summarise(np.array([ratio])))

    def _filtered(self, runs: Runs, ratio: float) -> Iterator[tuple[slice, Array]]:
        """Yield each block's filters after each response, in one buffer: (step, part, ...)."""
        entries = self._entries(runs, ratio)
        record = np.empty((self.steps, *entries[..., :LANES].shape))
        for block, some in runs.blocks():
            now = entries[..., block]
            for slot, gap, rise, weight in zip(record, *some.steps, strict=True):
                self.state.step(now, gap, rise, ratio)
                self.state.absorb(now, weight)
                slot[:] = now
            yield block, record

    def _pick(self, runs: Runs, ratio: float, points: Array) -> Array:
        """Return the filters just after the responses at these points."""
        run, step = np.divmod(points, self.steps)
        step = -1 - step if runs.backward else step
        picked = np.empty((len(self._blank(runs)), len(self.y), len(points)))
        for block, record in self._filtered(runs, ratio):
            here = np.flatnonzero((block.start <= run) & (run < block.stop))
            picked[..., here] = record.transpose(1, 2, 0, 3)[:, :, step[here], run[here] % LANES]
        return picked

    def _blank(self, runs: Runs) -> Array:
        """Return a filter that has seen no response."""
        order, variance = self.state.order, 0.0 if runs.pinned else DIFFUSE
        return self.state.filter(np.zeros(order), variance * np.eye(order))[:, None, None]

    def _increments(self, values: Array, start: Array | float) -> Array:
        return self._fold(np.diff(values, prepend=start))

    def _fold(self, values: Array) -> Array:
        """Lay (batch, point) out as (step, batch, run), with the next run's first step added."""
        folded = np.zeros((self.steps + 1, len(values), self.runs), values.dtype)
        full, rest = divmod(values.shape[1], self.steps)
        whole = values[:, : full * self.steps].reshape(len(values), full, self.steps)
        folded[:-1, :, :full] = whole.transpose(2, 0, 1)
        if rest:
            folded[:rest, :, full] = values[:, -rest:].T
        folded[-1, :, :-1] = folded[0, :, 1:]
        return folded
