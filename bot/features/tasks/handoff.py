"""Passes a task to another persona: its text and the names of its sources, and nothing else."""

import os
import textwrap
from pathlib import Path

from bot.core.colleagues import Colleagues
from bot.core.messenger import Messenger
from bot.core.shelf.finder import Finder
from bot.core.tools import Action, Refused, ToolContext, ToolError, require_file
from bot.features.tasks.tasks import revision
from bot.gate.paths import PathPolicy
from bot.gate.rules import Effects
from bot.home.home import Home
from bot.memory.audience import is_kept_from_publishers
from bot.support.languages import phrase, tr
from bot.support.markup import block, code, plain
from bot.support.wording import file_name
from common.front_matter import page_with
from common.text import Text
from state.files import numbered
from workspaces.boundaries import Level
from workspaces.persona import command_for

_TAKE_UP = phrase("Please take up the task that you were handed.")


def handoff(
    home: Home,
    messenger: Messenger,
    colleagues: Colleagues,
    context: ToolContext,
    to: str,
    task: str,
    sources: tuple[str, ...] = (),
) -> Action:
    """Pass a task to another persona. sources: files that it rests on; they are named, not
    copied.
    """
    sender = context.persona
    name = home.find_persona(to)
    if name is None or name == sender.name:
        others = ", ".join(other for other in home.persona_names() if other != sender.name)
        raise ToolError(f"`to` must be one of: {others}.")
    listed = sender.boundaries.handoff_to
    if listed and name not in map(home.find_persona, listed):
        problem = Text(
            "{name} is not in `handoff_to` in {file}.", name=name, file=context.paths.rules_file
        )
        raise Refused(problem)
    if not 0 < len(task.strip()) <= 8000 or len(sources) > 20:
        raise ToolError(
            "`task` must have from 1 to 8,000 characters, and `sources` up to 20 files."
        )
    paths = {context.path(written): written for written in sources}
    for path, written in paths.items():
        require_file(path, written)
    receiver = home.persona(name)
    title = textwrap.shorten(task.strip().partition("\n")[0].lstrip("# "), 120, placeholder="…")
    policy = PathPolicy(home, receiver)
    if policy.refusal(policy.locate("tasks/new.md"), writes=True):
        problem = Text("{file} closes the tasks/ of {name}.", file=policy.rules_file, name=name)
        raise Refused(problem)
    named = [{"path": context.paths.shown(path), "revision": revision(path)} for path in paths]
    keys = {"status": "open", "from": sender.name, "conversation": context.conversation.id}
    text = page_with({**keys, "title": title, "sources": named}, f"{task.strip()}\n")

    def may_read(path: Path) -> bool:
        if handle := context.paths.documents.get(path):
            return bool(Finder.of(home, receiver).meant_by(handle))
        return not policy.refusal(path, writes=False)

    def run() -> str:
        stem = f"{context.now:%F}-{command_for(title[:80]).replace('_', '-')}"
        places = (receiver.folder / "tasks" / name for name in numbered(stem, ".md"))
        free = next(path for path in places if not os.path.lexists(path))

        messenger.store.markdown.change(
            free, lambda _: text, f"Hand over a task in {context.conversation.id}"
        )
        said = tr("Handed to {persona}: {title}", persona=receiver.title, title=plain(title))
        button = colleagues.button(context.chat, name, _TAKE_UP())
        messenger.say(context.chat, said, sender, [button], quiet=True)
        closed = [written for path, written in paths.items() if not may_read(path)]
        return f"Handed to {name}." + (f" It may not read: {', '.join(closed)}." if closed else "")

    crosses = receiver.shared_memory != sender.shared_memory or sender.is_private
    why = tr("only one of the two shares your memory") if crosses else ""
    is_private = sender.is_heard and not context.conversation.shared
    is_guarded = receiver.can_publish and is_kept_from_publishers(messenger.home, sender.name)
    if is_private or is_guarded:
        why = tr("it would pass on something private or sensitive")
    details = "\n".join([block(task), *(f"- {code(source['path'])}" for source in named)])
    wording = "\n".join([block(task), *(f"- {file_name(source['path'])}" for source in named)])
    return Action(
        Effects(Level.WRITE, reads=tuple(paths), asks_because=why),
        tr("hand this task to {name}", name=code(name)),
        run,
        details,
        touches=tuple(paths),
        is_internal=True,
        wording=wording,
    )
