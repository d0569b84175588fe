"""What a judge reports, and the bookkeeping of cases that judges share."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray


@dataclass(frozen=True)
class Finding:
    """The outcome of one comparison.

    ``holds`` is None when the judge could not decide. That neither passes a check nor
    rejects a control.
    """

    holds: bool | None
    cases: int
    detail: str
    figures: dict[str, Any] = field(default_factory=dict)


NO_CASES = Finding(None, 0, "no admissible case")


@dataclass(frozen=True)
class Cases:
    """Which entries of the compared arrays count (``where``), and what to call them (``at``)."""

    at: Mapping[str, ArrayLike] | None = None
    where: ArrayLike = True

    def select(self, *sides: ArrayLike) -> tuple[list[NDArray[Any]], Labels]:
        """Broadcast the sides together and keep the admissible entries, flattened."""
        at = self.at or {}
        mask, *arrays = np.broadcast_arrays(self.where, *sides, *at.values())
        kept = [array[mask.astype(bool)] for array in arrays]
        return kept[: len(sides)], Labels(dict(zip(at, kept[len(sides) :], strict=True)))


@dataclass(frozen=True)
class Labels:
    """The parameter values behind each selected case."""

    columns: Mapping[str, NDArray[Any]]

    def __getitem__(self, case: Any) -> str:
        named = ", ".join(f"{key} = {number(values[case])}" for key, values in self.columns.items())
        return f" at {named}" if named else ""


def number(value: Any, digits: int = 6) -> str:
    """A value as the reader should see it."""
    if isinstance(value, float | complex | np.inexact) or (
        isinstance(value, int | np.integer) and abs(int(value)) >= 10**7
    ):
        return f"{value:.{digits}g}".replace("e+0", "e").replace("e+", "e").replace("e-0", "e-")
    return str(value)


def first_unusable(labels: Labels, *sides: NDArray[Any]) -> Finding | None:
    """An undecided finding if there is no case or a value is not finite, else None."""
    if sides[0].size == 0:
        return NO_CASES
    bad = ~np.all([np.isfinite(side) for side in sides], axis=0)
    if bad.any():
        return Finding(None, bad.size, f"a value is not finite{labels[bad.argmax()]}")
    return None
