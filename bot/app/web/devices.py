"""The part of Settings that is about the page itself: notifications, and the signed-in devices."""

from dataclasses import dataclass
from datetime import datetime

from bot.app.parts import Parts
from bot.app.web.sessions import Session, Sessions, address_of
from bot.app.web.settings import own_url, settings_of
from bot.core.pages import Field, Form, Item, Panel, Query
from bot.core.screens import Screen
from bot.core.time_words import moment
from bot.support.languages import phrase, tr
from bot.support.markup import block, plain
from channels.telegram.connection import TELEGRAM

THIS_DEVICE = "device"
"""Under this key a page's query has the digest of the session that asks."""
NEW_LINK = "new-link"
_LONGEST_NAME = 60
_PLACES = {
    "both": phrase("In both"),
    "app": phrase("In the app"),
    "telegram": phrase("In Telegram"),
}


@dataclass(eq=False, repr=False)
class Devices:
    parts: Parts
    sessions: Sessions

    def notifications(self, query: Query) -> list[Panel]:
        web = settings_of(self.parts.home)
        items = []
        has_telegram = any(one.name == TELEGRAM.name for one in self.parts.channels.connections)
        if has_telegram or web.rings == "telegram":
            places = [(name, label()) for name, label in _PLACES.items()]
            hint = tr("Whenever the app cannot ring, Telegram does.")
            items.append(_choice("rings", tr("Where Rada rings"), web.rings, places, hint))
        shown = [("no", tr("Hidden")), ("yes", tr("Shown"))]
        hint = tr("Whoever picks up your phone can read its lock screen.")
        state = "yes" if web.show_text else "no"
        items.append(_choice("show_text", tr("Text in notifications"), state, shown, hint))
        return [Panel(tr("Notifications"), items, part="push.html")]

    def listed(self, query: Query) -> list[Panel]:
        own = query.get(THIS_DEVICE)
        sessions = sorted(self.sessions.all(), key=lambda one: one.digest != own)
        items = [self._item(one, one.digest == own) for one in sessions]
        items.append(Item("", choices=[(tr("Sign in another device"), (NEW_LINK,))], key=NEW_LINK))
        note = tr("Signing out clears what a device holds, as soon as it next opens Rada.")
        return [Panel(tr("Signed-in devices"), items, note=note)]

    async def set(self, chat: str, key: str, typed: str) -> Screen:
        value = typed == "yes" if key == "show_text" else typed
        return Screen(tr("✅ Saved."), done=self.parts.editor.set({f"web.{key}": value}))

    async def rename(self, chat: str, digest: str, typed: str) -> Screen:
        name = " ".join(typed.split())
        if not 0 < len(name) <= _LONGEST_NAME:
            problem = tr("A name takes up to {count} characters.", count=_LONGEST_NAME)
            return Screen(problem, has_failed=True)
        self.sessions.rename(digest, name)
        return Screen(tr("✅ Saved."))

    async def new_link(self, chat: str) -> Screen:
        """Only the page offers this step, so no link goes through Telegram."""
        home = self.parts.home
        link = (own_url(home) or address_of(home)) + self.sessions.new_link()
        text = tr(
            "Open this link there, or paste it into the app. It works once, for five minutes."
        )
        text = f"{text}\n\n{block(link)}"
        choices = [(tr("A new link"), (NEW_LINK,))]
        if own_url(home):
            return Screen(text, choices, qr_code=link)
        advice = tr("A phone needs an HTTPS address for it. The manual shows how to get one.")
        return Screen(f"{text}\n\n{advice}", choices)

    async def sign_out(self, chat: str, digest: str = "") -> Screen:
        self.sessions.revoke(digest)
        return Screen(tr("Signed out."))

    def _item(self, session: Session, is_this: bool) -> Item:
        now = self.parts.clock.now()
        since = moment(datetime.fromtimestamp(session.since, now.tzinfo), now.date())
        facts = [tr("Signed in {when}", when=since)]
        if session.subscription:
            facts.append(tr("gets notifications"))
        return Item(
            plain(session.device),
            note=" · ".join(facts),
            value=tr("This device") if is_this else "",
            form=Form(("name-device", session.digest), [Field(tr("Name"), session.device)]),
            choices=[(tr("Sign out"), ("sign-out", session.digest))],
            key=session.digest[:12],
        )


def _choice(key: str, label: str, value: str, options: list[tuple[str, str]], hint: str) -> Item:
    form = Form(("set-web", key), [Field(label, value, options=options, hint=hint)])
    return Item(label, value=dict(options)[value], form=form, key=key)
