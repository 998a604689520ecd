"""Invoices as PDF. Code numbers them, and does the sums."""

from bot.core.feature import Chore, Feature
from bot.core.messenger import Messenger
from bot.core.redoing import same
from bot.core.registry import Registry
from bot.core.tools import tool
from bot.features.invoices import issued, register
from bot.features.invoices.issued import IssuedNumbers
from bot.features.invoices.issuer import Issuer


def feature(messenger: Messenger, registry: Registry) -> Feature:
    numbers = IssuedNumbers(messenger.home, messenger.store)
    issuer = Issuer(messenger, registry, numbers)
    return Feature(
        tools=[tool(issuer.make_invoice, redoes=same("path"))],
        formats=[register.FORMAT, issued.FORMAT],
        chores=[Chore(numbers.catch_up, 3600)],
        erase=lambda edit: numbers.catch_up(),
        on_restore=issuer.on_restore,
    )
