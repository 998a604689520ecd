"""The `make_invoice` tool gives each number once, and replaces a PDF only after a tap."""

import hashlib
from dataclasses import dataclass, replace
from datetime import date, timedelta
from pathlib import Path

from msgspec import structs

from bot.core.events import SyncWanted
from bot.core.messenger import Messenger
from bot.core.records.book import Book
from bot.core.records.record import Origin
from bot.core.registry import Registry
from bot.core.time_words import date_of
from bot.core.tools import Action, Refused, ToolContext, ToolError, require_file
from bot.features.invoices import register, series
from bot.features.invoices.invoice import Invoice
from bot.features.invoices.issued import PDFS, Issued, IssuedNumbers
from bot.features.invoices.pdf import draw
from bot.gate.rules import Effects
from bot.home.home import Home
from bot.support import children, languages
from bot.support.languages import phrase, tr
from bot.support.markup import code, plain
from state import files
from state.notes import Note
from state.pages import one_line
from workspaces import typed
from workspaces.boundaries import Level
from workspaces.fields import Fields
from workspaces.text import read_text

_IS_RESTORED = Note("invoices:restored", bool)
_AFTER_RESTORE = phrase(
    "the home was restored from a backup. If you have issued {number} since, deny this and tell "
    "me your last number"
)


@dataclass(eq=False, repr=False)
class Issuer:
    messenger: Messenger
    registry: Registry
    numbers: IssuedNumbers
    book: Book[register.Row]

    def on_restore(self) -> None:
        self.messenger.store.notes.set(_IS_RESTORED, True)

    def make_invoice(self, context: ToolContext, path: str) -> Action:
        """Make and send a draft's PDF. See the invoice skill."""
        _require_issuing_machine(self.messenger.home)
        source = context.path(path)
        require_file(source, path)
        draft, day = _read_draft(source, context.now.date())
        digest = hashlib.sha256(ascii(structs.replace(draft, number="")).encode()).hexdigest()[:8]
        known = self.numbers.all()
        number, why = self._number(context, draft.number, day, digest, known)
        issued = Issued(number, day, digest)
        invoice = structs.replace(draft, number=number)
        target = context.path(f"{PDFS}/{number}.pdf", writes=True)
        versions = _versions(known, number)
        is_unchanged = bool(versions) and versions[-1].digest == digest
        if not is_unchanged and (versions or target.exists()):
            why = tr("that invoice has been made before")
        is_resent = is_unchanged and target.is_file()
        total = f"{invoice.total} {invoice.currency}"
        about = one_line(f"{invoice.buyer[0]} · {total} · due {invoice.due}")
        pdf = bytearray()

        async def prepare() -> None:
            if is_resent:
                pdf[:] = target.read_bytes()
                return
            pdf[:] = await _drawn(invoice)
            if not versions or is_unchanged:
                await self._reserve(issued, versions)

        def run() -> str:
            if not is_resent:
                self._keep(context, issued, about, target, bytes(pdf))
            if not versions:  # Only a new number has been confirmed as the next one.
                self.messenger.store.notes.set(_IS_RESTORED, None)
            caption = f"{tr('Invoice {number}', number=number)}: {_total(invoice)}"
            self.messenger.attach(context.chat, context.persona, target.name, bytes(pdf), caption)
            return f"Sent {context.paths.shown(target)}: {total}, due {invoice.due}."

        return Action(
            Effects(Level.WRITE, (source,), (target,), files=1, asks_because=why),
            tr("make the invoice {number}", number=code(number)),
            run,
            plain(f"{number} · {day} · {about}"),
            (source,),
            is_internal=True,
            speaks=True,
            prepare=prepare,
            wording=_in_words(invoice, day, context.now.date()),
        )

    def _number(
        self, context: ToolContext, wanted: str, day: date, digest: str, known: list[Issued]
    ) -> tuple[str, str]:
        """Returns the invoice's number, and why the person must confirm it, if they must."""
        # The same draft gives the same invoice, so that a second call uses up no number.
        same = _versions(known, wanted) if wanted else [i for i in known if i.digest == digest]
        if same:
            return same[-1].number, ""
        # A correction stands last in the list, and says nothing of the series that is in use.
        parsed = list({one.number: one.parsed for one in known}.values())
        own = {one.number for one in self.numbers.made_in(context.paths.folder)}
        latest = [one for one in parsed if one.text in own] or parsed
        like = series.parse(wanted, day) if wanted else next(reversed(latest), None)
        following = series.following(like, day, parsed)
        number = wanted or following
        if self.messenger.store.notes.get(_IS_RESTORED):
            return number, _AFTER_RESTORE(number=code(number))
        if not (like and wanted and known):
            return number, ""
        if wanted == following and any(one.series == like.series for one in parsed):
            return number, ""
        if any(one.run == like.run for one in parsed):
            raise ToolError(
                f"That would leave a gap. The next number is {following}: leave `number` out."
            )
        return number, tr("it begins a new series of numbers")

    async def _reserve(self, issued: Issued, seen: list[Issued]) -> None:
        """The number reaches the remote before the invoice exists.

        A machine that takes over later therefore knows it. One that took over earlier shows here.
        """
        await self._sync()
        with self.messenger.store.db.transaction():
            if _versions(self.numbers.all(), issued.number) != seen:
                raise ToolError("Another invoice was made just now. Call it again.")
            self.numbers.add(issued)
        try:
            await self._sync()
            if not set(_versions(self.numbers.all(), issued.number)) <= {issued, *seen}:
                raise ToolError("Another invoice was made just now. Call it again.")
        except BaseException:
            if not seen:
                self.numbers.release(issued)
            raise

    async def _sync(self) -> None:
        if problem := "".join(await self.registry.emit_and_wait(SyncWanted())):
            raise ToolError(
                "No invoice was made, since another machine could give its number too, and "
                f"the sync failed: {problem}"
            )
        _require_issuing_machine(self.messenger.home)

    def _keep(
        self, context: ToolContext, issued: Issued, about: str, target: Path, pdf: bytes
    ) -> None:
        """The version that a correction replaces stays beside it."""
        if target.is_file():
            names = map(target.with_name, files.numbered(f"{target.stem} replaced", ".pdf"))
            files.replace(next(one for one in names if not one.exists()), target.read_bytes())
        file = f"workspaces/{context.persona.name}/{register.NAME}"
        # A correction leaves the row's tick, and the person's notes in it, as they are.
        old = self.book.find(issued.number, file) or register.Row(id=issued.number, file=file)
        origin = Origin(context.persona.name, conversation=context.conversation.id)
        self.book.put(
            replace(old, origin=origin, day=issued.day, about=about, digest=issued.digest)
        )
        files.replace(target, pdf)
        self.numbers.add(issued)


def _require_issuing_machine(home: Home) -> None:
    server = home.settings.serve_on
    if not home.is_server:
        raise Refused(f"Only the machine that serves, {server}, issues invoices. Ask there.")
    if home.settings.machine and not server:
        raise Refused(
            "Only the machine that serves issues invoices, and none is chosen yet. "
            "Run `rada sync --serve-here` on it."
        )


def _read_draft(source: Path, today: date) -> tuple[Invoice, date]:
    """Returns the draft with its defaults filled in, and its day of issue."""
    draft = typed.read(Fields.parse(read_text(source), source), Invoice)
    day = draft.issued or today
    language = draft.language.lower() or languages.current()
    if language not in languages.available():
        raise ToolError(f"`language` must be one of: {', '.join(languages.available())}.")
    due = draft.due or day + timedelta(days=14)
    return structs.replace(draft, issued=day, due=due, language=language), day


def _versions(known: list[Issued], number: str) -> list[Issued]:
    """Some file systems take `fv1.pdf` and `FV1.pdf` for one file."""
    return [one for one in known if one.number.lower() == number.lower()]


async def _drawn(invoice: Invoice) -> bytes:
    try:
        return await children.call(draw, invoice)
    except (ValueError, children.ChildError) as error:
        raise ToolError(f"No invoice was made: {error}.") from None


def _total(invoice: Invoice) -> str:
    return plain(f"{languages.local_number(f'{invoice.total:,}')} {invoice.currency}")


def _in_words(invoice: Invoice, day: date, today: date) -> str:
    buyer = plain(one_line(invoice.buyer[0]))
    parts = [buyer, _total(invoice), tr("issued on {day}", day=date_of(day, today))]
    if invoice.due:
        parts.append(tr("due on {day}", day=date_of(invoice.due, today)))
    return " · ".join(parts)
