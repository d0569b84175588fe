"""The lecture's estimators: local polynomials, Lepski's selector and the wavelet posterior."""

from .adaptive import LepskiFit, lepski
from .fixed import LocalPolynomialFit, local_polynomial
from .smoother import Curve
from .wavelets import WaveletCurve, WaveletFit, wavelet_posterior

__all__ = [
    "Curve",
    "LepskiFit",
    "LocalPolynomialFit",
    "WaveletCurve",
    "WaveletFit",
    "lepski",
    "local_polynomial",
    "wavelet_posterior",
]
