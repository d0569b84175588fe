"""A coverage study. The error is the rms distance of the mean from the truth, over all runs."""

import numpy as np

import credsets as cs
from benchmarks.harness import Contender, Job, Measurement, measure
from benchmarks.peers import celerite_mean

N, RUNS = 10**4, 1000
X = cs.grid(N)
TRUTH = np.sin(9 * X)


def ours() -> Measurement:
    def error(_: cs.Coverage) -> float:
        # `coverage` keeps no means; this is the simulation that it runs.
        spectrum, truth = cs.sequence.brownian(N), cs.sequence.sine_transform(TRUTH)
        runs = cs.sequence.simulate(spectrum, truth, "likelihood", replicates=RUNS, rng=0)
        return np.sqrt(runs.loss.mean() / N)

    return measure(lambda: cs.coverage(TRUTH, method="likelihood", replicates=RUNS, rng=0), error)


def peer() -> Measurement:
    """The loop computes no radius, so it does only part of the study."""
    low, high = np.log(cs.scale_interval(N))

    def run() -> float:
        rng, squares = np.random.default_rng(0), 0.0
        for _ in range(RUNS):
            mean = celerite_mean(X, TRUTH + rng.standard_normal(N), 1.0, False, (low, high))
            squares += np.mean((mean - TRUTH) ** 2)
        return np.sqrt(squares / RUNS)

    return measure(run, float)


JOBS = [
    Job(
        "Coverage, 1000 runs, n = 1e4",
        Contender("ours", ours),
        Contender("celerite2 in a loop", peer),
        10,
    ),
]
