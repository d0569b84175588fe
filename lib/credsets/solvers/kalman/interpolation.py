"""Run summaries at small ratios from those of earlier passes, without another pass over the data.

A run's summary, with its covariance taken per unit of ratio, is a mixture of terms 1 / (1 + rλ),
for r the ratio and λ the eigenvalues of the prior on that run alone. The polynomial through nodes
r_k misses each term by the share Π |r − r_k| / (r_k + 1 / λ). With many points and a smooth curve,
the best ratio is far below 1 / λ, and a few nodes make that share less than rounding.
"""

import math

import numpy as np

from credsets.solvers.kalman.runs import Runs
from credsets.solvers.kalman.states import Array
from credsets.solvers.kalman.tree import Summary, stack

# The most that the polynomial may miss by, and the most that it may magnify the nodes' rounding.
MISS, GROWTH = 1e-14, 32

Weights = dict[float, float]


class Interpolation:
    """Summaries of `runs`, for one real weighting. Each pass at a small ratio is kept as a node."""

    def __init__(self, runs: Runs) -> None:
        rigid, trace = runs.rigid()
        self._runs, self._reach = runs, 1 / (trace or 1.0)
        # Nodes and their summaries are read and replaced as a pair, so threads can share a fit.
        self._known = [0.0], rigid

    def summarise(self, ratios: Array) -> Summary:
        """Return what `Runs.summarise` would, for ascending ratios."""
        small, (nodes, kept) = ratios[ratios < self._reach], self._known
        if not small.size:
            return self._runs.summarise(ratios)
        fresh: list[float] = []
        mixtures = {}
        for ratio in reversed(small.tolist()):  # a larger node helps more ratios
            weights = self._weights(ratio, nodes + fresh)
            if not weights:
                fresh.append(ratio)
            mixtures[ratio] = weights or {ratio: 1.0}

        passes, large = np.append(fresh, ratios[len(small) :]), []
        if passes.size:
            summaries, count = self._runs.summarise(passes), len(fresh)
            new = _scaled(summaries.cut(np.s_[:, :count]), 1 / passes[:count])
            nodes, kept = self._known = nodes + fresh, stack([kept, new])
            large = [summaries.cut(np.s_[:, count:])]
        matrix = np.array([[mixtures[ratio].get(node, 0.0) for ratio in small] for node in nodes])
        return stack([_scaled(Summary(*(part @ matrix for part in kept)), small), *large])

    def _weights(self, ratio: float, nodes: list[float]) -> Weights | None:
        """Return Lagrange's weights on enough nodes, nearest first, skipping those that crowd."""
        weights: Weights = {}
        miss = 1.0
        for node in sorted(nodes, key=lambda node: abs(ratio - node)):
            trial = {old: w * (ratio - node) / (old - node) for old, w in weights.items()}
            trial[node] = math.prod((ratio - old) / (node - old) for old in weights)
            if sum(map(abs, trial.values())) <= GROWTH:
                weights, miss = trial, miss * abs(ratio - node) / (node + self._reach)
                if miss <= MISS:
                    return weights
        return None


def _scaled(summaries: Summary, factors: Array) -> Summary:
    return summaries._replace(covariance=summaries.covariance * factors)
