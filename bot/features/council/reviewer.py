"""Asks on a decision's date how it turned out, takes the answer, and lists the decisions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial

from bot.core.buttons import ButtonKind, Press
from bot.core.channels import Channels
from bot.core.feature import Call
from bot.core.messenger import Messenger
from bot.core.received import Received, own_words
from bot.core.scheduler import Due
from bot.core.sections import Line, Section
from bot.core.time_words import date_of
from bot.core.times import MORNING
from bot.features.council.decisions import ENOUGH, Score, scores
from bot.features.council.records import Decision, Position
from bot.features.council.view import TITLE, About, DecisionView
from bot.home.home import Home
from bot.support.languages import tr
from bot.support.markup import plain
from channels.base import Outgoing

OPEN = ButtonKind("decide", str)
_ANSWER_WITHIN = 86400


@dataclass(eq=False, repr=False)
class Reviewer:
    home: Home
    messenger: Messenger
    channels: Channels
    view: DecisionView

    def plan(self) -> Iterator[Due]:
        now = self.messenger.clock.now()
        chat = self.channels.main_chat()
        for one in self.view.listed():
            if chat and one.look_again:
                # One that is overdue waits for the morning too.
                at = datetime.combine(max(one.look_again, now.date()), MORNING, now.tzinfo)
                once = {one.id: str(one.look_again)}
                yield Due(
                    at, partial(self._ask, chat, one), once, is_ready=partial(self._may_ask, one)
                )

    def on_open(self, press: Press[str]) -> None:
        if decision := self.view.book.find(press.value):
            self._ask(press.chat, decision)

    def is_account(self, batch: Sequence[Received], about: About) -> bool:
        message = batch[0].message
        words = own_words(batch)
        is_prompt = message.sent_at - about.asked_at < _ANSWER_WITHIN and not about.words
        return bool(words and (message.reply_to or (is_prompt and not words.endswith("?"))))

    def take_account(self, batch: Sequence[Received], old: Decision, about: About) -> None:
        message = batch[0].message
        words = own_words(batch)
        new = replace(old, account=" ".join(f"{old.account} {words[:1000]}".split()))
        self.view.book.put(new)
        text = tr("Noted as the outcome of: {question}", question=plain(new.question))
        noted = About(about.asked_at, words=words, replaced=old.account, sender=message.sender)
        self.view.offer(message.chat, Outgoing(TITLE(), text, quiet=True), [new], noted.mode)

    def show(self, call: Call) -> None:
        waiting = list(enumerate(self.view.listed()[-20:], start=1))
        lines = [f"{number}. {self.view.item(one).text}" for number, one in waiting]
        lines = lines or [tr("There are no open decisions. /council takes a question.")]
        if records := scores(self.view.book.all()):
            lines.append(f"\n**{tr('How well each advisor foresaw the outcome')}**")
        lines += [f"- {self.home.title(name)}: {in_words(one)}" for name, one in records.items()]
        buttons = [
            OPEN.button(tr("Update {number}", number=number), one.id)
            for number, one in waiting
            if len(one.id) < 40
        ]
        self.messenger.say(call.chat, "\n".join(lines), buttons=buttons)

    def week(self, since: datetime) -> Section:
        until = self.messenger.clock.now().date() + timedelta(days=7)
        lines = []
        for one in self.view.listed():
            is_new = one.id > f"{since:%Y-%m-%dT%H-%M}"
            if one.look_again and (is_new or since.date() < one.look_again <= until):
                text = self.view.item(one).text
                lines.append(Line(text, one.origin.owner, is_untrusted=bool(one.tags)))
        return Section(tr("Decisions"), lines)

    def _may_ask(self, decision: Decision) -> bool:
        """A home whose advisors do not follow up is asked only after a tap on the choice."""
        names = filter(self.home.has_persona, (one.persona for one in decision.positions))
        follows_up = (self.home.persona(name).boundaries.grants("promise") for name in names)
        return bool(decision.choice or decision.tags) or any(follows_up)

    def _ask(self, chat: str, decision: Decision) -> None:
        asked = tr(
            "On {day} you asked: “{question}”",
            day=date_of(decision.id, self.messenger.clock.now().date()),
            question=plain(decision.question),
        )
        asked = f"👥 {plain(decision.question)}" if decision.tags else asked
        question = tr("What did you choose, and how did it turn out?")
        if decision.is_chosen:
            question = self.view.next_question(replace(decision, look_again=None))
        message = Outgoing(TITLE(), f"{asked}\n\n{question}")
        self.view.offer(chat, message, [decision], About(self.messenger.clock.time()).mode)


def forecast(position: Position) -> list[str]:
    """Returns its paragraph, if the advisor has made one."""
    if not position.expects or position.chance is None:
        return []
    what = plain(position.expects)
    return [
        tr("**I expect:** {what} ({chance}% that it goes well)", what=what, chance=position.chance)
    ]


def in_words(score: Score) -> str:
    text = tr("no score before {enough} outcomes", enough=ENOUGH)
    if score.brier is not None:
        text = tr("error {brier:.2f} (0 is perfect, and guessing gives 0.25)", brier=score.brier)
    return tr("outcomes: {count}, {score}", count=score.count, score=text)
