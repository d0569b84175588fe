"""The same fits by other packages. Each is given what it needs to do its best."""

import resource
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy import interpolate, optimize

from benchmarks.harness import BUDGET, RUNS, Measurement, Skipped, measure, megabytes
from benchmarks.problems import NOISE_SD, problem
from benchmarks.reference import Floats

# The range of log c in which the peers search, by the prior: Brownian, then integrated.
RANGES = {False: (-5.0, 10.0), True: (0.0, 20.0)}


def best_scale(loglikelihood: Callable[[float], float], bounds: tuple[float, float]) -> float:
    """Return a local maximiser by Brent's method, with scipy's default tolerance."""
    search = optimize.minimize_scalar(lambda t: -loglikelihood(np.exp(t)), bounds=bounds)
    return float(np.exp(search.x))


def celerite_mean(
    x: Floats, y: Floats, noise_sd: float, integrated: bool, bounds: tuple[float, float]
) -> Floats:
    """Stand in for the priors by stationary ones of long range, which are all celerite2 has."""
    from celerite2 import GaussianProcess, terms

    def process(scale: float) -> GaussianProcess:
        if integrated:
            kernel = terms.Matern32Term(sigma=np.sqrt(scale * (10 / np.sqrt(3)) ** 3 / 4), rho=10)
        else:
            kernel = terms.RealTerm(a=scale / 2e-4, c=1e-4)
        return GaussianProcess(kernel, t=x, yerr=noise_sd, check_sorted=False, quiet=True)

    return process(best_scale(lambda c: process(c).log_likelihood(y), bounds)).predict(y)


def celerite(n: int, integrated: bool, kind: str = "smooth") -> Measurement:
    data, bounds = problem(n, kind), RANGES[integrated]
    return measure(lambda: celerite_mean(data.x, data.y, NOISE_SD, integrated, bounds), data.error)


def statsmodels(n: int, integrated: bool) -> Measurement:
    from statsmodels.tsa.statespace import kalman_smoother as kalman

    data, size = problem(n), 1 + integrated

    def run() -> Floats:
        h, one = np.diff(data.x, append=data.x[-1]), np.ones(n)
        transition = np.array([[one, h], [0 * h, one]] if integrated else [[1.0]])
        noise = np.array([[h**3 / 3, h**2 / 2], [h**2 / 2, h]] if integrated else [[h]])
        model = kalman.KalmanSmoother(k_endog=1, k_states=size)
        model.bind(data.y[:, None])
        model["design"], model["obs_cov"] = np.eye(1, size), [[NOISE_SD**2]]
        model["transition"], model["selection"] = transition, np.eye(size)
        model.initialize_approximate_diffuse()

        def loglikelihood(scale: float) -> float:
            model["state_cov"] = scale * noise
            return model.loglike()

        model["state_cov"] = best_scale(loglikelihood, RANGES[integrated]) * noise
        wanted = kalman.SMOOTHER_STATE | kalman.SMOOTHER_STATE_COV
        return model.smooth(smoother_output=wanted).smoothed_state[0]

    return measure(run, data.error)


def scipy_spline(n: int) -> Measurement:
    data = problem(n)
    return measure(lambda: interpolate.make_smoothing_spline(data.x, data.y)(data.x), data.error)


def bam(n: int, kind: str = "smooth", with_sd: bool = False) -> Measurement:
    """R times itself, so that starting it and passing the data are not counted."""
    probe = ["Rscript", "-e", "library(mgcv)"]
    if not shutil.which("Rscript") or subprocess.run(probe, capture_output=True).returncode:
        raise Skipped("R with mgcv is not installed (Debian: r-cran-mgcv)")
    data = problem(n, kind)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "data")
        np.concatenate([data.x, data.y, data.truth]).tofile(path)
        script = Path(__file__).with_name("bam.R")
        command = ["Rscript", *map(str, (script, path, n, BUDGET, RUNS, with_sd))]
        output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    seconds, error = map(float, output.split())
    return Measurement(seconds, error, megabytes(resource.RUSAGE_CHILDREN))
