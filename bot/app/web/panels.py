"""What the page adds to the core: its command, its own parts of Today and Settings, its check."""

from functools import partial

from bot.app.parts import Parts
from bot.app.web import usage
from bot.app.web.approvals import DISMISS, Approvals
from bot.app.web.devices import NEW_LINK, Devices
from bot.app.web.sessions import Sessions
from bot.app.web.settings import own_url
from bot.app.web.shelf import Shelf
from bot.core import phrases
from bot.core.events import WordsErased, on
from bot.core.feature import Call, Command, Feature
from bot.core.pages import Page
from bot.core.records.view import MADE, TAKE_BACK
from bot.core.report import Report
from bot.core.screens import Screen
from bot.support.languages import phrase, tr
from channels.base import Address, Button
from channels.telegram.connection import TELEGRAM


def feature(p: Parts) -> Feature:
    approvals = Approvals(p)
    devices = Devices(p, Sessions(p.home, p.store.notes, p.clock))
    p.messenger.on_outcome = approvals.on_outcome
    return Feature(
        commands=[Command("web", phrase("Open the web page"), partial(offer_page, p), 66)],
        menus={
            "tap": approvals.tap,
            DISMISS: approvals.dismiss,
            TAKE_BACK: partial(_take_back, p),
            "set-web": devices.set,
            "name-device": devices.rename,
            NEW_LINK: devices.new_link,
            "sign-out": devices.sign_out,
        },
        pages=[
            Page("today", approvals.panels, place=0),
            Page("numbers", usage.way_there, place=90),
            Page("usage", partial(usage.panels, p), usage.TITLE, is_a_setting=True),
            Page("settings", devices.notifications, place=10),
            Page("settings", devices.listed, place=90),
        ],
        check=partial(_check, p),
        listeners=[
            on(WordsErased, partial(Shelf(p.store.notes).erase, p.store.logs.text)),
            on(WordsErased, lambda event: approvals.forget_all()),
        ],
    )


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
    elif p.home.host:
        text = tr("The page opens from your own chat, once your host has given it an address.")
        p.messenger.say(call.chat, text)
    else:
        text = tr(
            "Run `rada web` on the machine for a link. With `web.url` in rada.yaml, the page "
            "also opens from here. In this chat, try /memory, /promises and /decisions."
        )
        p.messenger.say(call.chat, text)


async def _take_back(p: Parts, chat: str, key: str) -> Screen:
    with p.store.db.transaction():
        made = p.messenger.kept(chat, MADE, key)
        p.store.buttons.remove(key)
        is_undone = made is not None and p.notebook.take_back(made.changes)
    return Screen(phrases.UNDONE() if is_undone else tr("That has changed since."))


async def _check(p: Parts, report: Report) -> None:
    if own_url(p.home) and not p.home.host:
        from bot.app.web.check import check_url

        await check_url(p.home, p.store.notes, report)
