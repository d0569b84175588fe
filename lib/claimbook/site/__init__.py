"""The Sphinx extension: runs the chapters, and builds each view of the claims from the records."""

import json
from pathlib import Path
from typing import Any

import nbformat
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.errors import SphinxError
from sphinx.util import logging

from claimbook.catalogue import Catalogue
from claimbook.execution import ChapterFailed, run_chapters
from claimbook.records import ClaimError
from claimbook.site import links, publishing
from claimbook.site.domain import ClaimDomain, claim_domain

STATIC = Path(__file__).with_name("static")
logger = logging.getLogger(__name__)


class BookError(SphinxError):
    category = "The book is not sound"


def add_static_files(app: Sphinx, config: Config) -> None:
    config.html_static_path.append(str(STATIC))
    config.html_favicon = str(STATIC / "favicon.svg")


def execute_book(app: Sphinx) -> None:
    """Run the chapters before Sphinx reads a page, so that any page can list every claim."""
    root = Path(app.srcdir)
    paths = {
        page: path
        for page in _reading_order(app.config.external_site_map, app.config.root_doc)
        if (path := root / f"{page}.ipynb").exists()
    }
    domain = claim_domain(app.env)
    try:
        executed = run_chapters(root, paths.values(), logger.info)
        domain.notebooks = {page: executed[path] for page, path in paths.items()}
        domain.catalogue = Catalogue(domain.notebooks)
    except (ChapterFailed, ClaimError) as failure:
        raise BookError(failure) from None


def _reading_order(site_map: Any, page: str) -> list[str]:
    children = site_map[page].child_files()
    return [page, *(later for child in children for later in _reading_order(site_map, child))]


def use_executed_notebook(app: Sphinx, page: str, source: list[str]) -> None:
    if notebook := claim_domain(app.env).notebooks.get(page):
        source[0] = nbformat.writes(notebook)


def write_claims(app: Sphinx, error: Exception | None) -> None:
    if error is None:
        claims = claim_domain(app.env).catalogue.as_json()
        Path(app.outdir, "claims.json").write_text(json.dumps(claims, indent=1))


def setup(app: Sphinx) -> None:
    app.add_domain(ClaimDomain)
    app.connect("config-inited", add_static_files)
    app.connect("builder-inited", execute_book)
    # Any page may show any verdict, so none is ever up to date.
    app.connect("env-get-outdated", lambda _, env, *changes: env.found_docs)
    app.connect("source-read", use_executed_notebook)
    app.connect("html-page-context", links.link_page)
    app.connect("html-page-context", publishing.add_launch_buttons, priority=600)
    app.connect("build-finished", publishing.write_downloads)
    app.connect("build-finished", write_claims)
    for name, directive in ClaimDomain.directives.items():
        app.add_directive(name, directive)
    app.add_css_file("claimbook.css")
    app.add_js_file("claims-table.js", loading_method="defer")
    app.add_js_file("explorer.js", loading_method="defer")
    # Mathematics inside cell outputs is invisible to Sphinx, which would leave MathJax out.
    app.set_html_assets_policy("always")
