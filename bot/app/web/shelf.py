"""The web chat's last messages, in the database. The logs are the lasting record."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from msgspec import Struct

from bot.core.erasing.words import plain_form
from bot.core.events import WordsErased
from channels.base import Outgoing
from channels.web.channel import Shown
from state.logs import ERASED
from state.notes import Note, Notes
from workspaces.text import FileError

_KEPT = 150
_SHOWN = Note("web-message", Shown)
_READ = Note("web-read", int)
_ERASURES = Note("web-erasures", int)


class _Chart(Struct):
    asked: list[Shown]
    """The person's message before it says whether an erasure takes it."""
    shown: Shown


_CHART = Note("web-chart", _Chart)
"""No log has a chart's figures, so they outlast their message."""


@dataclass(eq=False, repr=False)
class Shelf:
    notes: Notes

    def all(self) -> list[Shown]:
        return sorted(self.notes.all(_SHOWN), key=lambda one: one.number)

    def put(self, shown: Shown) -> None:
        self.notes.set(_SHOWN, shown, str(shown.number % _KEPT))
        if shown.message.plot:
            own = [one for one in self.all() if one.key and one.number < shown.number]
            self.notes.set(_CHART, _Chart(own[-1:], shown), str(shown.number))

    def charts(self) -> list[Shown]:
        return [one.shown for one in self.notes.all(_CHART)]

    def mark_read(self, number: int) -> None:
        self.notes.set(_READ, max(number, self.notes.get(_READ) or 0))

    def unread(self, shown: Sequence[Shown]) -> int:
        last = self.notes.get(_READ) or 0
        return sum(one.number > last and not one.key for one in shown)

    def start(self) -> None:
        """What a home had before anything was counted is no news."""
        if self.notes.get(_READ) is None:
            self.mark_read(max((one.number for one in self.all()), default=0))

    def erasures(self) -> int:
        """When this changes, a device lets go of what it has shown."""
        return self.notes.get(_ERASURES) or 0

    def erase(self, log_of: Callable[[str], str], erased: WordsErased) -> None:
        """An open page gets the changes, since each has a new version."""
        self.notes.set(_ERASURES, self.erasures() + 1)
        for key, chart in self.notes.by_key(_CHART).items():
            *_, left = _after(erased, log_of, [*chart.asked, chart.shown])
            if left.message != chart.shown.message:
                self.notes.set(_CHART, None, key)
        shown = self.all()
        version = max((one.version for one in shown), default=0)
        for old, new in zip(shown, _after(erased, log_of, shown), strict=True):
            if new != old:
                version += 1
                self.put(replace(new, version=version))


def _after(
    erased: WordsErased, log_of: Callable[[str], str], shown: Sequence[Shown]
) -> Iterator[Shown]:
    entries = tuple(filter(None, map(str.strip, erased.entries)))
    is_answer = False
    for one in shown:
        old = one.message
        if one.key:
            is_answer = one.key in erased.messages or _is_among(old.text, entries)
        goes = is_answer and (one.key or old.file or old.text.startswith(entries))
        if goes or _has_lost_its_call(old, erased.edit, log_of):
            new = Outgoing(old.speaker, ERASED)
        else:
            new = _without_words(old, erased.edit)
        # No search can tell what a photo holds, so the page lets go of them all.
        yield replace(one, message=new, uploads=())


def _has_lost_its_call(
    message: Outgoing, edit: Callable[[str], str], log_of: Callable[[str], str]
) -> bool:
    """A chart has no sentence to be found by, so it goes with the line of the log that drew it."""
    if not (message.plot and message.plot.conversation):
        return False
    try:
        log = log_of(message.plot.conversation)
    except FileError:
        return False
    title = plain_form(message.text)
    calls = [one for one in log.split("\n") if one.startswith("chart `")]
    own = [one for one in calls if title in plain_form(one)]
    return any(edit(one) != one for one in own) if own else f"\n{ERASED}\n\n→ " in log


def _is_among(sent: str, entries: Sequence[str]) -> bool:
    words, *names = sent.split("📎 ")
    labels = [entry.partition("\n")[0] for entry in entries if entry.startswith("`")]
    is_named = any(f"/{name.strip()}`" in label for name in names for label in labels)
    return words.strip() in entries or is_named


def _without_words(old: Outgoing, edit: Callable[[str], str]) -> Outgoing:
    buttons = tuple(button for button in old.buttons if edit(button.label) == button.label)
    text = edit(old.text)
    labels = "\n".join(old.plot.labels) if old.plot else ""
    if old.plot and (text != old.text or edit(labels) != labels):
        return Outgoing(old.speaker, ERASED)
    return replace(old, text=text, outcome=edit(old.outcome), buttons=buttons)
