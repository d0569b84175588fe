import numpy as np
import pytest
from numpy.testing import assert_allclose

import credsets as cs

sq = cs.sequence


@pytest.mark.parametrize("n", [1, 2, 3, 10, 53])
def test_eigenpairs_rebuild_the_dense_covariance(n):
    x, basis = cs.grid(n), sq.brownian_eigenvectors(n)
    assert_allclose(basis @ basis.T, np.eye(n), atol=1e-13)
    rebuilt = basis.T * sq.brownian_eigenvalues(n) @ basis
    assert_allclose(rebuilt, np.minimum.outer(x, x), atol=1e-13)


@pytest.mark.parametrize("n", [1, 2, 3, 10, 53])
def test_transforms_match_the_dense_basis_on_any_axis(n):
    values, basis = np.random.default_rng(n).normal(size=(n, 4)), sq.brownian_eigenvectors(n)
    assert_allclose(sq.sine_transform(values, axis=0), basis @ values, atol=1e-13)
    assert_allclose(sq.inverse_sine_transform(values.T), values.T @ basis, atol=1e-13)


@pytest.mark.parametrize("n", [0, -3, 2.5, np.nan, np.inf])
def test_a_size_that_is_no_count_is_refused(n):
    with pytest.raises(ValueError, match="whole number"):
        cs.grid(n)


@pytest.mark.parametrize(("m", "top"), [(1, 1), (1.5, 4), (2, 16), (4, 4096)])
def test_the_scale_interval_matches_values_worked_out_for_sixteen_points(m, top):
    assert_allclose(cs.scale_interval(16, m), [np.log(2) / 4, top])


def test_the_scale_interval_needs_two_points_and_an_exponent_of_one():
    assert_allclose(cs.scale_interval(2), [np.log(2) / 2, 2])
    with pytest.raises(ValueError, match="at least 2"):
        cs.scale_interval(1)
    with pytest.raises(ValueError, match="m must be at least 1"):
        cs.scale_interval(10, 0.99)
