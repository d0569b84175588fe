import mpmath as mp
import numpy as np
import pytest
from numpy.testing import assert_allclose

from credsets import sequence as sq


def closed_forms(n, c):
    return [
        sq.brownian_logdet(n, c),
        sq.brownian_posterior_variance(n, c),
        sq.brownian_d2(n, c, "risk"),
        sq.brownian_d2(n, c, "likelihood"),
    ]


@pytest.mark.parametrize("n", [1, 2, 10, 60])
def test_closed_forms_match_mpmath_sums(n):
    scales = np.geomspace(1e-20, 1e12, 65)
    with mp.workdps(70):
        angles = [(j - mp.mpf(0.5)) * mp.pi / (2 * n + 1) for j in range(1, n + 1)]
        eigenvalues = [1 / ((4 * n + 2) * mp.sin(a) ** 2) for a in angles]
        expected = []
        for c in scales:
            t = [mp.mpf(c) * value for value in eigenvalues]
            logdet, variance = sum(mp.log(1 + u) for u in t), sum(u / (1 + u) for u in t)
            expected.append(
                [logdet, variance, sum((u / (1 + u)) ** 2 for u in t), logdet - variance]
            )
    assert_allclose(closed_forms(n, scales), np.array(expected, float).T, rtol=1e-12)


@pytest.mark.parametrize("n", [10**4, 10**8, 10**12])
def test_large_n_matches_mpmath_derivatives_of_the_recurrence(n):
    def logdet(t):
        trace = 2 + mp.exp(t) / (n + mp.mpf(0.5))
        root = (trace + mp.sqrt(trace**2 - 4)) / 2
        return mp.log((root ** (n + 1) + root**-n) / (root + 1))

    scales = np.geomspace(1e-8 / n, 100.0 * n, 60)
    with mp.workdps(120):
        rows = [list(mp.diffs(logdet, mp.log(c), 2)) for c in scales]
        expected = np.array([[a, b, b - c, a - b] for a, b, c in rows], float).T
    assert_allclose(closed_forms(n, scales), expected, rtol=1e-12)
    smooth = sq.brownian(n, smooth=True)
    summed = [smooth.logdet(scales), smooth.posterior_variance(scales)]
    summed += [smooth.d2(scales, "risk"), smooth.d2(scales, "likelihood")]
    assert_allclose(summed, expected, rtol=1e-12)


def test_complex_logdet_matches_the_sum_of_principal_logarithms():
    c = np.outer(np.geomspace(1e-9, 1e6, 40), np.exp(1j * np.linspace(-3.1, 3.1, 21)))
    assert_allclose(sq.brownian_logdet(200, c), sq.brownian(200).logdet(c), rtol=1e-12)


def test_everything_vanishes_at_scale_zero():
    assert closed_forms(1000, 0) == [0, 0, 0, 0]


@pytest.mark.parametrize("level", [0.01, 0.95, 0.9999])
@pytest.mark.parametrize("n", [1, 5, 1000, 10**8])
def test_radius_matches_that_from_the_eigenvalues(n, level):
    scales = np.geomspace(1e-9 / n, 1e3 * n, 20)
    radii = [sq.brownian_radius(n, c, level) for c in scales]
    assert_allclose(radii, sq.brownian(n, smooth=True).radius(scales, level), rtol=1e-9)
