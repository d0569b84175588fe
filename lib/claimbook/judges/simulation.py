"""Monte Carlo comparisons, with a tolerance that comes from the standard error."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from claimbook.judges.finding import NO_CASES, Cases, Finding, first_unusable, number

# The chance that a check rejects a true statement, shared out over its cases (Bonferroni).
FALSE_ALARM = 1e-6


@dataclass(frozen=True)
class Estimate:
    """A roughly normal statistic that is not a plain mean, such as a fitted slope."""

    value: ArrayLike
    standard_error: ArrayLike


def judge(
    draws: ArrayLike | Estimate,
    claimed: ArrayLike,
    *,
    relation: str,
    allowance: float,
    cases: Cases,
) -> Finding:
    """Whether a confidence interval for the mean of ``draws`` admits ``mean relation claimed``.

    Replicates run along the first axis. Booleans get the exact Clopper–Pearson interval and
    other draws Student's, whose level is approximate unless they are normal.
    """
    if relation not in ("==", "<=", ">="):
        raise ValueError(f"relation must be '==', '<=' or '>=', not {relation!r}")
    if isinstance(draws, Estimate):
        mean, error, runs, binary = draws.value, draws.standard_error, np.inf, False
    else:
        draws = np.asarray(draws)
        runs, binary = len(draws), draws.dtype == bool
        if runs < 2:
            return NO_CASES
        mean, error = draws.mean(axis=0), draws.std(axis=0, ddof=1) / np.sqrt(runs)
    (mean, error, target), labels = cases.select(mean, error, np.asarray(claimed, float))
    if unusable := first_unusable(labels, mean, error, target):
        return unusable

    tail = FALSE_ALARM / mean.size / (2 if relation == "==" else 1)
    if binary:
        hits = np.rint(mean * runs)
        low = np.where(hits == 0, 0, special.betaincinv(hits, runs - hits + 1, tail))
        high = np.where(hits == runs, 1, special.betainccinv(hits + 1, runs - hits, tail))
    else:
        half_width = -special.stdtrit(runs - 1, tail) * error
        low, high = mean - half_width, mean + half_width
    above, below = low - allowance - target, target - high - allowance
    excess = {"<=": above, ">=": below, "==": np.maximum(above, below)}[relation]
    worst = np.argmax(excess / np.where(high > low, high - low, 1))
    detail = (
        f"worst case{labels[worst]}: {number(mean[worst], 4)} "
        f"(standard error {number(error[worst], 2)}"
        f"{'' if isinstance(draws, Estimate) else f', {runs} runs'}), "
        f"interval [{number(low[worst], 4)}, {number(high[worst], 4)}], against "
        f"{ {'==': '', '<=': 'at most ', '>=': 'at least '}[relation] }{number(target[worst], 4)}"
    )
    return Finding(bool(np.all(excess <= 0)), mean.size, detail)
