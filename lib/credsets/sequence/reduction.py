"""Gather the coordinates of an experiment at a few nodes in log lambda.

Every statistic of the experiment has the form sum a_j g(c lambda_j), with g analytic in a strip
about the axis of log lambda. Interpolating g on short panels moves the a_j to the panels' nodes,
for every c at once, with a relative error near 1e-11. The a_j may be anything.
"""

from itertools import pairwise

import numpy as np
from numpy.polynomial import chebyshev
from numpy.typing import NDArray

from .spectrum import Spectrum

_PANEL = 1.25
_NODES = chebyshev.chebpts1(12)
_TO_LAGRANGE = np.linalg.inv(chebyshev.chebvander(_NODES, _NODES.size - 1))


def panels(spectrum: Spectrum) -> tuple[NDArray, list[slice]]:
    """Return the logarithms of decreasing eigenvalues, and the slices that cut them into panels."""
    with np.errstate(divide="ignore"):
        logs = np.log(spectrum.eigenvalues)
    panel = np.floor(logs / _PANEL)
    edges = [0, *(np.flatnonzero(panel[1:] != panel[:-1]) + 1), logs.size]
    return logs, [slice(*ends) for ends in pairwise(edges)]


class Reduction:
    """A linear map from the entries of a spectrum, in decreasing order, to those of `nodes`."""

    def __init__(self, spectrum: Spectrum) -> None:
        logs, parts = panels(spectrum)
        self._blocks: list[tuple[slice, NDArray]] = []
        eigenvalues = []
        for part in parts:
            x = logs[part]
            if x[0] == x[-1]:
                nodes, matrix = x[:1], np.ones((x.size, 1))
            elif x.size <= _NODES.size:
                nodes, matrix = x, np.eye(x.size)
            else:
                centre, half = (x[0] + x[-1]) / 2, (x[0] - x[-1]) / 2
                nodes = centre + half * _NODES
                matrix = chebyshev.chebvander((x - centre) / half, _NODES.size - 1) @ _TO_LAGRANGE
            self._blocks.append((part, matrix))
            eigenvalues.append(np.exp(nodes))
        self.nodes = Spectrum(
            np.concatenate(eigenvalues),
            self(spectrum.weights),
            self(spectrum.index),
            spectrum.size,
            spectrum.m,
        )

    def __call__(self, terms: NDArray) -> NDArray:
        return np.concatenate([terms[..., part] @ matrix for part, matrix in self._blocks], axis=-1)
