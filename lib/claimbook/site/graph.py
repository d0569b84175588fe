"""The map of the argument: a clickable graph of which claim uses which."""

import re
import textwrap

import pygraphviz

from claimbook.cards import MARKS
from claimbook.catalogue import Catalogue
from claimbook.records import Record

FILLS = {
    "proved": "#c9ecdd",
    "supported": "#d3e7f5",
    "misprint": "#fbeec1",
    "corrected": "#f8d5c0",
    "open": "#e8e8e8",
}
BORDERS = {"sound": "bold", "slip": "dashed", "gap": "dotted", "none": "solid"}


def claims_map(catalogue: Catalogue, *prefixes: str) -> str:
    """The claims on pages that start with one of ``prefixes``, and those they use directly."""
    records = catalogue.records
    chosen = [r for r in records.values() if catalogue.pages[r.anchor].startswith(prefixes or "")]
    name = "map-" + "-".join(prefixes).replace("/", "-")
    graph = pygraphviz.AGraph(
        directed=True, id=name, rankdir="LR", nodesep=0.12, ranksep=0.25, bgcolor="transparent"
    )
    graph.node_attr.update(shape="box", fontname="Helvetica", fontsize=10, margin="0.07,0.04")
    graph.edge_attr.update(color="#667085", arrowsize=0.6)
    inside = {record.id for record in chosen}
    for record in [*chosen, *(records[id] for r in chosen for id in r.uses)]:
        graph.add_node(record.id, **_node(record, record.id in inside))
    graph.add_edges_from((used, record.id) for record in chosen for used in record.uses)
    # An arrow that a chain of other arrows implies would only add clutter.
    for record in chosen:
        for used in record.uses:
            if _reaches_indirectly(graph, used, record.id):
                graph.remove_edge(used, record.id)
    svg = graph.draw(format="svg", prog="dot").decode()
    svg = svg[svg.index("<svg") :].replace("xlink:href", "href")
    # Shrink to fit the page while the words stay legible; beyond that, scroll.
    svg = re.sub(r'width="(\d+)pt"', r'\g<0> style="max-width:100%;min-width:\1px"', svg, count=1)
    return f'<div class="cb-map" tabindex="0" role="group" aria-label="Map of claims">{svg}</div>'


def _reaches_indirectly(graph: pygraphviz.AGraph, start: str, goal: str) -> bool:
    waiting = [node for node in graph.successors(start) if node != goal]
    seen = set(waiting)
    while waiting:
        fresh = set(graph.successors(waiting.pop())) - seen
        seen |= fresh
        waiting += fresh
    return goal in seen


def _node(record: Record, inside: bool) -> dict[str, str]:
    name = record.label or record.title
    lines = [*textwrap.wrap(name, 18), f"{MARKS[record.verdict]} {record.verdict}"]
    if record.proof != "none" and inside:
        lines.append(f"proof: {record.proof}")
    return {
        "label": "\\n".join(lines),
        "href": f"#{record.anchor}",
        "tooltip": record.heading,
        "style": f"filled,{BORDERS[record.proof]}{'' if inside else ',rounded'}",
        "fillcolor": FILLS[record.verdict] if inside else "white",
    }
