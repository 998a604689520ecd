"""Rings the person's devices for what arrives in the page's chat, or else rings another way."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from typing import Literal, NoReturn

from bot.app.parts import Parts
from bot.app.web.html_pages import bare_text
from bot.app.web.push import Outcome, Pusher
from bot.app.web.sessions import Session, Sessions
from bot.app.web.settings import settings_of
from bot.support.languages import tr
from bot.support.markup import plain
from bot.support.waits import recover
from channels.base import Outgoing
from channels.web.channel import CHAT, Shown, Web
from state import payloads
from state.notes import Note

_RUNG = Note("web-rung", int)
"""The messages up to this number are dealt with."""
_GRACE = 3
"""An answer rings only if no page in sight has got it within so many seconds."""
_TRIES = (0, 1)
_AGAIN = 60
_GIVES_UP = 86400
_LONGEST_TEXT = 300


class Ringer:
    def __init__(self, parts: Parts, channel: Web, sessions: Sessions) -> None:
        self._parts = parts
        self._notes = parts.store.notes
        self._channel = channel
        self._sessions = sessions
        self._noticed = 0
        self._has_pointed = False
        self.pusher = Pusher(parts.home, self._notes, parts.clock)
        if self._notes.get(_RUNG) is None:
            self._notes.set(_RUNG, max((one.number for one in channel.transcript.all()), default=0))

    def rings(self) -> Literal["never", "too", "instead"]:
        wish = settings_of(self._parts.home).rings
        if wish == "telegram" or not self._sessions.subscribed():
            return "never"
        return "instead" if wish == "app" else "too"

    def notice(self, number: int) -> None:
        """A page that is in sight has got the messages up to that one."""
        self._noticed = max(self._noticed, number)
        self._has_pointed = False

    async def run(self) -> NoReturn:
        while True:
            changed = self._channel.changed
            try:
                is_done = await self._catch_up()
            except Exception as error:  # noqa: BLE001
                await recover(error, "Ringing the app", 30)
                continue
            with suppress(TimeoutError):
                async with asyncio.timeout(None if is_done else _AGAIN):
                    await changed.wait()

    async def try_out(self, session: Session) -> bool:
        message: dict[str, object] = {"title": "Rada", "body": tr("Notifications work.")}
        return await self._push(session, message | {"url": "/settings"}) is Outcome.TAKEN

    async def _catch_up(self) -> bool:
        """Returns False if a message has to be tried again."""
        last = self._notes.get(_RUNG) or 0
        waiting = [one for one in self._channel.transcript.all() if one.number > last]
        waited = 0.0
        for one in waiting:
            while self._should_ring(one) and not one.message.notice and waited < _GRACE:
                await asyncio.sleep(0.1)
                waited += 0.1
            if self._should_ring(one) and not await self._ring(one):
                return False
            self._notes.set(_RUNG, one.number)
        return True

    def _should_ring(self, shown: Shown) -> bool:
        message = shown.message
        wish = settings_of(self._parts.home).rings
        if shown.key or (message.outcome and not message.buttons):
            return False
        if message.notice:
            # It may have been queued for the app before the last subscription ended.
            return self.rings() != "never" or (wish, message.notice) == ("app", "first")
        return self.rings() != "never" and not message.quiet and shown.number > self._noticed

    async def _ring(self, shown: Shown) -> bool:
        devices = self._sessions.subscribed()
        outcomes: list[Outcome] = []
        for pause in _TRIES:
            await asyncio.sleep(pause)
            message = self._notification(shown)
            pushes = (self._push(one, message) for one in self._sessions.subscribed())
            outcomes = await asyncio.gather(*pushes)
            if Outcome.TAKEN in outcomes or Outcome.LATER not in outcomes:
                break
        chat = self._other_chat()
        if chat is None:
            is_old = self._parts.clock.time() - shown.at > _GIVES_UP
            return is_old or Outcome.TAKEN in outcomes or Outcome.LATER not in outcomes
        with self._parts.store.db.transaction():
            if Outcome.TAKEN not in outcomes:
                self._ring_in(chat, shown.number)
            self._tell_of_ended(chat, devices)
            self._notes.set(_RUNG, shown.number)
        return True

    async def _push(self, session: Session, message: dict[str, object]) -> Outcome:
        if session.subscription is None:
            return Outcome.ENDED
        outcome = await self.pusher.send(session.subscription, message)
        if outcome is Outcome.ENDED and session in self._sessions.subscribed():
            self._sessions.subscribe(session.digest, None)
        return outcome

    def _notification(self, shown: Shown) -> dict[str, object]:
        """Unless the person wants the words, not even the advisor's name leaves."""
        message = self._as_it_is_now(shown.number) or shown.message
        title = "Rada"
        body = tr("There is a new message.") if message.notice else tr("Your answer is ready.")
        if settings_of(self._parts.home).show_text:
            title = message.speaker[:60] or title
            body = bare_text(message.text)[:_LONGEST_TEXT] or body
        return {
            "title": title,
            "body": body,
            "url": f"/chat#m{shown.number}",
            "tag": f"m{shown.number}" if message.notice else "answer",
            "silent": message.quiet,
        }

    def _as_it_is_now(self, number: int) -> Outgoing | None:
        """It may have been answered or erased while a push was tried."""
        shown = self._channel.transcript.all()
        return next((one.message for one in shown if one.number == number), None)

    def _other_chat(self) -> str | None:
        channels = self._parts.channels
        chat = channels.usual_chat()
        connection = channels.of(chat) if chat else None
        is_silent = not connection or connection.is_passive or connection.is_unattended
        return None if is_silent else chat

    def _ring_in(self, chat: str, number: int) -> None:
        """What came of the person's words on the page stays there, and only a hint goes."""
        p = self._parts
        outbox = p.store.outbox
        message = self._as_it_is_now(number)
        if message is None or message.notice == "copy":
            return
        if message.notice and settings_of(p.home).rings == "app":
            outbox.add(
                chat,
                payloads.dump(replace(message, notice="copy")),
                False,
                persona=outbox.speaker_of(CHAT, str(number)),
                tag=outbox.tag_of(CHAT, str(number)) or None,
                stamp=outbox.stamp_of(CHAT, str(number)) or "",
            )
        elif not (self._has_pointed or message.quiet):
            p.messenger.say(chat, tr("A message waits in the app, which could not ring."))
            self._has_pointed = True

    def _tell_of_ended(self, chat: str, before: list[Session]) -> None:
        silent = {one.digest for one in self._sessions.all() if not one.subscription}
        for one in before:
            if one.digest in silent:
                text = tr(
                    "{device} no longer takes notifications. Turn them on again under Settings.",
                    device=plain(one.device),
                )
                self._parts.messenger.say(chat, text, quiet=True)
