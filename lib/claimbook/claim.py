"""What a chapter writes: a claim, its assertions, its printed proof and its errata."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict

from claimbook import cards
from claimbook.checks import Checks
from claimbook.output import publish
from claimbook.records import Assertion, ClaimError, Erratum, Record

WHOLE = "statement"


def _note_erratum(record: Record, erratum: Erratum) -> None:
    record.errata = [*(e for e in record.errata if e.printed != erratum.printed), erratum]
    publish(f"{record.id}: {erratum.kind}", cards.erratum(erratum), {"adds_to": record.id})


class AssertionChecks(Checks):
    """The checks of one assertion."""

    @property
    def step(self) -> Checks:
        """Checks that support this assertion and are also steps of the printed proof."""
        return Checks(self._record, self._key, proof_step=True)

    def qed(self, argument: str) -> None:
        """Say how the symbolic or exact checks add up to the whole assertion, for all n."""
        self._record.assertions[self._key].argument = argument
        self._remark("argument", "Why this is a proof", argument)

    def leave_open(self, reason: str) -> None:
        """Say why no check decides the assertion."""
        self._record.assertions[self._key].open_because = reason
        self._remark("left open", "Left open", reason)

    def counterexample(self, *, printed: str, example: str, repair: str, downstream: str) -> Checks:
        """The assertion fails within its printed hypotheses. Refute it on the returned object."""
        return self._fault(
            Erratum("counterexample", printed, repair, example, downstream, self._key)
        )

    def misprint(self, *, printed: str, example: str, repair: str, downstream: str) -> Checks:
        """The print is wrong and the intent evident. Refute it on the returned object."""
        return self._fault(Erratum("misprint", printed, repair, example, downstream, self._key))

    def _remark(self, summary: str, title: str, text: str) -> None:
        id, keys = self._record.id, list(self._record.assertions)
        if len(keys) > 1:
            title = f"Assertion {keys.index(self._key) + 1}: {title.lower()}"
        publish(f"{id}: {summary}", cards.remark(title, text), {"adds_to": id})

    def _fault(self, erratum: Erratum) -> Checks:
        _note_erratum(self._record, erratum)
        return Checks(self._record, self._key, proof_step=False, erratum=erratum.printed)

    @property
    def _key(self) -> str:
        if self._assertion not in self._record.assertions:
            keys = ", ".join(map(repr, self._record.assertions))
            raise ClaimError(f"{self._record.id}: choose one of its assertions: {keys}")
        return self._assertion


class ProofChecks(Checks):
    """The displayed steps of the printed proof."""

    def slip(self, *, printed: str, example: str, repair: str, downstream: str) -> Checks:
        """A step is false. Refute it on the returned object, with the mended step as control."""
        _note_erratum(self._record, Erratum("slip", printed, repair, example, downstream))
        return Checks(self._record, None, proof_step=True, erratum=printed)

    def gap(self, *, missing: str, repair: str, downstream: str) -> None:
        """The proof leaves out something that it needs."""
        _note_erratum(self._record, Erratum("gap", missing, repair, downstream=downstream))


class Claim(AssertionChecks):
    """Declare a claim and show its statement.

    Parameters
    ----------
    id
        Such as ``lemma-2.41``. Ids from the lecture start with ``lecture-``, and our own with
        ``book-``.
    title
        A few plain words.
    statement
        Markdown with TeX. With ``assertions``, the hypotheses that they share.
    assertions
        The separate things asserted, by key; ``claim[key]`` takes the checks of each.
        Without them, checks go on the claim itself.
    uses
        Ids of the claims that its proof relies on.
    has_proof
        Whether the source gives a proof. If so, its steps are checked on ``claim.proof``.
    """

    def __init__(
        self,
        id: str,
        title: str,
        statement: str,
        *,
        has_proof: bool,
        assertions: Mapping[str, str] | None = None,
        uses: Sequence[str] = (),
    ) -> None:
        if not re.fullmatch(r"[a-z][a-z0-9.-]*", id):
            raise ClaimError(f"{id!r}: an id is made of lower-case letters, digits, '.' and '-'")
        parts = {key: Assertion(text) for key, text in (assertions or {WHOLE: ""}).items()}
        self.record = Record(id, title, statement, list(uses), has_proof, parts)
        super().__init__(self.record, WHOLE, proof_step=False)
        self.proof = ProofChecks(self.record, None, proof_step=True)
        publish(self.record.heading, cards.statement(self.record), {"declares": id})

    def __getitem__(self, key: str) -> AssertionChecks:
        if key not in self.record.assertions:
            raise ClaimError(f"{self.record.id} has no assertion {key!r}")
        return AssertionChecks(self.record, key, proof_step=False)

    def ocr(self, *, printed: str, reading: str) -> None:
        """Note damage that is evidently the scan's. It affects no verdict."""
        _note_erratum(self.record, Erratum("ocr", printed, reading))

    def verdict(self, *, not_shown: str = "") -> None:
        """Compute the verdict and hand the record to the book.

        ``not_shown`` tells the reader what the checks leave unsettled.
        """
        record = self.record
        record.not_shown = not_shown
        summary = f"{record.id}: {record.verdict} (printed proof: {record.proof})"
        publish(summary, cards.verdict(record), {"record": asdict(record)})
