"""The prover must never vouch for something false, whatever the search for a witness misses."""

import pytest
import sympy as sp

from claimbook.judges import symbolic
from claimbook.judges.positivity import reason_nonnegative

x, y = sp.symbols("x y", nonnegative=True)
t = sp.Symbol("t", real=True)


@pytest.mark.parametrize(
    "expression",
    [x**2 - x + 1, (x - y) ** 2, t**4 - t + 1, x - sp.sin(x), sp.exp(x) - 1 - x - x**2 / 2],
)
def test_true_inequalities_are_proved(expression):
    assert reason_nonnegative(expression, x)


@pytest.mark.parametrize(
    "expression",
    [
        (x - 17) ** 2 - sp.Rational(1, 10**9),
        1 / (17 - x),
        sp.tan(x),
        t**3 + 1,
        -(x**2) - 1,
        x - y,
        sp.sin(x) + sp.Rational(99, 100),
        x - sp.floor(x) - x / 10**6,
        sp.log(x),
    ],
)
def test_false_inequalities_are_not(expression):
    assert reason_nonnegative(expression, x) is None


def test_failing_to_simplify_refutes_nothing():
    assert symbolic.identity(sp.Max(x, 1000), 1000).holds is None


def test_an_identity_about_any_function_is_refuted_by_one():
    f = sp.Function("f")
    assert symbolic.identity(f(x + 1), f(x)).holds is False


def test_a_matrix_is_compared_by_its_entries_alone():
    finding = symbolic.identity([sp.ImmutableMatrix.zeros(2, 3), 0], 0)
    assert (finding.holds, finding.cases) == (True, 7)
