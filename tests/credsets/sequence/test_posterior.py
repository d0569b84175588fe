import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats

from credsets.sequence import ScalePosteriors
from credsets.sequence.curves import Curves, knots

SHAPES = np.array([2.0, 5.0, 40.0, 3000.0])


def gamma_posteriors(shapes):
    t = knots((1e-9, 1e5), step=0.125)
    return ScalePosteriors.from_energy(Curves(t, np.exp(t) - np.outer(shapes, t)))


@pytest.mark.parametrize("p", [1e-3, 0.3, 0.5, 0.99])
def test_joined_batches_match_the_gamma_distribution(p):
    batches = [gamma_posteriors(part) for part in np.split(SHAPES, [1, 3])]
    posterior, law = ScalePosteriors.concatenate(batches), stats.gamma(SHAPES)
    c = law.ppf(p)
    # Shape 2 spreads one rule over 16 units of log c, and its 64 nodes resolve that less finely.
    tolerance = np.where(SHAPES == 2, 1e-7, 1e-9)
    assert np.all(np.abs(posterior.cdf(c) - p) < tolerance / 10)
    assert np.all(np.abs(posterior.log_scale_density(c) - c * law.pdf(c)) < tolerance)
    assert_allclose(posterior.quantile(p), c, rtol=1e-7)


def test_expectations_match_the_moments_of_the_gamma_distribution():
    posterior = gamma_posteriors(SHAPES)
    assert_allclose(posterior.expect(lambda c: c), SHAPES, rtol=1e-8)
    assert_allclose(posterior.expect(np.log), special.digamma(SHAPES), rtol=1e-8)


@pytest.mark.parametrize("p", [1e-3, 0.3, 0.999])
def test_bounds_cut_the_posterior_to_a_truncated_normal(p):
    t, centres = knots(np.exp([-1, 2]), step=0.125), np.array([-4.0, 0.3, 3.0])
    posterior = ScalePosteriors.from_energy(Curves(t, (t - centres[:, None]) ** 2 / 2))
    law = stats.truncnorm(-1 - centres, 2 - centres, loc=centres)
    assert_allclose(np.log(posterior.quantile(p)), law.ppf(p), rtol=0, atol=1e-9)
    for outside, below in [(np.exp(-1.01), 0), (np.exp(2.01), 1)]:
        assert_allclose(posterior.cdf(outside), below, rtol=0, atol=1e-12)
        assert not posterior.log_scale_density(outside).any()


@pytest.mark.parametrize("p", [1e-4, 0.1, 0.5, 0.9])
def test_two_modes_match_a_mixture_of_normals(p):
    t, shares = knots(np.exp([-12, 12]), step=0.02), np.array([0.2, 1e-3, 0.8])
    left, right = stats.norm(-2, 1), stats.norm(3, 0.7)
    density = np.outer(shares, left.pdf(t)) + np.outer(1 - shares, right.pdf(t))
    posterior = ScalePosteriors.from_energy(Curves(t, -np.log(density)))
    found = np.log(posterior.quantile(p))
    assert_allclose(shares * left.cdf(found) + (1 - shares) * right.cdf(found), p, atol=1e-9)
    assert_allclose(posterior.expect(np.log), 3 - 5 * shares, rtol=1e-8)
