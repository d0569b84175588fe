"""The ingredients of every criterion, bracketed on a uniform grid in t = log(ratio × largest)."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from credsets.inputs import Floats
from credsets.sequence.curves import Curves

STEP = 1 / 16
# Grid points that differences and interpolation use up at each end.
PAD = 10

# All is analytic within π of the real t axis, so this stencil is exact to about 1e-12.
_SLOPE = np.array([3, -32, 168, -672, 0, 672, -168, 32, -3]) / (840 * STEP)


class Terms(NamedTuple):
    """With Σ = I + ratio·K: log det Σ, yᵀΣ⁻¹y, tr(I − Σ⁻¹) and yᵀΣ⁻²y."""

    logdet: Floats
    quadratic: Floats
    trace: Floats
    residual: Floats


@dataclass(frozen=True)
class Table:
    """Logarithms of the two extremes of det Σ^(-1/free) and of yᵀΣ⁻¹y: shape (2, len(t))."""

    t: Floats
    free: int
    log_root: Floats
    log_quadratic: Floats

    @cached_property
    def brackets(self) -> Floats:
        """Bounds on the four `Terms`, with shape (term, lower or upper, t)."""
        logs = np.array([-self.log_root, self.log_quadratic])
        # The rows are differenced end to end, which spoils only their padding.
        slopes = np.correlate(logs.ravel(), _SLOPE, "same").reshape(logs.shape)
        slopes[1] += 1
        slack = np.abs(logs[:, :1] - logs[:, 1:]) * np.array([[-0.25], [0.25]])
        (root, log_quadratic), slopes = _ordered(logs), np.clip(_ordered(slopes) + slack, 0, 1)
        quadratic = np.exp(log_quadratic)
        return np.array([self.free * root, quadratic, self.free * slopes[0], quadratic * slopes[1]])

    def at(self, t: Floats) -> Terms:
        """Interpolate the middle of the brackets."""
        return Terms(*self._middle(np.arange(4)[:, None], t))

    @cached_property
    def _middle(self) -> Curves:
        return Curves(self.t, self.brackets.mean(axis=1))


def _ordered(pairs: Floats) -> Floats:
    return np.stack([np.minimum(*pairs.swapaxes(0, 1)), np.maximum(*pairs.swapaxes(0, 1))], axis=1)
