"""`fit`: read the data, settle the noise level, choose the scale, and report."""

from dataclasses import replace
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from credsets.inputs import Data, read_data, read_number
from credsets.posterior import Posterior
from credsets.priors.brownian import IntegratedBrownianMotion
from credsets.priors.protocol import Prior, require_prior
from credsets.results import Fit
from credsets.scale.criteria import Estimate, check_reach, empirical_bayes
from credsets.scale.hierarchical import InverseGamma, scale_posterior
from credsets.scale.noise import estimate_noise
from credsets.scale.search import Search

Method = Literal["likelihood", "risk", "hierarchical"]


def fit(
    x: ArrayLike,
    y: ArrayLike,
    *,
    prior: Prior | None = None,
    method: Method = "likelihood",
    noise_sd: ArrayLike | None = None,
    scale: float | None = None,
    bounds: tuple[float, float] | None = None,
    hyperprior: InverseGamma | None = None,
) -> Fit:
    """Fit y = f(x) + noise, with a Gaussian prior on f whose scale adapts to the data.

    Parameters
    ----------
    x : array_like
        Numbers, dates or durations, in any order, ties allowed. Dates count in days from the
        earliest.
    y : array_like
        Responses. A missing one is left out of the fit, and its row still gets a mean and sd.
    prior : Prior, optional
        The process at unit scale. The default is ``IntegratedBrownianMotion()``: a cubic spline.
    method : {"likelihood", "risk", "hierarchical"}
        Take the global minimum of (2.4) or of (2.6), or average over the posterior of Section 2.3.
    noise_sd : float or array_like, optional
        The standard deviation of the noise, for all points or for each. By default it is estimated
        by restricted likelihood, whatever the method; the risk and hierarchical methods then
        proceed as if it had been given.
    scale : float, optional
        Fix c, the factor on the prior's covariance, in the data's units.
    bounds : (float, float), optional
        Confine c, as the thesis does to `scale_interval`. The default is (0, inf).
    hyperprior : InverseGamma, optional
        The prior on c for the hierarchical method. The default is ``InverseGamma()``.

    Returns
    -------
    Fit

    Notes
    -----
    With the Brownian priors, time and memory are linear in the number of points.

    Examples
    --------
    >>> import credsets as cs
    >>> nile = cs.datasets.nile()
    >>> cs.fit(nile.x, nile.y, prior=cs.BrownianMotion())
    Fit to 100 points
      prior     BrownianMotion(pinned=False)
      scale     1469.18 (likelihood)
      noise_sd  122.876 (estimated)
      dof       15.90
    """
    prior = IntegratedBrownianMotion() if prior is None else prior
    require_prior(prior)
    if method not in get_args(Method):
        raise ValueError(f"method must be one of {get_args(Method)}, not {method!r}")
    if hyperprior is not None and not isinstance(hyperprior, InverseGamma):
        raise TypeError(f"hyperprior must be an InverseGamma, not {hyperprior!r}")
    if hyperprior is not None and (method != "hierarchical" or scale is not None):
        raise ValueError('hyperprior needs method="hierarchical" and no fixed scale')
    allowed = _read_bounds(scale, bounds)
    data = read_data(x, y, noise_sd, dimension=prior.dimension)

    chosen = "fixed" if allowed[0] == allowed[1] else method
    estimate, posterior = _choose(prior, data, chosen, allowed, hyperprior or InverseGamma())
    mean, sd, within = posterior.moments()
    return Fit(
        mean,
        sd,
        posterior,
        None,
        scale=estimate.scale,
        noise_sd=posterior.noise_sd if data.row_noise_sd is None else data.row_noise_sd,
        dof=float(data.weights @ within),
        at_bound=estimate.at_bound,
        scale_posterior=posterior.scales,
        prior=prior,
        method=chosen,
    )


def _choose(
    prior: Prior, data: Data, method: str, bounds: tuple[float, float], hyperprior: InverseGamma
) -> tuple[Estimate, Posterior]:
    solver = prior.solver(data)
    unknowns = ["scale"] * (method != "fixed") + ["noise_sd"] * (data.noise_sd is None)
    if data.count < solver.flat + len(unknowns):
        raise ValueError(
            f"y needs at least {solver.flat + len(unknowns)} observed values to estimate "
            f"{' and '.join(unknowns)} with this prior, but has {data.count}"
        )
    search, noise = Search(solver, data.count), None
    if data.noise_sd is None:
        noise = estimate_noise(prior, data, search, bounds)
        estimate, search = noise.best, noise.search
    else:
        variance = data.noise_sd**2
        check_reach(bounds[0], variance, search)
        if method != "fixed" and search.total > 1e50 * variance:
            raise ValueError("noise_sd is far below the rounding error of y; raise it")
        estimate = Estimate(bounds[0], variance, bounds[0] / variance, at_bound=False)
    variance, noiseless = estimate.variance, noise is not None and noise.noiseless

    if method == "hierarchical" and variance > 0:
        scales, ratios, weights = scale_posterior(search, variance, bounds, hyperprior)
        at_bound = noiseless or scales.density.argmax() in (0, len(scales.density) - 1)
        estimate = replace(estimate, scale=scales.quantile(0.5), at_bound=bool(at_bound))
        return estimate, Posterior(solver, data, variance**0.5, noise, ratios, weights, scales)
    if method == "fixed":
        estimate = replace(estimate, at_bound=noiseless)
    elif noise is None or (method == "risk" and variance > 0 and not noiseless):
        estimate = empirical_bayes(search, method, variance, bounds)
    ratios, weights = np.array([estimate.ratio]), np.ones(1)
    return estimate, Posterior(solver, data, variance**0.5, noise, ratios, weights)


def _read_bounds(scale: float | None, bounds: tuple[float, float] | None) -> tuple[float, float]:
    """Return the range of c; a fixed scale is a range of no width."""
    low, high = 0.0, np.inf
    if bounds is not None:
        if np.shape(bounds) != (2,):
            raise ValueError(f"bounds must be a pair (low, high), not {bounds!r}")
        low = read_number(bounds[0], "the lower of bounds")
        high = np.inf if bounds[1] == np.inf else read_number(bounds[1], "the upper of bounds")
        if not 0 <= low <= high:
            raise ValueError(f"bounds must satisfy 0 <= low <= high, not {bounds!r}")
    if scale is None:
        return low, high
    scale = read_number(scale, "scale")
    if not low <= scale <= high:
        raise ValueError(f"scale must lie from {low:g} to {high:g}, not {scale:g}")
    return scale, scale
