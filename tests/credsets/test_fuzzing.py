"""Random awkward problems, from no points up: a sound answer, or an error that says what lacks."""

import re

import numpy as np
import pytest

import credsets as cs
from credsets.inputs import read_data
from credsets.solvers.kalman import chain


def problem(rng, n):
    u, z = rng.random(n), rng.normal(size=n)
    designs = [u, np.arange(n) / max(n, 1), np.round(4 * u) / 4, 10 ** (-12 * u)]
    x = rng.choice([*designs, np.round(u) + 1e-9 * rng.random(n), np.where(u < 0.8, 0.5, u)])
    curves = [0 * x, 1 + 0 * x, 2 * x, np.sin(6 * x), np.sin(3 * x) + 0.4 * np.sin(70 * x)]
    y = rng.choice(curves) + rng.choice([0, 1e-6, 0.2, 0.2]) * z
    y[rng.random(n) < rng.choice([0, 0.2])] = np.nan
    x_unit, y_unit = 10.0 ** rng.integers(-8, 9, 2)
    noise = [None, None, y_unit * 10 ** rng.uniform(-5, 3), y_unit * 10 ** rng.uniform(-2, 1, n)]
    kind, power = [(cs.BrownianMotion, 1), (cs.IntegratedBrownianMotion, 3)][rng.integers(2)]
    scales = np.sort(y_unit**2 / x_unit**power * 10 ** rng.uniform(-8, 8, 2))
    options = {
        "prior": kind(pinned=rng.random() < 0.3),
        "method": rng.choice(["likelihood", "risk", "hierarchical"]),
        "noise_sd": noise[rng.integers(4)],
    }
    options |= [{}, {}, {"scale": scales[0]}, {"bounds": tuple(scales)}][rng.integers(4)]
    return x * x_unit, y * y_unit, options


@pytest.mark.parametrize("n", [0, 1, 2, 3, 4, 5, 7, 12, 25, 70, 200])
def test_answers_are_finite_and_no_scanned_scale_is_better(n):
    for seed in range(30):
        x, y, options = problem(np.random.default_rng([n, seed]), n)
        if np.isnan(y).all() or np.isfinite(y).sum() < 4 or np.ptp(x[np.isfinite(y)]) == 0:
            try:
                cs.fit(x, y, **options)
            except ValueError as error:
                assert "at least" in str(error) or "no observed" in str(error)
                continue
        fit = cs.fit(x, y, **options)
        new, (low, high) = fit.predict(np.linspace(0, 2 * x.max(), 5)), fit.interval()
        results = [fit.mean, new.mean, low, high, *fit.sample(2, rng=0)]
        spreads = np.r_[fit.sd, new.sd, high - low, fit.scale, fit.ball().radius if seed < 5 else 0]
        assert np.isfinite(np.r_[*results, spreads]).all() and spreads.min() >= 0
        assert 0 <= fit.dof < n + 1e-6

        if fit.method == "likelihood" and options["noise_sd"] is not None:
            data = read_data(x, y, options["noise_sd"])
            solver, variance = fit.prior.solver(data), data.noise_sd**2
            scan = np.exp(np.arange(-28, 100, 0.5)) * variance / solver.largest
            scales = np.r_[fit.scale, np.clip(scan, *options.get("bounds", (0, np.inf)))]
            logdet, quadratic = solver.forms(scales / variance)
            values = logdet + quadratic / variance
            assert values[0] < values.min() * (1 + 1e-9) + 1e-8


@pytest.mark.parametrize("n", [300, 3000])
@pytest.mark.parametrize("noise_sd", [None, 1e-9])
def test_a_noiseless_curve_on_twelve_decades_is_recovered(n, noise_sd):
    for seed in range(5):
        x = 10 ** (-12 * np.random.default_rng(seed).random(n))
        assert cs.fit(x, np.sin(5 * x), noise_sd=noise_sd).mean == pytest.approx(
            np.sin(5 * x), abs=1e-8
        )


@pytest.mark.parametrize("prior", [cs.BrownianMotion(), cs.IntegratedBrownianMotion()], ids=repr)
def test_uneven_noise_alone_gives_scale_zero_or_a_real_dip(prior):
    fits = []
    for seed in range(12):
        rng = np.random.default_rng(seed)
        x, sd = rng.random(6000), 10 ** rng.uniform(-1.5, 1.5, 6000)
        fits.append(cs.fit(x, sd * rng.normal(size=6000), prior=prior, noise_sd=sd))
    flat = prior.flat_basis(x).shape[1]
    assert all(fit.at_bound == (fit.scale == 0) == (fit.dof < flat + 1e-4) for fit in fits)
    assert 0 < sum(fit.at_bound for fit in fits) < len(fits)


@pytest.mark.parametrize("seed", range(12))
def test_long_problems_match_the_same_fit_without_interpolation(seed, monkeypatch):
    x, y, options = problem(np.random.default_rng(seed), 15_000)
    fit = cs.fit(x, y, **options)
    monkeypatch.setattr(chain, "FEWEST_STEPS", np.inf)
    plain = cs.fit(x, y, **options)
    rounding = 1e-13 * np.nanmax(np.abs(y))
    assert np.all(np.abs(fit.mean - plain.mean) <= 1e-4 * plain.sd + rounding)
    assert fit.sd == pytest.approx(plain.sd, rel=1e-4, abs=rounding)


def with_prior(prior):
    return lambda x, y, noise_sd, method: cs.fit(
        x, y, prior=prior, noise_sd=noise_sd, method=method
    )


def without_method(smoother):
    return lambda x, y, noise_sd, method: smoother(x, y, noise_sd=noise_sd)


PRIORS = [cs.Laplacian(), cs.FoldedBrownianMotion(1), cs.CovarianceFunction(np.minimum)]
SMOOTHERS = [cs.local_polynomial, cs.lepski, cs.wavelet_posterior]


@pytest.mark.parametrize("estimator", [*map(with_prior, PRIORS), *map(without_method, SMOOTHERS)])
def test_the_other_estimators_follow_units_and_order_or_say_what_lacks(estimator):
    for seed, n in enumerate([0, 1, 2, 3, 4, 5, 7, 12, 25, 70] * 2):
        rng = np.random.default_rng(seed)
        x = 1.0 + np.arange(n) // rng.choice([1, 3])
        y = np.sin(x / 3) + 0.2 * rng.normal(size=n)
        y[rng.random(n) < rng.choice([0, 0.2])] = np.nan
        noise = [None, rng.uniform(0.1, 0.4, n)][seed % 2]
        method = rng.choice(["likelihood", "risk", "hierarchical"])
        try:
            fit = estimator(x, y, noise, method)
        except ValueError as error:
            assert len(set(x[np.isfinite(y)])) < 4
            assert re.search("at least|no observed|distinct x|no variance|determine", str(error))
            continue
        (x_unit, y_unit), rows = 10.0 ** rng.integers(-30, 31, 2), rng.permutation(n)
        noise = None if noise is None else y_unit * noise[rows]
        other = estimator(x_unit * x[rows], y_unit * y[rows], noise, method)
        assert np.isfinite([fit.mean, fit.sd]).all() and fit.sd.min() >= 0
        assert other.mean / y_unit == pytest.approx(fit.mean[rows], abs=1e-5)
        assert other.sd / y_unit == pytest.approx(fit.sd[rows], abs=1e-5)


@pytest.mark.parametrize("unit", 10.0 ** np.arange(-4, 5))
def test_wavelets_at_two_distinct_points_match_least_squares_between_them(unit):
    x, y = [1, 1, 1, 2, 2], unit * np.array([0.3, 0.1, 0.7, 0.9, 0.6])
    middle = cs.wavelet_posterior(x, y, noise_sd=unit).predict(1.5)
    assert middle.sd / unit == pytest.approx((1 / 3 + 1 / 2) ** 0.5 / 2, rel=1e-5)
