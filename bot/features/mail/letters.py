"""Drafting and sending. The card shows exactly what will go, and to whom."""

import base64
import mimetypes
import re
from collections.abc import Callable
from contextlib import suppress
from email.message import Message
from email.utils import format_datetime, getaddresses, make_msgid
from email.utils import quote as escaped
from pathlib import Path

from msgspec import Struct

from bot.core.tools import Action, Failed, ToolContext, ToolError, Trace, Uncertain, require_file
from bot.features.mail import mailbox
from bot.features.mail.accounts import SOURCE, Account, account_for, is_microsoft, smtp_words
from bot.features.mail.folders import Folders
from bot.features.mail.mailbox import HEADERS, Ref
from bot.features.mail.settings import ADDRESS
from bot.gate.rules import Effects
from bot.home.home import Home
from bot.support.languages import tr
from bot.support.markup import block, code
from bot.support.wording import file_name
from common.text import Text
from state.pages import one_line
from workspaces.boundaries import Level

_RECIPIENTS = 20
_ATTACHED = 18_000_000


class Letter(Struct, frozen=True):
    account: Account
    to: list[tuple[str, str]]
    """Each recipient has a name and an address."""
    subject: str
    text: str
    files: list[Path]
    thread: list[str]
    """These are the IDs of the messages that it follows."""

    def head(self, context: ToolContext, named: Callable[[str], str] = code) -> str:
        """Shows the addresses without their names, since a name could pass for another address."""
        lines = [
            tr("From: {address}", address=code(self.account.keys.address)),
            tr("To: {addresses}", addresses=", ".join(code(address) for _, address in self.to)),
            tr("Subject: {subject}", subject=code(self.subject)),
            *(f"📎 {named(context.paths.shown(file))}" for file in self.files),
        ]
        return "\n".join(lines)

    def known_to_recipients(self, context: ToolContext) -> str:
        """Returns the names in the head, and each mail just read that its one recipient wrote."""
        addresses = [address.lower() for _, address in self.to]
        theirs = [one for one in context.results("read_mail") if [_sender_of(one)] == addresses]
        return "\n".join([self.account.keys.name, *addresses, *theirs])

    def new_id(self) -> str:
        return make_msgid(domain=self.account.keys.address.partition("@")[2])

    def as_bytes(self, context: ToolContext, name: str) -> bytes:
        from email.mime.multipart import MIMEMultipart
        from email.mime.text import MIMEText

        message: Message = MIMEText(self.text, "plain", "utf-8")
        if self.files:
            message = MIMEMultipart(_subparts=[message, *map(_attachment, self.files)])
        keys = self.account.keys
        headers = {
            "From": _mailbox(keys.name, keys.address),
            "To": ",\n ".join(_mailbox(*one) for one in self.to),
            "Subject": _as_text(self.subject),
            "Date": format_datetime(context.now),
            "Message-ID": name,
            "In-Reply-To": "".join(self.thread[-1:]),
            "References": "\n ".join(self.thread),
        }
        for key, value in headers.items():
            if value:
                message[key] = value
        return message.as_bytes(policy=message.policy.clone(linesep="\r\n", max_line_length=0))


def send_mail(
    home: Home,
    context: ToolContext,
    text: str,
    to: tuple[str, ...] = (),
    subject: str = "",
    reply_to: str = "",
    attachments: tuple[str, ...] = (),
    account: str = "",
) -> Action:
    """Send a mail. reply_to: the ID of the mail that it answers; to and subject then follow it."""
    letter = _letter(home, context, text, to, subject, reply_to, attachments, account)
    head = letter.head(context, file_name)
    trace = Trace()

    def run() -> str:
        name = letter.new_id()
        data = letter.as_bytes(context, name)
        server_name = _send(letter, data)
        if is_microsoft(server_name):
            return "Sent."  # It files a copy itself, but too late for a search to find.
        with suppress(ToolError), letter.account.imap() as client:
            folder = Folders(client).made("Sent")
            client.select_folder(folder, readonly=True)
            # Some servers keep it themselves.
            if not client.search(["HEADER", "Message-ID", name]):
                client.append(folder, data, [b"\\Seen"])
            return "Sent."
        trace.outcome = tr("✅ Sent, but no copy could be kept in the Sent folder.")
        return "Sent, but no copy could be kept in the Sent folder."

    return Action(
        Effects(
            Level.EXTERNAL,
            tuple(letter.files),
            asks_because=tr("no mail is sent without your approval"),
        ),
        tr("send this mail"),
        run,
        f"{letter.head(context)}\n{block(text)}",
        touches=tuple(letter.files),
        trace=trace,
        is_outward=True,
        is_once_only=True,
        preview=head,
        wording=f"{head}\n{block(text)}",
        sends=f"{subject}\n{text}",
        known_there=letter.known_to_recipients(context),
    )


def draft_mail(
    home: Home,
    context: ToolContext,
    text: str,
    to: tuple[str, ...] = (),
    subject: str = "",
    reply_to: str = "",
    attachments: tuple[str, ...] = (),
    account: str = "",
) -> Action:
    """As send_mail, but it is only put among the person's drafts."""
    letter = _letter(home, context, text, to, subject, reply_to, attachments, account)

    def run() -> str:
        data = letter.as_bytes(context, letter.new_id())
        with letter.account.imap() as client:
            client.append(Folders(client).made("Drafts"), data, [b"\\Draft", b"\\Seen"])
        return "It is among the drafts."

    effects = Effects(Level.WRITE, tuple(letter.files))
    head = letter.head(context, file_name)
    exact, shown = (f"{one}\n{block(text)}" for one in (letter.head(context), head))
    return Action(effects, tr("save this draft"), run, exact, preview=head, wording=shown)


def _sender_of(mail: str) -> str:
    """The address stands last in its line, after a name that could pass for one."""
    line = re.search(r"(?m)^From: .*?([^\s<>]+)>?$", mail.partition("\n\n")[0])
    return line[1].lower() if line else ""


def _letter(
    home: Home,
    context: ToolContext,
    text: str,
    to: tuple[str, ...],
    subject: str,
    reply_to: str,
    attachments: tuple[str, ...],
    account: str,
) -> Letter:
    ref = Ref.parse(reply_to) if reply_to else None
    thread = []
    people = [pair for one in to for pair in getaddresses([one_line(one)])]
    own = account_for(home, context.persona, ref.account if ref else account)
    if ref:
        with own.imap() as client:
            ref.open(client)
            earlier = mailbox.headers_in(ref.fetch(client, HEADERS))
            is_outgoing = Folders(client).is_outgoing(ref.folder)
        title, *ids = (mailbox.header(earlier, n) for n in ("Subject", "References", "Message-ID"))
        people = people or mailbox.answer_to(earlier, own.keys.address, is_outgoing)
        subject = subject or "Re: " + re.sub(r"(?i)^(re: *)+", "", title)[:290]
        thread = re.findall(r"<[!-;=?-~]{1,250}>", " ".join(ids))[-20:]
    is_plain = all(ADDRESS.fullmatch(address) and "=?" not in address for _, address in people)
    if not (is_plain and 0 < len(people) <= _RECIPIENTS):
        raise ToolError(
            f"`to` must have from 1 to {_RECIPIENTS} addresses, each like jan@example.org."
        )
    if not (text.strip() and 0 < len(subject.strip()) <= 300):
        raise ToolError("It needs `text`, and a `subject` of up to 300 characters.")
    files = [context.path(name) for name in attachments[:11]]
    for path, name in zip(files, attachments, strict=False):
        require_file(path, name)
    if len(files) > 10 or sum(path.stat().st_size for path in files) > _ATTACHED:
        raise ToolError(f"A mail takes up to 10 attachments, of {_ATTACHED // 10**6} MB in all.")
    return Letter(own, people, one_line(subject), text, files, thread)


def _send(letter: Letter, data: bytes) -> str:
    """Sends the letter to all of its recipients, or to none. Returns the server's own name."""
    from smtplib import SMTPDataError

    sender = letter.account.keys.address
    with letter.account.smtp() as server:
        _require_taken(sender, *server.mail(sender))
        for _, address in letter.to:
            _require_taken(address, *server.rcpt(address))
        try:
            _require_taken(Text("the mail"), *server.data(data))
        except SMTPDataError as error:
            _require_taken(Text("the mail"), error.smtp_code, error.smtp_error)
            raise
        except OSError:
            raise Uncertain(Text("No answer came from the mail server")) from None
        return re.split(rb"\s", server.ehlo_resp or b"")[0].decode(errors="replace")


def _require_taken(what: str, status: int, words: bytes | str) -> None:
    if status not in (250, 251):
        said = smtp_words(status, words)
        problem = Text(
            "Nothing was sent: the server refused {what} ({said}).", what=what, said=said
        )
        raise Failed(problem, SOURCE)


def _as_text(text: str) -> str:
    """Encodes whatever a mail program could read as more than words."""
    if text.isascii() and text.isprintable() and "=?" not in text:
        return text
    pieces = (text[at : at + 11].encode(errors="replace") for at in range(0, len(text), 11))
    return "\n ".join(f"=?utf-8?b?{base64.b64encode(piece).decode()}?=" for piece in pieces)


def _mailbox(name: str, address: str) -> str:
    name = one_line(name)[:60]
    if not name:
        return address
    if _as_text(name) == name:
        return f'"{escaped(name)}" <{address}>'
    return f"=?utf-8?b?{base64.b64encode(name.encode(errors='replace')).decode()}?= <{address}>"


def _attachment(path: Path) -> Message:
    from email.mime.base import MIMEBase

    kind = mimetypes.guess_type(path.name)[0] or ""
    is_opaque = not kind or kind.startswith(("message/", "multipart/"))
    part = MIMEBase(*("application/octet-stream" if is_opaque else kind).split("/"))
    part.set_payload(base64.encodebytes(path.read_bytes()).decode())
    part["Content-Transfer-Encoding"] = "base64"
    part.add_header(
        "Content-Disposition", "attachment", filename=("utf-8", "", one_line(path.name))
    )
    return part
