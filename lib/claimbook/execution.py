"""Run the chapters side by side, keeping their outputs until anything they depend on changes."""

import hashlib
import json
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode
from traitlets.config import Config

from claimbook.seeds import book_seed

CELL_TIMEOUT = 300
# Chapters already run in parallel, and a progress bar would count as a warning.
KERNEL_ENVIRONMENT = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "TQDM_DISABLE": "1"}


class ChapterFailed(Exception):
    """A cell raised or warned."""


def all_chapters(root: Path) -> list[Path]:
    """Every notebook of the book, leaving out Jupyter's hidden checkpoints."""
    return sorted([*root.glob("chapters/*.ipynb"), *root.glob("chapters/[!.]*/*.ipynb")])


def code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def private_sockets(folder: str) -> dict[str, str]:
    """Kernel manager settings. Kernels that start together can race for a TCP port."""
    return {"transport": "ipc", "ip": f"{folder}/kernel"}


def execute(path: Path) -> NotebookNode:
    """Run one notebook in a fresh kernel. Anything written to stderr, a warning say, fails it."""
    notebook = nbformat.read(path, as_version=4)
    with tempfile.TemporaryDirectory() as folder:
        client = NotebookClient(
            notebook,
            timeout=CELL_TIMEOUT,
            record_timing=False,
            config=Config(KernelManager=private_sockets(folder)),
            extra_arguments=["--HistoryManager.enabled=False", "--log-level=ERROR"],
        )
        try:
            client.execute(cwd=path.parent, env=os.environ | KERNEL_ENVIRONMENT)
        except CellExecutionError as error:
            raise ChapterFailed(f"{path.name}: {error}") from None
    for cell in code_cells(notebook):
        for output in cell.outputs:
            if output.get("name") == "stderr":
                raise ChapterFailed(f"{path.name} warned: {output.text}")
    return notebook


def fingerprint(root: Path) -> bytes:
    """A hash of what every chapter depends on: ``lib/``, the pins, Python and the seed."""
    digest = hashlib.sha256(f"{sys.version} {book_seed()}".encode())
    for path in sorted([*root.glob("lib/**/*"), *root.glob("requirements.txt")]):
        name = path.relative_to(root)
        generated = any(part == "__pycache__" or part.endswith(".egg-info") for part in name.parts)
        if path.is_file() and not generated:
            digest.update(name.as_posix().encode() + hashlib.sha256(path.read_bytes()).digest())
    return digest.digest()


def run_chapters(
    root: Path, paths: Iterable[Path], report: Callable[[str], None]
) -> dict[Path, NotebookNode]:
    """Each notebook with this run's outputs. All are tried before any failure is raised."""
    cache = root / "_build" / "executed"
    cache.mkdir(parents=True, exist_ok=True)
    shared = fingerprint(root)

    def run(path: Path) -> tuple[NotebookNode, str]:
        notebook = nbformat.read(path, as_version=4)
        # Prose is not part of the key, so editing it runs nothing.
        code = json.dumps([path.name, *(cell.source for cell in code_cells(notebook))])
        entry = cache / f"{path.stem}-{hashlib.sha256(shared + code.encode()).hexdigest()[:20]}"
        timing = "unchanged"
        if not entry.exists():
            start = time.perf_counter()
            outputs = [cell.outputs for cell in code_cells(execute(path))]
            timing = f"{time.perf_counter() - start:.1f} s"
            for stale in cache.glob(f"{path.stem}-{'?' * 20}"):
                stale.unlink()
            # Renaming is atomic: an interrupted build leaves a whole entry or none.
            partial = entry.with_name(f"{entry.name}.partial")
            partial.write_text(json.dumps(outputs))
            partial.replace(entry)
        cells = zip(code_cells(notebook), json.loads(entry.read_text()), strict=True)
        for count, (cell, outputs) in enumerate(cells, start=1):
            cell.outputs, cell.execution_count = nbformat.from_dict(outputs), count
        return notebook, timing

    notebooks, failures = {}, []
    pool = ThreadPoolExecutor(os.process_cpu_count())
    try:
        jobs = {pool.submit(run, path): path for path in paths}
        for done, job in enumerate(as_completed(jobs), start=1):
            try:
                notebooks[jobs[job]], status = job.result()
            except ChapterFailed as failure:
                failures.append(str(failure))
                status = "FAILED"
            report(f"[{done}/{len(jobs)}] {jobs[job].relative_to(root)}: {status}")
    finally:
        pool.shutdown(cancel_futures=True)
    if failures:
        raise ChapterFailed("\n\n".join(failures))
    return notebooks
