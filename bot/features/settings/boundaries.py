"""What a persona may do, in plain words, and the buttons that change it."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from bot.core import abilities
from bot.core.edits import Edit, Editor
from bot.core.registry import Registry
from bot.core.screens import Screen, Step, back
from bot.gate.paths import PathPolicy, is_ordinary, real
from bot.home.home import Home
from bot.support.languages import phrase, tr
from bot.support.markup import code
from common.folders import named, subfolders
from workspaces.boundaries import Level
from workspaces.frontmatter import read_page
from workspaces.persona import Persona
from workspaces.text import FileError

_ASKS = {
    Level.READ: phrase("It asks before every change."),
    Level.WRITE: phrase("It asks before it deletes, or acts outside this machine."),
    Level.EXTERNAL: phrase("It asks before it deletes."),
    Level.DESTRUCTIVE: phrase("It deletes, and acts outside this machine, without asking."),
}
_LISTS = {
    "read": phrase("It may read: {what}"),
    "write": phrase("It may read and change: {what}"),
    "never": phrase("It may never touch: {what}"),
    "network": phrase("It may reach: {what}"),
}
_NEEDS = {
    "read": ["read_file", "list_files"],
    "write": ["read_file", "list_files", "move_files"],
    "network": ["fetch"],
}
_STAYS_CLOSED = phrase("{what} cannot be opened from the chat.")
_HOST = re.compile(r"(\*\.)?([a-z0-9-]+\.)+[a-z][a-z0-9-]+(:[0-9]{1,5})?")


def in_plain_words(persona: Persona) -> list[str]:
    rules = persona.boundaries
    if rules.is_broken:
        return [tr("Its BOUNDARIES.md cannot be read, so all its tools are off.")]
    able = [
        tr("remember and remind"),
        *(words() for tool, words in abilities.MAIN.items() if rules.grants(tool)),
    ]
    lines = [
        tr("It can: {what}.", what=", ".join([*able, *(code(t) for t in rules.tools if "." in t)]))
    ]
    for key, words in _LISTS.items():
        if listed := as_listed(persona, key) + (
            list(map(str, rules.projects)) if key == "read" else []
        ):
            lines.append(words(what=", ".join(map(code, listed[:12]))))
    if rules.network.asks_for_others and (rules.grants("fetch") or rules.grants("shell")):
        lines.append(tr("For any other host it asks."))
    return [*lines, _ASKS[rules.confirm_above]()]


@dataclass(eq=False, repr=False)
class Boundaries:
    home: Home
    editor: Editor
    registry: Registry

    async def browse(self, chat: str, name: str, written: str = "~") -> Screen:
        folder = real(Path.home() / Path(written).expanduser())
        shown = PathPolicy(self.home, self.home.persona(name)).shown(folder)
        again = ("folders", name)
        if not folder.is_dir():
            return Screen(
                tr("There is no folder {what}. Write another.", what=code(written)),
                [back(*again)],
                again,
            )
        choices: list[tuple[str, Step]] = []
        if is_ordinary(folder):
            choices += [
                (tr("✅ Read only"), ("allow", name, "read", shown)),
                (tr("✅ Read and change"), ("allow", name, "write", shown)),
            ]
        inside = [one for one in subfolders(folder) if is_ordinary(real(one))][:30]
        choices += [(f"📁 {one.name[:30]}", (*again, str(one))) for one in inside]
        up = back(*again, str(folder.parent)) if is_ordinary(folder) else back("advisor", name)
        text = tr(
            "Which folder may {persona} open? Choose, or write its path. Here: {what}",
            persona=self.home.title(name),
            what=code(shown.removesuffix("/.")),
        )
        return Screen(text, [*choices, up], again)

    async def allow(
        self, chat: str, name: str, key: str, what: str = "", alone: str = ""
    ) -> Screen:
        """Opens a folder or a host.

        The button under a refusal leads here too, so it checks all again.
        """
        persona = self.home.persona(name)
        to = [] if alone else [back("advisor", name)]
        if key == "tools":
            return self._give(persona, what)
        if key == "network":
            what = re.sub(r"^https?://|/.*", "", what.lower())
            if not _HOST.fullmatch(what):
                return Screen(tr("Write the host, like example.org."), to, ("allow", name, key))
        else:
            policy = PathPolicy(self.home, persona)
            folder = real(Path(what).expanduser())
            if policy.refusal(folder, key == "write") is None:
                return Screen(_LISTS[key](what=code(what)), to)
            if not _can_be_opened(policy, what, writes=key == "write"):
                return Screen(_STAYS_CLOSED(what=code(what)), to)
        done = self._add(persona, key, what)
        return Screen(f"✅ {persona.title}. {_LISTS[key](what=code(what))}", to, done=done)

    async def allow_all(self, chat: str, what: str, writer: str = "") -> Screen:
        """Opens a folder to all who share the person's memory and read files.

        `writer` may change it.
        """
        folder = real(Path(what).expanduser())
        titles = []
        done = Edit({})
        own = await self.allow(chat, writer, "write", what, "alone") if writer else Screen("")
        done.files |= own.done.files if own.done else {}
        for name in self.home.persona_names():
            with suppress(FileError):  # One broken advisor is left out, and the answer shows it.
                persona = self.home.persona(name)
                policy = PathPolicy(self.home, persona)
                if not (persona.shared_memory and persona.boundaries.grants("read_file")):
                    continue
                if _can_be_opened(policy, what, writes=False):
                    done.files |= self._add(persona, "read", what).files
                elif policy.refusal(folder, False):
                    continue
                titles.append(persona.title)
        if not titles:
            return Screen(_STAYS_CLOSED(what=code(what)))
        text = tr("✅ {what} can be read by: {who}.", what=code(what), who=", ".join(titles))
        return Screen(f"{text}\n{own.text}".strip(), done=done if done.files else None)

    def _give(self, persona: Persona, tool: str) -> Screen:
        done = None
        if not (self.registry.why_not_a_tool(tool) or persona.boundaries.grants(tool)):
            tools = [*persona.boundaries.tools, tool]
            done = self.editor.set_in(persona.name, "BOUNDARIES.md", {"tools": tools})
        able = tr("It can: {what}.", what=abilities.of_tool(tool))
        return Screen(f"✅ {persona.title}. {able}", done=done)

    def _add(self, persona: Persona, key: str, what: str) -> Edit:
        rules = persona.boundaries
        values: dict[str, object] = {}
        values[key] = list(dict.fromkeys([*as_listed(persona, key), what]))
        if key == "network" and not rules.network.asks_for_others:
            values["network_only"] = True  # Listing a host must not make all others ask.
        if lacking := [tool for tool in _NEEDS[key] if not rules.grants(tool)]:
            values["tools"] = [*rules.tools, *lacking]
        return self.editor.set_in(persona.name, "BOUNDARIES.md", values)

    async def close(self, chat: str, name: str, key: str = "", what: str = "") -> Screen:
        persona = self.home.persona(name)
        done = None
        if key in _NEEDS:
            kept: object = [one for one in as_listed(persona, key) if one != what]
            if key == "network" and not kept and not persona.boundaries.network.asks_for_others:
                kept = "none"
            done = self.editor.set_in(name, "BOUNDARIES.md", {key: kept})
            persona = self.home.persona(name)
        open_ones = [(key, one) for key in _NEEDS for one in as_listed(persona, key)][:40]
        choices = [(f"✖ {one[-40:]}", ("close", name, key, one)) for key, one in open_ones]
        text = tr("What should be closed to {persona}?", persona=persona.title)
        return Screen(
            text, [*choices, back("advisor", name)], done=done, after_undo=("close", name)
        )


def _can_be_opened(policy: PathPolicy, shown: str, writes: bool) -> bool:
    """Says whether a tap may open the folder. It must still be the one that the button showed."""
    folder = real(Path(shown).expanduser())
    return policy.folder_to_open(folder, writes) == folder and policy.shown(folder) == shown


def as_listed(persona: Persona, key: str) -> list[str]:
    """Returns a key's entries as the file spells them."""
    if key == "network":
        return list(persona.boundaries.network.listed)
    return list(read_page(named(persona.folder, "BOUNDARIES.md"))[0].texts(key, r"[,;] *(?=[~/])"))
