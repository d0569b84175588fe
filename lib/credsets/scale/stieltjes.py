"""Sharp two-sided bounds on a Stieltjes function from a few of its values.

A Stieltjes function is s(r) = Σ a_j / (1 + r λ_j) with a_j, λ_j ≥ 0, or a limit of such sums. If
u is one and u(r_k) = c, then u(r) = c (1 + r_k w(r)) / (1 + r w(r)) for another, w. Applying this
once for each known value leaves s = (A + κwB) / (1 + κw), with A, B and κ > 0 known and w unknown.
So s lies between A and B, and each new value shrinks the gap by about tanh |log(r / r_k) / 4|.

Since log κ rises and log w falls with slope at most one in log r, the slope of log s is within
|log(A / B)| / 4 of lying between those of log A and log B.
"""

import numpy as np

from credsets.inputs import Floats

# The relative accuracy that the values are first assumed to have.
ROUNDING = 2e-14


def extremes(nodes: Floats, values: Floats, points: Floats) -> Floats:
    """Return A and B at `points`, given s(0) = 1 and s(nodes) = values. Either may be the larger.

    Examples
    --------
    Three values of (1 + r)^(-1/2) nearly fix the one at r = 3.

    >>> nodes = np.array([1.0, 2.0, 8.0])
    >>> bounds = extremes(nodes, (1 + nodes) ** -0.5, np.array([3.0]))
    >>> bounds.round(4).ravel()
    array([0.5008, 0.4975])
    """
    count, r = len(nodes), np.concatenate([nodes, points])
    # Rounding can leave the values just short of those of any Stieltjes function. Lending them a
    # small one, with a term for each node, makes room; it is taken back at the end.
    loan = (values * nodes) @ (1 / np.add.outer(nodes, r))
    # If the values still fit none, they are less accurate than was assumed.
    for error in ROUNDING * 30.0 ** np.arange(8):
        lent, start = 10 * error * loan, 1 + 10 * error * values.sum()
        raised = (values + lent[:count]) / start
        pair = _narrow(r, raised, error)
        if np.all(np.abs(pair[:, :count] - raised) <= 8 * error * raised):
            return start * pair[:, count:] - lent[count:]
    raise ArithmeticError("the likelihood cannot be computed accurately enough for these data")


def _narrow(r: Floats, values: Floats, error: float) -> Floats:
    """Take in the values at the first of `r`, inferring nothing finer than their relative error."""
    count = len(values)
    first, second, odds = np.ones_like(r), np.zeros_like(r), r
    for _ in range(count):
        # Taking the least determined value next keeps errors from growing.
        doubt = np.abs(second[:count] - first[:count]) / values
        k = doubt.argmax()
        if doubt[k] < 4 * error:
            break
        a, b, value, margin = first.item(k), second.item(k), values.item(k), error / doubt.item(k)
        toward, away = (value - a) / (b - a), (b - value) / (b - a)
        odds = odds * (max(toward, margin) / max(away, margin) / odds.item(k))
        near, far, pulled = 1 + odds, r + odds * r[k], second * odds
        first, second = (first + pulled) / near, (first * r + pulled * r[k]) / far
        odds = far / near
    return np.array([first, second])
