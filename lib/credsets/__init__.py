"""Adaptive credible sets for Gaussian-process regression."""

from . import sequence
from .priors.brownian import BrownianMotion, IntegratedBrownianMotion
from .priors.kernels import CovarianceFunction, FoldedBrownianMotion
from .priors.spectral import (
    GivenSpectrum,
    Laplacian,
    PowerSpectrum,
    ProductSpectrum,
    RadialSpectrum,
)
from .sequence import grid, scale_interval
from .smoothers import lepski, local_polynomial
from .studies import Coverage, coverage

__all__ = [
    "BrownianMotion",
    "CovarianceFunction",
    "Coverage",
    "FoldedBrownianMotion",
    "GivenSpectrum",
    "IntegratedBrownianMotion",
    "Laplacian",
    "PowerSpectrum",
    "ProductSpectrum",
    "RadialSpectrum",
    "coverage",
    "grid",
    "lepski",
    "local_polynomial",
    "scale_interval",
    "sequence",
]
