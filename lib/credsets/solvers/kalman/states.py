"""Kalman steps for the state of Brownian motion (a level) and of its integral (level and slope).

Steps act in place on many filters at once, which lie along the trailing axes. The first axis of
`mean` is the state's. Its level is held as an offset from the latest response, so large responses
cost no digits. Variances are only ever added and multiplied, so they stay accurate and positive
across ties, at extreme ratios, and from a start of variance `DIFFUSE`.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]  # real, or complex when the weights are

# On a design of unit extent, a start this vague is flat to the last digit.
DIFFUSE = 1e110


def product(left: Array, right: Array) -> Array:
    """Multiply matrices that lie along the two leading axes."""
    return np.einsum("ij...,jk...->ik...", left, right)


class Level:
    """The state of Brownian motion. A packed covariance is (variance,)."""

    order = 1
    packed_size = 1

    @staticmethod
    def pack(matrix: Array) -> Array:
        return matrix[0]

    @staticmethod
    def unpack(packed: Array) -> Array:
        return packed[None]

    @staticmethod
    def advance(mean: Array, packed: Array, gap: Array, ratio: Array) -> None:
        packed += ratio * gap

    @staticmethod
    def observe(mean: Array, packed: Array, weight: Array) -> tuple[Array, Array]:
        """Take in a response; return the weighted prediction error and the shrinking factor."""
        pull = weight * mean[0]
        shrink = 1 / (weight * packed[0] + 1)
        packed *= shrink
        mean *= shrink
        return pull, shrink

    @staticmethod
    def meet(mean: Array, packed: Array, back: Array, packed_back: Array) -> tuple[Array, Array]:
        """Return the level's mean and variance given a filter and one that saw -y from the right."""
        share = packed[0] / (packed[0] + packed_back[0])
        return mean[0] - share * (mean[0] + back[0]), share * packed_back[0]

    @staticmethod
    def condition(covariance: Array, information: Array) -> tuple[Array, Array, Array]:
        """Return (I + CJ)⁻¹, (I + CJ)⁻¹C and log det(I + CJ)."""
        shrink = 1 / (1 + covariance * information)
        return shrink, shrink * covariance, -np.log(shrink[0, 0])


class LevelAndSlope:
    """The state of integrated Brownian motion. A packed covariance is (p00, p01, p11, det)."""

    order = 2
    packed_size = 4

    @staticmethod
    def pack(matrix: Array) -> Array:
        return np.array([matrix[0, 0], matrix[0, 1], matrix[1, 1], _determinant(matrix)])

    @staticmethod
    def unpack(packed: Array) -> Array:
        return np.array([packed[0:2], packed[1:3]])

    @staticmethod
    def advance(mean: Array, packed: Array, gap: Array, ratio: Array) -> None:
        p00, p01, p11, det = packed
        mean[0] += gap * mean[1]
        fresh = ratio * gap
        carried, half_fresh = gap * p11, gap * fresh * 0.5
        det += fresh * (p00 + gap * (p01 + (carried + half_fresh * 0.5) * (1 / 3)))
        carried += p01
        p00 += gap * (p01 + carried + half_fresh * (2 / 3))
        np.add(carried, half_fresh, out=p01)
        p11 += fresh

    @staticmethod
    def observe(mean: Array, packed: Array, weight: Array) -> tuple[Array, Array]:
        p00, p01, p11, det = packed
        pull = weight * mean[0]
        shrink = 1 / (weight * p00 + 1)
        p11 += weight * det
        packed *= shrink
        mean[0] *= shrink
        mean[1] -= p01 * pull
        return pull, shrink

    @staticmethod
    def meet(mean: Array, packed: Array, back: Array, packed_back: Array) -> tuple[Array, Array]:
        p00, p01, p11, det = packed
        b00, b01, b11, det_back = packed_back
        cross = p01 * b01
        trust, trust_back = det_back + p11 * b00 + cross, det + p00 * b11 + cross
        tilt = (p00 * b01 + p01 * b00) * (back[1] - mean[1])
        total = trust + trust_back
        level = (trust * mean[0] - trust_back * back[0] + tilt) / total
        return level, (det_back * p00 + det * b00) / total

    @staticmethod
    def condition(covariance: Array, information: Array) -> tuple[Array, Array, Array]:
        both, spread = product(covariance, information), _determinant(covariance)
        trace = both[0, 0] + both[1, 1]
        det = 1 + trace + spread * _determinant(information)
        shrink = _adjugate(both)
        shrink[0, 0] += 1
        shrink[1, 1] += 1
        # Two factors, one for each eigenvalue, keep a complex logarithm on its branch.
        middle = 1 + trace / 2
        logdet = np.log(middle) + np.log(det / middle)
        return shrink / det, (covariance + spread * _adjugate(information)) / det, logdet


def _determinant(matrix: Array) -> Array:
    return matrix[0, 0] * matrix[1, 1] - matrix[0, 1] * matrix[1, 0]


def _adjugate(matrix: Array) -> Array:
    return matrix[::-1, ::-1].swapaxes(0, 1) * _SIGNS


_SIGNS = np.array([[1.0, -1.0], [-1.0, 1.0]])[:, :, None, None]

State = type[Level] | type[LevelAndSlope]
