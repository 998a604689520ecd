"""Tells in plain words why a job has failed, and which taps would let it work."""

import re

from bot.conversation import remedies
from bot.conversation.history import History
from bot.core import abilities
from bot.core.events import WakeEnded
from bot.core.inbox_items import JobRun
from bot.core.menus import Menus
from bot.support.languages import tr
from bot.support.markup import code, plain
from bot.support.wording import listed
from channels.base import Button
from workspaces.boundaries import ALWAYS_GRANTED

_NO_SOURCES = (
    *ALWAYS_GRANTED,
    *("fail_job", "write_file", "edit_file", "send_file", "send_pdf", "chart", "save_draft"),
)
_SHOWN = 300
_MOST_WAYS = 3
_UNTRUSTED = re.compile(r"(?s)<untrusted [^>]*>\n(.*)\n</untrusted>")


def reason(history: History, ended: WakeEnded) -> str:
    """Returns "" if it has worked. A model may end in good spirits though it could read nothing."""
    outcomes = history.outcomes()
    given = (call for call, result in outcomes if call.name == "fail_job" and not result.is_error)
    stated = next((str((call.valid_arguments() or {}).get("reason")) for call in given), "")
    sources = [result for call, result in outcomes if call.name not in _NO_SOURCES]
    if not (stated or (sources and all(one.is_error for one in sources))):
        return ""
    if ended.remedies:
        return listed(map(_closed, list(dict.fromkeys(ended.remedies))[:_MOST_WAYS]))
    if stated:
        return plain(stated[:_SHOWN].rstrip("."))
    quoted = _UNTRUSTED.search(sources[0].text)
    said = " ".join((quoted[1] if quoted else sources[0].text).split())[:_SHOWN]
    return tr("it could read none of its sources ({error})", error=plain(said.rstrip(".")))


def ways_out(menus: Menus, ended: WakeEnded, run: JobRun) -> list[Button]:
    """After a stranger's text, only what the job itself names is offered."""
    talk = ended.conversation
    has_read = menus.messenger.store.conversations.get(talk.id).has_opened_untrusted
    buttons = []
    for key, what in list(dict.fromkeys(ended.remedies))[:_MOST_WAYS]:
        if not has_read or what in run.do:
            label = remedies.label(remedies.Opening(key), [what])
            buttons.append(
                menus.button(talk.chat, label, ("allow", talk.persona, key, what, "alone"))
            )
    return buttons


def _closed(remedy: tuple[str, str]) -> str:
    key, what = remedy
    if key == "tools":
        return tr("you have not let it {what}", what=abilities.of_tool(what))
    if key == "network":
        return tr("you have not let it reach {what}", what=code(what))
    if key == "write":
        return tr("you have not let it change {what}", what=code(what))
    return tr("you have not opened {what} to it", what=code(what))
