import numpy as np
import pytest
from numpy.testing import assert_allclose

from credsets import sequence as sq
from credsets.sequence.compression import compress, gauss_rule
from credsets.sequence.reduction import Reduction

N = 50_000
RNG = np.random.default_rng(0)
TRUTHS = {
    "rough": RNG.standard_cauchy(N),
    "zero": np.zeros(N),
    "spikes": 50.0 * np.isin(np.arange(N), [0, 9000, 9001, N // 2, N - 1]),
    "lopsided": np.where(np.arange(N) == N // 2, 1e9, 1e-3),
}
EIGENVALUES = {
    "brownian": sq.brownian_eigenvalues(N),
    "tied": np.repeat([3, 2.9, 2.8, 1e-3, 0], N // 5),
    "bunched": np.r_[3.0, np.linspace(1.1, 1.09, N - 1)],
}


@pytest.mark.parametrize("truth", TRUTHS)
@pytest.mark.parametrize("family", EIGENVALUES)
def test_compression_keeps_the_cumulants_of_the_criterion(family, truth):
    full, f = sq.from_eigenvalues(EIGENVALUES[family]), TRUTHS[truth]
    short, g = compress(full, f)
    assert short.weights.min() >= 1
    assert np.all(np.diff(short.eigenvalues) <= 0)  # as a Reduction needs them
    assert family != "brownian" or short.weights.size < N / 30
    c = np.geomspace(*full.bounds, 15)
    for order in range(1, 5):
        # The cumulant of sum b_j Y_j^2 is in proportion to sum b_j^order (1 + order f_j^2).
        cumulants = [
            s.total(lambda t, k=order: (1 + t) ** -k, c, s.weights * (1 + order * v**2))
            for s, v in [(short, g), (full, f)]
        ]
        assert_allclose(*cumulants, rtol=1e-10)


@pytest.mark.parametrize("order", [1, 2, 8])
def test_the_gauss_rule_of_a_finer_legendre_rule_is_legendres(order):
    legendre = np.polynomial.legendre.leggauss
    assert_allclose(gauss_rule(*legendre(30), order), legendre(order), atol=1e-13)


def test_a_measure_with_few_atoms_is_its_own_gauss_rule():
    rule = gauss_rule(np.array([0.5, -0.2, 0.5, 0.1]), np.array([1.0, 4, 2, 0]), 8)
    assert_allclose(rule, [[-0.2, 0.5], [4, 3]])


@pytest.mark.parametrize("family", EIGENVALUES)
def test_reduction_keeps_sums_of_any_terms_at_every_scale(family):
    full, terms = sq.from_eigenvalues(EIGENVALUES[family]), TRUTHS["rough"]
    reduce, c = Reduction(full), np.geomspace(*full.bounds, 15)
    assert reduce.nodes.weights.size < N / 100
    shares = 1 / (1 + np.outer(full.eigenvalues, c))
    error = reduce.nodes.total(lambda t: 1 / (1 + t), c, reduce(terms)) - terms @ shares
    assert np.all(np.abs(error) < 1e-10 * np.abs(terms) @ shares)
