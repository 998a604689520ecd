"""A researcher's answer is checked, and goes on the shelf as a report."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta

from bot.conversation.history import History
from bot.core import phrases, receipts
from bot.core.buttons import ButtonKind, Press
from bot.core.events import AnswerDrafted, Answering, CouncilAsks, DocumentKept, TurnStart
from bot.core.inbox_items import JobRun
from bot.core.messenger import Messenger
from bot.core.records.record import Origin
from bot.core.registry import Registry
from bot.core.shelf.card import Card, cards_in, text_in
from bot.core.shelf.finder import described
from bot.core.shelf.keeper import Keeper
from bot.core.wishes import KEPT_PRIVATE
from bot.documents.printing import file_name_for
from bot.features.research.checking import Checker, pages_in
from bot.features.research.requests import REQUEST, Shelved
from bot.memory.audience import ADVISORS, Audience, is_kept_local
from bot.support import templates
from bot.support.languages import tr
from bot.support.markup import code, plain
from state import logs
from state.conversations import Conversation
from state.notes import Note
from state.pages import one_line
from state.stems import main_stems
from workspaces.persona import Persona

TEXTS = templates.load(__file__)
UNKEEP = ButtonKind("unkeep-report", Shelved, works_anywhere=True)
_NEWEST = Note("reports", list[str])
"""These are the files of the newest reports' cards."""
_PAGES_REPORTED = Note("pages-reported", int)
"""So many pages of a conversation have been in a report."""
_KNOWN = 10
_LATELY = timedelta(days=30)
_FRESH = timedelta(days=7)
_SHOWN = 600
_SHOWN_TO_COUNCIL = 3000
_TITLE = 100


@dataclass(eq=False, repr=False)
class Reports:
    messenger: Messenger
    shelf: Keeper
    registry: Registry

    def __post_init__(self) -> None:
        self._home = self.messenger.home
        self._store = self.messenger.store

    def objection(self, event: AnswerDrafted) -> str:
        checker = self._checker(event.persona, event.conversation)
        problems = " ".join(checker.problems(event.text)) if checker else ""
        return TEXTS["objection"].format(problems=problems) if problems else ""

    def keep(self, event: Answering) -> str:
        """Returns the answer without what does not stand."""
        talk = event.conversation
        checker = self._checker(event.persona, talk) if event.text else None
        if checker is None:
            return ""
        text = checker.mended(event.text)
        pages = len(pages_in(self._history(talk), event.persona.folder))
        self._store.notes.set(_PAGES_REPORTED, pages or None, talk.id)
        run = JobRun.load(talk.job)
        request = self._store.notes.get(REQUEST, run.name) if run else None
        asking = self._store.conversations.find(request.conversation) if request else None
        origin = self._for_asker(asking) if asking else self._for_all(event.persona, talk)
        if request and not asking:
            origin = Origin(event.persona.name, True, talk.id)
        card = self._shelve(origin, text, checker.sources())
        self.registry.emit(DocumentKept(card, asking or talk, is_sent=False))
        if run and request:
            request.report = Shelved(card.file, card.id)
            self._store.notes.set(REQUEST, request, run.name)
        elif not origin.is_private:
            said = tr("📄 Kept for your advisors: {title}", title=plain(card.title))
            undo = (UNKEEP, Shelved(card.file, card.id))
            receipts.leave(self.messenger, talk, event.persona, said, undo)
        return text

    def unkeep(self, press: Press[Shelved]) -> None:
        if card := press.value.card(self._home.root):
            self.shelf.take_off(card)
            self._store.markdown.new_edition()
        self.messenger.close(press, phrases.UNDONE())

    def on_turn(self, start: TurnStart) -> Iterator[str]:
        if start.persona.researches and start.is_fresh:
            yield TEXTS["reports"]
        if start.conversation.background:
            return
        for card, note in self._related(start.persona, start.text, _SHOWN):
            if not start.is_known(card.handle):
                self._store.conversations.mark_untrusted(start.conversation.id)
                yield note

    def on_council(self, event: CouncilAsks) -> Iterator[str]:
        for card, note in self._related(event.persona, event.text, _SHOWN_TO_COUNCIL, _FRESH):
            if card.origin.conversation != event.conversation.id:
                self._store.conversations.mark_untrusted(event.conversation.id)
                yield note

    def _related(
        self, persona: Persona, text: str, most: int, fresh_for: timedelta = timedelta.min
    ) -> list[tuple[Card, str]]:
        """Returns the two newest whose titles share two words with the text, or a long one.

        A question seldom repeats the title, so the beginning counts too while it is fresh.
        """
        root = self._home.root
        audience = Audience(self._home, persona)
        today = self.messenger.clock.now().date()
        files = self._store.notes.get(_NEWEST) or ()
        stems = main_stems(text[:2000]) if files else set()
        found = []
        for card in (card for file in reversed(files) for card in cards_in(root, file)):
            if not (card.sent and today - card.sent <= _LATELY and audience.may_find(card.owner)):
                continue
            common = stems & main_stems(card.title)
            is_near = len(common) > 1 or any(len(one) > 4 for one in common)
            if not is_near and today - card.sent > fresh_for:
                continue
            beginning = text_in(root, card.file)[:most]
            if is_near or len(stems & main_stems(beginning)) > 1:
                found.append(
                    (card, TEXTS["related"].format(document=described(card), text=beginning))
                )
        return found[:2]

    def _checker(self, persona: Persona, talk: Conversation) -> Checker | None:
        """Returns None unless the answer is a report: one that was asked for, or has new pages."""
        run = JobRun.load(talk.job)
        if not persona.researches or (talk.background and not (run and run.is_task)):
            return None
        history = self._history(talk)
        pages = pages_in(history, persona.folder)
        is_asked_for = run and self._store.notes.get(REQUEST, run.name)
        if not is_asked_for and len(pages) <= (
            self._store.notes.get(_PAGES_REPORTED, talk.id) or 0
        ):
            return None
        return Checker(pages, [run.do] if run else history.said(), history.results("web_search"))

    def _history(self, talk: Conversation) -> History:
        return History(self._store, self.messenger.clock, talk.id)

    def _for_asker(self, asking: Conversation) -> Origin:
        """It is for all, unless the question that it answers is not."""
        home = self._home
        if not home.has_persona(asking.persona):
            return Origin(asking.persona, not asking.shared, asking.id)
        persona = home.persona(asking.persona)
        is_private = is_kept_local(home, persona) or not asking.shared
        is_own = is_private or persona.is_sensitive or persona.can_publish
        return Origin(persona.name if is_own else ADVISORS, is_private, asking.id)

    def _for_all(self, persona: Persona, talk: Conversation) -> Origin:
        is_kept = persona.is_private or is_kept_local(self._home, persona)
        if is_kept or self._store.notes.get(KEPT_PRIVATE, talk.id):
            return Origin(persona.name, True, talk.id)
        return Origin(ADVISORS, False, talk.id)

    def _shelve(self, origin: Origin, text: str, sources: list[str]) -> Card:
        now = self.messenger.clock.now()
        title = _title_of(text)
        listed = "\n".join(f"- <{one}>" for one in sources) or tr("No page could be read.")
        heading = "" if text.lstrip().startswith("#") else f"# {title}\n\n"
        whole = f"{heading}{text.strip()}\n\n## {tr('Pages that were read')}\n\n{listed}\n"
        card = Card(
            origin=origin,
            title=title,
            name=file_name_for(title, ".md"),
            kind=tr("research report"),
            day=now.date(),
            sent=now.date(),
        )
        card = self.shelf.keep(card, whole.encode(), whole, is_whole=True)
        # By this line, privacy and erasing know that the report came of that conversation.
        self._store.conversations.log(origin.conversation, now, logs.ATTACHMENT, code(card.handle))
        self._store.db.after_commit(self._store.conversations.write_logs)
        newest = [one for one in self._store.notes.get(_NEWEST) or () if one != card.file]
        self._store.notes.set(_NEWEST, [*newest, card.file][-_KNOWN:])
        return card


def _title_of(text: str) -> str:
    heading = re.search(r"(?m)^#+ +(.*\w.*)", text[:500])
    line = heading[1] if heading else text.strip().partition("\n")[0]
    words = one_line(re.sub(r"\]\(\S*\)|https?://\S+|[*_`#\[]", "", line))
    return (words if len(words) <= _TITLE else words[:_TITLE].rpartition(" ")[0]) or tr("Research")
