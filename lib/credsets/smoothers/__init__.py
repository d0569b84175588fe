"""Kernel smoothers: local polynomials, with one bandwidth or with Lepski's choice at each point."""

from .adaptive import LepskiFit, lepski
from .fixed import LocalPolynomialFit, local_polynomial
from .smoother import Curve

__all__ = ["Curve", "LepskiFit", "LocalPolynomialFit", "lepski", "local_polynomial"]
