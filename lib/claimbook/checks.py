"""The kinds of check, and the rule that each must reject its controls."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from numpy.typing import ArrayLike

from claimbook import cards
from claimbook.judges import asymptotic, exact, numeric, simulation, symbolic
from claimbook.judges.finding import Cases, Finding, number
from claimbook.judges.simulation import Estimate
from claimbook.output import publish
from claimbook.records import Check, Control, Record

Controls = Mapping[str, Any]
Parameters = Mapping[str, ArrayLike]


class CheckFailed(AssertionError):
    """A check failed, met no case, or let a control through."""


@dataclass(frozen=True)
class instead:
    """A control that replaces the left side, or both. A bare control replaces the right side."""

    left: Any = None
    right: Any = None


class Checks:
    """Somewhere to put checks: an assertion, the printed proof, or an erratum.

    ``control`` maps the description of each near miss to what stands in for the right side.
    Under an erratum the roles turn round: the check passes by refuting the printed form, and
    the control is the repaired form, which the same test must not refute.
    ``at`` names the cases by their parameters, and ``where`` keeps the admissible ones.
    """

    def __init__(
        self, record: Record, assertion: str | None, proof_step: bool, erratum: str | None = None
    ) -> None:
        self._record = record
        self._assertion = assertion
        self._proof_step = proof_step
        self._erratum = erratum

    def identity(self, name: str, left: Any, right: Any, *, control: Controls) -> None:
        """Symbolic: ``left == right`` for all values that the symbols' assumptions allow."""
        self._run(name, "symbolic", "", symbolic.identity, left, right, control)

    def inequality(
        self, name: str, left: Any, right: Any, *, control: Controls, along: Any = None
    ) -> None:
        """Symbolic: ``left <= right``. ``along=x`` allows an argument by derivatives from x = 0."""
        judge = partial(symbolic.inequality, along=along)
        self._run(name, "symbolic", "", judge, left, right, control)

    def exactly(
        self,
        name: str,
        left: Any,
        relation: str,
        right: Any,
        *,
        control: Controls,
        at: Parameters | None = None,
    ) -> None:
        """Exact: compare integers, fractions, sympy numbers or ``mpmath.iv`` intervals."""
        judge = partial(exact.judge, relation=relation, cases=Cases(at))
        self._run(name, "exact", "", judge, left, right, control)

    def agree(
        self,
        name: str,
        left: ArrayLike,
        right: ArrayLike,
        *,
        control: Controls,
        rtol: float = 1e-9,
        atol: float = 0.0,
        at: Parameters | None = None,
        where: ArrayLike = True,
    ) -> None:
        """Numeric: ``|left - right| <= atol + rtol |right|``."""
        judge = partial(numeric.agree, rtol=rtol, atol=atol, cases=Cases(at, where))
        self._run(name, "numeric", _rounding(rtol, atol), judge, left, right, control)

    def at_most(
        self,
        name: str,
        left: ArrayLike,
        right: ArrayLike,
        *,
        control: Controls,
        rtol: float = 1e-12,
        atol: float = 0.0,
        at: Parameters | None = None,
        where: ArrayLike = True,
    ) -> None:
        """Numeric: ``left <= right``, up to rounding."""
        judge = partial(numeric.at_most, rtol=rtol, atol=atol, cases=Cases(at, where))
        self._run(name, "numeric", _rounding(rtol, atol), judge, left, right, control)

    def meets(
        self, name: str, condition: ArrayLike, *, control: Controls, at: Parameters | None = None
    ) -> None:
        """Numeric: a computed condition is true. A control is that condition where it is not."""
        controls = {label: instead(left=value) for label, value in control.items()}
        judge = partial(numeric.meets, cases=Cases(at))
        self._run(name, "numeric", "", judge, condition, None, controls)

    def limit(
        self,
        name: str,
        values: ArrayLike,
        target: ArrayLike,
        *,
        along: Parameters,
        tol: float,
        control: Controls,
    ) -> None:
        """Numeric: along the last axis, ``values`` close in on ``target`` and end within ``tol``.

        The first entry of ``along`` is the variable that runs; further entries name the rows.
        """
        judge = partial(asymptotic.limit, along=along, tol=tol)
        tolerance = f"final error at most {number(tol)}, and not growing"
        self._run(name, "numeric", tolerance, judge, values, target, control)

    def rate(
        self,
        name: str,
        values: ArrayLike,
        order: ArrayLike,
        *,
        along: Parameters,
        factor: float,
        control: Controls,
    ) -> None:
        """Numeric: along the last axis, ``values / order`` varies by at most ``factor``."""
        judge = partial(asymptotic.rate, along=along, factor=factor, two_sided=True)
        tolerance = f"ratio constant within a factor of {number(factor)}"
        self._run(name, "numeric", tolerance, judge, values, order, control)

    def rate_at_most(
        self,
        name: str,
        values: ArrayLike,
        order: ArrayLike,
        *,
        along: Parameters,
        factor: float,
        control: Controls,
    ) -> None:
        """Numeric: ``values / order`` never exceeds ``factor`` times its first value."""
        judge = partial(asymptotic.rate, along=along, factor=factor, two_sided=False)
        tolerance = f"ratio grows by at most a factor of {number(factor)}"
        self._run(name, "numeric", tolerance, judge, values, order, control)

    def simulation(
        self,
        name: str,
        draws: ArrayLike | Estimate,
        relation: str,
        claimed: ArrayLike,
        *,
        control: Controls,
        allowance: float = 0.0,
        at: Parameters | None = None,
    ) -> None:
        """Simulation: the mean of ``draws`` (first axis) is "==", "<=" or ">=" ``claimed``.

        ``allowance`` is a stated absolute margin for a bias known to remain at finite n.
        """
        judge = partial(simulation.judge, relation=relation, allowance=allowance, cases=Cases(at))
        tolerance = f"false-alarm rate {number(simulation.FALSE_ALARM)}"
        if allowance:
            tolerance += f", allowance {number(allowance, 3)}"
        self._run(name, "simulation", tolerance, judge, draws, claimed, control)

    def _run(
        self,
        name: str,
        evidence: str,
        tolerance: str,
        judge: Callable[[Any, Any], Finding],
        left: Any,
        right: Any,
        control: Controls,
    ) -> None:
        if not control:
            raise ValueError(f"{self._record.id}: the check {name!r} needs a control")
        should_hold = self._erratum is None
        finding = judge(left, right)
        controls = []
        for label, change in control.items():
            sides = change if isinstance(change, instead) else instead(right=change)
            near_miss = judge(
                left if sides.left is None else sides.left,
                right if sides.right is None else sides.right,
            )
            controls.append(Control(label, near_miss.holds is (not should_hold), near_miss.detail))
        check = Check(
            name=name,
            evidence=evidence,
            passed=finding.holds is should_hold,
            control_rejected=all(control.rejected for control in controls),
            cases=finding.cases,
            detail=finding.detail,
            tolerance=tolerance,
            controls=controls,
            figures=finding.figures,
            assertion=self._assertion,
            proof_step=self._proof_step,
            erratum=self._erratum,
        )
        self._keep(check)

    def _keep(self, check: Check) -> None:
        def place(other: Check) -> tuple[object, ...]:
            return other.name, other.assertion, other.proof_step, other.erratum

        # Running an edited cell again replaces its earlier result.
        record = self._record
        record.checks = [*(c for c in record.checks if place(c) != place(check)), check]
        summary = f"{'passed' if check.ok else 'FAILED'}: {check.name}"
        publish(summary, cards.check(check), {"adds_to": record.id})
        if not check.passed:
            raise CheckFailed(f"{record.id}: {check.name}: {check.detail}")
        for control in check.controls:
            if not control.rejected:
                raise CheckFailed(
                    f"{record.id}: {check.name}: the control {control.name!r} survived: "
                    f"{control.detail}"
                )


def _rounding(rtol: float, atol: float) -> str:
    parts = {"relative": rtol, "absolute": atol}
    return ", ".join(f"{kind} tolerance {number(tol)}" for kind, tol in parts.items() if tol)
