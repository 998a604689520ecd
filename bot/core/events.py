"""What happens in Rada, as typed events that a feature can listen to.

An event's parameter is the type of a listener's answer. A listener may be a coroutine function only
where the event says that it is awaited.
"""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping, Sequence
from datetime import date, datetime
from pathlib import Path
from typing import Any, Generic, TypeVar

from msgspec import Struct

from bot.core.inbox_items import Wake
from bot.core.incoming_payments import Received
from bot.core.open_things import OpenThing
from bot.core.readings import Readings
from bot.core.records.book import Change
from bot.core.records.record import Origin, Record
from bot.core.records.rows import Status
from bot.core.sections import Section
from bot.core.shelf.card import Card
from bot.core.tools import Action, ToolContext
from bot.memory.read_set import Budget
from bot.models.base import ModelError
from channels.base import Button, Incoming
from state.conversations import Conversation
from state.pages import Row
from workspaces.persona import Persona
from workspaces.schedule import Heartbeat

Answer = TypeVar("Answer")


class Event(Struct, Generic[Answer], frozen=True):
    """Something that has happened, or that Rada wants the features' word on."""


Kind = TypeVar("Kind", bound=Event[Any])


class Listener(Struct, frozen=True):
    kind: type[Event[Any]]
    handle: Callable[[Any], Any]


def on(kind: type[Kind], handle: Callable[[Kind], object | Awaitable[object]]) -> Listener:
    return Listener(kind, handle)


class MessageArrived(Event[None], frozen=True):
    """Awaited before anything else is done with the message, and again after a crash."""

    message: Incoming


class TurnStart(Event[Iterable[str]], frozen=True):
    """Happens in the opening transaction. An answer is notes for the model."""

    persona: Persona
    conversation: Conversation
    text: str
    """The person's words, or the task of a heartbeat or a job."""
    budget: Budget
    is_known: Callable[[str], bool]
    """Says whether a passage is in the prompt already."""
    is_fresh: bool
    """The read set has just been taken."""


class ToldOnce(str):
    """This note for a `TurnStart` is never given again. After a pass, it awaits the next turn."""


class ForWhoeverAnswers(ToldOnce):
    """It goes along with a message that is passed, to a colleague who shares the memory."""


class Enclosed(str):
    """This note for a wake's `TurnStart` is a stranger's text in its envelope, and stands apart."""


class SeveralAsked(Event[None], frozen=True):
    """The person has written to several advisors at once. It happens in the opening transaction."""

    conversation: Conversation
    text: str


class ConfidantWanted(Event[str], frozen=True):
    """An answer is the persona that was told of the text's subject in private, or is empty."""

    text: str


class CallMade(Event[None], frozen=True):
    """A persona has called a tool, which has not been planned yet. It has no transaction."""

    conversation: str
    tool: str
    arguments: Mapping[str, object]


class CorrectedApart(Event[None], frozen=True):
    """The person has told a persona's own page a new value, and the profile keeps its old one."""

    conversation: Conversation
    row: Row
    old: Row


class Briefing(Event[Iterable[str]], frozen=True):
    """A persona begins a conversation, or its opinion on a council. An answer is notes for it."""

    persona: Persona
    is_on_council: bool = False


class TurnRuns(Event[None], frozen=True):
    """Awaited each time a turn is run, before its model is asked."""

    persona: Persona
    chat: str
    stop: asyncio.Event


class AnswerDrafted(Event[str], frozen=True):
    """A model has written its last message. An answer is an objection, for it to try again."""

    persona: Persona
    conversation: Conversation
    text: str


class Answering(Event[str], frozen=True):
    """Happens in the transaction that gives a turn's answer. An answer takes that text's place."""

    persona: Persona
    conversation: Conversation
    text: str


class TurnEnded(Event[None], frozen=True):
    """Happens in the transaction that ends a chat's turn."""

    persona: Persona
    chat: str
    answer: str
    """Empty if the turn was stopped, failed or waits for a tap."""
    subject: str = ""
    """The turn has dealt with these words: the person's, and what they have handed over."""
    had_a_card: bool = False
    """A card that was denied does not count."""
    sent: str = ""
    """This text has gone out, as a mail or a post."""


class Woken(Event[int | None], frozen=True):
    """A persona is to speak unasked. The feature that caused it answers with the turn."""

    wake: Wake


class WakeEnded(Event[None], frozen=True):
    """Happens in the transaction that ends a heartbeat's, a job's or a task's turn."""

    conversation: Conversation
    has_answered: bool
    error: ModelError | None
    has_spoken: bool
    remedies: Sequence[tuple[str, str]] = ()
    """A tap could lift these of its refusals."""
    footnotes: str = ""
    """Rada has this to say of a job's calls, unless it says why the job has failed."""


class JobSucceeded(Event[None], frozen=True):
    """Happens in the transaction that ends a scheduled job which has done its work."""

    conversation: Conversation


class TaskEnded(Event[None], frozen=True):
    """Happens in the transaction that ends a long task, with a report or without one."""

    name: str


class CouncilAsks(Event[Iterable[str]], frozen=True):
    """A member of a council is asked for its opinion. An answer is notes for it."""

    persona: Persona
    conversation: Conversation
    text: str


class ResearchOffered(Event[str], frozen=True):
    """A council may ask for research. If somebody can do it, an answer is the card's text."""

    brief: str


class ResearchApproved(Event[str], frozen=True):
    """Happens in the transaction of that card's tap. An answer says why it could not begin."""

    conversation: Conversation
    brief: str


class ResearchDone(Event[bool], frozen=True):
    """Happens in a transaction. The feature that carries that conversation on answers True."""

    conversation: Conversation
    card: Card | None
    """It is None if the research has ended with no report."""
    text: str


class ReportCited(Event[Sequence[Button]], frozen=True):
    """A council's advice rests on a report. An answer is buttons for its message."""

    chat: str
    card: Card


class NewsWanted(Event[bool], frozen=True):
    """Awaited. An answer says whether something has come that the heartbeat watches."""

    persona: str
    heartbeat: Heartbeat


class FileWillChange(Event[None], frozen=True):
    """A tool is about to write this text. A listener that objects raises ToolError."""

    context: ToolContext
    path: Path
    text: str


class NotesWillChange(Event[Action | None], frozen=True):
    """A tool has planned a change in the wiki. An answer is the action that takes its place."""

    context: ToolContext
    action: Action


class ToolNamed(Event[str], frozen=True):
    """Boundaries name a server's tool. An answer says what is wrong with that name, if anything."""

    name: str


class StopAsked(Event[bool], frozen=True):
    """/stop came with no answer under way. An answer says whether the listener stopped anything."""

    chat: str


class PendingAsked(Event[bool], frozen=True):
    """The person sent /pending. An answer says whether the listener has shown anything."""

    chat: str
    persona: Persona


class OpenWanted(Event[Iterable[OpenThing]], frozen=True):
    """An answer is all that a feature has open, for /open, Today and the brief.

    It is asked each minute and after each write, so a listener answers from what it has cached.
    """

    only_deadlines: bool = False
    """Only deadlines, and what is unanswered or needs a tap, will be looked at."""


class Promised(Event[Sequence[Change]], frozen=True):
    """Happens in a new promise's transaction.

    A listener that has planned the same act gives that up, and answers with what it has changed.
    """

    text: str
    persona: Persona


class CardExpired(Event[str], frozen=True):
    """A call has got no tap. An answer tells the person how their words were kept instead."""

    conversation: Conversation
    call: str
    tool: str
    arguments: Mapping[str, object]


class CloseWanted(Event[Action | None], frozen=True):
    """The person has said that a thing is over, and it is no promise. An answer closes it."""

    context: ToolContext
    text: str
    status: Status
    quote: str


class DeadlineTold(Event[None], frozen=True):
    """A notice has named the last day for something. Happens in the notice's transaction."""

    origin: Origin
    text: str
    day: date
    is_untrusted: bool
    corrects: bool = False
    """It changes the sum or the day of something that was told before."""


class ActPlanned(Event[bool], frozen=True):
    """A council is about to remind of a step. An answer says whether it is promised already."""

    text: str


class SeriesWanted(Event[Readings | None], frozen=True):
    """A goal needs its numbers. The feature that keeps that series answers, and others give None.

    It is asked as often as `OpenWanted`.
    """

    source: str
    """This stands before the first colon of the goal's series, or is `track` if nothing does."""
    name: str
    """This is the rest: for `money:groceries`, the source is `money` and the name `groceries`."""


class Tracked(Event[Iterable[str]], frozen=True):
    """An advisor has changed a series. An answer is what it should know of that, line by line."""

    persona: Persona
    series: str
    note: str


class GoalLineWanted(Event[Sequence[tuple[date, float]]], frozen=True):
    """A chart of a series is drawn. An answer is the two ends of its goal's line, or nothing."""

    series: str
    points: Sequence[tuple[date, float]]
    """These are what the chart shows, which may be sums or anything else."""
    persona: Persona | None = None
    """This persona draws it. With none, it is for the person alone."""


class SeemsDone(Event[None], frozen=True):
    """An advisor has seen a sign, and no proof, that the open thing with that key is settled."""

    chat: str
    key: str


class MatterRaised(Event[bool], frozen=True):
    """A heartbeat brings up something from its memory. True says that Rada rings for it in time."""

    text: str
    last_day: date | None


class DateNear(Event[bool], frozen=True):
    """A date on a persona's Board has come near. True says that Rada rings for it anyway."""

    text: str
    day: date | None


class MarkedDone(Event[None], frozen=True):
    """Happens in the transaction that closes a promise, a reminder or a deadline as done."""

    chat: str
    text: str
    origin: Origin
    is_deadline: bool = False
    """A document or a notice has set it, and not the person."""
    is_tap: bool = True
    """Otherwise the person has said so to an advisor."""

    @classmethod
    def of(cls, chat: str, record: Record, is_tap: bool = True) -> "MarkedDone":
        return cls(chat, record.summary, record.origin, is_tap=is_tap)


class TakenOver(Event[None], frozen=True):
    """Another person of the household has accepted a request. It happens in a transaction."""

    text: str
    day: date | None


class PaymentsKnown(Event[None], frozen=True):
    """Happens in a transaction after the books have changed, with all that has come in lately."""

    received: Sequence[Received]
    since: date
    """`received` is complete from this day on."""
    first: date
    """The books begin on this day."""


class DayWanted(Event[Section], frozen=True):
    """Awaited. An answer is a part of the morning brief."""


class WeekWanted(Event[Section], frozen=True):
    """An answer is a part of the review, which covers the time from `since` until now."""

    since: datetime


class Paired(Event[Sequence[Button]], frozen=True):
    """A new device belongs to the person. An answer is buttons for the welcome."""


class MemoryChanged(Event[None], frozen=True):
    """Awaited after a closing or a sync."""

    chat: str
    """Where to tell the person of anything."""


class SyncWanted(Event[str], frozen=True):
    """Awaited when the other machines must learn of a change now. An answer says what failed."""


class WordsErased(Event[None], frozen=True):
    """Happens in an erasure's transaction, for words that a feature keeps in the database."""

    edit: Callable[[str], str]
    """Gives a text without the erased words."""
    messages: Collection[str]
    """These are the keys of the person's messages that go, as far as they are still known."""
    entries: Collection[str]
    """These are the texts of the log entries that go."""


class MessageEdited(Event[None], frozen=True):
    """Happens in the transaction that files the new version of a message."""

    conversation: str
    """The earlier version stands in this one."""
    before: str
    after: str


class TakenBack(Event[None], frozen=True):
    """Happens in the transaction of an Undo, with what that has done to the records."""

    changes: Sequence[Change]


class NoteUndone(Event[None], frozen=True):
    """The person has tapped Undo on what was noted in that conversation."""

    chat: str
    conversation: str


class RecallAsked(Event[None], frozen=True):
    """Awaited before a persona searches its memory by these words."""

    context: ToolContext
    query: str


class DocumentAsked(Event[None], frozen=True):
    """Awaited before a call is planned that may name a document by its words."""


class DocumentKept(Event[None], frozen=True):
    """Happens in the transaction that puts a document on the shelf."""

    card: Card
    conversation: Conversation
    is_sent: bool = True
    """The person has sent it, and so its advisor is to describe it."""


class TextWouldLeave(Event[str], frozen=True):
    """Awaited before the card of a post or a mail is shown. An answer is a warning for it."""

    text: str
    known: str = ""
    """Its words give nothing away, since the reader has them or the person has dictated them."""


class EntryWritten(Event[Sequence[str]], frozen=True):
    """Awaited before a model's entry joins the journal. An answer is sentences to leave out."""

    conversation: Conversation
    text: str


class Restored(Event[None], frozen=True):
    """Happens once, at the first start of a home that was restored from a backup."""


class Renamed(Event[None], frozen=True):
    """Happens in the transaction that gives a persona's rows in the database its new name."""

    old: str
    new: str


class ShuttingDown(Event[None], frozen=True):
    """Awaited as the process ends."""


class EntryShown(Event[str], frozen=True):
    """Asks for a log's entry without the lines that are only for the record."""

    speaker: str
    text: str
