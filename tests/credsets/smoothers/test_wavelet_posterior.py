import dataclasses

import numpy as np
import pandas as pd
import pytest
import pywt
from numpy.testing import assert_allclose
from scipy import stats

import credsets as cs
from credsets.smoothers.wavelets.basis import TABLE_LEVEL, WAVELETS, tabulate


def function(wavelet, which, u):
    values = tabulate(wavelet)[which, :-1].T.ravel()
    steps = u * 2**TABLE_LEVEL
    steps = np.floor(steps) if wavelet == "haar" else steps
    return np.interp(steps, np.arange(len(values) + 1), np.r_[values, 0], left=0, right=0)


def prior_covariance(t, wavelet, regularity, levels):
    """The series of the docstring, written out over every translate that could matter."""
    total = 0
    for which, j in [(0, 0), *((1, j) for j in range(levels))]:
        k = np.unique(np.floor(2**j * t)[:, None] - np.arange(-2, 25))
        values = 2 ** (j / 2) * function(wavelet, which, 2**j * t[:, None] - k)
        total = total + values @ values.T * 2.0 ** (-j * (2 * regularity + 1)) / max(j, 1)
    return total


def kriging(t, y, noise, covariance):
    """Universal kriging with a flat line, from the rows that have a y to all of them."""
    seen, line = ~np.isnan(y), np.column_stack([np.ones(len(t)), t])
    marginal = covariance[np.ix_(seen, seen)] + np.diag(noise[seen] ** 2)
    system = np.block([[marginal, line[seen]], [line[seen].T, np.zeros((2, 2))]])
    cross = np.vstack([covariance[seen], line.T])
    solved = np.linalg.solve(system, cross)
    return solved[:-2].T @ y[seen], covariance - cross.T @ solved


def untidy(n, rng):
    """Unsorted, tied and clustered points with a gap, missing rows and unequal noise."""
    t = np.r_[0, 1, rng.beta(0.5, 2, n - 2).round(3)]
    noise = rng.uniform(0.05, 0.3, n)
    y = np.exp(t) + abs(t - 0.3) ** 0.5 + noise * rng.normal(size=n)
    y[2:][(abs(t[2:] - 0.55) < 0.1) | (rng.random(n - 2) < 0.05)] = np.nan
    return t, y, noise


@pytest.mark.parametrize("wavelet", WAVELETS[1:])
def test_tables_satisfy_the_two_scale_relations(wavelet):
    """The guide promises exact values at the multiples of 2**-12, so odd ones are tried too."""
    u, filters = np.r_[np.arange(20), np.arange(0, 20 * 2**12, 61) / 2**12], pywt.Wavelet(wavelet)
    for which, taps in enumerate([filters.rec_lo, filters.rec_hi]):
        refined = sum(tap * function(wavelet, 0, 2 * u - k) for k, tap in enumerate(taps))
        assert_allclose(function(wavelet, which, u), np.sqrt(2) * refined, atol=1e-9)
    assert_allclose(tabulate(wavelet)[0].sum(axis=1)[:-1], 1, atol=1e-9)


def test_db2_at_the_integers_is_daubechies_closed_form():
    assert_allclose(function("db2", 0, np.array([1, 2])), [(1 + 3**0.5) / 2, (1 - 3**0.5) / 2])


@pytest.mark.parametrize("wavelet", ["haar", "db2", "sym2", "sym4", "db10"])
@pytest.mark.parametrize(("n", "levels"), [(2, 1), (9, 3), (400, 11), (25, 40)])
def test_moments_match_dense_kriging(wavelet, n, levels):
    t, y, noise = untidy(n, np.random.default_rng(n))
    new = np.array([-3.3, -0.01, 0.123456, 0.55, 1.2, 0.55])
    options = {"regularity": 0.6, "scale": 2.0, "wavelet": wavelet, "levels": levels}
    fit = cs.wavelet_posterior(t, y, noise_sd=noise, **options)
    both = np.r_[t, new]
    prior = 2 * prior_covariance(both, wavelet, 0.6, levels)
    mean, covariance = kriging(both, np.r_[y, new * np.nan], np.r_[noise, new], prior)
    curve = fit.predict(new)
    assert_allclose(np.r_[fit.mean, curve.mean], mean, atol=1e-8)
    assert_allclose(np.r_[fit.sd, curve.sd], np.sqrt(covariance.diagonal()), rtol=1e-7)


def test_draws_have_the_dense_covariance():
    t, y, noise = untidy(300, np.random.default_rng(0))
    fit, count = cs.wavelet_posterior(t, y, noise_sd=noise, regularity=0.5), 4000
    prior = fit.scale * prior_covariance(t, "sym4", 0.5, fit.levels)
    mean, covariance = kriging(t, y, noise, prior)
    draws = (fit.sample(count, rng=1) - mean) / fit.sd
    # An entry has a standard error of at most sqrt(2 / count).
    correlation = covariance / np.outer(fit.sd, fit.sd)
    assert_allclose(draws.T @ draws / count, correlation, atol=6 * np.sqrt(2 / count))


def test_draws_at_new_points_fill_students_interval():
    fit = cs.wavelet_posterior(range(7), [1, 3, 2, 5, 4, 4, 7])
    band, draws = fit.predict([-1, 2.5]).interval(0.9), fit.sample(40000, x_new=[-1, 2.5], rng=0)
    assert_allclose(((band.low < draws) & (draws < band.high)).mean(axis=0), 0.9, atol=0.0075)


def test_with_an_estimated_noise_level_the_dense_distance_of_a_draw_is_fishers():
    """That takes one noise level for each curve, shared by all its points."""
    t, y = np.linspace(0, 1, 7), np.array([1, 3, 2, 5, 4, 4, 7.0])
    fit = cs.wavelet_posterior(t, y, regularity=0.5)
    new = np.array([-0.5, 1.5, 4])
    both = np.r_[t, new]
    prior = fit.scale * prior_covariance(both, "sym4", 0.5, fit.levels)
    mean, covariance = kriging(both, np.r_[y, new * np.nan], np.full(10, fit.noise_sd), prior)
    errors = fit.sample(20000, x_new=both, rng=0) - mean
    # If the scale is negligible the draws are lines, so only two directions are sure to vary.
    values, vectors = np.linalg.eigh(covariance)
    distances = np.mean((errors @ vectors[:, -2:]) ** 2 / values[-2:], axis=1)
    assert stats.kstest(distances, stats.f(2, 5).cdf).pvalue > 1e-4
    assert fit.sample().shape == (1, 7)


@pytest.mark.parametrize("noise_sd", [None, 0.2])
@pytest.mark.parametrize("frequency", [0, 8, 70])
def test_parameters_maximise_the_dense_restricted_likelihood(noise_sd, frequency):
    rng, n = np.random.default_rng(frequency), 150
    t = np.r_[0, 1, rng.random(n - 2).round(3)]
    y = np.sin(frequency * t) + 0.2 * rng.normal(size=n)
    fit = cs.wavelet_posterior(t, y, noise_sd=noise_sd)
    contrasts = np.linalg.svd(np.column_stack([np.ones(n), t]))[0][:, 2:]

    def deviances(regularity, ratios):
        prior = contrasts.T @ prior_covariance(t, "sym4", regularity, fit.levels) @ contrasts
        values, vectors = np.linalg.eigh(prior)
        spread = 1 + np.outer(ratios, values.clip(0))
        squares = (1 / spread) @ (y @ contrasts @ vectors) ** 2
        misfit = squares / noise_sd**2 if noise_sd else (n - 3) * np.log(squares)
        return np.log(spread).sum(axis=1) + misfit, squares

    (chosen,), (squares,) = deviances(fit.regularity, [fit.scale / fit.noise_sd**2])
    ratios = np.geomspace(1e-6, 1e9, 200)
    assert chosen < min(deviances(r, ratios)[0].min() for r in np.arange(1, 17) / 4) + 0.05
    assert_allclose(fit.noise_sd, noise_sd or np.sqrt(squares / (n - 2)), rtol=1e-6)


@pytest.mark.parametrize("noise_sd", [None, 0.5])
@pytest.mark.parametrize(("level", "slope"), [(0, 0), (7.3, 0), (1e9, -2.5)])
def test_a_line_is_reproduced(level, slope, noise_sd):
    x = np.random.default_rng(0).integers(0, 500, 37)
    fit = cs.wavelet_posterior(x, level + slope * x, noise_sd=noise_sd)
    new = np.array([-100, 0, 250.5, 700])
    assert_allclose(fit.predict(new).mean, level + slope * new, rtol=1e-13, atol=1e-12)


def test_intervals_cover_a_non_periodic_truth_at_both_ends():
    rng, x = np.random.default_rng(0), np.linspace(0, 1, 200)
    truth = np.exp(3 * x)
    fits = [cs.wavelet_posterior(x, truth + 0.3 * rng.normal(size=200)) for _ in range(60)]
    errors = np.array([((fit.mean - truth) / fit.sd)[[0, -1]] for fit in fits])
    assert (np.mean(abs(errors) < 1.96, axis=0) >= 0.8).all()
    assert max(fit.sd.max() for fit in fits) < 0.3


def test_detail_that_the_first_levels_cannot_see_is_found():
    x = np.linspace(0, 1, 1000)
    truth = np.sin(600 * x)
    fit = cs.wavelet_posterior(x, truth + np.random.default_rng(0).normal(0, 0.1, 1000))
    assert np.std(fit.mean - truth) < 0.15


@pytest.mark.parametrize("stretch", [lambda u: np.exp(12 * u), lambda u: u + 1000 * (u > 0.5)])
def test_a_crowded_design_is_resolved(stretch):
    rng = np.random.default_rng(0)
    u = rng.random(300)
    truth = np.sin(9 * u)
    fit = cs.wavelet_posterior(stretch(u), truth + rng.normal(0, 0.1, 300))
    assert np.std(fit.mean - truth) < 0.1


def test_few_noisy_points_are_not_interpolated():
    rng = np.random.default_rng(0)
    assert min(cs.wavelet_posterior(range(8), rng.normal(size=8)).noise_sd for _ in range(50)) > 0.1


def test_dates_units_and_row_order_change_nothing():
    rng = np.random.default_rng(0)
    days = rng.choice(2000, 150)
    y, order = np.sin(days / 200) + rng.normal(0, 0.2, 150), rng.permutation(150)
    plain = cs.wavelet_posterior(days, y)
    dates = pd.Timestamp("1990-01-01") + pd.to_timedelta(days[order], "D")
    other = cs.wavelet_posterior(dates, 1e-20 * (y[order] + 1000))
    assert_allclose(1e20 * other.predict(dates).mean - 1000, plain.mean[order], atol=1e-6)
    assert_allclose(1e20 * other.sd, plain.sd[order], rtol=1e-5)


def test_the_result_is_frozen():
    fit = cs.wavelet_posterior(range(5), [1, 3, 2, 5, 4])
    with pytest.raises(dataclasses.FrozenInstanceError):
        fit.scale = 1
    with pytest.raises(ValueError, match="read-only"):
        fit.mean[0] = 0


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"x": [1] * 5}, "2 or more distinct"),
        ({"y": [1, 2, 4, None, None]}, "at least 4"),
        ({"x": [0, 1, 2, 3, 1e9], "y": [1, 3, 2, 5, None]}, "range of the data"),
        ({"wavelet": "bior2.2"}, "wavelet must be"),
        ({"levels": 41}, "at most 40"),
        ({"regularity": 0}, "regularity must be above"),
        ({"scale": 1}, "needs noise_sd"),
        ({"scale": 1e15, "noise_sd": 1}, "scale must be"),
        ({"noise_sd": 1e-9}, "too small"),
        ({"y": 1e-170 * np.array([1, 3, 2, 5, 4])}, "rescale"),
        ({"x": range(200), "y": np.sin(np.arange(200) / 2), "regularity": 4}, "too high"),
        ({"x": range(200), "y": np.sin(np.arange(200) / 9), "regularity": 4}, "too high"),
        ({"regularity": 5}, "at most 4"),
        ({"x": np.r_[-1e20, :200], "y": np.sin(np.arange(201) / 9)}, "distant groups"),
    ],
)
def test_errors_name_the_cause(change, cause):
    with pytest.raises(ValueError, match=cause):
        cs.wavelet_posterior(**{"x": range(5), "y": [1, 3, 2, 5, 4], **change})
