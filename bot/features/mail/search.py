"""Searches the open folder on the server, and puts what it finds in the order of its arrival."""

import html
from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta
from typing import Any

from bot.features.mail import mailbox

Term = tuple[str, str]
"""A term is TEXT or FROM, with the words to look for."""

_AT_ONCE = 500
_MOST_READ_HERE = 200
_BYTES_READ_HERE = 50_000
_DAYS_BACK = (2, 7, 30, 120, 365, 1500)


def find(
    client: Any, criteria: list[object], terms: Sequence[Term], today: date
) -> tuple[list[int], str]:
    """Returns the mails' UIDs, and a warning if not every mail was looked at."""
    from imapclient.exceptions import IMAPClientError

    # A mail that is marked as deleted stays until some program clears the folder.
    criteria = ["UNDELETED", *criteria]
    criteria += [part for term in terms if term[1].isascii() for part in term]
    accented = [term for term in terms if not term[1].isascii()]
    if not accented:
        return client.search(criteria), ""
    try:
        return client.search(criteria + [part for term in accented for part in term], "UTF-8"), ""
    except IMAPClientError as error:
        if "BADCHARSET" not in str(error).upper():
            raise
    # Exchange searches only for ASCII.
    candidates = client.search(criteria)
    read = newest(client, candidates, _MOST_READ_HERE, today)
    warning = (
        f"This server cannot search for accented letters, so only the newest {len(read)} of "
        f"{len(candidates)} mails were looked through. Narrow it by dates, or by a plain word."
    )
    return list(_matching(client, read, accented)), warning if len(read) < len(candidates) else ""


def newest(client: Any, uids: list[int], count: int, today: date) -> list[int]:
    """Returns so many, the newest first. UIDs do not tell, since a moved mail gets a new one.

    Neither Gmail nor Exchange sorts, so it asks for the dates of as few mails as it can.
    """
    if len(uids) > _AT_ONCE:
        for days in _DAYS_BACK:
            recent = set(client.search(["SINCE", today - timedelta(days)])).intersection(uids)
            if len(recent) >= count:
                uids = sorted(recent)
                break
    dates: dict[int, datetime] = {}
    for start in range(0, len(uids), _AT_ONCE):
        fetched = client.fetch(uids[start : start + _AT_ONCE], ["INTERNALDATE"])
        dates |= {
            uid: one[b"INTERNALDATE"] for uid, one in fetched.items() if b"INTERNALDATE" in one
        }
    return sorted(dates, key=lambda uid: (dates[uid], uid), reverse=True)[:count]


def _matching(client: Any, uids: list[int], terms: Sequence[Term]) -> Iterator[int]:
    in_text = any(kind == "TEXT" for kind, _ in terms)
    part = f"BODY.PEEK[]<0.{_BYTES_READ_HERE}>" if in_text else mailbox.HEADERS
    for uid, fetched in client.fetch(uids, [part]).items():
        message = mailbox.headers_in(fetched)
        headers = [mailbox.header(message, name) for name in ("From", "To", "Cc", "Subject")]
        bodies = [_text_of(one) for one in message.walk() if one.get_content_maintype() == "text"]
        texts = {"FROM": headers[0].casefold(), "TEXT": "\n".join(headers + bodies).casefold()}
        if all(words.casefold() in texts[kind] for kind, words in terms):
            yield uid


def _text_of(part: Any) -> str:
    try:
        return html.unescape(part.get_content())
    except (LookupError, ValueError):  # Its encoding is unknown.
        return ""
