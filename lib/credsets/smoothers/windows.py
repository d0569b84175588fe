"""Which design points each local fit uses."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..inputs import Floats
from .design import Design, Indices

# Each kernel is a multiple of (1 - u^2)^power on [-1, 1].
KERNEL_POWERS = {"uniform": 0, "epanechnikov": 1, "biweight": 2}


class LocalFits(NamedTuple):
    """At each target: the estimate less the design's level, and two sums of its weights.

    `variance` is for unit noise. `leverage` is the weight that an observation of unit precision
    lying at the target receives.
    """

    mean: Floats
    variance: Floats
    leverage: Floats


@dataclass(frozen=True)
class Windows:
    """The fit at ``targets[j]`` uses the design points ``start[j]:stop[j]``.

    `observations` counts the rows within the bandwidth that was asked for. Where those cannot
    determine the polynomial, `bandwidths` is infinite: the fit interpolates the points round
    the target.
    """

    targets: Floats
    bandwidths: Floats
    start: Indices
    stop: Indices
    observations: Indices

    @classmethod
    def around(
        cls, targets: Floats, bandwidth: Floats | float, design: Design, order: int, power: int
    ) -> Windows:
        # On a lattice, points lie on the window's edge. Whether they count must not depend on
        # how the units round: the uniform kernel takes them, and the others give them no weight.
        rounding = np.minimum(1e-15 * (abs(targets) + bandwidth), 1e-6 * bandwidth)
        reach = bandwidth - rounding if power else bandwidth + rounding
        start = np.searchsorted(design.x, targets - reach, "left")
        stop = np.searchsorted(design.x, targets + reach, "right")
        # Adding the reach to a target rounds, and can let in one point too many.
        start += (start < stop) & (targets - design.x.take(start, mode="clip") > reach)
        stop -= (start < stop) & (design.x[stop - 1] - targets > reach)
        observations = design.rows_before[stop] - design.rows_before[start]
        bandwidths = np.full(len(targets), bandwidth, float)

        short = np.flatnonzero(stop - start <= order)
        if short.size:
            centre = np.interp(targets[short], design.x, np.arange(len(design.x)))
            start[short] = np.floor(centre - (order - 1) / 2).clip(0, len(design.x) - order - 1)
            stop[short] = start[short] + order + 1
            bandwidths[short] = np.inf
        return cls(targets, bandwidths, start, stop, observations)

    @property
    def sizes(self) -> Indices:
        return self.stop - self.start

    def __len__(self) -> int:
        return len(self.targets)

    def __getitem__(self, which: slice | Indices | NDArray[np.bool_]) -> Windows:
        return Windows(*(column[which] for column in vars(self).values()))
