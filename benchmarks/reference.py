"""The textbook Kalman filter and smoother, one point at a time, in decimal arithmetic.

It shares no code with the engine and takes no care over rounding: it has digits to spare instead.
"""

from decimal import Decimal, localcontext
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


class Reference(NamedTuple):
    """The posterior in row order, and both terms of (2.4), the first up to a constant."""

    mean: Floats
    sd: Floats
    logdet: float
    quadratic: float


def smooth(
    x: Floats,
    y: Floats,
    noise_sd: Floats | float,
    scale: float,
    *,
    integrated: bool,
    pinned: bool = False,
    digits: int = 90,
) -> Reference:
    """Return the posterior for a Brownian prior. A flat start has variance 10^(digits / 3)."""
    order = np.argsort(x)
    columns = (np.broadcast_to(column, x.shape)[order].tolist() for column in (x, y, noise_sd))
    with localcontext(prec=digits, Emax=10**12, Emin=-(10**12)):
        zero, c = Decimal(0), Decimal(scale)
        vague = zero if pinned else Decimal(10) ** (digits // 3)
        level, slope, p00, p01, p11 = zero, zero, vague, zero, vague if integrated else zero
        last = zero if pinned else Decimal(x.min())
        det, quadratic, steps = Decimal(1), zero, []
        for row in zip(*columns, strict=True):
            here, value, sd = map(Decimal, row)
            h, last = here - last, here
            if integrated:
                level += h * slope
                p00 += h * (2 * p01 + h * (p11 + c * h / 3))
                p01, p11 = p01 + h * (p11 + c * h / 2), p11 + c * h
            else:
                p00 += c * h
            precision = error = zero
            if not value.is_nan():
                precision, error = 1 / (p00 + sd * sd), value - level
                det, quadratic = det / (precision * sd * sd), quadratic + precision * error**2
            steps.append((h if integrated else zero, level, p00, p01, precision, error))
            k0, k1 = p00 * precision, p01 * precision
            level, slope = level + k0 * error, slope + k1 * error
            p00, p01, p11 = p00 - k0 * p00, p01 - k0 * p01, p11 - k1 * p01

        mean, variance = np.empty((2, len(x)))
        r0 = r1 = n00 = n01 = n11 = zero
        for i in order[::-1]:
            h, level, p00, p01, precision, error = steps.pop()
            keep, k1 = 1 - p00 * precision, p01 * precision
            r0 = precision * error + keep * r0 - k1 * r1
            n00 = precision + keep * keep * n00 - 2 * keep * k1 * n01 + k1 * k1 * n11
            n01 = keep * n01 - k1 * n11
            mean[i] = level + p00 * r0 + p01 * r1
            variance[i] = p00 - p00 * (p00 * n00 + 2 * p01 * n01) - p01 * p01 * n11
            r1, n01, n11 = r1 + h * r0, n01 + h * n00, n11 + h * (2 * n01 + h * n00)
        return Reference(mean, np.sqrt(variance), float(det.ln()), float(quadratic))
