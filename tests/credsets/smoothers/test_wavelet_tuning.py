"""How many levels the wavelet prior gets, and the ends of the search for its parameters."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import credsets as cs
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
