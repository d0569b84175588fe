"""Claims as Sphinx objects: link targets, search results, and directives that list them."""

from collections.abc import Callable, Iterator
from typing import Any, cast

from docutils import nodes
from nbformat import NotebookNode
from sphinx.builders import Builder
from sphinx.domains import Domain, ObjType
from sphinx.environment import BuildEnvironment
from sphinx.util.docutils import SphinxDirective
from sphinx.util.nodes import make_refnode

from claimbook.catalogue import Catalogue
from claimbook.site import graph, listings, visibility


def _directive(view: Callable[..., str]) -> type[SphinxDirective]:
    class View(SphinxDirective):
        optional_arguments = 4

        def run(self) -> list[nodes.Node]:
            html = view(claim_domain(self.env).catalogue, *self.arguments)
            return [nodes.raw("", f'<div class="cb tex2jax_process">{html}</div>', format="html")]

    return View


class ClaimDomain(Domain):
    name = "claim"
    label = "Checked"
    object_types = {"claim": ObjType("claim")}  # noqa: RUF012
    directives = {  # noqa: RUF012
        "claims-tally": _directive(listings.tally),
        "claims-table": _directive(listings.claims_table),
        "claims-corrected": _directive(listings.corrected_claims),
        "claims-map": _directive(graph.claims_map),
        "errata": _directive(listings.errata),
        "limits-table": _directive(visibility.limits_table),
        "chapter-figure": _directive(lambda catalogue, name: catalogue.figures[name]),
    }
    # Not in ``data``, which Sphinx would keep from one build to the next.
    catalogue: Catalogue
    notebooks: dict[str, NotebookNode]

    def get_objects(self) -> Iterator[tuple[str, str, str, str, str, int]]:
        for record in self.catalogue.records.values():
            page = self.catalogue.pages[record.anchor]
            yield record.id, record.heading, "claim", page, record.anchor, 0

    def resolve_any_xref(
        self,
        env: BuildEnvironment,
        fromdocname: str,
        builder: Builder,
        target: str,
        node: Any,
        contnode: nodes.Element,
    ) -> list[tuple[str, nodes.Element]]:
        page = self.catalogue.pages.get(target)
        if page is None:
            return []
        return [("claim:claim", make_refnode(builder, fromdocname, page, target, contnode))]


def claim_domain(env: BuildEnvironment) -> ClaimDomain:
    return cast(ClaimDomain, env.get_domain(ClaimDomain.name))
