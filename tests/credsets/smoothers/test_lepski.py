import numpy as np
import pytest
from numpy.testing import assert_allclose

import credsets as cs


@pytest.mark.parametrize("rule", ["repaired", "printed"])
@pytest.mark.parametrize("order", [0, 1, 2])
def test_against_every_pairwise_comparison(rule, order):
    rng = np.random.default_rng(order)
    x = np.r_[rng.random(150) ** 2, 1.5 + rng.random(100).round(2)]
    noise_sd = 0.05 + 0.1 * rng.random(250)
    y = np.sin(5 * x) + (x > 0.4) + noise_sd * rng.normal(size=250)
    fit = cs.lepski(x, y, order=order, noise_sd=noise_sd, rule=rule)
    fixed = [cs.local_polynomial(x, y, h, order=order, noise_sd=noise_sd) for h in fit.candidates]
    for row in range(len(x)):
        usable = [
            j for j, h in enumerate(fit.candidates) if sum(abs(x - x[row]) < h) >= np.log(250)
        ]
        best = next(
            j
            for j in usable
            if all(
                abs(fixed[j].mean[row] - fixed[g].mean[row]) <= fit.thresholds[g] * fixed[g].sd[row]
                for g in usable
                if g > j
            )
        )
        assert fit.bandwidth[row] == fit.candidates[best]
        assert_allclose([fit.mean[row], fit.sd[row]], [fixed[best].mean[row], fixed[best].sd[row]])


@pytest.mark.parametrize("options", [{}, {"constant": 0.5}])
@pytest.mark.parametrize("span", [1, 40])
def test_grid_and_thresholds_follow_the_formulas(span, options):
    x = np.linspace(5, 5 + span, 500)
    fit = cs.lepski(x, x, noise_sd=1, **options)
    h = fit.candidates / span
    d = np.sqrt(np.maximum(1, options.get("constant", 3) * np.log(1 / h)))
    assert h[0] == 1 and h[-1] < np.log(500) / 500
    assert_allclose(h[1:], (h / (1 + d**-0.5))[:-1])
    assert_allclose(fit.thresholds, d + d**0.5)
    printed = cs.lepski(x, x, noise_sd=1, rule="printed", **options)
    assert_allclose(printed.thresholds, d / np.sqrt(1 + d))


def test_under_overwhelming_noise_the_default_is_the_widest_epanechnikov_parabola():
    x, y = np.random.default_rng(0).normal(size=(2, 30))
    fit = cs.lepski(x, y, noise_sd=1e6)
    offsets = (x - x[:, None]) / np.ptp(x)
    assert_allclose(fit.mean, [np.polyfit(u, y, 2, w=np.sqrt(1 - u**2))[-1] for u in offsets])
    assert_allclose(fit.bandwidth, np.ptp(x))


def test_a_constant_is_found_up_to_the_ends_and_the_printed_rule_chases_noise():
    x = np.linspace(0, 1, 5000)
    y = 7 + np.random.default_rng(0).normal(size=5000)
    # A line through 5000 points has a standard deviation of about 0.03 at the ends.
    repaired, printed = (
        cs.lepski(x, y, order=1, rule=rule).mean for rule in ("repaired", "printed")
    )
    assert abs(repaired - 7).max() < 5 * 0.03 < abs(printed - 7).max()


def test_one_distant_point_does_not_blur_the_rest():
    rng = np.random.default_rng(1)
    x = np.r_[rng.random(2000), 1e9]
    truth = np.sin(12 * x)
    fit = cs.lepski(x, truth + 0.1 * rng.normal(size=len(x)))
    assert np.sqrt(np.mean((fit.mean - truth) ** 2)) < 0.1


@pytest.mark.parametrize("option", [{"rule": "best"}, {"constant": 0}])
def test_a_bad_option_is_named(option):
    with pytest.raises(ValueError, match=next(iter(option))):
        cs.lepski([1, 2, 3], [1, 2, 4], **option)


def test_a_clustered_design_caps_the_logarithm_at_log_n():
    x = np.r_[np.linspace(0, 1e-6, 49), 1]
    fit = cs.lepski(x, x, noise_sd=1)
    d = np.sqrt(3 * np.log(50))
    narrow = fit.candidates < 1 / 50
    assert narrow.sum() > 10
    assert_allclose(fit.thresholds[narrow], d + d**0.5)


@pytest.mark.parametrize("repeats", [1, 9])
def test_the_grid_ends_once_no_window_holds_log_n_rows_at_two_points(repeats):
    x = np.sort(np.random.default_rng(0).random(40)).repeat(repeats)
    rows = np.arange(len(x))
    usable = (rows - rows[:, None] + 1 >= np.log(len(x))) & (x > x[:, None])
    half_width = (x - x[:, None])[usable].min() / 2
    *_, last_but_one, last = cs.lepski(x, x, noise_sd=1).candidates
    assert last <= half_width < last_but_one


def test_in_a_gap_the_fit_is_the_local_polynomial_of_a_window_that_reaches_the_data():
    x = np.r_[np.linspace(0, 1, 60), np.linspace(3, 4, 60)]
    y, targets = np.sin(9 * x), np.linspace(-0.75, 4.75, 12)
    curve = cs.lepski(x, y, noise_sd=0.01).predict(targets)
    assert (curve.bandwidth >= 2 * abs(x - targets[:, None]).min(axis=1)).all()
    for t, h, mean, sd in zip(targets, curve.bandwidth, curve.mean, curve.sd, strict=True):
        fixed = cs.local_polynomial(x, y, h, order=2, noise_sd=0.01).predict(t)
        assert_allclose([[mean], [sd]], [fixed.mean, fixed.sd])
