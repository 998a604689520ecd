"""The Advisors page: a persona's files with their history, what it may do, and what it did."""

import asyncio
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from bot.conversation.cards import Cards
from bot.core import phrases
from bot.core.edits import Editor, version_of
from bot.core.pages import Form, Item, Panel, Query, link, tap
from bot.core.screens import Screen
from bot.features.settings.advisors import Advisors
from bot.home.home import Home
from bot.support.languages import tr
from bot.support.markup import block, code, diff
from channels.web.channel import CHAT
from common.text import Text
from state import git
from workspaces.boundaries import parse_boundaries
from workspaces.folders import named
from workspaces.persona import parse_role
from workspaces.schedule import parse_heartbeat
from workspaces.text import FileError, decode, read_text

_FILES = ("AGENTS.md", "SOUL.md", "BOUNDARIES.md", "HEARTBEAT.md", "MEMORY.md")


@dataclass(eq=False, repr=False)
class AdvisorsPage:
    home: Home
    editor: Editor
    advisors: Advisors
    cards: Cards

    async def show(self, query: Query) -> list[Panel]:
        titles = self.home.titles()
        name = query.get("name", "")
        file = query.get("file", "")
        if name not in titles:
            items = [
                Item("", links=[(title, link("advisors", name=one))])
                for one, title in titles.items()
            ]
            new = Item("", choices=[(tr("➕ New advisor"), ("new-advisor",))])
            return [Panel(tr("Choose one to see what it may do."), [*items, new], layout="columns")]
        files = Panel(
            tr("Its files"), links=[(one, link("advisors", name=name, file=one)) for one in _FILES]
        )
        if file not in _FILES:
            return [await self._about(name), files, self._grants(name), self._deeds(name)]
        path = self._path(name, file)
        here = [(titles[name], link("advisors", name=name))]
        if "history" in query:
            versions = await asyncio.to_thread(self._versions, name, file)
            return [
                Panel(
                    f"{titles[name]} · {file}",
                    versions,
                    tr("It has no earlier version."),
                    links=here,
                ),
                files,
            ]
        text = read_text(path)
        form = Form(text, ("save-file", name, file, version_of(text)))
        history = (tr("Earlier versions"), link("advisors", name=name, file=file, history="1"))
        return [Panel(f"{titles[name]} · {file}", form=form, links=[history, *here]), files]

    async def save(self, chat: str, name: str, file: str, seen: str, text: str) -> Screen:
        """`seen` is the digest of the text that the edit began from. Raises FileError."""
        path = self._path(name, file)
        text = text.rstrip("\n") + "\n"
        change = self.editor.plan({path: text})
        ((now, _),) = change.files.values()
        if self.home.has_persona(name) and (version_of(now) == seen or now == text):
            self._check(name, file, text)
            if self.editor.apply(change, f"Edit {file} of {name}") and read_text(path) == text:
                return Screen(tr("✅ Saved."), done=change)
        now = read_text(path)
        parts = (
            tr("Not saved: the file has changed since you opened it. It now says:"),
            block(now),
            tr("Your text would change it like this:"),
            diff(now, text),
        )
        overwrite = ("save-file", name, file, version_of(now))
        return Screen("\n".join(parts), has_failed=True, overwrite=overwrite)

    def _check(self, name: str, file: str, text: str) -> None:
        """Raises FileError."""
        path = self._path(name, file)
        if file == "AGENTS.md":
            self.home.model_for(parse_role(text, path))
        elif file == "HEARTBEAT.md":
            parse_heartbeat(text, path)
        elif file == "BOUNDARIES.md":
            for tool in parse_boundaries(text, path).tools:
                if problem := self.advisors.registry.why_not_a_tool(tool):
                    raise FileError(path, Text("tools: {problem}", problem=problem))

    async def go_back(self, chat: str, name: str, file: str, seen: str, commit: str) -> Screen:
        old = await asyncio.to_thread(self._text_at, commit, self._path(name, file))
        return (
            await self.save(chat, name, file, seen, old)
            if old
            else Screen(tr("It has no earlier version."))
        )

    async def _about(self, name: str) -> Panel:
        try:
            screen = await self.advisors.one(CHAT, name)
        except FileError as error:
            return Panel(name, [Item(phrases.file_broken(error))])
        return Panel(screen=Screen(screen.text, screen.choices[:-1]))

    def _grants(self, name: str) -> Panel:
        own = (
            (key, grant)
            for key, grant in self.cards.store.grants.all().items()
            if grant.persona == name
        )
        items = [
            Item(self.cards.describe(grant), choices=[(tr("Revoke"), tap(CHAT, f"revoke:{key}"))])
            for key, grant in own
        ]
        return Panel(tr("Allowed with Always"), items, tr("Nothing is allowed with Always."))

    def _deeds(self, name: str) -> Panel:
        items = [
            Item(
                f"{code(one.tool)} · {tr(one.decision)}",
                note=one.at[:16].replace("T", " "),
                folded=block(f"{one.arguments}\n{one.detail}"),
            )
            for one in self.cards.store.audit.latest(name, 20)
        ]
        return Panel(tr("What it did"), items, tr("It has used no tool yet."))

    def _versions(self, name: str, file: str) -> list[Item]:
        path = self._path(name, file)
        items = []
        now = read_text(path)
        with suppress(git.GitError):
            git_path = f":(literal){path.relative_to(self.home.root)}"
            has_history = (self.home.root / ".git").exists()
            log = (
                git.run(self.home.root, "log", "-8", "--format=%H %cI %s", "--", git_path)
                if has_history
                else ""
            )
            for commit, at, subject in re.findall(r"(?m)^(\w+) (\S+) (.*)$", log):
                old = self._text_at(commit, path)
                if old and old != now:
                    choice = (
                        tr("Go back to this"),
                        ("earlier-file", name, file, version_of(now), commit),
                    )
                    items.append(
                        Item(diff(now, old), at[:16].replace("T", " "), subject, choices=[choice])
                    )
        return items

    def _text_at(self, commit: str, path: Path) -> str:
        name = f"{commit}:{path.relative_to(self.home.root)}"
        return decode(git.run_raw(self.home.root, "show", name, check=False), path)

    def _path(self, name: str, file: str) -> Path:
        return named(self.home.workspaces / name, file)
