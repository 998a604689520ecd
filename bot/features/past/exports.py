"""Reads ChatGPT's and Claude's data exports, one conversation at a time."""

import codecs
import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple

from bot.features.past import claude
from common.text import Text
from workspaces.text import FileError

_NAME = re.compile(
    r"(?i)(.*/)?((conversations|memories)([-_ ]?\(?\d+\)?)*|(conversations|memories)/[^/.]+)\.json"
)
_INNER = re.compile(r"(?i)(.*/)?([^/.]*conversations|memories-\d)[^/]*\.zip")
# A browser may unpack each part into a folder of its name.
_PART_FOLDER = re.compile(r"(?i)(conversations|memories)([-_ ]?\(?\d+\)?)*")
_START = re.compile(
    rb'(?s)[\xbb-\xff\s]*(\[\s*\{.*?"(mapping|chat_messages)"'
    rb'|[\[{].*?"(conversations_memory|project_memories|memory_files)")\s*:'
)
# These blocks of a message are no part of what was said.
_UNSAID = re.compile(r".*(thinking|tool).*")
_MOST_BYTES = 4 * 10**9
_AGAIN = Text("Download the export again, and give the ZIP or its conversations.json.")
# ChatGPT's marks for citations and cards, which only its own page can show.
_MARKS = re.compile("\ue200[^\ue201]{0,2000}\ue201|[\ue200-\ue206]|【[^】]{0,80}†[^】]{0,200}】")


class Message(NamedTuple):
    at: float
    is_person: bool
    text: str


@dataclass
class Chat:
    origin: str
    key: str
    title: str
    began: float
    messages: list[Message] = field(default_factory=list)
    memories: list[tuple[str, str]] = field(default_factory=list)
    """The program noted these about the person, each with the message that it answered."""
    profile: str = ""
    """The person wrote this about themselves in the program's settings, or it remembered this."""

    def add(self, at: float, is_person: bool, text: str) -> None:
        """A message with no time, or with an earlier one, gets the time of the one before."""
        if text := _MARKS.sub("", text).strip():
            at = max(at, self.messages[-1].at) if self.messages else at or self.began
            self.messages.append(Message(at, is_person, text))


def is_export(path: Path) -> bool:
    """Looks only at the names in it, or at its beginning."""
    with suppress(OSError, zipfile.BadZipFile):
        if path.is_dir():
            return bool(_parts(path) or claude.missing_parts(path))
        if claude.parts_listed_in(path) or claude.is_other_part(path):
            return True
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                return any(_NAME.fullmatch(n) or _INNER.fullmatch(n) for n in archive.namelist())
        with path.open("rb") as file:
            start = file.read(100_000).replace(b"\0", b"")
        return bool(_START.match(start))
    return False


def why_not(path: Path) -> Text | None:
    """Says what to give instead, for a piece of an export that has nothing to import."""
    if claude.is_other_part(path):
        return claude.NOT_NEEDED
    parts = claude.parts_listed_in(path)
    if path.is_dir() and not _parts(path):
        parts = claude.missing_parts(path)
    return claude.what_to_download(parts) if parts else None


def chats_in(path: Path) -> Iterator[Chat | None]:
    """Gives None for each chat of an unknown form. Raises FileError."""
    import ijson

    refusal = why_not(path)
    if refusal:
        raise FileError(path, refusal)
    name = path.name
    number = 0
    try:
        for name, file in _files(path):  # noqa: B007 (the error names it)
            start = file.read(100)
            encoding = json.detect_encoding(start)
            is_list = not start.decode(encoding, "ignore").lstrip().startswith("{")
            file.seek(0)
            pieces = codecs.iterdecode(iter(partial(file.read, 1 << 16), b""), encoding, "replace")
            text = ijson.from_iter(map(str.encode, pieces))
            for item in ijson.items(text, "item" if is_list else "", use_float=True):
                number += 1
                yield _chat(item)
    except (ijson.JSONError, UnicodeError, zipfile.BadZipFile, zlib.error, EOFError):
        where = "" if name == path.name else Text("{name} in it ", name=name)
        raise FileError(
            path,
            Text(
                "{where}is damaged or cut off after {number:,} conversations. {again}",
                where=where,
                number=number,
                again=_AGAIN,
            ),
        ) from None
    except (RuntimeError, NotImplementedError):
        problem = Text("is locked, or packed in an unusual way. Unpack it first.")
        raise FileError(path, problem) from None
    if not number:
        problem = Text("holds no conversations of ChatGPT or Claude. {again}", again=_AGAIN)
        raise FileError(path, problem)


def _parts(folder: Path) -> list[Path]:
    found = []
    for one in sorted(folder.iterdir()):
        if one.is_dir():
            is_part = _PART_FOLDER.fullmatch(one.name) and not one.is_symlink()
            found += _parts(one) if is_part else []
        elif _NAME.fullmatch(f"{folder.name}/{one.name}") or _INNER.fullmatch(one.name):
            found.append(one)
    return found


def _files(path: Path) -> Iterator[tuple[str, IO[bytes]]]:
    if path.is_dir():
        for one in _parts(path):
            yield from _files(one)
        return
    with path.open("rb") as file:
        is_zip = file.read(2) == b"PK"
        file.seek(0)
        yield from _members(path, file, True) if is_zip else [(path.name, file)]


def _members(path: Path, file: IO[bytes], is_outer: bool) -> Iterator[tuple[str, IO[bytes]]]:
    """Nothing is unpacked to disk."""
    with zipfile.ZipFile(file) as archive:
        for member in sorted(archive.infolist(), key=lambda member: member.filename):
            is_inner = is_outer and _INNER.fullmatch(member.filename)
            if is_inner or _NAME.fullmatch(member.filename):
                if member.file_size > _MOST_BYTES:
                    raise FileError(
                        path,
                        Text("{filename} in it is over 4 GB. Split it.", filename=member.filename),
                    )
                with archive.open(member) as one:
                    yield from _members(path, one, False) if is_inner else [(member.filename, one)]


def _chat(item: Any) -> Chat | None:
    with suppress(AttributeError, KeyError, TypeError, ValueError, OverflowError, OSError):
        if any(key in item for key in claude.MEMORY_KEYS):
            return Chat("Claude", "memories", "", 0, profile=claude.memories_as_page(item))
        chat = _from_chatgpt(item) if "mapping" in item else _from_claude(item)
        for message in chat.messages:
            if not 1990 < datetime.fromtimestamp(message.at, UTC).year < 2200:
                return None
        return chat
    return None


def _from_chatgpt(item: dict[str, Any]) -> Chat:
    """Its messages are a tree. The branch that was last shown counts."""
    nodes = item["mapping"]
    began = _time(item.get("create_time"))
    key = item.get("conversation_id") or item.get("id") or f"{began} {item.get('title')}"
    chat = Chat("ChatGPT", str(key), str(item.get("title") or ""), began)
    parents = {name: node.get("parent") for name, node in nodes.items()}
    last = item.get("current_node")
    if last not in nodes:
        ends = sorted(nodes.keys() - {*parents.values()})
        last = max(ends, key=lambda n: _time((nodes[n].get("message") or {}).get("create_time")))
    for name in _branch(parents, last):
        message = nodes[name].get("message")
        if not message:
            continue
        content = message.get("content") or {}
        role = message["author"]["role"]
        chat.profile = _own_part(content.get("user_profile") or "") or chat.profile
        parts = (
            p if isinstance(p, str) else _words_of(p or {}) for p in content.get("parts") or ()
        )
        text = "\n".join(filter(None, parts))
        to = message.get("recipient") or "all"
        is_hidden = (message.get("metadata") or {}).get("is_visually_hidden_from_conversation")
        said = [one.text for one in chat.messages if one.is_person] if to == "bio" else []
        if said:
            chat.memories.append((text or content.get("text") or "", said[-1]))
        elif role in ("user", "assistant") and to == "all" and not is_hidden:
            chat.add(_time(message.get("create_time")), role == "user", text)
    return chat


def _from_claude(item: dict[str, Any]) -> Chat:
    """Thinking, tools and attached files are left out."""
    began = _time(item.get("created_at"))
    listed = item["chat_messages"]
    key = item.get("uuid") or f"{began} {item.get('name')}"
    chat = Chat("Claude", str(key), str(item.get("name") or ""), began)
    if listed and all(one.get("parent_message_uuid") and one.get("uuid") for one in listed[1:]):
        by_id = {one.get("uuid"): one for one in listed}
        parents = {name: one.get("parent_message_uuid") for name, one in by_id.items()}
        last = max(reversed(listed), key=lambda one: _time(one.get("created_at")))
        branch = [by_id[name] for name in _branch(parents, last.get("uuid"))]
        listed = branch if len(branch) > 1 else listed
    for message in listed:
        said = filter(None, map(_words_of, message.get("content") or ()))
        text = "\n\n".join(said) or message.get("text")
        is_person = {"human": True, "assistant": False}[message["sender"]]
        chat.add(_time(message.get("created_at")), is_person, text or "")
    return chat


def _words_of(block: dict[str, Any]) -> str:
    """A voice note has words too, and so may a kind of block that is not known here."""
    if _UNSAID.fullmatch(block.get("type") or ""):
        return ""
    words = (block.get(key) for key in ("text", "transcript", "transcription"))
    return next((one for one in words if one and isinstance(one, str)), "")


def _branch(parents: dict[Any, Any], last: object) -> list[Any]:
    names: dict[Any, None] = {}
    while last in parents and last not in names:
        names[last] = None
        last = parents[last]
    return list(reversed(names))


def _own_part(profile: str) -> str:
    """ChatGPT wraps the person's text in instructions of its own."""
    return profile.partition("```")[2].rpartition("```")[0] or profile


def _time(value: str | float | None) -> float:
    if not isinstance(value, str):
        number = value or 0
        is_in_milliseconds = number > 10**11
        return number / 1000 if is_in_milliseconds else number
    moment = datetime.fromisoformat(value)
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
