"""A regression problem: its columns, checked and paired row by row."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from credsets.inputs.arrays import (
    LARGEST,
    Floats,
    as_array,
    as_column,
    as_finite,
    as_points,
    kind_of,
    refuse,
    refuse_blur,
)
from credsets.inputs.options import read_number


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
    index : pandas.Index or None
        The row labels, if any column had them.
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
    index: Any = None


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
    index = common_index(x=index_of(x), y=index_of(y), noise_sd=index_of(noise_sd))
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
    data = Data(points, values, weights, None, count, origin, labels=labels, kind=kind, index=index)
    if noise_sd is None:
        if 0 < max(np.nanmax(values), -np.nanmin(values)) < 1 / LARGEST:
            raise ValueError(f"y is below {1 / LARGEST:g} in size throughout; rescale it")
        return data
    if as_array(noise_sd, "noise_sd").ndim == 0:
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
    array = as_array(x, name)
    refuse(array != array, name, "is missing")  # NaN or NaT
    refuse_blur(array, name)
    origin = array.min() if array.dtype.kind == "M" and array.size else None
    return as_points(array, origin, name, dimension), origin, kind_of(x, array, name)


def read_new_design(x: ArrayLike, like: Data, name: str = "x_new") -> Floats:
    """Return further design points on the axis of `like`. A lone point counts as one row."""
    array = as_array(x, name)
    array = np.atleast_1d(array) if like.x.ndim == 1 else np.atleast_2d(array)
    refuse(array != array, name, "is missing")
    if array.size and (kind := kind_of(x, array, name)) != like.kind:
        raise TypeError(f"{name} must hold {like.kind}, as x did, not {kind}")
    return as_points(array, like.origin, name, 1 if like.x.ndim == 1 else like.x.shape[1])


def read_values(values: ArrayLike, name: str, *, missing: bool = False) -> Floats:
    """Return a fresh vector of finite numbers, with NaN for missing ones if `missing` allows."""
    array = as_array(values, name)
    if array.dtype.kind in "Mm":
        raise TypeError(f"{name} must hold real numbers, not dates or durations")
    refuse_blur(array, name)
    return as_finite(as_column(array, name), name, missing)


def index_of(column: Any) -> Any:
    """Return the row labels of a pandas column, and None for anything else."""
    return column.index if hasattr(column, "iloc") else None


def common_index(**indexes: Any) -> Any:
    """Return the first row labels. Rows pair by position, so labels that disagree are refused."""
    indexed = [(name, index) for name, index in indexes.items() if index is not None]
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
    return indexed[0][1] if indexed else None


def _label(column: Any, default: str) -> str:
    name = getattr(column, "name", None)
    return name if isinstance(name, str) and name else default
