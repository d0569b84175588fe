"""All the claims of one build, gathered from the executed notebooks and checked for consistency."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from graphlib import CycleError, TopologicalSorter
from typing import Any

from nbformat import NotebookNode

from claimbook.execution import code_cells
from claimbook.output import METADATA_KEY
from claimbook.records import ClaimError, Record

FORMAT = 1
EQUATION_TAG = re.compile(r"\\tag\{(\d+\.\d+)\}")


def equation_anchor(number: str) -> str:
    return "equation-" + number.replace(".", "-")


class Catalogue:
    """Built from notebooks by page name, in reading order.

    Attributes
    ----------
    records
        The claims by id.
    pages
        The page of each claim's and each numbered equation's anchor.
    figures
        The HTML of the figures that have a name.
    """

    def __init__(self, notebooks: Mapping[str, NotebookNode]) -> None:
        self.records: dict[str, Record] = {}
        self.pages: dict[str, str] = {}
        self.figures: dict[str, str] = {}
        for page, notebook in notebooks.items():
            self._read(page, notebook)
        for record in self.records.values():
            for used in record.uses:
                if used not in self.records:
                    raise ClaimError(f"{record.id} uses the unknown claim {used!r}")
        try:
            TopologicalSorter({r.id: r.uses for r in self.records.values()}).prepare()
        except CycleError as cycle:
            raise ClaimError(f"claims rest on each other in a circle: {cycle.args[1]}") from None

    def _read(self, page: str, notebook: NotebookNode) -> None:
        declared, concluded = [], {}
        texts = [cell.source for cell in notebook.cells if cell.cell_type == "markdown"]
        for html, data in _outputs(notebook):
            if id := data.get("declares"):
                if id in declared or id in self.records:
                    raise ClaimError(f"{id} is declared twice, the second time in {page}")
                declared.append(id)
                texts.append(html)
            if "record" in data:
                concluded[data["record"]["id"]] = Record.from_dict(data["record"])
            if "figure" in data:
                self.figures[data["figure"]] = html
            if data.get("adds_to") in concluded:
                raise ClaimError(f"{data['adds_to']} is added to after its verdict, in {page}")
        for id in declared:
            if id not in concluded:
                raise ClaimError(f"{id} is declared in {page} but given no verdict")
            self.records[id] = concluded[id]
            self.pages[concluded[id].anchor] = page
        for number in EQUATION_TAG.findall("".join(texts)):
            self.pages.setdefault(equation_anchor(number), page)

    def used_by(self, record: Record) -> list[Record]:
        return [other for other in self.records.values() if record.id in other.uses]

    def foundations(self, record: Record) -> list[Record]:
        """Every claim that this one rests on, directly or not, in reading order."""
        reached, waiting = set(), list(record.uses)
        while waiting:
            if (id := waiting.pop()) not in reached:
                reached.add(id)
                waiting += self.records[id].uses
        return [other for other in self.records.values() if other.id in reached]

    def as_json(self) -> dict[str, Any]:
        claims = [
            {
                "source": record.source,
                "url": f"{self.pages[record.anchor]}.html#{record.anchor}",
                "verdict": record.verdict,
                "proof": record.proof,
                **asdict(record),
            }
            for record in self.records.values()
        ]
        return {"format": FORMAT, "claims": claims}


def _outputs(notebook: NotebookNode) -> Iterator[tuple[str, dict[str, Any]]]:
    for cell in code_cells(notebook):
        for output in cell.outputs:
            if data := output.get("metadata", {}).get(METADATA_KEY):
                yield output.data["text/html"], data
