"""How often a credible set holds a given truth: the experiment of Theorem 2.3."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from credsets import sequence
from credsets.inputs import Floats, Seed, read_count, read_number, read_values
from credsets.priors.brownian import BrownianMotion, IntegratedBrownianMotion
from credsets.priors.protocol import Prior, require_prior
from credsets.priors.spectral import GridPrior, Laplacian
from credsets.solvers.dense import DenseBasis, require_dense_size
from credsets.solvers.transform import Lattice


@dataclass(frozen=True)
class Coverage:
    """The outcome of `coverage`.

    Attributes
    ----------
    rate
        The share of the replicates in which the set held the truth.
    low, high
        An exact (Clopper-Pearson) 95% confidence interval for the probability of that.
    least_inflation
        The inflation M beyond which the rate reaches the credible level.
    runs
        The scale, loss, radius and diameter of every replicate.
    """

    rate: float
    low: float
    high: float
    least_inflation: float
    runs: sequence.Simulation = field(repr=False, compare=False)


def coverage(
    truth: ArrayLike,
    prior: Prior = BrownianMotion(pinned=True),  # noqa: B008 (priors are frozen)
    method: str = "risk",
    level: float = 0.95,
    inflation: float = 1.0,
    replicates: int = 1000,
    rng: Seed = None,
) -> Coverage:
    """Estimate the probability that the credible set (2.7) or (2.8) holds the truth.

    Each replicate adds standard normal noise to the truth, and chooses the scale within I_n.
    A progress bar appears if the study runs long. `sequence.simulate` has further options.

    Parameters
    ----------
    truth
        The values on ``grid(n)``; for a two-dimensional prior, a matrix of those on the product of
        two such grids.
    prior
        Any prior. Its exponent m sets I_n = [log n / n, n^(m-1)].
    method
        "likelihood", "risk" or "hierarchical" (inverse gamma with kappa = lambda = 1).
    level, inflation
        The credible level, and the factor M by which the radius is multiplied.
    replicates, rng
        The number of data sets, and the seed for their noise.

    Notes
    -----
    The cost is O(n) for each replicate. Brownian motion and the priors on grids take any n. The
    others need one dense eigendecomposition, and so take up to 4096 points.

    Examples
    --------
    >>> x = sequence.grid(1000)
    >>> study = coverage(np.sin(4 * x), inflation=1.2, rng=0)
    >>> study.low > 0.95
    True
    """
    require_prior(prior)
    level = read_number(level, "level", above=0, below=1)
    inflation = read_number(inflation, "inflation", above=0)
    replicates = read_count(replicates, "replicates", least=1)
    values = _read_truth(truth, prior.dimension)
    lattice = Lattice(tuple(sequence.grid(n) for n in values.shape))

    if isinstance(prior, BrownianMotion):
        prior = Laplacian("mixed" if prior.pinned else "neumann")  # the same on the grid
    m = 4 if isinstance(prior, IntegratedBrownianMotion) else getattr(prior, "m", 2)
    dense = None
    if isinstance(prior, GridPrior):
        basis = prior.basis(lattice)
        eigenvalues, f = basis.eigenvalues.ravel(), basis.apply("forward", values).ravel()
    else:
        require_dense_size(values.size, f"the coverage of {type(prior).__name__}")
        dense = DenseBasis.of(prior.covariance(lattice.points), prior.flat_basis(lattice.points))
        flat = len(dense.triangle)
        eigenvalues = np.append(dense.eigenvalues, np.full(flat, np.inf))
        f = np.append(values.ravel() @ dense.vectors, np.zeros(flat))

    spectrum = sequence.from_eigenvalues(eigenvalues, m)
    runs = sequence.simulate(
        spectrum, f, method, level=level, inflation=inflation, replicates=replicates, rng=rng
    )
    if dense is not None:
        dense.require_resolved(runs.scale_high.max())
    hits = int(runs.covered.sum())
    misses = replicates - hits
    return Coverage(
        rate=hits / replicates,
        low=float(special.betaincinv(hits, misses + 1, 0.025)) if hits else 0.0,
        high=float(special.betaincinv(hits + 1, misses, 0.975)) if misses else 1.0,
        least_inflation=float(np.quantile(runs.least_inflation, level, method="inverted_cdf")),
        runs=runs,
    )


def _read_truth(truth: ArrayLike, dimension: int | None) -> Floats:
    shape = np.shape(truth)
    if dimension == 2 and len(shape) != 2:
        raise ValueError(f"truth must be a matrix for this prior, not of shape {shape}")
    if dimension != 1 and len(shape) == 2:
        values = read_values(np.ma.ravel(truth), "truth").reshape(shape)
    else:
        values = read_values(truth, "truth")
    if min(values.shape) < 2:
        raise ValueError(f"truth needs at least 2 values along each axis, but has shape {shape}")
    return values
