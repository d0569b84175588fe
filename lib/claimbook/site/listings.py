"""The views of the catalogue that are lists and tables. Links are bare anchors at this stage."""

from collections.abc import Iterable

from claimbook import cards
from claimbook.catalogue import Catalogue
from claimbook.markup import html_table, inline
from claimbook.records import EVIDENCE, SOURCES, VERDICTS, Record


def link(record: Record, text: str = "") -> str:
    return f'<a href="#{record.anchor}">{inline(text or record.label or record.title)}</a>'


def _named(record: Record) -> str:
    return record.heading + " (lecture)" * (record.source == "lecture")


def tally(catalogue: Catalogue) -> str:
    records = catalogue.records.values()
    rows = [
        [cards.badge(verdict)]
        + [str(sum(r.verdict == verdict and r.source == s for r in records)) for s in SOURCES]
        for verdict in VERDICTS
    ]
    checks = sum(len(record.checks) for record in records)
    caption = f"{len(records)} claims and {checks} checks, as executed for this build."
    return html_table(["Verdict", "Thesis", "Lecture", "Our own"], rows, caption)


def claims_table(catalogue: Catalogue) -> str:
    def row(record: Record) -> list[str]:
        kinds = [kind for kind in EVIDENCE if any(c.evidence == kind for c in record.checks)]
        verdict = cards.badge(record.verdict)
        return [
            link(record, record.heading),
            verdict,
            record.proof,
            record.source,
            ", ".join(kinds),
        ]

    filters = {"Verdict": VERDICTS, "Source": SOURCES, "Evidence": EVIDENCE}
    menus = "".join(
        f'<label>{column} <select name="{column}"><option value="">all</option>'
        f"{''.join(f'<option>{choice}</option>' for choice in choices)}</select></label>"
        for column, choices in filters.items()
    )
    head = ["Claim", "Verdict", "Proof", "Source", "Evidence"]
    return (
        f'<div class="cb-claims"><form hidden>{menus}<output aria-live="polite"></output></form>'
        f"{html_table(head, map(row, catalogue.records.values()))}</div>"
    )


def corrected_claims(catalogue: Catalogue) -> str:
    """Links to the claims that have a counterexample, by source."""
    return "".join(
        f"<p><strong>{source.capitalize()}.</strong> "
        + " · ".join(
            link(record, record.heading)
            for record in catalogue.records.values()
            if record.source == source and any(e.kind == "counterexample" for e in record.errata)
        )
        + "</p>"
        for source in ("thesis", "lecture")
    )


def errata(catalogue: Catalogue, kind: str) -> str:
    entries = [
        cards.erratum(erratum, link(record, _named(record)))
        for record in catalogue.records.values()
        for erratum in record.errata
        if erratum.kind == kind
    ]
    return "".join(entries) or "<p>None found.</p>"


def neighbours(catalogue: Catalogue, record: Record) -> str:
    """The foot of a statement: its verdict, and its place in the argument."""
    related: dict[str, Iterable[Record]] = {
        "Uses": [catalogue.records[id] for id in record.uses],
        "Used by": catalogue.used_by(record),
        "Rests on the corrected": [
            other for other in catalogue.foundations(record) if other.verdict == "corrected"
        ],
    }
    lines = [
        f"<strong>{role}</strong> {'; '.join(map(link, others))}."
        for role, others in related.items()
        if others
    ]
    return f'<p class="cb-neighbours">{cards.badge(record.verdict)} {" ".join(lines)}</p>'
