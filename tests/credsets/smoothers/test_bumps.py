import numpy as np
import pytest
from numpy.testing import assert_allclose

from credsets.smoothers import holder_bump


def test_whole_smoothness_gives_a_tent_and_three_parabolas():
    x = np.linspace(-2, 2, 81)
    assert_allclose(holder_bump(x, 1, width=3), np.maximum(1.5 - abs(x), 0), atol=1e-15)
    parabolas = np.where(abs(x) < 0.5, 3 / 8 - x**2 / 2, np.maximum(1.5 - abs(x), 0) ** 2 / 4)
    assert_allclose(holder_bump(x, 2, width=3), parabolas, atol=1e-15)


@pytest.mark.parametrize(("beta", "k"), [(0.3, 0), (1, 0), (1.5, 1), (2, 1), (2.5, 2), (3, 2)])
def test_signed_bumps_nearly_attain_the_holder_constant_by_finite_differences(beta, k):
    x, step = np.linspace(-1, 3, 481, retstep=True)
    f = holder_bump(x, beta, width=2) - holder_bump(x - 2, beta, width=2)
    derivative = np.diff(f, k) / step**k
    i, j = np.triu_indices(derivative.size, 1)
    quotients = abs(derivative[j] - derivative[i]) / (x[j] - x[i]) ** (beta - k)
    assert 0.7 < quotients.max() <= 1 + 1e-8


@pytest.mark.parametrize("name", ["beta", "width"])
def test_a_bad_argument_is_named(name):
    with pytest.raises(ValueError, match=name):
        holder_bump(0.0, **{"beta": 1.0, name: 0.0})
