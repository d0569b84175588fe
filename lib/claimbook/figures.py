"""Figures in the book's one style, each with labelled axes, a caption and alt text."""

# Keeps `inspect.signature` from looking up the names that only type checkers import.
from __future__ import annotations

import base64
import io
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

from claimbook.markup import inline
from claimbook.output import publish

if TYPE_CHECKING:
    from matplotlib.figure import Figure

WIDTH = 7.2


def figure(
    rows: int = 1, columns: int = 1, *, height: float = 3.2, **options: Any
) -> tuple[Figure, Any]:
    """A figure and its axes, as ``matplotlib.pyplot.subplots`` returns them."""
    import matplotlib.style
    from matplotlib.figure import Figure

    matplotlib.style.use(Path(__file__).with_name("book.mplstyle"))
    fig = Figure(figsize=(WIDTH, height))
    return fig, fig.subplots(rows, columns, **options)


def image(fig: Figure, alt: str) -> str:
    """The figure as an HTML image that needs no file."""
    if not any(axes.get_xlabel() for axes in fig.axes) and not fig.get_supxlabel():
        raise ValueError("label the figure's axes")
    png = io.BytesIO()
    fig.savefig(png, format="png")
    source = "data:image/png;base64," + base64.b64encode(png.getvalue()).decode()
    return f'<img src="{source}" alt="{escape(alt)}" style="max-width:100%">'


def captioned(html: str, caption: str) -> str:
    return f'<figure class="cb-figure">{html}<figcaption>{inline(caption)}</figcaption></figure>'


def show(fig: Figure, *, caption: str, alt: str, name: str = "") -> None:
    """Show a figure. ``caption`` is Markdown; ``alt`` says in plain words what is seen.

    A figure with a ``name`` can be repeated on another page by ``{chapter-figure} name``.
    """
    publish("<figure>", captioned(image(fig, alt), caption), {"figure": name} if name else None)
