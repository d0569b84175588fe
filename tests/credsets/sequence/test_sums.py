import mpmath as mp
import numpy as np
import pytest
from numpy.testing import assert_allclose

from credsets import sequence as sq


@pytest.mark.parametrize("n", [1, 128, 129, 300, 10**5])
@pytest.mark.parametrize(
    ("gamma", "nu", "m"), [(0, 1, 2), (-0.9, 2, 1), (3, 2, 4), (2.5, 4, 4), (0, 2, 10), (0, 30, 2)]
)
def test_power_sum_matches_the_sum_written_out(n, gamma, nu, m):
    c = np.geomspace(1e-2, min(float(n) ** m, 10 ** (200 / nu) / 10), 9) / n
    j = np.arange(1.0, n + 1)
    expected = [np.sum(j**gamma * (j**m + scale * n) ** -float(nu)) for scale in c]
    assert_allclose(sq.power_sum(n, c, gamma, nu, m), expected, rtol=1e-12)


@pytest.mark.parametrize("n", [10**12, 10**40])
@pytest.mark.parametrize("power", [0.0, 0.5, 1.3, 2.0])
def test_power_sum_matches_mpmath_digamma(n, power):
    shift = float(n) ** power
    with mp.workdps(80):
        root = mp.sqrt(shift)
        expected = (mp.digamma(1 + 1j * root) - mp.digamma(n + 1 + 1j * root)).imag / root
    assert_allclose(sq.power_sum(n, shift / n, 0, 1, 2), float(expected), rtol=1e-12)


def test_double_sums_match_the_sums_written_out():
    n, c = 700, np.geomspace(1e-5, 1e5, 5)
    i, j = np.ogrid[1.0 : n + 1, 1.0 : n + 1]
    product = [np.sum((i * j) ** 0.5 / ((i * j) ** 2 + s * n**2) ** 2) for s in c]
    radial = [np.sum(1 / ((i**2 + j**2) ** 2 + s * n**2) ** 2) for s in c]
    assert_allclose(sq.product_sum(n, c, 0.5, 2, 2), product, rtol=1e-12)
    assert_allclose(sq.radial_sum(n, c, 2, 2), radial, rtol=1e-12)


@pytest.mark.parametrize("per_octave", [1, 2, 3])
def test_weights_count_the_terms_and_none_is_below_one(per_octave):
    for n in [*range(120, 800, 3), 10**6, 10**50]:
        _, weights = sq.index_rule(n, per_octave)
        assert weights.min() >= 1
        assert_allclose(weights.sum(), float(n), rtol=1e-13)


@pytest.mark.parametrize(("nu", "m"), [(1, 10), (24, 2), (12, 4)])
def test_steep_double_sums_match_the_sums_written_out(nu, m):
    n = 300
    i, j = np.ogrid[1.0 : n + 1, 1.0 : n + 1]
    for edge in (70.0, 140.0, 280.0):
        product = np.sum(i * j * (1 + (i * j / edge**2) ** m) ** -nu)
        radial = np.sum((1 + ((i**2 + j**2) / edge**2) ** m) ** -nu)
        c, unit = edge ** (2 * m) / n**2, edge ** (2 * m * nu)
        assert_allclose(unit * sq.product_sum(n, c, 1, nu, m), product, rtol=1e-12)
        assert_allclose(unit * sq.radial_sum(n, c, nu, m), radial, rtol=1e-12)


@pytest.mark.parametrize("n", [129, 1000])
def test_the_rule_is_exact_for_polynomials_of_degree_23(n):
    j, weights = sq.index_rule(n)
    for power in range(24):
        assert_allclose(weights @ j**power, float(sum(k**power for k in range(1, n + 1))), 1e-13)


def test_a_scale_that_is_not_positive_is_refused():
    with pytest.raises(ValueError, match="positive"):
        sq.power_sum(10, [1, 0], 0, 1, 2)
