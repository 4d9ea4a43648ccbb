"""Amounts. A bet is whole credits; anything a payout touches is whole tenths of one.

Tenths are the largest unit in which 3:2, 6:5 and half a bet are all exact.
"""

from decimal import Decimal

TENTHS = 10


def as_credits(tenths: int) -> Decimal:
    """The exact amount in credits: 75 is 7.5, and 200 is 20."""
    return Decimal(tenths // TENTHS) if tenths % TENTHS == 0 else Decimal(f"{tenths}e-1")


def format_credits(tenths: int, *, signed: bool = False) -> str:
    """The amount as a player reads it: `1,040`, `852.5`, `+75`."""
    return format(as_credits(tenths), "+," if signed and tenths else ",")
