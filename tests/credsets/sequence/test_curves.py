import numpy as np
from numpy.testing import assert_allclose

from credsets.sequence.curves import Curves, knots


def test_a_polynomial_is_reproduced_out_to_the_first_and_last_knots():
    polynomial = np.polynomial.Polynomial([3, -1, 0.5, 2, -0.25])
    t = knots((0.1, 10), step=0.25)
    between = np.linspace(t[0], t[-1], 401)
    assert_allclose(Curves(t, polynomial(t)[None])(0, between), polynomial(between), atol=1e-8)
