"""The door: whatever a caller holds becomes float64 arrays here, or an error that names the cause.

Nothing here imports pandas, and nothing writes to the caller's arrays.
"""

import datetime
import decimal
import numbers
import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Seed = np.random.Generator | int | None

# Squares and cubes of the data must stay inside the range of a double.
LARGEST = 1e60

ZONED, UNZONED = "dates with a time zone", "dates without a time zone"

_DAY = np.timedelta64(1, "D")
_DIGIT = re.compile(r"\d")
_NUMERAL = re.compile(r"\s*[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?\s*")


@dataclass(frozen=True)
class Data:
    """Validated observations, in the caller's row order. Treat the arrays as read-only.

    Attributes
    ----------
    x : ndarray, shape (rows,) or (rows, d)
        Finite design points. Dates are days since `origin`.
    y : ndarray, shape (rows,)
        Responses, NaN where missing.
    weights : ndarray, shape (rows,)
        Row i has noise variance ``noise_sd**2 / weights[i]``. Zero where y is missing; the
        others average one.
    noise_sd : float or None
        The noise level at weight one, if known.
    count : int
        The number of rows with a response.
    origin : numpy.datetime64 or None
        The earliest date, if x held dates.
    row_noise_sd : ndarray or None
        The noise level of each row, if it was given per point.
    labels : (str, str)
        The names of x and y, for the axes of a plot.
    kind : str
        What x held, in words. Further points must be of the same kind.
    """

    x: Floats
    y: Floats
    weights: Floats
    noise_sd: float | None
    count: int
    origin: np.datetime64 | None = None
    row_noise_sd: Floats | None = None
    labels: tuple[str, str] = ("x", "y")
    kind: str = "numbers"


def read_data(
    x: ArrayLike, y: ArrayLike, noise_sd: ArrayLike | None = None, *, dimension: int | None = 1
) -> Data:
    """Validate a regression problem. `dimension` is that of a design point; None allows any.

    Examples
    --------
    >>> data = read_data([3, 1, 2], [0.5, None, 0.7])
    >>> data.count, data.weights
    (2, array([1., 0., 1.]))
    >>> read_data([0, float("nan")], [1, 2])
    Traceback (most recent call last):
    ValueError: x is missing at position 1
    """
    _require_same_index(x=x, y=y, noise_sd=noise_sd)
    points, origin, kind = read_design(x, dimension=dimension)
    values = read_values(y, "y", missing=True)
    if len(values) != len(points):
        raise ValueError(f"x has {len(points)} rows but y has {len(values)}")
    observed = ~np.isnan(values)
    count = int(np.count_nonzero(observed))
    if count == 0:
        raise ValueError("y has no observed values")
    weights = observed.astype(float)
    labels = _label(x, "x"), _label(y, "y")
    data = Data(points, values, weights, None, count, origin, labels=labels, kind=kind)
    if noise_sd is None:
        if 0 < np.nanmax(np.abs(values)) < 1 / LARGEST:
            raise ValueError(f"y is below {1 / LARGEST:g} in size throughout; rescale it")
        return data
    if _as_array(noise_sd, "noise_sd").ndim == 0:
        level = read_number(noise_sd, "noise_sd", above=1 / LARGEST, below=LARGEST)
        return replace(data, noise_sd=level)

    levels = read_values(noise_sd, "noise_sd", missing=True)
    if len(levels) != len(values):
        raise ValueError(f"y has {len(values)} rows but noise_sd has {len(levels)}")
    refuse(observed & np.isnan(levels), "noise_sd", "is missing")
    refuse(levels <= 0, "noise_sd", "is not positive")
    refuse(levels < 1 / LARGEST, "noise_sd", f"is below {1 / LARGEST:g}")
    weights[observed] = levels[observed] ** -2.0
    precision = float(weights.sum()) / count
    return replace(data, weights=weights / precision, noise_sd=precision**-0.5, row_noise_sd=levels)


def read_design(
    x: ArrayLike, name: str = "x", *, dimension: int | None = 1
) -> tuple[Floats, np.datetime64 | None, str]:
    """Return finite design points, the earliest date if they were dates, and their kind."""
    array = _as_array(x, name)
    refuse(array != array, name, "is missing")  # NaN or NaT
    _refuse_blur(array, name)
    origin = array.min() if array.dtype.kind == "M" and array.size else None
    return _as_points(array, origin, name, dimension), origin, _kind(x, array, name)


def read_new_design(x: ArrayLike, like: Data, name: str = "x_new") -> Floats:
    """Return further design points on the axis of `like`. A lone point counts as one row."""
    array = _as_array(x, name)
    array = np.atleast_1d(array) if like.x.ndim == 1 else np.atleast_2d(array)
    refuse(array != array, name, "is missing")
    if array.size and (kind := _kind(x, array, name)) != like.kind:
        raise TypeError(f"{name} must hold {like.kind}, as x did, not {kind}")
    return _as_points(array, like.origin, name, 1 if like.x.ndim == 1 else like.x.shape[1])


def read_values(values: ArrayLike, name: str, *, missing: bool = False) -> Floats:
    """Return a fresh vector of finite numbers, with NaN for missing ones if `missing` allows."""
    array = _as_array(values, name)
    if array.dtype.kind in "Mm":
        raise TypeError(f"{name} must hold real numbers, not dates or durations")
    _refuse_blur(array, name)
    return _as_finite(_as_column(array, name), name, missing)


def read_number(value: Any, name: str, *, above: float = -np.inf, below: float = np.inf) -> float:
    """Return one real number strictly between `above` and `below`."""
    array = _as_array(value, name)
    if value is None or array.ndim or array.dtype.kind not in "iuf":
        raise TypeError(f"{name} must be one real number, not {value!r}")
    if not np.isfinite(array):
        raise ValueError(f"{name} must be finite, not {value}")
    if not above < float(array) < below:
        limits = f"above {above:g}" + (f" and below {below:g}" if below < np.inf else "")
        raise ValueError(f"{name} must be {limits}, not {value}")
    return float(array)


def read_count(value: Any, name: str, *, least: int = 0) -> int:
    """Return a whole number that is at least `least`."""
    if not isinstance(value, numbers.Integral) or isinstance(value, bool):
        raise TypeError(f"{name} must be a whole number, not {value!r}")
    if int(value) < least:
        raise ValueError(f"{name} must be at least {least}, not {value}")
    return int(value)


def read_flag(value: Any, name: str) -> bool:
    """Return True or False, which may be written 1 or 0. Text and other numbers are refused."""
    if not isinstance(value, numbers.Integral | np.bool_) or value not in (0, 1):
        raise TypeError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def refuse(bad: NDArray[np.bool_], name: str, cause: str) -> None:
    """Raise a ValueError that names the first row in which `bad` holds, if there is one."""
    if bad.any():
        raise ValueError(f"{name} {cause} at position {np.argwhere(np.atleast_1d(bad))[0, 0]}")


def _require_same_index(**columns: Any) -> None:
    """Rows are paired by position, which would silently mismatch differently labelled columns."""
    indexed = [(name, col.index) for name, col in columns.items() if hasattr(col, "iloc")]
    for name, index in indexed[1:]:
        first, labels = indexed[0]
        alike = len(index) == len(labels) and index.nlevels == labels.nlevels
        if alike and not index.equals(labels) and index.isin(labels).any():
            same = index.isin(labels).all()
            fault = "the same row labels in different orders" if same else "different row labels"
            raise ValueError(
                f"{first} and {name} have {fault}; "
                "align them, or pass .to_numpy() to pair rows by position"
            )


def _label(column: Any, default: str) -> str:
    name = getattr(column, "name", None)
    return name if isinstance(name, str) and name else default


def _kind(values: Any, array: NDArray[Any], name: str) -> str:
    """A date without a time zone is no definite instant, so it cannot be set beside one with."""
    if array.dtype.kind != "M":
        return "durations" if array.dtype.kind == "m" else "numbers"
    if getattr(getattr(values, "dtype", None), "tz", None) is not None:
        return ZONED
    items = np.asarray(values)
    if items.dtype.kind != "O":
        return UNZONED
    zoned = np.array([getattr(item, "tzinfo", None) is not None for item in items.flat])
    refuse(zoned != zoned[0], name, "mixes dates with and without a time zone")
    return ZONED if zoned[0] else UNZONED


def _as_array(values: Any, name: str) -> NDArray[Any]:
    """Return an array of numbers, dates or durations, with NaN or NaT for what is missing."""
    dtype = getattr(values, "dtype", None)
    if getattr(dtype, "tz", None) is not None:
        return values.to_numpy(dtype=f"datetime64[{values.dtype.unit}]")  # in UTC
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise ValueError(f"{name} has rows of different lengths") from error
    if np.ma.is_masked(values):
        blank = array.dtype.type("NaT") if array.dtype.kind in "Mm" else np.nan
        array = np.where(np.ma.getmaskarray(values), blank, array)
    if array.dtype.kind not in "biufMm":
        # numpy turns the numbers in a list that also holds text into text, so look again.
        array = _from_objects(np.asarray(values if array.dtype.kind == "U" else array, "O"), name)
    if array.dtype.kind == "M" and np.datetime_data(array.dtype)[0] in ("Y", "M"):
        return array.astype("datetime64[D]")
    return array


def _from_objects(objects: NDArray[Any], name: str) -> NDArray[Any]:
    _refuse_text(objects, name)
    if all(isinstance(item, int | np.integer) and abs(int(item)) < 2**63 for item in objects.flat):
        return objects.astype(np.int64)  # so that `_refuse_blur` sees every digit
    items = [_from_object(item, name, index) for index, item in np.ndenumerate(objects)]
    kind = next((type(item) for item in items if item is not None), float)
    mixed = [item is not None and type(item) is not kind for item in items]
    refuse(np.reshape(mixed, objects.shape), name, "mixes numbers, dates or durations")
    blank = np.nan if kind is float else kind("NaT")
    return np.reshape([blank if item is None else item for item in items], objects.shape)


def _refuse_text(objects: NDArray[Any], name: str) -> None:
    """One stray cell makes a whole column text, so blame the first that is no number or date."""
    texts = [(index, item) for index, item in np.ndenumerate(objects) if isinstance(item, str)]
    if texts:
        numerals = any(_NUMERAL.fullmatch(text) for _, text in texts)
        plausible = _NUMERAL.fullmatch if numerals else _DIGIT.search
        index, text = next((pair for pair in texts if not plausible(pair[1])), texts[0])
        raise TypeError(
            f"{name} is text{_place(index)}: {text!r}; convert it to numbers or dates, "
            "as pandas.to_numeric, pandas.to_datetime and numpy.datetime64 do"
        )


def _place(index: tuple[int, ...]) -> str:
    return f" at position {index[0]}" if index else ""


def _from_object(item: Any, name: str, index: tuple[int, ...]) -> Any:
    if item is None or item is np.ma.masked or type(item).__name__ in ("NAType", "NaTType"):
        return None
    if hasattr(item, "to_timestamp"):  # a pandas Period stands for its start
        item = item.to_timestamp()
    if hasattr(item, "asm8"):  # pandas keeps nanoseconds, which the standard types drop
        return item.asm8
    if isinstance(item, datetime.datetime) and item.tzinfo is not None:
        item = item.astimezone(datetime.UTC).replace(tzinfo=None)
    if isinstance(item, datetime.date | np.datetime64):
        return np.datetime64(item)
    if isinstance(item, datetime.timedelta | np.timedelta64):
        return np.timedelta64(item)
    if isinstance(item, numbers.Real | decimal.Decimal | np.bool_):
        return None if np.isnan(float(item)) else float(item)
    raise TypeError(f"{name} is not a real number{_place(index)}: {item!r:.60}")


def _refuse_blur(array: NDArray[Any], name: str) -> None:
    if array.dtype.kind in "iu" and array.size:
        low, high = int(array.min()), int(array.max())
        if max(-low, high) > 2**53 and 0 < high - low < 1e-10 * max(-low, high):
            raise ValueError(f"{name} holds integers that floats would blur; subtract an offset")


def _days_since(origin: np.datetime64, dates: NDArray[Any]) -> Floats:
    """Whole days are kept apart, since a difference in nanoseconds wraps round after 292 years."""
    days, first_day = dates.astype("datetime64[D]"), origin.astype("datetime64[D]")
    carry, rest = np.divmod((dates - days) - (origin - first_day), _DAY)
    return (days - first_day) / _DAY + carry + rest / _DAY


def _as_points(
    array: NDArray[Any], origin: np.datetime64 | None, name: str, dimension: int | None
) -> Floats:
    if array.dtype.kind == "M" and origin is not None:
        array = _days_since(origin, array)
    elif array.dtype.kind == "m":
        if np.datetime_data(array.dtype)[0] in ("Y", "M"):
            raise ValueError(f"{name} is in months or years, whose length varies; give it in days")
        array = array / _DAY
    if dimension == 1 or (dimension is None and array.shape[1:] in ((), (1,))):
        array = _as_column(array, name)
    elif array.ndim != 2 or dimension not in (None, array.shape[1]):
        raise ValueError(f"{name} must have shape (rows, {dimension or 'd'}), not {array.shape}")
    return _as_finite(array, name, missing=False)


def _as_column(array: NDArray[Any], name: str) -> NDArray[Any]:
    if array.ndim == 0 or array.shape[1:] not in ((), (1,)):
        raise ValueError(f"{name} must be one column of values, not of shape {array.shape}")
    return array.reshape(-1)


def _as_finite(array: NDArray[Any], name: str, missing: bool) -> Floats:
    values = array.astype(float)
    if values.size and not (values.min() >= -LARGEST and values.max() <= LARGEST):
        if not missing:
            refuse(np.isnan(values), name, "is missing")
        refuse(np.isinf(values), name, "is infinite")
        refuse(np.abs(values) > LARGEST, name, f"exceeds {LARGEST:g} in size")
    return values
