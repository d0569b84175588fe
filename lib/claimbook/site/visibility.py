"""The table of limits: from where on each one is within 10% and 1%."""

from claimbook.catalogue import Catalogue
from claimbook.judges.finding import number
from claimbook.markup import html_table, inline
from claimbook.records import Check, Record
from claimbook.site.listings import link

SHARES = ("10%", "1%")


def limits_table(catalogue: Catalogue) -> str:
    """One row for each limit check in reading order, except those that refute a printed form."""
    rows = [
        _row(record, check)
        for record in catalogue.records.values()
        for check in record.checks
        if "within" in check.figures and check.erratum is None
    ]
    head = ["Claim", "What converges", *(f"Within {share}" for share in SHARES), "Tried"]
    return html_table(head, rows, f"{len(rows)} limits, as executed for this build.")


def _row(record: Record, check: Check) -> list[str]:
    name = (record.label or record.title) + " (lecture)" * (record.source == "lecture")
    first, last = (number(end, 3) for end in check.figures["span"])
    tried = f"{check.figures['terms']} values of {check.figures['variable']}, {first} to {last}"
    cells = [check.name, *(_reached(check, share) for share in SHARES), tried]
    return [link(record, name), *map(inline, cells)]


def _reached(check: Check, share: str) -> str:
    variable, within = check.figures["variable"], check.figures["within"]
    first, last = check.figures["span"]
    if not check.figures["relative"]:
        return "the limit is 0"
    if share not in within:
        return f"not by {variable} = {number(last, 3)}"
    when = "already at" if within[share] == first else "from"
    return f"{when} {variable} = {number(within[share], 3)}"
