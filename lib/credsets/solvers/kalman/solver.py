"""The solver's protocol on top of a chain: row order, units, missing responses and draws."""

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np

from credsets.inputs import LARGEST, Data, Floats, refuse
from credsets.solvers.kalman.chain import Chain
from credsets.solvers.kalman.states import State
from credsets.solvers.protocol import Complexes, Outline

# Values held at once while drawing.
BLOCK = 1 << 20
# Run summaries lose as many digits as the weights span. Beyond this ratio of noise levels the
# points are taken one by one, and so only this many of them.
UNEVEN, MOST_IN_TURN = 1e4, 50_000


class KalmanSolver:
    """Every operation costs O(n) time and memory, after one sort."""

    def __init__(self, state: State, pinned: bool, data: Data) -> None:
        self.state, self.pinned, self.data = state, pinned, data
        self.flat = 0 if pinned else state.order
        _keep_freed_memory(data.count)
        self._complete = data.count == len(data.x)
        self._rows = _ascending(data.x)
        self._observed = self._rows
        if not self._complete:
            rows = np.arange(len(data.x))[self._rows]
            self._observed = rows[data.weights[rows] > 0]

        x = data.x[self._observed]
        extent = float(x[-1] if pinned else x[-1] - x[0])
        if extent == 0 and self.flat == 2:
            raise ValueError("x needs at least 2 distinct values with a response to fix a slope")
        if 0 < extent < 1 / LARGEST:
            raise ValueError(f"x spans less than {1 / LARGEST:g}; rescale it")
        extent = extent if extent > 0 else float(np.ptp(data.x)) or 1.0
        power = 2 * state.order - 1
        self.largest = float(data.weights.sum()) * extent**power
        # The thesis's grid covers this share of the unit interval.
        share = (data.count if pinned else max(data.count - 1, 1)) / (data.count + 0.5)
        self.unit = (share / extent) ** power
        # Dividing by a power of two is exact, so the gaps between near ties keep their digits.
        self._length = 2.0 ** np.ceil(np.log2(extent))
        self._start = 0.0 if pinned else x[0]
        if not self._complete or pinned:
            self._check_place(data.x, "x")
        self._stretch = self._length**power
        y, weights = data.y[self._observed], data.weights[self._observed]
        self._link = partial(Chain, state, pinned, _is_too_uneven(weights))
        self._chain = self._link(x / self._length, y, weights)
        self.outline = _outline(x, extent, power)

    def forms(self, ratios: Floats) -> tuple[Floats, Floats]:
        ascending, places = np.unique(ratios * self._stretch, return_inverse=True)
        logdet, quadratic = self._chain.likelihood(ascending)
        if ascending[0] == 0:
            self._offset = logdet[0]
        return logdet[places] - self._offset, quadratic[places]

    def moments(self, ratio: float, x_new: Floats | None = None) -> tuple[Floats, Floats]:
        if x_new is not None:
            self._check_place(x_new, "x_new")
            mean, variance = self._chain.predict(ratio * self._stretch, x_new / self._length)
            return mean[0], variance[0]
        mean, variance = self._at_rows(self._chain, ratio)
        return mean[0], variance[0]

    def deviations(self, ratio: float, count: int, rng: np.random.Generator) -> Floats:
        """A prior draw less its posterior mean, given data drawn from it, has the required law."""
        draws = np.empty((count, len(self.data.x)))
        weights, batch = self.data.weights[self._observed], max(1, BLOCK // len(self.data.x))
        for start in range(0, count, batch):
            block = draws[start : start + batch]
            block[:, self._rows] = np.sqrt(ratio * self._stretch) * self._paths(len(block), rng)
            noise = rng.standard_normal((len(block), len(weights))) / np.sqrt(weights)
            y = block[:, self._observed] + noise
            chain = self._link(self._chain.x, y, weights)
            block -= self._at_rows(chain, ratio)[0]
        return draws

    def ball_logdet(self, ratio: float) -> Callable[[Complexes], Complexes]:
        """det(I + zV) is the factor by which adding z to each weight changes the determinant."""
        ratios = np.array([ratio * self._stretch])
        x, weights = self.data.x[self._rows] / self._length, self.data.weights[self._rows]
        base, batch = self._chain.likelihood(ratios)[0], max(1, BLOCK // len(x))

        def logdet(z: Complexes) -> Complexes:
            shifts = np.array_split(z.reshape(-1, 1), -(-z.size // batch))
            chains = (self._link(x, 0 * x, weights + s) for s in shifts)
            values = np.concatenate([chain.likelihood(ratios)[0] for chain in chains])
            return values.reshape(z.shape) - base

        return logdet

    @cached_property
    def _offset(self) -> float:
        """The chain's log determinant at ratio zero."""
        return self._chain.likelihood(np.zeros(1))[0].item()

    def _at_rows(self, chain: Chain, ratio: float) -> tuple[Floats, Floats]:
        ratio *= self._stretch
        if self._complete:
            ascending = chain.smooth(ratio)
        else:
            ascending = chain.predict(ratio, self.data.x[self._rows] / self._length)
        if isinstance(self._rows, slice):
            return ascending
        mean, variance = np.empty_like(ascending[0]), np.empty_like(ascending[1])
        mean[:, self._rows], variance[:, self._rows] = ascending
        return mean, variance

    def _paths(self, count: int, rng: np.random.Generator) -> Floats:
        """Draw the process at the ascending rows. A flat start may be taken to be zero."""
        x = self.data.x[self._rows] / self._length
        gaps = np.diff(x, prepend=0.0 if self.pinned else x[0])
        steps = np.sqrt(gaps) * rng.standard_normal((count, len(x)))
        path = np.cumsum(steps, axis=1)
        if self.state.order == 1:
            return path
        bridge_mean = np.sqrt(gaps / 12) * rng.standard_normal((count, len(x)))
        return np.cumsum(gaps * (path - steps / 2 + bridge_mean), axis=1)

    def _check_place(self, x: Floats, name: str) -> None:
        if self.pinned:
            refuse(x < 0, name, "is negative, and a pinned process starts at 0,")
        far = np.abs(x - self._start) > 1e15 * self._length
        refuse(far, name, "is over 1e15 times further from the data than they are wide")


def _keep_freed_memory(count: int) -> None:
    """Free an untouched block of the size that a fit works in.

    glibc keeps freed memory only up to twice the largest block it has seen, if that is below 32 MB.
    The rest goes back to the system, and fetching it again takes a fifth of a fit's time.
    """
    np.empty(min(32 * count, 4_000_000))


def _outline(x: Floats, extent: float, power: int) -> Outline:
    """Take the distinct points for random within each of 64 slices of equal count."""
    rank = 1 + int(np.count_nonzero(x[1:] != x[:-1]))
    widths = np.diff(x[np.arange(65) * (len(x) - 1) // 64]) / extent
    widths = widths[widths > 0]
    crowding = -np.log(widths * widths.size).sum() / max(widths.size, 1)
    return Outline(rank, (power + 1) * np.log(1.6 * rank) + power * crowding)


def _is_too_uneven(weights: Floats) -> bool:
    if weights.max() > 1e30 * weights.min():
        raise ValueError("noise_sd varies by a factor above 1e15, beyond double precision")
    uneven = bool(weights.max() > UNEVEN**2 * weights.min())
    if uneven and len(weights) > MOST_IN_TURN:
        raise ValueError(
            f"noise_sd varies by a factor above {UNEVEN:g}, which is supported for at most "
            f"{MOST_IN_TURN} points; to leave a point out, make its y missing"
        )
    return uneven


def _ascending(x: Floats) -> slice | np.ndarray:
    return np.s_[:] if np.all(x[:-1] <= x[1:]) else np.argsort(x)
