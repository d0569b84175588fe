import tracemalloc
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import integrate, optimize, stats

from credsets import sequence as sq
from credsets.sequence import simulation

METHODS = ["likelihood", "risk", "hierarchical"]


def two_scales(spectrum):
    f = np.zeros(spectrum.size)
    f[0], f[spectrum.size // 2 :] = 6, 1.7
    return f


CASES = {
    "power": (sq.brownian(400), lambda s: sq.power_truth(s, 0.5)),
    "zero": (sq.brownian(50), lambda s: np.zeros(s.size)),
    "huge": (sq.brownian(60), lambda s: np.full(s.size, 30.0)),
    "two scales": (sq.power(80, m=4), two_scales),
    "unsorted": (sq.product(14), lambda s: sq.power_truth(s, 0.5)),
}


def replay(name, count, method, **options):
    spectrum, truth = CASES[name]
    f, z = truth(spectrum), np.random.default_rng(1).normal(size=(count, spectrum.size))
    runs = sq.simulate(spectrum, f, method, replicates=count, noise=lambda *_: z, **options)
    return spectrum, f, f + z, runs


def criterion(spectrum, y, log_c, method):
    t = np.multiply.outer(np.exp(log_c), spectrum.eigenvalues)
    if method == "likelihood":
        return np.sum(np.log1p(t) + y**2 / (1 + t), axis=-1)
    return np.sum((t**2 - 1 + y**2) / (1 + t) ** 2, axis=-1)


def mean(spectrum, y, c):
    t = np.multiply.outer(c, spectrum.eigenvalues)
    return y * t / (1 + t)


@pytest.mark.parametrize("method", METHODS[:2])
@pytest.mark.parametrize("name", CASES)
def test_empirical_bayes_matches_a_fine_scan_of_the_criterion(name, method):
    spectrum, f, data, runs = replay(name, 20, method)
    scan = np.linspace(*np.log(spectrum.bounds), 1500)
    for k, y in enumerate(data):
        c = runs.scale[k]
        assert spectrum.bounds[0] <= c <= spectrum.bounds[1]
        near = np.clip(np.log(c) + np.array([-1e-4, 1e-4]), scan[0], scan[-1])
        best = criterion(spectrum, y, np.append(scan, near), method).min()
        assert criterion(spectrum, y, np.log(c), method) <= best + 1e-10
        assert_allclose(runs.loss[k], np.sum((mean(spectrum, y, c) - f) ** 2), rtol=1e-8)
    assert_allclose(runs.radius, spectrum.radius(runs.scale), rtol=1e-7)
    assert_allclose(runs.posterior_variance, spectrum.posterior_variance(runs.scale), rtol=1e-9)


@pytest.mark.parametrize(("kappa", "lam", "r"), [(1, 1, 1), (0.1, 0.01, 2)])
@pytest.mark.parametrize("name", CASES)
def test_hierarchical_bayes_matches_brute_force_quadrature(name, kappa, lam, r):
    options = {"kappa": kappa, "lam": lam, "r": r, "scale_level": 0.9, "inflation": 1.5}
    spectrum, f, data, runs = replay(name, 3, "hierarchical", **options)
    ends = np.log(spectrum.bounds)
    t = ends[1] - np.ptp(ends) * np.linspace(1, 0, 6001) ** 3  # finest where "huge" piles up
    for k, y in enumerate(data):
        log_prior = stats.gamma.logpdf(np.exp(-r * t), kappa, scale=1 / lam) - r * t
        log_density = log_prior - criterion(spectrum, y, t, "likelihood") / 2
        density = np.exp(log_density - log_density.max())
        density /= integrate.simpson(density, x=t)
        cdf = integrate.cumulative_simpson(density, x=t, initial=0)
        found = np.log([runs.scale_low[k], runs.scale[k], runs.scale_high[k]])
        assert_allclose(np.interp(found, t, cdf), [0.05, 0.5, 0.95], atol=1e-4)
        peak = runs.posterior.log_scale_density(runs.scale)[k]
        assert_allclose(peak, np.interp(found[1], t, density), rtol=1e-3)
        risk = np.sum((mean(spectrum, y, np.exp(t)) - f) ** 2, axis=1)
        risk += spectrum.posterior_variance(np.exp(t))
        assert_allclose(runs.posterior_risk[k], integrate.simpson(risk * density, x=t), rtol=1e-6)

    c = np.geomspace(runs.scale_low[-1], runs.scale_high[-1], 120)
    centres, radii = mean(spectrum, data[-1], c), spectrum.radius(c)
    least = np.min(np.linalg.norm(centres - f, axis=1) / radii)
    assert_allclose(runs.least_inflation[-1], least, rtol=1e-3)
    widths = np.linalg.norm(centres[:, None] - centres, axis=2) + 1.5 * np.add.outer(radii, radii)
    assert_allclose(runs.diameter[-1], widths.max(), rtol=1e-3)


def test_two_narrow_distant_modes_get_the_masses_of_laplaces_approximation():
    spectrum = sq.Spectrum(np.array([1e6, 1e-6]), np.array([1e6, 1e6]), np.ones(2), 10**6, 2)

    def modes(f):
        def energy(t):
            return spectrum.logdet(np.exp(t)) / 2 + spectrum.d1(np.exp(t), f, "likelihood") / 2

        fits = [optimize.minimize_scalar(energy, bounds=b) for b in [(-15, -5), (10, 20)]]
        bends = [energy(m.x + 0.01) - 2 * m.fun + energy(m.x - 0.01) for m in fits]
        return np.array([m.fun + np.log(bend) / 2 for m, bend in zip(fits, bends, strict=True)])

    f = [3, optimize.brentq(lambda a: np.diff(modes([3, a]))[0] - 1, 5, 10, xtol=1e-14)]
    options = {"bounds": (1e-8, 1e10), "noise_sd": 0, "kappa": 0, "lam": 0, "replicates": 2}
    runs = sq.simulate(spectrum, f, "hierarchical", **options)
    assert_allclose(runs.posterior.cdf(1.0), 1 / (1 + np.exp(-1)), atol=1e-3)
    for p in (1e-6, 0.3, 0.72, 0.74, 0.999):
        assert_allclose(runs.posterior.cdf(runs.posterior.quantile(p)), p, atol=1e-10)


@pytest.mark.parametrize("name", ["power", "zero", "huge"])
def test_quantiles_of_the_scale_invert_its_distribution_far_into_both_tails(name):
    posterior = replay(name, 50, "hierarchical")[-1].posterior
    for p in (1e-11, 1e-6, 0.025, 0.5, 1 - 1e-6, 1 - 1e-9):
        assert_allclose(posterior.cdf(posterior.quantile(p)), p, rtol=1e-10, atol=1e-11)


def normal(rng, shape):
    return rng.standard_normal(shape)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("smooth", "sd"), [(False, 1.0), (True, 1.0), (True, 1.1)])
def test_compressed_draws_have_the_law_of_full_ones(method, smooth, sd):
    full, short = (
        sq.simulate(s, sq.power_truth(s, 0.2), method, replicates=2100, noise_sd=sd, **options)
        for s, options in [
            (sq.brownian(3000), {"noise": normal, "rng": 0}),
            (sq.brownian(3000, smooth=smooth), {"rng": 1}),
        ]
    )
    for name in ("scale", "loss", "least_inflation", "diameter"):
        assert stats.ks_2samp(getattr(full, name), getattr(short, name), method="asymp")[1] > 1e-4


def test_one_seed_gives_every_method_the_same_data():
    spectrum, pinch = sq.brownian(100), (1.0, 1.0 + 1e-6)
    losses = [
        sq.simulate(spectrum, 0.3, m, replicates=5, rng=3, bounds=pinch).loss for m in METHODS
    ]
    assert_allclose(losses[1:], losses[:2], rtol=1e-5)


def test_memory_stays_far_below_that_of_the_data():
    spectrum, count = sq.brownian(20_000), 500
    tracemalloc.start()
    sq.simulate(spectrum, 0.1, replicates=count, rng=0, noise=normal)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * count * spectrum.size / 4


@pytest.mark.parametrize(
    "option",
    [
        {"method": "gcv"},
        {"level": 95},
        {"scale_level": 1},
        {"inflation": 0},
        {"replicates": 0},
        {"bounds": (2, 1)},
    ],
)
def test_a_bad_option_is_named(option):
    with pytest.raises(ValueError, match=next(iter(option))):
        sq.simulate(sq.brownian(10), 0.0, **option)


def test_progress_shows_only_when_the_run_is_long(capsys, monkeypatch):
    # Running the chapters sets TQDM_DISABLE for the whole test run.
    monkeypatch.setattr(simulation, "tqdm", partial(simulation.tqdm, disable=False))
    simulation.simulate(sq.brownian(10), 0.0, replicates=7, rng=0)
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(simulation, "_QUIET_SECONDS", 0)
    simulation.simulate(sq.brownian(10), 0.0, replicates=7, rng=0)
    assert "/7" in capsys.readouterr().err


@pytest.mark.parametrize("method", METHODS[:2])
def test_the_ball_is_measured_as_its_centre_and_radius_say(method):
    spectrum, f, data, runs = replay("power", 20, method, level=0.6, inflation=0.9)
    distance = np.linalg.norm(mean(spectrum, data, runs.scale) - f, axis=1)
    radius = spectrum.radius(runs.scale, 0.6)
    assert_allclose(runs.least_inflation, distance / radius, rtol=1e-7)
    assert 0 < runs.covered.sum() < 20
    assert np.array_equal(runs.covered, distance < 0.9 * radius)
    assert_allclose(runs.diameter, 1.8 * radius, rtol=1e-7)
    variance = spectrum.posterior_variance(runs.scale)
    assert_allclose(runs.posterior_risk, distance**2 + variance, rtol=1e-8)
    assert_allclose([runs.scale_low, runs.scale_high], [runs.scale] * 2)


@pytest.mark.parametrize("inflation", [0.05, 0.9])
@pytest.mark.parametrize("name", ["power", "zero"])
def test_the_union_of_balls_matches_a_search_over_pairs(name, inflation):
    # Thin balls make the distance between their centres count.
    spectrum, f, data, runs = replay(name, 2, "hierarchical", inflation=inflation)
    for k, y in enumerate(data):
        c = np.geomspace(runs.scale_low[k], runs.scale_high[k], 50)
        centres, radii = mean(spectrum, y, c), inflation * spectrum.radius(c)
        widths = np.linalg.norm(centres[:, None] - centres, axis=2) + np.add.outer(radii, radii)
        assert_allclose(runs.diameter[k], widths.max(), rtol=1e-4)
        assert runs.covered[k] == np.any(np.linalg.norm(centres - f, axis=1) < radii)


@pytest.mark.parametrize("method", METHODS[:2])
def test_a_scale_at_a_bound_equals_it_exactly(method):
    options = {"bounds": (0.3, 70.0), "noise_sd": 0, "replicates": 1}
    scales = [sq.simulate(sq.brownian(20), f, method, **options).scale[0] for f in (0, 1e3)]
    assert scales == [0.3, 70.0]


def test_noise_sd_multiplies_the_noise_that_is_given():
    spectrum, z = sq.product(4), np.random.default_rng(0).normal(size=(5, 16))
    runs = sq.simulate(spectrum, 1.0, replicates=5, noise=lambda *_: z, noise_sd=3)
    assert_allclose(runs.loss, np.sum((mean(spectrum, 1 + 3 * z, runs.scale) - 1) ** 2, axis=1))


def test_the_default_is_a_thousand_runs_under_a_unit_exponential_hyperprior():
    prior = sq.brownian(30)
    run = partial(sq.simulate, prior, sq.power_truth(prior, 1), "hierarchical", rng=0)
    assert_allclose(run().loss, run(replicates=1000, kappa=1, lam=1, r=1).loss, rtol=0)
