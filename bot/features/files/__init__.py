"""A persona's files, and the person's folders that its boundaries open."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from bot.core.feature import Feature
from bot.core.messenger import Messenger
from bot.core.report import Report
from bot.core.tools import Action, tool
from bot.documents import scans
from bot.features.files.changing import delete_files, edit_file, move_files, write_file
from bot.features.files.reading import list_files, read_file, search_files, send_file
from bot.home.home import Home


def feature(home: Home, messenger: Messenger) -> Feature:
    trash = home.run / "trash"
    reading = (read_file, list_files, search_files, partial(send_file, messenger), move_files)
    replacing = (
        partial(write_file, trash),
        partial(edit_file, trash),
        partial(delete_files, trash),
    )
    plans: list[Callable[..., Action]] = [*reading, *replacing]
    tools = [replace(tool(plan), plans_in_thread=True) for plan in plans]
    return Feature(tools=tools, check=partial(_check_ocr, home))


def _check_ocr(home: Home, report: Report) -> None:
    pack = scans.PACKS[home.settings.language]
    if pack not in (installed := scans.installed_packs()):
        lack = f"Tesseract lacks the language {pack}" if installed else scans.NO_TESSERACT
        report.note(
            f"{lack}, so only a model that sees can read scans. Run: sudo apt install "
            f"tesseract-ocr tesseract-ocr-{pack} (on macOS: brew install tesseract tesseract-lang)"
        )
