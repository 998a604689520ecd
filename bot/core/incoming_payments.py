"""Money that has reached one of the person's accounts, as `PaymentsKnown` tells of it."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal


@dataclass(frozen=True)
class Received:
    day: date
    amount: Decimal
    currency: str
    words: str
    """These are the payer's name and message, which a stranger has written."""
