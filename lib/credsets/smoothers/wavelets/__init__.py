"""The Gaussian wavelet prior: its basis, its solver, its tuning and the result."""

from .posterior import WaveletCurve, WaveletFit, wavelet_posterior

__all__ = ["WaveletCurve", "WaveletFit", "wavelet_posterior"]
