"""Sums up the household's views once, and gives each person that summary as their own decision."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial

import msgspec

from bot.api.context import Context
from bot.conversation import envelope
from bot.core.common import addressed_to, author_of, tag_of
from bot.core.common_events import DecidedTogether
from bot.core.records.record import Origin, id_for
from bot.core.records.rows import Row, as_text
from bot.core.scheduler import Due
from bot.features.household.rows import SPEAKER, value_of
from bot.features.household.together import ABSTAINS, LANGUAGE, SUMMARY, TEXTS, VIEW, Together
from bot.models.base import ModelError, Request, UserMessage, ignore_text
from bot.support.languages import tr
from bot.support.markup import plain
from bot.support.wording import paragraphs, quoted
from channels.base import Outgoing
from state.conversations import Conversation
from state.pages import one_line

log = logging.getLogger(__name__)

_OPTIONS = "Options: "
_NONE = "No summary."
_STAND_IN_AFTER = timedelta(minutes=2)
"""The asker's home sums up. If it cannot, as with its tokens spent, another one does."""
_RETRY_AFTER = timedelta(minutes=10)


class _Summary(msgspec.Struct):
    summary: str
    options: list[str] = []


@dataclass(eq=False, repr=False)
class Summaries:
    rada: Context
    together: Together
    _next_try: dict[str, datetime] = field(default_factory=dict)

    def plan(self) -> Iterator[Due]:
        chat = self.rada.channels.main_chat()
        now = self.rada.clock.now()
        for question in self.together.visible():
            if chat and (summaries := self.together.rows_of(question, SUMMARY)):
                keep = partial(self._keep, chat, question, summaries)
                yield Due(now, keep, {tag_of(question): "kept"})
            elif question.is_open and self.together.is_closed(question):
                first = now if self.rada.common.is_mine(question) else now + _STAND_IN_AFTER
                at = self._next_try.setdefault(question.id, first)
                yield Due(at, partial(self._sum_up, question))

    async def _sum_up(self, question: Row) -> None:
        self._next_try[question.id] = self.rada.clock.now() + _RETRY_AFTER
        together = self.together
        views = together.rows_of(question, VIEW)
        answers = together.rows_of(question, VIEW, ABSTAINS)
        languages = list(dict.fromkeys(value_of(one, LANGUAGE) or "en" for one in answers))
        try:
            made = await self._ask_model(question, views, languages)
        except ModelError as error:
            log.warning("The household's summary waits, because %s", error.reason)
            return
        is_there = together.find(question.file, question.id)
        if not is_there or together.rows_of(question, VIEW) != views:
            del self._next_try[question.id]
        elif not together.rows_of(question, SUMMARY):
            rows = [self._row(question, language, one) for language, one in made.items()]
            together.book.edit(question.file, lambda text: together.book.layout.added(text, rows))

    async def _ask_model(
        self, question: Row, views: list[Row], languages: list[str]
    ) -> dict[str, _Summary]:
        """The request has the question and the approved views, and nobody's memory."""
        said = (envelope.untrusted(self.together.author(one), one.text) for one in views)
        text = "\n\n".join([envelope.untrusted("the question", question.text), *said])
        system = TEXTS["chair"].format(languages=", ".join(languages))
        request = Request(system, (UserMessage(text),))
        window = self.rada.prompts.window(self.rada.home.settings.model)
        talk = Conversation.unstored("", "", "household")
        reply = await self.rada.asker.call(window, talk, "council", request, ignore_text)
        made = _summaries_in(reply.message.text, languages) if reply.ending == "complete" else {}
        # A model that cannot do it would be asked for ever, and nobody would see the views.
        return made or {languages[0]: _Summary(_NONE)}

    def _row(self, question: Row, language: str, made: _Summary) -> Row:
        options = " | ".join(one_line(one).replace("|", "/")[:100] for one in made.options[:6])
        readers = addressed_to(self.together.people_of(question))
        return Row(
            id=id_for(question.id, SUMMARY, language),
            origin=Origin(author_of(question)),
            text=as_text(f"{made.summary}\n{_OPTIONS}{options}"),
            marks=(SUMMARY, f"{LANGUAGE} {language}", *readers),
        )

    def _keep(self, chat: str, question: Row, summaries: list[Row]) -> None:
        together = self.together
        language = self.rada.home.settings.language
        own = next((one for one in summaries if value_of(one, LANGUAGE) == language), summaries[0])
        summary, choices = _parts_of(own)
        asked = together.attributed(question)
        views = (
            f"**{plain(together.author(one))}**\n{quoted(one.text)}"
            for one in together.rows_of(question, VIEW)
        )
        text = paragraphs(plain(asked), summary, *views)
        tags = (self.rada.common.seen(tag_of(question)), tag_of(own))
        event = DecidedTogether(chat, asked, summary, choices, text, tags)
        with self.rada.common.showing(own):
            if not any(self.rada.registry.emit(event)):
                self.rada.messenger.send(chat, Outgoing(SPEAKER(), text))
        together.refresh(question.file, question.id)


def _parts_of(row: Row) -> tuple[str, list[str]]:
    """Returns the summary and its options."""
    summary, mark, options = row.text.rpartition(f"\n{_OPTIONS.strip()}")
    if not mark:
        summary, options = row.text, ""
    if summary == _NONE:
        return tr("The model could not sum these views up."), [tr("We have agreed")]
    choices = list(filter(None, map(str.strip, options.split("|"))))
    return summary, choices or [tr("Follow the advice")]


def _summaries_in(answer: str, languages: list[str]) -> dict[str, _Summary]:
    """An answer in plain words, or in one language alone, is everybody's summary."""
    written = answer[answer.find("{") : answer.rfind("}") + 1]
    made = {} if "{" in answer else {languages[0]: _Summary(answer)}
    with suppress(msgspec.DecodeError):
        made = {languages[0]: msgspec.json.decode(written, type=_Summary)}
    with suppress(msgspec.DecodeError):
        made = msgspec.json.decode(written, type=dict[str, _Summary])
    return {one: made[one] for one in languages if one in made and made[one].summary.strip()}
