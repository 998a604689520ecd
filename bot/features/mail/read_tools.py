"""Searching, reading and filing mail. The server searches; only what is shown is downloaded."""

import asyncio
import os
import re
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from bot.core.messenger import Messenger
from bot.core.periods import moment_of
from bot.core.records.record import Origin
from bot.core.shelf.card import Card
from bot.core.shelf.keeper import Keeper
from bot.core.tools import Action, ToolContext, ToolError, paged
from bot.documents import document_reader
from bot.documents.base import Document, Wanted
from bot.features.mail import mailbox, search
from bot.features.mail.accounts import SOURCE, Account, account_for
from bot.features.mail.folders import Folders
from bot.features.mail.mailbox import HEADERS, Ref, plain_name
from bot.gate.rules import Effects
from bot.home.home import Home
from bot.memory.audience import is_kept_local
from bot.support import languages
from bot.support.languages import tr
from bot.support.markup import code, first_lines, plain
from common.text import Text
from state import files, shelf
from workspaces.boundaries import Level

_PAGE = 20
_LARGEST = 40_000_000
_MOST_FILED = 200
_IT = Path("The mail")


@dataclass(eq=False, repr=False)
class Mail:
    home: Home
    messenger: Messenger
    keeper: Keeper

    def search_mail(
        self,
        context: ToolContext,
        words: str = "",
        sender: str = "",
        since: str = "",
        until: str = "",
        unread: bool = False,
        folder: str = "INBOX",
        account: str = "",
        page: int = 1,
    ) -> Action:
        """Search mail, newest first. since, until: ISO dates, both included."""
        own = account_for(self.home, context.persona, account)
        folder = plain_name(folder or "INBOX")
        terms = [("TEXT", word) for word in _words(words).split()[:12]]
        if _words(sender):
            terms.append(("FROM", _words(sender)))
        criteria: list[object] = ["UNSEEN"] if unread else []
        # IMAPClient sends only the day of each.
        if since:
            criteria += ["SINCE", moment_of(context, since)]
        if until:
            criteria += ["BEFORE", moment_of(context, until) + timedelta(days=1)]

        def run() -> str:
            today = context.now.date()
            before = (max(page, 1) - 1) * _PAGE
            with own.imap() as client:
                folders = Folders(client)
                names = ", ".join(folders.names[:60])
                place = folders.find(folder)
                if place is None:
                    return f"There is no folder {folder}. There are: {names}"
                validity = client.select_folder(place, readonly=True)[b"UIDVALIDITY"]
                found, warning = search.find(client, criteria, terms, today)
                shown = search.newest(client, found, before + _PAGE, today)[before:]
                fetched = client.fetch(shown, ["FLAGS", "INTERNALDATE", HEADERS])
            lines = [
                f"{Ref(own.name, place, validity, uid)} {fetched[uid][b'INTERNALDATE']:%F} "
                + ("" if b"\\Seen" in fetched[uid][b"FLAGS"] else "(unread) ")
                + mailbox.brief(fetched[uid], own.keys.address, folders.is_outgoing(place))
                for uid in shown
                if uid in fetched
            ]
            head = f"{warning} Found: {len(found)}. Page {page}:".lstrip()
            if folders.target(folder) != place:
                lines.append(f"Mail that is filed in {folder} goes to {folders.target(folder)}.")
            return "\n".join([head, *lines, f"Folders: {names}"])

        return Action(Effects(Level.READ), tr("search your mail"), run, source=SOURCE)

    def read_mail(self, context: ToolContext, id: str, page: int = 1, save_to: str = "") -> Action:
        """Read a mail with its attachments; it stays unread. save_to: a folder for those, or
        "document:" for the shelf, where a colleague can take them.
        """
        ref = Ref.parse(id)
        size = context.budget.result_characters()
        own = account_for(self.home, context.persona, ref.account)
        is_for_shelf = shelf.names_document(save_to)
        is_for_folder = save_to and not is_for_shelf
        folder = (
            context.path(f"{save_to}/attachment", writes=True).parent if is_for_folder else None
        )
        if folder and not context.persona.boundaries.grants("write_file"):
            raise ToolError("`save_to` needs the tool write_file.")

        async def run() -> str:
            document, attached = await read(own, ref, with_files=bool(save_to))
            if is_for_shelf:
                saved = [self._shelve(context, *one) for one in attached]
            else:
                saved = [await asyncio.to_thread(_save, context, save_to, *one) for one in attached]
            head = document.warning + (f"(Saved: {', '.join(saved)}.)\n" if saved else "")
            return head + paged(document.text, page, max(size - len(head), size // 2))

        writes = (folder / "attachment",) if folder else ()
        effects = Effects(Level.WRITE, writes=writes, files=1) if save_to else Effects(Level.READ)
        return Action(effects, tr("read a mail"), run, source=SOURCE)

    def _shelve(self, context: ToolContext, name: str, data: bytes) -> str:
        """Returns the document's handle. The log names it, as it does one that was sent."""
        store = self.messenger.store
        safe = _safe(name).name
        with store.db.transaction():
            talk = store.conversations.get(context.conversation.id)
            is_private = is_kept_local(self.home, context.persona) or not talk.shared
            origin = Origin(context.persona.name, is_private, talk.id)
            card = Card(origin=origin, title=safe, name=safe, sent=context.now.date())
            handle = self.keeper.keep(card, data, "", is_whole=False).handle
            store.conversations.log(talk.id, context.now, "rada", f"Saved {code(handle)}.")
        return handle

    def file_mail(self, context: ToolContext, ids: list[str], folder: str) -> Action:
        """Move mails to a folder, which is made if need be."""
        refs = list(dict.fromkeys(map(Ref.parse, ids)))
        if (
            not 0 < len(refs) <= _MOST_FILED
            or len({(r.account, r.folder, r.validity) for r in refs}) > 1
        ):
            raise ToolError(f"`ids` must be from 1 to {_MOST_FILED} mails of one folder.")
        own = account_for(self.home, context.persona, refs[0].account)
        uids = [ref.uid for ref in refs]
        with own.imap() as client:
            refs[0].open(client)
            found = client.fetch(uids, [HEADERS])
            folders = Folders(client)
        if not plain_name(folder).strip() or len(found) < len(uids):
            raise ToolError(Text("`folder` is empty, or a mail is no longer there. Search again."))
        folder = folders.target(folder.strip())
        lines = [f"- {plain(mailbox.brief(found[uid], own.keys.address))}" for uid in uids]

        async def run() -> str:
            await asyncio.to_thread(_move, own, refs[0], uids, folder)
            said = tr("Filed in {folder}:", folder=code(folder))
            self.messenger.say(
                context.chat, f"{said}\n{first_lines(lines)}", context.persona, quiet=True
            )
            return f"Filed: {len(uids)}."

        level = Level.DESTRUCTIVE if folders.is_bin(folder) else Level.WRITE
        effects = Effects(level, files=len(uids))
        summary = tr("file these mails in {folder}", folder=code(folder))
        return Action(effects, summary, run, "\n".join(lines), preview=first_lines(lines))


async def read(
    account: Account, ref: Ref, with_files: bool = False
) -> tuple[Document, list[tuple[str, bytes]]]:
    """Returns the mail's text with that of its attachments, and on request their files."""
    data = await asyncio.to_thread(_download, account, ref)
    wanted = Wanted(languages.current())
    return await document_reader.in_child(_IT, _parse, data, wanted, with_files)


def _words(text: str) -> str:
    """IMAPClient quotes a text only for a space or a quotation mark, so these signs must go."""
    return plain_name(" ".join(re.sub(r"[(){}%*\]]", " ", text).split()))


def _download(account: Account, ref: Ref) -> bytes:
    with account.imap() as client:
        ref.open(client)
        if ref.fetch(client, "RFC822.SIZE")[b"RFC822.SIZE"] > _LARGEST:
            raise ToolError(Text("It is over {most} MB, and is not read.", most=_LARGEST // 10**6))
        return bytes(ref.fetch(client, "BODY.PEEK[]")[b"BODY[]"])


def _parse(
    data: bytes, wanted: Wanted, with_files: bool
) -> tuple[Document, list[tuple[str, bytes]]]:
    from bot.documents import mail, parser

    parts = mail.parse(data).walk() if with_files else ()
    named = (part for part in parts if mail.file_name(part))
    attached = [(mail.file_name(part), mail.content(part)) for part in named]
    return parser.read(data, Path("mail.eml"), wanted), attached[:20]


def _safe(name: str) -> Path:
    """A stranger has chosen an attachment's name."""
    return Path(re.sub(r"[^\w. -]", "_", name).strip(". ")[-100:] or "attachment")


def _save(context: ToolContext, folder: str, name: str, data: bytes) -> str:
    """It never overwrites a file."""
    safe = _safe(name)
    paths = (
        context.path(n, writes=True, follow=False)
        for n in files.numbered(f"{folder}/{safe.stem}", safe.suffix)
    )
    path = next(one for one in paths if not os.path.lexists(one))
    files.replace(path, data)
    return context.paths.shown(path)


def _move(account: Account, first: Ref, uids: list[int], folder: str) -> None:
    with account.imap() as client:
        folder = Folders(client).made(folder)
        first.open(client, readonly=False)
        if client.has_capability("MOVE"):
            client.move(uids, folder)
            return
        client.copy(uids, folder)
        client.delete_messages(uids)
        if client.has_capability("UIDPLUS"):  # A plain EXPUNGE would take others too.
            client.uid_expunge(uids)
