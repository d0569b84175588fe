import math

import mpmath as mp
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import integrate

import credsets as cs
from credsets.inputs import read_data


def solver(prior, x, y):
    return prior.solver(read_data(x, y, dimension=prior.dimension))


@pytest.mark.parametrize("k", [0, 1, 2, 4])
def test_folded_covariance_matches_quadrature_of_the_ito_integral(k):
    integral, _ = integrate.quad(lambda u: ((0.7 - u) * (1.9 - u)) ** k, 0, 0.7)
    covariance = cs.FoldedBrownianMotion(k, pinned=True).covariance(np.array([0.7, 1.9]))
    assert_allclose(covariance[0, 1], integral / math.factorial(k) ** 2, rtol=1e-12)


@pytest.mark.parametrize("pinned", [True, False])
@pytest.mark.parametrize(
    ("k", "markov"), [(0, cs.BrownianMotion), (1, cs.IntegratedBrownianMotion)]
)
def test_dense_prediction_matches_the_kalman_filter(k, markov, pinned):
    rng = np.random.default_rng(0)
    x, y, new = rng.uniform(10, 50, 200), rng.normal(size=200), rng.uniform(0, 70, 1200)
    y[:5] = np.nan
    dense, kalman = solver(cs.FoldedBrownianMotion(k, pinned), x, y), solver(markov(pinned), x, y)
    assert_allclose(dense.moments(0.3, new), kalman.moments(0.3, new), rtol=1e-7, atol=1e-7)
    assert_allclose(dense.unit, kalman.unit)


def test_a_smooth_kernel_matches_mpmath_until_it_is_refused():
    x = np.linspace(0, 1, 25)
    prior = cs.CovarianceFunction(lambda s, t: np.exp(-4 * (s - t) ** 2), flat_degree=None)
    y = np.sin(9 * x) + np.random.default_rng(0).normal(size=25)
    dense = solver(prior, x, y)
    with mp.workdps(60):
        matrix = mp.matrix([[mp.exp(-4 * (mp.mpf(s) - t) ** 2) for t in x] for s in x])
        for ratio in (1e3, 1e7, 1e10):
            residuals = mp.lu_solve(mp.eye(25) + ratio * matrix, mp.matrix(y.tolist()))
            expected = y - np.array(residuals.tolist(), float).ravel()
            assert_allclose(dense.moments(ratio)[0], expected, atol=1e-14 * ratio)
    with pytest.raises(ValueError, match="lost to rounding"):
        dense.moments(1e14)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda s, t: np.abs(s - t), "negative eigenvalue"),
        (lambda s, t: np.exp(s - t), "not symmetric"),
        (lambda s, t: s, "shape"),
        (lambda s, t: np.where(s == t, np.inf, 0), "not finite at s = 0"),
        (lambda s, t: 1 + 0 * s * t, "no variance"),
    ],
)
def test_a_function_that_is_no_covariance_is_named(function, message):
    with pytest.raises(ValueError, match=message):
        solver(cs.CovarianceFunction(function), np.arange(6), np.ones(6))


def test_a_vectorised_scalar_function_serves_as_well_as_a_ufunc():
    priors = [cs.CovarianceFunction(f) for f in (np.vectorize(min), np.minimum)]
    assert_allclose(*(solver(p, [1, 2, 4], [0, 3, 1]).moments(1.0) for p in priors))


def test_too_much_or_too_little_data_is_refused():
    def never_called(s, t):
        raise AssertionError

    with pytest.raises(ValueError, match="at most 4096"):
        solver(cs.CovarianceFunction(never_called), np.arange(4097), np.ones(4097))
    with pytest.raises(ValueError, match="at least 4 observations"):
        solver(cs.FoldedBrownianMotion(2), [1, 2, 3], [1, 2, 3])
    with pytest.raises(ValueError, match="do not determine"):
        solver(cs.FoldedBrownianMotion(2), [1, 1, 2, 2, 2], np.arange(5))


@pytest.mark.parametrize("unit", [1e-6, 1, 1e4])
@pytest.mark.parametrize("pinned", [True, False])
def test_the_default_hyperprior_matches_brownian_motions_in_any_units(pinned, unit):
    x = cs.grid(40)
    y = np.sin(6 * x) + 0.3 * np.random.default_rng(0).normal(size=40)
    prior = cs.CovarianceFunction(np.minimum, flat_degree=None if pinned else 0)
    dense = cs.fit(unit * x, y, prior=prior, method="hierarchical")
    kalman = cs.fit(x, y, prior=cs.BrownianMotion(pinned), method="hierarchical")
    assert_allclose([dense.mean, dense.sd], [kalman.mean, kalman.sd], rtol=0, atol=1e-6)


@pytest.mark.parametrize("unit", [1e-40, 1e40])
def test_a_power_of_x_beyond_double_precision_is_refused(unit):
    with pytest.raises(ValueError, match="rescale x"):
        solver(cs.FoldedBrownianMotion(2), unit * np.arange(6), np.ones(6))


@pytest.mark.parametrize("k", [1, 2, 3])
def test_a_flat_start_gives_the_same_posterior_far_from_zero(k):
    x, y = np.arange(16) / 8, np.random.default_rng(0).normal(size=16)
    near, far = (solver(cs.FoldedBrownianMotion(k), x + shift, y) for shift in (0, 2.0**20))
    assert_allclose(far.moments(50.0), near.moments(50.0), rtol=0, atol=1e-10)


def test_flat_polynomials_in_two_columns_are_the_monomials_on_the_standard_square():
    u, v = np.array([[-1, 1, 0.5, 0], [1, -0.5, -1, 0.25]])
    x = np.column_stack([100 + 7 * u, -3 + v / 8])
    basis = cs.CovarianceFunction(np.minimum, flat_degree=2).flat_basis(x)
    assert_allclose(basis.T, [np.ones(4), u, v, u * u, u * v, v * v], atol=1e-14)


def test_a_constant_column_leaves_a_flat_slope_undetermined():
    prior = cs.CovarianceFunction(lambda s, t: np.minimum(s, t).prod(axis=-1), flat_degree=1)
    with pytest.raises(ValueError, match="do not determine"):
        solver(prior, np.column_stack([np.arange(8), np.full(8, 3)]), np.arange(8))
