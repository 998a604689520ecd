"""Exact answers from a table, by SQL."""

import asyncio
import csv
import io
from dataclasses import replace
from decimal import Decimal
from functools import partial

from bot.api.context import Context
from bot.core import table_query
from bot.core.feature import Feature
from bot.core.messenger import Messenger
from bot.core.registry import Registry
from bot.core.table_query import Dates, DecimalMark
from bot.core.tools import Action, ToolContext, ToolError, for_documents, tool
from bot.documents.query import Result, as_text
from bot.gate.rules import Effects
from bot.support import languages
from bot.support.languages import tr
from bot.support.markup import code
from bot.support.wording import file_name
from workspaces.boundaries import Level

_ROWS_SHOWN = 200
_ROWS_SENT = 100_000


def feature(rada: Context) -> Feature:
    querying = tool(partial(query_table, rada.messenger, rada.registry))
    narrowed = for_documents(querying, rada.home)
    querying = replace(querying, comes_with=lambda persona: persona.keeps_books)
    return Feature(tools=[querying], ordinary_tools=[narrowed])


def query_table(
    messenger: Messenger,
    registry: Registry,
    context: ToolContext,
    path: str,
    sql: str = "",
    send: bool = False,
    dates: Dates = "auto",
    decimal_mark: DecimalMark = "auto",
) -> Action:
    """Run DuckDB SQL on a CSV, workbook or bank statement, as the table `data`. Never add up its
    numbers yourself. No sql: its columns. Empty path: a calculator.
    send: the person gets the result as CSV.
    """
    source = table_query.source_of(registry, context, path)
    results: list[tuple[Result, bytes]] = []
    if send and not sql.strip():
        raise ToolError("`send` needs `sql`.")

    async def ask() -> None:
        most = _ROWS_SENT if send else _ROWS_SHOWN
        result = await table_query.query(context, source, sql, most, dates, decimal_mark)
        if send and result.has_more:
            raise ToolError(f"That is over {_ROWS_SENT:,} rows. Send a part.")
        results.append((result, await asyncio.to_thread(as_csv, result) if send else b""))

    def tell() -> str:
        ((result, data),) = results
        table_query.warn(messenger, context, result)
        if send:
            name = f"{source.file.stem}-result.csv"
            messenger.attach(context.chat, context.persona, name, data, code(name))
        return "\n".join(
            [*result.notes, *([f"Sent {len(result.rows):,} rows."] if send else _lines(result))]
        )

    effects = Effects(Level.READ, reads=source.reads)
    summary = tr("read {name}", name=file_name(source.shown))
    return Action(
        effects, summary, tell, source=source.untrusted, is_internal=True, speaks=send, prepare=ask
    )


def as_csv(result: Result) -> bytes:
    """Writes CSV as the person's spreadsheet opens it. No text in it can pass for a formula."""
    has_decimal_comma = languages.current() != "en"

    def cell(value: object) -> str:
        text = as_text(value)
        if isinstance(value, int | float | Decimal):
            return text.replace(".", ",") if has_decimal_comma else text
        is_formula = text.lstrip().startswith(tuple("=+-@＝＋－＠"))
        return f"'{text}" if is_formula or text.startswith(("\t", "\r")) else text

    text = io.StringIO()
    writer = csv.writer(text, delimiter=";" if has_decimal_comma else ",", quoting=csv.QUOTE_ALL)
    writer.writerows(map(cell, row) for row in (result.names, *result.rows))
    return text.getvalue().encode("utf-8-sig", "replace")


def _lines(result: Result) -> list[str]:
    if not result.names:
        return []
    rows = (
        " | ".join(" ".join(as_text(cell).split())[:300] for cell in row) for row in result.rows
    )
    lines = [" | ".join(result.names), *rows]
    if result.has_more:
        lines.append(f"(Only the first {_ROWS_SHOWN} rows. Aggregate, or use `send`.)")
    elif not result.rows:
        lines.append("(No rows.)")
    return lines
