"""The regression problems on which fits are compared."""

from dataclasses import dataclass

import numpy as np

from benchmarks.reference import Floats

NOISE_SD = 0.3


@dataclass(frozen=True)
class Problem:
    x: Floats
    y: Floats
    truth: Floats

    def error(self, mean: Floats) -> float:
        """Return the root-mean-square distance from the true curve."""
        return float(np.sqrt(np.mean((mean - self.truth) ** 2)))


def problem(n: int, kind: str = "smooth") -> Problem:
    """Return sin 9x plus noise at uniform random x: sorted, or else "shuffled" or "rough"."""
    rng = np.random.default_rng(0)
    x = rng.random(n)
    if kind != "shuffled":
        x.sort()
    truth = np.sin(9 * x)
    if kind == "rough":
        truth += 0.2 * np.sin(2000 * x**2)
    return Problem(x, truth + NOISE_SD * rng.standard_normal(n), truth)
