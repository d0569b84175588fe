"""Markdown with TeX, as HTML that MathJax typesets in Jupyter and on the site."""

import inspect
from collections.abc import Iterable
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin


def _math(tex: str, options: dict[str, Any]) -> str:
    return rf"\[{escape(tex)}\]" if options["display_mode"] else rf"\({escape(tex)}\)"


# With html off, angle brackets in a string stay text.
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).use(
    dollarmath_plugin, renderer=_math, double_inline=True, allow_labels=False
)


def block(text: str) -> str:
    return _MARKDOWN.render(inspect.cleandoc(text))


def inline(text: str) -> str:
    return _MARKDOWN.renderInline(inspect.cleandoc(text))


def html_table(head: Iterable[str], rows: Iterable[Iterable[str]], caption: str = "") -> str:
    """A table from cells that are HTML already."""
    heads = "".join(f'<th scope="col">{cell}</th>' for cell in head)
    body = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    title = f"<caption>{caption}</caption>" if caption else ""
    return (
        f'<div class="cb-table"><table>{title}'
        f"<thead><tr>{heads}</tr></thead><tbody>{body}</tbody></table></div>"
    )
