"""Reads the desk's sources as items, and tells later whether an item is still as it was read."""

import asyncio
import calendar
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import httpx

from bot.core.egress import Resolve
from bot.core.tools import ToolContext, ToolError, Trace
from bot.features.schedules.reports import commits_in, log_of
from bot.features.web.fetch_tool import following
from bot.memory.audience import Audience
from bot.memory.corrections import Marker
from bot.support import children
from bot.support.languages import tr
from bot.support.markup import code
from common.front_matter import split_page
from common.text import Text
from state import files
from state.passages import vault_of
from state.store import Store
from state.stream import Entry
from workspaces.text import FileError, read_text

JOURNAL = "journal"
_LARGEST_FEED = 10_000_000
_KEPT = 6000
_FEED_TYPES = ("application/rss+xml", "application/atom+xml")
_CONTROLS = re.compile(r"[\x00-\x1f\ufffe\uffff]")
_COMMIT = re.compile(r"(.+)@([0-9a-f]{7,40})")


class Item(NamedTuple):
    ref: str
    """It is a note's path, `<repository>@<hash>`, `<feed> <entry>` or `journal <conversation>`."""
    revision: str
    text: str
    is_note: bool = False

    @property
    def id(self) -> str:
        return id_of(self.ref, self.revision)


_Parsed = tuple[list[tuple[Item, int | None]] | None, str]


def id_of(ref: str, revision: str) -> str:
    return "s" + _digest(f"{ref} {revision}")[:7]


def is_feed(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def in_words(ref: str) -> str:
    """Names a source, or an item of one, for the person."""
    source, _, inner = ref.partition(" ")
    if source == JOURNAL:
        return tr("your journal")
    if is_feed(source):
        return code(inner if is_feed(inner) else source)
    if commit := _COMMIT.fullmatch(ref):
        return tr("commit {hash} in {name}", hash=code(commit[2]), name=code(Path(commit[1]).name))
    return code(Path(ref).stem if ref.endswith(".md") else Path(ref).name)


@dataclass(eq=False, repr=False)
class Sources:
    store: Store
    resolve: Resolve

    async def items(self, context: ToolContext, source: str, since: datetime) -> list[Item]:
        """Returns the newest first. Raises ToolError."""
        if source == JOURNAL:
            return self._journal(context, since)
        if is_feed(source):
            entries = await self._feed(context, source)
            return [item for item, at in entries if at is None or at >= since.timestamp()]
        folder = _open(context, source)
        if not folder.is_dir():
            raise ToolError(Text("There is no folder {name}.", name=source))
        is_wiki = vault_of(f"{folder}/", context.paths.home.vaults)
        read = _commits if (folder / ".git").is_dir() and not is_wiki else _notes
        return await asyncio.to_thread(lambda: list(read(context, folder, since)))

    async def has_changed(self, context: ToolContext, ref: str, revision: str) -> bool:
        """Raises ToolError if it cannot be told now. An entry that has left a feed is only old."""
        source, _, inner = ref.partition(" ")
        if source == JOURNAL:
            entry = self.store.stream.entry(inner)
            seen = self._seen(context, [entry] if entry else [])
            return [one.revision for one in seen] != [revision]
        if is_feed(source):
            entries = await self._feed(context, source)
            return any(item.ref == ref and item.revision != revision for item, _ in entries)
        if commit := _COMMIT.fullmatch(ref):
            repository = _open(context, f"{commit[1]}/.git")
            log = await asyncio.to_thread(log_of, context, repository, ["-s", "--format=%x00%H %b"])
            return f"\0{commit[2]}" not in log or f"This reverts commit {commit[2]}" in log
        return await asyncio.to_thread(revision_of, _open(context, ref)) != revision

    def _journal(self, context: ToolContext, since: datetime) -> list[Item]:
        first = f"{since:%Y-%m-%dT%H-%M-%S}"
        entries = self.store.stream.entries(since=first[:7])
        return self._seen(context, [one for one in entries if one.conversation >= first])

    def _seen(self, context: ToolContext, entries: list[Entry]) -> list[Item]:
        audience = Audience(context.paths.home, context.persona)
        marker = Marker(self.store, audience)
        seen = (one for one in entries if audience.may_find(one.owner))
        texts = ((one.conversation, marker.entry(one).text) for one in seen)
        return [Item(f"{JOURNAL} {name}", _digest(text), text) for name, text in texts]

    async def _feed(self, context: ToolContext, address: str) -> list[tuple[Item, int | None]]:
        """People name their blog, whose page tells where its feed is."""
        entries, linked = await self._read(context, address, address)
        if entries is None and linked:
            with suppress(httpx.InvalidURL):
                entries, _ = await self._read(context, address, linked)
        if entries is None:
            raise ToolError(Text("{address} is no RSS or Atom feed.", address=address))
        return entries

    async def _read(self, context: ToolContext, address: str, url: str) -> _Parsed:
        data = bytearray()
        async with following(self.resolve, context, httpx.URL(url), None, False, Trace()) as got:
            async for chunk in got.aiter_bytes():
                data += chunk
                if len(data) > _LARGEST_FEED:
                    raise ToolError(Text("The feed {address} is over 10 MB.", address=address))
        try:
            return await children.call(_parsed, bytes(data), address)
        except children.ChildError:
            return None, ""


def revision_of(path: Path) -> str:
    """It goes by the words, so that a new saving, tag or date of the same note changes nothing."""
    try:
        return _digest(" ".join(split_page(read_text(path))[1].split())) if path.is_file() else ""
    except FileError:
        return files.stamp(path).partition(":")[2]


def _open(context: ToolContext, written: str) -> Path:
    path = context.path(written)
    if context.paths.needs_confirmation(path, False):
        raise ToolError(Text("{name} needs a tap each time, so no job can read it.", name=written))
    return path


def _commits(context: ToolContext, folder: Path, since: datetime) -> Iterator[Item]:
    until = context.now + timedelta(days=1)
    commits, _ = commits_in(context, _open(context, f"{folder}/.git"), since, until, diffs=True)
    for commit in commits:
        name, _, text = commit.partition(" ")
        yield Item(f"{context.paths.shown(folder)}@{name[:7]}", "", text[:_KEPT])


def _notes(context: ToolContext, folder: Path, since: datetime) -> Iterator[Item]:
    paths = (one for one in folder.rglob("*.md") if one.is_file() and not one.is_symlink())
    saved = sorted(((one.stat().st_mtime, one) for one in paths), reverse=True)
    for at, path in saved:
        is_hidden = any(part[0] == "." for part in path.relative_to(folder).parts)
        if at >= since.timestamp() and not is_hidden and context.paths.is_searched(path):
            try:
                text = split_page(read_text(path))[1]
            except FileError as error:
                text = f"(It {error.problem})"
            yield Item(context.paths.shown(path), revision_of(path), text, True)


def _parsed(data: bytes, address: str) -> _Parsed:
    """Returns each entry with its time. If it is no feed, it returns the one that it links to."""
    import feedparser
    from lxml import html

    feed = feedparser.parse(io.BytesIO(data), response_headers={"content-location": address})
    entries = []
    for entry in feed.entries:
        body = entry.content[0].value if entry.get("content") else entry.get("summary", "")
        body = _CONTROLS.sub(" ", body).replace("<", " <")
        words = html.fragment_fromstring(body, "div").text_content()
        text = f"{entry.get('title', '')}\n{' '.join(words.split())}"
        name = "".join((entry.get("link") or entry.get("id") or _digest(text)).split())[:500]
        times = list(
            filter(None, (dict.get(entry, f"{k}_parsed") for k in ("published", "updated")))
        )
        at = calendar.timegm(max(times)) if times else None
        entries.append((Item(f"{address} {name}", _digest(text), text[:_KEPT]), at))
    if feed.get("version"):
        return entries, ""
    links = (one for one in feed.feed.get("links", ()) if one.get("type") in _FEED_TYPES)
    return None, next((one.href for one in links if is_feed(one.get("href", ""))), "")


def _digest(text: str) -> str:
    return files.digest(text.encode(errors="replace"))
