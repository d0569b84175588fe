"""The posterior of the coefficients, by nested dissection.

Halve the sorted points again and again. A function whose support meets only the points of one
part can be integrated out there, and few functions straddle a cut. So every matrix stays small,
and the cost is linear in the number of points. Variances are in units of the noise variance.

The response rides along as a last column, whose coefficient is −1 with certainty.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.linalg import blas, lapack

from ...inputs import Floats
from .basis import GROUPS, Basis, Labels

# A part is halved until it has at most this many points, and this many functions to itself.
LEAF_POINTS, LEAF_FUNCTIONS = 2048, 160


@dataclass(frozen=True, eq=False)
class Part:
    """A run of points. Its first `own` labels are integrated out here; the rest go to its parent.

    A leaf has the weighted Gram matrix of its functions and the response. Any other part has two
    halves, each with the places in `labels` of what it passes on.
    """

    points: slice
    labels: Labels
    own: int
    gram: Floats | None
    halves: tuple[tuple[Part, Labels], ...]

    def walk(self) -> Iterator[Part]:
        yield self
        for half, _ in self.halves:
            yield from half.walk()


def dissect(basis: Basis, t: Floats, weights: Floats, y: Floats) -> Part:
    """Build the tree of parts for sorted points t. A point of weight zero is only predicted."""

    def build(first: int, stop: int) -> Part:
        run, halves = slice(first, stop), []
        if stop - first > LEAF_POINTS or basis.count(t[run]) > LEAF_FUNCTIONS:
            middle = (first + stop) // 2
            halves = [build(first, middle), build(middle, stop)]
            met = np.union1d(*(half.labels[half.own :] for half in halves))
        else:
            met = basis.labels(t[run])
        # Supports are intervals, so a function that reaches outside meets a neighbouring point.
        neighbours = t[[k for k in (first - 1, stop) if 0 <= k < len(t)]]
        shared = np.isin(met, basis.labels(neighbours)) & (len(neighbours) > 0)
        order = np.argsort(shared, kind="stable")
        labels, own = met[order], int(np.count_nonzero(~shared))
        if not halves:
            columns = np.column_stack([basis.evaluate(t[run], labels), y[run]])
            columns *= np.sqrt(weights[run, None])
            return Part(run, labels, own, columns.T @ columns, ())
        place = np.argsort(order)
        places = [np.r_[place[met.searchsorted(h.labels[h.own :])], len(met)] for h in halves]
        return Part(run, labels, own, None, tuple(zip(halves, places, strict=True)))

    return build(0, len(t))


@dataclass(frozen=True, eq=False)
class Elimination:
    """Given the rest, a part's own coefficients are ``gain @ rest + root @ standard normals``.

    `logdet` is that of the precision of all that has been integrated out up to here.
    """

    part: Part
    root: Floats
    gain: Floats
    logdet: float
    halves: tuple[tuple[Elimination, Labels], ...]

    def moments(
        self, mean: Floats | None = None, covariance: Floats | None = None
    ) -> Iterator[tuple[Part, Floats, Floats]]:
        """Yield this part and those below, each with its coefficients' mean and covariance."""
        if mean is None or covariance is None:
            mean, covariance = -np.ones(1), np.zeros((1, 1))
        own = self.part.own
        joint = np.empty((own + len(mean),) * 2)
        joint[:own, own:] = cross = self.gain @ covariance
        joint[own:, :own], joint[own:, own:] = cross.T, covariance
        joint[:own, :own] = self.root @ self.root.T + cross @ self.gain.T
        mean = np.concatenate([self.gain @ mean, mean])
        yield self.part, mean[:-1], joint[:-1, :-1]
        for half, places in self.halves:
            yield from half.moments(mean[places], joint[places][:, places])

    def deviations(self, rest: Floats, rng: np.random.Generator) -> Iterator[tuple[Part, Floats]]:
        """Yield each leaf with centred draws of its coefficients, one in each column."""
        normals = rng.standard_normal((self.part.own, rest.shape[1]))
        draws = np.vstack([self.gain @ rest + self.root @ normals, rest])
        if not self.halves:
            yield self.part, draws[:-1]
        for half, places in self.halves:
            yield from half.deviations(draws[places], rng)


def eliminate(part: Part, variances: Floats) -> tuple[Elimination, Floats]:
    """Integrate out a part, given each group's prior variance, and return the form that is left.

    For the whole tree that form is one number, the penalised residual sum of squares.
    """
    own, logdet, halves = part.own, 0.0, []
    form = np.zeros((len(part.labels) + 1,) * 2) if part.gram is None else part.gram
    for half, places in part.halves:
        done, left = eliminate(half, variances)
        np.add.at(form.ravel(), (len(form) * places[:, None] + places).ravel(), left.ravel())
        logdet += done.logdet
        halves.append((done, places))
    if own == 0:
        return Elimination(part, np.empty((0, 0)), form[:0], logdet, tuple(halves)), form
    precision = form[:own, :own] + np.diag(1 / variances[part.labels[:own] % GROUPS])
    upper = np.linalg.cholesky(precision).T
    root = lapack.dtrtri(upper)[0]
    whitened = blas.dtrsm(1.0, upper, form[:own, own:], trans_a=True)
    logdet += 2 * np.log(upper.diagonal()).sum()
    done = Elimination(part, root, -root @ whitened, logdet, tuple(halves))
    return done, form[own:, own:] - whitened.T @ whitened
