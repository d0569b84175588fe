"""A tiny book, built with the real configuration, goes red for each way of being wrong."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

ROOT = Path(__file__).parents[2]
DECLARE = "c = Claim('lemma-9.1', 'Trial', 'It holds.', has_proof=False)"
CHECK = "c.agree('two', TWO, 2, control={'three': 3})"
SOUND = f"{DECLARE}; {CHECK}; c.verdict()"


@pytest.fixture
def book(tmp_path):
    root = tmp_path / "a book"
    (root / "chapters").mkdir(parents=True)
    (root / "lib").mkdir()
    (root / "lib/constants.py").write_text("TWO = 2\n")
    shutil.copy(ROOT / "_config.yml", root)
    (root / "_toc.yml").write_text(
        "format: jb-book\nroot: chapters/index\nchapters:\n- file: chapters/trial\n"
    )
    (root / "chapters/index.md").write_text("# Front\n\n```{claims-table}\n```\n")
    return root


def build(book, code, **environment):
    cells = [
        nbformat.v4.new_markdown_cell("# Trial"),
        nbformat.v4.new_code_cell("from claimbook import *\nfrom constants import TWO"),
        nbformat.v4.new_code_cell(code),
    ]
    metadata = {"language_info": {"name": "python"}}
    nbformat.write(
        nbformat.v4.new_notebook(cells=cells, metadata=metadata), book / "chapters/trial.ipynb"
    )
    command = [Path(sys.executable).with_name("jupyter-book"), "build", ".", "-W", "--keep-going"]
    paths = {"PYTHONPATH": str(book / "lib"), "PYTHONDONTWRITEBYTECODE": "1"}
    env = os.environ | paths | {"BOOK_REPOSITORY": ""} | environment
    run = subprocess.run(command, cwd=book, env=env, capture_output=True, text=True)
    return run.returncode, run.stdout + run.stderr


@pytest.mark.parametrize(
    ("code", "message"),
    [
        (SOUND.replace("TWO, 2", "TWO, 4"), "lemma-9.1: two: worst case"),
        (SOUND.replace(": 3}", ": 2}"), "survived"),
        (SOUND.replace("control=", "where=False, control="), "no admissible case"),
        (f"{SOUND}; {SOUND}", "declared twice"),
        (SOUND.replace("has_proof", "uses=['lemma-0'], has_proof"), "unknown claim 'lemma-0'"),
        (f"{DECLARE}; {CHECK}", "given no verdict"),
        (f"{SOUND}; {CHECK}", "after its verdict"),
        (f"{SOUND}; import warnings; warnings.warn('careful')", "careful"),
        (f"{SOUND}; say('[gone](#lemma-0)')", "unknown claim 'lemma-0'"),
    ],
)
def test_the_build_goes_red(book, code, message):
    status, log = build(book, code)
    assert status != 0
    assert message in log


def test_a_warm_cache_is_reused_until_lib_changes(book):
    assert build(book, SOUND)[0] == 0
    (claim,) = json.loads((book / "_build/html/claims.json").read_text())["claims"]
    assert (claim["verdict"], claim["url"]) == ("supported", "chapters/trial.html#lemma-9-1")
    page = book / "_build/html/chapters/trial.html"
    assert "mybinder" not in page.read_text()

    status, log = build(book, SOUND, BOOK_REPOSITORY="owner/name")
    assert status == 0
    assert "trial.ipynb: unchanged" in log
    assert "mybinder.org/v2/gh/owner/name/HEAD?urlpath=lab/tree/chapters/trial" in page.read_text()
    assert "github/owner/name/blob/notebooks/chapters/trial.ipynb" in page.read_text()
    download = nbformat.read(book / "_build/html/_sources/chapters/trial.ipynb", 4)
    assert "git+https://github.com/owner/name" in download.cells[0].source

    (book / "lib/constants.py").write_text("TWO = 4\n")
    status, log = build(book, SOUND)
    assert status != 0
    assert "4 against 2" in log
