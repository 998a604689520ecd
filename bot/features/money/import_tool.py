"""The `import_statement` tool."""

from dataclasses import dataclass
from pathlib import PurePosixPath

from bot.core import receipts
from bot.core.records.record import Origin
from bot.core.tools import Action, Failed, ToolContext, Trace, require_file
from bot.documents.banks import hints
from bot.documents.statements.base import Unclear
from bot.features.money import categories
from bot.features.money.books import require_reader
from bot.features.money.import_plan import Plan
from bot.features.money.importer import UNDO, Importer, Ready, Report, refusal
from bot.features.money.overview import unknown_totals
from bot.gate.rules import Effects
from bot.support.languages import tr
from bot.support.wording import file_name
from state.notes import Note
from workspaces.boundaries import Level
from workspaces.text import FileError

_BEGUN = Note("money:importing", Report)
"""While a call runs, this holds its report, which a second try after a kill cannot make again."""
_MOST_UNKNOWN = 15
_IMPORTED = (
    "The person sees what came in under your answer, so do not repeat it. Ask the books with "
    'query_table("money"). If it was misread, they tap Undo, and you give `columns`.'
)
_PROPOSE = (
    " Unless they want only something else, propose rules for the payees with no category now: "
    'call `categorize` once, with the further rules in `more`, like ["shell = car", "acme = pay"].'
)
_UNCLEAR = f"Settle what is unclear, asking the person if need be, and call it again. {hints.HOW}"
_REFUSED = (
    "The person sees the reason under your answer. Never type its rows in or add them up yourself. "
    "A CSV from the bank may help, and in /money they can remove an earlier import. If they say "
    'that it is another account, give account="<name> (new)". If it was misread, give `columns`.'
)


@dataclass(eq=False, repr=False)
class ImportTool:
    importer: Importer

    def import_statement(
        self, context: ToolContext, path: str, account: str = "", columns: str = ""
    ) -> Action:
        """Add any bank statement, PDF too, to the books, which query_table reads as "money".
        account: a short name, unless the file has its number.
        """
        require_reader(context)
        file = context.path(path)
        require_file(file, path)
        shown = context.paths.shown(file)
        name = PurePosixPath(shown).name
        rada = self.importer.books.rada
        notes = rada.store.notes
        call = f"{context.conversation.id}:{context.call}"
        origin = Origin.of(context.persona, context.conversation)
        prepared: list[Ready] = []
        trace = Trace()

        def tell(text: str, report: Report | None = None) -> None:
            undo = (UNDO, report.imported) if report and report.imported.statements else None
            receipts.leave(rada.messenger, context.conversation, context.persona, text, undo)

        async def prepare() -> None:
            try:
                prepared[:] = [await self.importer.prepare(file, name, origin, account, columns)]
            except Unclear as error:
                raise Failed(f"Nothing was stored yet. {error}", shown, _UNCLEAR) from None
            except FileError as error:
                with rada.store.db.transaction():
                    tell(refusal(name, error))
                raise Failed(f"Nothing was stored. {error}", shown, _REFUSED) from None
            if notes.get(_BEGUN, call) is None:
                notes.set(_BEGUN, self.importer.report(prepared[0].plan), call)

        def run() -> str:
            (ready,) = prepared
            self.importer.apply(ready)
            report = notes.get(_BEGUN, call) or self.importer.report(ready.plan)
            notes.set(_BEGUN, None, call)
            tell(report.text, report)
            doubts = dict.fromkeys(doubt for one in ready.plan.outcomes for doubt in one.doubts)
            unknown = self._unknown(context, ready.plan)
            trace.advice = _IMPORTED + (_PROPOSE if unknown else "")
            return "\n".join([report.text, *list(doubts)[:8], *unknown])

        effects = Effects(Level.WRITE, reads=(file,))
        summary = tr("add {name} to the books", name=file_name(shown))
        return Action(
            effects, summary, run, is_internal=True, source=shown, trace=trace, prepare=prepare
        )

    def _unknown(self, context: ToolContext, plan: Plan) -> list[str]:
        added = [entry for one in plan.outcomes for entry in one.added][-5000:]
        categories.find_rules(added, self.importer.books.rules.seen_by(context.persona))
        categories.apply(added)
        found = unknown_totals(added)
        self.importer.books.new_unknown = found
        unknown = [
            f"- {w[:70].strip()}: {total} {unit}" for w, total, unit in found[:_MOST_UNKNOWN]
        ]
        return ["Payees with no category, the largest first:", *unknown] if unknown else []
