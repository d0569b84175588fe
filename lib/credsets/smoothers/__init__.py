"""The lecture's estimators: local polynomials, Lepski's selector and the wavelet posterior."""

from .adaptive import LepskiFit, lepski
from .bumps import holder_bump
from .fixed import LocalPolynomialFit, local_polynomial
from .smoother import Curve
from .wavelets import WaveletCurve, WaveletFit, wavelet_posterior

__all__ = [
    "Curve",
    "LepskiFit",
    "LocalPolynomialFit",
    "WaveletCurve",
    "WaveletFit",
    "holder_bump",
    "lepski",
    "local_polynomial",
    "wavelet_posterior",
]
