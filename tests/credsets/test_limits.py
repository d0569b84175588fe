"""Limits that the reference pages state, approached from both sides."""

from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose

import credsets as cs

X, Y = np.arange(5.0), np.array([1, 3, 2, 5, 4]) / 5


@pytest.mark.parametrize("smooth", [cs.fit, cs.wavelet_posterior])
def test_the_least_size_of_y_is_served_and_the_error_states_it(smooth):
    assert_allclose(smooth(X, 1.01e-60 * Y).mean / 1.01e-60, smooth(X, Y).mean, rtol=1e-6)
    with pytest.raises(ValueError, match="y is below 1e-60"):
        smooth(X, 0.99e-60 * Y)


@pytest.mark.parametrize("noise_sd", [0.01, 30])
def test_a_wavelet_scale_is_limited_relative_to_the_noise(noise_sd):
    most = 1e12 * noise_sd**2 / len(X)
    fit = cs.wavelet_posterior(X, Y, noise_sd=noise_sd, scale=0.99 * most, regularity=1, levels=4)
    assert_allclose([fit.mean, fit.sd / noise_sd], [Y, np.ones(5)], rtol=1e-2)  # it interpolates
    with pytest.raises(ValueError, match="scale must be"):
        cs.wavelet_posterior(X, Y, noise_sd=noise_sd, scale=1.01 * most)


def test_wavelets_predict_up_to_ten_thousand_ranges_away():
    fit, reach = cs.wavelet_posterior(X, 2 - 3 * X), 10_000 * np.ptp(X)
    furthest = np.array([X[0] - reach, X[-1] + reach])
    assert_allclose(fit.predict(furthest).mean, 2 - 3 * furthest)
    for beyond in furthest + np.array([-0.1, 0.1]):
        with pytest.raises(ValueError, match="over 10000 times the range"):
            fit.predict(beyond)


def test_a_grid_longer_than_a_block_of_predictions_is_served():
    x = np.arange(2**20 + 2**18)
    fit = cs.fit(x, np.sin(x / 1e5), prior=cs.Laplacian("neumann"), noise_sd=1, scale=1)
    assert_allclose(fit.predict(x[[7, 10**6]]).mean, fit.mean[[7, 10**6]], atol=1e-9)


@pytest.mark.parametrize(
    ("prior", "inside", "outside", "cause"),
    [
        (cs.IntegratedBrownianMotion(), 1.01e-60, 0.99e-60, "spans less than 1e-60"),
        (cs.FoldedBrownianMotion(3), 2.02e-20, 1.98e-20, "beyond double precision"),
    ],
)
def test_the_least_span_of_x_is_served(prior, inside, outside, cause):
    x = np.linspace(0, 1, 12)
    smooth = partial(cs.fit, y=np.sin(9 * x), prior=prior, noise_sd=0.1)
    assert_allclose(smooth(inside * x).mean, smooth(x).mean, atol=1e-5)
    with pytest.raises(ValueError, match=cause):
        smooth(outside * x)


def test_the_largest_lepski_constant_keeps_the_widest_window():
    fit = cs.lepski(X, Y, constant=9999.5)
    assert (fit.bandwidth >= np.ptp(X)).all()
    with pytest.raises(ValueError, match="constant must be"):
        cs.lepski(X, Y, constant=10_000.5)


def test_noise_levels_equal_up_to_rounding_keep_a_grid_from_the_dense_limit():
    x, noise = np.arange(5000), np.tile([0.3, 0.1 + 0.2], 2500)
    fit = cs.fit(x, np.full(5000, 3.0), prior=cs.Laplacian("neumann"), noise_sd=noise, scale=1)
    assert_allclose(fit.mean, 3)
