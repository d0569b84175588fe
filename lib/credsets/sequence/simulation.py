"""The thesis's experiment, repeated: draw the data, choose the scale, measure the credible set."""

from dataclasses import fields

import numpy as np
from numpy.typing import ArrayLike
from tqdm import tqdm

from ..inputs import Seed, read_number
from .experiment import Experiment, Sampler, Simulation, split
from .posterior import ScalePosteriors
from .spectrum import Spectrum

_BATCH = 1000  # replicates that are fitted together
_QUIET_SECONDS = 15


def simulate(
    spectrum: Spectrum,
    f: ArrayLike,
    method: str = "likelihood",
    *,
    level: float = 0.95,
    inflation: float = 1.0,
    replicates: int = 1000,
    rng: Seed = None,
    bounds: tuple[float, float] | None = None,
    noise_sd: float = 1.0,
    noise: Sampler | None = None,
    scale_level: float | None = None,
    kappa: float = 1.0,
    lam: float = 1.0,
    r: float = 1.0,
) -> Simulation:
    """Simulate Y_j = f_j + Z_j, and the credible set that a method builds from it.

    Parameters
    ----------
    spectrum, f
        The prior's eigenvalues, and the truth's coefficients.
    method
        "likelihood" (2.4) or "risk" (2.6), minimised globally; or "hierarchical".
    level, inflation
        eta and M of (2.7); eta_2 and M of (2.8).
    replicates, rng
        How many data sets to draw. One seed gives every method the same data.
    bounds
        The range of c, by default I_n.
    noise_sd
        The true standard deviation of the noise. The methods still take it to be one.
    noise
        ``noise(rng, shape)`` draws rows of Z_j, in place of standard normals; `noise_sd` multiplies
        them. For errors that are independent on the grid, return their `sine_transform`.
    scale_level
        eta_1 of (2.8), the mass between equal-tailed quantiles of c; by default `level`.
    kappa, lam, r
        The prior makes c^(-r) gamma with shape kappa and rate lam, truncated to the bounds.

    Notes
    -----
    With Gaussian noise, one pass over the spectrum compresses it, and a replicate then costs
    O(log n). Other noise is drawn in full. Memory is that of the spectrum and the results.

    Once D_n exceeds about 1e12, the posterior of c is narrower than rounding lets us see: its
    place is still right, but its spread is not.

    Examples
    --------
    >>> from credsets.sequence import brownian, power_truth
    >>> prior = brownian(1e12, smooth=True)
    >>> runs = simulate(prior, power_truth(prior, alpha=0.25), replicates=100, rng=0)
    >>> print(f"{np.median(runs.least_inflation):.2f}")
    1.41
    """
    if method not in ("likelihood", "risk", "hierarchical"):
        raise ValueError(f"method must be 'likelihood', 'risk' or 'hierarchical', not {method!r}")
    level = read_number(level, "level", above=0, below=1)
    scale_level = level if scale_level is None else scale_level
    scale_level = read_number(scale_level, "scale_level", above=0, below=1)
    inflation, r = read_number(inflation, "inflation", above=0), read_number(r, "r", above=0)
    for name, value in {"noise_sd": noise_sd, "kappa": kappa, "lam": lam}.items():
        if not 0 <= value < np.inf:
            raise ValueError(f"{name} must be finite and at least 0, not {value}")
    if not (replicates >= 1 and replicates == int(replicates)):
        raise ValueError(f"replicates must be a whole number of at least 1, not {replicates}")
    low, high = spectrum.bounds if bounds is None else bounds
    if not 0 < low < high < np.inf:
        raise ValueError(f"bounds must satisfy 0 < low < high < inf, not {bounds}")
    truth = spectrum.entries(f)
    if truth.ndim != 1 or not np.isfinite(truth).all():
        raise ValueError("f must be one vector of finite coefficients")

    experiment = Experiment(spectrum, truth, noise, (low, high), level, inflation)
    generator = np.random.default_rng(rng)
    batches = []
    with tqdm(total=replicates, unit="run", delay=_QUIET_SECONDS, leave=False) as progress:
        for count in split(int(replicates), _BATCH):
            data = experiment.draw(count, generator, noise_sd, progress.update)
            if method == "hierarchical":
                batches.append(experiment.hierarchical(data, scale_level, kappa, lam, r))
            else:
                batches.append(experiment.empirical(data, method))
    return _concatenate(batches)


def _concatenate(batches: list[Simulation]) -> Simulation:
    names = [field.name for field in fields(Simulation) if field.name != "posterior"]
    columns = {name: np.concatenate([getattr(b, name) for b in batches]) for name in names}
    posteriors = [b.posterior for b in batches if b.posterior]
    joined = ScalePosteriors.concatenate(posteriors) if posteriors else None
    return Simulation(**columns, posterior=joined)
