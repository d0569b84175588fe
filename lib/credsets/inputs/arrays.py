"""Lists, masked arrays, pandas columns and dates, turned into plain arrays."""

import datetime
import decimal
import numbers
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# Squares and cubes of the data must stay inside the range of a double.
LARGEST = 1e60

ZONED, UNZONED = "dates with a time zone", "dates without a time zone"

_DAY = np.timedelta64(1, "D")
_DIGIT = re.compile(r"\d")
_NUMERAL = re.compile(r"\s*[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?\s*")


def refuse(bad: NDArray[np.bool_], name: str, cause: str) -> None:
    """Raise a ValueError that names the first row in which `bad` holds, if there is one."""
    if bad.any():
        raise ValueError(f"{name} {cause} at position {np.argwhere(np.atleast_1d(bad))[0, 0]}")


def as_array(values: Any, name: str) -> NDArray[Any]:
    """Return an array of numbers, dates or durations, with NaN or NaT for what is missing."""
    dtype = getattr(values, "dtype", None)
    if getattr(dtype, "tz", None) is not None:
        return values.to_numpy(dtype=f"datetime64[{values.dtype.unit}]")  # in UTC
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise ValueError(f"{name} has rows of different lengths") from error
    if np.ma.is_masked(values):
        array = np.where(np.ma.getmaskarray(values), _blank(array.dtype), array)
    if array.dtype.kind not in "biufMm":
        # numpy turns the numbers in a list that also holds text into text, so look again.
        array = _from_objects(np.asarray(values if array.dtype.kind == "U" else array, "O"), name)
    if array.dtype.kind == "M" and np.datetime_data(array.dtype)[0] in ("Y", "M"):
        return array.astype("datetime64[D]")
    return array


def as_points(
    array: NDArray[Any], origin: np.datetime64 | None, name: str, dimension: int | None
) -> Floats:
    if array.dtype.kind == "M" and origin is not None:
        array = _days_since(origin, array)
    elif array.dtype.kind == "m":
        if np.datetime_data(array.dtype)[0] in ("Y", "M"):
            raise ValueError(f"{name} is in months or years, whose length varies; give it in days")
        array = array / _DAY
    if dimension == 1 or (dimension is None and array.shape[1:] in ((), (1,))):
        array = as_column(array, name)
    elif array.ndim != 2 or dimension not in (None, array.shape[1]):
        raise ValueError(f"{name} must have shape (rows, {dimension or 'd'}), not {array.shape}")
    return as_finite(array, name, missing=False)


def as_column(array: NDArray[Any], name: str) -> NDArray[Any]:
    if array.ndim == 0 or array.shape[1:] not in ((), (1,)):
        raise ValueError(f"{name} must be one column of values, not of shape {array.shape}")
    return array.reshape(-1)


def as_finite(array: NDArray[Any], name: str, missing: bool) -> Floats:
    values = array.astype(float)
    if values.size and not (values.min() >= -LARGEST and values.max() <= LARGEST):
        if not missing:
            refuse(np.isnan(values), name, "is missing")
        refuse(np.isinf(values), name, "is infinite")
        refuse(np.abs(values) > LARGEST, name, f"exceeds {LARGEST:g} in size")
    return values


def refuse_blur(array: NDArray[Any], name: str) -> None:
    if array.dtype.kind in "iu" and array.size:
        low, high = int(array.min()), int(array.max())
        if max(-low, high) > 2**53 and 0 < high - low < 1e-10 * max(-low, high):
            raise ValueError(f"{name} holds integers that floats would blur; subtract an offset")


def kind_of(values: Any, array: NDArray[Any], name: str) -> str:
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


def _from_objects(objects: NDArray[Any], name: str) -> NDArray[Any]:
    _refuse_text(objects, name)
    if all(map(_fits_int64, objects.flat)):
        return objects.astype(np.int64)  # so that `refuse_blur` sees every digit
    items = [_from_object(item, name, index) for index, item in np.ndenumerate(objects)]
    first = next((item for item in items if item is not None), np.nan)
    mixed = [item is not None and type(item) is not type(first) for item in items]
    refuse(np.reshape(mixed, objects.shape), name, "mixes numbers, dates or durations")
    blank = _blank(np.asarray(first).dtype)
    return np.reshape([blank if item is None else item for item in items], objects.shape)


def _fits_int64(item: Any) -> bool:
    # numpy counts a duration among its integers.
    whole = isinstance(item, int | np.integer) and not isinstance(item, np.timedelta64)
    return whole and abs(int(item)) < 2**63


def _blank(dtype: np.dtype[Any]) -> Any:
    return np.array("NaT", dtype)[()] if dtype.kind in "Mm" else np.nan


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


def _days_since(origin: np.datetime64, dates: NDArray[Any]) -> Floats:
    """Whole days are kept apart, since a difference in nanoseconds wraps round after 292 years."""
    days, first_day = dates.astype("datetime64[D]"), origin.astype("datetime64[D]")
    carry, rest = np.divmod((dates - days) - (origin - first_day), _DAY)
    return (days - first_day) / _DAY + carry + rest / _DAY
