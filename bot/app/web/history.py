"""All that was ever said, as one chat: the page's last messages, and the logs around them."""

import heapq
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, time, timedelta

from msgspec import Struct

from bot.app.parts import Parts
from bot.app.web.shelf import Shelf
from bot.core.log_entries import readable
from bot.support.languages import tr
from channels.base import Outgoing
from channels.web.channel import CHAT, Shown
from state import logs
from workspaces.text import FileError

_AT_LEAST = 40
_NEAR = 3600
"""A message and its entry in a log lie no more seconds apart."""
_LOGGED = "log"
_FILE = re.compile(r"`(?:[^`]*/)?([^`]+)`")


class Stretch(Struct, frozen=True):
    messages: list[Shown]
    """The oldest comes first. One from a log has the number 0."""
    earlier: str
    """The stretch before it ends ahead of this conversation. It is empty at the beginning."""


@dataclass(eq=False, repr=False)
class History:
    parts: Parts
    shelf: Shelf

    def before(self, end: str = "") -> Stretch:
        """Takes whole conversations, so that two which overlap lose nothing at a border."""
        recent = self.shelf.all()
        oldest = recent[0].number if recent else math.inf
        kept = [*(one for one in self.shelf.charts() if one.number < oldest), *recent]
        last = self._start_of(end) if end else math.inf
        logged: list[Shown] = []
        earlier = ""
        for name in self.parts.store.logs.talks(end or "9999"):
            if name == end:
                continue
            first = self._start_of(earlier) if earlier else math.inf
            if len(logged) + sum(first <= one.at < last for one in kept) >= _AT_LEAST:
                break
            logged = [*self._not_on_the_page(name, recent), *logged]
            earlier = name
        else:
            first = 0
            earlier = ""
        own = [one for one in kept if first <= one.at < last]
        return Stretch(_merged(logged, own), earlier)

    def of(self, conversation: str) -> Stretch:
        return Stretch(list(self._logged(conversation)), conversation)

    def _not_on_the_page(self, conversation: str, recent: Sequence[Shown]) -> list[Shown]:
        logged = list(self._logged(conversation))
        talk = self.parts.store.conversations.find(conversation)
        # The database forgets a conversation after a week.
        is_own = talk.chat == CHAT if talk else any(_is_among(one, recent) for one in logged)
        if not (is_own and recent):
            return logged
        return [one for one in logged if one.at < recent[0].at and not _is_among(one, recent[:3])]

    def _logged(self, conversation: str) -> Iterator[Shown]:
        with suppress(FileError, ValueError):
            log = self.parts.store.logs.text(conversation)
            head = logs.head_of(log)
            at = self._moment(conversation)
            for entry in readable(self.parts.registry, log):
                own = datetime.combine(at, time.fromisoformat(entry.id[:8]), at.tzinfo)
                is_past_midnight = own < at - timedelta(hours=1)
                at = own + timedelta(days=1) if is_past_midnight else own
                if entry.body != logs.ERASED and (message := self._message(head, entry)):
                    yield Shown(0, 0, at.timestamp(), message, "" if message.speaker else _LOGGED)

    def _message(self, head: logs.Head, entry: logs.Entry) -> Outgoing | None:
        home = self.parts.home
        kind, _, member = entry.speaker.partition(" ")
        if entry.speaker in (logs.PERSON, logs.FORWARDED):
            return Outgoing("", entry.body)
        if entry.speaker == logs.ATTACHMENT and (file := _FILE.match(entry.body)):
            return Outgoing("", f"📎 {file[1]}")
        if entry.speaker == logs.CHAIR:
            return Outgoing(tr("🏛 Council"), entry.body)
        if kind == logs.OPINION:
            return Outgoing(home.title(member), entry.body, as_file=logs.OPINION)
        if entry.speaker == head.origin:
            return Outgoing(head.origin, entry.body)
        if entry.speaker == head.persona:
            return Outgoing(home.title(head.persona), entry.body)
        return None

    def _moment(self, conversation: str) -> datetime:
        zone = self.parts.home.settings.timezone
        return datetime.strptime(conversation[:19], "%Y-%m-%dT%H-%M-%S").replace(tzinfo=zone)

    def _start_of(self, conversation: str) -> float:
        try:
            return self._moment(conversation).timestamp()
        except (ValueError, OverflowError):  # A hand edit can name a day that does not exist.
            return 0


def _is_among(logged: Shown, recent: Sequence[Shown]) -> bool:
    words = logged.message.text.strip()[:80]
    return any(
        bool(one.key) == bool(logged.key)
        and abs(one.at - logged.at) < _NEAR
        and words in one.message.text
        for one in recent
    )


def _merged(logged: list[Shown], own: list[Shown]) -> list[Shown]:
    """The page's own messages keep their order, whatever the clock has done."""
    by_time = sorted(logged, key=lambda one: one.at)
    by_number = sorted(own, key=lambda one: one.number)
    return list(heapq.merge(by_time, by_number, key=lambda one: one.at))
