"""Adaptive credible sets for Gaussian-process regression."""

from . import sequence
from .sequence import grid, scale_interval

__all__ = ["grid", "scale_interval", "sequence"]
