"""Brownian and integrated Brownian priors on any design, in time and memory linear in its size."""
