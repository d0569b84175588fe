"""The posterior of the curve: (2.3) at one scale, or a mixture of those over several."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.polynomial import chebyshev
from scipy import special

from credsets.inputs import Data, Floats
from credsets.radius import weighted_chi2_quantile
from credsets.scale.hierarchical import ScalePosterior
from credsets.scale.noise import NoiseEstimate
from credsets.solvers.protocol import Solver

# A union over a range of scales is taken over this many of them.
MEMBERS = 257


@dataclass(frozen=True, eq=False)
class Posterior:
    """A solver with its scales chosen. `noise` is None if the noise level was given."""

    solver: Solver
    data: Data
    noise_sd: float
    noise: NoiseEstimate | None
    ratios: Floats
    weights: Floats
    scales: ScalePosterior | None = None

    def moments(self, x_new: Floats | None = None) -> tuple[Floats, Floats, Floats]:
        """Return the mean, the sd, and the expected variance given the scale for unit noise."""
        mean, within = self.solver.moments(self.ratios[0], x_new)
        if len(self.ratios) == 1:
            return mean, self.noise_sd * np.sqrt(within), within
        within = self.weights[0] * within
        shift, square = np.zeros_like(mean), np.zeros_like(mean)
        for ratio, weight in zip(self.ratios[1:], self.weights[1:], strict=True):
            other, variance = self.solver.moments(ratio, x_new)
            other = other - mean
            shift += weight * other
            square += weight * other**2
            within += weight * variance
        between = np.maximum(square - shift**2, 0)
        return mean + shift, np.sqrt(self.noise_sd**2 * within + between), within

    def sample(self, count: int, rng: np.random.Generator) -> Floats:
        draws = np.empty((count, len(self.data.y)))
        components = rng.choice(len(self.ratios), count, p=self.weights)
        for k in np.unique(components):
            ratio, chosen = self.ratios[k], np.flatnonzero(components == k)
            deviations = self.solver.deviations(ratio, len(chosen), rng)
            draws[chosen] = self.solver.moments(ratio)[0] + self.noise_sd * deviations
        return draws

    @cached_property
    def widening(self) -> float:
        """The factor on the noise variance in the widths of credible sets; c stays as it is."""
        return 1.0 if self.noise is None else self.noise.widening()

    def widened_sd(self, ratio: float, x_new: Floats | None = None) -> Floats:
        """Return the sd on which an interval at one scale is built."""
        _, variance = self.solver.moments(ratio / self.widening, x_new)
        return self.noise_sd * np.sqrt(self.widening * variance)

    def quantile(self, level: float) -> float:
        """Return the half-width, in standard deviations, of an interval at one scale."""
        tail = (1 - level) / 2
        if self.noise is None:
            return -special.ndtri(tail)
        return -special.stdtrit(self.noise.search.free, tail)

    def radius(self, ratio: float, level: float, variance: Floats) -> float:
        """Return r_n(c, level) of (2.7), given the rows' variances at this ratio."""
        if self.widening > 1:
            ratio /= self.widening
            _, variance = self.solver.moments(ratio)
        dof = None if self.noise is None else self.noise.search.free
        logdet = self.solver.ball_logdet(ratio)
        square = weighted_chi2_quantile(logdet, level, variance.sum(), noise_dof=dof)
        return self.noise_sd * np.sqrt(self.widening * square)

    def credible_ratios(self, level: float) -> tuple[Floats, Floats]:
        """Return a few ratios across the central credible interval for the scale, and a matrix.

        The matrix interpolates from them to `MEMBERS` evenly spread ones, to about seven digits.
        """
        if self.scales is None:
            return self.ratios, np.ones((1, 1))
        ends = [self.scales.quantile(p) for p in ((1 - level) / 2, (1 + level) / 2)]
        low, high = np.log(ends) - 2 * np.log(self.noise_sd)
        half = max((high - low) / 2, 1e-9)
        # Posterior moments are analytic within π of the real axis of log c.
        degree = int(np.ceil(15 / np.arcsinh(np.pi / half)))
        nodes = chebyshev.chebpts2(degree + 1)
        fine = chebyshev.chebvander(np.linspace(-1, 1, MEMBERS), degree)
        spread = fine @ np.linalg.inv(chebyshev.chebvander(nodes, degree))
        return np.exp(low + half * (1 + nodes)), spread
