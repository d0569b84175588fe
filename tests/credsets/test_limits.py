"""Limits that the reference pages state, approached from both sides."""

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
