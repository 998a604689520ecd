"""Messages on the server, by an ID that says where each lies. Nothing here marks one as read."""

import re
from email.message import EmailMessage
from email.utils import getaddresses, parseaddr
from typing import Any
from urllib.parse import quote, unquote

from msgspec import Struct

from bot.core.tools import ToolError
from state.pages import one_line

HEADERS = (
    "BODY.PEEK[HEADER.FIELDS (FROM TO CC DATE SUBJECT REPLY-TO MESSAGE-ID REFERENCES CONTENT-TYPE)]"
)


class Ref(Struct, frozen=True):
    account: str
    folder: str
    validity: int
    """The server changes it when it numbers a folder anew."""
    uid: int

    def __str__(self) -> str:
        return f"{self.account}/{quote(self.folder, safe='')}/{self.validity}/{self.uid}"

    @classmethod
    def parse(cls, text: str) -> "Ref":
        found = re.fullmatch(r"([^/]+)/(.+)/([0-9]{1,10})/([0-9]{1,10})", text.strip())
        if not found:
            raise ToolError(f"{text[:80]} is not an ID from search_mail.")
        return cls(found[1], plain_name(unquote(found[2])), int(found[3]), int(found[4]))

    def open(self, client: Any, readonly: bool = True) -> None:
        if client.select_folder(self.folder, readonly)[b"UIDVALIDITY"] != self.validity:
            raise ToolError("That folder has been renumbered. Search again.")

    def fetch(self, client: Any, *parts: str) -> dict[bytes, Any]:
        found = client.fetch([self.uid], list(parts)).get(self.uid)
        if found is None:
            raise ToolError(f"{self} is no longer there. Search again.")
        return dict(found)


def plain_name(text: str) -> str:
    """Refuses a text with a line break, which would end the command that it stands in."""
    if not text.isprintable() or len(text) > 300:
        raise ToolError("A name or a search must be one short line.")
    return text


def headers_in(fetched: dict[bytes, Any]) -> EmailMessage:
    import email.policy

    from bot.documents.mail import with_mended_head

    data = next((value for key, value in fetched.items() if key.startswith(b"BODY[")), b"")
    return email.message_from_bytes(with_mended_head(data or b""), policy=email.policy.default)


def header(message: EmailMessage, name: str) -> str:
    try:
        return one_line(str(message[name] or "")).encode(errors="replace").decode()
    # The parser raises nearly anything for a header that is malformed.
    except Exception:  # noqa: BLE001
        return "(unreadable)"


def _people(message: EmailMessage, *names: str) -> list[tuple[str, str]]:
    values = filter(None, (header(message, name) for name in names))
    return [person for value in values for person in getaddresses([value])]


def _sent_to(message: EmailMessage, address: str, is_outgoing: bool) -> list[tuple[str, str]]:
    """Returns the others to whom the person has sent this mail, if it is the person's own.

    A web site's form also writes from the person's address, but to nobody else.
    """
    own = address.lower()
    if not is_outgoing and parseaddr(header(message, "From"))[1].lower() != own:
        return []
    return [person for person in _people(message, "To", "Cc") if person[1].lower() != own]


def brief(fetched: dict[bytes, Any], address: str, is_outgoing: bool = False) -> str:
    """Names a mail by its sender, or by its recipients if it is the person's own."""
    message = headers_in(fetched)
    other = header(message, "From")
    if _sent_to(message, address, is_outgoing):
        other = f"→ {header(message, 'To') or header(message, 'Cc')}"
    return f"{other[:100]}: {header(message, 'Subject')[:200]}"


def answer_to(message: EmailMessage, address: str, is_outgoing: bool) -> list[tuple[str, str]]:
    """Returns whom a reply goes to. A follow-up to the person's own mail goes where that went."""
    return (
        _sent_to(message, address, is_outgoing)
        or _people(message, "Reply-To")
        or _people(message, "From")
    )
