"""The search against a scan of the criteria, written out on an explicit spectrum."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import integrate, optimize, special

import credsets as cs
from credsets.scale.hierarchical import shortest_rule
from credsets.scale.search import Search
from credsets.scale.stieltjes import extremes
from credsets.scale.table import PAD, STEP
from credsets.solvers.diagonal import Diagonalised

PINNED = cs.BrownianMotion(pinned=True)


class Spectrum:
    flat, unit = 0, 1.0

    def __init__(self, eigenvalues, squares):
        self.eigenvalues, self.squares, self.largest = eigenvalues, squares, eigenvalues.sum()
        self.passes = 0

    def terms(self, ratios):
        totals = 1 + np.multiply.outer(ratios, self.eigenvalues)
        parts = np.log(totals), self.squares / totals, 1 - 1 / totals, self.squares / totals**2
        return np.array([part.sum(axis=-1) for part in parts])

    def forms(self, ratios):
        self.passes += len(ratios)
        return self.terms(ratios)[:2]


def on_the_grid(y):
    return Spectrum(cs.sequence.brownian_eigenvalues(len(y)), cs.sequence.sine_transform(y) ** 2)


@pytest.mark.parametrize("seed", range(20))
def test_brackets_hold_the_sums_that_they_bound(seed):
    rng = np.random.default_rng(seed)
    size = rng.choice([3, 30, 300])
    spectrum = Spectrum(10 ** rng.uniform(-12, 0, size), 10 ** rng.uniform(-3, 3, size))
    t = STEP * np.arange(-100, 700)
    lower, upper = Search(spectrum, size)._table(t).brackets[..., PAD:-PAD].swapaxes(0, 1)
    exact = spectrum.terms(np.exp(t) / spectrum.largest)
    rounding = 1e-9 * np.array([size + 0 * t, exact[1]] * 2)
    assert np.all(lower - rounding <= exact) and np.all(exact <= upper + rounding)
    assert lower[2:].min() >= 0
    assert np.all(upper[:2, 200:500] < 2 * lower[:2, 200:500])


def test_an_inaccurate_value_does_not_collapse_the_bounds():
    def function(r):
        return 0.5 / (1 + r) + 0.3 / (1 + r / 40) + 0.2 / (1 + r / 900)

    nodes, points = np.exp([0, 4, 8, 48, 161]), np.exp(np.arange(10.0))
    bounds = extremes(nodes, function(nodes) * [1, 1, 1, 1, 1 - 1e-10], points)
    assert np.all(bounds.min(axis=0) - 1e-8 < function(points))
    assert np.all(function(points) < bounds.max(axis=0) + 1e-8)


@pytest.mark.parametrize("error", [0.05, 0.5])
@pytest.mark.parametrize("unit", [1, 1e6])
def test_values_far_from_any_stieltjes_function_are_refused(error, unit):
    nodes = unit * np.array([1, 1.01, 1.02, 8])
    with pytest.raises(ArithmeticError, match="accurately"):
        extremes(nodes, [1, 1 + error, 1, 1] / (1 + nodes), np.array([3.0]))


@pytest.mark.parametrize("excess", [3e-3, 0.01, 1, 1e4])
def test_equal_eigenvalues_give_the_closed_form_scale_however_shallow_the_dip(excess):
    x, prior = cs.grid(2), cs.GivenSpectrum([1, 1], np.eye(2))
    fit = cs.fit(x, np.full(2, (1 + excess) ** 0.5), prior=prior, noise_sd=1)
    assert fit.scale == pytest.approx(excess, rel=5e-7) and not fit.at_bound


def test_a_valley_one_knot_wide_still_has_accurate_terms():
    spectrum = on_the_grid(np.random.default_rng(0).normal(size=300))
    valley = Search(spectrum, 300).resolve(
        lambda t, terms: terms.logdet + terms.quadratic + 1e4 * np.abs(t - 12.5), 0, 30
    )
    assert valley.t.tolist() == [12.5]
    exact = spectrum.forms(np.exp(valley.t) / spectrum.largest)
    assert_allclose(valley.table.at(valley.t)[:2], exact, rtol=1e-9)


@pytest.mark.parametrize("side", [-1, 1])
def test_a_minimum_near_a_bound_matches_a_root_of_the_score(side):
    n, rng = 6000, np.random.default_rng(1)
    spectrum = on_the_grid(np.cumsum(rng.normal(size=n)) + rng.normal(size=n))

    def score(t):
        _, quadratic, trace, residual = spectrum.terms(np.exp(t) / spectrum.largest)
        return trace - quadratic + residual

    root = optimize.brentq(score, 10, 25, xtol=1e-12)
    for room in (-3, -1e-3, *np.geomspace(3e-6, 0.1, 24)):
        limits = sorted([root + side * room, root - side * 8])
        best = Search(spectrum, n).minimise(lambda _, s: s.logdet + s.quadratic, *limits)
        assert best.t == pytest.approx(np.clip(root, *limits), abs=1e-6)
        t = np.array([best.t])
        exact = spectrum.forms(np.exp(t) / spectrum.largest)  # the terms that the criterion uses
        assert_allclose(best.table.at(t)[:2], exact, rtol=1e-9)


@pytest.mark.parametrize("method", ["likelihood", "risk"])
def test_two_scale_signals_reach_the_minimum_of_a_scan(method):
    rng, n, misled = np.random.default_rng(0), 300, 0
    x, t = cs.grid(n), np.linspace(*np.log(cs.scale_interval(n)), 1500)
    for _ in range(60):
        y = np.sin(2 * x) + rng.uniform(0.4, 1.2) * np.sin(rng.uniform(80, 300) * x)
        y += rng.normal(size=n)
        spectrum = on_the_grid(y)

        def criterion(t, spectrum=spectrum):
            logdet, quadratic, trace, residual = spectrum.terms(np.exp(t))
            return 2 * trace + residual if method == "risk" else logdet + quadratic

        least = criterion(t).min()
        fit = cs.fit(x, y, prior=PINNED, method=method, noise_sd=1, bounds=cs.scale_interval(n))
        assert criterion(np.log(fit.scale)) < least + 1e-8
        misled += optimize.minimize_scalar(criterion, bounds=t[[0, -1]]).fun > least + 0.01
    assert misled > 0  # so a local search would not have passed


@pytest.mark.parametrize("outlined", [True, False])
@pytest.mark.parametrize("power", [2, 4])
def test_a_long_spectrum_takes_few_passes_and_a_hidden_peak_is_found(power, outlined):
    n, rng = 400_000, np.random.default_rng(0)
    j = np.arange(1.0, n + 1)
    for peak in (0, 3e5):
        squares = (rng.normal(size=n) + n**0.5 / j**2) ** 2 + peak * (j == 5000)
        spectrum = Spectrum(n / j**power, squares)
        if outlined:
            spectrum.outline = Diagonalised(spectrum.eigenvalues, j).outline
        best = Search(spectrum, n).minimise(lambda _, s: s.logdet + s.quadratic, -28, 161)
        assert spectrum.passes < (20 if outlined else 24)
        scan = [spectrum.forms(np.exp([t]) / spectrum.largest).sum() for t in range(0, 56, 2)]
        below, at, above = spectrum.forms(
            np.exp(best.t + np.array([-1e-3, 0, 1e-3])) / spectrum.largest
        ).sum(axis=0)
        assert at < min(below, above, *scan)


@pytest.mark.parametrize("decades", [0, 3, 200])
def test_any_outline_leads_to_the_minimum_of_a_scan_within_the_solvers_range(decades):
    n, rng = 6000, np.random.default_rng(0)
    eigenvalues = np.logspace(0, -decades, n)
    spectrum = Spectrum(eigenvalues, (1 + 50 * eigenvalues) * rng.normal(size=n) ** 2)
    spectrum.outline = Diagonalised(eigenvalues, eigenvalues).outline
    search = Search(spectrum, n)
    best = search.minimise(lambda _, terms: terms.logdet + terms.quadratic, -28, 161)
    values = spectrum.forms(np.exp(np.r_[best.t, 0:20:0.1]) / spectrum.largest).sum(axis=0)
    assert values.argmin() == 0
    assert search._known[0].max() <= np.log(1e70)


def test_the_default_hyperprior_on_the_grid_matches_the_thesis_by_quadrature():
    n = 200
    y = np.sin(7 * cs.grid(n)) + np.random.default_rng(0).normal(size=n)
    spectrum, bounds = on_the_grid(y), cs.scale_interval(n)
    fit = cs.fit(cs.grid(n), y, prior=PINNED, method="hierarchical", noise_sd=1, bounds=bounds)
    assert fit.scale_posterior.hyperprior.rate == pytest.approx(1, rel=1e-14)

    def integral(end, weight=lambda c: 1):
        def density(c):
            return weight(c) * np.exp((n - spectrum.terms(c)[:2].sum()) / 2 - 1 / c) / c**2

        return integrate.quad(density, bounds[0], end, epsabs=0, epsrel=1e-11, limit=200)[0]

    total = integral(bounds[1])
    for p in (0.025, 0.5, 0.975):
        quantile = fit.scale_posterior.quantile(p)
        assert integral(quantile) / total == pytest.approx(p, abs=1e-7)
        assert fit.scale_posterior.cdf(quantile) == pytest.approx(p, abs=1e-8)
    assert fit.dof == pytest.approx(integral(bounds[1], lambda c: spectrum.terms(c)[2]) / total)
    posterior = fit.scale_posterior
    assert np.trapezoid(posterior.density, np.log(posterior.scales)) == pytest.approx(1, abs=2e-3)


def test_the_gauss_rule_matches_a_two_peaked_measure():
    t = np.linspace(-6, 14, 400)
    masses = special.softmax(np.logaddexp(-(t**2), -3 * (t - 9) ** 2))
    points, weights = shortest_rule(t, masses)
    offsets = np.linspace(-10, 20, 77)
    exact = masses @ special.expit(t[:, None] - offsets)
    assert_allclose(weights @ special.expit(points[:, None] - offsets), exact, atol=2e-7)
    assert len(points) < 25
