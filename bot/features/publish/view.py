"""The posts that wait, and Withdraw and Try again.

What a tap has approved is in the database, so that is what is shown, whatever the register says.
"""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from bot.core import time_words
from bot.core.events import OpenWanted
from bot.core.messenger import RADA, Messenger
from bot.core.open_things import OpenThing
from bot.core.pages import Item
from bot.core.records.book import Book
from bot.core.records.record import id_for
from bot.core.records.view import ANSWERED, Deed, Shown, View
from bot.features.publish import register
from bot.features.publish.posts import STUCK, Post, Posts
from bot.features.publish.register import Entry
from bot.support.languages import phrase, tr
from bot.support.markup import block, code, plain
from channels.base import Outgoing
from state.pages import one_line
from workspaces.text import FileError

WAITING = "waiting"


class PostView(View[Entry]):
    def __init__(self, book: Book[Entry], messenger: Messenger, posts: Posts) -> None:
        super().__init__(book, messenger)
        self.posts = posts
        self._home = messenger.home
        self.title = phrase("Posts that wait")

    def save(self, post: Post) -> None:
        """A text that the person has edited in the register stays as they left it."""
        with self.messenger.store.db.transaction():
            self.posts.save(post)
            entry = self.entry_of(post)
            if old := self.book.find(post.id, entry.file):
                entry = replace(entry, text=old.text)
            with suppress(FileError):  # A broken register must not make a post go twice.
                if self._home.has_persona(post.persona):
                    self.book.put(entry)
        if post.is_over:
            shutil.rmtree(self._home.run / "posts" / post.id, ignore_errors=True)

    def withdraw(self, post: Post) -> None:
        for target in post.targets:
            if target.state in ("waiting", *STUCK):
                target.state = "withdrawn"
        self.save(post)

    def entry_of(self, post: Post) -> Entry:
        return register.entry_of(post, self._home.settings.timezone)

    def when(self, post: Post) -> str:
        now = self.messenger.clock.now()
        return time_words.fixed_moment(datetime.fromtimestamp(post.at, now.tzinfo), now.date())

    def announce(self, chat: str, post: Post, warning: str = "") -> str:
        """Returns the message's tag. A warning is its persona's, who can then mend the post."""
        names = ", ".join(code(one.name) for one in post.targets if one.state != "published")
        text = tr(
            "🗓 Goes out {when}, to {names}: {text}",
            when=self.when(post),
            names=names,
            text=plain(post.text[:100]),
        )
        name = post.persona if warning and self._home.has_persona(post.persona) else None
        speaker = self._home.title(name) if name else RADA
        message = Outgoing(speaker, f"{text}\n\n{warning}".strip(), quiet=not warning)
        return self.offer(chat, message, [self.entry_of(post)], WAITING, name)

    def show_waiting(self, chat: str) -> bool:
        for post in self.posts.all():
            self.announce(chat, post)
        return bool(self.posts.all())

    def open_things(self, event: OpenWanted) -> Iterator[OpenThing]:
        for post in () if event.only_deadlines else self.posts.all():
            entry = self.entry_of(post)
            at = datetime.fromtimestamp(post.at, self._home.settings.timezone)
            is_stuck = any(one.state in STUCK for one in post.targets)
            yield OpenThing(
                key=f"post:{post.id}",
                text=plain(one_line(post.text)[:100]),
                sign="📣",
                owner=f"own:{post.persona}",
                day=at.date(),
                at=at.time().replace(second=0, microsecond=0),
                note=self.standing(entry) if is_stuck else "",
                choices=self.choices(entry),
                is_routine=not is_stuck,
                is_untrusted=True,
                has_own_panel=True,
            )

    def listed(self) -> list[Entry]:
        return [self.entry_of(post) for post in self.posts.all()]

    def find(self, file: str, name: str) -> Entry | None:
        post = self.posts.find(name)
        return self.entry_of(post) if post else super().find(file, name)

    def item(self, record: Entry) -> Item:
        names = ", ".join(one.name for one in record.places)
        return Item(block(record.text), note=f"{record.when} · {names}")

    def version(self, record: Entry) -> str:
        """Each Try again makes another, so that one button cannot post a second time."""
        post = self.posts.find(record.id)
        return id_for(post.tap if post else None)

    def mode_after(self, mode: str) -> str:
        return mode if mode == WAITING else ANSWERED

    def actions(self, record: Entry, mode: str) -> dict[str, str]:
        post = self.posts.find(record.id)
        states = {one.state for one in post.targets} if post else set()
        labels = {"again": tr("Try again")} if states.intersection(STUCK) else {}
        if states.intersection(("waiting", *STUCK)):
            labels["withdraw"] = tr("Withdraw")
        return labels

    def perform(self, deed: Deed[Entry]) -> str:
        post = self.posts.find(deed.record.id)
        assert post, "only one that waits has actions"
        if deed.verb == "withdraw":
            self.withdraw(post)
            return tr("Withdrawn: {text}", text=plain(post.text[:100]))
        post.try_again(self.messenger.clock.time())
        self.save(post)
        return tr("Trying again.")

    def standing(self, record: Entry) -> str:
        states = {one.state for one in record.places}
        if states == {"withdrawn"}:
            return tr("Withdrawn: {text}", text=plain(record.text[:100]))
        if states == {"published"}:
            return tr("📣 Published.")
        if states.intersection(STUCK):
            return tr("⚠️ It has not been published everywhere.")
        return tr("It still waits.") if "waiting" in states else tr("That post no longer waits.")

    def adopt_buttons(self) -> None:
        """A waiting post's buttons from an earlier release have these keys, and the verb `post`."""
        for post in self.posts.all():
            keys = {"withdraw": "withdraw", "again": f"again{post.at + post.tap:.0f}"}
            for verb, label in self.actions(self.entry_of(post), WAITING).items():
                target = self.target(self.entry_of(post), WAITING)
                target.buttons = {"post": (verb, label)}
                key = f"{keys[verb]}:{post.id}"
                self.messenger.keep(post.chat, self.kind, Shown([target]), key=key)
