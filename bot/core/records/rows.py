"""A Markdown task list with a dated record in each item, as promises and reminders are kept.

    - [ ] 2027-03-11 09:00 Text "quote" `rule` (by coach, private, [[conversation]]) ^3fa2c1

People type, tick and wrap such rows in any editor. A row of their own needs only a date.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, tzinfo
from functools import lru_cache
from itertools import product
from typing import Literal, Self
from zoneinfo import ZoneInfo

from bot.core.records.layout import Layout
from bot.core.records.record import NOBODY, Origin, Record, id_for
from bot.documents.cells import moment
from common.text import Text
from state.logs import ID_PATTERN
from state.pages import comparable, one_line
from workspaces import cron

Status = Literal["open", "done", "dropped"]

COPIED = "copied"
"""This marks a row that a stranger may have worded."""

_MARKS: dict[Status, str] = {"open": " ", "done": "x", "dropped": "-"}
_BULLET = re.compile(r"\s*(?:(?:[-*+•–]|\d{1,3}[.)](?! ?\d+\.))\s+|[-*+•]?\s*(?=\\?\[.?\\?\]))")
_BOX = re.compile(r"\[(.?)\] ?")
_WHEN = re.compile(
    r"(?:(?P<day>\d{1,4}[-./] ?\d\d?[-./] ?\d{2,4}(?!\d)|\d{4}-\d\d?-\d\d?)"
    r"(?:[ T,]+(?P<at>(?:[01]?\d|2[0-3]):[0-5]\d(?::[0-5]\d)?(?!:?\d)(?: ?[AaPp][Mm]\b)?)"
    r"(?: (?P<zone>UTC\b|[A-Z][A-Za-z]+/[A-Z][\w/+-]+))?)?[:,]?)? ?(?:[:,–-] )?"
)
_ID = re.compile(r"(?:^| )\^([0-9a-f]{6})(?= |$)", re.IGNORECASE)
_STAMP = re.compile(r" ?\(by ([^()]+)\)", re.IGNORECASE)
_LINK = re.compile(rf"\[\[({ID_PATTERN})\]\]", re.IGNORECASE)
_RULE = re.compile(r" ?`([^`]+)`$")
_QUOTE = re.compile(r'(?:^| )["“„]([^"]*)["”“]$')
_LOOKS_LIKE_A_RULE = re.compile(r"(?i).*FREQ=|[\d*]\S* [\d*]\S* \S+ \S+")
_FRONT_MATTER = re.compile(r"---\n(?:(?!- \[).*\n)*?---\n")
_LOOSE_TIME = re.compile(
    r"^(?P<day>[\d./-]{8,10}|\d\d?\. \d\d?\. \d{4}),? (?:at )?"
    r"(?:(?P<hour>\d\d?)(?= ?[ap]m\b)|(?P<h>[012]?\d):(?P<m>\d\d)(?!:)(?: ?[-–] ?\d\d?:\d\d)?"
    r"|(?P<hh>[012]\d)\.(?P<mm>[0-5]\d)(?= [^\W\d]\w{3}| [A-Z][a-z]))"
)
_COMMENT = re.compile(r"(?<!\\)<!--|-->")

# An escaped character is set aside as half a surrogate pair, which no text holds.
_SPECIAL = '\\"“”„`<'
_SET_ASIDE = {ord(one): 0xD800 + number for number, one in enumerate(_SPECIAL)}
_PUT_BACK = {code: one for one, code in _SET_ASIDE.items()}


@dataclass(frozen=True, kw_only=True)
class Row(Record):
    text: str = ""
    day: date | None = None
    """None if it cannot be read."""
    at: time | None = None
    zone: str = ""
    """With one, it is due at that instant wherever the person is. Else it goes by their clock."""
    quote: str = ""
    rule: str = ""
    """How it repeats. `day` and `at` are its next time."""
    status: Status = "open"
    closed: date | None = None
    marks: tuple[str, ...] = ()
    """Further notes in its stamp, for its own feature."""

    @property
    def words(self) -> str:
        return f"{self.text}\n{self.quote}".strip()

    @property
    def version(self) -> str:
        """A repeating row is the same after it has moved on to its next time."""
        if not self.rule:
            return super().version
        clock = (
            None if cron.is_hourly(self.rule) or not cron.is_calendar_rule(self.rule) else self.at
        )
        return id_for(self.text, self.quote, self.rule, clock, self.status)

    @property
    def is_open(self) -> bool:
        return self.status == "open"

    @property
    def due(self) -> str:
        """Returns its day and time as the row has them."""
        clock = self.at.isoformat("seconds" if self.at.second else "minutes") if self.at else ""
        return " ".join(filter(None, (str(self.day or ""), clock, self.zone)))

    def moment(self, zone: tzinfo | None, usual: time) -> datetime | None:
        """Returns when it is due, in the home's zone. A day alone is at `usual`."""
        if self.day is None:
            return None
        own = ZoneInfo(self.zone) if self.zone else zone
        return datetime.combine(self.day, self.at or usual, own).astimezone(zone)

    def due_at(self, moment: datetime, is_fixed: bool = False) -> Self:
        """Returns it moved to that time on the clock, or with `is_fixed` to that very instant."""
        if is_fixed and (moment.fold or not _is_zone(str(moment.tzinfo))):
            moment = moment.astimezone(UTC)
        zone = str(moment.tzinfo) if is_fixed else ""
        return replace(self, day=moment.date(), at=moment.time().replace(microsecond=0), zone=zone)

    def next_time(self, now: datetime, usual: time) -> datetime | None:
        """Returns when its rule fires after both its own time and now, or None if it has ended."""
        start = datetime.combine(self.day or now.date(), self.at or usual, now.tzinfo)
        if self.zone:
            start = self.moment(now.tzinfo, usual) or start
        after = max(start, now, key=datetime.timestamp) if self.day else now
        return cron.following(self.rule, after, start)

    def due_next(self, moment: datetime) -> Self:
        """A rule that fires every hour has no time of day to keep, and so goes by the instant."""
        return self.due_at(moment, is_fixed=not self.rule or cron.is_hourly(self.rule))


class TaskList(Layout[Row]):
    texts = ("text",)
    together = ("day", "at", "zone")
    is_dated = True
    """Where it is False, all of a row but its box and its stamp is text."""

    def __init__(self, title: str) -> None:
        self.title = title

    def read(self, file: str, text: str) -> Sequence[Row | str]:
        return _pieces(text, self.is_dated)

    def row(self, record: Row, old: Row | None, text: str) -> str:
        bullet, mark = _start_of(old.typed) if old else ("- ", " ")
        if old is None or old.status != record.status:
            mark = _MARKS[record.status]
        start = f"{bullet}[{mark}]"
        # Escapes and a dash before the text are there only where it would be misread without.
        for is_escaped, dash in product((False, True), ("", "–") if self.is_dated else ("",)):
            line = _line(record, start, dash, is_escaped)
            if _row(line, self.is_dated) == record and not _COMMENT.search(line):
                break
        return line


def as_text(words: str) -> str:
    """Tidies the white space, which is all that a row does not keep."""
    lines = (one_line(line) for line in words.replace("\u200b", "").splitlines())
    return "\n".join(filter(None, lines))


def _line(row: Row, start: str, dash: str, is_escaped: bool) -> str:
    def written(words: str) -> str:
        if is_escaped:
            words = re.sub(f"[{re.escape(_SPECIAL)}]", r"\\\g<0>", words)
        return words.replace("\n", "<br>")

    origin = row.origin
    notes = (
        f"by {origin.persona or '-'}",
        "private" if origin.is_private else "",
        f"[[{origin.conversation}]]" if origin.conversation else "",
        f"closed {row.closed}" if row.closed else "",
        *row.marks,
    )
    parts = (
        start,
        row.due,
        dash,
        written(row.text),
        f'"{written(row.quote)}"' if row.quote else "",
        f"`{row.rule}`" if row.rule else "",
        f"({', '.join(filter(None, notes))}) ^{row.id}",
    )
    return " ".join(filter(None, parts)) + "\n"


def _start_of(typed: str) -> tuple[str, str]:
    """Returns a row's indent and bullet, and what stands in its box."""
    bullet = _BULLET.match(typed)
    assert bullet, "every row has one"
    box = _BOX.match(typed, bullet.end())
    is_usual = bullet[0].strip() and bullet[0].endswith(" ")
    return bullet[0] if is_usual else "- ", (box[1] if box else "") or " "


@lru_cache(maxsize=8)
def _pieces(text: str, is_dated: bool) -> tuple[Row | str, ...]:
    seen = Counter[str]()
    pieces: list[Row | str] = []
    parent: Row | None = None
    for lines, is_item in _blocks(text):
        row = _row(lines, is_dated) if is_item else None
        if row and lines[0].isspace() and not _ID.search(one_line(lines)):
            row = _under(parent, row, is_dated)
        elif lines.strip() and not lines[0].isspace():
            parent = row
        if row:
            seen[row.id] += 1
            if seen[row.id] > 1:  # It was copied to make another.
                row = replace(row, id=id_for(row.id, row.text, row.due, seen[row.id]))
        pieces.append(row or lines)
    return tuple(pieces)


def _under(parent: Row | None, row: Row, is_dated: bool) -> Row | None:
    """An indented item is a note, unless it has a time or, in a list with no dates, a box.

    It has the audience of the row above it.
    """
    has_box = _BOX.match(_BULLET.sub("", row.typed, count=1))
    if not (row.day or row.rule or (has_box and not is_dated)):
        return None
    return replace(row, origin=parent.origin) if parent and row.origin == Origin() else row


def _blocks(text: str) -> Iterator[tuple[str, bool]]:
    """Yields each line and whether it is an item. One that an editor has wrapped is one block."""
    item = ""
    is_comment = False
    front = _FRONT_MATTER.match(text)
    if front:
        yield front[0], False
    for found in re.compile(r".*\n").finditer(text, front.end() if front else 0):
        line = found[0]
        is_item = bool(line.strip() and _BULLET.match(line)) and not is_comment
        if marks := _COMMENT.findall(line):
            # One that is never closed would swallow every row that Rada adds.
            is_comment = marks[-1] == "<!--" and text.find("-->", found.end()) >= 0
        is_ended = not line.strip() or line.lstrip()[0] in "#<" or _ID.search(one_line(item))
        if item and (is_item or is_ended):
            yield item, True
            item = ""
        if item or is_item:
            item += line
        else:
            yield line, False
    if item:
        yield item, True


@lru_cache(maxsize=2048)
def _row(lines: str, is_dated: bool) -> Row | None:
    rest = one_line(_BULLET.sub("", lines, count=1).replace("\u200b", ""))
    rest = re.sub(rf"\\([{re.escape(_SPECIAL)}\[\]^])", lambda m: m[1].translate(_SET_ASIDE), rest)
    mark = ""
    if box := _BOX.match(rest):
        mark = box[1]
        rest = rest[box.end() :]
    if not is_dated:
        return _undated(rest, mark, lines)
    if not _ID.search(rest):
        rest = _LOOSE_TIME.sub(_as_usual_time, rest)
    day, at, zone, rest = _take_when(rest)
    row, rest, remark = _take_stamp(rest)
    rule, problem, rest = _take_rule(rest)
    quote = _QUOTE.search(rest)
    text = f"{rest[: quote.start()] if quote else rest} {remark}".strip()
    words = _unescaped(quote[1]) if quote else ""
    text = _unescaped(text) or words
    if not text:
        return None
    row = replace(row, text=text, day=day, at=at, zone=zone, quote=words, rule=rule, typed=lines)
    row = replace(row, status=_status(mark))
    if row.is_open and day is None and not rule:
        problem = Text(
            "this row has no date with just one reading, so it never comes due. Write it like: "
            "- [ ] 2027-03-11 Call the bank."
        )
    due = datetime.combine(day, at) if day and at else day
    name = row.id or id_for(comparable(text), str(due), *filter(None, [rule]))
    return replace(row, id=name, problem=problem or row.problem)


def _undated(rest: str, mark: str, lines: str) -> Row | None:
    row, rest, remark = _take_stamp(rest)
    text = _unescaped(f"{rest} {remark}".strip())
    if not text:
        return None
    name = row.id or id_for(comparable(text))
    return replace(row, id=name, text=text, status=_status(mark), typed=lines)


def _status(mark: str) -> Status:
    """Any other mark, such as the `/` of a task in progress, leaves it open."""
    if mark and mark in "xX✓✔✅":
        return "done"
    return "dropped" if mark and mark in "-~–" else "open"


def _unescaped(words: str) -> str:
    return words.replace("<br>", "\n").translate(_PUT_BACK)


def _as_usual_time(found: re.Match[str]) -> str:
    """People also type 3pm, at 15:00, 15.30 and 15:00-16:00."""
    hour = found["hour"] or found["h"] or found["hh"]
    return f"{found['day']} {hour}:{found['m'] or found['mm'] or '00'}"


def _take_when(rest: str) -> tuple[date | None, time | None, str, str]:
    found = _WHEN.match(rest)
    assert found, "all of the pattern is optional"
    readings = set(moment(f"{found['day']} {found['at'] or ''}".strip()).values())
    if found["day"] and len(readings) != 1:
        return None, None, "", rest  # It stays in the text, so that no rewriting loses it.
    zone = found["zone"] or ""
    end = found.end()
    if zone and not _is_zone(zone):
        zone = ""
        end = found.start("zone")
    due = readings.pop() if readings else None
    if isinstance(due, datetime):
        return due.date(), due.time(), zone, rest[end:]
    return due, None, "", rest[end:]


def _is_zone(name: str) -> bool:
    try:
        return bool(ZoneInfo(name))
    except (KeyError, ValueError, OSError):
        return False


def _take_stamp(rest: str) -> tuple[Row, str, str]:
    """Returns a row with only its ID and stamp, the text before those, and what was typed after."""
    stamp = next(reversed(list(_STAMP.finditer(rest))), None)
    name = next(reversed(list(_ID.finditer(rest, stamp.end() if stamp else 0))), None)
    if name:
        rest = rest[: name.start()] + rest[name.end() :]
    row = Row(id=name[1].lower() if name else "")
    # Without either, "(by Friday)" is the person's own words.
    if stamp and (name or _LINK.search(stamp[1]) or ", private" in stamp[1]):
        return _stamped(row, stamp[1]), rest[: stamp.start()], rest[stamp.end() :].strip()
    link = _LINK.search(rest)
    if name or link or re.search(r"\bprivate\b[^(]*\)|\(by [^)]*\bprivate\b", rest):
        origin = Origin(NOBODY, True, link[1].upper() if link else "")
        row = replace(row, origin=origin, problem=_unreadable())
    return row, rest, ""


def _stamped(row: Row, stamp: str) -> Row:
    persona, *notes = (note.strip() for note in stamp.split(","))
    link = _LINK.search(stamp)
    closed = re.search(r"closed ([\d-]{10})", stamp)
    is_private = "private" in map(str.lower, notes)
    known = re.compile(r"(?i)private|closed [\d-]{10}|\[\[.*\]\]|")
    return replace(
        row,
        origin=Origin(
            "" if persona == "-" else persona, is_private, link[1].upper() if link else ""
        ),
        closed=moment(closed[1]).get("day") if closed else None,
        marks=tuple(note for note in notes if not known.fullmatch(note)),
        problem=_unreadable() if persona == NOBODY else "",
    )


def _unreadable() -> str:
    return Text(
        "I cannot read whose this row is, so no advisor sees it. Write (by coach) before its ^, or "
        "(by -) for all advisors."
    )


def _take_rule(rest: str) -> tuple[str, str, str]:
    """Returns the rule, what is wrong with it, and the text before it."""
    found = _RULE.search(rest)
    if found is None or not _LOOKS_LIKE_A_RULE.match(found[1]):
        return "", "", rest
    start = datetime(2001, 1, 1, tzinfo=UTC)
    try:
        cron.following(found[1], start, start)
    except ValueError as error:
        return "", Text("this row does not repeat, because {reason}.", reason=error), rest
    return found[1], "", rest[: found.start()]
