"""A vault's own AGENTS.md or CLAUDE.md is followed once the person has approved that very text."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache, partial
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec import Struct

from bot.conversation import envelope
from bot.core import details, phrases
from bot.core.buttons import ButtonKind, Press
from bot.core.channels import Channels
from bot.core.edits import version_of
from bot.core.messenger import RADA, Messenger
from bot.core.scheduler import Due
from bot.features.wiki.vault import RULES_FILES
from bot.gate.rules import WIKI
from bot.support import templates
from bot.support.languages import phrase, tr
from bot.support.markup import block, code, plain
from bot.support.wording import listed
from channels.base import Outgoing
from common.folders import named
from state import files
from state.grants import Grant
from state.notes import Note
from workspaces.text import FileError, read_text

TEXTS = templates.load(__file__)
LONGEST = 18_000
_SETTLED_AFTER = 600
"""An editor saves every few seconds, and the person is asked only once they have finished."""
_OFFER = phrase("Your wiki {vault} has rules of its own, in {files}. Shall I follow them there?")
_CHANGED = phrase("The rules of your wiki {vault} have changed. Shall I follow the new {files}?")
_FREELY = phrase(
    "With “file freely”, {keeper} adds to your notes without asking, and each change has Undo."
)
_TOO_LONG = phrase(
    "The rules of your wiki {vault} are over {most:,} characters, so I cannot follow them. "
    "Shorten {files}."
)


class Rules(NamedTuple):
    files: tuple[str, ...]
    text: str

    @property
    def version(self) -> str:
        return version_of(self.text)


class Answer(Struct):
    version: str
    state: Literal["asked", "followed", "declined", "too long"]
    offer: str = ""


class Offer(Struct):
    vault: str
    version: str
    keeper: str
    """This persona may file freely, if the person chooses that."""


OFFER = ButtonKind("wiki-rules", Offer, works_anywhere=True)
_ANSWER = Note("wiki-rules", Answer)


@dataclass(eq=False, repr=False)
class Keeper:
    messenger: Messenger
    channels: Channels

    def __post_init__(self) -> None:
        self._home = self.messenger.home
        self._store = self.messenger.store

    def files(self) -> list[Path]:
        return [Path(vault, name) for vault in self._home.vaults for name in RULES_FILES]

    def marker(self, vault: str) -> str:
        """Returns the words by which a conversation is known to have the rules, or "" for none."""
        answer = self._store.notes.get(_ANSWER, vault)
        version = _rules_of(vault).version
        is_followed = answer and answer.state == "followed" and answer.version == version
        return TEXTS["marker"].format(vault=vault, version=version) if is_followed else ""

    def followed(self, vault: str) -> str:
        return _rules_of(vault).text if self.marker(vault) else ""

    def for_model(self, vault: str) -> str:
        marker = self.marker(vault)
        text = TEXTS["followed"].format(marker=marker, text=_rules_of(vault).text)
        return envelope.as_text(text) if marker else ""

    def plan(self) -> Iterator[Due]:
        chat = self.channels.main_chat()
        now = self.messenger.clock.time()
        for vault in self._home.vaults:
            if chat and self._needs_asking(vault):
                saved = max(_saved_at(Path(vault, name)) for name in _rules_of(vault).files)
                is_change = self._store.notes.get(_ANSWER, vault) and saved <= now
                at = datetime.fromtimestamp(saved + _SETTLED_AFTER if is_change else now, UTC)
                yield Due(at, partial(self.ask_if_needed, chat, vault))

    def ask_if_needed(self, chat: str, vault: str) -> None:
        if self._needs_asking(vault):
            self.ask(chat, vault)

    def ask(self, chat: str, vault: str) -> None:
        """It needs a transaction, and says nothing unless there are rules still to be followed."""
        rules = _rules_of(vault)
        if not rules.text or self.marker(vault):
            return
        old = self._store.notes.get(_ANSWER, vault)
        if old:
            self.messenger.withdraw(chat, old.offer, phrases.REPLACED())
        words = {"vault": code(Path(vault).name), "files": listed(map(code, rules.files))}
        if len(rules.text) > LONGEST:
            self.messenger.say(chat, _TOO_LONG(most=LONGEST, **words), quiet=True)
            self._store.notes.set(_ANSWER, Answer(rules.version, "too long"), vault)
            return
        text = (_CHANGED if old and old.state == "followed" else _OFFER)(**words)
        labels = {"follow": tr("✅ Follow them")}
        keeper = self._keeper_without_grant(vault)
        if keeper:
            text += " " + _FREELY(keeper=plain(self._home.title(keeper)))
            labels["freely"] = tr("♾️ Follow, and file freely")
        labels["decline"] = tr("No")
        whole = details.button(details.keep(self.messenger, chat, block(rules.text)))
        message = Outgoing(RADA, text, (whole,), quiet=True)
        key = self.messenger.offer(
            chat, message, OFFER, Offer(vault, rules.version, keeper), labels
        )
        self._store.notes.set(_ANSWER, Answer(rules.version, "asked", key), vault)

    def on_press(self, press: Press[Offer]) -> None:
        offer = press.value
        if press.verb == "decline":
            self._store.notes.set(_ANSWER, Answer(offer.version, "declined"), offer.vault)
            self.messenger.close(press, tr("I will not follow them. /wiki offers them again."))
        elif _rules_of(offer.vault).version != offer.version:
            self.messenger.close(press, tr("That has changed since."))
            self.ask(press.chat, offer.vault)
        else:
            self._store.notes.set(_ANSWER, Answer(offer.version, "followed"), offer.vault)
            outcome = tr("I follow them from now on.")
            if press.verb == "freely" and offer.keeper:
                self._store.grants.add(Grant(offer.keeper, WIKI, (offer.vault,)))
                outcome += " " + tr("/grants takes back the filing without asking.")
            self.messenger.close(press, outcome)

    def _needs_asking(self, vault: str) -> bool:
        """An offer that was declined or passed over is not made again."""
        rules = _rules_of(vault)
        old = self._store.notes.get(_ANSWER, vault)
        if old is None or not rules.text:
            return bool(rules.text)
        if old.state == "too long":
            return len(rules.text) <= LONGEST
        return old.state == "followed" and old.version != rules.version

    def _keeper_without_grant(self, vault: str) -> str:
        for name in self._home.persona_names():
            with suppress(FileError):
                if self._home.role(name).keeps_wiki:
                    has_it = Grant(name, WIKI, (vault,)) in self._store.grants.of(name, WIKI)
                    return "" if has_it else name
        return ""


def _rules_of(vault: str) -> Rules:
    paths = tuple(named(Path(vault), name) for name in RULES_FILES)
    return _read(paths, tuple(map(files.stamp, paths)))


@lru_cache(maxsize=16)
def _read(paths: tuple[Path, ...], stamps: tuple[str, ...]) -> Rules:
    """One of the two files often only links to the other."""
    texts: dict[str, str] = {}
    for path in paths:
        with suppress(FileError):
            text = "" if path.is_symlink() else read_text(path).strip()
            if text and text not in texts.values():
                texts[path.name] = text
    return Rules(tuple(texts), "\n\n".join(texts.values()))


def _saved_at(path: Path) -> float:
    with suppress(OSError):
        return path.stat().st_mtime
    return 0
