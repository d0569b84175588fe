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


def test_norms_of_several_truths_match_values_worked_out_for_four_points():
    spectrum, f = sq.power(4), [[2, 0, 0, 0], [0, 3, 0, -2]]
    assert_allclose(sq.power_truth(spectrum, 1.5), [2, 1 / 2, 2 / 9, 1 / 8])
    assert_allclose(sq.sobolev_norm(spectrum, f, 1), [1, 5])
    assert_allclose(sq.hyperrectangle_norm(spectrum, f, 1.5), [1, 16])


def test_polished_tail_constants_of_several_truths_match_values_worked_out():
    f = [[1, 1, 1, 1, 1], [1, 0, 0, 0, 1], [3, 0, 0, 0, 0], [0, 0, 0, 0, 0], [1, 2, 0, 1, 3]]
    assert_allclose(sq.polished_tail_constant(f), [5 / 2, np.inf, 1, 1, 3])
    assert_allclose(sq.polished_tail_constant(f, rho=1, start=5), 1)


@pytest.mark.parametrize("bounds", [(0.5, 2.0), (0.05, 30.0)])
def test_spectral_polished_tail_constant_matches_a_look_either_side_of_every_jump(bounds):
    rng = np.random.default_rng(0)
    for _ in range(50):
        eigenvalues, rho = np.exp(rng.uniform(-4, 4, 25)), rng.uniform(0.05, 0.6)
        f = rng.standard_cauchy((3, 25))
        c = np.outer(np.r_[1 / eigenvalues, rho / eigenvalues], [1 - 1e-9, 1 + 1e-9])
        t = np.outer(eigenvalues, np.clip(c, *bounds))
        tail, block = f**2 @ (t <= 1), f**2 @ ((rho <= t) & (t <= 1))
        with np.errstate(divide="ignore", invalid="ignore"):
            expected = np.nanmax(tail / block, axis=1)
        found = sq.spectral_polished_tail_constant(sq.from_eigenvalues(eigenvalues), f, rho, bounds)
        assert_allclose(1 / found, 1 / expected, rtol=0, atol=1e-12)


@pytest.mark.parametrize(("method", "power"), [("likelihood", 1), ("risk", 2)])
def test_good_bias_constant_of_one_coefficient_is_the_slope_at_the_lower_bound(method, power):
    spectrum = sq.from_eigenvalues([7, 0.5, 0])
    assert_allclose(sq.good_bias_constant(spectrum, [0, 3, 0], method, (0.5, 9)), power / 5)
    assert sq.good_bias_constant(spectrum, 0, method) == np.inf


def test_arguments_outside_the_conditions_are_refused():
    for options in ({"rho": 0.9}, {"start": 0}, {"start": 4}):
        with pytest.raises(ValueError, match="needs rho >= 1"):
            sq.polished_tail_constant([1, 1, 1], **options)
    for rho in (0, 1):
        with pytest.raises(ValueError, match="needs 0 < rho < 1"):
            sq.spectral_polished_tail_constant(sq.power(3), 1, rho)
    with pytest.raises(ValueError, match="not smooth"):
        sq.spectral_polished_tail_constant(sq.power(1e6, smooth=True), 1, 0.5)
