"""What a fit reports beyond its mean and sd."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import credsets as cs


@pytest.mark.parametrize("prior", [cs.BrownianMotion(pinned=True), cs.IntegratedBrownianMotion()])
def test_standardised_residuals_match_refits_without_each_row(prior):
    rng = np.random.default_rng(0)
    x, noise = rng.integers(1, 9, 12), rng.uniform(0.1, 1, 12)
    y = np.sin(x) + noise * rng.normal(size=12)
    y[3] = noise[3] = np.nan
    options = {"prior": prior, "scale": 0.5, "noise_sd": noise}
    expected = []
    for row in range(12):
        others = cs.fit(x, np.where(np.arange(12) == row, np.nan, y), **options)
        expected.append((y[row] - others.mean[row]) / np.hypot(others.sd[row], noise[row]))
    assert_allclose(cs.fit(x, y, **options).standardised_residuals, expected, rtol=1e-9)


def test_a_row_that_the_curve_must_pass_through_has_no_standardised_residual():
    fit = cs.fit([0, 0, 1], [1, 3, 7], scale=0, noise_sd=1)
    assert_allclose(fit.standardised_residuals, [-(2**0.5), 2**0.5, np.nan])
    assert np.isnan(cs.fit(range(5), np.ones(5)).standardised_residuals).all()


@pytest.mark.parametrize(
    ("x", "label"),
    [
        (pd.date_range("2020", periods=5, tz="Asia/Tokyo", name="time"), "time (UTC)"),
        (pd.to_timedelta(range(5), "s"), "x (days)"),
    ],
)
def test_the_plot_names_the_units_that_it_chose(x, label):
    figure = cs.fit(x, [1, 3, 2, 5, 4]).plot()
    plt.close(figure)
    assert figure.axes[1].get_xlabel() == label


def test_a_given_basis_is_plotted_at_its_own_points():
    prior = cs.GivenSpectrum([3, 1, 1, 3], np.eye(4))
    figure = cs.fit(range(4), [4, 2, 6, 8], prior=prior, scale=1, noise_sd=1).plot()
    plt.close(figure)
    assert_allclose(figure.axes[0].lines[-1].get_xydata().T, [range(4), [3, 1, 3, 6]])


def test_the_plotted_band_is_the_interval_at_the_level_asked_for():
    x = np.linspace(0, 1, 30)
    fit = cs.fit(x, np.cos(40 * x), noise_sd=1, scale=0)
    bands = fit.plot(level=0.6).axes[0].collections
    tops = [band.get_datalim(band.axes.transData).ymax for band in bands]
    for high in fit.interval(0.6).high, fit.observation_interval(0.6).high:
        assert pytest.approx(high.max()) in tops


def test_one_curve_is_drawn_by_default():
    assert cs.fit(range(5), [1, 3, 2, 5, 4]).sample(rng=0).shape == (1, 5)


def test_an_exact_line_has_two_degrees_of_freedom():
    fit = cs.fit(range(6), 1 + 2 * np.arange(6))
    assert fit.dof == pytest.approx(2)
