"""The book as a whole, through claims.json."""

import re

import nbformat

from claimbook.execution import execute


def test_all_48_numbered_statements_have_a_record(claims):
    kinds = "definition|example|theorem|corollary|proposition|lemma"
    numbers = [int(m[1]) for id in claims if (m := re.fullmatch(rf"(?:{kinds})-2\.(\d+)", id))]
    assert sorted(numbers) == list(range(1, 49))


def test_both_sources_are_covered(claims):
    sources = [claim["source"] for claim in claims.values()]
    assert (sources.count("thesis"), sources.count("lecture")) == (76, 34)


def test_a_downloaded_chapter_runs(site, tmp_path):
    notebook = nbformat.read(site / "_sources/chapters/thesis/2-4-aliasing.ipynb", 4)
    nbformat.write(notebook, tmp_path / "download.ipynb")
    assert "aliasing-i: proved" in nbformat.writes(execute(tmp_path / "download.ipynb"))
