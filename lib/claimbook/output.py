"""Cell outputs. Plain text is stable, for nbval to compare; numbers go in the HTML."""

from collections.abc import Iterable, Mapping
from typing import Any

from IPython.display import display

from claimbook.judges.finding import number
from claimbook.markup import block, html_table, inline

METADATA_KEY = "claimbook"


def publish(plain: str, html: str, data: dict[str, Any] | None = None) -> None:
    """Show one output; ``data`` travels in its metadata to the site's builder."""
    bundle = {"text/plain": plain, "text/html": f'<div class="cb tex2jax_process">{html}</div>'}
    display(bundle, raw=True, metadata={METADATA_KEY: data} if data else {})


def say(text: str) -> None:
    """A paragraph of Markdown, for prose whose numbers come from the computation."""
    publish("<computed text>", f'<div class="cb-prose">{block(text)}</div>')


def table(columns: Mapping[str, Iterable[Any]], *, caption: str, digits: int = 4) -> None:
    """A table from its columns. Headings, the caption and text cells are Markdown."""
    rows = zip(*columns.values(), strict=True)
    cells = ([inline(number(value, digits)) for value in row] for row in rows)
    publish("<table>", html_table(map(inline, columns), cells, inline(caption)))
