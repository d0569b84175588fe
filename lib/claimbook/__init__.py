"""Claims, checks with controls, and computed verdicts for an executable book."""

from claimbook.checks import CheckFailed, instead
from claimbook.claim import Claim
from claimbook.figures import figure, show
from claimbook.judges.simulation import Estimate
from claimbook.output import say, table
from claimbook.seeds import random_stream

__all__ = [
    "CheckFailed",
    "Claim",
    "Estimate",
    "figure",
    "instead",
    "random_stream",
    "say",
    "show",
    "table",
]
