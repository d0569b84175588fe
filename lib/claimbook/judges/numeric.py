"""Floating-point comparisons over finitely many cases."""

import numpy as np
from numpy.typing import ArrayLike

from claimbook.judges.finding import NO_CASES, Cases, Finding, first_unusable, number


def _floats(values: ArrayLike) -> np.ndarray:
    return np.asarray(values, dtype=complex if np.iscomplexobj(values) else float)


def agree(left: ArrayLike, right: ArrayLike, *, rtol: float, atol: float, cases: Cases) -> Finding:
    """Whether ``|left - right| <= atol + rtol |right|`` in every case."""
    (a, b), labels = cases.select(_floats(left), _floats(right))
    if unusable := first_unusable(labels, a, b):
        return unusable
    gap, allowed = np.abs(a - b), atol + rtol * np.abs(b)
    with np.errstate(all="ignore"):
        worst = np.argmax(np.where(gap == 0, 0, gap / allowed))
    detail = (
        f"worst case{labels[worst]}: {number(a[worst])} against {number(b[worst])}, "
        f"a difference of {number(gap[worst], 2)}"
    )
    return Finding(bool(np.all(gap <= allowed)), a.size, detail)


def at_most(
    left: ArrayLike, right: ArrayLike, *, rtol: float, atol: float, cases: Cases
) -> Finding:
    """Whether ``left <= right`` in every case, up to rounding."""
    (a, b), labels = cases.select(np.asarray(left, float), np.asarray(right, float))
    if unusable := first_unusable(labels, a, b):
        return unusable
    excess = a - b - atol - rtol * np.abs(b)
    size = np.abs(a) + np.abs(b)
    worst = np.argmax(np.divide(excess, size, out=np.full(a.size, -np.inf), where=size > 0))
    holds = bool(np.all(excess <= 0))
    detail = (
        f"{'tightest' if holds else 'worst'} case{labels[worst]}: "
        f"{number(a[worst])} against the bound {number(b[worst])}"
    )
    return Finding(holds, a.size, detail)


def meets(condition: ArrayLike, _: None, *, cases: Cases) -> Finding:
    """Whether a condition is true in every case."""
    (met,), labels = cases.select(condition)
    if met.size == 0:
        return NO_CASES
    if met.dtype != bool:
        raise TypeError(f"a condition must be boolean, not {met.dtype}")
    if met.all():
        return Finding(True, met.size, "the condition is met")
    return Finding(False, met.size, f"the condition fails{labels[met.argmin()]}")
