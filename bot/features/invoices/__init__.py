"""Invoices as PDF. Code numbers them, and does the sums."""

from bot.api.context import Context
from bot.core.events import OpenWanted, PaymentsKnown, Restored, WordsErased, on
from bot.core.feature import Chore, Feature, Migration
from bot.core.redo import same
from bot.core.tools import rare, tool
from bot.features.invoices import issued, register
from bot.features.invoices.dues import EARLIER_MENU, Dues
from bot.features.invoices.issued import IssuedNumbers
from bot.features.invoices.issuer import Issuer


def feature(rada: Context) -> Feature:
    numbers = IssuedNumbers(rada.home, rada.store)
    issuer = Issuer(rada.messenger, rada.registry, numbers, rada.book(register.REGISTER))
    dues = Dues(issuer.book, rada.messenger, rada.channels)
    return Feature(
        tools=[rare(tool(issuer.make_invoice, redoes=same("path")))],
        books=[issuer.book],
        views=[dues],
        menus={EARLIER_MENU: dues.earlier_menu},
        migrations=[Migration("invoices:earlier", dues.note_earlier)],
        formats=[issued.FORMAT],
        chores=[Chore(numbers.catch_up, 3600)],
        listeners=[
            on(OpenWanted, lambda event: list(dues.overdue())),
            on(PaymentsKnown, dues.on_payments),
            on(WordsErased, lambda event: numbers.catch_up()),
            on(Restored, lambda event: issuer.on_restore()),
        ],
    )
