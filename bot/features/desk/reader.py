"""Gives what is new in a persona's sources. Each has a checkpoint, which a job's success moves."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from msgspec import Struct

from bot.core import receipts
from bot.core.events import JobSucceeded
from bot.core.inbox_items import JobRun
from bot.core.messenger import Messenger
from bot.core.records.record import id_for
from bot.core.tools import Action, ToolContext, ToolError, Trace
from bot.features.desk.sources import Item, Sources, in_words
from bot.gate.rules import Effects
from bot.support import templates
from bot.support.languages import retold, tr
from bot.support.markup import plain
from state import files
from state.notes import Note
from workspaces.boundaries import Level

TEXTS = templates.load(__file__)
_FIRST_PERIOD = timedelta(days=7)
_LATE = timedelta(days=21)
"""A commit is pushed, or a note synced, up to this long after its own date."""
_MOST_SEEN = 3000
_MOST_LINES = 10_000
_LEAST_SHOWN = 150
_HEADER = 130


class Checkpoint(Struct):
    since: float
    seen: list[str] = []
    lines: list[str] = []
    """These are digests of the notes' lines that a brief has had."""


class _Read(Struct):
    conversation: str
    checkpoints: dict[str, Checkpoint]


CHECKPOINT = Note("desk-checkpoint", Checkpoint)
READ = Note("desk-read", _Read)
"""A persona's checkpoints will be these, if that run of its job succeeds."""


@dataclass(eq=False, repr=False)
class Reader:
    messenger: Messenger
    sources: Sources
    destinations: Callable[[], Iterable[str]]

    def __post_init__(self) -> None:
        self._notes = self.messenger.store.notes

    def read_sources(self, context: ToolContext) -> Action:
        """Read what is new in your sources since the last weekly brief."""
        run = JobRun.load(context.conversation.job)
        jobs = self.messenger.home.heartbeat(context.persona.name).jobs
        own = [job for job in jobs if run and job.name == run.name and job.sources]
        sources = list(dict.fromkeys(one for job in own or jobs for one in job.sources))
        if not sources:
            raise ToolError("You have no sources. Ask for them, and call `follow_sources`.")
        new: dict[str, list[Item]] = {}
        errors: dict[str, ToolError] = {}
        trace = Trace()

        async def prepare() -> None:
            for source in sources:
                checkpoint = self._checkpoint(context, source)
                since = datetime.fromtimestamp(checkpoint.since, context.zone)
                try:
                    items = await self.sources.items(context, source, since)
                    new[source] = list(_unread(items, checkpoint))
                except ToolError as error:
                    errors[source] = error
            if not new:
                raise next(iter(errors.values()))

        def give() -> str:
            room = context.budget.result_characters()
            most = max(room // (_LEAST_SHOWN + _HEADER) // len(new), 1)
            shown = {source: items[:most] for source, items in new.items()}
            if own:
                self._note_read(context, shown, new)
            for source, error in errors.items():
                problem = plain(retold(error).replace("`", ""))
                said = tr(
                    "⚠️ I could not read {source}: {problem}",
                    source=in_words(source),
                    problem=problem,
                )
                receipts.leave(self.messenger, context.conversation, context.persona, said)
            items = [one for some in shown.values() for one in some]
            trace.advice = self._advice(context, len(items), sum(map(len, new.values())))
            return _listed(items, room) or "(Nothing.)"

        return Action(
            Effects(Level.READ),
            tr("read your sources"),
            give,
            is_internal=True,
            source="the sources",
            trace=trace,
            prepare=prepare,
        )

    def on_success(self, event: JobSucceeded) -> None:
        talk = event.conversation
        read = self._notes.get(READ, talk.persona)
        if read and read.conversation == talk.id:
            for source, checkpoint in read.checkpoints.items():
                self._notes.set(CHECKPOINT, checkpoint, f"{talk.persona}:{source}")
            self._notes.set(READ, None, talk.persona)

    def begin(self, context: ToolContext, source: str) -> None:
        """The first brief goes back a week from now, however late it comes."""
        first = Checkpoint((context.now - _FIRST_PERIOD).timestamp())
        self._notes.set(CHECKPOINT, first, f"{context.persona.name}:{id_for(source)}")

    def _checkpoint(self, context: ToolContext, source: str) -> Checkpoint:
        key = f"{context.persona.name}:{id_for(source)}"
        if self._notes.get(CHECKPOINT, key) is None:
            self.begin(context, source)
        return self._notes.get(CHECKPOINT, key) or Checkpoint(0)

    def _note_read(
        self, context: ToolContext, shown: dict[str, list[Item]], new: dict[str, list[Item]]
    ) -> None:
        """What there was no room for stays new."""
        checkpoints = {}
        for source, items in shown.items():
            old = self._checkpoint(context, source)
            is_all = len(items) == len(new[source])
            since = max(old.since, (context.now - _LATE).timestamp()) if is_all else old.since
            seen = [*old.seen, *(one.id for one in items)][-_MOST_SEEN:]
            lines = [*old.lines, *(digest for one in items for digest in _lines_of(one))]
            checkpoints[id_for(source)] = Checkpoint(since, seen, lines[-_MOST_LINES:])
        self._notes.set(READ, _Read(context.conversation.id, checkpoints), context.persona.name)

    def _advice(self, context: ToolContext, shown: int, found: int) -> str:
        if not found:
            return TEXTS["nothing"]
        send = TEXTS["in a job" if context.conversation.background else "in a chat"]
        destinations = ", ".join(self.destinations()) or "none"
        more = f" {found - shown} older items wait for the next brief." if found > shown else ""
        return TEXTS["how"].format(send=send, destinations=destinations) + more


def _unread(items: list[Item], checkpoint: Checkpoint) -> Iterator[Item]:
    """Of a note that an earlier brief has had, only the other lines are new."""
    known = set(checkpoint.lines)
    for item in (one for one in items if one.id not in checkpoint.seen):
        lines = _lines_of(item)
        if known.isdisjoint(lines):
            yield item
        elif fresh := [line for digest, line in lines.items() if digest not in known]:
            yield item._replace(text="\n".join(fresh))


def _lines_of(item: Item) -> dict[str, str]:
    lines = item.text.splitlines() if item.is_note else ()
    worded = (one for one in lines if one.strip())
    return {files.digest(ascii((item.ref, one.strip())).encode())[:10]: one for one in worded}


def _cut(text: str, most: int) -> str:
    """What is new in a long note is mostly at its end."""
    return f"{text[: most - most // 2]} […] {text[len(text) - most // 2 :]}"


def _listed(items: list[Item], room: int) -> str:
    """A short item leaves its room to the long ones."""
    heads = {one: f"Source {one.id}: {one.ref} #{one.revision}\n" for one in items}
    left = room - sum(len(head) + 8 for head in heads.values())
    texts = {}
    for done, item in enumerate(sorted(items, key=lambda one: len(one.text))):
        share = max(left // (len(items) - done), 0)
        texts[item] = item.text if len(item.text) <= share else _cut(item.text, share)
        left -= min(len(item.text), share)
    return "\n\n".join(heads[one] + texts[one].strip() for one in items)
