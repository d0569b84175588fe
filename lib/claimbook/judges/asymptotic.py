"""Limits and rates, judged on a finite stretch of a sequence: evidence, never proof."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike, NDArray

from claimbook.judges.finding import Cases, Finding, Labels, first_unusable, number

FEWEST_TERMS = 3
# An error this far inside the tolerance is rounding, and need not keep shrinking.
SETTLED = 1e-3


def _sequences(
    values: ArrayLike, claimed: ArrayLike, along: Mapping[str, ArrayLike]
) -> tuple[NDArray, NDArray, Labels] | Finding:
    """Both sides with one sequence per row, or the reason why they cannot be judged."""
    sides = np.atleast_1d(np.asarray(values, float), np.asarray(claimed, float))
    terms = np.broadcast_shapes(*(side.shape for side in sides))[-1]
    (a, b), labels = Cases(along).select(*sides)
    if unusable := first_unusable(labels, a, b):
        return unusable
    if terms < FEWEST_TERMS:
        return Finding(None, a.size, f"a sequence needs at least {FEWEST_TERMS} terms")
    return a.reshape(-1, terms), b.reshape(-1, terms), labels


def limit(
    values: ArrayLike, target: ArrayLike, *, along: Mapping[str, ArrayLike], tol: float
) -> Finding:
    """Whether each sequence ends within ``tol`` of its target, and no further than halfway along.

    Errors are relative, or absolute where the target is zero.
    """
    sequences = _sequences(values, target, along)
    if isinstance(sequences, Finding):
        return sequences
    a, b, labels = sequences
    errors = np.abs(a - b) / np.where(b == 0, 1, np.abs(b))
    error, row = errors.max(axis=0), errors[:, -1].argmax()
    closing_in = error[-1] <= max(error[len(error) // 2], SETTLED * tol)
    holds = bool(error[-1] <= tol and closing_in)
    detail = (
        f"{number(a[row, -1])} against {number(b[row, -1])}{labels[(row + 1) * len(error) - 1]}, "
        f"an error of {number(error[-1], 2)}{'' if closing_in else ' and growing'}"
    )
    variable, steps = next(iter(labels.columns.items()))
    steps = steps.astype(float).reshape(errors.shape)
    furthest = np.max if steps[0, -1] >= steps[0, 0] else np.min
    errors_from_here = np.maximum.accumulate(errors[:, ::-1], axis=1)[:, ::-1]
    within = {
        f"{share:.0%}": float(furthest(steps[range(len(a)), (errors_from_here <= share).argmax(1)]))
        for share in (0.1, 0.01)
        if holds and b.all() and error[-1] <= share
    }
    for share, step in within.items():
        detail += f"; within {share} from {variable} = {number(step, 3)}"
    span = [float(furthest(steps[:, end])) for end in (0, -1)]
    grid = {"variable": variable, "span": span, "terms": len(error)}
    return Finding(holds, a.size, detail, grid | {"relative": bool(b.all()), "within": within})


def rate(
    values: ArrayLike,
    order: ArrayLike,
    *,
    along: Mapping[str, ArrayLike],
    factor: float,
    two_sided: bool,
) -> Finding:
    """Whether ``values / order`` varies (or, one-sidedly, grows) by at most ``factor``."""
    sequences = _sequences(values, order, along)
    if isinstance(sequences, Finding):
        return sequences
    a, b, labels = sequences
    if (a <= 0).any() or (b <= 0).any():
        return Finding(None, a.size, "a rate needs positive values")
    ratio = a / b
    rows = np.arange(len(ratio))
    base = ratio.argmin(axis=1) if two_sided else np.zeros_like(rows)
    peak = ratio.argmax(axis=1)
    change = ratio[rows, peak] / ratio[rows, base]
    row = change.argmax()

    def term(column: int) -> str:
        return number(ratio[row, column], 4) + labels[row * ratio.shape[1] + column]

    if peak[row] == base[row]:
        last = ratio.shape[1] - 1
        detail = f"the ratio never exceeds its first value, {term(0)}, and ends at {term(last)}"
    else:
        detail = (
            f"the ratio runs from {term(base[row])} to {term(peak[row])}, "
            f"a factor of {number(change[row], 3)}"
        )
    return Finding(bool(change[row] <= factor), a.size, detail)
