"""Works out which of the payments that have come in are for which invoice."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from functools import cached_property

from bot.core.incoming_payments import Received
from bot.documents import cells
from bot.features.invoices.payment_code import digits_of
from workspaces.text import fold

_LEGAL_FORMS = re.compile(r"ltd|inc|llc|gmbh|spol|the|and|company|group|limited")
_PAID_AHEAD = timedelta(days=3)
_LATE = timedelta(days=30)
_TELLING_DIGITS = 7


@dataclass(frozen=True, eq=False)
class Claim:
    """This is what one invoice asks for."""

    number: str
    buyer: str
    total: Decimal
    currency: str
    issued: date
    due: date
    is_open: bool
    paid_on: date | None = None
    """The books have shown its payment before, on this day."""

    @cached_property
    def digits(self) -> str:
        return digits_of(self.number).lstrip("0")


def allot(
    claims: Sequence[Claim], received: Sequence[Received], first: date
) -> dict[Claim, list[tuple[date, Decimal]]]:
    """Gives each invoice the days and amounts that are for it. The books begin on `first`."""
    claims = sorted(claims, key=lambda one: one.issued)
    paid = defaultdict[Claim, list[tuple[date, Decimal]]](list)
    unnamed = []
    for payment in sorted(received, key=lambda one: one.day):
        digits = re.sub(r"\D", "", payment.words)
        named = [one for one in claims if one.digits in digits and _names(payment, one)]
        if not named:
            unnamed.append(payment)
        named = [one for one in named if _may_be_for(payment, one, _PAID_AHEAD)]
        left = {one: one.total - sum(amount for _, amount in paid[one]) for one in named}
        for claim, amount in _shares(payment, left).items():
            paid[claim].append((payment.day, amount))
    # An invoice that is ticked has had a payment, which must not pay the next one too.
    for claim in sorted(claims, key=lambda one: _turn(one, first)):
        rest = claim.total - sum(amount for _, amount in paid[claim])
        fitting = (one for one in unnamed if one.amount == rest and _is_by_name(one, claim, first))
        if found := next(fitting, None):
            unnamed.remove(found)
            paid[claim].append((found.day, rest))
    return paid


def _shares(payment: Received, left: dict[Claim, Decimal]) -> dict[Claim, Decimal]:
    """A payment may be for several invoices, or for a part of one."""
    owed = {claim: rest for claim, rest in left.items() if rest > 0}
    if sum(owed.values()) == payment.amount:
        return owed
    if exact := [claim for claim, rest in owed.items() if rest == payment.amount]:
        return {exact[0]: payment.amount}
    # A short number may stand in a stranger's payment by chance.
    sure = [x for x in owed if len(x.digits) >= _TELLING_DIGITS or _is_from(payment, x)]
    return {sure[0]: payment.amount} if len(sure) == len(left) == 1 else {}


def _turn(claim: Claim, first: date) -> tuple[bool, bool, bool, int]:
    """One that was due before the books begin has likely been paid before them, so it is last."""
    is_earlier = claim.due < first
    day = claim.issued.toordinal()
    return claim.paid_on is None, is_earlier, claim.is_open, -day if is_earlier else day


def _is_by_name(payment: Received, claim: Claim, first: date) -> bool:
    if claim.paid_on:
        is_in_time = payment.day == claim.paid_on
    elif claim.is_open:
        is_in_time = claim.due >= first or payment.day <= claim.due + 3 * _LATE
    else:
        is_in_time = claim.due >= first and payment.day <= claim.due + _LATE
    return is_in_time and _may_be_for(payment, claim, timedelta()) and _is_from(payment, claim)


def _may_be_for(payment: Received, claim: Claim, ahead: timedelta) -> bool:
    is_same_currency = cells.currency_code(claim.currency) in ("", payment.currency)
    return is_same_currency and payment.day >= claim.issued - ahead


def _is_from(payment: Received, claim: Claim) -> bool:
    buyer = {w for w in re.findall(r"\w{3,}", fold(claim.buyer)) if not _LEGAL_FORMS.fullmatch(w)}
    return len(buyer & set(re.findall(r"\w+", fold(payment.words)))) * 2 > len(buyer)


def _names(payment: Received, claim: Claim) -> bool:
    forms = [re.escape(claim.number), *([f"0*{claim.digits}"] if len(claim.digits) > 3 else [])]
    # The number 2027-03 is also the start of a date.
    pattern = rf"(?i)(?<!\d)(?:{'|'.join(forms)})(?!\d|-\d\d(?!\d))"
    return len(claim.number) > 3 and bool(re.search(pattern, payment.words))
