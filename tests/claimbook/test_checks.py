"""Each kind of check passes on a truth, and goes red on a falsehood or a surviving control."""

from fractions import Fraction

import numpy as np
import pytest
import sympy as sp
from mpmath import iv

from claimbook import CheckFailed, Estimate, instead

x = sp.Symbol("x", nonnegative=True)
n = np.geomspace(10, 1e12, 23)
coins = np.random.default_rng(0).random(20_000) < 0.3

# Kind: (arguments before the claimed side, a true side, a false side, options).
KINDS = {
    "identity": ([(x + 1) ** 2], x**2 + 2 * x + 1, x**2 + 1, {}),
    "inequality": ([sp.log(1 + x)], x, 99 * x / 100, {"along": x}),
    "exactly": ([Fraction(5, 36), "<="], Fraction(1, 7), Fraction(1, 8), {}),
    "agree": ([[1.0, 2.0]], [1.0, 2.0 + 1e-12], [1.0, 2.0 + 1e-6], {}),
    "at_most": ([[1.0, 2.0]], 2.0, 1.999, {}),
    "limit": ([1 + 1 / n], 1.0, 1.02, {"along": {"n": n}, "tol": 0.01}),
    "rate": ([n + 1], n, n * np.log(n), {"along": {"n": n}, "factor": 1.5}),
    "rate_at_most": ([n], n * np.log(n), n / np.log(n), {"along": {"n": n}, "factor": 1.5}),
    "simulation": ([coins, "=="], 0.3, 0.33, {}),
}


def run(checks, kind, claimed, control):
    lead, _, _, options = KINDS[kind]
    getattr(checks, kind)("trial", *lead, claimed, control={"near miss": control}, **options)


@pytest.mark.parametrize("kind", KINDS)
def test_truth_passes_and_falsehood_fails(claim, kind):
    _, true, false, _ = KINDS[kind]
    run(claim, kind, true, false)
    assert claim.record.verdict == "supported"
    with pytest.raises(CheckFailed, match=r"lemma-9\.1: trial"):
        run(claim, kind, false, false)
    with pytest.raises(CheckFailed, match="survived"):
        run(claim, kind, true, true)


@pytest.mark.parametrize("kind", KINDS)
def test_an_erratum_must_refute_the_print_and_spare_the_repair(claim, kind):
    _, true, false, _ = KINDS[kind]
    fault = claim.counterexample(printed="p", example="e", repair="r", downstream="d")
    run(fault, kind, false, true)
    for printed, repaired in [(true, true), (false, false)]:
        with pytest.raises(CheckFailed):
            run(fault, kind, printed, repaired)


def test_a_failure_names_the_worst_case(claim):
    with pytest.raises(CheckFailed, match="at n = 20: 2 against 3"):
        claim.agree("t", [1, 2, 3], [1.1, 3, 3], at={"n": [10, 20, 30]}, control={"c": 0})


def test_a_check_needs_a_case_and_a_control(claim):
    with pytest.raises(CheckFailed, match="no admissible case"):
        claim.at_most("t", [1, 2], 3, where=[False, False], control={"c": 0})
    with pytest.raises(ValueError, match="needs a control"):
        claim.at_most("t", 1, 3, control={})


@pytest.mark.parametrize("broken", [np.nan, np.inf, []])
def test_a_broken_control_is_not_a_rejected_one(claim, broken):
    with pytest.raises(CheckFailed, match="survived"):
        claim.agree("t", 1.0, 1.0, control={"c": broken})


def test_a_control_may_replace_the_left_side(claim):
    claim.at_most("t", 1, 2, control={"c": instead(left=3)})
    claim.meets("u", [True, True], control={"c": [True, False]})
    assert [check.ok for check in claim.record.checks] == [True, True]


def test_a_limit_reports_where_it_becomes_visible(claim):
    sizes = np.arange(1.0, 201)
    claim.limit("t", 1 + 0.945 / sizes, 1, along={"n": sizes}, tol=0.01, control={"c": 0.98})
    assert claim.record.checks[0].figures["within"] == {"10%": 10, "1%": 95}


def test_rows_on_different_grids_report_the_slowest(claim):
    sizes = np.arange(1.0, 201) * [[1], [10]]
    values = 1 + [[0.945], [9.45]] / sizes
    claim.limit("t", values, 1, along={"n": sizes}, tol=0.01, control={"c": 0.98})
    assert claim.record.checks[0].figures["within"] == {"10%": 100, "1%": 950}


def test_a_sequence_drifting_away_has_no_limit(claim):
    with pytest.raises(CheckFailed, match="growing"):
        claim.limit("t", 1 + np.log(n) / 1e4, 1, along={"n": n}, tol=0.01, control={"c": 2})


def test_intervals_decide_only_what_they_separate(claim):
    root = iv.sqrt(2)
    claim.exactly("t", root, "<", Fraction(3, 2), control={"c": Fraction(7, 5)})
    with pytest.raises(CheckFailed, match="undecided"):
        claim.exactly("t", root**2, "<=", 2, control={"c": 1})


def test_exact_checks_refuse_floats(claim):
    with pytest.raises(TypeError, match="float"):
        claim.exactly("t", 0.1, "<", 1, control={"c": 0})


def test_simulated_tolerance_is_the_normal_quantile_of_the_false_alarm_rate(claim):
    # The two-sided 1e-6 point of the normal law is 4.8916.
    claim.simulation("t", Estimate(0, 1), "==", 4.89, control={"c": 4.90, "d": -4.90})
    claim.simulation("u", Estimate(0, 1), "<=", 100, control={"c": -4.8})
    assert all(check.ok for check in claim.record.checks)


def test_all_successes_give_the_exact_binomial_bound(claim):
    bound = 1e-6 ** (1 / 100)
    claim.simulation("t", np.ones(100, bool), "<=", bound + 1e-6, control={"c": bound - 1e-6})
    assert claim.record.checks[0].ok
