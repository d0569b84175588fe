"""Local fits from running sums, at a cost that does not grow with the window.

The kernel is a polynomial, so the normal equations need only power sums over each window.
Differences of one long running sum would cancel badly. Instead each window borrows an *anchor*,
a design point near its middle that its neighbours share, and the sums run outwards from there.
No term from outside a window ever enters its sums.
"""

import numpy as np
from numpy.typing import NDArray

from ..inputs import Floats
from .design import Design
from .windows import LocalFits, Windows

# A fit that magnifies rounding errors by more than this is left to the direct method.
LARGEST_MAGNIFICATION = 1e6


def fit_by_running_sums(
    design: Design, windows: Windows, order: int, power: int
) -> tuple[LocalFits, NDArray[np.bool_]]:
    """Return the fits, and which can be trusted. The windows should be of like size."""
    # Every window must hold an anchor, and high orders need it closer to the middle.
    spacing = max(int(windows.sizes.min()) >> min(order // 2, 4), 1)
    # Overflow and breakdown leave NaN or infinity, which the last line marks as untrusted.
    with np.errstate(all="ignore"):
        sums, y_sums, anchor, unit = _power_sums(
            design, windows, spacing, 2 * order + 4 * power + 1, order + 2 * power + 1
        )
        target = (windows.targets - anchor) / unit
        slope, offset = unit / windows.bandwidths, (windows.targets - anchor) / windows.bandwidths
        parabola = (1 - offset**2, 2 * offset * slope, -(slope**2))  # 1 - u^2, in powers of t

        def with_kernel(moments: Floats) -> Floats:
            for _ in range(power):
                weighted = parabola[0] * moments[:-2]
                weighted += parabola[1] * moments[1:-1]
                weighted += parabola[2] * moments[2:]
                moments = weighted
            return moments

        once = with_kernel(sums)
        twice = with_kernel(once)
        polynomial, leverage, inverse_diagonal = _solve(once, target, order)
        mean = _dot(polynomial, with_kernel(y_sums))
        variance = _dot(
            polynomial, np.array([_dot(polynomial, twice[j:]) for j in range(order + 1)])
        )

        # Rounding errors in the weighted sums are relative to the sums without the kernel.
        squares = sums[: 2 * order + 1 : 2] + np.finfo(float).tiny
        trusted = _dot(inverse_diagonal, squares) < LARGEST_MAGNIFICATION
        trusted &= _dot(polynomial**2, squares) < LARGEST_MAGNIFICATION * variance
        return LocalFits(mean, variance, leverage), trusted & np.isfinite(mean + variance)


def _dot(left: Floats, right: Floats) -> Floats:
    """For each column, the inner product of `left` with the first rows of `right`."""
    return np.einsum("jn,jn->n", left, right[: len(left)])


def _power_sums(
    design: Design, windows: Windows, spacing: int, count: int, y_count: int
) -> tuple[Floats, Floats, Floats, Floats]:
    """Sum w t^j and w y t^j over each window, where t = (x - anchor) / unit."""
    index = ((windows.start + windows.stop + spacing - 1) // (2 * spacing)) * spacing
    is_new = np.r_[True, index[1:] != index[:-1]]
    anchors, row = index[is_new], is_new.cumsum() - 1
    before, after = index - windows.start, windows.stop - index - 1
    steps = np.arange(max(before.max(), after.max()) + 1)

    # Axes: anchor, direction, steps taken. The anchor itself counts in one direction only.
    points = anchors[:, None, None] + np.array([-steps, steps])
    t = design.x.take(points, mode="clip") - design.x[anchors, None, None]
    unit = abs(t[:, :, -1]).max(axis=1)
    t /= unit[:, None, None]
    weights = design.weights.take(points, mode="clip")
    weights[:, 0, 0] = 0
    left, right = 2 * row * len(steps) + before, (2 * row + 1) * len(steps) + after

    # The two kinds of sum travel as one complex number: numpy adds both in the time of one.
    terms = np.empty(points.shape, complex)
    terms.real, terms.imag = weights, weights * design.y.take(points, mode="clip")
    running = np.empty_like(terms)
    sums, y_sums = np.empty((count, len(windows))), np.empty((y_count, len(windows)))
    for j in range(count):
        np.cumsum(terms, axis=-1, out=running)
        both = running.take(left) + running.take(right)
        sums[j] = both.real
        if j < y_count:
            y_sums[j] = both.imag
        terms *= t
    return sums, y_sums, design.x[index], unit[row]


def _solve(moments: Floats, target: Floats, order: int) -> tuple[Floats, Floats, Floats]:
    """For B = (moments[i + j]) and v = (target^j): B^-1 v, v' B^-1 v and the diagonal of B^-1.

    B^-1 is the sum of q q' over the coefficient vectors q of the orthonormal polynomials.
    """
    solution, diagonal = np.zeros((2, order + 1, len(target)))
    leverage = np.zeros(len(target))
    powers = np.ones_like(solution)
    basis: list[Floats] = []
    for degree in range(order + 1):
        if degree:
            powers[degree] = powers[degree - 1] * target
        q = np.zeros((degree + 1, len(target)))
        q[degree] = 1
        for earlier in basis:
            q[: len(earlier)] -= _dot(earlier, moments[degree:]) * earlier
        q /= np.sqrt(_dot(q, moments[degree:]))
        basis.append(q)
        value = _dot(q, powers)
        solution[: degree + 1] += value * q
        diagonal[: degree + 1] += q * q
        leverage += value * value
    return solution, leverage, diagonal
