"""The thesis's experiment, repeated: draw the data, choose the scale, measure the credible set."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray
from tqdm import tqdm

from .compression import compress
from .curves import MARGIN, Curves, knots, scan_minimum
from .posterior import ScalePosteriors
from .reduction import Reduction
from .spectrum import Noise, Seed, Spectrum, bias_power, kept

Sampler = Callable[[np.random.Generator, tuple[int, int]], NDArray]

_BATCH = 1000  # replicates that are fitted together
_DRAWS = 1 << 16  # random numbers that are held at a time, so that they stay in the cache
_QUIET_SECONDS = 15


@dataclass(frozen=True, eq=False)
class Simulation:
    """The outcome of `simulate`, with one entry for each replicate. Norms are Euclidean.

    Attributes
    ----------
    scale
        The estimate (2.4) or (2.6), or the posterior median of c.
    loss, posterior_variance, radius
        At that scale: the squared error (2.29), s_n^2, and r_n before inflation.
    posterior_risk
        The posterior mean of the squared distance to the truth, which bounds contraction.
    least_inflation
        The set (2.7) or (2.8) holds the truth exactly when M exceeds this.
    covered, diameter
        Whether the set holds the truth, and its diameter, at the given inflation.
    scale_low, scale_high
        The range of c in (2.8); for empirical Bayes both equal `scale`.
    posterior
        The posterior of c, for the hierarchical method.
    """

    scale: NDArray[np.float64]
    loss: NDArray[np.float64]
    posterior_variance: NDArray[np.float64]
    radius: NDArray[np.float64]
    posterior_risk: NDArray[np.float64]
    least_inflation: NDArray[np.float64]
    covered: NDArray[np.bool_]
    diameter: NDArray[np.float64]
    scale_low: NDArray[np.float64]
    scale_high: NDArray[np.float64]
    posterior: ScalePosteriors | None


def simulate(
    spectrum: Spectrum,
    f: ArrayLike,
    method: str = "likelihood",
    *,
    level: float = 0.95,
    inflation: float = 1.0,
    replicates: int = 1000,
    rng: Seed = None,
    bounds: tuple[float, float] | None = None,
    noise_sd: float = 1.0,
    noise: Sampler | None = None,
    scale_level: float | None = None,
    kappa: float = 1.0,
    lam: float = 1.0,
    r: float = 1.0,
) -> Simulation:
    """Simulate Y_j = f_j + Z_j, and the credible set that a method builds from it.

    Parameters
    ----------
    spectrum, f
        The prior's eigenvalues, and the truth's coefficients.
    method
        "likelihood" (2.4) or "risk" (2.6), minimised globally; or "hierarchical".
    level, inflation
        eta and M of (2.7); eta_2 and M of (2.8).
    replicates, rng
        How many data sets to draw. One seed gives every method the same data.
    bounds
        The range of c, by default I_n.
    noise_sd
        The true standard deviation of the noise. The methods still take it to be one.
    noise
        ``noise(rng, shape)`` draws rows of Z_j, in place of standard normals; `noise_sd` multiplies
        them. For errors that are independent on the grid, return their `sine_transform`.
    scale_level
        eta_1 of (2.8), the mass between equal-tailed quantiles of c; by default `level`.
    kappa, lam, r
        The prior makes c^(-r) gamma with shape kappa and rate lam, truncated to the bounds.

    Notes
    -----
    With Gaussian noise, one pass over the spectrum compresses it, and a replicate then costs
    O(log n). Other noise is drawn in full. Memory is that of the spectrum and the results.

    Once D_n exceeds about 1e12, the posterior of c is narrower than rounding lets us see: its
    place is still right, but its spread is not.

    Examples
    --------
    >>> from credsets.sequence import brownian, power_truth
    >>> prior = brownian(1e12, smooth=True)
    >>> runs = simulate(prior, power_truth(prior, alpha=0.25), replicates=100, rng=0)
    >>> print(f"{np.median(runs.least_inflation):.2f}")
    1.41
    """
    if method not in ("likelihood", "risk", "hierarchical"):
        raise ValueError(f"method must be 'likelihood', 'risk' or 'hierarchical', not {method!r}")
    scale_level = level if scale_level is None else scale_level
    for name, value in {"level": level, "scale_level": scale_level}.items():
        if not 0 < value < 1:
            raise ValueError(f"{name} must lie strictly between 0 and 1, not {value}")
    for name, value in {"inflation": inflation, "r": r}.items():
        if not 0 < value < np.inf:
            raise ValueError(f"{name} must be positive and finite, not {value}")
    for name, value in {"noise_sd": noise_sd, "kappa": kappa, "lam": lam}.items():
        if not 0 <= value < np.inf:
            raise ValueError(f"{name} must be finite and at least 0, not {value}")
    if not (replicates >= 1 and replicates == int(replicates)):
        raise ValueError(f"replicates must be a whole number of at least 1, not {replicates}")
    low, high = spectrum.bounds if bounds is None else bounds
    if not 0 < low < high < np.inf:
        raise ValueError(f"bounds must satisfy 0 < low < high < inf, not {bounds}")
    truth = spectrum.entries(f)
    if truth.ndim != 1 or not np.isfinite(truth).all():
        raise ValueError("f must be one vector of finite coefficients")

    experiment = _Experiment(spectrum, truth, noise, (low, high), level, inflation)
    generator = np.random.default_rng(rng)
    batches = []
    with tqdm(total=replicates, unit="run", delay=_QUIET_SECONDS, leave=False) as progress:
        for count in _split(int(replicates), _BATCH):
            data = experiment.draw(count, generator, noise_sd, progress.update)
            if method == "hierarchical":
                batches.append(experiment.hierarchical(data, scale_level, kappa, lam, r))
            else:
                batches.append(experiment.empirical(data, method))
    return _concatenate(batches)


def _concatenate(batches: list[Simulation]) -> Simulation:
    names = [field.name for field in fields(Simulation) if field.name != "posterior"]
    columns = {name: np.concatenate([getattr(b, name) for b in batches]) for name in names}
    posteriors = [b.posterior for b in batches if b.posterior]
    joined = ScalePosteriors.concatenate(posteriors) if posteriors else None
    return Simulation(**columns, posterior=joined)


def _split(total: int, most: int) -> list[int]:
    return [min(most, total - done) for done in range(0, total, most)]


class _Experiment:
    """A truth and a prior, reduced to a few nodes. Data are the sums of f Z and Z^2 - 1 there."""

    def __init__(
        self,
        spectrum: Spectrum,
        truth: NDArray,
        sampler: Sampler | None,
        bounds: tuple[float, float],
        level: float,
        inflation: float,
    ) -> None:
        order = np.argsort(-spectrum.eigenvalues, kind="stable")
        self.order, self.truth, self.sampler = order, truth[order], sampler
        self.spectrum = replace(
            spectrum, eigenvalues=spectrum.eigenvalues[order], weights=spectrum.weights[order]
        )
        if sampler is None:
            self.spectrum, self.truth = compress(self.spectrum, self.truth)
        self.reduce = Reduction(self.spectrum)
        self.nodes = self.reduce.nodes
        self.energy = self.reduce(self.spectrum.weights * self.truth**2)
        self.bounds, self.inflation = bounds, inflation
        self.t = knots(bounds, step=0.125)
        self.c = np.exp(self.t)
        self.variance = Curves(self.t, self.nodes.posterior_variance(self.c)[None])
        self.radius_knots = knots(bounds, step=0.25)
        self.knot_radius = cache(lambda t: self.nodes.radius(np.exp(t), level))

    def draw(
        self,
        count: int,
        rng: np.random.Generator,
        sd: float,
        report: Callable[[int], object],
    ) -> Noise:
        size, linear, square = self.truth.size, [], []
        for rows in _split(count, max(1, _DRAWS // size)):
            if self.sampler is None:
                z = self.spectrum.noise(rows, rng, sd)
            else:
                z = self.spectrum.as_noise(sd * self.sampler(rng, (rows, size))[:, self.order])
            linear.append(self.reduce(z.linear * self.truth))
            square.append(self.reduce(z.square))
            report(rows)
        return Noise(np.vstack(linear), np.vstack(square))

    def deterministic(self, method: str) -> NDArray:
        p = bias_power(method)
        d1 = self.nodes.total(lambda x: (1 / (1 + x)) ** p, self.c, self.energy)
        return d1 + self.nodes.d2(self.c, method)

    def criterion(self, data: Noise, method: str) -> NDArray:
        remainder = self.nodes.r1(self.c, 1, data, method) + self.nodes.r2(self.c, data, method)
        return self.deterministic(method) + remainder

    def loss(self, data: Noise) -> Curves:
        remainder = self.nodes.r3(self.c, 1, data) + self.nodes.r4(self.c, data)
        return Curves(self.t, self.deterministic("risk") + remainder)

    def radius(self, low: NDArray, high: NDArray) -> Callable[[NDArray], NDArray]:
        """Interpolate the radius, computing quantiles only where these ranges of t need them."""
        t = self.radius_knots
        reach = (MARGIN + 1) * (t[1] - t[0])
        needed = t[(t > low.min() - reach) & (t < high.max() + reach)]
        curve = Curves(needed, np.log([[self.knot_radius(knot) for knot in needed]]))
        return lambda place: np.exp(curve(0, place))

    def empirical(self, data: Noise, method: str) -> Simulation:
        t = Curves(self.t, self.criterion(data, method)).argmin()
        return self.at_scale(t, self.loss(data), self.radius(t, t))

    def at_scale(self, t: NDArray, losses: Curves, radii: Callable) -> Simulation:
        """Measure the ball (2.7) of each replicate at its own log scale."""
        scale = np.exp(t)
        for end in self.bounds:
            scale[np.abs(t - np.log(end)) < 1e-12] = end
        loss = np.maximum(losses(np.arange(t.size), t), 0)
        variance, radius = self.variance(0, t), radii(t)
        least = np.sqrt(loss) / radius
        return Simulation(
            scale=scale,
            loss=loss,
            posterior_variance=variance,
            radius=radius,
            posterior_risk=loss + variance,
            least_inflation=least,
            covered=least < self.inflation,
            diameter=2 * self.inflation * radius,
            scale_low=scale,
            scale_high=scale,
            posterior=None,
        )

    def hierarchical(
        self, data: Noise, mass: float, kappa: float, lam: float, r: float
    ) -> Simulation:
        prior = kappa * r * self.t + lam * np.exp(-r * self.t)
        energy = Curves(self.t, self.criterion(data, "likelihood") / 2 + prior)
        posterior = ScalePosteriors.from_energy(energy)
        low, median, high = (np.log(posterior.quantile((1 + p) / 2)) for p in (-mass, 0, mass))
        losses, radii, rows = self.loss(data), self.radius(low, high), np.arange(low.size)
        squares = self.energy + 2 * data.linear + data.square + self.nodes.weights
        at_top = squares * (kept(np.outer(np.exp(high), self.nodes.eigenvalues))) ** 2

        def reach(t: NDArray) -> NDArray:
            # The widest pair of balls includes the last, as distance and radius both grow with c.
            shrink = 1 / (1 + np.outer(np.exp(t), self.nodes.eigenvalues))
            squared = np.einsum("ij,ij,ij->i", at_top, shrink, shrink)
            distance = -np.expm1(t - high) * np.sqrt(np.maximum(squared, 0))
            return distance + self.inflation * radii(t)

        ratio = scan_minimum(lambda t: losses(rows, t) / radii(t) ** 2, low, high)
        least = np.sqrt(np.maximum(ratio, 0))
        risks = Curves(self.t, losses.table + self.variance.table)
        return replace(
            self.at_scale(median, losses, radii),
            posterior_risk=posterior.expect(lambda c: risks(posterior.rows, np.log(c))),
            least_inflation=least,
            covered=least < self.inflation,
            diameter=self.inflation * radii(high) - scan_minimum(lambda t: -reach(t), low, high),
            scale_low=np.exp(low),
            scale_high=np.exp(high),
            posterior=posterior,
        )
