"""Tells the person what an erasure has left, and where."""

from datetime import datetime, timedelta

from msgspec import Struct

from bot.core.erasing.erasure import Places
from bot.core.time_words import date_of
from bot.support.languages import phrase, tr
from bot.support.markup import code, first_lines
from state.shown import DELETABLE_FOR

_ERASED = phrase("🔥 Erased from the files, the database, the search index and git's history.")
_ERASED_BUT_FOR_GIT = phrase(
    "🔥 Erased from the files, the database and the search index. Git's history still holds it, "
    "and I will keep trying: {problem}"
)
_BEYOND = phrase(
    "Out of my reach are older backups, your model's provider, whatever was published or mailed, "
    "and Telegram messages that are over two days old."
)
_BY_HAND = phrase("If you told it in Telegram, delete the messages of {days} there yourself.")
_MOST_DAYS = 10
_OTHERS = phrase(
    "If you had shared it, the others' homes lose their copies too. What they or their advisors "
    "have said of it stays theirs."
)
_SYNC = phrase("The remote and your other machines lose it at their next sync.")


class Report(Struct):
    left: list[str] = []
    notes: list[str] = []
    """These are in the person's wiki."""
    unread: list[str] = []
    cards: int = 0
    sentences: int = 0
    """The person has left this many unticked."""
    deleted_messages: int = 0
    old_days: list[str] = []
    """The messages of these days are too old for a bot to delete."""
    is_synced: bool = False
    has_household: bool = False
    git_problem: str = ""

    @property
    def text(self) -> str:
        done = (
            _ERASED_BUT_FOR_GIT(problem=code(self.git_problem)) if self.git_problem else _ERASED()
        )
        if self.deleted_messages:
            done += " " + tr("Messages deleted in the chat: {count}.", count=self.deleted_messages)
        lists = (
            (tr("I searched again, and its words still stand in:"), self.left),
            (tr("Your wiki, which I never change, has them in:"), self.notes),
            (tr("I could not read these, so they were not searched:"), self.unread),
        )
        parts = [done, *(f"{title}\n{_listed(paths)}" for title, paths in lists if paths)]
        if self.sentences:
            parts.append(
                tr("Sentences that were not ticked, and stay: {count}.", count=self.sentences)
            )
        if self.cards:
            parts.append(tr("A card that waits for you still has them: /pending"))
        elif not (self.left or self.notes or self.sentences):
            parts.append(tr("I searched again, and found nothing more."))
        parts += [_OTHERS()] if self.has_household else []
        parts.append(f"{_SYNC()} {_BEYOND()}" if self.is_synced else _BEYOND())
        if self.old_days:
            more = ["…"] if self.old_days[_MOST_DAYS:] else []
            parts.append(_BY_HAND(days=", ".join([*self.old_days[:_MOST_DAYS], *more])))
        return "\n\n".join(parts)


def old_days(places: Places, now: datetime) -> list[str]:
    told = {*places.conversations, *(name for name, _ in places.entries)}
    oldest = f"{now - timedelta(seconds=DELETABLE_FOR):%Y-%m-%dT%H-%M-%S}"
    days = sorted({name[:10] for name in told if name < oldest})
    return [date_of(day, now.date()) for day in days]


def _listed(paths: list[str]) -> str:
    return first_lines([f"- {code(path)}" for path in paths])
