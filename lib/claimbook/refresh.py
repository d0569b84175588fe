"""Refresh the committed outputs: ``python -m claimbook.refresh [NOTEBOOK ...]``."""

import sys
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from claimbook.execution import code_cells, run_chapters


def keep_plain_text(notebook: NotebookNode) -> None:
    """Drop images, HTML and records, which vary from run to run; nbval compares what is left."""
    for cell in code_cells(notebook):
        for output in cell.outputs:
            if "data" in output:
                output.data = {"text/plain": output.data["text/plain"]}
                output.metadata = {}


def refresh(root: Path, paths: list[Path]) -> None:
    for path, notebook in run_chapters(root, paths, print).items():
        keep_plain_text(notebook)
        nbformat.write(notebook, path)


if __name__ == "__main__":
    here = Path.cwd()
    refresh(here, [here / name for name in sys.argv[1:]] or sorted(here.glob("chapters/*/*.ipynb")))
