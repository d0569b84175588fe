"""The picture of a fit. This is the only module that imports matplotlib."""

from typing import TYPE_CHECKING, Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from credsets.inputs import Data, Floats

if TYPE_CHECKING:
    from credsets.results import Fit

# More points than a figure can show apart are thinned evenly, for the curve and bands only.
MOST_POINTS = 4000


def plot_fit(fit: "Fit", data: Data, level: float, ax: Axes | None) -> Figure:
    """Draw the fit on `ax`, or on a new figure with the residuals below it."""
    if data.x.ndim != 1:
        raise ValueError("plot needs one-dimensional x; reshape fit.mean to draw a surface")
    curve, observation = fit.interval(level), None
    if not np.isnan(fit.noise_sd).any():
        observation = fit.observation_interval(level)
    x = _as_given(data.x, data)
    dots: dict[str, Any] = {"ls": "", "marker": ".", "color": "0.35", "rasterized": len(x) > 5000}
    dots["ms"] = float(np.clip(60 / np.sqrt(len(x)), 1, 5))

    if ax is None:
        _, (ax, below) = plt.subplots(2, sharex=True, height_ratios=(3, 1), layout="constrained")
        below.plot(x, fit.residuals / np.where(fit.noise_sd == 0, 1, fit.noise_sd), **dots)
        below.axhline(0, color="C0", lw=1)
        below.set(xlabel="x", ylabel="residual / noise sd")
    else:
        ax.set_xlabel("x")

    ax.plot(x, data.y, **dots, label="data", zorder=1)
    rows = np.argsort(data.x)[np.linspace(0, len(x) - 1, min(len(x), MOST_POINTS)).astype(int)]
    for band, alpha, name in ((observation, 0.12, "a new observation"), (curve, 0.35, "the curve")):
        if band is not None:
            style: dict[str, Any] = {"color": "C0", "alpha": alpha, "lw": 0}
            label = f"{100 * level:g}% for {name}"
            ax.fill_between(x[rows], band.low[rows], band.high[rows], **style, label=label)
    ax.plot(x[rows], fit.mean[rows], color="C0", label="posterior mean")
    ax.set_ylabel("y")
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False)
    figure = ax.get_figure(root=True)
    assert figure is not None
    return figure


def _as_given(x: Floats, data: Data) -> np.ndarray:
    if data.origin is None:
        return x
    return data.origin.astype("datetime64[us]") + np.rint(x * 86_400e6).astype("timedelta64[us]")
