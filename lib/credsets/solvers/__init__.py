"""Solvers compute: each does the Gaussian calculus of (2.3) for one kind of prior."""
