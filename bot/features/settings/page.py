"""The Advisors page: a persona's files with their history, what it may do, and what it did."""

import asyncio
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from bot.conversation.cards import Cards
from bot.core import phrases
from bot.core.edits import Editor, version_of
from bot.core.pages import Field, Form, Item, Panel, Query, link, tap
from bot.core.screens import Screen
from bot.core.time_words import moment
from bot.features.settings.advisors import Advisors
from bot.features.settings.forms import setting
from bot.home.home import Home
from bot.support.languages import phrase, retold, tr
from bot.support.markup import block, code, diff, plain
from channels.web.channel import CHAT
from common.folders import named
from common.text import Text
from state import git
from workspaces.boundaries import parse_boundaries
from workspaces.persona import ARCHIVE, parse_role, persona_folders
from workspaces.schedule import parse_heartbeat
from workspaces.text import FileError, decode, read_text

_FILES = {
    "AGENTS.md": phrase("Its role"),
    "SOUL.md": phrase("Its character"),
    "BOUNDARIES.md": phrase("Its boundaries"),
    "HEARTBEAT.md": phrase("When it writes first"),
    "MEMORY.md": phrase("Its notes"),
}
_CIRCLES = {
    "open": phrase("Shared with the others"),
    "sensitive": phrase("Sensitive"),
    "private": phrase("Private"),
}
_DECIDED = {
    "allow": phrase("Allowed"),
    "ask": phrase("Asked you"),
    "refuse": phrase("Refused"),
    "approve": phrase("You approved"),
    "always": phrase("You allowed it always"),
    "deny": phrase("You denied it"),
    "expire": phrase("Got no answer"),
}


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
            return self._all()
        if file not in _FILES:
            items = [
                Item(about(), note=one, address=link("advisors", name=name, file=one))
                for one, about in _FILES.items()
            ]
            files = Panel(tr("Its files"), items)
            return [*await self._about(name), files, self._grants(name), self._deeds(name)]
        heading = _FILES[file]()
        above = (titles[name], link("advisors", name=name))
        if "history" in query:
            versions = await asyncio.to_thread(self._versions, name, file)
            empty = tr("It has no earlier version.")
            return [Panel(items=versions, empty=empty, heading=heading, above=above)]
        text = read_text(self._path(name, file))
        field = Field(file, text, "file", is_optional=True)
        form = Form(("save-file", name, file, version_of(text)), [field])
        history = (tr("Earlier versions"), link("advisors", name=name, file=file, history="1"))
        return [Panel(form=form, links=[history], heading=heading, above=above)]

    async def set(self, chat: str, name: str, what: str, typed: str) -> Screen:
        """Takes one of the forms of an advisor's own view."""
        if not self.home.has_persona(name):
            return Screen(tr("That is no longer there."))
        if what == "pause":
            return await self.advisors.pause(chat, name, typed)
        values: dict[str, object] = {"private": typed == "private"}
        if typed != "private":
            values["sensitive"] = typed == "sensitive"
        return Screen(tr("✅ Saved."), done=self.editor.set_in(name, "AGENTS.md", values))

    def _all(self) -> list[Panel]:
        items = [
            Item(plain(title), value=self._circle(name), address=link("advisors", name=name))
            for name, title in self.home.titles().items()
        ]
        archived = [
            Item(plain(name), choices=[(tr("Bring back {name}", name=name), ("restore", name))])
            for name in persona_folders(self.home.workspaces / ARCHIVE)
        ]
        role = Field(tr("What is it for? Write a sentence or two."), kind="lines")
        form = Form(("new-advisor",), [Field(tr("Name")), role])
        new = Item(tr("New advisor"), form=form, key="new")
        return [Panel(items=items), Panel(tr("Archived"), archived), Panel(items=[new])]

    def _circle(self, name: str) -> str:
        """Names only what is out of the ordinary."""
        try:
            role = self.home.role(name)
        except FileError:
            return ""  # Its own view names the file.
        if role.is_private:
            return _CIRCLES["private"]()
        return _CIRCLES["sensitive"]() if role.is_sensitive else ""

    async def save(self, chat: str, name: str, file: str, seen: str, text: str) -> Screen:
        """`seen` is the digest of the text that the edit began from. Raises FileError."""
        path = self._path(name, file)
        text = text.rstrip("\n") + "\n"
        change = self.editor.plan({path: text})
        ((now, _),) = change.files.values()
        if self.home.has_persona(name) and (version_of(now) == seen or now == text):
            try:
                self._check(name, file, text)
            except FileError as error:
                own = FileError(Path(file), error.problem, error.line)
                return Screen(plain(retold(own)), has_failed=True)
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

    async def _about(self, name: str) -> list[Panel]:
        try:
            screen = await self.advisors.one(CHAT, name)
        except FileError as error:
            return [Panel(items=[Item(phrases.file_broken(error))], heading=name)]
        persona = self.home.persona(name)
        steps = {step[0]: (label, step) for label, step in screen.choices}
        circle = "sensitive" if persona.is_sensitive else "open"
        circles = [(one, label()) for one, label in _CIRCLES.items()]
        heard = Field(tr("What you tell it"), "private" if persona.is_private else circle)
        model = self.home.model_for(persona).name
        other = Field(tr("🧠 Model"), model, hint=tr("Leave it empty for the usual one."))
        items = [
            setting(("rename", name), Field(tr("Name"), persona.title)),
            setting(("set-advisor", name, "circle"), replace(heard, options=circles)),
        ]
        if "models" in steps:
            listed = [(tr("Choose from a list"), ("models", name))]
            items.append(setting(("use-model", name), replace(other, is_optional=True), listed))
        if "pause" in steps:
            paused = "yes" if self.home.heartbeat(name).paused else "no"
            states = [("no", tr("on")), ("yes", tr("off"))]
            field = Field(tr("Writes first"), paused, options=states)
            items.append(setting(("set-advisor", name, "pause"), field))
        # The screen's first two lines are its title and its model.
        able = "\n\n".join(filter(None, screen.text.split("\n")[2:]))
        choices = [steps[one] for one in ("folders", "allow", "close", "archive") if one in steps]
        return [
            Panel(items=items, heading=persona.title),
            Panel(tr("What it may do"), [Item(able, choices=choices, is_open=True)]),
        ]

    def _grants(self, name: str) -> Panel:
        own = (
            (key, grant)
            for key, grant in self.cards.store.grants.all().items()
            if grant.persona == name
        )
        items = [
            Item(
                self.cards.always.describe(grant),
                choices=[(tr("Revoke"), tap(CHAT, f"revoke:{key}"))],
            )
            for key, grant in own
        ]
        return Panel(tr("Allowed with Always"), items, tr("Nothing is allowed with Always."))

    def _deeds(self, name: str) -> Panel:
        items = [
            Item(
                code(one.tool),
                value=_DECIDED[one.decision]() if one.decision in _DECIDED else tr(one.decision),
                note=self._when(one.at),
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
                        Item(
                            diff(now, old), self._when(at), subject, choices=[choice], is_open=True
                        )
                    )
        return items

    def _when(self, iso: str) -> str:
        now = self.cards.clock.now()
        return moment(datetime.fromisoformat(iso).astimezone(now.tzinfo), now.date())

    def _text_at(self, commit: str, path: Path) -> str:
        name = f"{commit}:{path.relative_to(self.home.root)}"
        return decode(git.run_raw(self.home.root, "show", name, check=False), path)

    def _path(self, name: str, file: str) -> Path:
        return named(self.home.folder_of(name), Path(file).name)
