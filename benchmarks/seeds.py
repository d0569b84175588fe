"""Run the chapters that draw random numbers on other seeds: ``python -m benchmarks.seeds 1 2 3``.

This is what ``make book SEED=k`` executes, less the chapters that no seed can reach, and the pages.
"""

import os
import sys
from pathlib import Path

import nbformat

from claimbook.execution import ChapterFailed, all_chapters, code_cells, run_chapters
from claimbook.seeds import SEED_VARIABLE


def plain_outputs(notebook: nbformat.NotebookNode) -> list[str]:
    """Each check's fate and each verdict, as nbval compares them."""
    return [output.data["text/plain"] for cell in code_cells(notebook) for output in cell.outputs]


def agrees(root: Path, paths: list[Path], seed: str) -> bool:
    os.environ[SEED_VARIABLE] = seed
    try:
        executed = run_chapters(root, paths, lambda progress: None)
    except ChapterFailed as failure:
        print(f"seed {seed}: {failure}", flush=True)
        return False
    changed = [
        path.name
        for path, notebook in executed.items()
        if plain_outputs(notebook) != plain_outputs(nbformat.read(path, as_version=4))
    ]
    print(f"seed {seed}: {len(paths)} chapters run, outputs changed in {changed}", flush=True)
    return not changed


if __name__ == "__main__":
    here = Path.cwd()
    random = [path for path in all_chapters(here) if "random_stream" in path.read_text("utf-8")]
    outcomes = [agrees(here, random, seed) for seed in sys.argv[1:]]
    sys.exit(not all(outcomes))
