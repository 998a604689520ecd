"""Erasing from the phone and the page: a list to tick, one tap, and a report."""

from dataclasses import dataclass

from msgspec import Struct

from bot.core.buttons import ButtonKind
from bot.core.erasing.eraser import Eraser
from bot.core.erasing.plan import Plan
from bot.core.erasing.subject import Request
from bot.core.menus import MENU
from bot.core.messenger import Messenger
from bot.core.screens import Screen, Step
from bot.features.facts import erase_list
from bot.support.languages import phrase, tr
from bot.support.markup import code, first_lines, plain
from state.stems import main_stems

_PAGE = 12
_PATIENCE = 8
"""After this many seconds the chat goes on, and the report comes as a message of its own."""
_IN_BACKGROUND = phrase(
    "🔥 Erased from the files and the database. I am now cleaning git's history and the search "
    "index, and will tell you when that is done."
)


class _Draft(Struct):
    plan: Plan
    ticks: set[int]


_DRAFT = ButtonKind("erasure", _Draft)


@dataclass(eq=False, repr=False)
class EraseMenu:
    messenger: Messenger
    eraser: Eraser

    async def start(self, chat: str, what: str = "", page: str = "", keep: str = "") -> Screen:
        if not can_be_searched(what):
            return Screen(tr("Write what to erase: a topic, or the very words."), asks=("erase",))
        plan = await self.eraser.plan(Request(what, page, keep))
        if plan.rivals:
            home = self.messenger.home
            titles = {page: erase_list.page_title(home, page) for page in plan.rivals}
            lines = [
                f"- {plain(titles[page])}: {plain(text)}" for page, text in plan.rivals.items()
            ]
            choices = [(title, ("erase", what, page, keep)) for page, title in titles.items()]
            return Screen("\n".join([tr("Which of these do you mean?"), *lines]), choices)
        if plan.is_empty:
            return Screen(tr("Nothing in memory matches {what}.", what=code(what)))
        draft = _Draft(plan, plan.first_ticks)
        return _listed(self.messenger.keep(chat, _DRAFT, draft), draft, 0)

    async def act(self, chat: str, key: str, verb: str, number: str = "0") -> Screen:
        draft = self.messenger.kept(chat, _DRAFT, key)
        store = self.messenger.store
        if draft is None:
            return Screen(tr("That list is no longer open."))
        if verb == "keep":
            store.buttons.remove(key)
            return Screen(tr("Nothing was erased."))
        if verb == "go":
            menus = store.buttons.holding(MENU.name, key)
            job = self.eraser.begin(draft.plan, draft.ticks, chat, menus[0].id if menus else "")
            store.buttons.remove(key)
            report = await self.eraser.wait_for(job, _PATIENCE, lambda: self._is_awaited(chat))
            return Screen(report.text if report else _IN_BACKGROUND())
        if verb == "tick":
            draft.ticks.add(int(number))
        elif verb == "untick":
            draft.ticks.discard(int(number))
        self.messenger.keep(chat, _DRAFT, draft, key=key)
        return _listed(key, draft, int(number) // _PAGE * _PAGE)

    def _is_awaited(self, chat: str) -> bool:
        """Says whether another message waits behind the tap."""
        return self.messenger.store.inbox.waiting(chat)[0] > 1


def can_be_searched(what: str) -> bool:
    """A filler or a short number stands everywhere."""
    return any(not stem.isdigit() or len(stem) > 3 for stem in main_stems(what))


def _listed(key: str, draft: _Draft, first: int) -> Screen:
    plan = draft.plan
    parts = []
    if certain := [f"- {plain(line)}" for line in erase_list.certain(plan)]:
        parts.append(f"{tr('**This would go, with no Undo:**')}\n{first_lines(certain)}")
    choices: list[tuple[str, Step]] = []
    lines = []
    ticks = []
    for number, one in list(enumerate(plan.found))[first : first + _PAGE]:
        is_ticked = number in draft.ticks
        box = "☑" if is_ticked else "☐"
        words = erase_list.described(one)
        lines.append(f"{box} **{number + 1}** {plain(words)}")
        ticks.append((words, is_ticked))
        verb = "untick" if is_ticked else "tick"
        choices.append((f"{box} {number + 1}", ("erasing", key, verb, str(number))))
    if lines:
        title = tr("**These came of it, or hold its words. What is ticked goes too:**")
        parts.append("\n".join([title, *lines]))
    if len(plan.found) > _PAGE:
        following = first + _PAGE if first + _PAGE < len(plan.found) else 0
        label = tr("More ({count})", count=len(plan.found) - len(lines))
        choices.append((label, ("erasing", key, "page", str(following))))
    choices.append((tr("🔥 Erase for good"), ("erasing", key, "go")))
    choices.append((tr("Keep it"), ("erasing", key, "keep")))
    return Screen("\n\n".join(parts) or tr("Only Rada's own copies hold it."), choices, ticks=ticks)
