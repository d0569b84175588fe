"""Identities and inequalities for all values that the symbols' assumptions allow.

Failing to simplify refutes nothing, so a statement is only called false at a witness.
"""

import itertools
import math
import random
from collections.abc import Callable, Iterator
from typing import Any

import sympy as sp
from sympy.core.evalf import PrecisionExhausted
from sympy.core.function import AppliedUndef
from sympy.utilities.iterables import is_sequence

from claimbook.judges.exact import LONGEST_TEX, exact_expression
from claimbook.judges.finding import NO_CASES, Finding, number
from claimbook.judges.positivity import reason_nonnegative

ORDINARY = tuple(map(sp.Rational, ["3", "7/5", "2", "1/3", "1", "5", "-2", "-3/7", "0"]))
EXTREME = tuple(map(sp.Rational, ["10", "1/10", "100", "1/100", "10000", "1/10000", "-100"]))
SIMPLIFIERS: tuple[Callable[[sp.Expr], sp.Expr], ...] = (
    sp.expand,
    sp.cancel,
    lambda gap: sp.cancel(sp.expand(gap.rewrite(sp.exp))),
    sp.simplify,
    lambda gap: sp.simplify(sp.expand_func(sp.expand_trig(gap))),
)


def identity(left: Any, right: Any) -> Finding:
    """Whether ``left - right`` simplifies to zero; lists and matrices go entry by entry."""
    pairs = _pairs(left, right)
    if not pairs:
        return NO_CASES
    gaps = [(a - b).doit() for a, b in pairs]
    for gap in gaps:
        if witness := _witness(gap, ORDINARY, 12, lambda value: value != 0):
            return Finding(False, len(pairs), f"the sides differ by {witness}")
    for gap in gaps:
        if not any(simplify(gap) == 0 for simplify in SIMPLIFIERS):
            return Finding(None, len(pairs), f"could not simplify ${sp.latex(gap)}$ to 0")
    return Finding(True, len(pairs), _display(pairs, "=") + "the difference simplifies to 0")


def inequality(left: Any, right: Any, *, along: sp.Symbol | None) -> Finding:
    """Whether ``left <= right``."""
    pairs = _pairs(left, right)
    if not pairs:
        return NO_CASES
    gaps = [(b - a).doit() for a, b in pairs]
    for gap in gaps:
        if witness := _witness(-gap, ORDINARY + EXTREME, 150, lambda value: value.is_positive):
            return Finding(False, len(pairs), f"the bound is exceeded by {witness}")
    reasons = [reason_nonnegative(gap, along) for gap in gaps]
    if None in reasons:
        return Finding(None, len(pairs), f"could not sign ${sp.latex(gaps[reasons.index(None)])}$")
    reason = "; ".join(dict.fromkeys(map(str, reasons)))
    return Finding(True, len(pairs), _display(pairs, r"\le") + reason)


def _entries(side: Any) -> list[sp.Expr]:
    # Not sympy's flatten, which counts an immutable matrix's shape among its entries.
    if isinstance(side, sp.MatrixBase) or is_sequence(side):
        return [entry for part in side for entry in _entries(part)]
    return [exact_expression(side)]


def _pairs(left: Any, right: Any) -> list[tuple[sp.Expr, sp.Expr]]:
    a, b = _entries(left), _entries(right)
    if len(a) == 1:
        a *= len(b)
    elif len(b) == 1:
        b *= len(a)
    return list(zip(a, b, strict=True))


def _display(pairs: list[tuple[sp.Expr, sp.Expr]], relation: str) -> str:
    a, b = map(sp.latex, pairs[0])
    worth_showing = len(pairs) == 1 and a != b and len(a + b) < LONGEST_TEX
    return f"${a} {relation} {b}$: " if worth_showing else ""


def _points(
    symbols: list[sp.Symbol], values: tuple[sp.Rational, ...], most: int
) -> Iterator[dict[sp.Symbol, sp.Rational]]:
    choices = [[v for v in values if sp.check_assumptions(v, against=s)] for s in symbols]
    if math.prod(map(len, choices)) <= most:
        points: Any = itertools.product(*choices)
    else:
        # Fixed, so that a symbolic check cannot depend on the book's seed.
        pick = random.Random(0).choice
        points = ([pick(options) for options in choices] for _ in range(most))
    return (dict(zip(symbols, point, strict=True)) for point in points)


def _witness(
    gap: sp.Expr, values: tuple[sp.Rational, ...], most: int, offends: Callable[[sp.Expr], Any]
) -> str | None:
    """Describe an admissible point where the value of ``gap`` certainly offends."""
    # An unspecified function may be any function, so one example of it can refute.
    names = sorted({call.func for call in gap.atoms(AppliedUndef)}, key=str)
    for rank, name in enumerate(names, start=1):
        gap = gap.replace(name, lambda *args, rank=rank: rank + sp.exp(sp.Add(*args) / (rank + 2)))
    gap = gap.doit()
    for point in _points(sorted(gap.free_symbols, key=str), values, most):
        try:
            value = gap.subs(point).doit().evalf(15, strict=True)
        except PrecisionExhausted:
            continue
        if value.is_number and value.is_finite and value.is_zero is False and offends(value):
            where = ", ".join(f"{sp.latex(s)} = {v}" for s, v in point.items())
            return number(float(abs(value)), 3) + (f" at ${where}$" if where else "")
    return None
