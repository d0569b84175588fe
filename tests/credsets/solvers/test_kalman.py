"""The lock-step filter against the textbook one, run with digits to spare."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import credsets as cs
from credsets.inputs import read_data
from credsets.solvers.kalman import chain, runs

textbook = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks/reference.py"))["smooth"]

PRIORS = [
    kind(pinned) for kind in (cs.BrownianMotion, cs.IntegratedBrownianMotion) for pinned in (0, 1)
]
DESIGNS = {
    "uniform": lambda u: u,
    "ties": lambda u: np.round(4 * u),
    "mostly one tie": lambda u: np.where(u < 0.9, 0.5, u),
    "near ties, at the ends too": lambda u: np.round(6 * u) + 1e-12 * np.sin(1e3 * u) ** 2,
    "twelve decades": lambda u: 10 ** (-12 * u),
    "twelve decades, mirrored": lambda u: 1 - 10 ** (-12 * u),
}


def reference(prior, x, y, noise_sd, scale, digits):
    integrated = isinstance(prior, cs.IntegratedBrownianMotion)
    return textbook(
        x, y, noise_sd, scale, integrated=integrated, pinned=prior.pinned, digits=digits
    )


@pytest.mark.parametrize("scale", [1e-30, 1e-3, 1e4, 1e30])
@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("prior", PRIORS, ids=repr)
def test_awkward_designs_match_high_precision(prior, design, scale):
    rng = np.random.default_rng(0)
    x, y, sd = DESIGNS[design](rng.random(90)), rng.normal(size=90), 10 ** rng.uniform(-1, 1, 90)
    x_new = np.array([0, 0.3, 0.49, 1e3, x[0]])
    y_none = np.full(5, np.nan)
    exact = reference(prior, np.r_[x, x_new], np.r_[y, y_none], np.r_[sd, sd[:5]], scale, 300)
    fit = cs.fit(x, y, prior=prior, noise_sd=sd, scale=scale)
    new = fit.predict(x_new)
    assert np.all(np.abs(np.r_[fit.mean, new.mean] - exact.mean) <= 1e-9 * (1 + exact.sd))
    assert_allclose(np.r_[fit.sd, new.sd], exact.sd, rtol=1e-9)

    data = read_data(x, y, sd)
    logdet, quadratic = prior.solver(data).forms(np.array([scale / data.noise_sd**2]))
    assert_allclose(quadratic / data.noise_sd**2, exact.quadratic, rtol=1e-9)
    assert_allclose(logdet, exact.logdet - reference(prior, x, y, sd, 0, 300).logdet, atol=1e-9)


@pytest.mark.parametrize("scale", [1e-8, 1e2, 1e30])
@pytest.mark.parametrize("width", [0, 1e-13, 1e-7])
def test_a_final_cluster_that_begins_a_run_matches_high_precision(width, scale):
    """From the run before it, the cluster's information on level and slope is nearly singular."""
    rng, prior = np.random.default_rng(0), cs.IntegratedBrownianMotion()
    x = np.sort(np.r_[1e-6 * rng.random(6), 0.7 + width * rng.random(378)])
    y = rng.normal(size=x.size)
    fit = cs.fit(x, y, noise_sd=1, scale=scale)
    exact, new = reference(prior, x, y, 1.0, scale, 300), fit.predict(x)
    assert fit._posterior.solver._chain.steps == 6
    assert_allclose([fit.mean, new.mean], [exact.mean] * 2, rtol=0, atol=1e-11)
    assert_allclose([fit.sd, new.sd], [exact.sd] * 2, rtol=1e-11)


@pytest.mark.parametrize("spread", [1e3, 1e12])
@pytest.mark.parametrize("design", ["uniform", "ties"])
@pytest.mark.parametrize("prior", PRIORS, ids=repr)
def test_very_uneven_noise_matches_high_precision(prior, design, spread):
    rng = np.random.default_rng(0)
    x, sd = DESIGNS[design](rng.random(60)), spread ** rng.choice([-0.5, 0, 0.5], 60)
    y = np.sin(2 * x) + sd * rng.normal(size=60)
    fit = cs.fit(x, y, prior=prior, noise_sd=sd)
    exact = reference(prior, x, y, sd, fit.scale, 300)
    assert_allclose(fit.mean, exact.mean, atol=1e-8)
    assert_allclose(fit.sd, exact.sd, rtol=1e-9)


@pytest.mark.parametrize("prior", PRIORS[::2], ids=repr)
def test_runs_taken_in_blocks_match_high_precision(prior, monkeypatch):
    """Blocks of the usual size hold too many points for the reference."""
    for module in (chain, runs):
        monkeypatch.setattr(module, "LANES", 4)
    rng = np.random.default_rng(0)
    x, y = rng.random((2, 1700))
    fit = cs.fit(x, y, prior=prior, noise_sd=0.3, scale=10)
    exact, new = reference(prior, x, y, 0.3, 10, 90), fit.predict(x)
    assert fit._posterior.solver._chain.runs == 16
    assert_allclose([fit.mean, fit.sd, new.mean, new.sd], [exact.mean, exact.sd] * 2, rtol=1e-11)


def test_two_million_points_match_the_cosine_transform():
    x = np.arange(2.0**21)
    y = np.random.default_rng(0).normal(size=x.size)
    filtered = cs.fit(x / (x.size + 0.5), y, prior=cs.BrownianMotion(), noise_sd=1, scale=50)
    transformed = cs.fit(x, y, prior=cs.Laplacian("neumann"), noise_sd=1, scale=50)
    assert_allclose(filtered.mean, transformed.mean, atol=1e-10)
    assert_allclose(filtered.sd, transformed.sd, rtol=1e-8)


@pytest.mark.parametrize("dtype", [float, complex])
def test_working_arrays_start_on_a_cache_line(dtype):
    arrays = [runs.aligned_zeros((3, size), np.dtype(dtype)) for size in range(1, 20)]
    assert all(array.ctypes.data % 64 == 0 and not array.any() for array in arrays)


def test_too_many_very_uneven_points_are_refused():
    x = np.arange(60_000)
    with pytest.raises(ValueError, match="noise_sd varies by a factor above 10000"):
        cs.fit(x, x, noise_sd=1 + x)


@pytest.mark.parametrize("prior", PRIORS[::2], ids=repr)
def test_a_large_fit_with_near_ties_matches_high_precision(prior):
    """The benchmarks repeat this at a million points."""
    rng = np.random.default_rng(1)
    x = np.repeat(rng.random(40_000), 2) + 10 ** rng.uniform(-17, -8, 80_000)
    y = np.sin(9 * x) + 0.3 * rng.normal(size=x.size)
    fit = cs.fit(x, y, prior=prior)
    exact = reference(prior, x, y, fit.noise_sd, fit.scale, 75)
    assert_allclose(fit.mean, exact.mean, atol=1e-11)
    assert_allclose(fit.sd, exact.sd, rtol=1e-9)


@pytest.mark.parametrize("design", ["uniform", "ties", "twelve decades"])
@pytest.mark.parametrize("prior", PRIORS, ids=repr)
def test_interpolated_summaries_match_a_pass_over_the_data(prior, design):
    rng = np.random.default_rng(2)
    x = DESIGNS[design](rng.random(20_000))
    data = read_data(x, np.sin(9 * x) + rng.normal(size=x.size), rng.uniform(0.5, 2, x.size))
    solver, plain = prior.solver(data), prior.solver(data)
    plain._chain._summaries = plain._chain.forward
    interpolation = solver._chain._summaries
    for decades in ([-np.inf, -4, -1, 2], *rng.uniform(-9, 0.5, (8, 5))):
        ratios = interpolation._reach / solver._stretch * 10.0 ** np.array(decades)
        assert_allclose(solver.forms(ratios), plain.forms(ratios), rtol=2e-14, atol=2e-14 * x.size)
    assert_allclose(solver.moments(ratios[0]), plain.moments(ratios[0]), rtol=1e-11, atol=1e-12)
    assert len(interpolation._known[0]) < 20  # of about 40 small ratios


@pytest.mark.parametrize("prior", PRIORS[::2], ids=repr)
def test_the_reach_of_interpolation_matches_the_dense_trace(prior):
    rng = np.random.default_rng(3)
    x, weights = np.sort(rng.random(4096)), rng.uniform(0.5, 2, 4096)
    lock_step = chain.Chain(prior._state, True, False, x, 0 * x, weights)
    times = x.reshape(lock_step.runs, -1)
    times = times - np.r_[0, times[:-1, -1]][:, None]
    variances = [np.diag(type(prior)(pinned=True).covariance(run)) for run in times]
    traces = np.sum(variances * weights.reshape(times.shape), axis=1)
    assert lock_step.forward.rigid()[1] == pytest.approx(traces.max(), rel=1e-9, abs=0)


@pytest.mark.parametrize("decimals", [3, 16])
def test_a_smooth_curve_takes_few_passes_with_ties_or_without(decimals, monkeypatch):
    passes, summarise = [], runs.Runs.summarise
    monkeypatch.setattr(runs.Runs, "summarise", lambda r, t: passes.extend(t) or summarise(r, t))
    rng = np.random.default_rng(4)
    x = rng.random(100_000).round(decimals)
    cs.fit(x, np.sin(7 * x) + 0.5 * rng.normal(size=x.size))
    assert 4 < len(passes) <= 10


@pytest.mark.parametrize("prior", PRIORS[1::2], ids=repr)
def test_a_pinned_process_refuses_points_before_its_start(prior):
    with pytest.raises(ValueError, match=r"x is negative.* at position 1"):
        cs.fit([1, -1, 2], [0, 1, 2], prior=prior)
    with pytest.raises(ValueError, match=r"x_new is negative.* at position 0"):
        cs.fit([1, 3, 2], [0, 1, 2], prior=prior).predict(-1)


@pytest.mark.parametrize("crowding", [1, 2, 4])
@pytest.mark.parametrize("prior", PRIORS, ids=repr)
def test_the_outline_gives_the_eigenvalues_geometric_mean_within_a_factor_e(prior, crowding):
    x = np.random.default_rng(0).random(4000) ** crowding
    solver = prior.solver(read_data(x, np.sin(x)))
    # At a vast ratio, the log determinant is the sum of log(ratio * eigenvalue).
    logdet = solver.forms(np.array([1e65 / solver.largest]))[0][0]
    assert solver.outline.depth == pytest.approx(
        np.log(1e65) - logdet / (4000 - solver.flat), abs=1
    )
