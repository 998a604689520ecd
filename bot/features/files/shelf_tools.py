"""What the file tools do with a document of the shelf: send it back, list it, copy it out."""

import os
from collections.abc import Callable
from pathlib import Path

from bot.core.messenger import Messenger
from bot.core.shelf.card import Card
from bot.core.shelf.finder import Finder, described
from bot.core.shelf.keeper import MOST_SENT, Keeper
from bot.core.tools import Action, ToolContext, ToolError
from bot.gate.rules import Effects
from bot.memory.audience import Audience, is_heard
from bot.support.languages import tr
from bot.support.markup import code, plain
from bot.support.wording import file_name
from state import files
from workspaces.boundaries import Level

_LISTED = 20
_MOST_UNSEEN = 3
_UNSEEN = (
    "None that you may read fits. If the person has sent another advisor such a document, Rada has "
    "now sent it to them. Otherwise /documents lists all that they have."
)


def send_document(messenger: Messenger, context: ToolContext, path: str) -> Action:
    """The document goes to the person and not to the model, so it may be a colleague's too."""
    home = context.paths.home
    audience = Audience(home, context.persona)
    readable = context.shelf

    def is_known(owner: str) -> bool:
        """The advisor may know that there is such a thing, as it may of a reminder."""
        return readable.may_find(owner) or audience.may_find(owner.replace("file:", "record:"))

    def is_unknown(owner: str) -> bool:
        """What is private is never sent but by its own advisor."""
        group, _, teller = owner.partition(":")
        return group == "file" and is_heard(home, teller) and not is_known(owner)

    if context.conversation.background:
        return _sending(messenger, context, [context.card(path)], "Sent.")
    known = Finder(home.root, is_known, context.conversation.id).meant_by(path)
    if any(not readable.with_digest(card.digest) for card in known):
        result = "Sent what fits best. You may not read it."
        return _sending(messenger, context, known[:_MOST_UNSEEN], result)
    unknown = Finder(home.root, is_unknown)
    if known or not unknown.search("", most=1):
        return _sending(messenger, context, [context.card(path)], "Sent.")
    # The model is told the same whether or not there is one.
    return _sending(messenger, context, unknown.meant_by(path)[:_MOST_UNSEEN], _UNSEEN)


def listed(context: ToolContext, words: str, page: int) -> Action:
    def run() -> str:
        cards = context.shelf.search(words, _LISTED + 1, (max(page, 1) - 1) * _LISTED)
        lines = [described(card) for card in cards[:_LISTED]]
        more = [f"(There is more: page={max(page, 1) + 1}.)"] if cards[_LISTED:] else []
        return "\n".join([*lines, *more]) or "No document that you may see fits."

    return Action(Effects(Level.READ), tr("look through your documents"), run, source="the shelf")


def copy_out(context: ToolContext, paths: list[str], to: str) -> Action:
    """A document stays on the shelf, so to move one is to copy it."""
    sources = list(dict.fromkeys(map(context.path, paths)))
    destination = context.paths.locate(to)
    is_renaming = len(sources) == 1 and destination.suffix and not to.endswith("/")
    names = (
        [to] if is_renaming and not destination.is_dir() else [f"{to}/{s.name}" for s in sources]
    )
    targets = [context.path(name, writes=True) for name in names]

    def require_free() -> None:
        for target in targets:
            if os.path.lexists(target) or targets.count(target) > 1:
                shown = context.paths.shown(target)
                raise ToolError(f"{shown} would be overwritten. Choose another name.")

    def run() -> str:
        require_free()
        for source, target in zip(sources, targets, strict=True):
            files.replace(target, source.read_bytes())
        return f"Copied to {', '.join(map(context.paths.shown, targets))}. The shelf keeps its own."

    def line(source: Path, target: Path) -> str:
        return f"- {code(source.name)} → {file_name(context.paths.shown(target))}"

    require_free()
    return Action(
        Effects(Level.WRITE, tuple(sources), tuple(targets), len(targets)),
        tr("copy this from your documents"),
        run,
        "\n".join(map(line, sources, targets)),
        touches=tuple(targets),
    )


def take_off(
    keeper: Keeper, place_in_trash: Callable[[Path], Path], context: ToolContext, paths: list[str]
) -> Action:
    """A card that this advisor may not see keeps its document on the shelf."""
    cards = {card.digest: card for card in map(context.card, paths)}

    def run() -> str:
        for digest, card in cards.items():
            if path := card.path(keeper.home.root):
                files.replace(place_in_trash(path), path.read_bytes())
            for one in context.shelf.with_digest(digest):
                keeper.take_off(one)
        keeper.store.commits.later("Take a document off the shelf")
        return "Deleted, to the trash. Logs still have its text, unless the person erases it."

    return Action(
        Effects(Level.DESTRUCTIVE, asks_because=tr("it is one of your documents")),
        tr("delete this from your documents"),
        run,
        "\n".join(f"- {plain(card.title)}" for card in cards.values()),
        is_internal=True,
        subject=" ".join(cards),
    )


def _sending(messenger: Messenger, context: ToolContext, cards: list[Card], result: str) -> Action:
    def run() -> str:
        for card in cards:
            path = card.path(context.paths.home.root)
            if path and 0 < path.stat().st_size <= MOST_SENT:
                messenger.attach(context.chat, context.persona, path.name, path.read_bytes(), "")
            elif result != _UNSEEN:
                raise ToolError("That document's file is gone, empty, or over 50 MB.")
        return result

    summary = tr("send you that document")
    # In a chat it is an answer, which changes nothing.
    level = Level.WRITE if context.conversation.background else Level.READ
    return Action(Effects(level), summary, run, is_internal=True, speaks=result != _UNSEEN)
