"""What the person can do to a decision: choose, wait, and say how it turned out."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta

from msgspec import Struct, structs

from bot.core import time_words, times
from bot.core.acts import is_same_act
from bot.core.events import ActPlanned, OpenWanted, Promised
from bot.core.journal import Journal
from bot.core.messenger import Messenger
from bot.core.open_things import OpenThing
from bot.core.pages import Field, Item
from bot.core.questions import Questions
from bot.core.received import Received, own_words
from bot.core.records.book import Book, Change
from bot.core.records.record import Origin, id_for
from bot.core.records.rows import Row, as_text
from bot.core.records.view import ANSWERED, Deed, Mistake, View
from bot.core.registry import Registry
from bot.core.screens import Screen
from bot.core.sections import Line
from bot.core.times import MORNING
from bot.features.council.records import DROPPED, UNDECIDED, Decision
from bot.features.reminders.book import Reminders, scheduled
from bot.support.languages import phrase, tr
from bot.support.markup import plain
from channels.base import ChatId, Incoming
from state import logs, payloads
from state.pages import one_line

TITLE = phrase("🏛 Council")
USUAL_WAIT = timedelta(days=30)
RATINGS = {"well": phrase("👍 Well"), "mixed": phrase("😐 Mixed"), "badly": phrase("👎 Badly")}
WHAT_ELSE = "decision-other"
_OTHER = phrase("Something else")
_WHAT = phrase("What did you choose?")
_LONGEST_CHOICE = 300
_STALE = timedelta(days=21)
"""A choice that is made so long after its step's day only puts the record right."""


class About(Struct, omit_defaults=True):
    """Says why a decision is shown. Its text form is the view's mode."""

    asked_at: float = 0
    """When Rada asked how it turned out. 0 on the council's own message."""
    is_changing: bool = False
    words: str = ""
    """What was just taken for the answer."""
    replaced: str = ""
    sender: str = ""

    @property
    def mode(self) -> str:
        return payloads.dump(self)


def about_of(mode: str) -> About:
    return About() if mode == ANSWERED else payloads.load(mode, About)


def reminder_id(decision: Decision) -> str:
    """A decision has one reminder at most, whichever device has made the choice."""
    return id_for("decision", decision.id)


def _is_a_step(reminder: Row) -> bool:
    return reminder.id == id_for("decision", reminder.origin.conversation)


class DecisionView(View[Decision]):
    takes_replies = True
    edits_have_undo = False

    def __init__(
        self,
        book: Book[Decision],
        messenger: Messenger,
        journal: Journal,
        reminders: Reminders,
        registry: Registry,
        questions: Questions,
    ) -> None:
        super().__init__(book, messenger)
        self.reminders = reminders
        self._registry = registry
        self._awaiting = questions
        self._journal = journal
        self._clock = messenger.clock
        self.title = phrase("Decisions")

    def listed(self) -> list[Decision]:
        return [one for one in self.book.all() if one.is_open]

    def item(self, record: Decision) -> Item:
        line = tr(
            "{question} – {choice}; to look at on {day}",
            question=plain(record.question[:150]),
            choice=plain(record.choice) if record.is_chosen else tr("Not decided yet").lower(),
            day=self._date(record.look_again),
        )
        return Item(line)

    def open_things(self, event: OpenWanted) -> Iterator[OpenThing]:
        """A decision is open from its day to look again. Its first step is a reminder."""
        for one in () if event.only_deadlines else self.listed():
            if one.look_again and one.look_again <= self._clock.now().date():
                choice = f" ({plain(one.choice[:80])})" if one.is_chosen else ""
                yield OpenThing(
                    key=f"decision:{one.id}",
                    text=plain(one.question[:150]) + choice,
                    sign="🏛",
                    owner=one.origin.owner,
                    day=one.look_again,
                    choices=self.choices(one, About(asked_at=1).mode),
                    is_routine=True,
                    is_untrusted=True,
                )

    def give_way(self, event: Promised) -> list[Change]:
        """The person's own promise takes the place of a step's reminder."""
        book = self.reminders.book
        steps = (one for one in book.seen_by(event.persona) if _is_a_step(one))
        same = [one for one in steps if one.is_open and is_same_act(one.text, event.text)]
        return [change for one in same for change in book.remove(one)]

    def stamp(self, record: Decision) -> Line:
        """The advice may rest on an attachment."""
        return replace(super().stamp(record), is_untrusted=True)

    def tags_of(self, record: Decision) -> Sequence[str]:
        return record.tags

    def version(self, record: Decision) -> str:
        return id_for(record.options, record.choice, record.outcome, record.look_again)

    def mode_after(self, mode: str) -> str:
        return mode if mode == ANSWERED else structs.replace(about_of(mode), is_changing=False).mode

    def actions(self, record: Decision, mode: str) -> dict[str, str]:
        about = about_of(mode)
        labels = self._questions(record, about) if record.is_open else {}
        if record.is_open and not about.asked_at and self._reminder(record):
            labels["unset"] = tr("🔕 No reminder")
        if about.words:
            labels["pass"] = tr("That was about something else")
        return labels

    def perform(self, deed: Deed[Decision]) -> str:
        about = about_of(deed.mode)
        verb, _, number = deed.verb.partition("-")
        if verb == "pick":
            return self._choose(deed, int(number), about)
        if verb == "wait":
            return self._wait(deed, about)
        if verb == "pass":
            return self._pass_on(deed, about)
        if verb == "change":
            deed.mode = About(is_changing=True).mode
        self._remind(deed, None)
        if verb in ("change", "unset"):
            return self.standing(deed.record)
        return self._rate(deed)

    def standing(self, record: Decision) -> str:
        if record.outcome in RATINGS:
            return tr("{outcome}. Reply to this to say more.", outcome=RATINGS[record.outcome]())
        if record.outcome:
            return tr("🗑 Dropped.")
        reminder = self._reminder(record)
        moment = reminder and self.reminders.moment(reminder)
        if not (reminder and moment):
            return self.next_question(record)
        when = time_words.moment(moment, self._clock.now().date())
        step = tr("⏰ {when}: {text}", when=when, text=plain(reminder.text))
        return f"{self.next_question(record)}\n{step}"

    def fields(self, record: Decision) -> list[Field]:
        options = [(str(number), one) for number, one in enumerate(record.options, start=1)]
        options = [("", tr("Not decided yet")), *options, ("0", _OTHER())]
        chosen = str(record.chosen or 0) if record.is_chosen else ""
        own = record.choice if chosen == "0" and record.choice != _OTHER() else ""
        outcomes = [("", tr("Too early to say")), *((v, label()) for v, label in RATINGS.items())]
        outcomes.append((DROPPED, tr("🗑 Dropped.").rstrip(".")))
        fields = [
            Field(tr("Your choice"), chosen, options=options),
            Field(tr("If something else, what?"), own),
            Field(tr("How it turned out"), record.outcome, options=outcomes),
            Field(tr("In your words"), record.account, "lines"),
        ]
        return [replace(one, is_optional=True) for one in fields]

    def edited(self, record: Decision, values: Sequence[str]) -> Decision:
        chosen, own, outcome, account = map(one_line, values)
        old_chosen, old_own = (one.value for one in self.fields(record)[:2])
        choice = record.choice
        if own and (own != old_own or chosen == "0"):
            choice = own
        elif chosen == "0" and (old_chosen != "0" or old_own):
            raise Mistake(_WHAT(), 1)
        elif chosen != old_chosen:
            choice = dict(self.fields(record)[0].options).get(chosen, "") if chosen else UNDECIDED
        return replace(record, choice=choice, outcome=outcome, account=account)

    def put_edit(self, chat: str, old: Decision, new: Decision) -> None:
        self.book.put(new)
        deed = Deed(chat, old, "", ANSWERED)
        if new.choice != old.choice:
            self._tell_choice(chat, new)
        if new.outcome != old.outcome:
            self._tell_outcome(chat, new)
        if (new.choice, new.outcome) != (old.choice, old.outcome):
            is_ahead = new.is_open and new.look_again and new.look_again > self._clock.now().date()
            self._remind(deed, new.chosen if is_ahead else None)

    async def on_page(
        self, chat: str, file: str, name: str, version: str, mode: str, verb: str, *values: str
    ) -> Screen:
        """There, Something else asks first."""
        step = (file, name, version, mode, verb)
        record = self.find(file, name)
        if verb != "pick-0" or record is None or self.version(record) != version:
            return await super().on_page(chat, *step, *values)
        if not one_line("".join(values)):
            return Screen(_WHAT(), asks=(self.kind.name, *step))
        with self.messenger.store.db.transaction():
            return Screen(self._name_choice(chat, record, values[0]))

    def is_choice(self, batch: Sequence[Received], name: str) -> bool:
        words = own_words(batch)
        record = self.book.find(name)
        is_short = 0 < len(words) <= _LONGEST_CHOICE and not words.endswith("?")
        return is_short and record is not None and record.choice == _OTHER()

    def on_choice(self, batch: Sequence[Received], name: str) -> None:
        """Takes the answer to the question that follows Something else."""
        chat = batch[0].message.chat
        if record := self.book.find(name):
            self.messenger.say(chat, self._name_choice(chat, record, own_words(batch)), quiet=True)

    def _name_choice(self, chat: str, old: Decision, words: str) -> str:
        new = replace(old, choice=one_line(words))
        self.put_edit(chat, old, new)
        return self.standing(new)

    def _tell_choice(self, chat: str, new: Decision) -> None:
        choice = new.choice if new.is_chosen else tr("Not decided yet")
        question = new.told_question[:150]
        text = tr("Decided on “{question}”: {choice}", question=question, choice=choice)
        self._journal.add(chat, "", text, new.id)

    def _tell_outcome(self, chat: str, new: Decision) -> None:
        outcome = RATINGS[new.outcome]() if new.outcome in RATINGS else tr("Too early to say")
        if new.outcome != DROPPED:
            question = new.told_question
            text = tr("How “{question}” turned out: {outcome}", question=question, outcome=outcome)
            self._journal.add(chat, "", f"{text}. {new.account}".strip(), new.id)

    def next_question(self, decision: Decision) -> str:
        choice = plain(decision.choice.rstrip("."))
        day = decision.look_again
        if not decision.is_chosen:
            return tr("I will ask again on {day}.", day=self._date(day))
        if day is None or day <= self._clock.now().date():
            return tr("You chose: {choice}. How did it turn out?", choice=choice)
        return tr(
            "You chose: {choice}. I will ask on {day} how it turned out.",
            choice=choice,
            day=self._date(day),
        )

    def _date(self, day: date | None) -> str:
        return time_words.date_of(day, self._clock.now().date()) if day else tr("no date")

    def _questions(self, decision: Decision, about: About) -> dict[str, str]:
        if decision.is_chosen and about.asked_at:
            ratings = {verb: label() for verb, label in RATINGS.items()}
            return ratings | {"wait": tr("Too early to say")}
        if decision.is_chosen and not about.is_changing:
            return {"change": tr("Change my choice")}
        options = enumerate(decision.options, start=1)
        labels = {f"pick-{number}": f"👉 {one[:40]}" for number, one in options}
        labels |= {"pick-0": _OTHER(), "wait": tr("Not decided yet")}
        return labels | ({DROPPED: tr("🗑 Drop")} if about.asked_at else {})

    def _choose(self, deed: Deed[Decision], number: int, about: About) -> str:
        old = deed.record
        new = replace(old, choice=(_OTHER(), *old.options)[number])
        if new != old:
            self.book.put(new)
            self._tell_choice(deed.chat, new)
        # At the review, the day for a first step is long past.
        is_review = about.asked_at and old.look_again and old.look_again <= self._clock.now().date()
        self._remind(deed, number if number and not is_review else None)
        if not number:
            self._awaiting.expect(deed.chat, WHAT_ELSE, new.id)
            self.messenger.say(deed.chat, _WHAT())
        return self.standing(new)

    def _wait(self, deed: Deed[Decision], about: About) -> str:
        new = deed.record
        if about.asked_at or new.look_again is None:
            today = self._clock.now().date()
            new = replace(new, look_again=max(today + USUAL_WAIT, new.look_again or today))
        if not (about.asked_at and new.is_chosen):
            new = replace(new, choice=UNDECIDED)
        self.book.put(new)
        if not about.asked_at:
            self._remind(deed, 0)
            return self.standing(new)
        deed.mode = ANSWERED
        return tr("I will ask again on {day}.", day=self._date(new.look_again))

    def _rate(self, deed: Deed[Decision]) -> str:
        new = replace(deed.record, outcome=deed.verb)
        self.book.put(new)
        self._tell_outcome(deed.chat, new)
        return self.standing(new)

    def _pass_on(self, deed: Deed[Decision], about: About) -> str:
        """Sends the words on as if the person had written them to their advisor."""
        self.book.put(replace(deed.record, account=about.replaced))
        deed.mode = ANSWERED
        key = f"decision:{id_for(deed.record.id, about.mode)}"
        message = Incoming(key, ChatId(deed.chat), about.sender, self._clock.time(), about.words)
        self.messenger.enqueue(key, message)
        return tr("Taken out of the record, and passed to your advisor.")

    def _reminder(self, decision: Decision) -> Row | None:
        reminder = self.reminders.book.find(reminder_id(decision))
        return reminder if reminder and reminder.is_open else None

    def _remind(self, deed: Deed[Decision], step: int | None) -> None:
        """Sets a reminder of that step, in the place of an earlier one."""
        decision = deed.record
        if old := self._reminder(decision):
            self.reminders.book.remove(old)
        text = "" if step is None else as_text("".join(decision.steps[step : step + 1]))
        if not (text and decision.step_day) or any(self._registry.emit(ActPlanned(text))):
            return
        home = self.messenger.home
        now = self._clock.now()
        if now.date() - decision.step_day > _STALE:
            return
        morning = datetime.combine(decision.step_day, MORNING, now.tzinfo)
        due = max(morning, now.replace(second=0) + timedelta(hours=1))
        # Reminders pass the quiet hours, but the person did not choose this one's time.
        quiet = home.settings.quiet_hours
        if quiet and due in quiet:
            due += timedelta(minutes=(quiet.end - due.hour * 60 - due.minute) % 1440)
        is_private = logs.head_at(home.root, decision.id).mark == logs.PRIVATE
        members = [one.persona for one in decision.positions if is_private]
        origin = Origin(next(iter(members), home.default_persona()), is_private, decision.id)
        reminder = Row(id=reminder_id(decision), origin=origin, text=text)
        self.reminders.add(scheduled(reminder, times.When(due)), deed.chat)
