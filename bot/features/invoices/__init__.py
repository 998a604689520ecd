"""Invoices as PDF. Code numbers them, and does the sums."""

import hashlib
import re
from datetime import timedelta
from functools import partial

from msgspec import structs

from bot.core.feature import Feature
from bot.core.formats import Format
from bot.core.messenger import Messenger
from bot.core.tools import Action, ToolContext, ToolError, require_file, tool
from bot.features.invoices.drawing import draw
from bot.features.invoices.invoice import Invoice, next_number
from bot.gate.rules import Effects
from bot.support import children, languages
from bot.support.languages import tr
from bot.support.markup import code, plain
from state import files
from state.pages import one_line
from workspaces import typed
from workspaces.boundaries import Level
from workspaces.fields import Fields
from workspaces.folders import named
from workspaces.text import read_text

_ROW = re.compile(r"(?m)^[-*+] +([A-Za-z0-9-]*[0-9]) *·.*?(?:\^([0-9a-f]{8}))?[^\S\n]*$")


def feature(messenger: Messenger) -> Feature:
    return Feature(
        tools=[tool(partial(make_invoice, messenger))], formats=[Format("workspaces/*/invoices.md")]
    )


def make_invoice(messenger: Messenger, context: ToolContext, path: str) -> Action:
    """Make and send the PDF of a draft. See the invoice skill."""
    source, register = context.path(path), named(context.persona.folder, "INVOICES.md")
    require_file(source, path)
    draft = typed.read(Fields.parse(read_text(source), source), Invoice)
    issued, listed = draft.issued or context.now.date(), read_text(register)
    draft = structs.replace(
        draft,
        issued=issued,
        due=draft.due or issued + timedelta(days=14),
        language=draft.language.lower() or languages.current(),
    )
    if draft.language not in languages.available():
        raise ToolError(f"`language` must be one of: {', '.join(languages.available())}.")
    digest = hashlib.sha256(ascii(structs.replace(draft, number="")).encode()).hexdigest()[:8]
    known = dict(_ROW.findall(listed))
    following = next_number(next(reversed(known), ""), issued.year)
    if known and draft.number not in ("", following, *known):
        raise ToolError(
            f"That would leave a gap. The next number is {following}: leave `number` out."
        )
    # The same draft gives the same invoice, so that a second call uses up no number.
    number = draft.number or next((n for n, made in known.items() if made == digest), following)
    invoice, pdf = structs.replace(draft, number=number), bytearray()
    target = context.path(f"artifacts/invoices/{number}.pdf", writes=True)
    total = f"{invoice.total} {invoice.currency}"
    about = one_line(f"{number} · {issued} · {invoice.buyer[0]} · {total} · due {invoice.due}")
    row = f"- {about} ^{digest}"

    async def prepare() -> None:
        try:
            pdf[:] = await children.call(draw, invoice)
        except (ValueError, children.ChildError) as error:
            raise ToolError(f"No invoice was made: {error}.") from None

    def entered(text: str) -> str:
        if text != listed:
            raise ToolError("Another invoice was made just now. Call it again.")
        if number in known:
            return _ROW.sub(lambda old: row if old[1] == number else old[0], text)
        return f"{text.rstrip()}\n{row}\n" if text.strip() else f"# Invoices\n\n{row}\n"

    def run() -> str:
        messenger.store.markdown.change(register, entered, f"Register the invoice {number}")
        files.replace(target, bytes(pdf))
        shown = f"{languages.local_number(f'{invoice.total:,}')} {invoice.currency}"
        caption = f"{tr('Invoice {number}', number=number)}: {plain(shown)}"
        messenger.attach(context.chat, context.persona, target.name, bytes(pdf), caption)
        return f"Sent {context.paths.shown(target)}: {total}, due {invoice.due}."

    why = tr("that invoice has been made before") if known.get(number, digest) != digest else ""
    effects = Effects(Level.WRITE, (source,), (target,), files=1, asks_because=why)
    summary = tr("make the invoice {number}", number=code(number))
    return Action(
        effects,
        summary,
        run,
        plain(about),
        (source,),
        is_internal=True,
        speaks=True,
        prepare=prepare,
    )
