"""Passes a task to another persona: its text and the names of its sources, and nothing else."""

import os

import yaml

from bot import notices
from bot.actions.gate import Effects
from bot.actions.reach import Reach
from bot.chat import colleagues, tasks
from bot.languages import tr
from bot.tools.base import TEXT, TEXTS, Action, Refused, Scene, ToolError, tool
from bot.tools.reading import require_file
from state.files import numbered
from state.pages import one_line
from workspaces.boundaries import Level
from workspaces.persona import command_for


@tool(
    "Pass a task to another persona. sources: files that it rests on; they are named, not copied.",
    ("sources",),
    to=TEXT,
    task=TEXT,
    sources=TEXTS,
)
def handoff(scene: Scene, to: str, task: str, sources: list[str] | None = None) -> Action:
    services, sender, home = scene.services, scene.persona, scene.services.home
    if (name := home.find_persona(to)) is None or name == sender.name:
        others = ", ".join(other for other in home.persona_names() if other != sender.name)
        raise ToolError(f"`to` must be one of: {others}.")
    listed = sender.boundaries.handoff_to
    if listed and name not in map(home.find_persona, listed):
        raise Refused(f"{name} is not in `handoff_to` in {scene.reach.rules_file}.")
    if not 0 < len(task.strip()) <= 8000 or len(sources or ()) > 20:
        raise ToolError(
            "`task` must have from 1 to 8,000 characters, and `sources` up to 20 files."
        )
    paths = {scene.path(written): written for written in sources or ()}
    for path, written in paths.items():
        require_file(path, written)
    receiver, title = (
        home.persona(name),
        one_line(task.strip().partition("\n")[0].lstrip("# "))[:80],
    )
    reach = Reach(home, receiver)
    if reach.refusal(reach.locate("tasks/new.md"), writes=True):
        raise Refused(f"{reach.rules_file} closes the tasks/ of {name}.")
    named = [{"path": scene.reach.shown(path), "revision": tasks.revision(path)} for path in paths]
    keys = {"status": "open", "from": sender.name, "conversation": scene.conversation.id}
    front = yaml.safe_dump(
        {**keys, "title": title, "sources": named}, sort_keys=False, allow_unicode=True
    )

    def run() -> str:
        stem = f"{services.now():%F}-{command_for(title).replace('_', '-')}"
        names = numbered(stem, ".md")
        free = next(
            p for p in map((receiver.folder / "tasks").joinpath, names) if not os.path.lexists(p)
        )
        text = f"---\n{front}---\n{task.strip()}\n"
        services.store.markdown.change(
            free, lambda _: text, f"Hand over a task in {scene.conversation.id}"
        )
        chat, said = (
            scene.conversation.chat,
            notices.HANDED_OVER(persona=receiver.title, title=notices.plain(title)),
        )
        services.say(
            chat,
            said,
            sender,
            (colleagues.button(services, chat, name, notices.TAKE_UP()),),
            quiet=True,
        )
        closed = [written for path, written in paths.items() if reach.refusal(path, writes=False)]
        return f"Handed to {name}." + f" It may not read: {', '.join(closed)}." * bool(closed)

    crosses = receiver.shared_memory != sender.shared_memory
    why = tr("only one of the two shares your memory") if crosses else ""
    details = "\n".join(
        [notices.block(task), *(f"- {notices.code(source['path'])}" for source in named)]
    )
    return Action(
        Effects(Level.WRITE, reads=tuple(paths), asks_because=why),
        tr("hand this task to {name}", name=notices.code(name)),
        run,
        details,
        touches=tuple(paths),
        is_internal=True,
    )
