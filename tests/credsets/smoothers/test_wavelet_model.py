"""The parts of the wavelet solver, against brute force and finite differences."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from credsets.smoothers.wavelets.basis import GROUPS, Basis
from credsets.smoothers.wavelets.dissection import LEAF_FUNCTIONS, LEAF_POINTS
from credsets.smoothers.wavelets.model import Model, Sample
from credsets.smoothers.wavelets.tuning import Tuned


def model_of(n, levels, noise_variance=None):
    rng = np.random.default_rng(n)
    t = np.sort(rng.random(n))
    y = np.sin(20 * t) + 0.3 * rng.normal(size=n)
    sample = Sample(t, rng.uniform(0.5, 2, n), y, 0.7, n + 6, noise_variance)
    return Model(sample, Basis("db2", levels))


@pytest.mark.parametrize("noise_variance", [None, 0.1])
def test_the_gradient_of_the_deviance_matches_central_differences(noise_variance):
    model, point = model_of(80, 8, noise_variance), np.array([1.5, 0.8])

    def deviance(log_ratio, regularity):
        return model.deviance(np.exp(log_ratio), regularity)

    differences = [deviance(*point + h)[0] - deviance(*point - h)[0] for h in 1e-4 * np.eye(2)]
    assert_allclose(deviance(*point)[1]()[0], np.divide(differences, 2e-4), rtol=1e-6)


def test_residual_products_match_dense_ridge_regression():
    model = model_of(60, 4)
    sample, labels = model.sample, model.basis.labels(model.sample.t)
    root = np.sqrt(sample.weights)
    columns, y = root[:, None] * model.basis.evaluate(sample.t, labels), root * sample.y
    penalty = np.diag(1 / (3 * model.basis.variances(1)[0][labels % GROUPS]))
    residuals = y - columns @ np.linalg.solve(columns.T @ columns + penalty, columns.T @ y)
    products = Tuned(model, 3, 1).residual_products()
    assert_allclose(products, np.outer(residuals, residuals).diagonal(1), atol=1e-10)


@pytest.mark.parametrize("wavelet", ["haar", "db3"])
def test_the_count_of_functions_is_exact_for_a_pair_and_for_a_dense_run(wavelet):
    basis = Basis(wavelet, 7)
    for t in (np.array([0.31, 0.77]), np.linspace(0.31, 2.77, 400), np.array([0.4])):
        values = basis.evaluate(t, basis.labels(t))
        assert values.any(axis=0).all()
        assert basis.count(t) == values.shape[1] - len(basis.labels(t[:1]))


@pytest.mark.parametrize(("n", "levels"), [(300, 12), (2 * LEAF_POINTS + 1, 2)])
def test_the_tree_owns_each_function_once_in_leaves_of_bounded_size(n, levels):
    model = model_of(n, levels)
    parts = list(model.tree.walk())
    owned = np.concatenate([part.labels[: part.own] for part in parts])
    assert sorted(owned) == list(model.basis.labels(model.sample.t))
    leaves = [model.sample.t[part.points] for part in parts if not part.halves]
    assert_allclose(np.concatenate(leaves), model.sample.t)
    assert max(map(len, leaves)) <= LEAF_POINTS
    assert max(map(model.basis.count, leaves)) <= LEAF_FUNCTIONS
