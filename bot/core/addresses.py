"""Tells whether an address was given to the model word for word, and so leaks nothing."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

import httpx

from bot.core.tools import ToolContext
from common.folders import named
from workspaces.text import FileError, read_text

ADDRESS = re.compile(r"(?i)https?://(?:[^\s<>\"'`()\[\]|]|\([^\s()]*\))+")
_WORD = re.compile(r"[^\s<>\"'`“”„]+")
_BARE = re.compile(r"[\w-]+[.:/]\S*\w\S*")
_PUNCTUATION = ".,;:!?*_"


def was_given(context: ToolContext, address: str) -> bool:
    """The person, a search or a page can give one. A mail or a document cannot."""
    wanted = _as_sent(address)
    if not wanted:
        return False
    own = list(_persons_texts(context))
    found = (
        one for text in (*own, *context.results("fetch", "web_search")) for one in _in_text(text)
    )
    return wanted in map(_as_sent, found) or wanted in map(_as_sent, _without_scheme(own))


def was_pasted(context: ToolContext, address: str) -> bool:
    """Says whether it stands in the person's own last two messages."""
    own = [context.said_before, *context.said][-2:]
    found = (*(one for text in own for one in _in_text(text)), *_without_scheme(own))
    wanted = _as_sent(address)
    return bool(wanted) and wanted in map(_as_sent, found)


def _persons_texts(context: ToolContext) -> Iterator[str]:
    """Yields their messages, and what they have written or approved for the persona."""
    persona = context.persona
    yield context.said_before
    yield from context.said
    yield from context.sent_links
    yield persona.instructions
    yield persona.boundaries.prose
    yield from (skill.text for skill in persona.skills)
    with suppress(FileError):
        yield read_text(named(persona.folder, "HEARTBEAT.md"))


def _in_text(text: str) -> Iterator[str]:
    """Yields each address with and without the punctuation that may only end its sentence."""
    for found in ADDRESS.findall(text):
        yield found
        yield found.rstrip(_PUNCTUATION)


def _without_scheme(texts: Iterable[str]) -> Iterator[str]:
    """People write `nas.local/status`."""
    for word in (word for text in texts for word in _WORD.findall(text)):
        bare = word.strip(f"()[]{_PUNCTUATION}")
        if _BARE.fullmatch(bare) and "://" not in bare and "@" not in bare:
            yield f"http://{bare}"
            yield f"https://{bare}"


def _as_sent(address: str) -> str:
    """Returns what the server would see of it, or "" if it is no address."""
    with suppress(httpx.InvalidURL, ValueError):
        url = httpx.URL(address.strip())
        if url.scheme in ("http", "https") and not url.userinfo:
            return f"{url.scheme}://{url.netloc.decode()}{url.raw_path.decode()}".removesuffix("/")
    return ""
