"""The `publish` tool shows one card for a text, its pictures, its destinations and its time."""

import re
import secrets
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from bot.core import time_words, times
from bot.core.redo import Arguments, is_alike
from bot.core.tools import Action, ToolContext, ToolError, Trace, Uncertain, require_file
from bot.features.publish import register
from bot.features.publish.destinations import Content, Destination
from bot.features.publish.posts import Post, Target
from bot.features.publish.sender import Sender
from bot.gate.rules import Effects
from bot.support.languages import tr
from bot.support.markup import block, code, plain
from common.text import Text
from state import files
from workspaces.boundaries import Level
from workspaces.fields import key_name
from workspaces.text import FileError, read_text

_PICTURES = 4
_PICTURE_BYTES = 10_000_000


@dataclass(eq=False, repr=False)
class Approver:
    sender: Sender

    def publish(
        self,
        context: ToolContext,
        text: str,
        to: str = "",
        when: str = "",
        pictures: tuple[str, ...] = (),
        replaces: str = "",
    ) -> Action:
        """Publish a finished post. to: destinations, with commas. when: as for remind, if not now.
        replaces: a waiting post's ID from PUBLISHED.md; with when: never, that one is withdrawn.
        """
        sender = self.sender
        old = self._waiting(context, replaces)
        if old and when.strip().lower() == "never":
            return self._withdrawing(old)
        if not text.strip():
            raise ToolError("`text` is empty.")
        chosen = self._chosen(to)
        content = Content(text, _pictures(context, pictures))
        for destination in chosen.values():
            destination.check(context, content)
        at = float(context.pins or _moment(context, when))
        trace = Trace()
        if at and at < context.now.timestamp() - 3600:
            raise ToolError(
                Text("Its time has passed while the card waited. Call it again with a new one.")
            )

        def approved() -> Post:
            still = old and sender.posts.find(old.id)
            if still:
                sender.view.withdraw(still)
            name = secrets.token_hex(4)
            talk = context.conversation
            copies = []
            for number, picture in enumerate(content.pictures):
                copy = sender.home.run / "posts" / name / str(number) / picture.name
                files.replace(copy, picture.read_bytes())
                copies.append(str(copy))
            targets = [Target(label, destination.address) for label, destination in chosen.items()]
            drafts = _drafts(context, text) if at else []
            due = at or context.now.timestamp()
            post = Post(name, talk.persona, talk.chat, talk.id, text, copies, due, targets, drafts)
            sender.view.save(post)
            return post

        def schedule() -> str:
            post = approved()
            sender.view.announce(context.chat, post)
            return f"Approved as {post.id}, for {self._describe(at)}. Rada posts it then."

        async def send() -> str:
            reached = await sender.deliver(approved().id, is_awaited=True)
            trace.url = next((one.url for one in reached if one.url), "")
            return _result(reached)

        places = ", ".join(code(destination.address) for destination in chosen.values())
        details = [block(text), *self._warnings(text, chosen, old)]
        shown = list(details)
        if old:
            details.append(tr("It replaces the post for {when}.", when=self._describe(old.at)))
            when = self._in_words(context, old.at)
            shown.append(tr("It replaces the post that would go out {when}.", when=when))
        summary = tr("publish this in {channel}", channel=places)
        if at:
            summary += f", {self._in_words(context, at)}"
        why = tr("nothing is published without your approval")
        return Action(
            Effects(Level.EXTERNAL, tuple(content.pictures), asks_because=why),
            summary,
            schedule if at else send,
            "\n\n".join(details),
            touches=tuple(content.pictures),
            is_internal=bool(at),
            trace=trace,
            is_outward=not at,
            is_once_only=True,
            sends=text,
            pins=str(at),
            preview="\n\n".join(shown[1:]),
            wording="\n\n".join(shown),
            pictures=tuple(content.pictures),
            subject=ascii((at, [one.address for one in chosen.values()])),
        )

    def _withdrawing(self, post: Post) -> Action:
        def run() -> str:
            self.sender.view.withdraw(post)
            self.sender.messenger.say(
                post.chat, tr("Withdrawn: {text}", text=plain(post.text[:100])), quiet=True
            )
            return "Withdrawn."

        effects = Effects(Level.WRITE, is_lasting_memory=True)
        return Action(effects, tr("withdraw this post"), run, block(post.text), is_internal=True)

    def _waiting(self, context: ToolContext, name: str) -> Post | None:
        own = {
            post.id: post
            for post in self.sender.posts.all()
            if post.persona == context.persona.name
        }
        if name and name not in own:
            listed = "; ".join(f"{post.id}: {post.text[:60]}" for post in own.values()) or "none"
            raise ToolError(f"`replaces` must be a post that waits. There are: {listed}")
        return own.get(name)

    def _chosen(self, to: str) -> dict[str, Destination]:
        known = self.sender.destinations()
        chosen: dict[str, Destination] = {}
        for word in map(str.strip, re.split(r",| and ", to)):
            fitting = {
                name: destination
                for name, destination in known.items()
                if word in ("", destination.address) or key_name(word) == name
            }
            if len(fitting) != 1:
                listed = ", ".join(known) or "none"
                raise ToolError(
                    f"`to` must be in `telegram.channels` or `publish` in rada.yaml: {listed}."
                )
            chosen |= fitting
        return chosen

    def _warnings(self, text: str, chosen: dict[str, Destination], old: Post | None) -> list[str]:
        addresses = {destination.address for destination in chosen.values()}
        others = (one for one in self.sender.view.book.all() if not (old and one.id == old.id))
        twins = (one for one in others if register.is_same(one.text, text))
        found = {}
        for place in (place for one in twins for place in one.places if place.address in addresses):
            if place.state == "waiting":
                said = tr("⚠️ The same text already waits for {place}.", place=code(place.address))
            elif place.state in ("published", "uncertain"):
                said = tr("⚠️ The same text has gone to {place} before.", place=code(place.address))
            else:
                continue
            found[place.address] = f"{said} {place.more}" if place.state == "published" else said
        return list(found.values())

    def _in_words(self, context: ToolContext, at: float) -> str:
        return time_words.fixed_moment(datetime.fromtimestamp(at, context.zone), context.now.date())

    def _describe(self, at: float) -> str:
        return times.describe(at, "", self.sender.home.settings.timezone)


def is_redone(old: Arguments, new: Arguments) -> bool:
    """Says whether it is for the same place, and at the same time or in much the same words."""
    whens = {str(one.get("when") or "now").strip().lower() for one in (old, new)}
    is_same_place = not (old.get("to") and new.get("to")) or is_alike(old["to"], new["to"])
    is_same_place |= old.get("to") == new.get("to")
    return is_same_place and (len(whens) == 1 or is_alike(old.get("text"), new.get("text")))


def _moment(context: ToolContext, when: str) -> float:
    """Returns 0 for now."""
    if when.strip().lower() in ("", "now"):
        return 0
    try:
        due = times.resolve(when, context.now)
    except ValueError as error:
        raise ToolError(f"Not scheduled: {error}.") from None
    if due.rule:
        raise ToolError("Not scheduled: one approval covers one time.")
    return due.first.timestamp()


def _pictures(context: ToolContext, written: tuple[str, ...]) -> list[Path]:
    paths = [context.path(name) for name in written[: _PICTURES + 1]]
    for path, name in zip(paths, written, strict=False):
        require_file(path, name)
        with path.open("rb") as file:
            is_picture = file.read(4).startswith((b"\x89PNG", b"\xff\xd8\xff"))
        if not is_picture or path.stat().st_size > _PICTURE_BYTES or len(paths) > _PICTURES:
            raise ToolError(f"`pictures` takes up to {_PICTURES} PNG or JPEG files, of 10 MB each.")
    return paths


def _drafts(context: ToolContext, text: str) -> list[str]:
    found = []
    for path in filter(Path.is_file, context.paths.folder.glob("artifacts/drafts/**/*")):
        with suppress(FileError):
            if register.is_in(text, read_text(path)):
                found.append(str(path))
    return found


def _result(reached: list[Target]) -> str:
    lines = "\n".join(f"{one.name}: {one.state}. {one.url or one.problem}" for one in reached)
    states = {one.state for one in reached}
    if states.isdisjoint(("published", "waiting")) and reached:
        problem = Uncertain if "uncertain" in states else ToolError
        raise problem(reached[0].problem if len(reached) == 1 else lines)
    if states == {"published"}:
        return lines
    return f"{lines}\nThe person has been told. Do not publish it again."
