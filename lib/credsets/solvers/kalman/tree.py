"""Summaries of stretches of data, joined pairwise up a tree and handed back down it.

Trailing axes are (stretch, batch). The stretches are in bit-reversed order, which puts those to be
joined in opposite halves, each contiguous in memory.
"""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from credsets.solvers.kalman.states import DIFFUSE, Array, State, product


class Summary(NamedTuple):
    """What a stretch of data says given v, its entry state followed by a one.

    The exit state has mean ``exit @ v`` and covariance `covariance`. Twice the negative log
    likelihood of the stretch is ``logdet + v @ gram @ v``.
    """

    exit: Array
    covariance: Array
    gram: Array
    logdet: Array

    def halves(self) -> tuple[Summary, Summary]:
        half = len(self.logdet) // 2
        return self.cut(np.s_[:half, :]), self.cut(np.s_[half:, :])

    def cut(self, place: tuple[slice, slice]) -> Summary:
        return Summary(*[part[..., *place] for part in self])


def stack(summaries: list[Summary], axis: int = -1) -> Summary:
    """Concatenate along the batch, or along the stretches."""
    if len(summaries) == 1:
        return summaries[0]
    return Summary(*(np.concatenate(parts, axis) for parts in zip(*summaries, strict=True)))


@cache
def tree_order(count: int) -> Array:
    """Return the bit-reversed order of a power of two. It undoes itself."""
    return np.arange(count).reshape((2,) * (count.bit_length() - 1)).T.ravel()


def total(state: State, pinned: bool, summaries: Summary) -> tuple[Array, Array]:
    """Return the log determinant, up to a constant, and the quadratic form of all the data."""
    *_, root = _levels(state, summaries)
    whole = _join(state, _start(state, pinned, root), root)
    return whole.logdet[0], whole.gram[0, 0, 0]


def borders(state: State, pinned: bool, summaries: Summary) -> tuple[Array, Array]:
    """Return the filter on entry to each run, and the reverse one at each run's last point.

    Their trailing axes are (batch, run), with the runs in the data's order.
    """
    *levels, root = _levels(state, summaries)
    mean, covariance, *_ = _start(state, pinned, root)
    after = 0 * root.gram
    for level in reversed(levels):
        first, second = level.halves()
        carried = _forward(*_middle(state, mean, covariance, first.gram)[:2], first)
        mean = np.concatenate([mean, carried[0]], axis=-2)
        covariance = np.concatenate([covariance, carried[1]], axis=-2)
        middle, *_ = _middle(state, second.exit, second.covariance, after)
        after = np.concatenate([_backward(second, middle, after), after], axis=-2)
    order = tree_order(len(summaries.logdet))
    left, right = state.filter(mean[:, 0], covariance), state.reverse_filter(after)
    return left.swapaxes(1, 2).take(order, axis=-1), right.swapaxes(1, 2).take(order, axis=-1)


def _levels(state: State, level: Summary) -> Iterator[Summary]:
    yield level
    while len(level.logdet) > 1:
        level = _join(state, *level.halves())
        yield level


def _start(state: State, pinned: bool, like: Summary) -> Summary:
    zero = np.zeros_like(like.logdet)
    covariance = np.eye(state.order)[:, :, None, None] * (zero + (0 if pinned else DIFFUSE))
    return Summary(np.zeros((state.order, 1, 1, 1)) + zero, covariance, zero[None, None], zero)


def _join(state: State, first: Summary, second: Summary) -> Summary:
    """Summarise one stretch followed by another."""
    middle, covariance, factors = _middle(state, first.exit, first.covariance, second.gram)
    logdet = sum(map(np.log, factors), first.logdet + second.logdet)
    gram = _backward(first, middle, second.gram)
    return Summary(*_forward(middle, covariance, second), gram, logdet)


def _middle(
    state: State, mean: Array, covariance: Array, gram: Array
) -> tuple[Array, Array, list[Array]]:
    """Condition the state between two stretches on the second. Also factor det(I + CJ)."""
    shrink, covariance, factors = state.condition(covariance, gram[:-1, :-1])
    mean = product(shrink, mean)
    mean[:, -1:] -= product(covariance, gram[:-1, -1:])
    return mean, covariance, factors


def _forward(middle: Array, covariance: Array, second: Summary) -> tuple[Array, Array]:
    """Carry the state between two stretches to the exit of the second."""
    carry = second.exit[:, :-1]
    exit = product(carry, middle)
    exit[:, -1] += second.exit[:, -1]
    return exit, product(product(carry, covariance), carry.swapaxes(0, 1)) + second.covariance


def _backward(first: Summary, middle: Array, gram: Array) -> Array:
    """Carry the second stretch's `gram` back to the entry of the first."""
    pull = product(gram[:, :-1], middle)
    pull[:, -1] += gram[:, -1]
    joined = first.gram + product(first.exit.swapaxes(0, 1), pull[:-1])
    joined[-1] += pull[-1]
    return joined
