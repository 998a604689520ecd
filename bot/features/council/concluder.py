"""Ends a council's rounds with the chair's message, the decision's record and the journal."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from msgspec import Struct

from bot.conversation import remedies
from bot.conversation.filer import Filer
from bot.core import receipts
from bot.core.buttons import ButtonKind
from bot.core.colleagues import PersonaText
from bot.core.events import ReportCited, ResearchOffered
from bot.core.journal import Journal
from bot.core.messenger import Messenger
from bot.core.shelf.finder import Finder
from bot.features.council import records, texts
from bot.features.council.minutes import (
    BRIEF,
    CHAIR,
    CLOSED,
    OBJECTION,
    OPINION,
    QUESTION,
    SOURCES,
    Minutes,
)
from bot.features.council.records import Decision, Position
from bot.features.council.reviewer import forecast
from bot.features.council.view import TITLE, USUAL_WAIT, About, DecisionView
from bot.memory import evidence, read_set
from bot.support.languages import phrase, tr
from bot.support.markup import code
from channels.base import Button, Outgoing
from state import shelf
from state.pages import one_line
from state.store import Store
from state.stream import EXCERPT

_ENTRY_CHARACTERS = 1200
_ON_THE_OTHERS = phrase("**On the others' answers:**")
_ADVICE = phrase("The advice of {members}, and no decision of the person's: {advice}")
_ADVISED = phrase("The advice of {members} is in {link}, which `recall` opens.")


class Asked(Struct):
    """The chair has asked a question before it advises."""

    decision: str
    folders: tuple[str, ...] = ()
    """The advisors ask to read these folders."""
    brief: str = ""
    """They ask for this research."""


SHOW_OPINION = ButtonKind("opinion", PersonaText)
ASKED = ButtonKind("chair", Asked)


@dataclass(eq=False, repr=False)
class Concluder:
    store: Store
    messenger: Messenger
    view: DecisionView
    journal: Journal
    filer: Filer

    def conclude(self, minutes: Minutes, notice: str, footnotes: Sequence[str]) -> None:
        """`notice` says why there is no summary, if there is none."""
        talk = minutes.history.conversation
        summary = minutes.replies.get(CHAIR, "")
        folders = tuple(filter(None, minutes.replies.get(CLOSED, "").split("\n")))
        closed = "\n".join(remedies.in_words(("read", folder)) for folder in folders)
        question = closed or minutes.replies.get(QUESTION)
        registry = self.filer.notebook.registry
        alone = Outgoing(TITLE(), "", quiet=True)
        noted, key = receipts.under(self.messenger, talk, alone, only_with_undo=True)
        if key:  # The chair's message has buttons of its own, which a choice replaces.
            self.messenger.send(talk.chat, noted, tag=key)
        if brief := minutes.replies.get(BRIEF):
            question = "".join(registry.emit(ResearchOffered(brief))) or code(brief)
            labels = {"research": tr("🔎 Look it up"), "skip": tr("Advise without it")}
            about = Asked(talk.id, brief=brief)
            self.messenger.offer(talk.chat, Outgoing(TITLE(), question), ASKED, about, labels)
        elif question:
            labels = {"open": remedies.label(remedies.ALL, folders)} if folders else {}
            labels["skip"] = tr("Advise without it")
            if warning := remedies.warning(self.store, minutes.history, folders):
                question += f"\n{warning}"
            about = Asked(talk.id, folders)
            self.messenger.offer(talk.chat, Outgoing(TITLE(), question), ASKED, about, labels)
        elif summary or notice:
            text = "\n\n".join([texts.prose(summary) or notice, *footnotes])
            buttons = tuple(self._button(minutes, name) for name in minutes.round(OPINION))
            reports = (
                Finder(self.messenger.home.root).meant_by(minutes.report) if minutes.report else []
            )
            for card in reports:
                buttons += tuple(
                    b for own in registry.emit(ReportCited(talk.chat, card)) for b in own
                )
            message, _ = receipts.under(self.messenger, talk, Outgoing(TITLE(), text, buttons))
            if summary:
                self.view.offer(talk.chat, message, [self._record(minutes)], About().mode)
            else:
                self.messenger.send(talk.chat, message)
        self.store.conversations.write_log(talk.id)
        if not question:
            self._hand_out(minutes)
            self._write_entry(minutes, texts.prose(summary))
        self.store.conversations.mark_closed(talk, self.messenger.clock.now())
        self.store.commits.later(f"Keep the log of {talk.id}")

    def _record(self, minutes: Minutes) -> Decision:
        """Once the person has chosen, nobody's word is changed."""
        talk = minutes.history.conversation
        summary = minutes.replies[CHAIR]
        old = self.view.book.find(talk.id)
        if old and (old.is_chosen or old.outcome):
            return old
        files = ", ".join(map(shelf.without_handle, minutes.files))
        asked = one_line(next(iter(minutes.history.said()), "") or files or "?")
        question = "".join(asked.rpartition("?")[:2]) or asked
        step_day = texts.reminder_day_in(summary)
        decision = replace(
            records.new_decision(talk.id),
            question=old.question if old else question[:300],
            options=texts.options_in(summary) or (tr("Follow the advice"),),
            positions=tuple(_position(minutes, name) for name in minutes.round(OPINION)),
            advice=texts.prose(summary),
            steps=tuple(texts.steps_in(summary)) if step_day else (),
            step_day=step_day,
            look_again=self.messenger.clock.now().date() + (texts.wait_in(summary) or USUAL_WAIT),
        )
        self.view.book.put(decision)
        return self.view.book.find(talk.id) or decision

    def _button(self, minutes: Minutes, name: str) -> Button:
        opinion = minutes.round(OPINION)[name]
        own = _position(minutes, name)
        parts = [texts.prose(opinion) or own.position, *forecast(own)]
        if own.sources:
            parts.append(tr("**I read:** {sources}", sources=code(own.sources)))
        if objection := minutes.round(OBJECTION).get(name):
            parts.append(f"{_ON_THE_OTHERS()} {objection}")
        value = PersonaText(name, "\n\n".join(parts))
        chat = minutes.history.conversation.chat
        return SHOW_OPINION.button(
            self.messenger.home.title(name), self.messenger.keep(chat, SHOW_OPINION, value)
        )

    def _hand_out(self, minutes: Minutes) -> None:
        """Whoever has read the attachment can read it again, and need not ask for it."""
        finder = Finder(self.messenger.home.root)
        handles = filter(None, (*minutes.files, minutes.report))
        cards = [card for handle in handles for card in finder.meant_by(handle)]
        for name in minutes.round(OPINION):
            for card in cards:
                self.filer.shelf.give_to(card, name, minutes.history.conversation.id)

    def _write_entry(self, minutes: Minutes, summary: str) -> None:
        """As in any conversation, no model's text enters the stream after untrusted text."""
        talk = self.store.conversations.get(minutes.history.conversation.id)
        if not talk.shared:
            return
        entry = read_set.excerpt(self.store, talk.id)
        is_later = self.store.stream.entry(talk.id)
        if is_later:
            entry = f'{EXCERPT} "{one_line(minutes.history.question())[:600]}"'
        members = ", ".join(minutes.round(OPINION))
        if entry and summary and talk.has_read_untrusted:
            entry += "\n" + _ADVISED(members=members, link=f"[[{talk.id}]]")
        elif entry and summary:
            said = minutes.history.said()
            advice = one_line(evidence.without_unverified(summary[:_ENTRY_CHARACTERS], said))
            entry += "\n" + _ADVICE(members=members, advice=advice)
        if entry and members and minutes.files:
            entry += " " + tr("Each of them can find the attachment among the documents.")
        if is_later:
            self.journal.add(talk.chat, "", entry, talk.id)
        elif entry:
            self.store.stream.add(talk.id, talk.persona, entry)


def _position(minutes: Minutes, name: str) -> Position:
    """Code names the sources, whatever the opinion says of them."""
    opinion = minutes.round(OPINION)[name]
    own = records.position_in(name, opinion)
    return replace(
        own,
        position=own.position or one_line(texts.prose(opinion))[:300],
        backs=texts.backed_by(name, minutes.replies.get(CHAIR, "")),
        sources=minutes.round(SOURCES).get(name, ""),
    )
