import pytest
import sympy as sp

from claimbook import CheckFailed, Claim, random_stream
from claimbook.markup import inline
from claimbook.records import ClaimError

x = sp.Symbol("x")
TEXTS = {"printed": "p", "example": "e", "repair": "r", "downstream": "d"}


def symbolic(checks):
    checks.identity("symbolic", x + x, 2 * x, control={"c": 3 * x})


def numeric(checks):
    checks.agree("numeric", 1, 1, control={"c": 2})


def refute(checks):
    checks.agree("refutation", 1, 2, control={"c": 1})


def test_proved_takes_an_argument_and_a_symbolic_check(claim):
    numeric(claim)
    claim.qed("Trust us.")
    with pytest.raises(ClaimError, match="no symbolic or exact check"):
        claim.verdict()
    symbolic(claim)
    assert claim.record.verdict == "proved"


@pytest.mark.parametrize(("kind", "verdict"), [("counterexample", "corrected"), ("misprint",) * 2])
def test_an_erratum_takes_a_refutation_and_a_passing_repair(claim, kind, verdict):
    fault = getattr(claim, kind)(**TEXTS)
    with pytest.raises(ClaimError, match="no check demonstrates"):
        claim.verdict()
    refute(fault)
    with pytest.raises(ClaimError, match="no check supports"):
        claim.verdict()
    numeric(claim)
    assert claim.record.verdict == verdict


def test_a_claim_takes_its_weakest_assertion():
    claim = Claim("two", "Two", "", assertions={"a": "A", "b": "B"}, has_proof=False)
    symbolic(claim["a"])
    claim["a"].qed("Evident.")
    with pytest.raises(ClaimError, match="assertion 'b'"):
        claim.verdict()
    numeric(claim["b"])
    assert claim.record.verdict == "supported"
    claim["b"].leave_open("Too slow to see.")
    assert claim.record.verdict == "open"


def test_a_caught_failure_still_blocks_the_verdict(claim):
    numeric(claim)
    with pytest.raises(CheckFailed):
        refute(claim)
    with pytest.raises(ClaimError, match="did not pass"):
        claim.verdict()


def test_the_proof_has_its_own_status():
    claim = Claim("proof", "Proof", "", has_proof=True)
    numeric(claim)
    with pytest.raises(ClaimError, match="no step"):
        claim.verdict()
    symbolic(claim.proof)
    assert claim.record.proof == "sound"
    refute(claim.proof.slip(**TEXTS))
    assert claim.record.proof == "slip"
    claim.proof.gap(missing="m", repair="r", downstream="d")
    assert (claim.record.proof, claim.record.verdict) == ("gap", "supported")


def test_text_stays_text():
    assert "<script" not in inline("<script>alert(1)</script> $a<script$")


def test_streams_follow_the_seed_and_their_name(monkeypatch):
    def draw(seed, name):
        monkeypatch.setenv("BOOK_SEED", seed)
        return random_stream(name).random()

    assert draw("1", "a") == draw("1", "a")
    assert len({draw("1", "a"), draw("2", "a"), draw("1", "b")}) == 3
