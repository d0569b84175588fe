import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import credsets as cs
from credsets.sequence.spectrum import _centred_chi2

sq = cs.sequence


@pytest.mark.parametrize("c", [0.01, 1.0, 300.0])
def test_decompositions_match_dense_algebra(c):
    n, rng = 12, np.random.default_rng(0)
    values, errors = rng.normal(size=(2, n))
    f, z, spectrum = sq.sine_transform(values), sq.sine_transform(errors), sq.brownian(n)
    sigma = np.eye(n) + c * np.minimum.outer(cs.grid(n), cs.grid(n))
    inverse, y = np.linalg.inv(sigma), values + errors
    smoother, logdet = np.eye(n) - inverse, np.linalg.slogdet(sigma).logabsdet
    for method, power in [("likelihood", inverse), ("risk", inverse @ inverse)]:
        assert_allclose(spectrum.d1(c, f, method), values @ power @ values)
        assert_allclose(spectrum.r1(c, f, z, method), 2 * values @ power @ errors)
        centred = errors @ power @ errors - np.trace(power) - (errors @ errors - n)
        assert_allclose(spectrum.r2(c, z, method), centred)
    likelihood = logdet + y @ inverse @ y
    risk = np.sum(smoother**2) - np.sum(inverse**2) + np.sum((inverse @ y) ** 2)
    assert_allclose(spectrum.criterion(c, f, z, "likelihood"), likelihood - errors @ errors)
    assert_allclose(spectrum.criterion(c, f, z, "risk"), risk - errors @ errors + n)
    assert_allclose(spectrum.r3(c, f, z), -2 * values @ inverse @ smoother @ errors)
    assert_allclose(spectrum.loss(c, f, z), np.sum((smoother @ y - values) ** 2))
    assert_allclose(spectrum.posterior_norm(c, z), errors @ smoother @ errors)


@pytest.mark.parametrize("method", ["likelihood", "risk"])
@pytest.mark.parametrize("c", [0.3, 20.0])
def test_ideal_scale_is_c_for_a_truth_with_the_prior_variances(method, c):
    # With f_j^2 = c lambda_j, every term of D is least at c.
    spectrum = sq.brownian(1e6, smooth=True)
    assert_allclose(spectrum.ideal_scale(np.sqrt(c * spectrum.eigenvalues), method), c, rtol=1e-4)


def test_ideal_scale_stops_at_the_nearer_bound():
    spectrum = sq.brownian(100)
    f = np.sqrt(spectrum.eigenvalues)
    assert_allclose(spectrum.ideal_scale(f, "risk", bounds=(2, 5)), 2, rtol=1e-4)
    assert_allclose(spectrum.ideal_scale(0, "risk"), np.log(100) / 100, rtol=1e-4)


def test_replicates_come_first_and_scales_last():
    spectrum, c = sq.power(9), np.arange(1.0, 7).reshape(2, 3)
    z = np.random.default_rng(0).normal(size=(4, 9))
    table = spectrum.loss(c, 1.5, z)
    assert table.shape == (4, 2, 3)
    assert_allclose(table[3, 1, 0], spectrum.loss(c[1, 0], np.full(9, 1.5), z[3]))


@pytest.mark.parametrize(
    ("family", "n"), [(sq.brownian, 10**5), (sq.power, 10**5), (sq.product, 400), (sq.radial, 400)]
)
def test_smooth_spectra_match_full_ones(family, n):
    full, smooth = family(n), family(n, smooth=True)
    c = np.geomspace(*full.bounds, 7)
    for method in ("likelihood", "risk"):
        fast, slow = (s.d(c, sq.power_truth(s, 0.7), method) for s in (smooth, full))
        assert_allclose(fast, slow, rtol=1e-12)
    assert_allclose(smooth.radius(c[3]), full.radius(c[3]), rtol=1e-10)


@pytest.mark.parametrize("n", [10**4, 10**12, 10**40])
@pytest.mark.parametrize("sd", [1.0, 1.2])
def test_grouped_noise_has_the_exact_mean_and_variance(n, sd):
    spectrum, count = sq.power(n, smooth=True), 1000
    c, f = float(n) ** -0.5, sq.power_truth(spectrum, 1.5)
    z = spectrum.noise(count, rng=0, sd=sd)
    b = c * spectrum.eigenvalues / (1 + c * spectrum.eigenvalues)
    w = spectrum.weights
    laws = [
        (spectrum.r4(c, z), (sd**2 - 1) * w @ b**2, 2 * sd**4 * w @ b**4),
        (spectrum.r3(c, f, z), 0, 4 * sd**2 * w @ (f * b / (1 + c * spectrum.eigenvalues)) ** 2),
    ]
    for draws, mean, variance in laws:
        assert abs(draws.mean() - mean) < 4.5 * np.sqrt(variance / count)
        assert abs(draws.var() / variance - 1) < 4.5 * np.sqrt(2.2 / count)


@pytest.mark.parametrize("count", [9e9, 2e10, 1e16])
def test_radius_of_very_many_equal_weights_matches_chi2(count):
    spectrum = sq.Spectrum(np.array([9.0]), np.array([count]), np.ones(1), int(count), 2)
    assert abs(stats.chi2.cdf(spectrum.radius(1.0) ** 2 / 0.9, count) - 0.95) < 1e-8


@pytest.mark.parametrize("count", [1e3, 1e10, 1e16, 1e30])
def test_noise_of_one_vast_group_has_the_mean_and_variance_of_chi2(count):
    spectrum = sq.Spectrum(np.array([9.0]), np.array([count]), np.ones(1), int(count), 2)
    standardised = spectrum.noise(4000, rng=0).square / np.sqrt(2 * count)
    assert abs(standardised.mean()) < 4.5 * np.sqrt(1 / 4000)
    assert abs(standardised.var() - 1) < 4.5 * np.sqrt(2 / 4000)


def test_misuse_is_named():
    smooth = sq.brownian(10**4, smooth=True)
    with pytest.raises(ValueError, match="smooth=True"):
        sq.brownian(1e12)
    with pytest.raises(ValueError, match="one for each entry"):
        smooth.d1(1.0, np.ones(10**4), "risk")
    with pytest.raises(ValueError, match="no single coordinates"):
        smooth.r4(1.0, np.ones_like(smooth.index))
    with pytest.raises(ValueError, match="negative"):
        smooth.logdet(-1.0)


def test_vast_chi2_draws_have_the_probabilities_of_the_normals_behind_them():
    # No sample could show a skewness of 2e-5, so each draw is held to its own quantile.
    dof = np.array([2e10, 1e12])
    draws = _centred_chi2(dof, 20, np.random.default_rng(0))
    z = np.random.default_rng(0).standard_normal((20, 2))
    assert_allclose(stats.chi2.cdf(dof + draws, dof), stats.norm.cdf(z), rtol=0, atol=1e-9)


@pytest.mark.parametrize("count", [1, 2, 5])
def test_noise_of_a_small_group_has_the_law_of_its_coordinates(count):
    spectrum = sq.Spectrum(np.array([9.0]), np.array([float(count)]), np.ones(1), count, 2)
    total, excess = np.squeeze(spectrum.noise(2000, rng=0, sd=3))
    assert stats.kstest(total, stats.norm(scale=3 * np.sqrt(count)).cdf).pvalue > 1e-4
    assert stats.kstest(excess + count, stats.chi2(count, scale=9).cdf).pvalue > 1e-4
    assert np.all(total**2 / count <= excess + count + 1e-12)  # Cauchy and Schwarz
