"""Asks about each promise once, on its day. No model is called."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import partial

from bot.core.announcer import Announcer
from bot.core.open_things import LAST_CALL
from bot.core.records.rows import Row
from bot.core.records.task_view import CHARACTERS, when
from bot.core.records.view import MOST
from bot.core.scheduler import Due, Scheduler
from bot.core.topics import Topics
from bot.core.unanswered import ENOUGH
from bot.features.promises.book import PUT_OFF, Promises, question_key
from bot.features.promises.view import IGNORED, PromiseView, key_of
from bot.home.home import Home
from bot.memory.audience import SHARED, Audience, is_heard
from bot.support.languages import phrase
from bot.support.markup import plain
from channels.base import Outgoing
from state.stems import main_stems

ASKED = "promise-asked"
_HOW_DID_IT_GO = phrase("You said:\n{words}\n\nHow did it go?")
_SHALL_I_GO_ON = phrase(
    "I have asked twice about this, and heard nothing:\n{words}\n\nShall I keep asking? If you do "
    "not answer, I will leave it."
)


@dataclass(eq=False, repr=False)
class Follower:
    home: Home
    promises: Promises
    view: PromiseView
    scheduler: Scheduler
    topics: Topics
    announcer: Announcer

    def plan(self) -> Iterator[Due]:
        """A day's promises wait for the last of them, and so come as one message."""
        now = self.promises.clock.now()
        groups = defaultdict[str, list[tuple[datetime, Row]]](list)
        for one in self.promises.current():
            moment = self.promises.moment(one)
            # The person has ticked it by hand, or has typed a rule with no day.
            if one.rule and (one.status == "done" or (one.is_open and moment is None)):
                yield Due(now, partial(self._go_on, one))
            elif moment and moment.date() <= now.date() and self._is_unasked(one):
                groups[self._circle(one)].append((moment, one))
        quiet = self.home.settings.quiet_hours
        for group in groups.values():
            by_day = [at for at, _ in group if at <= now or not (quiet and at in quiet)]
            if by_day:
                due = [one for at, one in group if at <= max(by_day)][:MOST]
                once = {one.id: one.due for one in due}
                yield Due(max(by_day), partial(self._follow_up, due), once)

    def _is_unasked(self, promise: Row) -> bool:
        return promise.is_open and not self.scheduler.has_run(ASKED, promise.id, promise.due)

    def _go_on(self, promise: Row) -> None:
        if promise.is_open:
            self.promises.repeat(promise)
            self.promises.book.remove(promise)
        else:
            self.promises.pass_rule_on(promise)

    def _circle(self, promise: Row) -> str:
        """Names those that can share a message, since each of its advisors hears of them all."""
        origin = promise.origin
        is_shared = not origin.is_private and is_heard(self.home, origin.persona)
        return SHARED if is_shared else origin.persona

    def _follow_up(self, due: list[Row]) -> None:
        """A series that was ignored twice asks once whether to go on, and is silent after that."""
        counts = {one.id: self.promises.times_ignored(one) if one.rule else 0 for one in due}
        if usual := [one for one in due if counts[one.id] < ENOUGH]:
            self._ask(usual, _HOW_DID_IT_GO, "asked")
        if ignored := [one for one in due if counts[one.id] == ENOUGH]:
            self._ask(ignored, _SHALL_I_GO_ON, IGNORED)
        for one in due:
            if counts[one.id] > ENOUGH:
                self._go_on(one)

    def _ask(self, due: list[Row], question: Callable[..., str], mode: str) -> None:
        home = self.home
        main = self.topics.channels.main_chat()
        assert main, "the scheduler has waited for one"
        names = list(dict.fromkeys(filter(home.has_persona, (one.origin.persona for one in due))))
        speaker = names[0] if names else home.default_persona()
        quotes = [self._recalled(one) for one in due]
        if len(due) > 1:
            quotes = [f"{number}. {quote}" for number, quote in enumerate(quotes, start=1)]
        text = question(words="\n".join(quotes))
        chat = main if len(names) > 1 else self.topics.chat_for(main, speaker)
        message = Outgoing(home.title(speaker), text, quiet=all(map(self._has_rung, due)))
        key = self.view.offer(chat, message, due, mode, speaker)
        for name in names or [speaker]:
            audience = Audience(home, home.persona(name))
            own = (one for one in due if name in (one.origin.persona, speaker))
            if texts := [one.text for one in own if audience.may_find(one.origin.owner)]:
                asking = "whether to go on asking" if mode == IGNORED else "how a promise went"
                told = f"(asking {asking}) {'; '.join(texts)}"
                self.announcer.offered(chat, name, told, key)
        for one in due:
            self.promises.keep_only(one)
            if one.rule:  # An unanswered time does not hold up the next.
                self.promises.unanswered.ask(speaker, [question_key(one)])
                self.promises.pass_rule_on(one)

    def _recalled(self, promise: Row) -> str:
        """Puts it in their words, with its name if those say only "I'll send it to him"."""
        if PUT_OFF in promise.marks:
            promise = replace(promise, quote="")
        words = promise.quote or promise.text
        line = f"“{plain(words[:CHARACTERS])}”"
        stems = main_stems(promise.text)
        if 2 * len(stems - main_stems(words)) >= max(len(stems), 1):
            line += f" – {plain(promise.text[:CHARACTERS])}"
        today = self.promises.clock.now().date()
        if promise.day != today:
            line += f" ({when(promise, today)})"
        return line

    def _has_rung(self, promise: Row) -> bool:
        """A deadline with no time of its own has rung on the morning of its last working day."""
        called = self.topics.store.notes.get(LAST_CALL) or {}
        is_plain = not (promise.at or PUT_OFF in promise.marks)
        return is_plain and called.get(key_of(promise), date.min) == promise.day
