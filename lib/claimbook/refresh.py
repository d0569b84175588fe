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


def refresh(root: Path, names: list[str]) -> None:
    """Run the named notebooks, or all of them, and store their plain outputs."""
    everything = [*root.glob("chapters/*.ipynb"), *root.glob("chapters/[!.]*/*.ipynb")]
    paths = [root / name for name in names] or sorted(everything)
    for path, notebook in run_chapters(root, paths, print).items():
        keep_plain_text(notebook)
        nbformat.write(notebook, path)


if __name__ == "__main__":
    refresh(Path.cwd(), sys.argv[1:])
