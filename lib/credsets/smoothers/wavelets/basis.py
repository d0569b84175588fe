"""A line, the scaling functions at level 0 and the wavelets of the first few levels."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pywt
from numpy.typing import NDArray

from ...inputs import Floats

Labels = NDArray[np.int64]

# φ and ψ are exact at the multiples of 2**-TABLE_LEVEL, and linear in between.
TABLE_LEVEL = 12
# With these limits a label, translate * GROUPS + group, fits in 64 bits.
GROUPS, MOST_LEVELS, FURTHEST = 64, 40, 1e4
# Group 0 is the line, group 1 the scaling functions, and group 2 + j the wavelets of level j.
LINE = np.array([0, GROUPS])
WAVELETS = ("haar", *(f"db{k}" for k in range(1, 11)), *(f"sym{k}" for k in range(2, 11)))


@cache
def tabulate(wavelet: str) -> Floats:
    """Return φ and ψ at k + i / 2**TABLE_LEVEL, indexed by (function, i, k).

    PyWavelets' `wavefun` runs the cascade from a unit impulse, which only approaches these values.
    Running it from φ at the integers, the fixed point of the two-scale relation, gives them.
    """
    taps = np.sqrt(2) * np.array(pywt.Wavelet(wavelet).rec_lo)
    width, steps = len(taps) - 1, 2**TABLE_LEVEL
    k = np.arange(width)
    two_scale = np.pad(taps, (0, 2 * width))[2 * k[:, None] - k]
    equations = np.vstack([two_scale - np.eye(width), np.ones(width)])
    at_integers = np.linalg.lstsq(equations, np.r_[np.zeros(width), 1])[0]
    cascades = [pywt.upcoef(part, [np.sqrt(steps)], wavelet, TABLE_LEVEL) for part in "ad"]
    values = np.array([np.r_[np.convolve(cascade, at_integers), 0] for cascade in cascades])
    return values[:, np.arange(steps + 1)[:, None] + steps * k]


@dataclass(frozen=True)
class Basis:
    """The functions 1, t − 1/2, φ(t − k) and 2^(j/2) ψ(2^j t − k) for j < levels and whole k."""

    wavelet: str
    levels: int

    @property
    def width(self) -> int:
        """The length of the support of φ and ψ, so the number in a group that meet a point."""
        return tabulate(self.wavelet).shape[2]

    @property
    def dilations(self) -> Floats:
        return 2.0 ** np.r_[0, : self.levels]

    def variances(self, regularity: float) -> tuple[Floats, Floats]:
        """Return each group's prior variance at unit scale, and its logarithm's slope in r."""
        j = np.r_[0, : self.levels]
        variances = 2.0 ** (-j * (2 * regularity + 1)) / np.maximum(j, 1)
        return np.r_[np.inf, variances], np.r_[0, -np.log(4) * j]

    def count(self, t: Floats) -> int:
        """Bound the number of functions that meet the sorted points t, beyond those at one."""
        cells = np.floor(t[-1] * self.dilations) - np.floor(t[0] * self.dilations)
        return int(np.minimum(cells, self.width * (len(t) - 1)).sum())

    def labels(self, t: Floats) -> Labels:
        """Return the labels of the functions that meet the points t, in increasing order."""
        cells = np.floor(t[:, None] * self.dilations).astype(np.int64)
        first = np.unique(cells * GROUPS + np.arange(1, self.levels + 2))
        return np.union1d(LINE, first[:, None] - GROUPS * np.arange(self.width))

    def evaluate(self, t: Floats, labels: Labels) -> Floats:
        """Return the functions at t, a column for each label. All that meet t must be listed."""
        table = tabulate(self.wavelet)
        order, rows = np.argsort(labels), np.arange(len(t))[:, None]
        values = np.zeros((len(t), len(labels)))

        def columns(wanted: Labels) -> Labels:
            return order[np.searchsorted(labels, wanted, sorter=order)]

        values[:, columns(LINE)] = np.column_stack([np.ones(len(t)), t - 0.5])
        for group, dilation in enumerate(self.dilations, start=1):
            step, share = np.divmod(t * (dilation * 2**TABLE_LEVEL), 1)
            cell, step = np.divmod(step, 2**TABLE_LEVEL)
            function, i = table[int(group > 1)], step.astype(np.intp)
            here = function[i]
            if self.width > 1:  # Haar's functions are steps
                here += share[:, None] * (function[i + 1] - here)
            cells, which = np.unique(cell.astype(np.int64), return_inverse=True)
            met = columns((cells[:, None] - np.arange(self.width)) * GROUPS + group)
            values[rows, met[which]] = np.sqrt(dilation) * here
        return values
