"""The thesis's model in the prior's eigenbasis: Y_j = f_j + Z_j, with f_j ~ N(0, c lambda_j)."""

from .basis import (
    brownian_eigenvalues,
    brownian_eigenvectors,
    grid,
    inverse_sine_transform,
    scale_interval,
    sine_transform,
)
from .closed_forms import brownian_d2, brownian_logdet, brownian_posterior_variance, brownian_radius
from .experiment import Simulation
from .families import brownian, from_eigenvalues, power, product, radial
from .posterior import ScalePosteriors
from .simulation import simulate
from .spectrum import Noise, Spectrum
from .sums import index_rule, pair_rule, power_sum, product_sum, radial_sum
from .truths import (
    good_bias_constant,
    hyperrectangle_norm,
    polished_tail_constant,
    power_truth,
    sobolev_norm,
    spectral_polished_tail_constant,
)

__all__ = [
    "Noise",
    "ScalePosteriors",
    "Simulation",
    "Spectrum",
    "brownian",
    "brownian_d2",
    "brownian_eigenvalues",
    "brownian_eigenvectors",
    "brownian_logdet",
    "brownian_posterior_variance",
    "brownian_radius",
    "from_eigenvalues",
    "good_bias_constant",
    "grid",
    "hyperrectangle_norm",
    "index_rule",
    "inverse_sine_transform",
    "pair_rule",
    "polished_tail_constant",
    "power",
    "power_sum",
    "power_truth",
    "product",
    "product_sum",
    "radial",
    "radial_sum",
    "scale_interval",
    "simulate",
    "sine_transform",
    "sobolev_norm",
    "spectral_polished_tail_constant",
]
