import itertools
import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

from credsets import sequence as sq


@pytest.mark.parametrize(("options", "m"), [({}, 2), ({"m": 3}, 3)])
def test_two_dimensional_spectra_match_a_loop_over_the_rows(options, m):
    pairs = list(itertools.product(range(1, 6), repeat=2))
    product, radial = sq.product(5, **options), sq.radial(5, **options)
    assert_allclose(product.eigenvalues, [5 / i**m * 5 / j**m for i, j in pairs])
    assert_allclose(product.index, [i * j for i, j in pairs])
    assert_allclose(radial.index, [math.hypot(i, j) for i, j in pairs])
    assert_allclose(radial.eigenvalues * radial.index ** (2 * m), 25)
    for spectrum in (product, radial):
        assert spectrum.size == spectrum.weights.sum() == 25
        assert_allclose(spectrum.bounds, sq.scale_interval(25, m))


def test_one_dimensional_spectra_match_values_worked_out_for_three_points():
    covariance = np.minimum.outer(sq.grid(3), sq.grid(3))
    for spectrum, eigenvalues, top in [
        (sq.brownian(3), np.linalg.eigvalsh(covariance)[::-1], 3),
        (sq.power(3), [3, 3 / 4, 1 / 3], 3),
        (sq.power(3, m=3, delta=9), [27, 27 / 8, 1], 9),
        (sq.from_eigenvalues([0, 5, 2]), [0, 5, 2], 3),
        (sq.from_eigenvalues([0, 5, 2], m=4), [0, 5, 2], 27),
    ]:
        assert_allclose(spectrum.eigenvalues, eigenvalues)
        assert_allclose([spectrum.index, spectrum.weights], [[1, 2, 3], [1, 1, 1]])
        assert_allclose(spectrum.bounds, [np.log(3) / 3, top])


@pytest.mark.parametrize(("family", "n"), [(sq.power, 5000), (sq.product, 300), (sq.radial, 300)])
def test_steep_smooth_spectra_match_full_ones(family, n):
    full, smooth = family(n, m=12), family(n, m=12, smooth=True)
    c = 1 / np.quantile(full.eigenvalues, np.linspace(0, 1, 9))
    assert_allclose(smooth.posterior_variance(c), full.posterior_variance(c), rtol=1e-12)


@pytest.mark.parametrize(
    ("eigenvalues", "message"),
    [
        ([], "non-empty vector"),
        ([[1, 2]], "non-empty vector"),
        ([0.5, 0, -0.5], "entry 2 is -0.5"),
        ([1, np.nan], "entry 1 is nan"),
    ],
)
def test_what_is_no_list_of_eigenvalues_is_named(eigenvalues, message):
    with pytest.raises(ValueError, match=message):
        sq.from_eigenvalues(eigenvalues)


def test_a_square_too_large_to_list_is_refused_by_its_count_of_entries():
    with pytest.raises(ValueError, match=r"1e\+12 eigenvalues"):
        sq.product(10**6)
