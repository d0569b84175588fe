"""Single numbers, counts and flags."""

import numbers
from typing import Any

import numpy as np

from credsets.inputs.arrays import as_array

Seed = np.random.Generator | int | None


def read_number(value: Any, name: str, *, above: float = -np.inf, below: float = np.inf) -> float:
    """Return one real number strictly between `above` and `below`."""
    array = as_array(value, name)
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
