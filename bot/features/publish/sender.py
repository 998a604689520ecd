"""Takes approved posts to their destinations, each exactly once, with nobody there."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from bot.conversation.prompt import Prompts
from bot.core.messenger import RADA, Messenger
from bot.core.scheduler import THIS_MACHINE, Due
from bot.core.tools import ToolContext, ToolError, Uncertain
from bot.features.publish import register
from bot.features.publish.destinations import DESTINATIONS, Content, Destination, NotNow
from bot.features.publish.mastodon import Mastodon
from bot.features.publish.posts import STUCK, Post, Posts, State, Target
from bot.features.publish.telegram import TELEGRAM, TelegramChannel
from bot.features.publish.through_tool import ThroughTool
from bot.features.publish.view import PostView
from bot.gate.paths import PathPolicy
from bot.home.home import Home
from bot.support.languages import phrase, retold, tr
from bot.support.markup import code, plain
from channels.base import Outgoing
from state import files
from state.audit import Decision
from state.audit import State as LedgerState
from state.conversations import Conversation
from state.store import Store
from workspaces.text import FileError, read_text

_TRIES = 6
_TOO_LATE = 12 * 3600
_WORDS = {
    "published": phrase("📣 Published, and checked: {url}"),
    "waiting": phrase("⏳ Not yet on {name}, and I will try again: {problem}"),
    "failed": phrase("⚠️ Not published on {name}: {problem}"),
    "uncertain": phrase(
        "⚠️ It may or may not be on {name}, so look before you send it again: {problem}"
    ),
    "held": phrase("✋ Not published on {name}, because {problem}."),
}


@dataclass(eq=False, repr=False)
class Sender:
    home: Home
    store: Store
    messenger: Messenger
    prompts: Prompts
    posts: Posts
    view: PostView

    def destinations(self) -> dict[str, Destination]:
        channels = self.home.setting(TELEGRAM).channels
        found: dict[str, Destination] = {
            name: TelegramChannel(self.home, at) for name, at in channels.items()
        }
        for name, keys in self.home.setting(DESTINATIONS).items():
            if keys.mastodon:
                found[name] = Mastodon(self.home, keys)
            else:
                found[name] = ThroughTool(self.prompts.registry, keys)
        return found

    def erase(self, edit: Callable[[str], str]) -> None:
        """A post that would lose words goes no further."""
        for post in self.posts.all():
            text = edit(post.text)
            if text != post.text:
                post.text = text
                post.give_up()
                self.view.save(post)

    def plan(self) -> Iterator[Due]:
        """An approval is in this machine's database, so no other can send it."""
        for post in self.posts.all():
            unsent = [one for one in post.targets if one.state in ("waiting", "sending")]
            if unsent:
                at = max(post.at, min(one.not_before for one in unsent))
                send = partial(self._send, post.id)
                yield Due(datetime.fromtimestamp(at, UTC), send, machine=THIS_MACHINE)

    async def _send(self, name: str) -> None:
        await self.deliver(name)

    async def deliver(self, name: str, is_awaited: bool = False) -> list[Target]:
        """Returns the targets that it came to. The person hears of a failure only when final."""
        reached = []
        async with self._alone():
            post = self.posts.find(name)
            for place in range(len(post.targets)) if post else ():
                if target := await self._deliver_to(name, place):
                    reached.append(target)
            told = [one for one in reached if one.state != "waiting" or is_awaited]
            if post and told:
                self._tell(self.posts.find(name) or post, told)
        return reached

    async def _deliver_to(self, name: str, place: int) -> Target | None:
        post = self.posts.find(name)
        if post is None:
            return None
        target = post.targets[place]
        now = self.messenger.clock.time()
        if target.state not in ("waiting", "sending") or now < target.not_before:
            return None
        destination = self.destinations().get(target.name)
        is_repeatable = destination and now - target.sent_at < destination.repeatable_for
        if target.sent_at and not is_repeatable:
            problem = target.problem or tr("Rada was restarted while it ran")
            return self._record(post, place, "uncertain", problem)
        reason = self._objection(post, target, destination)
        if reason or destination is None:
            return self._record(post, place, "uncertain" if target.sent_at else "held", reason)
        context = self._context(post)
        content = Content(post.text, list(map(Path, post.pictures)), post.key(target))
        try:
            await destination.prepare(context, content)
            if not self._begin(name, place):
                return None
            url = await destination.send(context, content)
            return self._record(post, place, "published", url=url)
        except (ToolError, OSError) as error:
            is_unsure = isinstance(error, Uncertain) or bool(target.sent_at)
            may_repeat = isinstance(error, NotNow) or (
                isinstance(error, Uncertain) and destination.repeatable_for
            )
            final: State = "uncertain" if is_unsure else "failed"
            state = "waiting" if may_repeat and (target.tries + 1) % _TRIES else final
            return self._record(post, place, state, retold(error), is_unsure=is_unsure)

    def _objection(self, post: Post, target: Target, destination: Destination | None) -> str:
        """Says why the tap does not cover it any more, if that is so."""
        if destination is None or destination.address != target.address:
            return tr("the destination has changed in rada.yaml since you approved it")
        try:
            if not self.home.persona(post.persona).boundaries.grants("publish"):
                return tr("the persona may no longer publish")
            entries = self.view.book.in_file(register.file_of(post.persona))
            texts = [one.text for one in entries if one.id == post.id]
            drafts = [read_text(path) for path in map(Path, post.drafts) if path.exists()]
        except FileError as error:
            return retold(error)
        is_kept = all(register.is_in(post.text, draft) for draft in drafts)
        if not (is_kept and texts and register.is_same(texts[0], post.text)):
            return tr(
                "its text has been edited since you approved it. Ask me to publish the new one"
            )
        if not all(Path(picture).is_file() for picture in post.pictures):
            return tr("its pictures are gone. Ask me to publish it anew")
        if self.messenger.clock.time() - post.at > _TOO_LATE:
            return tr("Rada was off at its time, and it is now over 12 hours late")
        return ""

    def _begin(self, name: str, place: int) -> bool:
        """Returns False if it has been withdrawn meanwhile."""
        with self.store.db.transaction():
            post = self.posts.find(name)
            if post is None or post.targets[place].state == "withdrawn":
                return False
            target = post.targets[place]
            now = self.messenger.clock.now()
            target.state = "sending"
            target.sent_at = target.sent_at or now.timestamp()
            self.posts.save(post)
            self.store.ledger.reserve(post.key(target), 0, now, True)
            return self.store.ledger.advance(post.key(target), "attempted")

    def _record(
        self,
        post: Post,
        place: int,
        state: State,
        problem: str = "",
        url: str = "",
        is_unsure: bool = True,
    ) -> Target:
        with self.store.db.transaction():
            if stored := self.posts.find(post.id):
                post = stored
            else:  # It has been withdrawn meanwhile.
                post.give_up()
            target = post.targets[place]
            now = self.messenger.clock.now()
            if target.state != "withdrawn" or state == "published":
                target.state = state
                target.problem = self.home.redact(problem)
                target.url = url
            target.not_before = now.timestamp() + 30 * 2 ** (target.tries % _TRIES)
            target.tries += 1
            if not is_unsure:
                target.sent_at = 0
            outcome: LedgerState = "uncertain" if target.sent_at else "failed"
            outcome = "verified" if state == "published" else outcome
            self.store.ledger.advance(post.key(target), outcome, url)
            at = now.isoformat(timespec="seconds")
            about = f"{post.id} {target.name}"
            detail = url or target.problem
            self.store.audit.add(
                Decision(at, post.persona, post.conversation, "publish", about, outcome, detail)
            )
            self.view.save(post)
        return target

    def _tell(self, post: Post, targets: list[Target]) -> None:
        lines = [
            _WORDS[one.state](
                name=code(one.name),
                url=one.url or code(one.name),
                problem=plain(one.problem),
            )
            for one in targets
            if one.state in _WORDS
        ]
        if any(one.state in STUCK for one in targets):
            lines.append(f"“{plain(post.text[:100])}”")
            message = Outgoing(RADA, "\n".join(lines))
            self.view.offer(post.chat, message, [self.view.entry_of(post)], "stuck")
        elif lines:
            self.messenger.say(post.chat, "\n".join(lines), quiet=True)

    def _context(self, post: Post) -> ToolContext:
        persona = self.home.persona(post.persona)
        paths = PathPolicy(self.home, persona)
        # The conversation in which it was approved may have been pruned since.
        talk = Conversation.unstored(post.conversation, post.chat, post.persona)
        now = self.messenger.clock.now()
        return ToolContext(persona, paths, talk, self.prompts.of(persona), now, said=[])

    @asynccontextmanager
    async def _alone(self) -> AsyncIterator[None]:
        """Locks out other processes, so that a post found as `sending` was left by a crash."""
        while (lock := files.try_lock(self.home.run / "publishing.lock")) is None:
            await asyncio.sleep(0.1)
        with lock:
            yield
