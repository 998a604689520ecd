"""The `recall` tool searches a persona's memory, or opens a link in it."""

import re
from dataclasses import dataclass, replace
from datetime import date

from bot.conversation.closer import Closer
from bot.core.events import RecallAsked
from bot.core.tools import Action, ToolContext, ToolError, Trace, paged
from bot.features.facts.dossier import Dossier, Gatherer
from bot.features.facts.subjects import readable_rows
from bot.gate.rules import Effects
from bot.home.home import Home
from bot.memory import links
from bot.memory.recall import Query, Recall
from bot.memory.results import PAGE_TOKENS, is_untrusted
from bot.models.tokens import estimate
from bot.support import dates
from bot.support.languages import tr
from state.logs import ID_PATTERN
from state.store import Store
from workspaces.boundaries import Level

_IN_ONE_PIECE = 350
"""The index may cut a longer row into several passages."""
_MOST_PAGES = 30
_MOST_CLOSED = 2
_LINK = re.compile(rf"\[\[([^\[\]]+)\]\]|^\s*({ID_PATTERN})\s*$")
_KEPT_BACK = (
    "(What the person told a sensitive advisor is kept from you, since you can write to others. "
    "If some of it fits this search, they now see it with a button, Hand it over. If you lack "
    "something, point to that before you ask them to say it again.)"
)
"""It is said whether or not anything fits, so that it gives nothing away."""


@dataclass(eq=False, repr=False)
class RecallTool:
    home: Home
    store: Store
    memory: Recall
    closer: Closer
    gatherer: Gatherer

    def recall(
        self, context: ToolContext, query: str = "", since: str = "", until: str = "", page: int = 1
    ) -> Action:
        """Search your memory and the documents by words, or open a [[link]]. since, until: ISO
        dates, both included; with them, query may be empty.
        """
        found = _LINK.search(query)
        link = (found[1] or found[2]).strip() if found else ""
        if re.fullmatch(r"\d{4}-\d\d", link):
            query = query.replace(f"[[{link}]]", "")
            since = until = link
            link = ""
        first, last = _period(since, until)
        if not (query.strip() or first or last):
            raise ToolError("Give `query`, or a period with `since` and `until`.")
        if not link and not 1 <= page <= _MOST_PAGES:
            raise ToolError(f"`page` must be from 1 to {_MOST_PAGES}. Try a shorter period.")
        asked = (context.conversation.id, context.said[-1] if context.said else "")
        wanted = Query(query[:2000], context.now.date(), first, last, asked)
        trace = Trace()

        def run() -> str:
            if link:
                text, trace.source = self._open(context, link)
                size = context.budget.result_characters()
                return paged(text or "You have nothing under that link.", page, size)
            return self._search(context, wanted, page, trace)

        async def prepare() -> None:
            await self._close_ended()
            if query.strip() and not link:
                await self.closer.registry.emit_and_wait(RecallAsked(context, wanted.text))

        summary = tr("search my memory")
        return Action(Effects(Level.READ), summary, run, trace=trace, prepare=prepare)

    async def _close_ended(self) -> None:
        """A closing waits for the answer, and what a colleague has just advised is in its entry."""
        for _ in range(_MOST_CLOSED):
            if not await self.closer.close_next():
                break

    def _open(self, context: ToolContext, link: str) -> tuple[str, str]:
        if re.fullmatch(ID_PATTERN, link):
            return links.open_conversation(self.home, self.store, context.persona, link)
        return links.open_note(self.home, self.memory, context.persona, link)

    def _search(self, context: ToolContext, query: Query, page: int, trace: Trace) -> str:
        budget = context.budget
        presenter = self.memory.presenter(context.persona)
        asked = query.text
        is_dated = query.since or query.until
        subjects = [] if is_dated else self.gatherer.asked_about(context, query.text)
        query = replace(query, text=" ".join([query.text, *(one.label for one in subjects)]))
        hits = [
            hit
            for hit in self.memory.search(context.persona, query, page)
            if hit.kind != "instruction" or not budget.is_in_identity(hit.text)
        ]
        tokens = min(PAGE_TOKENS, budget.result_characters() // 4)
        dossier = self.gatherer.gather(context, subjects, hits) if subjects else Dossier()
        known = readable_rows(self.store.pages, context)
        named = [row for row in known if row.is_about(asked) and len(row.text) > _IN_ONE_PIECE]
        whole = [row.text for row in named if not (row.document or row.text in dossier.text)]
        gathered = "\n".join([*whole, dossier.text]).strip()[: budget.result_characters() // 2]
        hits = [hit for hit in hits if hit.text.removeprefix("- ") not in gathered]
        shown, has_more = presenter.page(hits, page, tokens // 2 if gathered else tokens, estimate)
        if dossier.is_untrusted or any(map(is_untrusted, shown)):
            trace.source = "your memory, with notes or another program's answers"
        nothing = "There is no such page." if hits else "Nothing found. Try other words, or ask."
        parts = [presenter.shown(shown) or nothing]
        if gathered and page == 1:
            parts = [gathered, *(["Also found:", *parts] if shown else [])]
        if context.persona.can_publish and context.persona.shared_memory:
            parts.append(_KEPT_BACK)
        if has_more:
            parts.append(f"(There is more: page={page + 1}.)")
        if self.memory.indexer.is_building:
            parts.append("(New files are still being indexed, so some were not searched. Say so.)")
        return "\n\n".join(parts)


def _period(since: str, until: str) -> tuple[date | None, date | None]:
    try:
        first = dates.span(since).first if since.strip() else None
        last = dates.span(until).last if until.strip() else None
    except ValueError:
        raise ToolError("`since` and `until` must be dates like 2027-03-01.") from None
    if first and last and first > last:
        raise ToolError("`since` must not be after `until`.")
    return first, last
