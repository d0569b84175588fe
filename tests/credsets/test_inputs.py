"""Data as users hold them read as clean arrays do, or fail with the argument, cause and row."""

import datetime as dt
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import credsets as cs
from credsets.inputs import read_count, read_data, read_design, read_new_design, read_number

X, Y = [3, 0, 1, 7], [2, 5, 1, 4]
DAYS = np.datetime64("2020-03-27") + np.array(X, "timedelta64[D]")
UTC = pd.DatetimeIndex(DAYS, tz="UTC")


@pytest.mark.parametrize(
    "convert",
    [
        list,
        tuple,
        *(np.dtype(name).type for name in ["i1", "u1", "u8", "f2", "f4", "g"]),
        lambda v: np.array(v, ">f8"),
        lambda v: np.array(v, object),
        lambda v: np.array(v)[:, None],
        lambda v: [Decimal(k) for k in v],
        lambda v: [Fraction(k) for k in v],
        np.ma.masked_array,
        pd.Index,
        pd.DataFrame,
        lambda v: pd.Series(v, index=list("dcba")),
        lambda v: pd.Series(v, dtype="Int64"),
        lambda v: pd.Series(v, dtype="category"),
    ],
)
def test_numbers_match_plain_floats(convert):
    data = read_data(convert(X), convert(Y), convert(Y))
    assert data.x.dtype == data.y.dtype == np.float64
    assert_array_equal([data.x, data.y, data.row_noise_sd], [X, Y, Y])


@pytest.mark.parametrize(
    "x",
    [
        DAYS,
        DAYS.astype("datetime64[ns]"),
        DAYS.tolist(),
        DAYS - DAYS.min(),
        [dt.timedelta(days) for days in X],
        np.array([np.timedelta64(days, "D") for days in X], object),
        np.array([np.timedelta64(days * 86_400 * 10**9, "ns") for days in X], object),
        pd.Series(DAYS),
        pd.PeriodIndex(DAYS, freq="D"),
        # The clocks change in this week.
        UTC.tz_convert("Europe/Amsterdam"),
        pd.Series(UTC.tz_convert("Europe/Amsterdam")),
        list(UTC.tz_convert("Europe/Amsterdam")),
        list(UTC.tz_convert("Europe/Amsterdam").to_pydatetime()),
    ],
)
def test_dates_match_elapsed_days(x):
    assert_array_equal(read_design(x)[0], X)


def test_months_and_nanoseconds_match_elapsed_days():
    assert_array_equal(read_design(np.array(["2020-02", "2020-03"], "datetime64[M]"))[0], [0, 29])
    instants = np.datetime64("2020-01-01", "ns") + np.array([0, 1], "timedelta64[ns]")
    assert read_design(instants)[0][1] == pytest.approx(1e-9 / 86_400, rel=1e-12, abs=0)


def test_new_dates_share_the_origin_and_kind():
    data = read_data(UTC, Y)
    assert_array_equal(read_new_design(dt.date(2020, 3, 25), read_data(DAYS, Y)), [-2])
    assert_array_equal(read_new_design(pd.Timestamp("2020-03-28 09:00+09:00"), data), [1])
    with pytest.raises(TypeError, match="x_new must hold dates"):
        read_new_design([1.0], data)
    with pytest.raises(TypeError, match="x_new must hold numbers"):
        read_new_design(DAYS, read_data(X, Y))


@pytest.mark.parametrize(
    ("x", "x_new", "message"),
    [
        (UTC.tz_convert("Asia/Tokyo"), DAYS, "must hold dates with a time zone"),
        (list(UTC), dt.date(2020, 3, 25), "must hold dates with a time zone"),
        (DAYS, UTC, "must hold dates without a time zone"),
        (pd.to_timedelta(X, "s"), 2, "must hold durations"),
        (X, pd.Timedelta(2, "s"), "must hold numbers"),
        (DAYS, [pd.NaT], "is missing at position 0"),
    ],
)
def test_new_points_whose_meaning_would_be_a_guess_are_refused(x, x_new, message):
    with pytest.raises((TypeError, ValueError), match=f"x_new {message}"):
        read_new_design(x_new, read_data(x, Y))


def test_centuries_in_nanoseconds_match_the_calendar():
    dates = [dt.datetime(1700, 1, 1, 18), dt.datetime(1850, 6, 1, 6), dt.datetime(2200, 1, 1)]
    beyond = [dt.datetime(1500, 1, 1), dt.datetime(2500, 1, 1, 12)]
    days = [(date - dates[0]) / dt.timedelta(1) for date in dates + beyond]
    data = read_data(np.array(dates, "datetime64[ns]"), [1, 2, 3])
    assert_array_equal(np.r_[data.x, read_new_design(beyond, data)], days)


def test_close_new_points_are_read_on_an_axis_of_epoch_nanoseconds():
    x = 17 * 10**17 + 10**9 * np.array(X)
    assert_array_equal(read_new_design(x[1] + np.arange(2), read_data(x, Y)), [1.7e18] * 2)


@pytest.mark.parametrize(
    "index", [UTC, list("abcd"), [4, 5, 6, 7], pd.MultiIndex.from_arrays([X, Y])]
)
def test_unrelated_row_labels_are_paired_by_position(index):
    assert_array_equal(read_data(pd.Series(X), pd.Series(Y, index)).y, Y)


def test_a_column_called_name_is_no_label():
    assert read_data(pd.DataFrame({"name": X}), pd.Series(Y, name="flow")).labels == ("x", "flow")


@pytest.mark.parametrize(
    "y",
    [
        [2, None, 1, 4],
        [2, np.nan, 1, 4],
        [2, pd.NA, 1, 4],
        np.ma.masked_equal(Y, 5),
        np.ma.masked_invalid([2, np.inf, 1, 4]),
        pd.Series([2, None, 1, 4], dtype="Int64"),
        pd.array([2, None, 1, 4], dtype="Float32"),
    ],
)
def test_missing_responses_match_nan(y):
    data = read_data(X, y, [1, None, 2, 2])
    assert_array_equal(data.y, [2, np.nan, 1, 4])
    assert data.weights / data.noise_sd**2 == pytest.approx([1, 0, 0.25, 0.25])
    assert data.count == 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([0, 1, np.nan, np.nan], Y), "x is missing at position 2"),
        ((np.ma.masked_equal(X, 0), Y), "x is missing at position 1"),
        ((pd.to_datetime(["2020", None, "2021", "2022"]), Y), "x is missing at position 1"),
        (([0, 1, 2, np.inf], Y), "x is infinite at position 3"),
        ((X, [None, -np.inf, 0, 0]), "y is infinite at position 1"),
        ((X, [0, 0, 1e200, 0]), "y exceeds 1e.60 in size at position 2"),
        ((X, [0, 1, "n/a", 3]), "y is text at position 2: 'n/a'"),
        ((pd.Series(["1", "2.5", "3e2", "Total"]), Y), "x is text at position 3: 'Total'"),
        ((X, [1j, 0, 0, 0]), "y is not a real number at position 0"),
        ((X, DAYS), "y must hold real numbers"),
        (([dt.date(2020, 1, 1), 1, 2, 3], Y), "x mixes .* at position 1"),
        ((2**60 + np.array(X), Y), "x holds integers that floats would blur"),
        ((2**60 + np.array(X, object), Y), "x holds integers that floats would blur"),
        ((X, 2**60 + np.array(Y)), "y holds integers that floats would blur"),
        ((X, 1e-200 * np.array(Y)), "y is below 1e-60"),
        ((["1958-03-29", "1958-04-05", "Total"], Y), "x is text at position 2: 'Total'"),
        (([*UTC[:3], dt.datetime(2020, 1, 1)], Y), "x mixes .* time zone at position 3"),
        (([np.timedelta64(1, "D"), None], Y[:2]), "x is missing at position 1"),
        ((np.ma.array(np.array(X, "m8[h]"), mask=[0, 1, 0, 0]), Y), "x is missing at position 1"),
        ((np.array(X, "timedelta64[M]"), Y), "x is in months or years"),
        ((X, Y, [[1], [1, 2]]), "noise_sd has rows of different lengths"),
        ((pd.Series([None, *X]).dropna(), pd.Series([*Y, None]).dropna()), "different row labels"),
        ((X, Y[:3]), "x has 4 rows but y has 3"),
        ((np.ones((4, 2)), Y), "x must be one column"),
        (([[1], [1, 2]], Y), "x has rows of different lengths"),
        (([], []), "y has no observed values"),
        ((X, [None] * 4), "y has no observed values"),
        ((X, Y, 0), "noise_sd must be above"),
        ((X, Y, np.nan), "noise_sd must be finite"),
        ((X, Y, [1, 1, -1, 1]), "noise_sd is not positive at position 2"),
        ((X, Y, [1, None, 1, 1]), "noise_sd is missing at position 1"),
        ((X, Y, [1, 1]), "noise_sd has 2"),
        ((pd.Series(X).sort_values(), pd.Series(Y)), "same row labels in different orders"),
    ],
)
def test_errors_name_argument_cause_and_position(arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        read_data(*arguments)


@pytest.mark.parametrize("value", [True, "1", [1], None, 1j])
def test_scalars_of_the_wrong_type_are_refused(value):
    for read in (read_number, read_count):
        with pytest.raises(TypeError, match="level"):
            read(value, "level")


@pytest.mark.parametrize("prior", [cs.BrownianMotion, cs.FoldedBrownianMotion])
def test_a_number_is_not_taken_for_a_flag(prior):
    with pytest.raises(TypeError, match="pinned must be True or False"):
        prior(pinned=0.5)


@pytest.mark.parametrize(("x", "bandwidth"), [(X, dt.timedelta(2)), (DAYS, DAYS[0])])
def test_a_bandwidth_must_be_a_distance_along_x(x, bandwidth):
    with pytest.raises(TypeError, match="bandwidth must be a number, or a duration"):
        cs.local_polynomial(x, Y, bandwidth)
