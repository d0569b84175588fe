"""The record of a claim, and the rules that turn its checks into a verdict."""

import re
from dataclasses import dataclass, field
from typing import Any

# Strongest first: a claim takes the last of these that one of its assertions has.
VERDICTS = ("proved", "supported", "misprint", "corrected", "open")
PROOF_STATUSES = ("sound", "slip", "gap", "none")
EVIDENCE = ("symbolic", "exact", "numeric", "simulation")
SOURCES = ("thesis", "lecture", "book")


class ClaimError(Exception):
    """A claim, or the book's set of claims, is incomplete or inconsistent."""


@dataclass(frozen=True)
class Control:
    name: str
    rejected: bool
    detail: str


@dataclass(frozen=True)
class Check:
    """One executed check. ``erratum`` is the printed form that it refutes, if any."""

    name: str
    evidence: str
    passed: bool
    control_rejected: bool
    cases: int
    detail: str
    tolerance: str
    controls: list[Control]
    figures: dict[str, Any]
    assertion: str | None
    proof_step: bool
    erratum: str | None

    @property
    def ok(self) -> bool:
        return self.passed and self.control_rejected


@dataclass(frozen=True)
class Erratum:
    """``kind`` is counterexample, misprint, slip (in a proof), gap (in a proof) or ocr."""

    kind: str
    printed: str
    repair: str
    example: str = ""
    downstream: str = ""
    assertion: str | None = None


@dataclass
class Assertion:
    text: str
    argument: str = ""
    open_because: str = ""


@dataclass
class Record:
    """Everything known about one claim in this run."""

    id: str
    title: str
    statement: str
    uses: list[str]
    has_proof: bool
    assertions: dict[str, Assertion]
    checks: list[Check] = field(default_factory=list)
    errata: list[Erratum] = field(default_factory=list)
    not_shown: str = ""

    @property
    def source(self) -> str:
        prefix = self.id.split("-")[0]
        return prefix if prefix in SOURCES else "thesis"

    @property
    def anchor(self) -> str:
        return self.id.replace(".", "-")

    @property
    def label(self) -> str:
        """The source's own name for the claim, such as "Lemma 2.41"; empty if it has none."""
        numbered = re.fullmatch(r"(?:lecture-)?([a-z]+)-([\d.]+)", self.id)
        if not numbered:
            return ""
        kind, number = numbered.groups()
        return f"Equation ({number})" if kind == "eq" else f"{kind.capitalize()} {number}"

    @property
    def heading(self) -> str:
        return f"{self.label}: {self.title}" if self.label else self.title

    @property
    def verdict(self) -> str:
        return max(map(self.assertion_verdict, self.assertions), key=VERDICTS.index)

    def assertion_verdict(self, key: str) -> str:
        self._require_evidence()
        assertion = self.assertions[key]
        passing = [c for c in self.checks if c.assertion == key and c.erratum is None]
        faults = {erratum.kind for erratum in self.errata if erratum.assertion == key}
        if assertion.open_because:
            return "open"
        if not passing:
            raise ClaimError(f"{self.id}: no check supports assertion {key!r} or its repair")
        if "counterexample" in faults:
            return "corrected"
        if "misprint" in faults:
            return "misprint"
        if not assertion.argument:
            return "supported"
        if not any(check.evidence in ("symbolic", "exact") for check in passing):
            raise ClaimError(f"{self.id}: the argument for {key!r} has no symbolic or exact check")
        return "proved"

    @property
    def proof(self) -> str:
        self._require_evidence()
        faults = {erratum.kind for erratum in self.errata} & {"gap", "slip"}
        checked = any(check.proof_step for check in self.checks)
        if not self.has_proof:
            if faults or checked:
                raise ClaimError(f"{self.id}: has_proof is False, yet its proof is examined")
            return "none"
        if faults:
            return max(faults, key=PROOF_STATUSES.index)
        if not checked:
            raise ClaimError(f"{self.id}: no step of the printed proof is checked")
        return "sound"

    def _require_evidence(self) -> None:
        for check in self.checks:
            if check.assertion not in (None, *self.assertions):
                raise ClaimError(f"{self.id}: the check {check.name!r} names no assertion")
            if not check.ok:
                raise ClaimError(f"{self.id}: the check {check.name!r} did not pass")
        shown = {check.erratum for check in self.checks}
        for erratum in self.errata:
            if erratum.kind not in ("gap", "ocr") and erratum.printed not in shown:
                raise ClaimError(f"{self.id}: no check demonstrates the {erratum.kind}")

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Record:
        """The inverse of ``dataclasses.asdict``."""
        checks = [
            Check(**{**check, "controls": [Control(**control) for control in check["controls"]]})
            for check in data["checks"]
        ]
        assertions = {key: Assertion(**value) for key, value in data["assertions"].items()}
        errata = [Erratum(**erratum) for erratum in data["errata"]]
        return cls(**{**data, "assertions": assertions, "checks": checks, "errata": errata})
