import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import linalg, stats

import credsets as cs

N = 24
X = cs.grid(N)
SHEET = np.stack(np.meshgrid(cs.grid(4), cs.grid(6), indexing="ij"), axis=-1).reshape(N, 2)
PRIORS = [
    (cs.BrownianMotion(pinned=True), 2, X),
    (cs.BrownianMotion(), 2, X),
    (cs.IntegratedBrownianMotion(pinned=True), 4, X),
    (cs.IntegratedBrownianMotion(), 4, X),
    (cs.FoldedBrownianMotion(2), 6, X),
    (cs.PowerSpectrum(3), 3, X),
    (cs.GivenSpectrum(np.r_[np.geomspace(9, 0.01, N - 4), np.zeros(4)]), 2, X),
    (cs.Laplacian("dirichlet"), 2, X),
    (cs.ProductSpectrum(), 2, SHEET),
    (cs.RadialSpectrum(), 2, SHEET),
    (cs.CovarianceFunction(lambda s, t: np.minimum(s, t).prod(-1), flat_degree=None), 2, SHEET),
]


@pytest.mark.parametrize("method", ["likelihood", "risk"])
@pytest.mark.parametrize(("prior", "m", "x"), PRIORS, ids=[type(p[0]).__name__ for p in PRIORS])
def test_coverage_matches_the_experiment_done_with_dense_matrices(prior, m, x, method):
    truth = 2 + 3 * np.sin(5 * x if x.ndim == 1 else x @ [5, 2])
    shaped = truth if x.ndim == 1 else truth.reshape(4, 6)
    runs = cs.coverage(shaped, prior, method, replicates=2000, rng=0).runs

    flat = prior.flat_basis(x)
    free = linalg.null_space(flat.T) if flat.size else np.eye(N)
    scales = np.geomspace(*cs.scale_interval(N, m), 400)
    sigmas = np.eye(free.shape[1]) + scales[:, None, None] * (free.T @ prior.covariance(x) @ free)
    inverses = free @ np.linalg.inv(sigmas) @ free.T
    y = truth + np.random.default_rng(1).normal(size=(2000, N))
    residuals = y @ inverses
    if method == "likelihood":
        criterion = np.linalg.slogdet(sigmas).logabsdet[:, None] + np.sum(residuals * y, axis=2)
    else:
        criterion = np.sum(residuals**2, axis=2) - 2 * np.einsum("kii->k", inverses)[:, None]
    best = criterion.argmin(axis=0)
    loss = np.sum((y - residuals[best, np.arange(2000)] - truth) ** 2, axis=1)
    assert stats.ks_2samp(runs.loss, loss, method="asymp").pvalue > 1e-5
    nearest = np.rint(np.interp(np.log(runs.scale), np.log(scales), np.arange(400)))
    assert stats.ks_2samp(nearest, best, method="asymp").pvalue > 1e-5

    t = runs.scale[0] * np.linalg.eigvalsh(free.T @ prior.covariance(x) @ free)
    assert_allclose(runs.posterior_variance[0], N - np.sum(1 / (1 + t)), rtol=1e-7)


@pytest.mark.parametrize("method", ["likelihood", "risk", "hierarchical"])
def test_least_inflation_is_where_the_rate_reaches_the_level(method):
    options = {"method": method, "level": 0.9, "replicates": 200, "rng": 0}
    least = cs.coverage(np.sin(9 * X), **options).least_inflation
    below, above = (
        cs.coverage(np.sin(9 * X), inflation=least * k, **options) for k in (1, 1 + 1e-9)
    )
    assert below.rate < 0.9 <= above.rate
    exact = stats.binomtest(round(200 * above.rate), 200).proportion_ci()
    assert_allclose([above.low, above.high], exact)


@pytest.mark.parametrize(
    ("truth", "prior", "message"),
    [
        ([1, np.nan, 2], cs.BrownianMotion(), "truth is missing at position 1"),
        ([1], cs.BrownianMotion(), "at least 2"),
        (X, cs.RadialSpectrum(), "matrix"),
        (np.zeros(10**5), cs.IntegratedBrownianMotion(), "at most 4096"),
    ],
)
def test_a_bad_truth_is_named(truth, prior, message):
    with pytest.raises(ValueError, match=message):
        cs.coverage(truth, prior)
