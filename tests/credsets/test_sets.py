"""Intervals, balls and draws against fixed-scale fits, least squares and simulation."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import linalg, optimize, stats

import credsets as cs

RNG = np.random.default_rng(0)
X = RNG.random(40)
Y = np.sin(6 * X) + 0.3 * RNG.normal(size=40)
Z = stats.norm.ppf(0.975)


def test_intervals_with_known_noise_match_2_13():
    fit = cs.fit(X, Y, noise_sd=0.3)
    assert_allclose(fit.interval(0.95, 2), fit.mean + np.outer([-2, 2], Z * fit.sd))
    assert_allclose(fit.observation_interval().high, fit.mean + Z * np.hypot(fit.sd, 0.3))


def test_sets_at_scale_zero_match_least_squares():
    fit, design = cs.fit(X[:6], Y[:6], scale=0), np.vander(X[:6], 2)
    hat = design @ np.linalg.pinv(design)
    variance, t = np.sum((Y[:6] - hat @ Y[:6]) ** 2) / 4, stats.t.ppf(0.975, 4)
    assert_allclose(fit.interval().low, hat @ Y[:6] - t * np.sqrt(variance * np.diag(hat)))
    assert_allclose(
        fit.observation_interval().high, hat @ Y[:6] + t * np.sqrt(variance * (1 + np.diag(hat)))
    )
    assert_allclose(fit.ball().radius ** 2, 2 * variance * stats.f.ppf(0.95, 2, 4))


def test_intervals_with_estimated_noise_match_a_dense_profile_likelihood():
    fit = cs.fit(X, Y)
    contrasts = linalg.null_space(np.vander(X, 2).T)
    values, vectors = linalg.eigh(contrasts.T @ fit.prior.covariance(X) @ contrasts)
    squares = (Y @ contrasts @ vectors) ** 2

    def variance(ratio):
        return np.mean(squares / (1 + ratio * values))

    def profile(ratio):
        return np.log1p(ratio * values).sum() + 38 * np.log(variance(ratio))

    best = fit.scale / fit.noise_sd**2
    stiff = optimize.brentq(lambda r: profile(r) - profile(best) - Z**2, best / 100, best)
    sd = cs.fit(X, Y, scale=fit.scale, noise_sd=variance(stiff) ** 0.5).sd
    assert_allclose(fit.interval().high - fit.mean, stats.t.ppf(0.975, 38) * sd, rtol=1e-4)


def test_six_points_cover_a_line_at_the_stated_rate():
    rng, x, rates = np.random.default_rng(0), np.linspace(0, 1, 6), []
    for _ in range(400):
        fit = cs.fit(x, x + rng.normal(size=6))
        low, high = fit.interval()
        rates.append([np.mean((low < x) & (x < high)), np.mean(abs(fit.mean - x) < Z * fit.sd)])
    (ours, normal), (error, _) = np.mean(rates, axis=0), stats.sem(rates)
    assert normal < 0.95 - 3.3 * error < ours < 0.95 + 3.3 * error


@pytest.mark.parametrize("method", ["likelihood", "hierarchical"])
def test_draws_match_the_moments_and_the_ball(method):
    y, count = np.where(X > 0.9, np.nan, Y), 20_000
    fit = cs.fit(X, y, noise_sd=0.1 + X / 2, method=method)
    draws = fit.sample(count, rng=0)
    assert np.all(np.abs(draws.mean(axis=0) - fit.mean) < 4.5 * fit.sd / count**0.5)
    assert_allclose(draws.std(axis=0), fit.sd, rtol=4.5 / count**0.5)
    assert_allclose(fit.sample(3, rng=1), fit.sample(3, np.random.default_rng(1)), rtol=0)
    if method == "likelihood":
        inside = np.linalg.norm(draws - fit.mean, axis=1) < fit.ball(0.9).radius
        assert inside.mean() == pytest.approx(0.9, abs=4 * np.sqrt(0.09 / count))
        ball = fit.ball(0.9)
        assert [draw in ball for draw in draws[:100]] == list(inside[:100])


def test_hierarchical_sets_match_a_union_of_fixed_scale_fits():
    fit = cs.fit(X, Y, noise_sd=0.3, method="hierarchical")
    scales = np.geomspace(*map(fit.scale_posterior.quantile, (0.1, 0.9)), 33)
    members = [cs.fit(X, Y, noise_sd=0.3, scale=scale) for scale in scales]
    lows, highs = np.stack([member.interval() for member in members], axis=1)
    assert_allclose(fit.interval(scale_level=0.8), [lows.min(0), highs.max(0)], atol=2e-5)
    assert_allclose(fit.predict(X).interval(), fit.interval(), atol=1e-12)

    ball, balls = fit.ball(inflation=2, scale_level=0.8), [m.ball(inflation=2) for m in members]
    assert ball.radius == pytest.approx(max(member.radius for member in balls))
    for values in (np.sin(6 * X), Y, 0 * X):
        least = min(member.least_inflation(values) for member in balls)
        assert ball.least_inflation(values) == pytest.approx(least, rel=1e-3)
        assert (values in ball) == (least < 2)


def test_bad_arguments_are_named():
    fit = cs.fit(X, Y, noise_sd=0.1 + X)
    for call, message in [
        (lambda: fit.interval(95), "level must be above 0 and below 1"),
        (lambda: fit.ball(inflation=0), "inflation"),
        (lambda: [1, 2] in fit.ball(), "values has 2 rows"),
        (lambda: fit.sample(-1), "count"),
        (lambda: fit.predict([0, np.nan]), "x_new is missing at position 1"),
        (lambda: fit.predict([0, 1e50]), "x_new is over 1e15 times further"),
        (lambda: fit.predict([0.5]).observation_interval(), "noise_sd was given per point"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()


def test_a_ball_refuses_a_column_whose_rows_are_in_another_order():
    table = pd.DataFrame({"x": X, "y": Y}).sort_values("x")
    fit = cs.fit(table.x, table.y)
    centre = pd.Series(fit.mean, table.index)
    assert centre in fit.ball() and centre.to_numpy() in fit.ball()
    with pytest.raises(ValueError, match="fit and values have the same row labels in different"):
        fit.ball().least_inflation(centre.sort_index())
