"""Chapters away from the site: downloads that bring the engine, and Binder and Colab buttons."""

import os
import re
from pathlib import Path
from typing import Any

import nbformat
from sphinx.application import Sphinx
from sphinx.errors import ConfigError

from claimbook.site.domain import claim_domain

REPOSITORY_VARIABLE = "BOOK_REPOSITORY"
# The workflow pushes the downloads here, since Colab opens notebooks only from a branch.
NOTEBOOK_BRANCH = "notebooks"


def repository() -> str:
    """``owner/name`` on GitHub, or "" if the book does not know where it lives."""
    name = os.environ.get(REPOSITORY_VARIABLE, "")
    if name and not re.fullmatch(r"[\w.-]+/[\w.-]+", name):
        raise ConfigError(f"{REPOSITORY_VARIABLE} must be owner/name on GitHub, not {name!r}")
    return name


def add_launch_buttons(app: Sphinx, page: str, _: str, context: dict[str, Any], tree: Any) -> None:
    name = repository()
    if not name or page not in claim_domain(app.env).notebooks:
        return
    services = {
        "Binder": (f"mybinder.org/v2/gh/{name}/HEAD?urlpath=lab/tree", "logo_binder.svg"),
        "Colab": (
            f"colab.research.google.com/github/{name}/blob/{NOTEBOOK_BRANCH}",
            "logo_colab.png",
        ),
    }
    buttons = [
        {
            "type": "link",
            "text": service,
            "tooltip": f"Run this chapter on {service}",
            "icon": f"_static/images/{logo}",
            "url": f"https://{address}/{page}.ipynb",
        }
        for service, (address, logo) in services.items()
    ]
    group = {"type": "group", "tooltip": "Run this chapter", "icon": "fas fa-rocket"}
    context["header_buttons"].insert(0, group | {"buttons": buttons, "label": "launch-buttons"})


def _first_cell() -> nbformat.NotebookNode:
    if not (name := repository()):
        return nbformat.v4.new_markdown_cell(
            "To run this chapter, first install the book's engine: "
            '`pip install ".[chapters]"` in a clone of the book.'
        )
    return nbformat.v4.new_code_cell(
        "from importlib.util import find_spec\n\n"
        'if find_spec("credsets") is None:\n'
        f'    %pip install --quiet "credsets[chapters] @ git+https://github.com/{name}"'
    )


def write_downloads(app: Sphinx, error: Exception | None) -> None:
    """Replace the theme's copy of each chapter by the executed one, able to fetch the engine."""
    if error is not None:
        return
    for page, notebook in claim_domain(app.env).notebooks.items():
        download = nbformat.from_dict({**notebook, "cells": [_first_cell(), *notebook.cells]})
        nbformat.write(download, Path(app.outdir, "_sources", f"{page}.ipynb"))
