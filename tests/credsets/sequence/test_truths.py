import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special

from credsets import sequence as sq


def test_norms_of_a_power_truth_match_the_zeta_function():
    spectrum = sq.power(1e20, smooth=True)
    f = sq.power_truth(spectrum, 1.0)
    assert_allclose(sq.sobolev_norm(spectrum, f, 0.5) ** 2, special.zeta(2), rtol=1e-12)
    assert_allclose(sq.hyperrectangle_norm(spectrum, 3 * f, 1.0), 3)


@pytest.mark.parametrize(("rho", "start"), [(2, 1), (1.5, 4), (1, 1)])
def test_polished_tail_constant_matches_a_loop(rho, start):
    f = np.random.default_rng(0).normal(size=40)
    ratios = [sum(f[m - 1 :] ** 2) / sum(f[m - 1 : int(rho * m)] ** 2) for m in range(start, 41)]
    assert_allclose(sq.polished_tail_constant(f, rho, start), max(ratios))


def test_spectral_polished_tail_constant_matches_a_scan_over_c():
    spectrum, rho = sq.product(5), 0.1
    f = np.random.default_rng(0).normal(size=25)
    t = np.outer(np.geomspace(*spectrum.bounds, 20001), spectrum.eigenvalues)[1:-1]
    ratios = ((t <= 1) @ f**2) / (((rho <= t) & (t <= 1)) @ f**2)
    assert_allclose(sq.spectral_polished_tail_constant(spectrum, f, rho), ratios.max())


@pytest.mark.parametrize("method", ["likelihood", "risk"])
@pytest.mark.parametrize("bounds", [None, (0.01, 0.02)])
def test_good_bias_constant_matches_a_scan_over_chords(method, bounds):
    spectrum, f = sq.brownian(300), np.zeros(300)
    f[[0, 149]] = 30, 1
    low, high = np.log(bounds or spectrum.bounds)
    starts, lengths = np.linspace(low, high, 300)[:, None], np.geomspace(1e-5, 30, 400)
    two = sq.from_eigenvalues(spectrum.eigenvalues[[0, 149]])
    falls = two.d1(np.exp(starts), [30, 1], method) / two.d1(
        np.exp(starts + lengths), [30, 1], method
    )
    scanned = np.min(np.log(falls) / lengths)
    assert (
        scanned * (1 - 2e-3) < sq.good_bias_constant(spectrum, f, method, bounds) < scanned + 1e-9
    )
