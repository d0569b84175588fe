import dataclasses

import mpmath
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import credsets as cs
from credsets.smoothers import direct, smoother

POWERS = {"uniform": 0, "epanechnikov": 1, "biweight": 2}
DESIGNS = {
    "regular": lambda rng: np.arange(150) / 149,
    "random": lambda rng: rng.random(150),
    "tied": lambda rng: rng.integers(0, 40, 150) / 39,
    "gappy": lambda rng: np.r_[0.3 * rng.random(90), 0.75 + 0.25 * rng.random(60)],
    "skewed": lambda rng: rng.random(150) ** 4,
    "outlier": lambda rng: np.r_[rng.random(149), 1e7],
    "clustered": lambda rng: rng.integers(0, 5, 150) / 4 + 1e-4 * rng.random(150),
}


def least_squares_weights(x, target, bandwidth, order, power, noise_sd):
    """Solve the normal equations in 80 digits. None if the window cannot determine the fit."""
    inside = np.flatnonzero(abs(x - target) < bandwidth)
    if len(set(x[inside])) <= order:
        return None
    with mpmath.workdps(80):
        u = np.array([(mpmath.mpf(point) - target) / bandwidth for point in x[inside]])
        mass = (1 - u**2) ** power / [mpmath.mpf(sd) ** 2 for sd in noise_sd[inside]]
        sums = [np.sum(mass * u**j) for j in range(2 * order + 1)]
        gram = mpmath.matrix([sums[j : j + order + 1] for j in range(order + 1)])
        row = mpmath.lu_solve(gram, [1] + [0] * order)
        weights = np.zeros(len(x))
        weights[inside] = mass * sum(u**j * row[j] for j in range(order + 1))
    return weights


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("order", [0, 1, 2, 3, 5, 9])
def test_against_weighted_least_squares(design, order):
    rng = np.random.default_rng([order, *design.encode()])
    x = rng.permutation(DESIGNS[design](rng))
    y, noise_sd = rng.normal(size=len(x)), np.exp(rng.normal(size=len(x)))
    targets = np.r_[x[:3], x.min(), rng.uniform(-0.05, 1.05, 3)]
    compared = 0
    for (kernel, power), h in zip(POWERS.items(), rng.permutation([0.11, 0.37, 9.0]), strict=True):
        fit = cs.local_polynomial(x, y, h, order=order, kernel=kernel, noise_sd=noise_sd)
        curve, matrix = fit.predict(targets), fit.weights(targets).toarray()
        assert_allclose(fit.mean[:3], curve.mean[:3], atol=1e-8)
        for j, target in enumerate(targets):
            weights = least_squares_weights(x, target, h, order, power, noise_sd)
            if weights is not None:
                compared += 1
                size = abs(weights).sum()
                assert_allclose(matrix[j], weights, rtol=0, atol=1e-8 * size)
                assert_allclose(curve.mean[j], weights @ y, rtol=0, atol=1e-8 * size)
                assert_allclose(curve.sd[j], np.linalg.norm(weights * noise_sd), rtol=1e-8)
    assert compared >= len(targets)


@pytest.mark.parametrize("order", [1, 3])
def test_a_cluster_between_distant_groups_keeps_the_digits_of_least_squares(order):
    rng = np.random.default_rng(9)
    x = np.r_[rng.random(60), np.arange(15) - 1e12, np.arange(15) + 1e12]
    y, targets = rng.normal(size=90), np.array([0, 0.5, 1])
    fit = cs.local_polynomial(x, y, 0.7, order=order, noise_sd=1)
    weights = [least_squares_weights(x, t, 0.7, order, 1, np.ones(90)) for t in targets]
    assert_allclose(fit.weights(targets).toarray(), weights, rtol=0, atol=1e-12)
    assert_allclose(fit.predict(targets).mean, weights @ y, rtol=0, atol=1e-9)


@pytest.mark.parametrize("order", [0, 1, 3, 5])
@pytest.mark.parametrize("bandwidth", [2e-3, 0.3])
def test_large_data_need_no_direct_solve_and_match_polyfit(order, bandwidth, monkeypatch):
    rng = np.random.default_rng(1)
    x, y = rng.random(30_000), rng.normal(size=30_000)
    monkeypatch.delattr(smoother, "fit_directly")
    fit = cs.local_polynomial(x, y, bandwidth, order=order)
    for row in [x.argmin(), x.argmax(), *range(8)]:
        u = (x - x[row]) / bandwidth
        near = abs(u) < 1
        expected = np.polyfit(u[near], y[near], order, w=np.sqrt(1 - u[near] ** 2))[-1]
        assert_allclose(fit.mean[row], expected, atol=1e-9)


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize(("order", "power"), [(0, 0), (1, 1), (2, 2), (4, 1)])
def test_gauss_rules_stand_in_for_all_the_points(design, order, power):
    rng = np.random.default_rng(6)
    x = np.concatenate([DESIGNS[design](rng) for _ in range(20)])
    kernel = list(POWERS)[power]
    model = smoother.Smoother.read(x, rng.normal(size=3000), 1 + rng.random(3000), order, kernel)
    windows = model.windows(rng.choice(x, 40), np.geomspace(0.01, 3, 40))
    fits = direct.fit_directly(model.design, windows, order, power)
    matrix = direct.weight_matrix(model.design, windows, order, power)
    assert_allclose(fits.mean, matrix @ model.design.y, atol=1e-9)
    assert_allclose(fits.variance, matrix.power(2) @ (1 / model.design.weights), rtol=1e-8)


def test_a_bandwidth_of_a_few_rounding_errors_leaves_a_line_alone():
    steps = np.arange(40.0)
    fit = cs.local_polynomial(1 + steps * 2.0**-52, steps, 0.9 * 2.0**-52, order=2, noise_sd=1)
    assert_allclose([fit.mean, fit.sd], [steps, np.ones(40)], atol=1e-12)


def test_a_window_too_small_interpolates():
    x, y = np.array([0, 1, 1, 5, 9.0]), np.array([2, 3, 5, 0, 7.0])
    fit = cs.local_polynomial(x, y, 0.1, noise_sd=1)
    between = np.linspace(0, 9, 19)
    expected = np.interp(between, [0, 1, 5, 9], [2, 4, 0, 7])
    assert_allclose(fit.predict(between).mean, expected, atol=1e-14)
    assert_allclose(fit.sd, [1, 0.5**0.5, 0.5**0.5, 1, 1])


@pytest.mark.parametrize("order", range(6))
def test_an_empty_window_gives_the_polynomial_through_the_nearest_points(order):
    rng = np.random.default_rng(order)
    x, y, targets = np.arange(12.0), rng.normal(size=12), np.arange(-1.3, 13, 0.5)
    nearest = np.argsort(abs(x - targets[:, None]))[:, : order + 1]
    expected = [
        np.polyfit(x[j] - t, y[j], order)[-1] for t, j in zip(targets, nearest, strict=True)
    ]
    fit = cs.local_polynomial(x, y, 0.1, order=order)
    assert_allclose(fit.predict(targets).mean, expected, atol=1e-9)
    assert_allclose(fit.weights(targets) @ y, expected, atol=1e-9)


def test_the_default_is_nowhere_noisier_than_an_observation_between_the_data():
    rng = np.random.default_rng(8)
    x = rng.random(100)
    y = np.floor(7 * x) % 2 + 0.05 * rng.normal(size=100)
    between = np.linspace(x.min(), x.max(), 2000)
    chosen = cs.local_polynomial(x, y, noise_sd=0.05)
    given = cs.local_polynomial(x, y, chosen.bandwidth, noise_sd=0.05)
    assert chosen.predict(between).sd.max() <= 0.05 * (1 + 1e-6) < given.predict(between).sd.max()
    assert_allclose(chosen.mean, given.mean)
    assert_allclose(chosen.weights(between) @ y, chosen.predict(between).mean, atol=1e-9)


def test_the_default_widens_only_beyond_half_a_bandwidth_from_the_data():
    x = np.r_[np.linspace(0, 1, 60), np.linspace(3, 4, 60)]
    y = np.sin(6 * x) + 0.3 * np.random.default_rng(0).normal(size=120)
    # An average is never noisier than one observation, so only the distance can widen it.
    fit, targets = cs.local_polynomial(x, y, order=0), np.linspace(-1, 5, 601)
    distances = abs(targets[:, None] - x).min(axis=1)
    assert_allclose(fit.predict(targets).bandwidth, np.maximum(fit.bandwidth, 2 * distances))


def test_the_default_bandwidth_minimises_the_dense_risk_estimate():
    rng = np.random.default_rng(2)
    x = rng.random(200).round(2)
    y = np.sin(9 * x) + 0.3 * rng.normal(size=200)

    def risk(h):
        matrix = cs.local_polynomial(x, y, h, noise_sd=0.3).weights(x).toarray()
        return np.sum((y - matrix @ y) ** 2) + 2 * 0.3**2 * np.trace(matrix)

    best = min(4 * np.ptp(x) * 2 ** (-np.arange(24) / 2), key=risk)
    assert cs.local_polynomial(x, y, noise_sd=0.3).bandwidth == pytest.approx(best)


@pytest.mark.parametrize("smooth", [cs.local_polynomial, cs.lepski])
class TestBothSmoothers:
    @pytest.fixture
    def data(self):
        rng = np.random.default_rng(3)
        x = rng.integers(0, 400, 300).astype(float)
        return x, np.sin(x / 40) + 0.1 * rng.normal(size=300)

    @pytest.mark.parametrize("kernel", POWERS)
    @pytest.mark.parametrize(("unit", "shift"), [(1e-30, 0), (0.1, 1.7e9), (-1e30, 0)])
    def test_units_do_not_matter(self, smooth, data, kernel, unit, shift):
        x, y = data
        plain = smooth(x, y, kernel=kernel)
        moved = smooth(shift + unit * x, 1e9 + 1e3 * y, kernel=kernel)
        # The shift leaves x with six good digits.
        assert_allclose((moved.mean - 1e9) / 1e3, plain.mean, atol=1e-6)
        assert_allclose(moved.sd / 1e3, plain.sd, rtol=1e-5)

    def test_dates_and_missing_responses_match_clean_data(self, smooth, data):
        x, y = data
        dates = pd.Series(pd.Timestamp("2020-01-01") + pd.to_timedelta(x, "D"))
        fit = smooth(dates, pd.Series(y, dtype="Float64").mask(np.arange(300) < 20))
        clean = smooth(x[20:], y[20:])
        assert_allclose(fit.mean, clean.predict(x).mean, atol=1e-12)
        assert_allclose(fit.predict(dates[:5]).sd, fit.sd[:5])

    def test_a_line_is_recovered_in_a_gap_and_beyond_the_ends(self, smooth):
        x = np.r_[np.linspace(0, 1, 50), np.linspace(9, 10, 50)]
        targets = np.linspace(-30, 40, 141)
        assert_allclose(smooth(x, 3 - 2 * x).predict(targets).mean, 3 - 2 * targets, atol=1e-9)

    def test_ties_blurred_by_rounding_are_ties(self, smooth):
        rng = np.random.default_rng(7)
        x, y = 0.1 * rng.integers(0, 4, (2, 200)).sum(axis=0) - 0.3, rng.normal(size=200)
        x[::2] = x[::2].round(1)
        assert len(set(x)) > 7
        blurred, clean = (
            smooth(points, y + 9 * np.sin(20 * x), order=2) for points in (x, x.round(1))
        )
        between = np.linspace(-0.29, 0.29, 10)
        assert_allclose(blurred.predict(between).mean, clean.predict(between).mean, atol=1e-9)

    def test_constant_responses_have_no_noise(self, smooth):
        fit = smooth(range(9), [0.1] * 9)
        assert_array_equal([fit.mean, fit.sd], [[0.1] * 9, [0] * 9])

    def test_heavy_ties_give_the_group_means(self, smooth):
        rng = np.random.default_rng(4)
        x = np.repeat(np.arange(6), 500)
        y = 10 * (x % 2) + rng.normal(size=len(x))
        assert_allclose(smooth(x, y).mean[::500], y.reshape(6, -1).mean(axis=1), atol=1e-9)

    def test_results_are_frozen_and_no_points_give_no_estimates(self, smooth, data):
        fit = smooth(*data)
        assert fit.predict([]).mean.shape == (0,)
        with pytest.raises(dataclasses.FrozenInstanceError):
            fit.mean = None
        with pytest.raises(ValueError, match="read-only"):
            fit.sd[0] = 0

    @pytest.mark.parametrize(
        ("x", "options", "message"),
        [
            ([1, 1, 1], {"order": 0}, "2 distinct x"),
            ([1, 2, 3], {"order": 3}, "4 distinct x"),
            ([1, 2], {"order": 1}, "at least 3 observations"),
            ([1, 2, 3], {"order": -1}, "order must be at least 0"),
            ([1, 2, 3], {"kernel": "gaussian"}, "kernel must be one of"),
        ],
    )
    def test_errors_name_the_cause(self, smooth, x, options, message):
        with pytest.raises(ValueError, match=message):
            smooth(x, np.arange(len(x)), **options)


@pytest.mark.parametrize("unit", [1, 0.1, 1 / 3, 7e-9])
def test_lattice_points_on_the_edge_count_as_in_a_moving_average(unit):
    y = np.random.default_rng(5).normal(size=200)
    fit = cs.local_polynomial(unit * np.arange(200), y, 3 * unit, order=0, kernel="uniform")
    assert_allclose(fit.mean[3:-3], np.convolve(y, np.ones(7) / 7, "valid"), atol=1e-13)


def test_a_duration_is_a_bandwidth_in_days():
    dates, y = pd.date_range("2020", periods=30, freq="12h"), np.arange(30) % 7
    fit = cs.local_polynomial(dates, y, pd.Timedelta(hours=60))
    assert_allclose(fit.mean, cs.local_polynomial(np.arange(30), y, 5).mean)


@pytest.mark.parametrize("bandwidth", [0, -1, np.nan, np.inf, [1, 2], "wide"])
def test_a_bad_bandwidth_is_named(bandwidth):
    with pytest.raises((TypeError, ValueError), match="bandwidth"):
        cs.local_polynomial([1, 2, 3], [1, 2, 4], bandwidth)


@pytest.mark.parametrize("x", [[0, 1, 1.5, 4, 9, 9.1], [0, 1, 1, 4, 5, 9, 12], [0, 0, 0, 2, 5, 5]])
def test_the_noise_variance_is_unbiased_by_the_trace_of_its_quadratic_form(x):
    def variance(y):
        return cs.local_polynomial(x, y, 1).noise_sd ** 2

    assert sum(map(variance, np.eye(len(x)))) == pytest.approx(1)
    assert variance(5 - 3 * np.array(x)) == pytest.approx(0)


@pytest.mark.parametrize("side", [1, -1])
def test_a_chosen_window_widens_as_far_as_a_lone_distant_point(side):
    x = side * np.r_[np.linspace(0, 1, 40), 100]
    y = np.sin(9 * x) + np.random.default_rng(0).normal(0, 0.1, 41)
    beyond = cs.local_polynomial(x, y, noise_sd=0.1).predict([-5 * side])
    assert beyond.sd <= 0.1 and beyond.bandwidth > 105
