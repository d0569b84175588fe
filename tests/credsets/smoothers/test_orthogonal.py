import numpy as np
import pytest
from numpy.polynomial import legendre
from numpy.testing import assert_allclose

from credsets.smoothers.orthogonal import Groups, orthonormal_polynomials


@pytest.mark.parametrize("degree", [0, 1, 6])
def test_gauss_legendre_rules_give_legendres_polynomials(degree):
    sizes, targets = np.array([7, 12, 9]), np.array([0.3, -1, 2.5])
    t, mass = np.hstack([legendre.leggauss(size) for size in sizes])
    found = orthonormal_polynomials(Groups(sizes), t, mass, degree, targets)
    norms = np.sqrt(np.arange(degree + 1) + 0.5)
    for values, points in zip(found, (t, targets), strict=True):
        assert_allclose(values.T, norms * legendre.legvander(points, degree), atol=1e-12)


def test_a_fair_sign_has_the_polynomials_one_and_t_and_no_more():
    t, mass = np.array([-1.0, 1.0]), np.full(2, 0.5)
    at_points, at_target = orthonormal_polynomials(Groups(np.array([2])), t, mass, 3, np.r_[5.0])
    assert_allclose(at_points, [[1, 1], t, [0, 0], [0, 0]])
    assert_allclose(at_target.ravel(), [1, 5, 0, 0])


def test_points_over_many_powers_of_ten_still_give_an_identity_gram_matrix():
    t, mass = np.geomspace(1e-6, 1, 12), np.ones(12)
    q, _ = orthonormal_polynomials(Groups(np.array([12])), t, mass, 10, np.zeros(1))
    assert_allclose(q @ q.T, np.eye(11), atol=1e-13)
