"""Pictures with sliders that need no kernel: every frame is computed when the book is built."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from claimbook.figures import captioned, figure, image
from claimbook.output import publish

DASHES = {"line": "-", "dashed": "--", "dotted": ":"}


@dataclass(frozen=True)
class Slider:
    label: str
    stops: Sequence[str]
    start: int


@dataclass(frozen=True)
class Series:
    """One mark. ``x`` and ``y`` are vectors, or have one leading axis per slider.

    An axis of length 1 does not follow its slider. A band's ``y`` ends in axes (2, points).
    """

    label: str
    kind: Literal["line", "dashed", "dotted", "dots", "rings", "band"]
    x: ArrayLike
    y: ArrayLike
    colour: int = 0


@dataclass(frozen=True)
class Panel:
    xlabel: str
    ylabel: str
    xlim: tuple[float, float]
    ylim: tuple[float, float]
    series: Sequence[Series]


def explorer(
    sliders: Sequence[Slider],
    panels: Sequence[Panel],
    *,
    readout: ArrayLike,
    caption: str,
    alt: str,
) -> None:
    """Show the first frame as a still picture, which the site's script brings to life.

    ``readout`` holds one sentence per frame. Labels are plain text.
    """
    start = tuple(slider.start for slider in sliders)
    fig, axes = figure(1, len(panels), squeeze=False)
    for ax, panel in zip(axes[0], panels, strict=True):
        _draw(ax, panel, start)
    import matplotlib

    spec = {
        "sliders": [vars(slider) for slider in sliders],
        "panels": [
            {**vars(panel), "series": [_packed(series, len(start)) for series in panel.series]}
            for panel in panels
        ],
        "readout": np.asarray(readout).tolist(),
        "colours": matplotlib.rcParams["axes.prop_cycle"].by_key()["color"],
        "alt": alt,
    }
    data = escape(json.dumps(spec, separators=(",", ":"), allow_nan=False))
    html = f'<div class="cb-explorer" data-explorer="{data}">{image(fig, alt)}</div>'
    publish("<explorer>", captioned(html, caption))


def _frames(series: Series, sliders: int) -> Mapping[str, np.ndarray]:
    """``x`` and ``y`` with exactly one leading axis per slider."""
    own_axes = {"x": 1, "y": 2 if series.kind == "band" else 1}
    return {
        name: np.array(getattr(series, name), float, ndmin=sliders + own)
        for name, own in own_axes.items()
    }


def _packed(series: Series, sliders: int) -> dict[str, Any]:
    frames = {name: values.round(4).tolist() for name, values in _frames(series, sliders).items()}
    return vars(series) | frames


def _draw(ax: Any, panel: Panel, frame: tuple[int, ...]) -> None:
    for series in panel.series:
        x, y = (
            values[tuple(stop % size for stop, size in zip(frame, values.shape, strict=False))]
            for values in _frames(series, len(frame)).values()
        )
        style = {"color": f"C{series.colour}", "label": series.label}
        if series.kind == "band":
            ax.fill_between(x, *y, alpha=0.25, lw=0, **style)
        elif series.kind in DASHES:
            ax.plot(x, y, DASHES[series.kind], **style)
        else:
            ax.plot(
                x,
                y,
                **style,
                **({"ms": 2} if series.kind == "dots" else {"mfc": "none", "ms": 9}),
                marker="o",
                ls="",
            )
    ax.set(xlabel=panel.xlabel, ylabel=panel.ylabel, xlim=panel.xlim, ylim=panel.ylim)
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
