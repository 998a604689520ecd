"""Making, pausing, renaming and archiving personas from the phone."""

from dataclasses import dataclass, replace

from bot.core.edits import Editor
from bot.core.persona_rename import rename, why_not_to
from bot.core.registry import Registry
from bot.core.screens import Screen, back
from bot.features.settings.boundaries import in_plain_words
from bot.features.settings.general import ROOT
from bot.home.home import Home
from bot.support.languages import tr
from bot.support.markup import code, plain
from state.store import Store
from workspaces import scaffold
from workspaces.persona import ARCHIVE, command_for, persona_folders


@dataclass(eq=False, repr=False)
class Advisors:
    home: Home
    store: Store
    editor: Editor
    registry: Registry

    async def all(self, chat: str, *_: str) -> Screen:
        choices = [(title, ("advisor", name)) for name, title in self.home.titles().items()][:60]
        archived = list(persona_folders(self.home.workspaces / ARCHIVE))[:20]
        choices += [(tr("Bring back {name}", name=name), ("restore", name)) for name in archived]
        text = tr(
            "Choose one to see what it may do. For a new one, you can also tell your coach what "
            "you want."
        )
        return Screen(text, [*choices, (tr("➕ New advisor"), ("new-advisor",)), back(*ROOT)])

    async def one(self, chat: str, name: str) -> Screen:
        if not self.home.has_persona(name):
            return await self.all(chat)
        persona = self.home.persona(name)
        beat = self.home.heartbeat(name)
        has_reason = bool((beat.checklist and beat.every) or beat.jobs or beat.calendar)
        writes = tr("It never writes first. Ask it to, and it will propose when.")
        if has_reason:
            writes = (
                tr("It is paused, and does not write first.")
                if beat.paused
                else tr("It writes first when something is due.")
            )
        heard = (
            tr("Other advisors hear of what you tell it.")
            if persona.is_heard
            else tr("No other advisor hears what you tell it.")
        )
        if persona.is_heard and persona.is_sensitive:
            heard = tr(
                "It is sensitive: other advisors read its journal entries, but get your own words "
                "only when they look for them, and never if they can publish."
            )
        model = f"{tr('🧠 Model')}: {code(self.home.model_for(persona).name or 'auto')}"
        text = "\n".join(
            [
                f"**{plain(persona.title)}** /{command_for(name)}",
                model,
                heard,
                writes,
                "",
                *in_plain_words(persona),
            ]
        )
        pause = (
            tr("▶️ Resume") if beat.paused else tr("⏸ Pause"),
            ("pause", name, "no" if beat.paused else "yes"),
        )
        private = (
            tr("🔓 Not private") if persona.is_private else tr("🔒 Private"),
            ("private", name, "no" if persona.is_private else "yes"),
        )
        sensitive = (
            tr("Not sensitive") if persona.is_sensitive else tr("🤫 Sensitive"),
            ("sensitive", name, "no" if persona.is_sensitive else "yes"),
        )
        return Screen(
            text,
            [
                *([] if self.home.host else [(tr("📂 Open a folder"), ("folders", name))]),
                (tr("🌐 Allow a host"), ("allow", name, "network")),
                (tr("✖ Close one"), ("close", name)),
                *([] if self.home.host else [(tr("🧠 Model"), ("models", name))]),
                *([pause] if has_reason else []),
                private,
                sensitive,
                (tr("✏️ Rename"), ("rename", name)),
                (tr("🗄 Archive"), ("archive", name)),
                back("advisors"),
            ],
        )

    async def pause(self, chat: str, name: str, state: str) -> Screen:
        done = self.editor.set_in(name, "HEARTBEAT.md", {"paused": state == "yes"})
        return replace(await self.one(chat, name), done=done, after_undo=("advisor", name))

    async def private(self, chat: str, name: str, state: str) -> Screen:
        done = self.editor.set_in(name, "AGENTS.md", {"private": state == "yes"})
        return replace(await self.one(chat, name), done=done, after_undo=("advisor", name))

    async def sensitive(self, chat: str, name: str, state: str) -> Screen:
        done = self.editor.set_in(name, "AGENTS.md", {"sensitive": state == "yes"})
        return replace(await self.one(chat, name), done=done, after_undo=("advisor", name))

    async def new(self, chat: str, title: str = "", role: str = "") -> Screen:
        problem = title and self.home.why_not_a_name(command_for(title), self.registry.commands)
        if problem or not title:
            return Screen(
                f"{plain(problem)} {tr('What should it be called?')}".strip(),
                [back("advisors")],
                ("new-advisor",),
                has_failed=bool(problem),
            )
        if not role:
            return Screen(
                tr("What is it for? Write a sentence or two."),
                [back("advisors")],
                ("new-advisor", title),
            )
        folder = self.home.workspaces / command_for(title)
        tools = scaffold.usual_tools("advisor", self.registry.tools())
        files = scaffold.files_for("advisor", title, role, tools)
        done = self.editor.plan({folder / n: text for n, text in files.items()})
        self.editor.apply(done, f"Add {folder.name}")
        return replace(await self.one(chat, folder.name), done=done, after_undo=("advisors",))

    async def rename(self, chat: str, name: str, title: str = "") -> Screen:
        """Changes the title, the command, and the name in its page, logs and reminders."""
        new = command_for(title) if title and command_for(title) != command_for(name) else name
        problem = why_not_to(self.home, self.store, self.registry, new) if new != name else ""
        if not self.home.has_persona(name) or self._is_busy(chat, name):
            return await self._not_now(chat, name)
        if problem or not title:
            return Screen(
                f"{plain(problem)} {tr('What should it be called?')}".strip(),
                [back("advisor", name)],
                ("rename", name),
                has_failed=bool(problem),
            )
        self.editor.set_in(name, "AGENTS.md", {"title": title})
        left = rename(self.home, self.store, self.registry, name, new).left if new != name else []
        screen = await self.one(chat, new)
        brief = "\n\n".join([tr("✅ Saved."), *map(plain, left)])
        return replace(screen, text="\n\n".join([*map(plain, left), screen.text]), brief=brief)

    async def archive(self, chat: str, name: str) -> Screen:
        """Puts the persona's folder away. Its page and its logs stay."""
        target = self.home.workspaces / ARCHIVE / name
        is_last = len(self.home.persona_names()) < 2
        if (
            is_last
            or target.exists()
            or not self.home.has_persona(name)
            or self._is_busy(chat, name)
        ):
            return await self._not_now(chat, name)
        title = self.home.title(name)
        for talk in self.store.conversations.unclosed():
            if talk.persona == name:
                self.store.conversations.end(talk)
        target.parent.mkdir(exist_ok=True)
        self.home.folder_of(name).rename(target)
        self.store.commits.later(f"Archive {name}")
        text = tr(
            "{persona} is archived. Its files, its page and its conversations are kept.",
            persona=title,
        )
        return Screen(text, [(tr("↩️ Undo"), ("restore", name)), back("advisors")])

    async def restore(self, chat: str, name: str) -> Screen:
        source = persona_folders(self.home.workspaces / ARCHIVE).get(name)
        if problem := source and self.home.why_not_a_name(name, self.registry.commands, True):
            return Screen(plain(problem), [back("advisors")])
        if source:
            source.rename(self.home.workspaces / name)
            self.store.commits.later(f"Bring back {name}")
        return replace(await self.one(chat, name), brief=tr("✅ Saved."))

    def _is_busy(self, chat: str, name: str) -> bool:
        """Says whether a turn of the persona runs in another chat, and so holds its folder."""
        store = self.store
        lanes = (lane for lane in self.store.inbox.lanes() if lane != chat)
        turns = (item.turn for item in map(store.inbox.oldest, lanes) if item and item.turn)
        return any(
            store.conversations.get(store.turns.get(turn).conversation).persona == name
            for turn in turns
        )

    async def _not_now(self, chat: str, name: str) -> Screen:
        text = tr(
            "That cannot be done now: it is at work, or the last one, or an archived one has its "
            "name."
        )
        return Screen(text, [back("advisor", name)])
