"""Refresh the committed outputs: ``python -m claimbook.refresh [NOTEBOOK ...]``."""

import base64
import re
import sys
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from claimbook.execution import all_chapters, code_cells, run_chapters
from claimbook.output import METADATA_KEY

# The one image that is committed, because the README cannot execute anything.
README_FIGURE = "front"


def save_readme_figure(notebook: NotebookNode, folder: Path) -> None:
    for cell in code_cells(notebook):
        for output in cell.outputs:
            if output.get("metadata", {}).get(METADATA_KEY) == {"figure": README_FIGURE}:
                (png,) = re.findall(r'base64,([^"]+)', output.data["text/html"])
                (folder / f"{README_FIGURE}.png").write_bytes(base64.b64decode(png))


def keep_plain_text(notebook: NotebookNode) -> None:
    """Drop images, HTML and records, which vary from run to run; nbval compares what is left."""
    for cell in code_cells(notebook):
        for output in cell.outputs:
            if "data" in output:
                output.data = {"text/plain": output.data["text/plain"]}
                output.metadata = {}


def refresh(root: Path, names: list[str]) -> None:
    """Run the named notebooks, or all of them, and store their plain outputs."""
    paths = [root / name for name in names] or all_chapters(root)
    for path, notebook in run_chapters(root, paths, print).items():
        save_readme_figure(notebook, root / ".github")
        keep_plain_text(notebook)
        nbformat.write(notebook, path)


if __name__ == "__main__":
    refresh(Path.cwd(), sys.argv[1:])
