"""The core's own parts of the page: what waits for a tap, the spend, and the signed-in devices."""

import asyncio
import secrets
from datetime import datetime, timedelta
from functools import partial

from bot.app.parts import Parts
from bot.app.web.sessions import Sessions
from bot.app.web.settings import own_url
from bot.app.web.shelf import Shelf
from bot.conversation.cards import buttons_of, key_of_details
from bot.core import details
from bot.core.events import WordsErased, on
from bot.core.feature import Call, Command, Feature
from bot.core.pages import Chart, Item, Page, Panel, Query, tap
from bot.core.screens import Screen
from bot.support.languages import phrase, tr
from bot.support.markup import plain
from channels.base import Address, Button, ChatId, Outgoing, Tap
from channels.telegram.connection import TELEGRAM
from state import payloads


def feature(p: Parts) -> Feature:
    return Feature(
        commands=[Command("web", phrase("Open the web page"), partial(offer_page, p), 66)],
        menus={"tap": partial(tap_in_chat, p), "sign-out": partial(sign_out, p)},
        pages=[
            Page("today", partial(_approvals, p), place=0),
            Page("numbers", partial(_spend, p), place=90),
            Page("settings", partial(_devices, p), place=90),
        ],
        listeners=[on(WordsErased, Shelf(p.store.notes).erase)],
    )


async def tap_in_chat(p: Parts, chat: str, where: str, data: str) -> Screen:
    """It goes through the inbox, as any tap does. The page waits a moment, to show the result."""
    key = f"page:{secrets.token_hex(8)}"
    p.messenger.enqueue(key, Tap(key, ChatId(where), "", data))
    for _ in range(20):
        await asyncio.sleep(0.025)
        if p.store.inbox.oldest(where) is None:
            break
    return Screen("")


async def sign_out(p: Parts, chat: str, digest: str = "") -> Screen:
    Sessions(p.home, p.store.notes, p.clock).revoke(digest)
    return Screen(tr("Signed out."))


def offer_page(p: Parts, call: Call) -> None:
    """No link goes through a chat: Telegram itself vouches for the owner."""
    url = own_url(p.home)
    is_telegram = Address.parse(call.chat).channel == TELEGRAM.name
    if url and is_telegram and not call.batch[0].message.in_group:
        p.messenger.say(
            call.chat,
            tr("All that Rada knows, on one page."),
            buttons=[Button(tr("Open"), "", url)],
        )
    else:
        text = tr(
            "Run `rada web` on the machine for a link. With `web.url` in rada.yaml, the page "
            "also opens from here. In this chat, try /memory, /promises and /decisions."
        )
        p.messenger.say(call.chat, text)


def _approvals(p: Parts, query: Query) -> list[Panel]:
    items = []
    for one in p.store.approvals.pending():
        card = payloads.load(one.card, Outgoing)
        key = key_of_details(one)
        buttons = [button for button in buttons_of(one) if button != details.button(key)]
        choices = [(button.label, tap(one.chat, button.data)) for button in buttons]
        items.append(
            Item(
                card.text,
                card.speaker,
                choices=choices if p.channels.of(one.chat) else (),
                folded=details.text_of(p.messenger, key) or one.details,
            )
        )
    return [Panel(tr("Waiting for you"), items, tr("Nothing waits for your approval."))]


def _spend(p: Parts, query: Query) -> list[Panel]:
    today = p.clock.now().date()
    days = p.store.usage.by_day(today - timedelta(days=29))
    limit = p.home.settings.limits.daily_tokens
    if not days:
        return [Panel(tr("Tokens a day"), empty=tr("No model has been asked in the last 30 days."))]
    report = Item("\n".join(p.spend.report(today - timedelta(days=29))[1:]))
    summary = tr(
        "In 30 days: {count:,}. A day may take {limit:,}.",
        count=sum(day[1] for day in days),
        limit=limit,
    )
    panels = [
        Panel(
            tr("Tokens a day"),
            [Item(summary, folded=report.text)],
            chart=Chart([(d, n) for d, n, _ in days], "", True),
        )
    ]
    if costs := [(day, cost) for day, _, cost in days if cost is not None]:
        panels.append(Panel(tr("Cost a day"), chart=Chart(costs, "", True)))
    return panels


def _devices(p: Parts, query: Query) -> list[Panel]:
    zone = p.home.settings.timezone
    items = [
        Item(
            plain(one.device),
            note=f"{datetime.fromtimestamp(one.since, zone):%F %H:%M}",
            choices=[(tr("Sign out"), ("sign-out", one.digest))],
        )
        for one in Sessions(p.home, p.store.notes, p.clock).all()
    ]
    return [Panel(tr("Signed-in devices"), items)]
