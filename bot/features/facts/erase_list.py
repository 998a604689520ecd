"""Words an erasure's plan, for the phone, the page and the shell."""

import re
from collections.abc import Iterator
from pathlib import Path

from bot.core.erasing.plan import Found, Plan
from bot.core.time_words import with_year
from bot.home.home import Home
from bot.support.languages import tr
from state.pages import one_line

_SHOWN = 90
_KEY = re.compile(r'"\w+": (?=["\[{\d-]|true|false|null)')
_CALL = re.compile(r"^\W*\w+ `+ ?(?=\{)")
_SOURCE = re.compile(r" ?\([^()]*\[\[[^\]]+\]\][^()]*\)")
_DAY = re.compile(r"^\d{4}-\d\d-\d\d: ")


def certain(plan: Plan) -> Iterator[str]:
    """Yields what goes without question, as plain text."""
    yield from map(_short, plan.things)
    if plan.messages:
        title = tr(
            "Your messages that it came from ({count}), and their answers", count=len(plan.messages)
        )
        starts = [f"“{_short(one)[:40]}”" for one in plan.messages if not one.startswith("`")]
        yield f"{title}: {', '.join(starts[:3])}" if starts else title
    yield from (tr("The file {name}, and every copy", name=Path(f).name) for f in plan.sent_files)
    if plan.erasure.places.journal:
        yield tr("What the journal says of those conversations")


def described(one: Found) -> str:
    """Returns a line of plain text."""
    text = _short(_without_syntax(one.text))
    match one.kind:
        case "conversation":
            day = f"{with_year(one.name)} {one.name[11:16].replace('-', ':')}"
            return tr("Sentences of {day} ({count}): {text}", day=day, count=one.count, text=text)
        case "word" if one.name:
            return tr(
                "Sentences with “{word}” ({count}): {text}",
                word=one.name,
                count=one.count,
                text=text,
            )
        case "word":
            return tr("Sentences that repeat it ({count}): {text}", count=one.count, text=text)
        case "note":
            return tr("Sentences in {file}: {text}", file=Path(one.name).name, text=text)
        case "record":
            return tr("In {file}, the whole of: {text}", file=_title(one.name), text=text)
        case "card":
            return tr("A card that waits: {text}", text=text)
        case "shared":
            return tr("Shared with the household: {text}", text=text)
        case "file":
            whole = tr("The whole file {name}", name=Path(one.name).name)
            return f"{whole}: {text}" if text else whole


def page_title(home: Home, page: str) -> str:
    return home.title(Path(page).stem) if "/pages/" in page else tr("Profile")


def _title(file: str) -> str:
    name = Path(file).stem
    if name[:1].isdigit():  # A file that is named by its time is known by its folder.
        name = Path(file).parent.name
    return {"profile": tr("Profile"), "SOUL": tr("Preferences")}.get(name, name)


def _without_syntax(text: str) -> str:
    """A log has a tool's arguments as JSON, and a row has its day and a link to its source."""
    if _KEY.search(text):
        values = _KEY.sub("", _CALL.sub("", text)).replace("\\n", " ")
        return re.sub(r'[][{}"`\\]', "", values)
    return _DAY.sub("", _SOURCE.sub("", text))


def _short(text: str) -> str:
    line = one_line(text)
    return line if len(line) <= _SHOWN else f"{line[:_SHOWN]}…"
