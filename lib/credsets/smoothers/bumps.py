"""The bumps from which the lecture's lower bounds are built."""

from math import ceil, comb

import numpy as np
from numpy.typing import ArrayLike
from scipy import interpolate

from ..inputs import Floats, read_number


def holder_bump(x: ArrayLike, beta: float, width: float = 1.0) -> Floats:
    """Return at x a bump of the Hölder class with M = 1, which vanishes beyond width/2 from 0.

    With k the largest integer below beta, it is a multiple of the B-spline of degree k + 1, whose
    kth derivative is at most S = C(k, k // 2) in size and has slope at most
    L = C(k + 1, (k + 1) // 2). Over a distance t that derivative changes by at most
    min(Lt, 2S) <= (Lt)^(beta - k) (2S)^(1 - beta + k), and the spline is divided by this constant.
    A row of disjoint bumps, with any signs, is then in the class too.

    Examples
    --------
    >>> holder_bump([-0.75, -0.25, 0.0], beta=1).round(12)
    array([0.  , 0.25, 0.5 ])
    """
    beta, width = read_number(beta, "beta", above=0), read_number(width, "width", above=0)
    k = ceil(beta) - 1
    slope, size = comb(k + 1, (k + 1) // 2), comb(k, k // 2)
    constant = slope ** (beta - k) * (2 * size) ** (1 - beta + k)
    spline = interpolate.BSpline.basis_element(np.arange(k + 3))
    place = (k + 2) * (np.asarray(x, float) / width + 0.5)
    values = np.where((place <= 0) | (place >= k + 2), 0, spline(place.clip(0, k + 2)))
    return values * (width / (k + 2)) ** beta / constant
