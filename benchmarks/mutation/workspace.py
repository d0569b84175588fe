"""A scratch copy of the project, in which tests and chapters run against a changed engine."""

import multiprocessing
import os
import pickle
import shutil
from collections.abc import Callable
from pathlib import Path

import nbformat

from benchmarks.mutation import checks
from benchmarks.mutation.checks import Check
from benchmarks.mutation.mutants import Mutant
from claimbook.execution import code_cells

# Importing the libraries takes longer than catching most faults, so children inherit them.
LIBRARIES = ["scipy.stats", "scipy.signal", "pandas", "matplotlib.pyplot", "mpmath", "pywt"]
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MPLBACKEND="agg")
CHILDREN = multiprocessing.get_context("forkserver")
CHILDREN.set_forkserver_preload([checks.__name__, *LIBRARIES])


class Workspace:
    def __init__(self, root: Path, folder: Path) -> None:
        self.folder = folder.resolve()
        shutil.copytree(root, folder, ignore=shutil.ignore_patterns(".*", "_build", "__pycache__"))
        # A failed check raises, so a chapter's cells can run as a plain script.
        for path in folder.glob(f"{checks.CHAPTERS}/*/*.ipynb"):
            cells = code_cells(nbformat.read(path, as_version=4))
            path.with_suffix(".py").write_text("\n".join(cell.source for cell in cells), "utf-8")

    def find(self, pattern: str) -> list[str]:
        return sorted(str(path.relative_to(self.folder)) for path in self.folder.glob(pattern))

    def trace(self, target: str) -> list[Check]:
        if not self._passes(checks.trace, target):
            log = (self.folder / checks.LOG).read_text("utf-8")
            raise SystemExit(f"{log}\n{target} fails with no fault planted.")
        return pickle.loads((self.folder / checks.TRACE).read_bytes())

    def survives(self, mutant: Mutant, traced: list[Check]) -> bool:
        file = self.folder / mutant.path
        source = file.read_text("utf-8")
        file.write_text(changed := mutant.applied(source), "utf-8")
        alive = self._all_pass(reaching(mutant, traced))
        file.write_text(source, "utf-8")
        fate, line = "survives" if alive else "caught", changed.splitlines()[mutant.line - 1]
        print(f"{fate:8} {mutant.name} {mutant.path}:{mutant.line}: {line.strip()}", flush=True)
        return alive

    def _all_pass(self, chosen: list[Check]) -> bool:
        """Tests share a process; each chapter has its own, as it does in the book."""
        if all(check.name.startswith(checks.CHAPTERS) for check in chosen):
            return all(self._passes(checks.run_chapter, chapter) for chapter in chosen)
        return self._passes(checks.run_tests, chosen)

    def _passes(self, job: Callable[..., None], argument: object) -> bool:
        child = CHILDREN.Process(target=job, args=(self.folder, argument))
        child.start()
        child.join()
        return child.exitcode == 0


def reaching(mutant: Mutant, traced: list[Check]) -> list[Check]:
    """The checks that run the line, or its file if it runs on import alone; cheapest first."""
    in_file = [check for check in traced if mutant.path in check.lines]
    on_line = [check for check in in_file if mutant.line in check.lines[mutant.path]]
    return sorted(on_line or in_file, key=lambda check: check.seconds)
