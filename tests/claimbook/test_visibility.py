"""The table of limits, against sequences whose thresholds can be read off by hand."""

import re

import numpy as np
import pytest

from claimbook.catalogue import Catalogue
from claimbook.site.visibility import limits_table

N = np.array([1.0, 10, 100, 1000])


def rows(claim):
    catalogue = Catalogue({})
    catalogue.records[claim.record.id] = claim.record
    body = limits_table(catalogue).split("<tbody>")[1]
    return [re.findall("<td>(.*?)</td>", row) for row in re.findall("<tr>(.*?)</tr>", body)]


@pytest.mark.parametrize(
    ("values", "target", "expected"),
    [
        (1 + 0.5 / N, 1, ["from n = 10", "from n = 100"]),
        (1 + 0.05 / N, 1, ["already at n = 1", "from n = 10"]),
        (1 + 50 / N, 1, ["from n = 1e3", "not by n = 1e3"]),
        (1 + 200 / N, 1, ["not by n = 1e3", "not by n = 1e3"]),
        ([1, 1.5, 1.05, 1], 1, ["from n = 100", "from n = 1e3"]),
        (1 / N, 0, ["the limit is 0", "the limit is 0"]),
    ],
)
def test_thresholds_worked_by_hand(claim, values, target, expected):
    claim.limit("a < b", values, target, along={"n": N}, tol=0.3, control={"five": 5})
    link = '<a href="#lemma-9-1">Lemma 9.1</a>'
    assert rows(claim) == [[link, "a &lt; b", *expected, "4 values of n, 1 to 1e3"]]


def test_refutations_and_other_kinds_of_check_get_no_row(claim):
    values, along = 1 + 1 / N, {"k": N}
    claim.rate("order", values, 1, along=along, factor=3, control={"growing": N})
    fault = claim.counterexample(printed="2", example="this", repair="1", downstream="none")
    fault.limit("printed", values, 2, along=along, tol=0.01, control={"repaired": 1})
    claim.limit("repaired", values, 1, along=along, tol=0.01, control={"printed": 2})
    assert [(row[1], row[-1]) for row in rows(claim)] == [("repaired", "4 values of k, 1 to 1e3")]
