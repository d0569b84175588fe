import numpy as np
import pytest
from numpy.testing import assert_allclose

import credsets as cs
from credsets.inputs import read_data

sq = cs.sequence


def solver(prior, x, y):
    return prior.solver(read_data(x, y, dimension=prior.dimension))


@pytest.mark.parametrize("m", [2, 4])
@pytest.mark.parametrize(
    ("boundary", "corners"), [("dirichlet", (2, 2)), ("mixed", (2, 1)), ("neumann", (1, 1))]
)
def test_laplacian_prior_inverts_the_difference_matrix(boundary, corners, m):
    n = 9
    minus_l = 2 * np.eye(n) - np.eye(n, k=1) - np.eye(n, k=-1)
    minus_l[0, 0], minus_l[-1, -1] = corners
    inverse = np.linalg.pinv((n + 0.5) ** 2 * minus_l, rtol=1e-10)
    expected = (n + 0.5) * np.linalg.matrix_power(inverse, m // 2)
    assert_allclose(cs.Laplacian(boundary, m).covariance(np.arange(9.0)), expected, atol=1e-13)


def test_two_dimensional_priors_match_kronecker_products():
    x = np.indices((4, 4)).reshape(2, 16).T.astype(float)
    basis = np.kron(sq.brownian_eigenvectors(4), sq.brownian_eigenvectors(4))
    i, j = x.T + 1
    for prior, index in [(cs.ProductSpectrum(3), i * j), (cs.RadialSpectrum(3), i**2 + j**2)]:
        assert_allclose(prior.covariance(x), basis.T * (16 / index**3) @ basis, atol=1e-13)


@pytest.mark.parametrize("missing", [[], [3, 9]])
def test_prediction_between_the_points_matches_the_sine_series(missing):
    n, new = 10, np.array([0.0, 0.37, 0.5, 1.0])
    y, j = np.random.default_rng(0).normal(size=n), np.arange(1, n + 1)
    y[missing] = np.nan
    seen = ~np.isnan(y)
    waves = np.sqrt(2 / (n + 0.5)) * np.sin(np.pi * np.outer(np.append(cs.grid(n), new), j - 0.5))
    prior = 5 * waves * (n / j**3) @ waves.T
    old = np.flatnonzero(seen)
    gain = prior[n:, old] @ np.linalg.inv(np.eye(old.size) + prior[np.ix_(old, old)])
    mean, variance = solver(cs.PowerSpectrum(3), cs.grid(n), y).moments(5.0, new)
    assert_allclose(mean, gain @ y[seen], atol=1e-12)
    assert_allclose(variance, np.diag(prior[n:, n:] - gain @ prior[old, n:]), atol=1e-12)


@pytest.mark.parametrize("pinned", [True, False])
def test_transforms_match_the_kalman_filter_on_a_long_grid(pinned):
    x = cs.grid(100_000)
    y = np.sin(9 * x) + np.random.default_rng(0).normal(size=x.size)
    waves = solver(cs.Laplacian("mixed" if pinned else "neumann"), x, y)
    kalman = solver(cs.BrownianMotion(pinned), x, y)
    ratios = np.array([1e-4, 1.0, 1e5])
    assert_allclose(waves.forms(ratios), kalman.forms(ratios), rtol=1e-9)
    assert_allclose(waves.moments(1.0)[0], kalman.moments(1.0)[0], atol=1e-10)
    assert_allclose(waves.moments(1.0)[1], kalman.moments(1.0)[1], rtol=1e-9)


def test_months_and_repeated_points_lie_on_a_grid():
    months, y = np.arange("1999-02", "2009-03", dtype="datetime64[M]"), np.sin(np.arange(121))
    plain = solver(cs.Laplacian(), np.arange(121), y)
    assert_allclose(solver(cs.Laplacian(), months, y).moments(9.0), plain.moments(9.0))
    mean, variance = solver(cs.Laplacian(), np.tile(months, 2), np.tile(y, 2)).moments(4.5)
    assert_allclose([mean[:121], 2 * variance[:121]], plain.moments(9.0), atol=1e-12)


def test_what_does_not_suit_a_grid_is_named():
    with pytest.raises(ValueError, match="not equally spaced at position 3"):
        solver(cs.Laplacian(), [1, 2, 3, 5, 6], np.ones(5))
    with pytest.raises(ValueError, match="at most 4096"):
        solver(cs.Laplacian(), np.arange(10**5), np.r_[np.nan, np.ones(10**5 - 1)])
    with pytest.raises(ValueError, match="x has 4 distinct values"):
        solver(cs.GivenSpectrum([3, 2, 1]), np.arange(4), np.ones(4))
    with pytest.raises(ValueError, match=r"beyond the grid .* at position 1"):
        solver(cs.Laplacian(), np.arange(4), np.ones(4)).moments(1.0, np.array([1.0, 4.5]))
    with pytest.raises(ValueError, match="not a point of the given basis"):
        solver(cs.GivenSpectrum([2, 1], np.eye(2)), [0, 1], [0, 1]).moments(1.0, np.array([0.5]))
    with pytest.raises(ValueError, match="orthogonal"):
        cs.GivenSpectrum([2, 1], np.ones((2, 2)))
    with pytest.raises(ValueError, match="boundary"):
        cs.Laplacian("periodic")


def test_a_given_spectrum_rebuilds_the_matrix_that_it_came_from():
    root = np.random.default_rng(0).normal(size=(6, 9))
    eigenvalues, columns = np.linalg.eigh(root @ root.T)
    prior = cs.GivenSpectrum(eigenvalues, columns.T)
    assert_allclose(prior.covariance(np.arange(6.0)), root @ root.T, atol=1e-12)
    with pytest.raises(ValueError, match="orthogonal"):
        cs.GivenSpectrum(eigenvalues, 1.000001 * columns.T)


def test_the_eigenvalues_of_brownian_motion_give_its_experiment_by_default():
    # So rough a truth drives c to the top of I_n, which m sets.
    truth = 100 * np.random.default_rng(0).normal(size=12)
    priors = cs.GivenSpectrum(sq.brownian_eigenvalues(12)), cs.Laplacian("mixed")
    brownian, *others = (
        cs.coverage(truth, prior=prior, replicates=5, rng=0).least_inflation
        for prior in (cs.BrownianMotion(pinned=True), *priors)
    )
    assert_allclose(others, [brownian] * 2, rtol=1e-6)


@pytest.mark.parametrize(
    "family", [cs.PowerSpectrum, cs.Laplacian, cs.ProductSpectrum, cs.RadialSpectrum]
)
def test_the_exponent_is_two_by_default_and_lies_between_one_and_twenty(family):
    assert [family().m, family(m=1).m, family(m=20).m] == [2, 1, 20]
    for m in (0.99, 20.01):
        with pytest.raises(ValueError, match="between 1 and 20"):
            family(m=m)
