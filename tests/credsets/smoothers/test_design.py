"""Ties, the noise level and the windows, against brute force."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import credsets as cs
from credsets.inputs import read_data
from credsets.smoothers.design import Design
from credsets.smoothers.windows import Windows


def design_of(x):
    return Design.from_data(read_data(x, np.zeros(len(x)), 1))


def test_merged_ties_match_a_groupby():
    rng = np.random.default_rng(0)
    x, y = rng.integers(-9, 9, 60) / 4, rng.normal(5, 1, 60)
    y[::7] = np.nan
    data = read_data(x, y, 1 + rng.random(60))
    design = Design.from_data(data)
    rows = pd.DataFrame({"x": x, "w": data.weights, "wy": data.weights * y, "n": 1}).dropna()
    sums = rows.groupby("x").sum()
    means = sums.wy / sums.w
    assert_array_equal(design.x, sums.index)
    assert_array_equal(design.rows_before, [0, *sums.n.cumsum()])
    assert_allclose([design.weights, design.level + design.y], [sums.w, means])
    assert_allclose(design.scatter(data), rows.w @ (y[rows.index] - means[rows.x].to_numpy()) ** 2)


@pytest.mark.parametrize("unit", [1e-20, 1, -1e20])
@pytest.mark.parametrize("point", [-700, -1.1, 0.3, 900])
def test_one_rounding_is_a_tie_and_a_hundred_are_not(point, unit):
    x = unit * np.r_[np.linspace(-0.5, 0.5, 8), point]
    step = np.spacing(x[-1])
    assert len(design_of(np.r_[x, x[-1] + step]).x) == 9
    assert len(design_of(np.r_[x, x[-1] + 100 * step]).x) == 10


@pytest.mark.parametrize("far", [-1e15, 1e15])
def test_a_few_distant_points_make_no_ties_among_the_rest(far):
    x = np.r_[np.linspace(0, 1, 81), far * np.linspace(1, 2, 19)]
    assert_array_equal(design_of(x).x, np.sort(x))


@pytest.mark.parametrize(
    ("counts", "ties_alone"),
    [
        ([1, 1, 1], False),
        ([2, 1], True),
        ([1, 3, 1, 2, 1, 1], False),
        ([1, 3, 1, 2, 1, 2], True),
    ],
)
def test_the_noise_variance_pools_the_residuals_of_lines_through_three_points(counts, ties_alone):
    rng = np.random.default_rng(1)
    points = np.sort(rng.random(len(counts)))
    groups = [rng.normal(size=count) for count in counts]
    squares, dof = sum(len(g) * g.var() for g in groups), sum(counts) - len(counts)
    means, weights = np.array([g.mean() for g in groups]), np.sqrt(counts)
    for j in range(0 if ties_alone else len(counts) - 2):
        three = slice(j, j + 3)
        squares += np.polyfit(points[three], means[three], 1, w=weights[three], full=True)[1][0]
        dof += 1
    fit = cs.local_polynomial(points.repeat(counts), np.concatenate(groups), 1)
    assert_allclose(fit.noise_sd**2, squares / dof)


@pytest.mark.parametrize("power", [0, 1])
@pytest.mark.parametrize(("unit", "shift"), [(1, 0), (0.1, 0), (1 / 3, -50), (0.7, 1000)])
def test_windows_on_a_lattice_match_integer_arithmetic(unit, shift, power):
    rng = np.random.default_rng(2)
    k, targets, widths = rng.integers(0, 60, 150), np.arange(-5, 65), rng.integers(1, 9, 70)
    design = design_of(unit * (shift + k))
    windows = Windows.around(unit * (shift + targets), unit * widths, design, 2, power)
    inside = (np.less if power else np.less_equal)(abs(k - targets[:, None]), widths[:, None])
    distinct = np.array([len(set(k[row])) for row in inside])
    assert_array_equal(windows.observations, inside.sum(axis=1))
    assert_array_equal(windows.sizes, np.maximum(distinct, 3))
    assert_array_equal(windows.bandwidths, np.where(distinct < 3, np.inf, unit * widths))
