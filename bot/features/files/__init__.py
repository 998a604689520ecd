"""A persona's files, and the person's folders that its boundaries open."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from bot.api.context import Context
from bot.core.feature import Feature
from bot.core.redo import same
from bot.core.report import Report
from bot.core.tools import PLAN, Action, for_documents, rare, tool
from bot.documents import scans
from bot.features.files.change_tools import delete_files, edit_file, move_files, write_file
from bot.features.files.plan_tool import Verb, as_steps, plan_files
from bot.features.files.read_tools import list_files, read_file, search_files, send_file
from bot.home.home import Home
from common.text import Text

_RARE = ("list_files", "search_files", "move_files", "write_file", "edit_file", "delete_files")
_FOR_DOCUMENTS = {
    "send_file": 'Send a file, or "document:<words>" that they sent any advisor.',
    "read_file": 'Read what the person has sent any advisor. path: "document:<words>".',
}


def feature(rada: Context) -> Feature:
    trash = rada.home.run / "trash"
    reading: list[Callable[..., Action]] = [
        read_file,
        list_files,
        search_files,
        partial(send_file, rada.messenger),
    ]
    changing: dict[Verb, Callable[..., Action]] = {
        "move": move_files,
        "write": partial(write_file, trash, rada.registry),
        "edit": partial(edit_file, trash, rada.registry),
        "delete": partial(delete_files, trash, rada.shelf),
    }
    tools = [
        *map(tool, reading),
        *(replace(tool(plan), as_steps=partial(as_steps, verb)) for verb, plan in changing.items()),
        # Any persona's calls become a plan, so only one that lists it pays for its description.
        tool(
            partial(plan_files, rada.home.run, rada.registry),
            lambda one: PLAN in one.boundaries.tools,
        ),
    ]
    redoes = same("path", "paths", "steps")
    tools = [replace(one, plans_in_thread=True, redoes=redoes) for one in tools]
    tools = [replace(one, has_plain_result=one.spec.name == "send_file") for one in tools]
    tools = [rare(one) if one.spec.name in _RARE else one for one in tools]
    ordinary = [
        for_documents(one, rada.home, _FOR_DOCUMENTS[one.spec.name])
        for one in tools
        if one.spec.name in _FOR_DOCUMENTS
    ]
    return Feature(tools=tools, ordinary_tools=ordinary, check=partial(_check_ocr, rada.home))


def _check_ocr(home: Home, report: Report) -> None:
    pack = scans.PACKS.get(home.settings.language, "eng")
    installed = scans.installed_packs()
    if pack not in installed:
        lack = (
            Text("Tesseract lacks the language {pack}", pack=pack)
            if installed
            else scans.NO_TESSERACT
        )
        report.note(
            Text(
                "{lack}, so only a model that sees can read scans. Run: sudo apt install "
                "tesseract-ocr tesseract-ocr-{pack} (on macOS: brew install tesseract "
                "tesseract-lang)",
                lack=lack,
                pack=pack,
            )
        )
