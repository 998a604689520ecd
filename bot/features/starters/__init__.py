"""Offers a newer Rada's starters to a home that was set up with an older one."""

import hashlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from msgspec import Struct

from bot.api.context import Context
from bot.core import details, phrases
from bot.core.buttons import ButtonKind, Press
from bot.core.events import TurnEnded, on
from bot.core.feature import Command, Feature
from bot.core.messenger import RADA, Messenger
from bot.core.skill_approvals import SkillApprovals
from bot.home.home import Home
from bot.support.languages import phrase, tr
from bot.support.markup import code, diff, first_lines
from bot.support.wording import changes, file_name, paragraphs
from channels.base import Address, Outgoing
from state.notes import Note
from state.store import Store
from workspaces.persona import STARTERS, Persona

_OFFERED = Note("starters:offered", str)
_NEWS = phrase(
    "This version of Rada has new instructions, tools and checklists for the starter personas. "
    "With them, advisors follow up on what you promise, track numbers, and write first before a "
    "date that matters.\n\nFiles that you have not edited: {count}."
)
_EDITED = phrase("You have edited {file}. This would bring it up to date, and keep your edits:")
_REPLACED = phrase(
    "You have edited {file} where it has changed. The new one would replace your edits:"
)


class Texts(Struct):
    files: dict[str, tuple[str, str]]
    """Each file has its text as it was shown, and as it would be."""


UPDATE = ButtonKind("starters", Texts, survives_erasing=True)


def feature(rada: Context) -> Feature:
    offer = Offer(rada.home, rada.store, rada.messenger, rada.skills)
    about = phrase("Update the starter personas")
    return Feature(
        commands=[Command("starters", about, lambda call: offer.show(call.chat, True), 90)],
        buttons=[UPDATE.handled_by(offer.on_press)],
        listeners=[on(TurnEnded, lambda event: offer.after_answer(event.persona, event.chat))],
    )


@dataclass(eq=False, repr=False)
class Offer:
    home: Home
    store: Store
    messenger: Messenger
    skills: SkillApprovals

    def after_answer(self, persona: Persona, chat: str) -> None:
        if Address.parse(chat).channel != "terminal" and self.store.notes.set(_OFFERED, _version()):
            self.show(chat, False)

    def show(self, chat: str, was_asked: bool) -> None:
        from bot.features.starters.updates import find

        updates = find(self.home)
        name = self.store.markdown.name
        plain = {name(one.path): (one.now, one.new) for one in updates if not one.is_edited}
        if plain:
            self._offer(chat, _NEWS(count=len(plain)), plain, tr("Update all"))
        for one in (one for one in updates if one.is_edited):
            title = (_EDITED if one.keeps_edits else _REPLACED)(file=file_name(name(one.path)))
            text = paragraphs(title, first_lines(changes(one.now, one.new).splitlines(), 1500, 20))
            self._offer(chat, text, {name(one.path): (one.now, one.new)}, tr("Update"))
        if was_asked and not updates:
            self.messenger.say(chat, tr("The starter personas are up to date."))

    def on_press(self, press: Press[Texts]) -> None:
        if press.verb != "update":
            self.messenger.close(press, tr("Left as it is. /starters offers it again."))
            return
        left = [
            name for name, texts in press.value.files.items() if not self._replace(name, *texts)
        ]
        changed = tr("Left, since it has changed: {files}", files=", ".join(map(file_name, left)))
        self.messenger.close(press, changed if left else phrases.DONE())

    def _offer(self, chat: str, text: str, files: dict[str, tuple[str, str]], label: str) -> None:
        labels = {"update": label, "keep": tr("Keep mine")}
        exact = "\n".join(f"{code(path)}\n{diff(*texts)}" for path, texts in files.items())
        button = details.button(details.keep(self.messenger, chat, exact))
        self.messenger.offer(
            chat, Outgoing(RADA, text, (button,), quiet=True), UPDATE, Texts(files), labels
        )

    def _replace(self, name: str, shown: str, new: str) -> bool:
        path = self.home.root / name
        markdown = self.store.markdown
        markdown.change(path, lambda now: new if now == shown else now, "Update a starter")
        is_done = markdown.read(path) == new
        if is_done and path.name.lower() == "skill.md":
            self.skills.approve(path, new)
        return is_done


@cache
def _version() -> str:
    return hashlib.sha256(
        b"".join(map(Path.read_bytes, sorted(STARTERS.rglob("*.md"))))
    ).hexdigest()
