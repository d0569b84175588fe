"""Three small real data sets, taken from statsmodels, which ships them as public domain."""

import csv
from dataclasses import dataclass
from importlib import resources
from typing import Any

import numpy as np
from numpy.typing import NDArray

from credsets.inputs import Floats


@dataclass(frozen=True, eq=False)
class Dataset:
    """Responses `y` at points `x`, with axis labels and the credit to show beside them."""

    x: NDArray[Any]
    y: Floats
    x_label: str
    y_label: str
    credit: str


def nile() -> Dataset:
    """Return the yearly flow of the Nile at Aswan, 1871 to 1970, as analysed by Cobb (1978).

    Examples
    --------
    >>> nile().y[:3]
    array([1120., 1160.,  963.])
    """
    credit = "Gauged at Aswan; from G. W. Cobb, The problem of the Nile, Biometrika 65 (1978)"
    return Dataset(*_read("nile", "float64"), "year", "flow (10⁸ m³)", credit)


def co2() -> Dataset:
    """Return weekly CO₂ at Mauna Loa, 1958 to 2001, by Keeling and Whorf. Its x holds dates.

    Examples
    --------
    >>> weeks = co2()
    >>> len(weeks.y), int(np.isnan(weeks.y).sum())
    (2284, 59)
    """
    credit = (
        "C. D. Keeling and T. P. Whorf, in Trends: A Compendium of Data on Global Change, "
        "Carbon Dioxide Information Analysis Center, Oak Ridge (2004)"
    )
    return Dataset(*_read("co2", "datetime64[D]"), "date", "CO₂ (ppmv)", credit)


def engel() -> Dataset:
    """Return Engel's income and food spending of 235 Belgian working-class households (1857).

    The rows are unsorted, some incomes are tied, and the noise grows with income.

    Examples
    --------
    >>> len(np.unique(engel().x))
    231
    """
    credit = "E. Engel (1857), as used by R. Koenker and G. Bassett, Econometrica 50 (1982)"
    labels = "yearly income (francs)", "yearly spending on food (francs)"
    return Dataset(*_read("engel", "float64"), *labels, credit)


def _read(name: str, x_type: str) -> tuple[NDArray[Any], Floats]:
    text = resources.files(__name__).joinpath(f"{name}.csv").read_text()
    _, *rows = csv.reader(text.splitlines())
    return np.array([x for x, _ in rows], x_type), np.array([y or "nan" for _, y in rows], float)
