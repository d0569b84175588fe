"""What the solvers that know their eigenvalues have in common."""

from collections.abc import Callable

import numpy as np
from scipy import special

from credsets.inputs import Floats
from credsets.sequence import from_eigenvalues
from credsets.solvers.protocol import Complexes, Outline


class Diagonalised:
    """The two terms of (2.4), from the finite eigenvalues and the coordinates of y."""

    unit = 1.0

    def __init__(self, eigenvalues: Floats, coordinates: Floats) -> None:
        positive = eigenvalues[eigenvalues > 0]
        if not positive.size:
            raise ValueError("the prior has no variance at the observed x, beyond its flat part")
        self._spectrum, self._squares = from_eigenvalues(eigenvalues), coordinates**2
        self.largest, self.trace = float(eigenvalues.max()), float(eigenvalues.sum())
        self.outline = Outline(positive.size, np.log(self.largest) - np.log(positive).mean())

    def forms(self, ratios: Floats) -> tuple[Floats, Floats]:
        quadratic = self._spectrum.total(lambda t: 1 / (1 + t), ratios, self._squares)
        return self._spectrum.logdet(ratios), quadratic


def logdet_of(variances: Floats) -> Callable[[Complexes], Complexes]:
    """Return z ↦ Σ log(1 + z v_j), with memory in proportion to the number of v_j."""
    return lambda z: np.array([special.log1p(point * variances).sum() for point in z])
