"""Adaptive credible sets for Gaussian-process regression."""
