"""Knows the files that are no page at all, so that none is taken for a persona or a profile."""

import csv
import re
from collections import Counter
from pathlib import Path

from bot.documents import kinds
from common.front_matter import split_page
from common.text import Text
from workspaces.text import FileError, read_text

_CHAT = Text("a messenger's chat or a log")
_TABLE = Text("a table or a bank statement")
_DOCUMENT = Text("a document that is not plain text")
_MAIL = Text("a mail")
_DATA = Text("a program's data or code")
_BY_KIND = {
    **dict.fromkeys(kinds.TABLES, _TABLE),
    "mail": _MAIL,
    "html": Text("a web page"),
    "picture": Text("a picture"),
    "archive": Text("an archive"),
}
_BY_START = {
    r"(?i)BEGIN:VCALENDAR": Text("a calendar"),
    r"(?i)BEGIN:VCARD": Text("a list of contacts"),
    r"(?i)<!doctype html|<html": _BY_KIND["html"],
    r"(?i)(?:.+\n){0,60}?(?:message-id|mime-version|received|return-path): \S": _MAIL,
    r"(?i)From:? .*@.*\n(?:.+\n){0,9}?Subject: ": _MAIL,
    r'\{\s*"|\[\s*["{]|<\?xml|#!/|-----BEGIN ': _DATA,
    r"!Type:": _TABLE,
    r"WEBVTT|1\n\d\d:\d\d:\d\d,\d+ -->": Text("subtitles"),
}
_DAY = r"\d{1,4}[-./] ?\d\d?[-./] ?\d{1,4}\.?"
_TIME = r"(?:[^\W\d]{2} ?)?\d\d?[:.]\d\d"
_STAMPED = re.compile(
    rf"[\u200e\[]*(?:[^\W\d][^:\n]{{0,40}}, \[)?(?:{_DAY},?[ T]{_TIME}|{_TIME},? {_DAY})"
)


def refuse(path: Path) -> None:
    """Raises FileError, which says what the file is, unless it may be a page of text."""
    what = _what_it_is(path)
    if what:
        problem = Text(
            "is {what}. Rada imports a persona, a journal, a profile, or an export of ChatGPT or "
            "Claude. Send any other file to an advisor, who can read it.",
            what=what,
        )
        raise FileError(path, problem)


def _what_it_is(path: Path) -> str:
    with path.open("rb") as file:
        kind = kinds.kind_of(file.read(100_000), path)
    if kind != "text":
        return _BY_KIND.get(kind, _DOCUMENT)
    text = read_text(path).lstrip()[:20_000]
    for start, what in _BY_START.items():
        if re.match(start, text):
            return what
    lines = [line for line in split_page(text)[1].split("\n") if line.strip()]
    stamped = [at for at, line in enumerate(lines) if _STAMPED.match(line)]
    has_headings = any(re.match(r"#+ ", line) for line in lines)
    if len(lines) > 1 and not has_headings and _are_rows(lines) and not stamped:
        return _TABLE
    if re.fullmatch(r"\d{4}-\d\d-\d\d\.md", path.name):  # A journal's day may note its hours.
        return ""
    # A message of many lines has a time only in its first.
    is_chat = stamped and stamped[0] < 2 and (len(stamped) > 1 or not has_headings)
    if is_chat or len(stamped) * 2 > len(lines):
        is_whatsapp = re.search(r"(?m)^[^\n]{8,30}(\]| -) [^:\n]{1,40}: ", text)
        return Text("a chat from WhatsApp or another messenger") if is_whatsapp else _CHAT
    return ""


def _are_rows(lines: list[str]) -> bool:
    """In prose, a space follows a comma. A list's items and labels may have decimal commas."""
    prose = re.compile(r"\s*[-*+] |[^,;\t]+: ")
    for mark in ",;\t":
        packed = [one for one in lines if re.search(rf"\S{mark}\S", one) and not prose.match(one)]
        widths = Counter(len(row) for row in csv.reader(packed, delimiter=mark))
        if max(widths.values(), default=0) > len(lines) * 0.8:
            return True
    return False
