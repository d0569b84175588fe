"""Finish a page's HTML: point bare anchors at their pages, and link equation numbers."""

import re
from typing import Any

from sphinx.application import Sphinx
from sphinx.util import logging

from claimbook.catalogue import EQUATION_TAG, Catalogue, equation_anchor
from claimbook.site.domain import claim_domain
from claimbook.site.listings import neighbours

logger = logging.getLogger(__name__)

DISPLAY_MATH = re.compile(r"\\\[.*?\\\]", re.DOTALL)
# The first three alternatives swallow the places where "(2.16)" must stay as it is.
EQUATION_MENTION = re.compile(
    r"<(a|pre|code|svg|h\d)\b.*?</\1>|<[^>]*>|\\[(\[].*?\\[)\]]|\((?P<number>\d\.\d+)\)", re.DOTALL
)


def link_page(app: Sphinx, page: str, _: str, context: dict[str, Any], doctree: Any) -> None:
    if "body" not in context:
        return
    catalogue = claim_domain(app.env).catalogue
    body = re.sub(
        r'<div data-links="(.+?)"></div>',
        lambda slot: neighbours(catalogue, catalogue.records[slot[1]]),
        context["body"],
    )
    body = _link_equations(catalogue, _anchor_equations(body))
    here = set(re.findall(r' id="(.+?)"', body))

    def address(anchor: str) -> str:
        if anchor in here:
            return f"#{anchor}"
        if anchor not in catalogue.pages:
            logger.warning("link to the unknown claim %r", anchor, location=page)
            return ""
        return f"{app.builder.get_relative_uri(page, catalogue.pages[anchor])}#{anchor}"

    # Links that Sphinx made itself carry a class first, and are left alone.
    body = re.sub(r'<a href="#([^"]+)"', lambda link: f'<a href="{address(link[1])}"', body)
    context["body"] = re.sub(r'(<a href="[^":]+)\.ipynb', r"\1.html", body)


def _anchor_equations(body: str) -> str:
    anchored = set()

    def anchor(math: re.Match[str]) -> str:
        numbers = [number for number in EQUATION_TAG.findall(math[0]) if number not in anchored]
        anchored.update(numbers)
        return "".join(f'<span id="{equation_anchor(n)}"></span>' for n in numbers) + math[0]

    return DISPLAY_MATH.sub(anchor, body)


def _link_equations(catalogue: Catalogue, body: str) -> str:
    def link(mention: re.Match[str]) -> str:
        anchor = equation_anchor(mention["number"] or "")
        return f'<a href="#{anchor}">{mention[0]}</a>' if anchor in catalogue.pages else mention[0]

    return EQUATION_MENTION.sub(link, body)
