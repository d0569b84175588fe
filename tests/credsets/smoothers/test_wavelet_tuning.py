"""How many levels the wavelet prior gets, and the ends of the search for its parameters."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import credsets as cs
from credsets.smoothers.wavelets.basis import Basis
from credsets.smoothers.wavelets.tuning import FIRST_LEVELS, IDLE


@pytest.mark.parametrize("regularity", [0.5, 1.25])
@pytest.mark.parametrize("extra", [0, 1, 4])
@pytest.mark.parametrize("margin", [0.9, 1.1])
def test_levels_stop_where_the_sequence_models_shrinkage_is_idle(margin, extra, regularity):
    """On an even design the data move a coefficient about n c mu_j / noise_sd² of the way."""
    j = FIRST_LEVELS + extra
    n, mu = 2 ** (FIRST_LEVELS + 5), 2.0 ** (-j * (2 * regularity + 1)) / j
    scale = margin * IDLE * 0.3**2 / (n * mu)
    fit = cs.wavelet_posterior(
        range(n), np.zeros(n), noise_sd=0.3, scale=scale, regularity=regularity, wavelet="haar"
    )
    assert fit.levels == j + (margin > 1)


@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
@pytest.mark.parametrize("regularity", [None, 3])
def test_exact_data_are_reproduced_with_a_small_positive_noise_level(regularity, unit):
    x = np.linspace(0, 1, 100)
    y = unit * np.sin(5 * x)
    fit = cs.wavelet_posterior(x, y, regularity=regularity)
    assert_allclose(100 * fit.scale / fit.noise_sd**2, 1e12, rtol=0.01)
    assert_allclose(fit.mean, y, atol=1e-3 * unit)
    assert 0 < fit.noise_sd < 1e-3 * unit


@pytest.mark.parametrize(("wavelet", "moments"), [("haar", 1), ("db2", 2), ("sym3", 3), ("db6", 6)])
def test_a_smooth_curve_gets_the_vanishing_moments_or_four_at_most(wavelet, moments):
    t = np.linspace(0, 1, 128)
    # Only the coarsest functions are present, so the likelihood rises with the regularity.
    basis = Basis(wavelet, 1)
    values = basis.evaluate(t, basis.labels(t))
    y = values @ np.random.default_rng(0).normal(size=values.shape[1])
    fit = cs.wavelet_posterior(t, y, noise_sd=1e-3, wavelet=wavelet, levels=5)
    assert fit.regularity == pytest.approx(min(moments, 4))


def test_white_noise_taken_for_a_curve_gets_the_least_regularity():
    y = np.random.default_rng(0).normal(size=100)
    assert cs.wavelet_posterior(range(100), y, noise_sd=0.01).regularity == pytest.approx(0.25)


@pytest.mark.parametrize("n", [100, 300])
def test_a_vast_scale_adds_levels_until_there_are_two_to_four_functions_to_a_gap(n):
    fit = cs.wavelet_posterior(range(n), np.zeros(n), noise_sd=1, scale=1e6, regularity=0.25)
    assert 2 <= 2**fit.levels / (n - 1) < 4


def test_two_distinct_points_give_the_line_through_their_means_and_students_intervals():
    x, y = [1, 1, 1, 3, 3], np.array([1, 2, 6, 7, 9.0])
    fit, new = cs.wavelet_posterior(x, y), np.array([0, 1, 2.5, 3, 8])
    left, right, variance = (3 - new) / 2, (new - 1) / 2, (14 + 2) / 3
    sd = np.sqrt(variance * (left**2 / 3 + right**2 / 2))
    band = fit.predict(new).interval()
    assert_allclose(
        [band.low, band.high], stats.t(3, 3 * left + 8 * right, sd).interval(0.95), 1e-4
    )


def test_a_noisy_line_keeps_the_six_levels_that_the_guide_starts_from():
    x = np.linspace(0, 1, 500)
    y = 2 * x + np.random.default_rng(0).normal(size=500)
    assert cs.wavelet_posterior(x, y, regularity=2).levels == 6
