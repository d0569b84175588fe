import numpy as np
import pytest

import credsets as cs


@pytest.mark.parametrize("pinned", [False, True])
@pytest.mark.parametrize(
    ("kind", "fewest"), [(cs.BrownianMotion, 2), (cs.IntegratedBrownianMotion, 3)]
)
def test_the_default_rate_is_the_thesiss_one_on_its_grid_down_to_the_least_n(kind, fewest, pinned):
    for n in (fewest, fewest + 1, 20):
        y = np.random.default_rng(n).normal(size=n)
        fit = cs.fit(cs.grid(n), y, prior=kind(pinned), method="hierarchical", noise_sd=1)
        assert fit.scale_posterior.hyperprior.rate == pytest.approx(1, rel=1e-13)


def test_a_design_of_one_point_has_the_default_rate_of_the_unit_interval():
    options = {"prior": cs.BrownianMotion(), "method": "hierarchical", "noise_sd": 0.7}
    tied, spread = (cs.fit(x, [1, 3, 2], **options) for x in ([5, 5, 5], [0, 0.4, 1]))
    assert tied.scale_posterior.hyperprior == spread.scale_posterior.hyperprior
