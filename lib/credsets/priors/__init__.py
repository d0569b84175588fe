"""Priors describe: each gives its covariance, and names the solver that suits it."""
