"""Kalman steps for the state of Brownian motion (a level) and of its integral (level and slope).

Steps act in place on many filters at once, which lie along the trailing axes. The level is held as
an offset from the latest response, so large responses cost no digits. Variances are only ever
added and multiplied, so they stay accurate and positive across ties, at extreme ratios, and from a
start of variance `DIFFUSE`.

`advance` and `observe` serve run summaries, which start from a known state and carry several
means. They are the inner loop of a fit, so they keep intermediate results in the caller's `spare`,
which stays in cache. `step`, `absorb` and `meet` serve the smoother, whose filters each fill one
array.
"""

from typing import Any

import numpy as np
from numpy import multiply
from numpy.typing import NDArray

Array = NDArray[Any]  # real, or complex when the weights are

# On a design of unit extent, a start this vague is flat to the last digit.
DIFFUSE = 1e90
# Rows in a `spare`.
SPARE = 4
# As arrays these skip a conversion that would take as long as the operation on 2000 values.
_ONE, _HALF, _THIRD, _QUARTER = (np.array(1 / k) for k in (1, 2, 3, 4))


def product(left: Array, right: Array) -> Array:
    """Multiply matrices that lie along the two leading axes."""
    return np.einsum("ij...,jk...->ik...", left, right)


class Level:
    """The state of Brownian motion. A filter is (level, variance)."""

    order = 1
    packed_size = 1

    @staticmethod
    def unpack(packed: Array) -> Array:
        return packed[None]

    @staticmethod
    def advance(means: Array, packed: Array, gap: Array, ratio: Array, spare: Array) -> None:
        packed += multiply(ratio, gap, spare[0])

    @staticmethod
    def observe(means: Array, packed: Array, weight: Array, pulls: Array, spare: Array) -> Array:
        """Take in a response, given its weighted prediction errors; return their shrinkage."""
        shrink = _shrinkage(packed[0], weight, spare[-1])
        packed *= shrink
        means *= shrink
        return shrink

    @staticmethod
    def condition(covariance: Array, information: Array) -> tuple[Array, Array, list[Array]]:
        """Return (I + CJ)⁻¹, (I + CJ)⁻¹C and factors of det(I + CJ)."""
        det = 1 + covariance * information
        shrink = 1 / det
        return shrink, shrink * covariance, [det[0, 0]]

    @staticmethod
    def filter(mean: Array, covariance: Array) -> Array:
        return np.array([mean[0], covariance[0, 0]])

    @staticmethod
    def reverse_filter(gram: Array) -> Array:
        """Return the filter of −y that has come back through a stretch to its entry."""
        variance = 1 / (gram[0, 0] + 1 / DIFFUSE)
        return np.array([variance * gram[0, 1], variance])

    @staticmethod
    def step(now: Array, gap: Array, rise: Array, ratio: Array | float) -> None:
        now[0] -= rise
        now[1] += ratio * gap

    @staticmethod
    def absorb(now: Array, weight: Array) -> Array:
        """Take in a response; return the variance of its prediction error over the noise's."""
        growth = weight * now[1] + 1
        now /= growth
        return growth

    @staticmethod
    def meet(left: Array, right: Array) -> tuple[Array, Array]:
        """Return the level's mean and variance, from filters of y and, in reverse, of −y."""
        total = left[1] + right[1]
        return (left[0] * right[1] - right[0] * left[1]) / total, left[1] * right[1] / total


class LevelAndSlope:
    """The state of integrated Brownian motion, with covariance P packed as (p00, p01, p11, det).

    A filter is the mean m, then adj(P) m, then packed P. Near ties at an end of the data suggest a
    huge slope; adj(P) m is what the next point needs of it, in a form that does not cancel.
    """

    order = 2
    packed_size = 4

    @staticmethod
    def unpack(packed: Array) -> Array:
        return np.array([packed[0:2], packed[1:3]])

    @staticmethod
    def advance(means: Array, packed: Array, gap: Array, ratio: Array, spare: Array) -> None:
        levels = means[0]
        levels += multiply(gap, means[1], spare[:3])
        _spread(packed, gap, ratio, spare)

    @staticmethod
    def observe(means: Array, packed: Array, weight: Array, pulls: Array, spare: Array) -> Array:
        levels, slopes, p11 = means[0], means[1], packed[2]
        shrink = _shrinkage(packed[0], weight, spare[-1])
        p11 += multiply(weight, packed[3], spare[0])
        packed *= shrink
        levels *= shrink
        slopes -= multiply(packed[1], pulls, spare[:3])
        return shrink

    @staticmethod
    def condition(covariance: Array, information: Array) -> tuple[Array, Array, list[Array]]:
        both, spread = product(covariance, information), _determinant(covariance)
        trace = both[0, 0] + both[1, 1]
        det = 1 + trace + spread * _determinant(information)
        shrink = _adjugate(both)
        shrink[0, 0] += 1
        shrink[1, 1] += 1
        # Two factors, one for each eigenvalue, keep a complex logarithm on its branch.
        middle = 1 + trace / 2
        covariance = covariance + spread * _adjugate(information)
        return shrink / det, covariance / det, [middle, det / middle]

    @staticmethod
    def filter(mean: Array, covariance: Array) -> Array:
        unset = np.zeros_like(mean)  # until the first step
        return np.array([*mean, *unset, *covariance[0], covariance[1, 1], _determinant(covariance)])

    @staticmethod
    def reverse_filter(gram: Array) -> Array:
        """Ties can leave det J all rounding error, but it cancels from `meet` and `absorb`."""
        j00, j01, j11, h0, h1 = gram[0, 0], gram[0, 1], gram[1, 1], gram[0, 2], -gram[1, 2]
        det = 1 / (np.maximum(j00 * j11 - j01 * j01, 0) + (j00 + j11 + 1 / DIFFUSE) / DIFFUSE)
        p00, p11 = j11 + 1 / DIFFUSE, j00 + 1 / DIFFUSE
        mean = p00 * h0 + j01 * h1, j01 * h0 + p11 * h1
        return det * np.array([*mean, h0, h1, p00, j01, p11, np.ones_like(det)])

    @staticmethod
    def step(now: Array, gap: Array, rise: Array, ratio: Array | float) -> None:
        level, slope, u0, u1, _, p01, p11, _ = now
        level -= rise
        u0[:] = p01
        lever, q00, q01 = _spread(now[4:], gap, ratio, np.empty_like(now[4:]))
        # u0 = slope × (q01 − earlier p01) + p11 × level; u1 = slope × (lever − q00/2) − p01 × level
        q01 -= u0
        multiply(slope, q01, u0)
        u0 += multiply(p11, level, q01)
        lever -= multiply(_HALF, q00, q00)
        multiply(slope, lever, u1)
        u1 -= multiply(p01, level, q01)
        level += multiply(gap, slope, q01)

    @staticmethod
    def absorb(now: Array, weight: Array) -> Array:
        _, slope, _, u1, p00, _, p11, det = now
        slope += weight * u1
        p11 += weight * det
        growth = weight * p00 + _ONE
        now *= _ONE / growth
        return growth

    @staticmethod
    def meet(left: Array, right: Array) -> tuple[Array, Array]:
        level, _, u0, u1, p00, p01, p11, det = left
        back, _, v0, v1, b00, b01, b11, det_back = right
        total = det + det_back + p00 * b11 + p11 * b00 + 2 * p01 * b01
        mean = det_back * level + b00 * u0 - b01 * u1 - (det * back + p00 * v0 - p01 * v1)
        return mean / total, (det_back * p00 + det * b00) / total


def _shrinkage(variance: Array, weight: Array, out: Array) -> Array:
    """Return 1 / (1 + weight × variance)."""
    multiply(weight, variance, out)
    out += _ONE
    return np.divide(_ONE, out, out)


def _spread(
    packed: Array, gap: Array, ratio: Array | float, spare: Array
) -> tuple[Array, Array, Array]:
    """Carry the covariance across a gap; return p00 + gap × p01 from before, and q00 and q01.

    The process adds the covariance q = ratio × (gap³/3, gap²/2, gap).
    """
    p00, p01, p11, det = packed
    term, q00, q11, lever = spare
    third = gap * gap * _THIRD
    multiply(ratio, gap, q11)
    multiply(q11, third, q00)
    np.add(p00, multiply(gap, p01, term), lever)

    # det += q11 × (lever + gap²/3 × p11 + q00/4), summed in p00, whose old value is spent.
    multiply(third, p11, p00)
    p00 += lever
    p00 += multiply(_QUARTER, q00, term)
    det += multiply(q11, p00, term)

    p01 += multiply(gap, p11, term)
    multiply(gap, p01, p00)
    p00 += q00
    p00 += lever
    q01 = multiply(q11, gap * _HALF, term)
    p01 += q01
    p11 += q11
    return lever, q00, q01


def _determinant(matrix: Array) -> Array:
    return matrix[0, 0] * matrix[1, 1] - matrix[0, 1] * matrix[1, 0]


def _adjugate(matrix: Array) -> Array:
    return matrix[::-1, ::-1].swapaxes(0, 1) * _SIGNS


_SIGNS = np.array([[1.0, -1.0], [-1.0, 1.0]])[:, :, None, None]

State = type[Level] | type[LevelAndSlope]
