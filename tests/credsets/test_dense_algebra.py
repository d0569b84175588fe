"""Every route through the engine, held against the textbook formulas with dense matrices."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import linalg, optimize, special, stats

import credsets as cs
from credsets.inputs import read_data
from credsets.radius import weighted_chi2_quantile

N = 30


def scattered(rng):
    x = rng.uniform(0.05, 1, N)
    x[5], x[7] = x[4], x[6] + 1e-9
    return x


def regular(rng):
    return rng.permutation(1990 + 0.25 * np.arange(N))


def rectangle(rng):
    return rng.permutation(np.indices((5, N // 5)).reshape(2, N).T * [2.0, 0.1])


def cloud(rng):
    return rng.uniform(size=(N, 2))


DECAY = N / np.arange(1.0, N + 1) ** 3
ROUTES = [
    (cs.BrownianMotion(), scattered),
    (cs.BrownianMotion(pinned=True), scattered),
    (cs.BrownianMotion(pinned=True), lambda rng: cs.grid(N)),
    (cs.IntegratedBrownianMotion(), scattered),
    (cs.IntegratedBrownianMotion(pinned=True), scattered),
    (cs.BrownianMotion(), lambda rng: 7 * scattered(rng)),
    (cs.IntegratedBrownianMotion(), lambda rng: scattered(rng) / 7),
    (cs.FoldedBrownianMotion(2), scattered),
    (cs.FoldedBrownianMotion(3, pinned=True), scattered),
    (cs.CovarianceFunction(lambda s, t: np.exp(-((s - t) ** 2) / 0.1)), scattered),
    (cs.CovarianceFunction(lambda s, t: np.exp(-np.abs(s - t).sum(-1)), flat_degree=1), cloud),
    (cs.PowerSpectrum(m=3, delta=0.5), regular),
    (cs.GivenSpectrum(np.where(np.arange(N) < 20, DECAY, 0)), regular),
    (cs.GivenSpectrum(DECAY, stats.ortho_group.rvs(N, random_state=0)), regular),
    (cs.Laplacian("mixed"), regular),
    (cs.Laplacian("dirichlet", m=4), regular),
    (cs.Laplacian("neumann"), regular),
    (cs.ProductSpectrum(), rectangle),
    (cs.RadialSpectrum(m=1.5), rectangle),
]


class Problem:
    """Data, and their posterior from the bordered system of universal kriging."""

    def __init__(self, prior, design, kind):
        rng = np.random.default_rng(0)
        self.x = design(rng)
        self.covariance, self.flat = prior.covariance(self.x), prior.flat_basis(self.x)
        values, vectors = np.linalg.eigh(self.covariance)
        curve = vectors @ (np.sqrt(np.abs(values / values[-3])) * rng.normal(size=N))
        self.ratio = 30 / values[-3]
        self.sd = rng.uniform(0.2, 0.8, N) if kind == "per point" else np.full(N, 0.4)
        self.y = 1.5 * curve + self.sd * rng.normal(size=N)
        if kind == "missing":
            self.y[[0, 4, 11, np.argmax(self.x.reshape(N, -1)[:, 0])]] = np.nan
        self.seen = ~np.isnan(self.y)

    def posterior(self, c, sd):
        seen, p = self.seen, self.flat.shape[1]
        cross = np.hstack([c * self.covariance[:, seen], self.flat])
        system = np.vstack([cross[seen], np.hstack([self.flat[seen].T, np.zeros((p, p))])])
        system += np.diag(np.append(sd[seen] ** 2, np.zeros(p)))
        gain = np.linalg.solve(system, cross.T).T
        return gain[:, : seen.sum()] @ self.y[seen], c * self.covariance - gain @ cross.T

    def contrasts(self, sd):
        """Return the prior covariance and the data, whitened and freed of the flat part."""
        rows = np.diag(1 / sd)[self.seen]
        if self.flat.size:
            rows = linalg.null_space((rows @ self.flat).T).T @ rows
        return rows @ self.covariance @ rows.T, rows @ np.nan_to_num(self.y)


@pytest.fixture(params=ROUTES, ids=lambda route: type(route[0]).__name__)
def route(request):
    return request.param


@pytest.mark.parametrize("kind", ["equal", "per point", "missing"])
def test_solver_matches_dense_algebra(route, kind):
    problem = Problem(*route, kind)
    data = read_data(problem.x, problem.y, problem.sd, dimension=route[0].dimension)
    solver, ratio, sd = route[0].solver(data), problem.ratio, problem.sd / data.noise_sd

    matrix, z = problem.contrasts(sd)
    sigmas = [np.eye(z.size) + r * matrix for r in (0, ratio / 100, ratio)]
    logdets, forms = solver.forms(np.array([0, ratio / 100, ratio]))
    assert_allclose(logdets, np.linalg.slogdet(sigmas).logabsdet, rtol=1e-8, atol=1e-12)
    assert_allclose(forms, [z @ np.linalg.solve(sigma, z) for sigma in sigmas], rtol=1e-8)
    assert solver.flat == problem.flat.shape[1]
    assert solver.largest >= 0.999 * np.linalg.eigvalsh(matrix)[-1]

    mean, covariance = problem.posterior(ratio, sd)
    for moments in solver.moments(ratio), solver.moments(ratio, problem.x):
        assert_allclose(moments[0], mean, rtol=1e-8, atol=1e-8)
        assert_allclose(moments[1], np.diag(covariance), rtol=1e-7, atol=1e-10)

    points, variances = np.array([0.3, 2j, -1 + 4j, -30 + 50j]), np.linalg.eigvalsh(covariance)
    expected = np.log(1 + np.outer(points, variances)).sum(axis=1)
    assert_allclose(solver.ball_logdet(ratio)(points), expected, rtol=1e-7)

    draws = solver.deviations(ratio, 20_000, np.random.default_rng(1))
    error = np.sqrt((np.outer(*2 * [np.diag(covariance)]) + covariance**2) / len(draws))
    assert np.all(np.abs(draws.T @ draws / len(draws) - covariance) < 5.5 * error)


@pytest.mark.parametrize("method", ["likelihood", "risk", "hierarchical"])
@pytest.mark.parametrize("kind", ["equal", "per point", "missing", "estimated"])
def test_fit_matches_dense_algebra(route, kind, method):
    problem = Problem(*route, kind)
    low, high = problem.ratio * np.array([1e-4, 1e3])
    fit = cs.fit(
        problem.x,
        problem.y,
        prior=route[0],
        method=method,
        noise_sd={"estimated": None, "per point": problem.sd}.get(kind, 0.4),
        bounds=(low, high),
        hyperprior=cs.InverseGamma(1.5, problem.ratio) if method == "hierarchical" else None,
    )
    sd = np.broadcast_to(fit.noise_sd, N)
    matrix, z = problem.contrasts(sd)
    values, vectors = np.linalg.eigh(matrix)
    squares = (z @ vectors) ** 2

    def criterion(t, variance=1.0, risk=method == "risk"):
        totals = variance + np.multiply.outer(np.exp(t), values)
        terms = (squares / totals - 2) / totals if risk else np.log(totals) + squares / totals
        return terms.sum(axis=-1)

    t = np.linspace(np.log(low), np.log(high), 2001)
    if kind == "estimated":
        # No other level has a higher restricted likelihood, to the accuracy of the scan over c.
        assert fit.noise_sd > 0.01  # at zero the dense covariance would be all rounding
        others = (np.geomspace(0.01, 4, 120) / fit.noise_sd) ** 2
        profile = [criterion(t[::4], v, risk=False).min() for v in others]
        assert criterion(t, risk=False).min() < min(profile) + 2e-4

    if method == "hierarchical":
        log_density = -criterion(t) / 2 - 1.5 * t - problem.ratio * np.exp(-t)
        masses = special.softmax(log_density[::20])
        means, covariances = zip(*(problem.posterior(c, sd) for c in np.exp(t[::20])), strict=True)
        mean = masses @ means
        variance = masses @ (np.einsum("kii->ki", covariances) + (means - mean) ** 2)
        below = np.cumsum(special.softmax(log_density))
        assert_allclose(np.interp(np.log(fit.scale), t + (t[1] - t[0]) / 2, below), 0.5, atol=1e-4)
    else:
        k = np.clip(criterion(t).argmin(), 1, t.size - 2)
        best = optimize.minimize_scalar(criterion, bounds=t[[k - 1, k + 1]]).fun
        assert criterion(np.log(fit.scale)) < best + 1e-7
        mean, covariance = problem.posterior(fit.scale, sd)
        # Sets take an estimated noise level to be larger, by a factor that test_sets.py checks.
        _, widened = problem.posterior(fit.scale, sd * np.sqrt(fit._posterior.widening))
        variance, weights = np.diag(covariance), np.linalg.eigvalsh(widened).clip(0)
        square = weighted_chi2_quantile(
            lambda z: special.log1p(np.outer(z, weights)).sum(axis=1),
            0.95,
            weights.sum(),
            noise_dof=z.size if kind == "estimated" else None,
        )
        assert_allclose(fit.ball().radius ** 2, square, rtol=1e-6)
    assert_allclose(fit.mean, mean, atol=1e-6)
    assert_allclose(fit.sd**2, variance, rtol=1e-5, atol=1e-9)
