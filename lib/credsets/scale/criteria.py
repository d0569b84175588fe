"""The empirical Bayes estimators (2.4) and (2.6), and the estimate of the noise."""

from dataclasses import dataclass

import numpy as np

from credsets.inputs import Floats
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


def with_known_noise(
    search: Search, method: str, variance: float, bounds: tuple[float, float]
) -> Estimate:
    """Minimise (2.4) or (2.6) for c within `bounds`."""
    unit = variance / search.solver.largest
    low, high = np.log(np.clip(np.divide(bounds, unit), np.exp(LOWEST), np.exp(HIGHEST)))
    criterion = risk if method == "risk" else likelihood
    best = search.minimise(lambda _, terms: criterion(terms, variance), low, high)
    if method == "risk" and best.ties[1] - best.ties[0] > 1 and best.ties[0] > low:
        # All these scales interpolate, so their risks agree. They still predict differently.
        best = search.minimise(lambda _, terms: likelihood(terms, variance), *best.ties)
    at_low = best.t == low or (best.ties[0] == low and low == LOWEST)
    scale = bounds[0] if at_low else bounds[1] if best.t == high else np.exp(best.t) * unit
    scale = float(min(scale, np.exp(HIGHEST) * unit) if scale == np.inf else scale)
    return Estimate(scale, variance, scale / variance, bool(at_low or best.t == high))


def with_unknown_noise(search: Search, floor: float, bounds: tuple[float, float]) -> Estimate:
    """Maximise the restricted likelihood over c in `bounds` and a noise variance above `floor`."""
    free, largest = search.free, search.solver.largest
    rigid = search.total / free  # the variance at scale zero
    if rigid <= floor and bounds[0] == 0:
        return Estimate(0.0, 0.0, 0.0, True)
    rigid = max(rigid, floor)
    stiffest = Estimate(bounds[0], rigid, bounds[0] / rigid, True)
    if bounds[1] * largest <= np.exp(LOWEST + 1) * rigid:
        return stiffest

    def variance(t: Floats, terms: Terms) -> Floats:
        least, most = np.multiply.outer(bounds, largest * np.exp(-t))
        return np.clip(np.maximum(terms.quadratic / free, floor), least, most)

    def criterion(t: Floats, terms: Terms) -> Floats:
        best = variance(t, terms)
        return likelihood(terms, best) + free * np.log(best / rigid)

    best = search.minimise(criterion, LOWEST, HIGHEST)
    if best.ties[0] == LOWEST:
        return stiffest
    # A long tie means that the likelihood grows all the way to no noise at all.
    noiseless = best.ties[1] - best.ties[0] > 1
    t = np.array([best.ties[1] if noiseless else best.t])
    noise, ratio = variance(t, best.table.at(t)).item(), np.exp(t).item() / largest
    edges = [bound for bound in bounds if abs(ratio * noise - bound) < 1e-12 * bound]
    at_bound = noiseless or noise < 2 * floor or bool(edges)
    return Estimate(edges[0] if edges else ratio * noise, noise, ratio, bool(at_bound))
