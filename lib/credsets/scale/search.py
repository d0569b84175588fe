"""Global minimisation over the scale, in few passes over the data.

Both yᵀΣ⁻¹y and det Σ^(-1/n) are Stieltjes functions of the scale, so a few values bracket them at
every scale. Scales at which a criterion's lower bound exceeds its least upper bound are dropped,
and new values are computed among the rest until the brackets there close.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from credsets.inputs import Floats
from credsets.scale.stieltjes import ROUNDING, extremes
from credsets.scale.table import PAD, STEP, Table, Terms
from credsets.solvers.protocol import Solver

# The range of t. Below it no criterion can be told from its value at scale zero. At its top the
# noise is beneath the rounding of the data.
LOWEST, HIGHEST = -28.0, 161.0
# Values this far apart in degrees of freedom usually rule out all the scales between them.
RUNG = 4.5
# Below this many points a pass is so cheap that this spread of t is tried at once.
FEW, SPREAD = 5000, np.array([-4, *range(2, 30, 3), 36, 48])

# A function of t and the terms there, which rises with each term.
Criterion = Callable[[Floats, Terms], Floats]


@dataclass(frozen=True)
class Valley:
    """The grid points that are still of interest, and a table that is accurate around them."""

    table: Table
    t: Floats
    tolerance: float


@dataclass(frozen=True)
class Minimum:
    """A minimiser, a table around it, and the stretch of t that ties with it to rounding."""

    t: float
    table: Table
    ties: tuple[float, float]

    @property
    def flat(self) -> bool:
        """Whether the criterion has levelled off, as it does towards either limit of the scale."""
        return bool(self.ties[1] - self.ties[0] > 1)


class Search:
    """Values of a solver's forms, gathered as criteria need them and shared between criteria."""

    def __init__(self, solver: Solver, count: int) -> None:
        self.solver, self.free = solver, count - solver.flat
        # On few points a pass is mostly overhead, so several ratios share it.
        self._batch = int(np.clip(400_000 // count, 1, 8))
        self._rungs = max(800_000 // count, 1)  # most of the ladder is needed, so take more

    @property
    def total(self) -> float:
        """The quadratic form at scale zero."""
        return float(self._known[2, 0])

    @cached_property
    def _known(self) -> Floats:
        """Rows of t, log determinant and quadratic form. The first column is for scale zero."""
        seeds = self._ladder[: self._rungs] if self._ladder.size else SPREAD
        return self._evaluate(np.array([-np.inf, *seeds, HIGHEST]))

    def minimise(self, criterion: Criterion, low: float, high: float) -> Minimum:
        """Return the global minimum of a criterion for t from `low` to `high`."""
        valley = self.resolve(criterion, low, high)
        t = np.clip(valley.t, low, high)
        values = criterion(t, valley.table.at(t))
        walls = np.concatenate([[np.inf], values, [np.inf]])
        dips = np.flatnonzero((values <= walls[:-2]) & (values <= walls[2:]))
        ties = t[values <= values.min() + valley.tolerance]
        if ties[-1] - ties[0] > 1:
            dips = np.array([values.argmin()])
        polished = [_polish(criterion, valley.table, start, low, high) for start in t[dips]]
        least, best = min(polished)
        if low == LOWEST and self._is_rigid(criterion, valley.table.at(np.array([best])), least):
            ties = np.append(low, ties)
        return Minimum(best, valley.table, (ties[0], ties[-1]))

    def _is_rigid(self, criterion: Criterion, terms: Terms, value: float) -> bool:
        """Say if a minimum is scale zero in all but name. Uneven noise can round it into a dip."""
        at_zero = Terms(*np.array([[0], [self.total]] * 2))
        return terms.trace[0] < 1e-6 and criterion(np.array([LOWEST]), at_zero)[0] < value + 1e-4

    def resolve(self, criterion: Criterion, low: float, high: float, depth: float = 0) -> Valley:
        """Close the brackets wherever the criterion may come within `depth` of its minimum.

        With a positive depth the criterion is taken for −2 log of a density, and is needed less
        accurately where that is small.
        """
        t = STEP * np.arange(np.floor(low / STEP), np.ceil(high / STEP) + 1)
        alive = np.ones(len(t), bool)
        while True:
            table = self._table(t)
            terms = Terms(*table.brackets[..., PAD:-PAD])
            lower, upper = criterion(t, terms)
            feasible = np.where((low <= t) & (t <= high), upper, np.inf)
            best = feasible.argmin()
            tolerance = self._tolerance(criterion, t[[best]], table.brackets[:, 1:, PAD + best])
            # A parabola dips between grid points by an eighth of its second difference; allow half.
            dip = np.zeros_like(t)
            dip[1:-1] = np.maximum(lower[2:] - 2 * lower[1:-1] + lower[:-2], 0) / 2
            excess = lower - dip - feasible[best]
            alive &= excess <= depth + tolerance
            alive[best] = True

            doubt = (upper - lower) * _widen(alive)
            if depth:
                doubt *= np.exp(-np.clip(excess, 0, depth) / 2) * 1e-2
            doubt[_places(self._known[0], t)] = 0
            if doubt.max() <= tolerance:
                return Valley(table, t[alive], tolerance)
            if not self._descend(t, doubt > tolerance):
                self._sample(t, doubt / tolerance, np.where(alive, lower + upper, np.inf).argmin())
            first, last = np.flatnonzero(_widen(alive))[[0, -1]]
            t, alive = t[first : last + 1], alive[first : last + 1]

    def _tolerance(self, criterion: Criterion, t: Floats, terms: Floats) -> float:
        """Return the error to accept: enough to place t to about 1e-7, or what rounding leaves."""
        logdet, quadratic = terms[:2, 0]
        blur = 20 * ROUNDING * np.array([[self.free], [quadratic]] * 2)
        rounding = criterion(t, Terms(*terms + blur)) - criterion(t, Terms(*terms))
        return float(2e-10 * (1 + logdet) + rounding[0])

    @cached_property
    def _ladder(self) -> Floats:
        """Descending t at which, for a typical spectrum, the degrees of freedom fall by `RUNG`."""
        outline = getattr(self.solver, "outline", None)
        if outline is None or self.free < FEW:
            return np.empty(0)
        rungs = np.arange(0, np.log(outline.rank / 5), np.log(RUNG)) / np.log(outline.rank)
        t = STEP * np.unique(np.round(outline.depth * (1 - rungs) / STEP))[::-1]
        return t[t < HIGHEST]

    def _descend(self, t: Floats, doubtful: np.ndarray) -> bool:
        """Evaluate the highest rungs of the ladder that are in doubt; say if there were any."""
        rungs = _places(self._ladder, t)
        in_doubt = rungs[doubtful[rungs]]  # nested any deeper, this takes mypy a minute
        chosen = t[in_doubt[: self._rungs]]
        if chosen.size:
            self._known = np.hstack([self._known, self._evaluate(chosen)])
        return bool(chosen.size)

    def _sample(self, t: Floats, doubt: Floats, guess: np.intp) -> None:
        """Evaluate the likeliest t, and the least known ones near it."""
        chosen: list[float] = []
        place = guess if doubt[guess] > 1 else doubt.argmax()
        # Values near the likeliest t also rule out the far ones, so those can mostly wait.
        focus = (1 + np.abs(t - t[place])) ** -8
        while len(chosen) < self._batch and doubt[place] > 0.1:
            chosen.append(t[place])
            doubt = doubt * np.abs(np.tanh((t - t[place]) / 4))
            place = np.where(doubt > 1, 1 + doubt * focus, doubt).argmax()
        self._known = np.hstack([self._known, self._evaluate(np.array(chosen))])

    def _evaluate(self, t: Floats) -> Floats:
        return np.array([t, *self.solver.forms(np.exp(t) / self.solver.largest)])

    def _table(self, t: Floats) -> Table:
        t = t[0] + STEP * np.arange(-PAD, len(t) + PAD)
        known = self._known[:, self._known[0].argsort()[1:]]
        # Values far from the window say next to nothing that nearer ones have not.
        first, last = np.searchsorted(known[0], t[[0, -1]])
        nodes, logdet, quadratic = known[:, max(first - 4, 0) : last + 4]
        nodes, points, free = np.exp(nodes), np.exp(t), max(self.free, 1)
        root = extremes(nodes, np.exp(-logdet / free), points)
        total = self.total or 1e-220  # y may lie exactly in the flat part
        # No term falls faster than 1 / (1 + node). Noiseless data can seem to, by cancellation.
        rising = np.maximum.accumulate(np.maximum((1 + nodes) * quadratic / total, 1))
        share = extremes(nodes, rising / (1 + nodes), points)
        return Table(t, free, np.log(root), np.log(share) + np.log(total))


def _places(values: Floats, t: Floats) -> np.ndarray:
    """Return the places in the grid `t` of those values that lie on it."""
    places = t[:-1].searchsorted(values)
    return places[t[places] == values]


def _widen(mask: np.ndarray) -> np.ndarray:
    """Add two grid points on each side, so that the brackets close between grid points too."""
    return np.convolve(mask, np.ones(5))[2:-2] > 0


def _polish(
    criterion: Criterion, table: Table, t: float, low: float, high: float
) -> tuple[float, float]:
    """Return the least value within a step of `t`, and its place, by zooming in."""
    reach = STEP
    while True:
        trials = np.linspace(max(t - reach, low), min(t + reach, high), 65)
        values = criterion(trials, table.at(trials))
        k = values.argmin()
        t, reach = trials[k], trials[1] - trials[0]
        inner = np.clip(k, 1, 63)
        left, centre, right = values[inner - 1 : inner + 2]
        bend = left - 2 * centre + right
        if reach < 1e-9 or (reach < 2e-4 and bend < 1e-6):
            if bend > 0:
                vertex = trials[inner] + reach * (left - right) / (2 * bend)
                t = np.clip(vertex, trials[0], trials[-1])
            return values[k], t
