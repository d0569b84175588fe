"""`cs.fit`, global search and sd included. The error is the rms distance from the true curve."""

import credsets as cs
from benchmarks import peers
from benchmarks.harness import Contender, Job, Measurement, measure
from benchmarks.problems import NOISE_SD, problem
from credsets.fitting import Method

SIZES = {"1e5": 10**5, "1e6": 10**6}
PRIORS = {"Brownian": False, "Integrated": True}


def known_noise(n: int, integrated: bool, kind: str = "smooth") -> Measurement:
    data = problem(n, kind)
    prior = cs.IntegratedBrownianMotion() if integrated else cs.BrownianMotion()
    return measure(lambda: cs.fit(data.x, data.y, prior=prior, noise_sd=NOISE_SD).mean, data.error)


def defaults(n: int, method: Method, kind: str) -> Measurement:
    data = problem(n, kind)
    return measure(lambda: cs.fit(data.x, data.y, method=method).mean, data.error)


def ours(n: int, method: Method = "likelihood", kind: str = "smooth") -> Contender:
    return Contender(f"our {method} fit, n = 1e{len(str(n)) - 1}", defaults, (n, method, kind))


JOBS = [
    *(
        Job(
            f"{prior} prior, n = {size}",
            Contender("ours", known_noise, (n, integrated)),
            Contender(label, peer, (n, integrated)),
            speedup,
        )
        for label, peer, speedup in [
            ("celerite2", peers.celerite, 2),
            ("statsmodels", peers.statsmodels, 20),
        ]
        for prior, integrated in PRIORS.items()
        for size, n in SIZES.items()
    ),
    Job(
        "Integrated prior, rough curve, n = 1e6",
        Contender("ours", known_noise, (10**6, True, "rough")),
        Contender("celerite2", peers.celerite, (10**6, True, "rough")),
    ),
    *(
        Job(f"Defaults, n = {size}", ours(n), Contender(label, peers.bam, (n, "smooth", sd)), goal)
        for label, sd, goal in [("mgcv bam", False, 2), ("mgcv bam with sd", True, None)]
        for size, n in SIZES.items()
    ),
    *(
        Job(
            f"Defaults, {kind}, n = 1e6",
            ours(10**6, kind=kind),
            Contender("mgcv bam", peers.bam, (10**6, kind)),
        )
        for kind in ("shuffled", "rough")
    ),
    Job("Defaults, n = 1e3", ours(1000), Contender("scipy", peers.scipy_spline, (1000,)), 20),
    *(
        Job(f"{method.title()} method, n = {size}", ours(n, method), ours(n), 1 / 4)
        for method in ("risk", "hierarchical")
        for size, n in {"1e3": 1000, **SIZES}.items()
    ),
    Job("Defaults, n = 1e7", ours(10**7), ours(10**6), 1 / 12, most_megabytes=2000),
]
