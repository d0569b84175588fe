"""Adaptive credible sets for Gaussian-process regression."""

from . import datasets, sequence
from .fitting import fit
from .priors.brownian import BrownianMotion, IntegratedBrownianMotion
from .priors.kernels import CovarianceFunction, FoldedBrownianMotion
from .priors.spectral import (
    GivenSpectrum,
    Laplacian,
    PowerSpectrum,
    ProductSpectrum,
    RadialSpectrum,
)
from .results import Fit, Prediction
from .scale.hierarchical import InverseGamma, ScalePosterior
from .sequence import grid, scale_interval
from .sets import Ball, Interval
from .smoothers import lepski, local_polynomial, wavelet_posterior
from .studies import Coverage, coverage

__all__ = [
    "Ball",
    "BrownianMotion",
    "CovarianceFunction",
    "Coverage",
    "Fit",
    "FoldedBrownianMotion",
    "GivenSpectrum",
    "IntegratedBrownianMotion",
    "Interval",
    "InverseGamma",
    "Laplacian",
    "PowerSpectrum",
    "Prediction",
    "ProductSpectrum",
    "RadialSpectrum",
    "ScalePosterior",
    "coverage",
    "datasets",
    "fit",
    "grid",
    "lepski",
    "local_polynomial",
    "scale_interval",
    "sequence",
    "wavelet_posterior",
]
