"""A mail's headers and parts, also where its sender has bent the rules."""

import base64
import binascii
import email
import email.policy
import re
from collections.abc import Iterator
from contextlib import suppress
from email.message import Message
from pathlib import Path

from workspaces.text import FileError, decode

_HEADER = re.compile(rb"([!-9;-~]+)[ \t]*:")
_WORD = r"=\?([^?\s*]+)(?:\*[\w-]+)?\?([bBqQ])\?([^?]*)\?="
_ENCODINGS = ("base64", "quoted-printable", "x-uuencode")
# Mail programs write the larger set under the name of the smaller.
_SUPERSETS = {"iso-8859-1": "cp1252", "gb2312": "gb18030", "ks_c_5601-1987": "cp949"}


class _AsWritten(email.policy.Compat32):
    """The modern policy drops what breaks the grammar, such as a boundary with no quotes."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        text = re.sub(r"\r?\n", "", value).strip()
        if name.lower() == "content-transfer-encoding":
            letters = re.sub(r"[\W_]", "", text.lower())
            known = (one for one in _ENCODINGS if letters.startswith(one.replace("-", "")))
            return next(known, text)
        if name.lower() == "content-type":
            # A parameter may follow with no semicolon before it.
            return re.sub(r"^([\w.+-]+/[\w.+-]+)\s+(?=\w+=)", r"\1; ", text)
        return text


def parse(data: bytes) -> Message:
    return email.message_from_bytes(with_mended_head(data), policy=_AsWritten(max_line_length=0))


def with_mended_head(data: bytes) -> bytes:
    """Returns the mail with its headers in UTF-8, and with no line that would end them early."""
    data = data.removeprefix(b"\xef\xbb\xbf").lstrip(b"\r\n")
    end = re.search(rb"\n\r?\n", data)
    size = end.start() if end else len(data)
    lines = data[:size].split(b"\n")
    if lines[0].startswith(b"From ") and not _HEADER.match(lines[0]):
        lines.pop(0)  # A mailbox file's own line.
    last = max((at for at, line in enumerate(lines) if _HEADER.match(line)), default=-1)
    declared = re.search(rb"(?i)charset=[\"']?([\w-]+)", data)
    charset = declared[1].decode() if declared else ""
    for at, line in enumerate(lines[: last + 1]):
        name = _HEADER.match(line)
        if name:
            lines[at] = name[1] + b":" + line[name.end() :]
        elif at and not line.startswith((b" ", b"\t")):
            lines[at] = b" " + line
    head = b"\n".join(lines)
    if end and not head.isascii():
        head = text_of(head, charset).encode()
    return head + data[size:]


def head(message: Message) -> str:
    """Returns the headers that a reader sees, a line each."""
    lines = []
    for name in ("From", "To", "Cc", "Date", "Subject"):
        for value in message.get_all(name, []):
            text = _words(value) if name in ("Date", "Subject") else _addresses(value)
            if text:
                lines.append(f"{name}: {' '.join(text.split())}")
    return "\n".join(lines)


def parts(message: Message) -> Iterator[Message]:
    """Yields a mail's parts. Of alternatives, it takes the longest."""
    if message.get_content_maintype() != "multipart":
        yield message
        return
    inner = _inner(message if message.is_multipart() else _by_its_own_boundary(message))
    if not inner:
        yield message
        return
    if message.get_content_subtype() == "alternative":
        forms = ("text/plain", "text/html", "multipart/related", "multipart/mixed")
        texts = [one for one in inner if one.get_content_type() in forms and not file_name(one)]
        fullest = max(reversed(texts), key=_size, default=None)
        inner = [part for part in inner if part is fullest or part not in texts]
    for part in inner:
        yield from parts(part)


def file_name(part: Message) -> str:
    return _words(part.get_filename(""), part.get_content_charset(""))


def content(part: Message) -> bytes:
    """Returns what a part holds, with its transfer encoding undone."""
    data = part.get_payload(decode=True)
    if isinstance(data, bytes):
        return data
    data = b"\n".join(one.as_bytes() for one in _inner(part))
    if part.get("Content-Transfer-Encoding") == "base64":
        with suppress(binascii.Error):
            return base64.b64decode(data + b"==")
    return data


def text_of(data: bytes, charset: str) -> str:
    """Decodes by the charset, or without it if it is wrong. What fits neither becomes U+FFFD."""
    for declared in (_SUPERSETS.get(charset.lower(), charset), ""):
        with suppress(FileError, UnicodeError):
            return decode(data, Path(), declared)
    return data.decode(errors="replace")


def _inner(message: Message) -> list[Message]:
    payload = message.get_payload()
    return [one for one in payload if isinstance(one, Message)] if isinstance(payload, list) else []


def _size(part: Message) -> int:
    return sum(len(content(one)) for one in part.walk() if not one.is_multipart())


def _by_its_own_boundary(message: Message) -> Message:
    """Parts a body whose header names no boundary, or the wrong one."""
    body = content(message)
    found = re.search(rb"(?im)^--(\S[^\r\n\"]*?)[ \t]*\r?\ncontent-", body)
    if not found:
        return message
    return parse(b'Content-Type: multipart/mixed; boundary="' + found[1] + b'"\n\n' + body)


def _addresses(value: str) -> str:
    """The strict parser quotes a name, which then cannot pass for an address."""
    # It raises nearly anything for a header that is malformed.
    with suppress(Exception):
        parsed = email.policy.default.header_factory("To", _unescaped(value, ""))
        if not parsed.defects and not re.search(r"\ufffd|=\?", parsed):
            return str(parsed)
    return _words(value)


def _words(value: str, charset: str = "") -> str:
    """Decodes a header. Neighbouring words are joined first, since a letter may span two."""

    def decoded(run: re.Match[str]) -> str:
        pieces: list[tuple[str, bytes]] = []
        for name, way, text in re.findall(_WORD, run[0]):
            data = _word_bytes(way, text)
            if pieces and pieces[-1][0] == name:
                data = pieces.pop()[1] + data
            pieces.append((name, data))
        return "".join(text_of(data, name) for name, data in pieces)

    return re.sub(rf"{_WORD}(?:\s*{_WORD})*", decoded, _unescaped(value, charset))


def _word_bytes(way: str, text: str) -> bytes:
    if way.lower() == "q":
        return binascii.a2b_qp(text.encode(), header=True)
    try:
        return base64.b64decode(text.encode() + b"==")
    except binascii.Error:
        return text.encode()


def _unescaped(value: str, charset: str) -> str:
    """The parser hands on each byte above 127 as a lone surrogate."""
    if not re.search("[\udc80-\udcff]", value):
        return value
    return text_of(value.encode(errors="surrogateescape"), charset)
