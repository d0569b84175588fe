"""Sorted observations on a design of unit extent, filtered from the left and from the right."""

import numpy as np

from credsets.solvers.kalman.runs import Runs
from credsets.solvers.kalman.states import DIFFUSE, Array, State

# Filters advanced together: enough to hide numpy's overhead, few enough to stay in cache.
LANES = 4096


class Chain:
    """Responses `y` with `weights` at ascending `x`. Either may have a leading batch axis."""

    def __init__(self, state: State, pinned: bool, x: Array, y: Array, weights: Array) -> None:
        self.state, self.x, self.y = state, x, np.atleast_2d(y)
        weights = np.atleast_2d(weights)
        batch = max(len(self.y), len(weights))
        self.runs = 1 << int(np.log2(max(1, min(len(x) / 6, LANES / batch, 8 * len(x) ** 0.5))))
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

    def likelihood(self, ratios: Array) -> tuple[Array, Array]:
        """Return the log determinant, up to a constant, and the quadratic form."""
        return self.forward.total(self.forward.summarise(ratios[:, None]))

    def smooth(self, ratio: float) -> tuple[Array, Array]:
        """Return the posterior mean and variance at the chain's points, each (batch, point)."""
        ratios, order = np.full((1, 1), ratio), self.state.order
        left = self._filtered(self.forward, ratios)
        mean, packed = self.backward.entries(self.backward.summarise(ratios))
        for step in self.backward.sweep(mean, packed, ratios):
            here = left[-1 - step]
            here[0], here[1] = self.state.meet(here[:order], here[order:], mean, packed)
        return self.y + self._unfold(left[:, 0]), self._unfold(left[:, 1])

    def predict(self, ratio: float, x_new: Array) -> tuple[Array, Array]:
        """Return the posterior mean and variance at any points, each (batch, point)."""
        ratios, order, size = np.full((1, 1), ratio), self.state.order, len(self.x)
        after = np.searchsorted(self.x, x_new, side="right")
        before, beyond, after = after - 1, after == size, np.minimum(after, size - 1)

        left = self._pick(self._filtered(self.forward, ratios), before)
        self._forget(left, before < 0, 0.0 if self.forward.pinned else DIFFUSE)
        x_left = np.where(before < 0, np.minimum(self.origin, x_new), self.x[before])
        y_left = np.where(before < 0, self.start, self.y[:, before])
        y_left += self.slope * (x_new - np.where(before < 0, self.origin, x_left))
        self.state.advance(left[:order], left[order:], x_new - x_left, ratios)

        right = self._pick(self._filtered(self.backward, ratios)[::-1], after)
        self._forget(right, beyond, DIFFUSE)
        y_right = self.y[:, after] + self.slope * (x_new - self.x[after])
        gap = np.maximum(self.x[after] - x_new, 0)
        self.state.advance(right[:order], right[order:], gap, ratios)

        right[0] += y_left - y_right
        level, variance = self.state.meet(left[:order], left[order:], right[:order], right[order:])
        return y_left + level, variance

    def _filtered(self, runs: Runs, ratios: Array) -> Array:
        """Return the mean, then the packed covariance, after each response: (step, part, ...)."""
        now = np.concatenate(runs.entries(runs.summarise(ratios)))
        record = np.empty((self.steps, *now.shape))
        mean, packed = now[: self.state.order], now[self.state.order :]
        for step, weight in enumerate(runs.weights):
            self.state.advance(mean, packed, runs.gaps[step], ratios)
            mean[0] -= runs.rises[step]
            self.state.observe(mean, packed, weight)
            record[step] = now
        return record

    def _pick(self, record: Array, points: Array) -> Array:
        run, step = np.divmod(points, self.steps)
        return record.transpose(1, 2, 0, 3)[:, :, step, run]

    def _forget(self, filters: Array, where: Array, variance: float) -> None:
        """Reset the filters that have seen no response."""
        order = self.state.order
        blank = np.concatenate([np.zeros(order), self.state.pack(variance * np.eye(order))])
        filters[:, :, where] = blank[:, None, None]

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

    def _unfold(self, folded: Array) -> Array:
        return folded.transpose(1, 2, 0).reshape(folded.shape[1], -1)[:, : len(self.x)]
