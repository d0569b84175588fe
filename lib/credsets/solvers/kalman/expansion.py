"""Run summaries at small ratios, without a pass over the data.

A run's summary is analytic in the ratio up to 1 / λ, for λ the largest eigenvalue of the prior on
that run alone. With many points and a smooth curve, the best ratio is far smaller than that. A
cubic through four summaries is then exact to rounding, and serves the rest of the search.
"""

from functools import cached_property

import numpy as np

from credsets.solvers.kalman.runs import Runs, Summary, stack
from credsets.solvers.kalman.states import Array

# On Chebyshev nodes up to ratio × λ = REACH, the cubic's relative error is REACH⁴ / 64.
REACH = 1e-3
_NODES = np.array([0, 0.25, 0.75, 1])
_OTHERS = np.array([np.delete(_NODES, k) for k in range(4)])

# With shorter runs, joining summaries costs more than making them.
FEWEST_STEPS = 16


class Expansion:
    """Summaries of `runs`, which come from the cubic once small ratios are asked for twice."""

    def __init__(self, runs: Runs) -> None:
        self._runs, self._requests = runs, 0
        self._rigid: Summary | None = None

    def summarise(self, ratios: Array) -> Summary:
        """Return what `Runs.summarise` would, for ascending ratios."""
        if len(self._runs.gaps) < FEWEST_STEPS or self._rigid is None:
            summaries = self._runs.summarise(ratios)
            if ratios[0] == 0:
                self._rigid = Summary(*(part[..., :1, :] for part in summaries))
            return summaries
        small = ratios <= self._limit
        self._requests += int(small.sum())
        if self._requests < 2 or not small.any():
            return self._runs.summarise(ratios)
        places = ratios[small, None, None] / self._limit
        weights = np.prod((places - _OTHERS) / (_NODES[:, None] - _OTHERS), axis=-1)
        cubic = Summary(*(weights @ part for part in self._anchors))
        return cubic if small.all() else stack([cubic, self._runs.summarise(ratios[~small])])

    @cached_property
    def _limit(self) -> float:
        """The trace bounds λ: the run's total weight times the prior variance at its exit."""
        power = 2 * self._runs.state.order - 1
        traces = self._runs.weights.sum(axis=0) * self._runs.gaps.sum(axis=0) ** power / power
        return REACH / (traces.max() or 1.0)

    @cached_property
    def _anchors(self) -> Summary:
        assert self._rigid is not None
        return stack([self._rigid, self._runs.summarise(self._limit * _NODES[1:])])
