"""Comparisons of rationals, algebraic expressions and intervals, free of rounding error."""

from typing import Any

import numpy as np
import sympy as sp
from mpmath import iv

from claimbook.judges.finding import NO_CASES, Cases, Finding

# The signs of left - right that each relation allows.
SIGNS = {"==": {0}, "!=": {-1, 1}, "<": {-1}, "<=": {-1, 0}, ">": {1}, ">=": {0, 1}}
LONGEST_TEX = 200


def exact_expression(value: Any) -> Any:
    """``value`` as a sympy object, refusing floats."""
    expression = sp.sympify(value, strict=True)
    if expression.has(sp.Float):
        raise TypeError(f"{value} holds a float; write it as a Rational")
    return expression


def _interval(value: Any) -> Any:
    if isinstance(value, iv.mpf):
        return value
    fraction = sp.Rational(exact_expression(value))
    return iv.mpf(fraction.p) / fraction.q


def _possible_signs(left: Any, right: Any) -> set[int]:
    if isinstance(left, iv.mpf) or isinstance(right, iv.mpf):
        gap = _interval(left) - _interval(right)
        reached = {-1: gap.a < 0, 0: gap.a <= 0 <= gap.b, 1: gap.b > 0}
        return {sign for sign, possible in reached.items() if possible}
    gap = exact_expression(left) - exact_expression(right)
    if gap.free_symbols:
        raise TypeError(f"{gap} has free symbols; use identity or inequality")
    if not (gap.is_positive or gap.is_negative or gap.is_zero):
        gap = sp.simplify(gap)
    known = {-1: gap.is_negative, 0: gap.is_zero, 1: gap.is_positive}
    return {sign for sign, certain in known.items() if certain} or {-1, 0, 1}


def _shown(value: Any) -> str:
    if isinstance(value, iv.mpf):
        return iv.nstr(value, 8)
    value = exact_expression(value)
    tex = sp.latex(value) if not value.is_Rational or max(abs(value.p), value.q) < 10**12 else ""
    if value.is_Integer and tex:
        return tex
    decimal = f"{value.evalf(6)}"
    return f"${tex}$ ≈ {decimal}" if 0 < len(tex) < LONGEST_TEX else f"about {decimal}"


def judge(left: Any, right: Any, *, relation: str, cases: Cases) -> Finding:
    """Whether ``left relation right`` in every case."""
    (a, b), labels = cases.select(np.array(left, object), np.array(right, object))
    if a.size == 0:
        return NO_CASES
    allowed = SIGNS[relation]
    signs = [_possible_signs(*pair) for pair in zip(a, b, strict=True)]
    false = [case for case, possible in enumerate(signs) if not possible & allowed]
    unsure = [case for case, possible in enumerate(signs) if not possible <= allowed]
    case = (false or unsure or [a.size - 1])[0]
    holds = False if false else None if unsure else True
    lead = {False: "fails", None: "undecided", True: "holds" if a.size == 1 else "last case"}[holds]
    return Finding(
        holds, a.size, f"{lead}{labels[case]}: {_shown(a[case])} against {_shown(b[case])}"
    )
