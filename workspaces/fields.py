"""Typed values from a YAML mapping. Errors name the file, the line, the key and the fix."""

import difflib
import itertools
import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from functools import lru_cache
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, available_timezones

import yaml

from common.text import Text, joined
from workspaces.text import FileError, fold
from workspaces.yaml_text import compose

_SECONDS = {
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes"), 60),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), 3600),
    **dict.fromkeys(("d", "day", "days"), 86400),
}
_AMOUNT = r"(\d{1,6}(?:[.,]\d{1,2})?) *([a-z]+) *"
_CLOCK = r"(\d{1,2})(?:[:.](\d\d))?"
_JSON_WORD = re.compile(r"true|false|null|-?(0|[1-9][0-9]{0,17})(\.[0-9]+)?(e-?[0-9]{1,2})?")
_SMART_QUOTES = re.compile(r"[“„‘‚]([^“„]*)[”“’‘]")


@dataclass(frozen=True)
class Hours:
    """Hours run from `start` until before `end`, in minutes from midnight.

    They may cross midnight.
    """

    start: int
    end: int

    def __str__(self) -> str:
        return "-".join(f"{at // 60:02}:{at % 60:02}" for at in (self.start, self.end))

    def __contains__(self, moment: datetime) -> bool:
        minute = moment.hour * 60 + moment.minute
        if self.start < self.end:
            return self.start <= minute < self.end
        return minute >= self.start or minute < self.end


class Fields:
    """Keys match in any letter case, with `-`, `_` or a space. An empty value is an absent one."""

    def __init__(
        self, node: yaml.Node | None, path: Path, first_line: int = 1, prefix: str = ""
    ) -> None:
        self._path = path
        self._first_line = first_line
        self._prefix = prefix
        self._own_line = first_line + node.start_mark.line if node and prefix else None
        self._lines: dict[str, int] = {}
        self._nodes: dict[str, yaml.Node] = {}
        if node is None or node.value == "":
            return
        if not isinstance(node, yaml.MappingNode):
            what = prefix.rstrip(".") or Text("this")
            problem = Text("{what} must be written as `key: value` lines.", what=what)
            raise FileError(path, problem, first_line + node.start_mark.line)
        for key_node, value in node.value:
            line = first_line + key_node.start_mark.line
            if not isinstance(key_node, yaml.ScalarNode):
                raise FileError(path, Text("a key must be a plain word. Write `key: value`."), line)
            key = key_name(key_node.value)
            repeated = key in self._lines
            self._lines[key] = line
            if repeated:
                raise self.error(key, Text("is given twice. Keep one of the two."))
            if value.value not in ("", "null"):
                self._nodes[key] = value

    @classmethod
    def parse(cls, text: str, path: Path, first_line: int = 1) -> Self:
        return cls(compose(text, path, first_line), path, first_line)

    def __contains__(self, key: str) -> bool:
        return key in self._nodes

    def __iter__(self) -> Iterator[str]:
        return iter(self._nodes)

    def is_list(self, key: str) -> bool:
        return isinstance(self._nodes.get(key), yaml.SequenceNode)

    def error(self, key: str, problem: str) -> FileError:
        line = self._lines.get(key, self._own_line)
        return FileError(self._path, joined(": ", [self._prefix + key, problem]), line)

    def allow_only(self, known: Collection[str]) -> None:
        for key in self._lines:
            if key not in known:
                raise self.error(key, Text("is not a known key. {fix}", fix=suggest(key, known)))

    def refuse_misspellings(self, known: Collection[str]) -> None:
        """Refuses only near misses of known keys, since the file may carry other programs' keys."""
        for key in self._lines:
            if key not in known and difflib.get_close_matches(key, known, cutoff=0.85):
                raise self.error(key, Text("is not a known key. {fix}", fix=suggest(key, known)))

    def section(self, key: str) -> "Fields":
        return Fields(self._nodes.get(key), self._path, self._first_line, f"{self._prefix}{key}.")

    def sections(self, key: str) -> list["Fields"]:
        if key in self and not self.is_list(key):
            raise self.error(key, Text("must be a list. Begin each entry with `- `."))
        nodes = self._nodes[key].value if key in self else []
        return [
            Fields(node, self._path, self._first_line, f"{self._prefix}{key}.") for node in nodes
        ]

    def text(self, key: str, default: str = "") -> str:
        return self._scalar(key, self._nodes[key]) if key in self else default

    def texts(self, key: str, separator: str = r"[,;]") -> tuple[str, ...]:
        """Reads a list, or one value that is split at `separator`."""
        node = self._nodes.get(key)
        if isinstance(node, yaml.SequenceNode):
            items = [self._scalar(key, item) for item in node.value]
        else:
            items = re.split(separator, self.text(key))
        return tuple(item.strip() for item in items if item.strip())

    def paths(self, key: str) -> tuple[Path, ...]:
        """Reads paths. A relative one starts at the file's folder."""
        paths = []
        for text in self.texts(key, separator=r"[,;] *(?=[~/])"):
            if re.search(r"[*?$\\\0“”„]", text):
                fix = Text(
                    "Name the folder itself, as in ~/Documents, with no pattern or variable."
                )
                raise self._wrong(key, text, Text("is not a plain path. {fix}", fix=fix))
            try:
                paths.append(self._path.parent / Path(text).expanduser())
            except RuntimeError:
                raise self._wrong(key, text, Text("names no user. Start it with ~/.")) from None
        return tuple(paths)

    def variable(self, key: str) -> str:
        name = self.text(key)
        if name and not name.isidentifier():
            # Not quoted: what stands here is often the key itself.
            fix = Text("Write a name like OPENAI_API_KEY here, and put the key itself in .env.")
            raise self.error(key, Text("is not the name of a variable. {fix}", fix=fix))
        return name

    def machine(self, key: str) -> str:
        name = fold(self.text(key))
        if not re.fullmatch(r"([\w.-]*\w)?", name, re.ASCII):
            problem = Text("names no machine. Write one that `rada sync` shows.")
            raise self._wrong(key, name, problem)
        return name

    def choice(self, key: str, options: Collection[str]) -> str:
        value = self.text(key).lower()
        if value not in options:
            problem = Text("is not an option. {fix}", fix=suggest(value, options))
            raise self._wrong(key, value, problem)
        return value

    def flag(self, key: str) -> bool:
        value = self.text(key).lower()
        if value not in ("true", "yes", "on", "1", "false", "no", "off", "0"):
            raise self._wrong(key, value, Text("is neither. Write true or false."))
        return value in ("true", "yes", "on", "1")

    def number(self, key: str, least: int = 0) -> int:
        value = self.text(key)
        if not re.fullmatch(r"\d{1,15}|\d{1,3}([ ,_]\d{3}){1,4}", value):
            problem = Text("is not a whole number. Write digits only, like 30000.")
            raise self._wrong(key, value, problem)
        number = int(re.sub(r"\D", "", value))
        if number < least:
            raise self.error(
                key,
                Text("{number} is too small. Write {least} or more.", number=number, least=least),
            )
        return number

    def duration(self, key: str) -> timedelta:
        value = self.text(key).lower()
        if value.isdigit():
            raise self.error(
                key, Text('"{value}" has no unit. Write {value}m for {value} minutes.', value=value)
            )
        duration = parse_duration(value)
        if duration is None:
            problem = Text("is not a duration. Write 90s, 30m, 2h or up to 3660d.")
            raise self._wrong(key, value, problem)
        return duration

    def decimal(self, key: str) -> float:
        value = self.text(key)
        if not re.fullmatch(r"\d{1,9}(\.\d+|,\d\d?)?", value):
            raise self._wrong(key, value, Text("is not a number. Write it like 0.25."))
        return float(value.replace(",", "."))

    def clock(self, key: str) -> time | None:
        found = re.fullmatch(_CLOCK, self.text(key))
        if found and int(found[1]) < 24 and int(found[2] or 0) < 60:
            return time(int(found[1]), int(found[2] or 0))
        if self.text(key, "none").lower() != "none":
            problem = Text("is not a time of day. Write 08:00, or none.")
            raise self._wrong(key, self.text(key), problem)
        return None

    def zone(self, key: str) -> ZoneInfo | None:
        name = self.text(key)
        if name and not find_zone(name):
            fix = _likely_meant(name, available_timezones())
            fix = fix or Text("Write one like Europe/Prague.")
            raise self._wrong(key, name, Text("is not a time zone. {fix}", fix=fix))
        return find_zone(name) if name else None

    def size(self, key: str) -> int:
        value = self.text(key)
        found = re.fullmatch(r"(\d{1,12}(?:\.\d+)?) *(?:([kmg])(i?)b?|b)", value.lower())
        if found is None:
            raise self._wrong(key, value, Text("is not a size. Write 500KB or 5MB."))
        base = 1024 if found[3] else 1000
        power: int = {"k": 1, "m": 2, "g": 3}.get(found[2], 0)
        return int(float(found[1]) * base**power)

    def url(self, key: str) -> str:
        url = self.text(key).rstrip("/")
        if not is_address(url):
            problem = Text("is not an address. Write it like http://host:8080/v1.")
            raise self._wrong(key, url, problem)
        return url

    def hours(self, key: str) -> Hours | None:
        value = self.text(key, "none").lower()
        if value in ("none", "no", "off", "false"):
            return None
        if found := re.fullmatch(rf"{_CLOCK} *(?:[-–—−]|to) *{_CLOCK}", value):
            hour, minute, end_hour, end_minute = map(int, found.groups("0"))
            start = hour * 60 + minute
            end = end_hour * 60 + end_minute
            if max(minute, end_minute) < 60 and start < 1440 and end <= 1440 and start != end:
                return Hours(start, end)
        raise self._wrong(key, value, Text("is not a span of the day. Write 08:00-22:00, or none."))

    def as_json(self, key: str) -> object:
        """Reads a value for another program.

        Keys stay as written, and bare JSON has JSON's type.
        """
        nodes = itertools.count(1)

        def value(node: yaml.Node) -> object:
            if next(nodes) > 10_000:  # Aliases can make a short text a vast value.
                raise self.error(key, Text("is too large. Shorten it."))
            if isinstance(node, yaml.MappingNode):
                return {self._scalar(key, name): value(item) for name, item in node.value}
            if isinstance(node, yaml.SequenceNode):
                return list(map(value, node.value))
            is_bare = isinstance(node, yaml.ScalarNode) and not node.style
            if is_bare and _JSON_WORD.fullmatch(node.value.lower()):
                return json.loads(node.value.lower())
            return self._scalar(key, node) if is_bare else node.value

        return value(self._nodes[key])

    def _wrong(self, key: str, value: str, problem: str) -> FileError:
        return self.error(key, joined(" ", [f'"{value}"', problem]))

    def _scalar(self, key: str, node: yaml.Node) -> str:
        if not isinstance(node, yaml.ScalarNode):
            raise self.error(key, Text("must be plain text here. Put it in quotation marks."))
        value: str = node.value.strip()
        quoted = _SMART_QUOTES.fullmatch(value)
        return quoted[1] if quoted else value


class Overlaid(Fields):
    """It reads two files as one, key by key. An error names the file that the value came from."""

    def __init__(self, under: Fields, over: Fields) -> None:
        self._under = under
        self._over = over
        self._path = under._path
        self._first_line = under._first_line
        self._prefix = under._prefix
        self._lines = under._lines | over._lines
        self._nodes = under._nodes | over._nodes

    def error(self, key: str, problem: str) -> FileError:
        return (self._over if key in self._over._lines else self._under).error(key, problem)

    def section(self, key: str) -> Fields:
        return Overlaid(self._under.section(key), self._over.section(key))


def parse_duration(text: str) -> timedelta | None:
    text = text.lower()
    amounts = re.findall(_AMOUNT, text) if re.fullmatch(f"(?:{_AMOUNT})+", text) else []
    if any(unit not in _SECONDS for _, unit in amounts):
        return None
    seconds = sum(float(amount.replace(",", ".")) * _SECONDS[unit] for amount, unit in amounts)
    return timedelta(seconds=seconds) if 0 < seconds <= 3660 * 86400 else None


def is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        has_host = bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    return url.startswith(("http://", "https://")) and has_host and url.split() == [url]


def find_zone(name: str) -> ZoneInfo | None:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        known = {zone.lower(): zone for zone in available_timezones()}
        zone = known.get(name.lower().replace(" ", "_"))
        return ZoneInfo(zone) if zone else None


@lru_cache(maxsize=1024)
def key_name(written: str) -> str:
    return re.sub(r"[- ]", "_", written.strip(" “”„‘’").lower())


def suggest(word: str, options: Collection[str]) -> str:
    return _likely_meant(word, options) or Text("Use one of: {names}.", names=", ".join(options))


def _likely_meant(word: str, options: Collection[str]) -> str:
    close = difflib.get_close_matches(word, options, n=1)
    return Text("Did you mean {name}?", name=close[0]) if close else ""
