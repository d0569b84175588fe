"""The noise level by restricted likelihood, and how much larger the data allow it to be."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import optimize

from credsets.inputs import Data, Floats
from credsets.priors.protocol import Prior
from credsets.scale.criteria import Estimate, check_reach, likelihood
from credsets.scale.search import HIGHEST, LOWEST, Search
from credsets.scale.table import STEP, Terms

# The rise in the criterion that marks a 95% likelihood interval.
CAUTION = 3.841


@dataclass(frozen=True)
class Profile:
    """The criterion at each t for the best noise variance that `floor` and `bounds` on c allow."""

    search: Search
    floor: float
    bounds: tuple[float, float]

    def variance(self, t: Floats, terms: Terms) -> Floats:
        with np.errstate(over="ignore"):  # a bound that large is as good as none
            least, most = np.multiply.outer(self.bounds, self.search.solver.largest * np.exp(-t))
        return np.clip(np.maximum(terms.quadratic / self.search.free, self.floor), least, most)

    def __call__(self, t: Floats, terms: Terms) -> Floats:
        # Any unit would do; one near the answer leaves the least rounding in the logarithm.
        rigid = max(self.search.total / self.search.free, self.floor)
        variance = self.variance(t, terms)
        return likelihood(terms, variance) + self.search.free * np.log(variance / rigid)


@dataclass(frozen=True)
class NoiseEstimate:
    """The joint maximum of the likelihood, at `t`. If `noiseless`, it is the limit of no noise."""

    profile: Profile
    best: Estimate
    t: float = LOWEST
    noiseless: bool = False

    @property
    def search(self) -> Search:
        return self.profile.search

    def widening(self) -> float:
        """Return the growth of yᵀΣ⁻¹y from the best fit to the stiffest that the likelihood allows.

        Student's quantile is exact if the split of the data into curve and noise is known. On few
        points it is not: the best fit may even interpolate, and its intervals then have no width.
        """
        if self.t == LOWEST:
            return 1.0
        valley = self.search.resolve(self.profile, LOWEST, self.t, CAUTION)
        t = np.append(valley.t[valley.t < self.t], self.t)
        values = self.profile(t, valley.table.at(t))
        limit = values[-1] + CAUTION

        def excess(t: float) -> float:
            return self.profile(np.array([t]), valley.table.at(np.array([t]))).item() - limit

        stiffest = t[np.argmax(values < limit)]
        if excess(stiffest - STEP) > 0:
            stiffest = optimize.brentq(excess, stiffest - STEP, stiffest, xtol=1e-10)
        wide, narrow = valley.table.at(np.array([stiffest, self.t])).quadratic
        return float(wide / narrow)


def estimate_noise(
    prior: Prior, data: Data, search: Search, bounds: tuple[float, float]
) -> NoiseEstimate:
    """Maximise the restricted likelihood over the noise variance and c within `bounds`."""
    floor = _rounding_error(data) ** 2
    found = _maximise(Profile(search, floor, bounds))
    if found.noiseless:
        # A row entered twice makes the likelihood unbounded at no noise, whatever the others say.
        # Only where most rows repeat is that taken to show that there is none.
        merged = _merge_repeats(data)
        if max(search.solver.flat + 2, data.count / 2) <= merged.count < data.count:
            return _maximise(Profile(Search(prior.solver(merged), merged.count), floor, bounds))
    return found


def _maximise(profile: Profile) -> NoiseEstimate:
    search, floor, bounds = profile.search, profile.floor, profile.bounds
    rigid = search.total / search.free  # the variance at scale zero
    if rigid <= floor and bounds[0] == 0:
        return NoiseEstimate(profile, Estimate(0.0, 0.0, 0.0, at_bound=True))
    rigid = max(rigid, floor)
    check_reach(bounds[0], rigid, search)
    stiffest = NoiseEstimate(profile, Estimate(bounds[0], rigid, bounds[0] / rigid, at_bound=True))
    if bounds[1] <= np.exp(LOWEST + 1) * rigid / search.solver.largest:
        return stiffest
    found = search.minimise(profile, LOWEST, HIGHEST)
    if found.ties[0] == LOWEST:
        return stiffest

    t = np.array([found.ties[1] if found.flat else found.t])
    noise = profile.variance(t, found.table.at(t)).item()
    ratio = np.exp(t).item() / search.solver.largest
    noiseless = found.flat or noise < 2 * floor
    edges = [bound for bound in bounds if abs(ratio * noise - bound) < 1e-12 * bound]
    best = Estimate(edges[0] if edges else ratio * noise, noise, ratio, noiseless or bool(edges))
    return NoiseEstimate(profile, best, t.item(), noiseless)


def _rounding_error(data: Data) -> float:
    """Return the least noise level that can be told from the rounding of y."""
    size = max(np.nanmax(data.y), -np.nanmin(data.y)) or 1.0
    return float(4 * np.finfo(float).eps * size)


def _merge_repeats(data: Data) -> Data:
    """Give the first of each set of identical rows the weight of them all."""
    observed = np.flatnonzero(data.weights)
    rows = np.column_stack([data.x, data.y])[observed]
    _, first, repeats = np.unique(rows, axis=0, return_index=True, return_counts=True)
    weights = np.zeros_like(data.weights)
    weights[observed[first]] = repeats
    return replace(data, y=np.where(weights > 0, data.y, np.nan), weights=weights, count=len(first))
