"""Saves and shows drafts, and says of each when one of its sources has changed."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from bot.core.announcer import Announcer
from bot.core.events import TextWouldLeave, TurnStart
from bot.core.messenger import Messenger
from bot.core.redo import is_alike
from bot.core.scheduler import Due
from bot.core.sections import Line
from bot.core.tools import Action, ToolContext, ToolError, require_file
from bot.features.desk import drafts
from bot.features.desk.drafts import FOLDER, Cited, Draft
from bot.features.desk.reader import TEXTS
from bot.features.desk.sources import Sources, id_of, in_words, revision_of
from bot.features.publish import register
from bot.features.publish.destinations import Content
from bot.features.publish.sender import Sender
from bot.gate.paths import PathPolicy
from bot.gate.rules import Effects
from bot.support.languages import phrase, tr
from bot.support.markup import block, plain
from bot.support.wording import listed, paragraphs
from channels.base import Outgoing
from state import files
from state.conversations import Conversation
from state.notes import Note
from workspaces.boundaries import Level
from workspaces.fields import key_name
from workspaces.persona import Persona, command_for
from workspaces.text import FileError

LAST_SAVED = Note("desk-saved", float)
_WATCHED = timedelta(days=30)
_IN_VIEW = timedelta(days=8)
_MOST_IN_VIEW = 6
_HOUR = 3600
_LONGEST = 20_000
_ITEM = re.compile(r"(?m)^Source (s[0-9a-f]{7}): (.+) #(\S*)$")
_CHANGED = phrase("⚠️ A source has changed since this was drafted: {sources}.")


@dataclass(eq=False, repr=False)
class Drafter:
    messenger: Messenger
    sources: Sources
    sender: Sender
    announcer: Announcer

    def __post_init__(self) -> None:
        self._home = self.messenger.home
        self._store = self.messenger.store

    def save_draft(
        self,
        context: ToolContext,
        to: str,
        text: str,
        sources: tuple[str, ...] = (),
        replaces: str = "",
    ) -> Action:
        """Keep and show a draft for one destination. sources: IDs from read_sources, or files.
        replaces: a draft's name, whose sources stay.
        """
        text = text.strip()
        to = key_name(to)[:40]
        if not (to and 0 < len(text) <= _LONGEST):
            raise ToolError(f"Give `to`, and a `text` of up to {_LONGEST:,} characters.")
        if destination := self.sender.destinations().get(to):
            destination.check(context, Content(text, ()))
        path = self._place(context, to, replaces)
        old = drafts.load(path) if replaces else None
        cited = {one.ref: one for one in old.sources} if old else {}
        cited |= {one.ref: one for one in map(partial(_cited, context), sources[:20])}
        draft = Draft(to, context.now.date(), list(cited.values()), text, path.name)

        def run() -> str:
            persona = context.persona
            self._store.markdown.change(path, lambda _: draft.page(), f"Save the draft {path.name}")
            self._store.notes.set(LAST_SAVED, context.now.timestamp(), persona.name)
            message = Outgoing(persona.title, _shown(draft), quiet=True)
            about = [Line(message.text, f"quote:{persona.name}", is_untrusted=True)]
            self.messenger.send(context.chat, message, persona.name, about=about)
            return f"Saved as {path.name}. The person sees all of it, so do not repeat it."

        summary = tr("keep this draft")
        effects = Effects(Level.WRITE, writes=(path,))
        return Action(effects, summary, run, block(text), is_internal=True, speaks=True)

    def on_turn(self, start: TurnStart) -> Iterator[str]:
        persona = start.persona
        if start.conversation.background or not persona.boundaries.grants("publish"):
            return
        recent = self._unpublished(persona, _IN_VIEW)[-_MOST_IN_VIEW:]
        if unseen := [one for one in map(self._for_model, recent) if not start.is_known(one)]:
            self._store.conversations.mark_untrusted(start.conversation.id)
            yield from (TEXTS["drafts"], *unseen)

    async def warning(self, event: TextWouldLeave) -> str:
        """Looks at a draft's sources once more for its card, also if it has been reworded."""
        changed: list[str] = []
        for persona in self._drafting():
            for draft in _behind(event.text, self._unpublished(persona, _WATCHED)):
                new = await self._newly_changed(persona, draft)
                self._mark(persona, draft, new)
                changed += [*draft.changed, *new]
        return _warning(changed)

    def plan(self) -> Iterator[Due]:
        now = self.messenger.clock.time()
        hour = now // _HOUR * _HOUR
        for name, saved in self._store.notes.by_key(LAST_SAVED).items():
            if now - saved < _WATCHED.total_seconds():
                at = datetime.fromtimestamp(hour, UTC)
                yield Due(at, partial(self._look, name), once={name: str(hour)})

    async def _look(self, name: str) -> Callable[[], None] | None:
        found = []
        for persona in (one for one in self._drafting() if one.name == name):
            for draft in self._unpublished(persona, _WATCHED):
                if new := await self._newly_changed(persona, draft):
                    found.append((persona, draft, new))
        return partial(self._tell, found)

    def _tell(self, found: list[tuple[Persona, Draft, list[str]]]) -> None:
        """Only an approved post is worth a message. Any other says so when it is next seen."""
        for persona, draft, refs in found:
            self._mark(persona, draft, refs)
        for post in self.sender.posts.all():
            own = [one for one in found if one[0].name == post.persona]
            every = self._unpublished(own[0][0], _WATCHED) if own else []
            names = {draft.name for draft in _behind(post.text, every)}
            if changed := [ref for _, draft, refs in own if draft.name in names for ref in refs]:
                key = self.sender.view.announce(post.chat, post, _warning(changed))
                told = f"(a source of the waiting post {post.id} has changed)"
                self.announcer.offered(post.chat, post.persona, told, key)

    async def _newly_changed(self, persona: Persona, draft: Draft) -> list[str]:
        talk = Conversation.unstored("desk", "", persona.name)
        now = self.messenger.clock.now()
        budget = self.sender.prompts.of(persona)
        context = ToolContext(persona, PathPolicy(self._home, persona), talk, budget, now, [])
        jobs = self._home.heartbeat(persona.name).jobs
        followed = {source for job in jobs for source in job.sources}
        changed = []
        for one in draft.sources:
            # The persona can write the file, so an address in it is fetched only if it is a source.
            is_foreign = "://" in one.ref and one.ref.partition(" ")[0] not in followed
            with suppress(ToolError, ValueError):
                if not (one.changed or is_foreign) and await self.sources.has_changed(
                    context, one.ref, one.revision
                ):
                    changed.append(one.ref)
        return changed

    def _mark(self, persona: Persona, draft: Draft, refs: list[str]) -> None:
        path = persona.folder / FOLDER / draft.name
        now = drafts.load(path) if refs else None
        if now and now.sources == draft.sources:
            for one in now.sources:
                one.changed |= one.ref in refs
            self._store.markdown.change(path, lambda _: now.page(), f"Mark the draft {path.name}")

    def _drafting(self) -> Iterator[Persona]:
        for name in self._home.persona_names():
            with suppress(FileError):
                if (self._home.workspaces / name / FOLDER).is_dir():
                    self._home.heartbeat(name)
                    yield self._home.persona(name)

    def _unpublished(self, persona: Persona, age: timedelta) -> list[Draft]:
        found = drafts.drafts_in(persona.folder, self.messenger.clock.now().date() - age)
        with suppress(FileError):
            entries = self.sender.view.book.in_file(register.file_of(persona.name)) if found else []
            out = [one for one in entries if any(p.state == "published" for p in one.places)]
            found = [d for d in found if not any(register.is_same(e.text, d.text) for e in out)]
        return found

    def _for_model(self, draft: Draft) -> str:
        waiting = (one for one in self.sender.posts.all() if register.is_same(one.text, draft.text))
        state = "".join(TEXTS["waiting"].format(id=one.id) for one in waiting)
        if draft.changed:
            state += TEXTS["changed"].format(sources=", ".join(draft.changed))
        return f"{draft.name}, for {draft.to}{state}:\n{draft.text[:4000]}"

    def _place(self, context: ToolContext, to: str, replaces: str) -> Path:
        if replaces:
            written = f"{FOLDER}/{Path(replaces).name}"
            path = context.path(written, writes=True)
            require_file(path, written)
            return path
        names = files.numbered(f"{FOLDER}/{context.now:%F}-{command_for(to)}", ".md")
        paths = (context.path(name, writes=True) for name in names)
        return next(path for path in paths if not os.path.lexists(path))


def _behind(text: str, among: list[Draft]) -> list[Draft]:
    """The drafts for two places are alike, so one with the very words goes first."""
    same = [one for one in among if register.is_same(text, one.text)]
    return same or [one for one in among if is_alike(text, one.text)]


def _cited(context: ToolContext, written: str) -> Cited:
    """An item has the revision that the model has read, which may not be the newest."""
    items = (one for text in context.results("read_sources") for one in _ITEM.findall(text))
    for name, ref, revision in reversed(list(items)):
        if written.strip() in (name, ref) and id_of(ref, revision) == name:
            return Cited(ref, revision)
    path = context.path(written)
    if not path.is_file():
        raise ToolError(f"{written} is no ID that `read_sources` has given here, and no file.")
    return Cited(context.paths.shown(path), revision_of(path))


def _shown(draft: Draft) -> str:
    names = list(dict.fromkeys(in_words(one.ref) for one in draft.sources))
    return paragraphs(
        tr("**Draft for {place}**", place=plain(draft.to)),
        block(draft.text),
        tr("From {sources}.", sources=listed(names)) if names else "",
        _warning(draft.changed),
    )


def _warning(refs: list[str]) -> str:
    return _CHANGED(sources=listed(dict.fromkeys(map(in_words, refs)))) if refs else ""
