"""The household's calendar: who has written each event, and taking one's own out again."""

import re
from collections.abc import Iterator
from dataclasses import replace

from bot.core.common import Common, tag_for
from bot.core.common_events import SharedThing, Withdrawn
from bot.features.calendar.events import CalendarError, Event
from bot.features.calendar.ics import AUTHORS, Block, Ics
from bot.features.calendar.settings import CALENDARS, Calendar
from bot.home.home import Home
from bot.home.household import HOST
from bot.support.saved_text import SavedText
from state import files

NAME = "household"
_FILE = "calendar.ics"


def of(home: Home) -> list[Calendar]:
    """Returns it, if there is a household. One of the person's own may have its name."""
    if not home.household.roster.has_begun:
        return []
    name = f"our {NAME}" if NAME in map(str.casefold, home.setting(CALENDARS)) else NAME
    return [Calendar(name, "path", str(home.household.folder / _FILE), is_common=True)]


def signed(home: Home, event: Event) -> Event:
    """Puts names in the place of its stamps. Only the host can have written one that has none."""
    keys = dict.fromkeys(stamp.partition("/")[0] for stamp in event.authors or (HOST,))
    return replace(event, authors=tuple(map(home.household.name_of, keys)), tag=tag_for(event.uid))


def shared(common: Common) -> Iterator[SharedThing]:
    for block, conversation in _own_blocks(common, _text(common)):
        words = re.sub(r"\\(.)", r"\1", f"{block.value('SUMMARY')} {block.value('LOCATION')}")
        yield SharedThing(tag_for(block.value("UID")), words.strip(), conversation)


def withdraw(common: Common, event: Withdrawn) -> None:
    with common.home.household.locked():
        text = left = _text(common)
        blocks = {block for block, _ in _own_blocks(common, text)}
        for block in sorted(blocks, key=lambda one: -one.start):
            if tag_for(block.value("UID")) in event.tags:
                left = left[: block.start] + left[block.end :]
        if left != text:
            files.replace(common.folder / _FILE, left.encode(errors="surrogateescape"))


def _text(common: Common) -> str:
    path = common.folder / _FILE
    return path.read_bytes().decode(errors="surrogateescape") if path.exists() else ""


def _own_blocks(common: Common, text: str) -> Iterator[tuple[Block, str]]:
    try:
        series = Ics(SavedText(text), NAME).series if text else []
    except CalendarError:
        return  # Reading it says what is wrong.
    for block in (block for blocks in series for block in blocks):
        for stamp in block.value(AUTHORS).split() or [HOST]:
            key, _, conversation = stamp.partition("/")
            if key == common.me:
                yield block, conversation
