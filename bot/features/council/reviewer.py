"""Records what the person chose, asks on its date how it turned out, and lists the decisions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta

from msgspec import Struct

from bot.core.buttons import ButtonKind, Press
from bot.core.feature import Call
from bot.core.journal import Journal
from bot.core.messenger import Messenger
from bot.core.received import Received, own_words
from bot.core.screens import Screen
from bot.core.sections import Line, Section
from bot.core.times import day_in_words
from bot.core.topics import Topics
from bot.features.council.decisions import ENOUGH, Decisions, Score, scores
from bot.features.council.records import (
    ACCOUNT,
    CHOICE,
    DROPPED,
    LOOK_AGAIN,
    OUTCOME,
    UNDECIDED,
    Decision,
    Position,
)
from bot.home.home import Home
from bot.support.languages import local_date, phrase, tr
from bot.support.markup import plain
from channels.base import Button, Incoming, Outgoing
from state.notes import Note

TITLE, OTHER = phrase("🏛 Council"), phrase("Something else")
USUAL_WAIT = timedelta(days=30)
RATINGS = {"well": phrase("👍 Well"), "mixed": phrase("😐 Mixed"), "badly": phrase("👎 Badly")}
_MORNING, _ANSWER_WITHIN = time(9), 86400
_ASKED = Note("decision-asked", str)


class About(Struct):
    decision: str
    asked_at: float = 0
    """When Rada asked how it turned out. 0 on the council's own message."""
    words: str = ""
    """What was just taken for the answer."""
    replaced: str = ""
    steps: list[str] = []
    """The chair's next step while nothing is decided, and then that of each option."""
    step_day: date | None = None
    reminder: int = 0
    """The one that the last tap has set."""
    folders: tuple[str, ...] = ()
    """Those that the advisors ask to read."""


DECISION, OPEN = ButtonKind("decision", About), ButtonKind("decide", str)


@dataclass(frozen=True)
class Reviewer:
    home: Home
    messenger: Messenger
    topics: Topics
    journal: Journal
    decisions: Decisions

    def send(self, chat: str, message: Outgoing, decision: Decision, about: About) -> None:
        """Its own buttons stay above those of the decision."""
        key = self.messenger.keep(chat, DECISION, about, on=message)
        buttons = (*message.buttons, *_buttons(decision, about, key))
        self.messenger.send(chat, replace(message, buttons=buttons), tag=key)

    def ask_due(self) -> None:
        chat = self.topics.channels.main_chat()
        now = self.messenger.clock.now()
        store = self.topics.store
        if (
            not (chat and self.home.is_server)
            or now.time() < _MORNING
            or self.messenger.would_disturb(chat)
        ):
            return
        for one in self.decisions.all():
            is_due = one.is_open and one.look_again and one.look_again <= now.date()
            if (
                is_due
                and store.notes.get(_ASKED, one.id) != str(one.look_again)
                and self._may_ask(one)
            ):
                with store.db.transaction():
                    if store.notes.set(_ASKED, str(one.look_again), one.id):
                        self._ask(chat, one)

    def on_press(self, press: Press[About]) -> None:
        about, (verb, _, number) = press.value, press.verb.partition("-")
        if (decision := self.decisions.find(about.decision)) is None or press.message is None:
            self.messenger.close(press, tr("That decision's file is gone."))
            return
        options = {str(n): one for n, one in enumerate((OTHER(), *decision.options))}
        if verb == "pick" and number in options:
            outcome = self._choose(press.chat, decision, options[number])
            outcome += self._remind(press, int(number) or None)
        elif verb == "wait":
            outcome = self._wait(decision, about) + self._remind(press, 0)
        elif verb in ("change", "unset"):
            outcome = self._standing(decision) + self._remind(press, None)
        elif verb in (*RATINGS, DROPPED):
            outcome = self._rate(press.chat, decision, verb)
        elif verb == "pass" and about.words:
            self._pass_on(press, decision)
            return
        else:
            return
        decision = self.decisions.find(decision.id) or decision
        buttons = _buttons(decision, about, press.id, is_changing=verb == "change")
        kept = () if about.asked_at and verb == "wait" else (*press.message.buttons, *buttons)
        self.messenger.show_outcome(press.chat, press.id, press.message, outcome, kept)

    async def decide(self, chat: str, name: str, verb: str, choice: str = "") -> Screen:
        """From the page."""
        if (decision := self.decisions.find(name)) is None:
            return Screen(tr("That decision's file is gone."))
        with self.topics.store.db.transaction():
            if verb == "pick":
                return Screen(self._choose(chat, decision, choice))
            self._rate(chat, decision, verb)
        return Screen(tr("✅ Saved."))

    def on_open(self, press: Press[str]) -> None:
        if decision := self.decisions.find(press.value):
            self._ask(press.chat, decision)

    def is_account(self, batch: Sequence[Received], about: About) -> bool:
        message, words = batch[0].message, own_words(batch)
        is_prompt = message.sent_at - about.asked_at < _ANSWER_WITHIN and not about.words
        is_meant = message.reply_to or (is_prompt and not words.endswith("?"))
        return bool(words and is_meant and self.decisions.find(about.decision))

    def take_account(self, batch: Sequence[Received], about: About) -> None:
        chat, words = batch[0].message.chat, own_words(batch)
        if decision := self.decisions.find(about.decision):
            self.decisions.set(decision.id, ACCOUNT, f"{decision.account} {words[:1000]}")
            text = tr("Noted as the outcome of: {question}", question=plain(decision.question))
            kept = About(decision.id, about.asked_at, words, decision.account)
            self.send(chat, Outgoing(TITLE(), text, quiet=True), decision, kept)

    def show(self, call: Call) -> None:
        everything = self.decisions.all()
        waiting = list(enumerate([one for one in everything if one.is_open][-20:], start=1))
        lines = [f"{number}. {_line(one)}" for number, one in waiting]
        lines = lines or [tr("There are no open decisions. /council takes a question.")]
        if records := scores(everything):
            lines.append(f"\n**{tr('How well each advisor foresaw the outcome')}**")
        lines += [
            f"- {self.home.title(name)}: {in_words(score)}" for name, score in records.items()
        ]
        buttons = [
            OPEN.button(tr("Update {number}", number=n), one.id)
            for n, one in waiting
            if len(one.id) < 40
        ]
        self.messenger.say(call.chat, "\n".join(lines), buttons=buttons)

    def week(self, since: datetime) -> Section:
        until = self.messenger.clock.now().date() + timedelta(days=7)
        due = (
            one
            for one in self.decisions.all()
            if one.is_open
            and one.look_again
            and (since.date() < one.look_again <= until or one.id > f"{since:%Y-%m-%dT%H-%M}")
        )
        return Section(tr("Decisions"), [Line(_line(one)) for one in due])

    def _may_ask(self, decision: Decision) -> bool:
        """A home whose advisors do not follow up is asked only after a tap on the choice."""
        names = filter(self.home.has_persona, (one.persona for one in decision.positions))
        return bool(decision.choice) or any(
            self.home.persona(n).boundaries.grants("promise") for n in names
        )

    def _ask(self, chat: str, decision: Decision) -> None:
        lines = [
            tr(
                "On {day} you asked: “{question}”",
                day=local_date(decision.id),
                question=plain(decision.question),
            )
        ]
        if decision.is_chosen:
            lines.append(self._standing(replace(decision, look_again=None)))
        else:
            lines.append(tr("What did you choose, and how did it turn out?"))
        about = About(decision.id, self.messenger.clock.time())
        self.send(chat, Outgoing(TITLE(), "\n\n".join(lines)), decision, about)

    def _choose(self, chat: str, decision: Decision, choice: str) -> str:
        if choice != decision.choice:
            self.decisions.set(decision.id, CHOICE, choice)
            text = tr(
                "Decided on “{question}”: {choice}", question=decision.question[:150], choice=choice
            )
            self.journal.add(chat, "", text, decision.id)
        return self._standing(replace(decision, choice=choice))

    def _standing(self, decision: Decision) -> str:
        choice, day = plain(decision.choice.rstrip(".")), decision.look_again
        if not decision.is_chosen:
            return tr("I will ask again on {day}.", day=day)
        if day and day > self.messenger.clock.now().date():
            return tr(
                "You chose: {choice}. I will ask on {day} how it turned out.",
                choice=choice,
                day=day,
            )
        return tr("You chose: {choice}. How did it turn out?", choice=choice)

    def _remind(self, press: Press[About], step: int | None) -> str:
        """Of that step, in the place of an earlier one. Gives a line for the message."""
        about, reminders, line = press.value, self.topics.store.reminders, ""
        reminders.remove(about.reminder)
        about.reminder, text = 0, "" if step is None else "".join(about.steps[step : step + 1])
        if text and about.step_day:
            now = self.messenger.clock.now()
            morning = datetime.combine(about.step_day, _MORNING, now.tzinfo)
            due = max(morning, now + timedelta(hours=1))
            # Reminders pass the quiet hours, but the person did not choose this one's time.
            if (quiet := self.home.settings.quiet_hours) and due in quiet:
                due += timedelta(minutes=(quiet.end - due.hour * 60 - due.minute) % 1440)
            about.reminder = reminders.add(
                press.chat, self.home.default_persona(), text, due.timestamp()
            )
            when = f"{day_in_words(due)} {due:%H:%M}"
            line = "\n" + tr("⏰ {when}: {text}", when=when, text=plain(text))
        self.messenger.update(press, about)
        return line

    def _wait(self, decision: Decision, about: About) -> str:
        day = decision.look_again
        if about.asked_at or day is None:
            self.decisions.set(
                decision.id, LOOK_AGAIN, day := self.messenger.clock.now().date() + USUAL_WAIT
            )
        if not (about.asked_at and decision.is_chosen):
            self.decisions.set(decision.id, CHOICE, UNDECIDED)
        return tr("I will ask again on {day}.", day=day)

    def _rate(self, chat: str, decision: Decision, verb: str) -> str:
        self.decisions.set(decision.id, OUTCOME, verb)
        if verb == DROPPED:
            return tr("🗑 Dropped.")
        if verb != decision.outcome:
            text = tr(
                "How “{question}” turned out: {outcome}",
                question=decision.question,
                outcome=RATINGS[verb](),
            )
            self.journal.add(chat, "", f"{text}. {decision.account}".strip(), decision.id)
        return tr("{outcome}. Reply to this to say more.", outcome=RATINGS[verb]())

    def _pass_on(self, press: Press[About], decision: Decision) -> None:
        """As if the person had written it to their advisor."""
        self.decisions.set(decision.id, ACCOUNT, press.value.replaced)
        self.messenger.close(press, tr("Taken out of the record, and passed to your advisor."))
        key, now = f"decision:{press.id}", self.messenger.clock.time()
        self.messenger.enqueue(
            key, Incoming(key, press.chat, press.tap.sender, now, press.value.words)
        )


def _buttons(
    decision: Decision, about: About, key: str, is_changing: bool = False
) -> tuple[Button, ...]:
    labels = {}
    if decision.is_chosen and not (about.asked_at or is_changing):
        labels = {"change": tr("Change my choice")}
    elif not (about.asked_at and decision.is_chosen):
        labels = {f"pick-{n}": f"👉 {one[:40]}" for n, one in enumerate(decision.options, start=1)}
        labels |= {"pick-0": OTHER(), "wait": tr("Not decided yet")}
        labels |= {DROPPED: tr("🗑 Drop")} if about.asked_at else {}
    elif decision.is_open:
        labels = {verb: label() for verb, label in RATINGS.items()} | {
            "wait": tr("Too early to say")
        }
    if about.reminder:
        labels["unset"] = tr("🔕 No reminder")
    if not decision.is_open:
        labels = {}
    labels |= {"pass": tr("That was about something else")} if about.words else {}
    return tuple(Button(label, f"{verb}:{key}") for verb, label in labels.items())


def forecast(position: Position) -> list[str]:
    """Its paragraph, if the advisor has made one."""
    if not position.expects or position.chance is None:
        return []
    what, chance = plain(position.expects), position.chance
    return [tr("**I expect:** {what} ({chance}% that it goes well)", what=what, chance=chance)]


def in_words(score: Score) -> str:
    text = tr("no score before {enough} outcomes", enough=ENOUGH)
    if score.brier is not None:
        text = tr("error {brier:.2f} (0 is perfect, and guessing gives 0.25)", brier=score.brier)
    return tr("outcomes: {count}, {score}", count=score.count, score=text)


def _line(decision: Decision) -> str:
    choice = plain(decision.choice) if decision.is_chosen else tr("Not decided yet").lower()
    day = decision.look_again or tr("no date")
    return tr(
        "{question} – {choice}; to look at on {day}",
        question=plain(decision.question[:150]),
        choice=choice,
        day=day,
    )
