"""Done on a weigh-in, or on another measuring, asks for the number. No model is called."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import TypeVar

from msgspec import Struct

from bot.core import phrases
from bot.core.announcer import Announcer
from bot.core.buttons import ButtonKind, Press
from bot.core.channels import Channels
from bot.core.events import MarkedDone
from bot.core.messenger import RADA, Messenger
from bot.core.received import Received, own_words
from bot.core.records.record import Origin
from bot.core.undo import NOTED, Noted
from bot.features.tracks import kinds
from bot.features.tracks.book import Tracks, is_a_jump, shown, title_of
from bot.features.tracks.series import Entry
from bot.features.tracks.typed import with_typed
from bot.support.languages import tr
from channels.base import Outgoing
from state import payloads
from state.stems import main_stems
from workspaces.text import FileError, fold

T = TypeVar("T", bound=Struct)
_WEIGHING = re.compile(
    r"\bweigh\b(?! (up|the|an?|my|your|our|whether|options)\b)|\bon the scales?\b"
    r"|\b[vw]azeni|\bz?[vw]az\w* (se|sie)\b|\b(se|sie) z?[vw]az"
)
_WEIGHT = re.compile(r"(body-?|telesna-)?(weight|vaha|hmotnost|waga)")
_MEASURING = re.compile(
    r"\b(measure|check|take|log|record|track|note|enter|z?mer|z?mierz|zap[si]|zkontrol|sprawdz)"
)


class Asked(Struct):
    file: str
    persona: str
    is_private: bool


ASKED = ButtonKind("number-asked", Asked, works_anywhere=True)


@dataclass(eq=False, repr=False)
class WeighIns:
    tracks: Tracks
    messenger: Messenger
    channels: Channels
    announcer: Announcer

    def on_done(self, event: MarkedDone) -> None:
        with suppress(FileError):  # `rada check` reports it.
            may_ask = event.is_tap and not event.is_deadline
            if may_ask and (file := self._measured_in(event.text)):
                self._ask(event, file)

    def on_skip(self, press: Press[Asked]) -> None:
        self.messenger.close(press, tr("Skipped."))

    def is_answer(self, batch: Sequence[Received], key: str) -> bool:
        """Anything but a plausible number in the series' unit goes to the advisor."""
        with suppress(FileError):
            return self._entry(batch, key) is not None
        return False

    def on_answer(self, batch: Sequence[Received], key: str) -> None:
        message = batch[0].message
        entry = self._entry(batch, key)
        assert entry, "is_answer has read it"
        noted = Noted(self.tracks.book.put(entry), message.key, entry.origin.persona)
        self.messenger.withdraw(message.chat, key)
        receipt = self._from(entry.origin, f"📈 {title_of(entry.file)}: {shown(entry)}")
        self._offer(message.chat, entry.origin, receipt, NOTED, noted, {"undo": phrases.UNDO()})

    def _measured_in(self, text: str) -> str:
        files = self.tracks.files()
        if _WEIGHING.search(fold(text)):
            own = (file for name, file in files.items() if _WEIGHT.fullmatch(name))
            return next(own, self.tracks.file_of("weight"))
        stems = main_stems(text)
        for name, file in files.items():
            own_stems = main_stems(name.replace("-", " "))
            is_named = own_stems == stems or (own_stems < stems and _MEASURING.search(fold(text)))
            if own_stems and is_named and not kinds.adds_up(name, self.tracks.entries(file)):
                return file
        return ""

    def _ask(self, event: MarkedDone, file: str) -> None:
        today = f"{self.messenger.clock.now():%F}"
        is_weighing = _WEIGHING.search(fold(event.text))
        if is_weighing and any(one.day == today for one in self.tracks.entries(file)[-1:]):
            return
        origin = event.origin
        question = self._from(origin, tr("{name}: what was the number?", name=title_of(file)))
        asked = Asked(file, origin.persona, origin.is_private)
        chat = self.channels.to_ring(event.chat)
        key = self._offer(chat, origin, question, ASKED, asked, {"skip": tr("Skip")})
        if self.messenger.home.has_persona(origin.persona):
            told = f"(asking for the number, to track it) {event.text}"
            self.announcer.offered(chat, origin.persona, told, key)

    def _entry(self, batch: Sequence[Received], key: str) -> Entry | None:
        row = self.messenger.store.buttons.get(key)
        if row is None:
            return None
        asked = payloads.load(row.payload, Asked)
        earlier = self.tracks.entries(asked.file)
        last = earlier[-1] if earlier else Entry()
        now = self.messenger.clock.now()
        said = datetime.fromtimestamp(min(batch[0].message.sent_at, now.timestamp()), now.tzinfo)
        blank = Entry(
            origin=Origin(asked.persona, asked.is_private),
            file=asked.file,
            day=f"{said:%F}",
            time=f"{said:%R}",
            lower=last.lower,
            unit=last.unit,
        )
        entry = with_typed(blank, own_words(batch))
        return None if entry is None or is_a_jump(earlier, entry.number) else entry

    def _from(self, origin: Origin, text: str) -> Outgoing:
        home = self.messenger.home
        speaker = home.title(origin.persona) if home.has_persona(origin.persona) else RADA
        return Outgoing(speaker, text, quiet=True)

    def _offer(
        self,
        chat: str,
        origin: Origin,
        message: Outgoing,
        kind: ButtonKind[T],
        value: T,
        labels: dict[str, str],
    ) -> str:
        persona = origin.persona if self.messenger.home.has_persona(origin.persona) else None
        return self.messenger.offer(chat, message, kind, value, labels, persona)
