"""One batch of the thesis's experiment, from the draws to the credible sets."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

from .compression import compress
from .curves import MARGIN, Curves, knots, scan_minimum
from .posterior import ScalePosteriors
from .reduction import Reduction
from .spectrum import Noise, Spectrum, bias_kernel, kept

Sampler = Callable[[np.random.Generator, tuple[int, int]], NDArray]

_DRAWS = 1 << 16  # random numbers that are held at a time, so that they stay in the cache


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


def split(total: int, most: int) -> list[int]:
    """Return the sizes of batches that make up a total."""
    return [min(most, total - done) for done in range(0, total, most)]


class Experiment:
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
        for rows in split(count, max(1, _DRAWS // size)):
            if self.sampler is None:
                z = self.spectrum.noise(rows, rng, sd)
            else:
                z = self.spectrum.as_noise(sd * self.sampler(rng, (rows, size))[:, self.order])
            linear.append(self.reduce(z.linear * self.truth))
            square.append(self.reduce(z.square))
            report(rows)
        return Noise(np.vstack(linear), np.vstack(square))

    def deterministic(self, method: str) -> NDArray:
        d1 = self.nodes.total(bias_kernel(method), self.c, self.energy)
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
