"""Each limit in the guide, from just inside and from just outside."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import credsets as cs

X, Y = np.arange(2.0, 7.0), np.array([1, 3, 2, 5, 4.0])
DISTANCE_TO_LINE = np.sqrt(np.polyfit(X, Y, 1, full=True)[1][0])
FIXED = {"noise_sd": 0.5, "scale": 1, "regularity": 1, "levels": 2}


@pytest.mark.parametrize(
    ("others", "name", "inside", "outside", "cause"),
    [
        (FIXED, "regularity", 4, 4.01, "at most 4"),
        (FIXED, "regularity", 0.01, 0, "regularity"),
        (FIXED, "levels", 40, 41, "at most 40"),
        (FIXED, "levels", 1, 0, "levels"),
        (FIXED, "scale", 0.99e12 * 0.5**2 / 5, 1.01e12 * 0.5**2 / 5, "scale"),
        (FIXED, "scale", 1e-20, 0, "scale"),
        ({}, "noise_sd", 1.01e-6 * DISTANCE_TO_LINE, 0.99e-6 * DISTANCE_TO_LINE, "too small"),
        ({}, "y", [1, 3, 2, 5, None], [1, 3, 2, None, None], "at least 4"),
    ],
)
def test_an_argument_is_accepted_up_to_its_limit(others, name, inside, outside, cause):
    arguments = {"x": X, "y": Y, **others}
    assert (cs.wavelet_posterior(**{**arguments, name: inside}).sd > 0).all()
    with pytest.raises(ValueError, match=cause):
        cs.wavelet_posterior(**{**arguments, name: outside})


@pytest.mark.parametrize(("end", "outwards"), [(2, -1), (6, 1)])
def test_predictions_reach_ten_thousand_ranges_from_either_end(end, outwards):
    fit, limit = cs.wavelet_posterior(X, 3 * X, **FIXED), end + outwards * 4e4
    assert_allclose(fit.predict([limit]).mean, 3 * limit)
    with pytest.raises(ValueError, match=r"x_new.*range of the data"):
        fit.predict([limit + outwards])


@pytest.mark.parametrize("level", [0.01, 0.999])
def test_a_given_noise_level_gives_normal_intervals_at_any_level_below_one(level):
    fit = cs.wavelet_posterior(X, Y, **FIXED)
    band = fit.interval(level)
    assert_allclose([band.low, band.high], stats.norm(fit.mean, fit.sd).interval(level))
    with pytest.raises(ValueError, match="level"):
        fit.interval(round(level))
