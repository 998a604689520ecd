"""A wiki that is kept for its owner: by its own rules, with Undo, and checked each week."""

from dataclasses import replace
from pathlib import Path

from bot.api.context import Context
from bot.core.events import NotesWillChange, on
from bot.core.feature import Command, Feature
from bot.core.scheduler import Timer
from bot.core.screens import Screen
from bot.core.tools import rare, tool
from bot.features.wiki import rules
from bot.features.wiki.checker import Checker
from bot.features.wiki.filing import file_in_wiki
from bot.features.wiki.guard import Guard
from bot.features.wiki.looking import Looker
from bot.features.wiki.writer import UNWRITE, Writer
from bot.gate.paths import is_ordinary, real
from bot.support.languages import phrase, tr
from bot.support.markup import code
from channels.base import Incoming
from workspaces.persona import Persona


def feature(rada: Context) -> Feature:
    home = rada.home
    keeper = rules.Keeper(rada.messenger, rada.channels)
    writer = Writer(rada.messenger)
    checker = Checker(rada.messenger, rada.channels, writer)

    def has_wiki(persona: Persona) -> bool:
        return persona.shared_memory and bool(home.settings.wiki)

    async def add(chat: str, written: str = "") -> Screen:
        return _add(rada, written)

    async def on_command(message: Incoming) -> None:
        """With a folder, it makes that a wiki. Without one, it checks those that there are."""
        chat = message.chat
        written = "".join(message.text.split(maxsplit=1)[1:]).strip()
        if written or not home.vaults:
            await rada.menus.open(chat, ("wiki", written))
            return
        for vault in home.vaults:
            tell = await checker.check(chat, vault, is_asked=True)
            with rada.store.db.transaction():
                tell()
                keeper.ask(chat, vault)

    about = phrase("Check your wiki, or name one")
    looking = rare(tool(Looker(rada.recall, keeper).open_wiki, has_wiki))
    filing = replace(rare(tool(file_in_wiki, has_wiki)), plans_in_thread=True)
    return Feature(
        tools=[replace(one, comes_with=_keeps_wiki, is_one_job=True) for one in (looking, filing)],
        commands=[Command("wiki", about, lambda call: None, 76, on_command)],
        menus={"wiki": add},
        buttons=[
            rules.OFFER.handled_by(keeper.on_press),
            UNWRITE.handled_by(writer.undo),
            checker.handler(),
        ],
        timers=[
            Timer("wiki-rules-offered", keeper.plan, files=keeper.files),
            Timer("wiki-checked", checker.plan),
        ],
        listeners=[on(NotesWillChange, Guard(keeper, writer).on_change)],
    )


def _keeps_wiki(persona: Persona) -> bool:
    rules = persona.boundaries
    return (persona.keeps_wiki and rules.grants("write_file")) or rules.grants("file_in_wiki")


def _add(rada: Context, written: str) -> Screen:
    if not written:
        return Screen(tr("Where is your wiki? Write its folder, such as ~/Notes."), asks=("wiki",))
    folder = real(Path.home() / Path(written).expanduser())
    root = real(rada.home.root)
    if not folder.is_dir():
        text = tr("There is no folder {what}. Write another.", what=code(written))
        return Screen(text, asks=("wiki",))
    if not is_ordinary(folder) or folder.is_relative_to(root) or root.is_relative_to(folder):
        return Screen(tr("{what} cannot be opened from the chat.", what=code(written)))
    done = None
    if str(folder) not in rada.home.vaults:
        done = rada.editor.set({"wiki": [*map(str, rada.home.settings.wiki), str(folder)]})
    text = tr("✅ {what} is your wiki. All advisors can read it.", what=code(folder.name))
    return Screen(text, done=done)
