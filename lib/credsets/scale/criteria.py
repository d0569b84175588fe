"""The empirical Bayes estimators (2.4) and (2.6)."""

from dataclasses import dataclass

import numpy as np

from credsets.inputs import LARGEST, Floats
from credsets.scale.search import HIGHEST, LOWEST, Search
from credsets.scale.table import Terms


@dataclass(frozen=True)
class Estimate:
    """The scale c, the noise variance, the ratio of the two, and whether an edge was reached."""

    scale: float
    variance: float
    ratio: float
    at_bound: bool


def likelihood(terms: Terms, variance: Floats | float) -> Floats:
    """Return criterion (2.4) for the data divided by the noise level."""
    return terms.logdet + terms.quadratic / variance


def risk(terms: Terms, variance: float) -> Floats:
    """Return criterion (2.6) plus n, since tr((I − Σ⁻¹)²) − tr(Σ⁻²) = 2 tr(I − Σ⁻¹) − n."""
    return 2 * terms.trace + terms.residual / variance


def empirical_bayes(
    search: Search, method: str, variance: float, bounds: tuple[float, float]
) -> Estimate:
    """Minimise (2.4) or (2.6) for c within `bounds`."""
    unit = float(variance / search.solver.largest)
    low, high = np.log(np.clip([bound / unit for bound in bounds], np.exp(LOWEST), np.exp(HIGHEST)))
    criterion = risk if method == "risk" else likelihood
    best = search.minimise(lambda _, terms: criterion(terms, variance), low, high)
    if method == "risk" and best.flat and best.ties[0] > low:
        # All these scales interpolate, so their risks agree. They still predict differently.
        best = search.minimise(lambda _, terms: likelihood(terms, variance), *best.ties)
    at_low = best.t == low or (best.ties[0] == low and low == LOWEST)
    scale = bounds[0] if at_low else float(np.exp(best.t) * unit)
    if best.t == high < HIGHEST:
        scale = bounds[1]
    return Estimate(scale, variance, scale / variance, bool(at_low or best.t == high))


def check_reach(scale: float, variance: float, search: Search) -> None:
    """Refuse a scale whose ratio to the noise variance is beyond the range of the solvers."""
    most = LARGEST * variance / search.solver.largest
    if scale > most:
        raise ValueError(f"a scale of {scale:g} is beyond {most:.3g}, the most these data allow")
