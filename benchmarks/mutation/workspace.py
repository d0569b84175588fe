"""A scratch copy of the project, in which tests and chapters run against a changed engine."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
from coverage import CoverageData

from claimbook.execution import KERNEL_ENVIRONMENT, code_cells

PYTEST = ["-m", "pytest", "-q", "-x", "-p", "no:cacheprovider"]
ENGINE_TESTS = ["tests/credsets", "lib/credsets"]
# Far above what any unchanged test or chapter takes: only a fault that hangs is stopped.
PATIENCE = 600


class Workspace:
    def __init__(self, root: Path, folder: Path) -> None:
        self.folder = folder
        for part in ("lib", "tests", "benchmarks"):
            shutil.copytree(root / part, folder / part, ignore=shutil.ignore_patterns("__py*"))
        shutil.copy(root / "pyproject.toml", folder)
        # A failed check raises, so a chapter's cells can run as a plain script.
        self.chapters = []
        for path in sorted(root.glob("chapters/[!.]*/*.ipynb")):
            cells = code_cells(nbformat.read(path, as_version=4))
            self.chapters.append(f"{path.parent.name}-{path.stem}.py")
            (folder / self.chapters[-1]).write_text("\n".join(c.source for c in cells), "utf-8")

    def passes(self, *arguments: str) -> bool:
        paths = {"PYTHONPATH": str(self.folder / "lib"), "PYTHONDONTWRITEBYTECODE": "1"}
        try:
            run = subprocess.run(
                [sys.executable, *arguments],
                cwd=self.folder,
                env=os.environ | KERNEL_ENVIRONMENT | paths,
                capture_output=True,
                timeout=PATIENCE,
            )
        except subprocess.TimeoutExpired:
            return False
        if arguments[:2] == tuple(PYTEST[:2]) and run.returncode == 5:
            raise RuntimeError(f"pytest found no test in {arguments}")
        return run.returncode == 0

    def trace_tests(self) -> CoverageData:
        """Which test runs which line. The unchanged engine must pass."""
        return self._trace(
            ".coverage", *PYTEST, "--cov=lib/credsets", "--cov-context=test", *ENGINE_TESTS
        )

    def trace_chapter(self, script: str) -> CoverageData:
        store = f"{script}.coverage"
        options = ["--source=lib/credsets", f"--data-file={store}", f"--context={script}"]
        return self._trace(store, "-m", "coverage", "run", *options, script)

    def _trace(self, store: str, *arguments: str) -> CoverageData:
        if not self.passes(*arguments):
            raise SystemExit(f"Fails with no fault planted: python {' '.join(arguments)}")
        data = CoverageData(str(self.folder / store))
        data.read()
        return data


def reaching(data: CoverageData, path: Path, line: int) -> list[str]:
    """The tests that run a line; for a line run only on import, those that run its file."""
    for file in data.measured_files():
        if Path(file).as_posix().endswith(f"/{path.as_posix()}"):
            by_line = data.contexts_by_lineno(file)
            contexts = set(by_line.get(line, [])) - {""} or set().union(*by_line.values()) - {""}
            return sorted({context.rpartition("|")[0] or context for context in contexts})
    return []
