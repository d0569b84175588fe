"""How a statement, a check, an erratum and a verdict look."""

from claimbook.markup import block, inline
from claimbook.records import Check, Erratum, Record

# Each verdict has a mark of its own, so that none depends on colour.
MARKS = {"proved": "■", "supported": "●", "misprint": "◆", "corrected": "▲", "open": "○"}
PROOF_WORDS = {
    "sound": "its steps check out",
    "slip": "a step is false, and mended",
    "gap": "it leaves a gap",
    "none": "none is given",
}
ERRATUM_TITLES = {
    "counterexample": "Counterexample",
    "misprint": "Misprint",
    "slip": "A slip in the proof",
    "gap": "A gap in the proof",
    "ocr": "Damage in the scan",
}


def badge(verdict: str) -> str:
    return f'<span class="cb-badge cb-{verdict}">{MARKS[verdict]}&nbsp;{verdict}</span>'


def statement(record: Record) -> str:
    """The site fills the empty ``data-links`` element with the verdict and related claims."""
    items = "".join(f"<li>{block(a.text)}</li>" for a in record.assertions.values() if a.text)
    return (
        f'<div class="cb-card cb-statement" id="{record.anchor}">'
        f"<p><strong>{inline(record.heading)}</strong></p>{block(record.statement)}"
        f"{f'<ol>{items}</ol>' if items else ''}"
        f'<div data-links="{record.id}"></div></div>'
    )


def check(result: Check) -> str:
    refutes = result.erratum is not None
    terms = [result.evidence, result.tolerance, f"{result.cases:,} cases" * (result.cases > 1)]
    role = "Testing the printed form: " if refutes else "Proof step: " * result.proof_step
    finding = inline(result.detail[0].upper() + result.detail[1:])
    if refutes:
        fate = "refuted" if result.passed else "not refuted"
        finding = f"Printed form: <strong>{fate}</strong>; {inline(result.detail)}"
    outcomes = ("fails too", "stands") if refutes else ("not rejected", "rejected")
    controls = "".join(
        f'<div class="cb-control">{"Repaired form" if refutes else "Control"}, '
        f"<em>{inline(control.name)}</em>: <strong>{outcomes[control.rejected]}</strong>; "
        f"{inline(control.detail)}.</div>"
        for control in result.controls
    )
    return (
        f'<div class="cb-card cb-check cb-{"passed" if result.ok else "failed"}">'
        f"<div><strong>{'✓' if result.ok else '✗ Failed.'} {role}{inline(result.name)}</strong> "
        f'<span class="cb-terms">{" · ".join(filter(None, terms))}</span></div>'
        f"<div>{finding}.</div>{controls}</div>"
    )


def erratum(fault: Erratum, heading: str = "") -> str:
    rows = {
        "What is missing" if fault.kind == "gap" else "In the text as we have it": fault.printed,
        "Where it fails": fault.example,
        "We read" if fault.kind == "ocr" else "Repair": fault.repair,
        "Downstream": fault.downstream,
    }
    body = "".join(f"<dt>{term}</dt><dd>{block(text)}</dd>" for term, text in rows.items() if text)
    return (
        f'<div class="cb-card cb-erratum cb-{fault.kind}">'
        f"<p><strong>{heading or ERRATUM_TITLES[fault.kind]}</strong></p><dl>{body}</dl></div>"
    )


def remark(title: str, text: str) -> str:
    return f'<div class="cb-card cb-remark"><p><strong>{title}</strong></p>{block(text)}</div>'


def verdict(record: Record) -> str:
    parts = ", ".join(
        f"({rank}) {record.assertion_verdict(key)}"
        for rank, key in enumerate(record.assertions, start=1)
    )
    count = len(record.checks)
    lines = [
        f"Assertions: {parts}." * (len(record.assertions) > 1),
        f"{count} check{'s' * (count > 1)}, each with a control.",
        f"Printed proof: {PROOF_WORDS[record.proof]}." * (record.source != "book"),
    ]
    limits = f"<p><em>Not shown:</em> {inline(record.not_shown)}</p>" if record.not_shown else ""
    return (
        f'<div class="cb-card cb-verdict cb-{record.verdict}">'
        f"<p><strong>Verdict on {inline(record.label or '“' + record.title + '”')}:</strong> "
        f"{badge(record.verdict)}</p><p>{' '.join(filter(None, lines))}</p>{limits}</div>"
    )
