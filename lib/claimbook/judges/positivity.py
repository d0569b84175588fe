"""A small prover of ``expression >= 0`` under its symbols' assumptions: sound, not complete."""

from collections.abc import Iterator

import sympy as sp

DEEPEST_DERIVATIVE = 4
ENTIRE = (sp.exp, sp.sin, sp.cos, sp.sinh, sp.cosh)


def reason_nonnegative(expression: sp.Expr, along: sp.Symbol | None = None) -> str | None:
    """Why ``expression >= 0``, or None if no argument was found.

    With ``along``, a nonnegative symbol, it may argue from the signs at 0 and of the derivative.
    """
    if any(form.is_nonnegative for form in _forms(expression)):
        return "the difference is built from nonnegative terms"
    if _has_no_sign_change(expression):
        return "the difference is a rational function that never changes sign (exact root count)"
    if along is not None and _rises_from_zero(expression, along, DEEPEST_DERIVATIVE):
        return f"the difference starts nonnegative at ${sp.latex(along)} = 0$ and never decreases"
    return None


def _forms(expression: sp.Expr) -> Iterator[sp.Expr]:
    """Rewritings, cheapest first; one of them may wear its sign openly."""
    yield expression
    expression = _free_waves(expression)
    top, bottom = sp.fraction(sp.together(expression))
    yield sp.expand(top) / sp.expand(bottom)
    yield sp.expand(top) / bottom
    yield sp.factor(expression)
    yield sp.simplify(expression)


def _free_waves(expression: sp.Expr) -> sp.Expr:
    """Let each real sine or cosine range over (-1, 1]; a polynomial's sign extends to -1."""
    waves = [wave for wave in expression.atoms(sp.sin, sp.cos) if wave.args[0].is_real]
    free = {wave: sp.Dummy(nonnegative=True) for wave in waves if wave.free_symbols}
    if not free or not expression.xreplace(free).is_polynomial(*free.values()):
        return expression
    return expression.xreplace({wave: (1 - u) / (1 + u) for wave, u in free.items()})


def _has_no_sign_change(expression: sp.Expr) -> bool:
    if len(expression.free_symbols) != 1:
        return False
    (x,) = expression.free_symbols
    top, bottom = sp.fraction(sp.together(expression))
    product = (top * bottom).as_poly(x)
    if not x.is_real or product is None or not (product.domain.is_ZZ or product.domain.is_QQ):
        return False
    for factor, power in product.sqf_list()[1]:
        if x.is_nonnegative:
            roots = factor.count_roots(0) - (factor.eval(0) == 0)
        else:
            roots = factor.count_roots()
        if power % 2 and roots:
            return False
    return bool(product.LC() > 0)


def _rises_from_zero(expression: sp.Expr, x: sp.Symbol, depth: int) -> bool:
    if depth == 0 or not x.is_nonnegative or not _is_smooth(expression, x):
        return False
    start = expression.subs(x, 0)
    if not start.is_finite:
        start = sp.limit(expression, x, 0, "+")
    slope = sp.diff(expression, x)
    return bool(reason_nonnegative(start)) and (
        bool(reason_nonnegative(slope)) or _rises_from_zero(slope, x, depth - 1)
    )


def _is_smooth(expression: sp.Expr, x: sp.Symbol) -> bool:
    """Whether nothing jumps or blows up for x > 0: across a pole, rising proves nothing."""
    inside = sp.Dummy(positive=True)
    for node in sp.preorder_traversal(expression.xreplace({x: inside})):
        if not node.has(inside) or isinstance(node, (sp.Symbol, sp.Add, sp.Mul, *ENTIRE)):
            continue
        if isinstance(node, sp.Pow) and node.exp.is_Integer and node.exp > 0:
            continue
        if isinstance(node, sp.Pow | sp.log) and node.args[0].is_positive:
            continue
        if isinstance(node, sp.tanh | sp.asinh | sp.atan) and node.args[0].is_real:
            continue
        return False
    return True
