import itertools

import mpmath as mp
import numpy as np
import pytest
from scipy import integrate, special, stats

from credsets.radius import weighted_chi2_quantile

LEVELS = [1e-12, 1e-3, 0.5, 0.95, 1 - 1e-9]


def quantile(weights, counts, level, **options):
    weights, counts = np.atleast_1d(weights, counts)

    def logdet(z):
        return special.log1p(np.outer(z, weights)) @ counts

    return weighted_chi2_quantile(logdet, level, weights @ counts, **options)


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("count", [1, 2, 7, 1000, 10**6])
@pytest.mark.parametrize("weight", [1.0, 1e-9, 1e9])
def test_equal_weights_match_mpmath_incomplete_gamma(weight, count, level):
    half = quantile(weight, count, level) / weight / 2
    with mp.workdps(40):
        a, x = mp.mpf(count) / 2, mp.mpf(half)
        series = mp.hyp1f1(1, a + 1, x, maxterms=10**6)
        below = float(series * mp.exp(a * mp.log(x) - x - mp.loggamma(a + 1)))
    assert abs(below - level) < 1e-10 * min(1, 10 * level)


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize(("small", "count"), [(1e-6, 10**6), (1e-3, 50), (1e-8, 4), (0.02, 10**4)])
def test_one_dominant_weight_matches_a_convolution(small, count, level):
    x = quantile([1, small], [1, count], level)
    rest = stats.chi2(count, scale=small)
    low, high = rest.ppf(1e-30), min(x, rest.isf(1e-16))
    below, _ = integrate.quad(
        lambda s: rest.pdf(s) * special.erf(np.sqrt((x - s) / 2)),
        low,
        high,
        epsabs=0,
        epsrel=1e-9,
    )
    assert abs(below - level) < 1e-8 * min(1, 10 * level)


@pytest.mark.parametrize("level", LEVELS)
def test_pairs_of_spread_weights_match_partial_fractions(level):
    rng = np.random.default_rng(0)
    for _ in range(25):
        weights = 10 ** rng.uniform(-rng.uniform(1, 12), 0, rng.integers(2, 30))
        x = quantile(weights, np.full(weights.size, 2), level)
        with mp.workdps(150):
            b = [mp.mpf(w) for w in weights]
            above = sum(
                mp.exp(-x / (2 * u)) * mp.fprod(u / (u - v) for v in b if v != u) for u in b
            )
            assert abs(float(1 - above) - level) < 1e-10 * min(1, 10 * level)


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize(("count", "dof"), [(1, 1), (3, 1), (6, 4), (2, 500), (10**5, 10**5)])
def test_estimated_noise_matches_the_f_distribution(count, dof, level):
    x = quantile(1.0, count, level, noise_dof=dof)
    law = stats.f(count, dof)
    below = law.cdf(x / count) if level < 0.5 else 1 - law.sf(x / count)
    assert abs(below - level) < 1e-10 * min(1, 10 * level)


@pytest.mark.parametrize("level", [0, 1, -0.1, np.nan])
def test_a_level_that_is_no_probability_is_refused(level):
    with pytest.raises(ValueError, match="level"):
        quantile(1.0, 1, level)


@pytest.mark.parametrize("level", [1e-3, 0.5, 0.95, 0.9999])
def test_estimated_noise_matches_a_mixture_over_the_noise_level(level):
    rng = np.random.default_rng(0)
    for _ in range(40):
        dof, count = np.rint(10 ** rng.uniform(0, [6, 7]))
        small = min(0.5, 10 ** rng.uniform(-2, 2) / count)
        x = quantile([1, small], [2, count], level, noise_dof=dof)
        # The first term is exponential, so P(N > s) needs only the law of the second.
        rest, noise = stats.chi2(count, scale=small), stats.chi2(dof, scale=x / dof)
        tilted = stats.chi2(count, scale=small / (1 - small))

        probabilities = np.r_[np.geomspace(1e-13, 0.5, 30), 1 - np.geomspace(0.2, 1e-13, 30)]
        edges = np.unique(np.r_[noise.ppf(probabilities), rest.ppf(probabilities)])
        edges = np.union1d(edges, np.geomspace(edges[0], edges[-1], 300))
        nodes, weights = np.polynomial.legendre.leggauss(20)
        s = edges[:-1, None] + np.diff(edges)[:, None] * (nodes + 1) / 2
        above = rest.sf(s) + np.exp(tilted.logcdf(s) - s / 2 - count / 2 * np.log1p(-small))
        mass = np.diff(edges) @ (noise.pdf(s) * above) @ weights / 2
        assert abs(1 - mass - level) < 1e-8


@pytest.mark.parametrize("level", [0.05, 0.5, 0.95, 0.99])
def test_the_cost_is_the_documented_few_calls(level):
    """Bisection would hide a wrong Newton step, and each call is a pass over the data."""
    costs = []
    for power, cutoff in itertools.product((2, 4), (1, 1e2, 1e4, 1e6)):
        weights, sizes = 1 / (1 + np.arange(1.0, 1001) ** power / cutoff), []

        def logdet(z, weights=weights, sizes=sizes):
            sizes.append(z.size)
            return special.log1p(np.outer(z, weights)).sum(axis=1)

        weighted_chi2_quantile(logdet, level, weights.sum())
        costs.append((len(sizes), sum(sizes)))
    calls, points = np.median(costs, axis=0)
    assert calls <= 5 and points <= 70
