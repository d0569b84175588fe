import numpy as np
import pytest
from numpy.testing import assert_allclose

from credsets.sequence.curves import MARGIN, Curves, bisect, knots, scan_minimum


def test_a_polynomial_is_reproduced_out_to_the_first_and_last_knots():
    polynomial = np.polynomial.Polynomial([3, -1, 0.5, 2, -0.25])
    t = knots((0.1, 10), step=0.25)
    between = np.linspace(t[0], t[-1], 401)
    assert_allclose(Curves(t, polynomial(t)[None])(0, between), polynomial(between), atol=1e-8)


@pytest.mark.parametrize("bounds", [(0.1, 10), (3, 3.01), (1e-9, 1e4)])
def test_knots_are_the_fewest_even_ones_that_meet_both_bounds(bounds):
    t = knots(bounds, step=0.25)
    inner = t[MARGIN:-MARGIN]
    assert_allclose(np.exp(inner[[0, -1]]), bounds)
    assert_allclose(np.diff(t), np.ptp(inner) / (inner.size - 1))
    assert 0.25 * (inner.size - 2) < np.ptp(inner) <= 0.25 * (inner.size - 1)


def test_bisection_finds_cube_roots_from_either_side():
    cubes, zero = np.array([0.001, 2, 26]), np.zeros(3)
    assert_allclose(bisect(lambda x: x**3 > cubes, zero, zero + 3), np.cbrt(cubes), atol=1e-10)
    assert_allclose(bisect(lambda x: x**3 < cubes, zero + 3, zero), np.cbrt(cubes), atol=1e-10)


@pytest.mark.parametrize("curvature", [1e-3, 1, 1e3, 0, -1e-3, -1e3])
def test_the_scan_is_exact_for_a_parabola_wherever_its_vertex_lies(curvature):
    vertex = np.linspace(-4, 6, 301)
    low, high = np.random.default_rng(0).uniform([-3, 2], [-1, 5], (301, 2)).T

    def parabola(t):
        return curvature * (t - vertex) ** 2

    least = parabola(np.array([low, np.clip(vertex, low, high), high])).min(axis=0)
    assert_allclose(scan_minimum(parabola, low, high), least, rtol=1e-12, atol=1e-20)


def test_valleys_of_cosines_lie_at_odd_multiples_of_pi_and_at_the_ends():
    t, pi = knots(np.exp([-1, 11]), step=0.125), np.pi
    curves = Curves(t, np.array([np.cos(t), -np.cos(t), t, -t]))
    rows, places, left, right = curves.valleys()
    assert rows.tolist() == [0, 0, 0, 1, 1, 1, 2, 3]
    assert_allclose(places, [-1, pi, 3 * pi, 0, 2 * pi, 11, -1, 11], rtol=0, atol=1e-10)
    # A crest is the nearest knot.
    assert_allclose(left, [-1, 0, 2 * pi, -1, pi, 3 * pi, -1, -1], rtol=0, atol=0.125 / 2)
    assert_allclose(right, [0, 2 * pi, 11, pi, 3 * pi, 11, 11, 11], rtol=0, atol=0.125 / 2)


def test_the_global_minimiser_of_a_quartic_is_the_best_root_of_its_derivative_or_an_end():
    roots = np.random.default_rng(0).uniform([-4, -0.5, 1.5], [-1.5, 0.5, 4], (200, 3))
    quartics = [np.polynomial.Polynomial.fromroots(r).integ() for r in roots]
    t = knots(np.exp([-3, 3]), step=0.125)
    expected = [min(np.clip(r, -3, 3), key=q) for r, q in zip(roots, quartics, strict=True)]
    assert_allclose(Curves(t, np.array([q(t) for q in quartics])).argmin(), expected, atol=1e-10)
