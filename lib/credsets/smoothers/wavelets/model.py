"""The wavelet prior at one depth, bound to data: its restricted likelihood and its posterior."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...inputs import Floats
from .basis import GROUPS, Basis, Labels
from .dissection import Part, dissect, eliminate

# Returns the gradient in (log ratio, regularity), and a rough Hessian.
Slopes = Callable[[], tuple[Floats, Floats]]


@dataclass(frozen=True)
class Sample:
    """Sorted points t in [0, 1], their weights, and the responses less their best line.

    `scatter` is the weighted sum of squares within ties, `count` the number of observations,
    and `noise_variance` is None unless it was given.
    """

    t: Floats
    weights: Floats
    y: Floats
    scatter: float
    count: int
    noise_variance: float | None


@dataclass(frozen=True)
class Model:
    """A sample and a basis. A `ratio` is the prior's scale over the noise variance."""

    sample: Sample
    basis: Basis

    @cached_property
    def tree(self) -> Part:
        return dissect(self.basis, self.sample.t, self.sample.weights, self.sample.y)

    def noise_variance(self, ratio: float, regularity: float) -> float:
        """Return the noise variance: as given, or else its restricted-likelihood estimate."""
        form = eliminate(self.tree, ratio * self.basis.variances(regularity)[0])[1]
        squares = form.item() + self.sample.scatter
        return self.sample.noise_variance or squares / (self.sample.count - 2)

    def deviance(self, ratio: float, regularity: float) -> tuple[float, Slopes]:
        """Return −2 log restricted likelihood + const, and a function for its derivatives.

        An unknown noise level is profiled out of the likelihood times that level. The factor
        keeps a few points from passing for an exact rough curve with no noise at all.
        """
        variances, slopes = self.basis.variances(regularity)
        variances = ratio * variances
        done, form = eliminate(self.tree, variances)
        squares, dof = form.item() + self.sample.scatter, self.sample.count - 3
        noise = self.sample.noise_variance or squares / dof
        groups = self._groups
        wavy = groups > 0
        prior = variances[groups[wavy]]

        def derivatives() -> tuple[Floats, Floats]:
            own = [(m[: p.own], cov.diagonal()[: p.own].copy()) for p, m, cov in done.moments()]
            mean, variance = np.hstack(own)[:, wavy]
            learnt, energy = 1 - variance / prior, mean**2 / (noise * prior)
            directions = np.array([np.ones(len(prior)), slopes[groups[wavy]]])
            # Exact for independent coefficients at the optimum, and never too small away from it.
            curvature = np.maximum(learnt**2, (learnt + energy) * learnt / 2)
            return directions @ (learnt - energy), (directions * curvature) @ directions.T

        value = done.logdet + np.log(prior).sum() + squares / noise + dof * np.log(noise)
        return float(value), derivatives

    def moments(self, ratio: float, regularity: float, targets: Floats) -> tuple[Floats, Floats]:
        """Return the posterior mean at the targets, and the variance for unit noise."""
        t, tree, position = self._including(targets)
        done = eliminate(tree, ratio * self.basis.variances(regularity)[0])[0]
        mean, variance = np.empty((2, len(t)))
        for part, centre, covariance in done.moments():
            if not part.halves:
                values = self.basis.evaluate(t[part.points], part.labels)
                mean[part.points] = values @ centre
                variance[part.points] = np.vecdot(values @ covariance, values)
        return mean[position], variance[position]

    def deviations(
        self, ratio: float, regularity: float, targets: Floats, count: int, rng: np.random.Generator
    ) -> Floats:
        """Return centred posterior draws at the targets for unit noise, one in each row."""
        t, tree, position = self._including(targets)
        done = eliminate(tree, ratio * self.basis.variances(regularity)[0])[0]
        draws = np.empty((len(t), count))
        for part, coefficients in done.deviations(np.zeros((1, count)), rng):
            draws[part.points] = self.basis.evaluate(t[part.points], part.labels) @ coefficients
        return draws[position].T

    @cached_property
    def _groups(self) -> Labels:
        """The group of every coefficient, in the order in which the parts yield them."""
        return np.concatenate([part.labels[: part.own] for part in self.tree.walk()]) % GROUPS

    def _including(self, targets: Floats) -> tuple[Floats, Part, Labels]:
        """Return the points with the targets among them, their tree, and each target's place."""
        sample = self.sample
        new = np.setdiff1d(targets, sample.t)
        before = sample.t.searchsorted(new)
        t = np.insert(sample.t, before, new)
        weights, y = np.insert([sample.weights, sample.y], before, 0, axis=1)
        tree = dissect(self.basis, t, weights, y) if len(new) else self.tree
        return t, tree, t.searchsorted(targets)
