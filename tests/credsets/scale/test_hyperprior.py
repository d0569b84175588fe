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
