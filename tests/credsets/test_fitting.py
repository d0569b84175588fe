"""`fit` on the inputs that trouble smoothers, against published values, scipy and invariance."""

import pickle
import re
import subprocess
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import interpolate

import credsets as cs

RNG = np.random.default_rng(0)
X = RNG.random(60)
Y = np.sin(6 * X) + 0.3 * RNG.normal(size=60)
METHODS = ["likelihood", "risk", "hierarchical"]
PRIORS = [(cs.BrownianMotion(), 1), (cs.IntegratedBrownianMotion(), 3)]


def test_nile_matches_durbin_and_koopman():
    """They give 15099 and 1469.1; the exact restricted likelihood gives these digits."""
    nile = cs.datasets.nile()
    fit = cs.fit(nile.x, nile.y, prior=cs.BrownianMotion())
    assert (fit.noise_sd**2, fit.scale) == pytest.approx((15098.518, 1469.176), abs=1e-3)
    assert not fit.at_bound


def test_a_fixed_scale_matches_scipys_spline():
    x, x_new = np.linspace(0, 1, 60), np.array([0.71, 0.05, 0.33])
    spline = interpolate.make_smoothing_spline(x, Y, w=(0.1 + x) ** -2, lam=1 / 50)
    fit = cs.fit(x, Y, noise_sd=0.1 + x, scale=50)
    assert_allclose(np.r_[fit.mean, fit.predict(x_new).mean], spline(np.r_[x, x_new]), atol=1e-9)


@pytest.mark.parametrize("noise", [None, 0.3, 0.1 + X / 2], ids=["estimated", "known", "per point"])
@pytest.mark.parametrize(("prior", "power"), PRIORS)
@pytest.mark.parametrize("method", METHODS)
def test_units_and_row_order_change_nothing(method, prior, power, noise):
    base = cs.fit(X, Y, prior=prior, method=method, noise_sd=noise)
    rows = np.random.default_rng(1).permutation(60)
    for a, start, b, level in [(1e-3, 0, 1e3, 0), (1e4, 1e7, 1, 1e6), (-1e-20, 0, -1e30, 0)]:
        sd = None if noise is None else abs(b) * np.broadcast_to(noise, 60)[rows]
        x, y = start + a * X[rows], level + b * Y[rows]
        fit = cs.fit(x, y, prior=prior, method=method, noise_sd=sd)
        assert fit.scale == pytest.approx(base.scale * b**2 / abs(a) ** power, rel=1e-6, abs=0)
        assert_allclose((fit.mean - level) / b, base.mean[rows], atol=1e-7)
        assert_allclose(fit.sd / abs(b), base.sd[rows], rtol=1e-7)


def test_ties_match_their_averages():
    x = np.where(X < 0.8, 0.5, np.round(X, 2))
    levels, groups, counts = np.unique(x, return_inverse=True, return_counts=True)
    averages = cs.fit(levels, np.bincount(groups, Y) / counts, noise_sd=0.3 / counts**0.5)
    for jitter in (0, 1e-14 * X):
        fit = cs.fit(x + jitter, Y, noise_sd=0.3)
        assert_allclose([fit.mean, fit.sd], [averages.mean[groups], averages.sd[groups]], atol=1e-7)


def test_a_row_entered_twice_does_not_make_the_noise_vanish():
    once = cs.fit(X[:20], Y[:20], prior=cs.BrownianMotion())
    twice = cs.fit(np.r_[X[:20], X[0]], np.r_[Y[:20], Y[0]], prior=cs.BrownianMotion())
    assert twice.noise_sd == pytest.approx(once.noise_sd, rel=0.1)


@pytest.mark.parametrize("method", METHODS)
def test_missing_responses_match_predictions(method):
    missing = (X < 0.05) | (abs(X - 0.5) < 0.1)
    fit = cs.fit(X, np.ma.masked_array(Y, missing), method=method)
    expected = cs.fit(X[~missing], Y[~missing], method=method).predict(X)
    assert_allclose([fit.mean, fit.sd], [expected.mean, expected.sd], atol=1e-12)
    assert_array_equal(np.isnan(fit.residuals), missing)


def test_dates_match_days():
    weeks = cs.datasets.co2()
    fit, by_number = cs.fit(weeks.x, weeks.y), cs.fit(7.0 * np.arange(len(weeks.y)), weeks.y)
    assert fit.scale == by_number.scale
    assert_allclose(fit.predict(weeks.x[[9, 2]]).mean, by_number.mean[[9, 2]])


def test_extreme_scales_match_the_line_and_the_interpolant():
    line, order = np.polyval(np.polyfit(X, Y, 1), X), np.argsort(X)
    for scale in (0, 1e-300, 1e-20):
        fit = cs.fit(X, Y, noise_sd=0.3, scale=scale)
        assert_allclose([*fit.mean, fit.dof], [*line, 2], atol=1e-12)
    fit, x_new = cs.fit(X, Y, noise_sd=0.3, scale=1e40), np.linspace(X.min(), X.max(), 9)
    spline = interpolate.CubicSpline(X[order], Y[order], bc_type="natural")
    assert_allclose([fit.mean, fit.sd], [Y, np.full(60, 0.3)], atol=1e-12)
    assert_allclose(fit.predict(x_new).mean, spline(x_new), rtol=1e-8)


@pytest.mark.parametrize("noise_sd", [None, 0.3])
@pytest.mark.parametrize("method", METHODS)
def test_a_binding_bound_is_reported(method, noise_sd):
    free = cs.fit(X, Y, method=method, noise_sd=noise_sd)
    assert not free.at_bound
    for bounds, edge in [((0, free.scale / 30), 1), ((30 * free.scale, np.inf), 0)]:
        fit = cs.fit(X, Y, method=method, noise_sd=noise_sd, bounds=bounds)
        assert fit.at_bound and "end of the range" in fit.summary()
        assert (
            bounds[0] < fit.scale < bounds[1] if fit.scale_posterior else fit.scale == bounds[edge]
        )


def test_both_natural_limits_are_reached_and_explained():
    x = np.linspace(0, 1, 30)
    zigzag = cs.fit(x, x + (-1.0) ** np.arange(30))
    assert (zigzag.scale, zigzag.at_bound) == (0, True) and "scale is zero" in str(zigzag)
    for method in METHODS:
        exact = cs.fit(x, np.sin(6 * x), method=method)
        assert exact.at_bound and exact.noise_sd < 1e-14 and "interpolates" in str(exact)
        between = exact.predict(x[:-1] + 1 / 58)
        assert np.all(abs(between.mean - np.sin(6 * (x[:-1] + 1 / 58))) < 2 * between.sd)
        assert between.sd.max() < 0.02


@pytest.mark.parametrize("y", [0 * X, 7.1 + 0 * X, 2 - 3 * X])
@pytest.mark.parametrize("method", METHODS)
def test_constant_and_linear_data_are_reproduced(method, y):
    fit = cs.fit(X, y, method=method)
    assert (fit.scale, fit.noise_sd, fit.at_bound) == (0, 0, True)
    assert_allclose([fit.mean, *fit.interval(), *fit.sample(1)], [y] * 4, atol=1e-14)
    assert fit.mean in fit.ball() and y + 1 not in fit.ball()


@pytest.mark.parametrize(
    ("count", "options", "message"),
    [
        (3, {}, "at least 4 observed values to estimate scale and noise_sd"),
        (2, {"noise_sd": 1}, "at least 3 observed values to estimate scale with"),
        (1, {}, "at least 2 distinct values"),
        (9, {"method": "gcv"}, "method must be one of"),
        (9, {"prior": cs.BrownianMotion}, "prior must be an instance"),
        (9, {"bounds": (2, 1)}, "bounds must satisfy"),
        (9, {"bounds": 3}, "bounds must be a pair"),
        (9, {"scale": -1}, "scale must lie from 0"),
        (9, {"scale": 1e200}, "the most these data allow"),
        (9, {"noise_sd": 1e-50}, "noise_sd is far below the rounding"),
        (9, {"method": "hierarchical", "hyperprior": cs.InverseGamma(1, 1e200)}, "the most these"),
        (9, {"hyperprior": cs.InverseGamma()}, "hyperprior needs"),
    ],
)
def test_impossible_requests_say_why(count, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        cs.fit(X[:count], Y[:count], **options)


def test_the_fit_and_the_callers_arrays_are_independent():
    x, y, sd = np.sort(X), Y.copy(), 0.1 + X
    fit = cs.fit(x, y, noise_sd=sd)
    assert_array_equal([x, y, sd], [np.sort(X), Y, 0.1 + X])
    before = fit.predict(0.5).mean
    x[:] = y[:] = sd[:] = 0
    assert fit.predict(0.5).mean == before


@pytest.mark.parametrize("method", METHODS)
def test_a_fit_survives_pickling_and_vast_bounds(method):
    fit = cs.fit(X, Y, method=method)
    assert_array_equal(pickle.loads(pickle.dumps(fit)).interval(), fit.interval())
    assert_allclose(cs.fit(X, Y, method=method, bounds=(1e-300, 1e300)).mean, fit.mean, atol=1e-7)


def test_the_plot_shows_both_bands_across_gaps_and_uneven_noise():
    engel = cs.datasets.engel()
    fit = cs.fit(pd.Series(engel.x, name="income"), engel.y)
    top, below = fit.plot().axes
    plt.close("all")
    labels = top.get_legend_handles_labels()[1]
    assert {"95% for the curve", "95% for a new observation"} < set(labels)
    assert below.get_xlabel() == "income"
    in_the_gap = fit.predict(3900).interval().high
    assert top.collections[1].get_paths()[0].vertices[:, 1].max() >= in_the_gap
    income, residuals = below.lines[0].get_data()
    assert residuals[income > 1200].std() > 2 * residuals[income < 600].std()


def test_importing_loads_nothing_heavy():
    heavy = "{'matplotlib', 'sympy', 'IPython', 'pandas'} & set(sys.modules)"
    script = f"import sys, credsets; print({heavy})"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_the_guides_examples_run():
    guide = (Path(__file__).parents[2] / "chapters/reference/engine.md").read_text()
    names = {}
    exec("".join(re.findall(r"```python\n(.*?)```", guide, re.DOTALL)), names)
    plt.close("all")
    assert names["fit"].scale_posterior.hyperprior.rate == pytest.approx(1)
