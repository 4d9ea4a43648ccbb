"""What an `Advisor` and its worker say to each other: one line of JSON each way."""

import msgspec

from holecard_client.coach.decisions import Decision, Seen
from holecard_client.coach.plan import Plan
from holecard_protocol.rules import Rules


class Judge(msgspec.Struct, tag=True):
    """Answered with a `Judgment`."""

    decision: Decision
    played: str
    explain: bool


class GiveHint(msgspec.Struct, tag=True):
    """Answered with a `Hint`."""

    decision: Decision


class ShareOfEdge(msgspec.Struct, tag=True):
    """Answered with an `Edge`, for the rounds in which the dealer's up card has this value."""

    rules: Rules
    seen: Seen
    up: int


class BestRamp(msgspec.Struct, tag=True):
    """Answered with a list that holds the text of the best ramp for a spread, such as `1-12`."""

    rules: Rules
    plan: Plan
    spread: str


Question = Judge | GiveHint | ShareOfEdge | BestRamp
"""If the calculator refuses one, the answer is a string that says why."""
