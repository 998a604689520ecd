"""A question to the household, and each person's view of it. Each has a file of its own."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial

from msgspec import Struct

from bot.api.context import Context
from bot.conversation.opener import Arrival
from bot.core.buttons import ButtonKind, Press
from bot.core.common import addressed_to, author_of, readers_of, tag_of
from bot.core.events import ForWhoeverAnswers, OpenWanted
from bot.core.feature import Call
from bot.core.names import named_by
from bot.core.open_things import OpenThing
from bot.core.pages import Item
from bot.core.received import Received
from bot.core.records.book import Collection
from bot.core.records.record import Origin, id_for
from bot.core.records.rows import Row, as_text
from bot.core.records.view import Deed
from bot.core.scheduler import Due
from bot.core.tools import Action, ToolContext, ToolError
from bot.features.household.rows import (
    NOBODY_ELSE,
    SPEAKER,
    WITHDRAW,
    WITHDRAW_LABEL,
    SharedView,
    Undated,
    with_marks,
)
from bot.features.household.rules import ONLY_BY_TAP, bound, may_read, require_reader
from bot.gate.rules import Effects
from bot.support import templates
from bot.support.languages import phrase, tr
from bot.support.markup import block, plain
from bot.support.wording import listed
from channels.base import Outgoing
from state.pages import one_line
from workspaces.boundaries import Level

TEXTS = templates.load(__file__)
QUESTIONS = Collection("household-questions", "household/questions/*.md", Undated(""))
QUESTION = "question"
VIEW = "view"
SUMMARY = "summary"
LANGUAGE = "in"
GIVING = "household-view"
ABSTAINS = "abstains"
_CLOSED = "closed early"
_LONGEST_QUESTION = 300
_LONGEST_VIEW = 1500
_MOST_OPEN = 5
TIMER = "household-questions"
_ASKER_HAS = timedelta(days=1)
_ONLY_YOURS = phrase(
    "The others have answered. Give your view, or tap Sum up now to see theirs. Otherwise I sum up "
    "in a day."
)
_HOW = phrase(
    "Reply to this with what you think. Only your own advisors read that, and you will see and "
    "approve exactly what goes to the others."
)


class Draft(Struct):
    question: str
    readers: list[str]


_DRAFT = ButtonKind("household-draft", Draft, works_anywhere=True)


class Together(SharedView):
    """Its rows are the questions. A view is kept from the others until all have answered."""

    def __init__(self, rada: Context) -> None:
        super().__init__(rada, QUESTIONS)
        self.title = phrase("Deciding together")
        self.draft_button = _DRAFT.handled_by(self._on_draft)

    def ask_household(
        self, context: ToolContext, question: str, people: tuple[str, ...] = ()
    ) -> Action:
        """Put a decision to the household: each gives a view, and all get one summary. For a plain
        question or message, use share_with_household.
        """
        require_reader(context)
        readers = self.common.find(people)
        question = as_text(one_line(question))
        if problem := self._why_not(question):
            raise ToolError(problem)
        row = self.common.new_row(context, question, readers, QUESTION)

        def run() -> str:
            self._put_question(row)
            return "Asked. Rada now asks everybody for their view, the person too."

        summary = tr("put this question to {names}", names=self.common.names(readers))
        effects = Effects(Level.WRITE, asks_because=ONLY_BY_TAP())
        return Action(
            effects,
            summary,
            run,
            block(question),
            is_internal=True,
            sends=question,
            subject=bound(row),
        )

    def give_view(self, context: ToolContext, view: str, question: str = "") -> Action:
        """Send the person's view on the household's question, in the first person. question: its
        words, if several are open.
        """
        require_reader(context)
        waiting = [one for one in self.listed() if not self.is_closed(one)]
        found = named_by(question, waiting, lambda one: one.text) if waiting[1:] else waiting
        if context.pins:
            found = [one for one in waiting if one.id == context.pins]
            if not found:
                raise ToolError("That question has been summed up or withdrawn since.")
        if len(found) != 1:
            raise ToolError("`question` must fit one that is open. read_household lists them.")
        (asked,) = found
        view = as_text(view)
        if not 0 < len(view) <= _LONGEST_VIEW:
            raise ToolError(f"`view` takes 1 to {_LONGEST_VIEW:,} characters.")
        row = self._answer(asked, view, VIEW, context.conversation.id)

        def run() -> str:
            self.book.put(row)
            self.refresh(asked.file, asked.id)
            return "Given. The others see it only in Rada's summary, once they have answered."

        summary = tr("give {names} this view of yours", names=self.common.names(readers_of(row)))
        effects = Effects(Level.WRITE, asks_because=ONLY_BY_TAP())
        return Action(
            effects,
            summary,
            run,
            block(view),
            is_internal=True,
            pins=asked.id,
            sends=view,
            subject=bound(row),
        )

    def on_command(self, call: Call) -> None:
        question = as_text(one_line(call.text))
        others = self.common.others
        problem = self._why_not(question) if others else NOBODY_ELSE()
        if problem:
            self.messenger.say(call.chat, problem)
            return
        heading = tr("Shall I put this question to {names}?", names=self.common.names(others))
        message = Outgoing(SPEAKER(), f"{heading}\n{block(question)}")
        labels = {"ask": tr("Ask them"), "drop": tr("🗑 Drop")}
        self.messenger.offer(call.chat, message, _DRAFT, Draft(question, others), labels)

    def visible(self) -> list[Row]:
        return [one for one in super().visible() if QUESTION in one.marks]

    def listed(self) -> list[Row]:
        return [one for one in self.visible() if not self.rows_of(one, SUMMARY) and one.is_open]

    def own(self) -> list[Row]:
        rows = filter(self.common.is_mine, super().visible())
        return [one for one in rows if {QUESTION, VIEW}.intersection(one.marks)]

    def rows_of(self, question: Row, *kinds: str) -> list[Row]:
        rows = self.book.in_file(question.file)
        return [one for one in rows if set(kinds).intersection(one.marks)]

    def people_of(self, question: Row) -> list[str]:
        members = self.rada.home.household.roster.members
        return [key for key in (author_of(question), *readers_of(question)) if key in members]

    def missing(self, question: Row) -> list[str]:
        answered = set(map(author_of, self.rows_of(question, VIEW, ABSTAINS)))
        return [key for key in self.people_of(question) if key not in answered]

    def is_closed(self, question: Row) -> bool:
        is_answered = _CLOSED in question.marks or not self.missing(question)
        return is_answered and bool(self.rows_of(question, VIEW))

    def awaiting_me(self) -> list[Row]:
        waiting = (one for one in self.listed() if not self.is_closed(one))
        return [one for one in waiting if self.common.me in self.missing(one)]

    def item(self, record: Row) -> Item:
        return Item(plain(self.attributed(record)), note=self._state(record))

    def actions(self, record: Row, mode: str) -> dict[str, str]:
        verbs = {}
        if record in self.awaiting_me():
            verbs = {"give": tr("Give my view"), "abstain": tr("Leave it to them")}
        if self.common.is_mine(record):
            may_close = not verbs or self.missing(record) == [self.common.me]
            if may_close and self.rows_of(record, VIEW) and not self.is_closed(record):
                verbs["close"] = tr("Sum up now")
            verbs[WITHDRAW] = WITHDRAW_LABEL()
        return verbs

    def perform(self, deed: Deed[Row]) -> str:
        question = deed.record
        if deed.verb == WITHDRAW:
            return self.withdraw(question)
        if deed.verb == "give":
            self.rada.menus.questions.expect(deed.chat, GIVING, question.id)
            return tr("Write what you think. Only your own advisors read it.")
        if deed.verb == "abstain":
            self.book.put(self._answer(question, "–", ABSTAINS))
        else:
            question = with_marks(question, _CLOSED)
            self.book.put(question)
        return self.standing(question)

    def standing(self, record: Row) -> str:
        return plain(self._state(record))

    def plan(self) -> Iterator[Due]:
        chat = self.rada.channels.main_chat()
        for row in self.awaiting_me():
            text = f"{plain(self.attributed(row))}\n\n{_HOW()}"
            if chat:
                ask = partial(self.send, chat, row, text, "asked", not self.common.is_mine(row))
                yield Due(self.rada.clock.now(), ask, {tag_of(row): "asked"})
                yield from self._without_me(chat, row)

    def _without_me(self, chat: str, question: Row) -> Iterator[Due]:
        """Whoever asks may only want an answer, and must not keep it from themselves."""
        views = [one.text for one in self.rows_of(question, VIEW)]
        is_last = views and self.missing(question) == [self.common.me]
        if not (is_last and self.common.is_mine(question)):
            return
        now = self.rada.clock.now()
        key = f"{tag_of(question)} {id_for(*views)}"
        if told := self.rada.scheduler.last(TIMER, key):
            close = partial(self._close, question)
            yield Due(datetime.fromisoformat(told) + _ASKER_HAS, close)
        else:
            text = f"{plain(question.text)}\n\n{_ONLY_YOURS()}"
            yield Due(now, partial(self.send, chat, question, text, "asked", True), {key: str(now)})

    def _close(self, question: Row) -> None:
        self.book.put(with_marks(question, _CLOSED))

    def is_reply(self, batch: Sequence[Received], key: str) -> bool:
        waiting = {one.id for one in self.awaiting_me()}
        return any(target.id in waiting for target in self.shown_in(key))

    def on_reply(self, batch: Sequence[Received], key: str) -> int | None:
        return self.on_view(batch, self.shown_in(key)[0].id)

    def on_view(self, batch: Sequence[Received], name: str) -> int | None:
        """It is an ordinary turn, with the question in view."""
        personas = self.rada.personas
        message = batch[0].message
        persona = personas.chosen(message.chat, message.sent_at)
        if not may_read(personas.get(persona)):
            persona = self.rada.home.default_persona()
        personas.choose(message.chat, persona)
        asked = [self.common.told(one, one.text) for one in self.visible() if one.id == name]
        notes = [ForWhoeverAnswers(TEXTS["giving"].format(question=one)) for one in asked]
        # The note has the question with its tag, and a quote would be a copy without one.
        own = [replace(one, message=replace(one.message, quoted="", details=())) for one in batch]
        return self.rada.opener.for_messages(own, Arrival(False, notes=notes, is_untrusted=True))

    def open_things(self, event: OpenWanted) -> Iterator[OpenThing]:
        for row in () if event.only_deadlines else self.awaiting_me():
            yield OpenThing(
                key=f"question:{row.id}",
                text=plain(self.attributed(row)),
                sign="👥",
                choices=self.choices(row),
                is_untrusted=True,
                stand_in="a question of the household, which read_household has",
            )

    def for_model(self) -> Iterator[str]:
        told = self.common.told
        for question in self.visible()[-10:]:
            summaries = self.rows_of(question, SUMMARY)
            missing = ", ".join(map(self.common.name_of, self.missing(question)))
            state = "summed up" if summaries else f"open, waiting for {missing or 'its summary'}"
            yield f"Question, {state}: {told(question, question.text)}"
            for view in self.rows_of(question, VIEW):
                if summaries or self.common.is_mine(view):
                    yield f"A view on it: {told(view, view.text)}"

    def is_settled(self, row: Row) -> bool:
        return bool(self.rows_of(row, SUMMARY))

    def take_away(self, row: Row) -> None:
        """A summary retells each view, so it goes with any of them, in this home too."""
        rows = self.book.in_file(row.file)
        going = [one for one in rows if QUESTION in row.marks or SUMMARY in one.marks or one == row]
        self.common.retract([tag_of(one) for one in going], also_here=True)
        if QUESTION in row.marks:
            (self.common.home.household.root / row.file).unlink(missing_ok=True)
            return
        for question in (one for one in rows if QUESTION in one.marks and len(going) > 1):
            self.book.put(replace(question, status="done"))
        for one in going:
            self.book.remove(one)

    def _on_draft(self, press: Press[Draft]) -> None:
        if press.verb != "ask":
            self.messenger.close(press, tr("🗑 Dropped."))
            return
        marks = (QUESTION, *addressed_to(press.value.readers))
        name = id_for(self.common.me, press.id)
        self._put_question(
            Row(id=name, origin=Origin(self.common.me), text=press.value.question, marks=marks)
        )
        self.messenger.close(press, tr("Asked."))

    def _put_question(self, row: Row) -> None:
        day = self.rada.clock.now().date()
        self.book.put(replace(row, file=f"household/questions/{day}-{row.id}.md"))

    def _answer(self, question: Row, text: str, kind: str, conversation: str = "") -> Row:
        """A second view of the same person takes the place of the first."""
        me = self.common.me
        others = addressed_to(key for key in self.people_of(question) if key != me)
        return Row(
            id=id_for(question.id, me),
            origin=Origin(me, False, conversation),
            file=question.file,
            text=text,
            marks=(kind, f"{LANGUAGE} {self.rada.home.settings.language}", *others),
        )

    def _why_not(self, question: str) -> str:
        if not 0 < len(question) <= _LONGEST_QUESTION:
            return tr(
                "Write a question of up to {count} characters, as in: /together Sea or mountains?",
                count=_LONGEST_QUESTION,
            )
        if sum(map(self.common.is_mine, self.listed())) >= _MOST_OPEN:
            return tr("Several questions of yours are still open. Close one in /household.")
        return ""

    def _state(self, question: Row) -> str:
        if self.is_closed(question):
            return tr("All have had their say.")
        missing = list(map(self.common.name_of, self.missing(question)))
        if missing:
            return tr("waits for {name}", name=listed(missing))
        return tr("Nobody has given a view.")
