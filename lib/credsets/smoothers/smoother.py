"""A local polynomial smoother on given data, before any bandwidth is chosen."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..inputs import Data, Floats, read_count, read_data, read_new_design
from .design import Design, Indices, estimate_noise_sd
from .direct import fit_directly
from .running import fit_by_running_sums
from .windows import KERNEL_POWERS, LocalFits, Windows

# This many windows keep their sums in the processor's cache.
WINDOWS_AT_ONCE = 2**13

# From sorted targets to the centred mean, the variance for unit noise, and the bandwidth.
Estimator = Callable[[Floats], tuple[Floats, Floats, Floats]]


@dataclass(frozen=True, eq=False)
class Curve:
    """A smoother's estimate at some points, in the order given.

    Attributes
    ----------
    mean : ndarray
        The estimate of the curve.
    sd : ndarray
        Its standard deviation over repeated noise, with the bandwidth held fixed. It includes
        neither the bias nor the noise of a new observation.
    bandwidth : ndarray
        The half-width of the window at each point.
    """

    mean: Floats
    sd: Floats
    bandwidth: Floats


@dataclass(frozen=True)
class Smoother:
    """Validated data with an order, a kernel, and the noise level at unit weight."""

    data: Data
    design: Design
    order: int
    power: int
    noise_sd: float

    @classmethod
    def read(
        cls, x: ArrayLike, y: ArrayLike, noise_sd: ArrayLike | None, order: int, kernel: str
    ) -> Smoother:
        order = read_count(order, "order")
        if kernel not in KERNEL_POWERS:
            raise ValueError(f"kernel must be one of {list(KERNEL_POWERS)}, not {kernel!r}")
        data = read_data(x, y, noise_sd)
        design = Design.from_data(data)
        needed = max(order + 1, 2)
        if len(design.x) < needed:
            raise ValueError(
                f"order {order} needs responses at {needed} distinct x, not {len(design.x)}"
            )
        level = estimate_noise_sd(data, design) if data.noise_sd is None else data.noise_sd
        return cls(data, design, order, KERNEL_POWERS[kernel], level)

    @property
    def reported_noise_sd(self) -> float | Floats:
        """The noise level in the form in which the caller gave it."""
        return self.noise_sd if self.data.row_noise_sd is None else self.data.row_noise_sd

    def windows(self, targets: Floats, bandwidth: Floats | float) -> Windows:
        return Windows.around(targets, bandwidth, self.design, self.order, self.power)

    def fit(self, windows: Windows) -> LocalFits:
        """Fit in every window. This is quickest when the targets are sorted."""
        mean, variance, leverage = np.empty((3, len(windows)))
        trusted = np.empty(len(windows), bool)
        for batch in _batches(windows.sizes):
            fits, trusted[batch] = fit_by_running_sums(
                self.design, windows[batch], self.order, self.power
            )
            mean[batch], variance[batch], leverage[batch] = fits
        rest = np.flatnonzero(~trusted)
        if rest.size:
            fits = fit_directly(self.design, windows[rest], self.order, self.power)
            mean[rest], variance[rest], leverage[rest] = fits
        return LocalFits(mean, variance, leverage)

    def at_rows(self, estimate: Estimator) -> Curve:
        if self.data.count < len(self.data.x):  # rows with no response lie off the design
            return self._curve(estimate, *np.unique(self.data.x, return_inverse=True))
        return self._curve(estimate, self.design.x, self.design.point_of_row)

    def at(self, x_new: ArrayLike, estimate: Estimator) -> Curve:
        points = read_new_design(x_new, self.data)
        return self._curve(estimate, *np.unique(points, return_inverse=True))

    def _curve(self, estimate: Estimator, targets: Floats, position: Indices) -> Curve:
        mean, variance, bandwidth = estimate(targets)
        columns = (self.design.level + mean, self.noise_sd * np.sqrt(variance), bandwidth)
        ordered = [column[position] for column in columns]
        for column in ordered:
            column.setflags(write=False)
        return Curve(*ordered)


def _batches(sizes: Indices) -> Iterator[slice | Indices]:
    """Group neighbouring windows of like size, which can share their running sums."""
    first = 0
    while first < len(sizes):
        run = slice(first, first + max(WINDOWS_AT_ONCE, sizes[first]))
        if sizes[run].max() <= 3 * sizes[run].min():
            yield run
        else:
            octaves = np.frexp(sizes[run])[1]
            yield from (first + np.flatnonzero(octaves == k) for k in np.unique(octaves))
        first = run.stop
