"""Gives the household one account's payments, as its statements have them."""

from collections.abc import Mapping
from dataclasses import replace

from bot.core.common_events import AccountWanted
from bot.features.money import tables
from bot.features.money.books import Books
from bot.features.money.entries import stamp_of
from bot.support import children


def accounts(books: Books) -> Mapping[str, str]:
    """An account whose statements were all sent in private cannot be shared."""
    hidden = books.scope(is_for_all=True).hidden
    stamp = ascii((stamp_of(books.root), sorted(hidden)))
    return {one.account: stamp for one in books.imports.all() if one.id not in hidden}


async def packed(books: Books, event: AccountWanted) -> bytes:
    """Rules and told expenses are in the person's own words, so they stay at home."""
    scope = replace(books.scope(is_for_all=True), told=(), problems=())
    language = books.rada.home.settings.language
    return await children.call(tables.packed_account, event.name, scope, language)
