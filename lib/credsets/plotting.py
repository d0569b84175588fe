"""The picture of a fit. This is the only module that imports matplotlib."""

# Keeps `inspect.signature` from looking up the names that only type checkers import.
from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from credsets.inputs import Data, Floats
from credsets.inputs.arrays import ZONED
from credsets.priors.spectral import GivenSpectrum

if TYPE_CHECKING:
    from credsets.results import Fit, Prediction

# The curve is drawn through this many even points, and up to as many of the design's.
POINTS = 1000


def plot_fit(
    fit: Fit, data: Data, predict: Callable[[Floats], Prediction], level: float, ax: Axes | None
) -> Figure:
    """Draw the fit on `ax`, or on a new figure with the residuals below it."""
    if data.x.ndim != 1:
        raise ValueError("plot needs one-dimensional x; reshape fit.mean to draw a surface")
    rows = np.argsort(data.x)
    # A basis that the caller gave may have no values between the points.
    count = 2 if isinstance(fit.prior, GivenSpectrum) else POINTS
    even = np.linspace(data.x.min(), data.x.max(), count)
    points = np.union1d(even, data.x[rows[:: 1 + len(rows) // POINTS]])
    curve, noise = predict(points), None
    if data.row_noise_sd is not None:
        rows = rows[data.weights[rows] > 0]
        noise = np.interp(points, data.x[rows], data.row_noise_sd[rows])
    bands = [
        (curve.observation_interval(level, noise_sd=noise), 0.12, "a new observation"),
        (curve.interval(level), 0.35, "the curve"),
    ]
    x, along = _as_given(data.x, data), _as_given(points, data)
    dots: dict[str, Any] = {"ls": "", "marker": ".", "color": "0.35", "rasterized": len(x) > 5000}
    dots["ms"] = float(np.clip(60 / np.sqrt(len(x)), 1, 5))
    x_label = data.labels[0] + {ZONED: " (UTC)", "durations": " (days)"}.get(data.kind, "")

    if ax is None:
        _, (ax, below) = plt.subplots(2, sharex=True, height_ratios=(3, 1), layout="constrained")
        below.plot(x, fit.standardised_residuals, **dots)
        below.axhline(0, color="C0", lw=1)
        below.set(xlabel=x_label, ylabel="residual / its sd")
    else:
        ax.set_xlabel(x_label)

    ax.plot(x, data.y, **dots, label="data", zorder=1)
    for band, alpha, name in bands:
        label = f"{100 * level:g}% for {name}"
        ax.fill_between(along, band.low, band.high, color="C0", alpha=alpha, lw=0, label=label)
    ax.plot(along, curve.mean, color="C0", label="posterior mean")
    ax.set_ylabel(data.labels[1])
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False)
    figure = ax.get_figure(root=True)
    assert figure is not None
    return figure


def _as_given(x: Floats, data: Data) -> np.ndarray:
    if data.origin is None:
        return x
    return data.origin.astype("datetime64[us]") + np.rint(x * 86_400e6).astype("timedelta64[us]")
