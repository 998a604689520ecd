"""Checks a report's quotations and addresses against the pages that were really fetched."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from bot.conversation.history import History
from bot.core.addresses import ADDRESS
from bot.features.web.sources import digest_of
from bot.memory import evidence
from bot.support.languages import tr
from workspaces.text import FileError, read_text

_RESULT = re.compile(r'(?s)<untrusted source="([^"]*)">\n(.*)\n</untrusted>(.*)')
_WHOLE = re.compile(r"The whole is in (artifacts/results/[\w-]+\.txt)")
_LINK = re.compile(r"!?\[([^\]\n]*)\]\((?:[^\s()]|\([^\s()]*\))*\)")
_EMPHASIS = re.compile(r"[*_`\\]")
_WRITING = ("write_file", "edit_file", "move_files", "plan_files", "shell")
_ENDING = ".,;:!?*_"


class Page(NamedTuple):
    address: str
    text: str
    asked_as: str


def pages_in(history: History, folder: Path) -> list[Page]:
    """A saved page counts only while no call of the persona's can have changed its file."""
    outcomes = [(call, result.text) for call, result in history.outcomes() if not result.is_error]
    changes = "\n".join(call.arguments for call, _ in outcomes if call.name in _WRITING)
    saved: dict[str, str] = {}
    pages = []
    for call, result in outcomes:
        arguments = call.valid_arguments() or {}
        found = _RESULT.match(result)
        if call.name == "fetch":
            url = str(arguments.get("url", ""))
            saved[Path(str(arguments.get("save_to", ""))).name] = url
            if found:
                is_cut = len(found[1]) >= 200
                whole = _whole(folder, found[3], changes)
                pages.append(Page(url if is_cut else found[1], whole or found[2], url))
        elif call.name == "read_file" and found:
            name = Path(str(arguments.get("path", ""))).name
            if name in saved and name not in changes:
                pages.append(Page(saved[name], found[2], saved[name]))
    return pages


class Checker:
    def __init__(self, pages: Sequence[Page], given: Sequence[str], results: Sequence[str]) -> None:
        """`given` are the words of whoever has asked, and `results` what searches have found."""
        self._pages = pages
        self._texts = [_bare(one) for one in (*given, *(page.text for page in pages))]
        addresses = [one for page in pages for one in (page.address, page.asked_as)]
        for text in (*given, *results, *(page.text for page in pages)):
            addresses += ADDRESS.findall(text)
        self._known = set(map(digest_of, addresses))

    def problems(self, report: str) -> Iterator[str]:
        for quotation in self._false_quotations(report)[:10]:
            yield f"{quotation[:200]} stands in no page that you have fetched."
        for address in self._false_addresses(report)[:10]:
            yield f"No page or search has given {address}."

    def mended(self, report: str) -> str:
        """Takes out what does not stand, and says so in its place."""
        for quotation in self._false_quotations(report):
            report = report.replace(quotation, tr("[a quotation that stands in no fetched page]"))
        false = set(self._false_addresses(report))
        mark = tr("[an address that no page gave]")
        report = _LINK.sub(
            lambda link: link[0] if false.isdisjoint(_addresses(link[0])) else f"{link[1]} {mark}",
            report,
        )
        return ADDRESS.sub(lambda one: mark if one[0].rstrip(_ENDING) in false else one[0], report)

    def sources(self) -> list[str]:
        return list(dict.fromkeys(page.address for page in self._pages))

    def _false_quotations(self, report: str) -> list[str]:
        return [
            whole
            for whole, words in evidence.quotations(report)
            if not evidence.holds(_bare(words), self._texts)
        ]

    def _false_addresses(self, report: str) -> list[str]:
        return [one for one in _addresses(report) if digest_of(one) not in self._known]


def _addresses(text: str) -> list[str]:
    return list(dict.fromkeys(one.rstrip(_ENDING) for one in ADDRESS.findall(text)))


def _whole(folder: Path, pointer: str, changes: str) -> str:
    found = _WHOLE.search(pointer)
    with suppress(FileError):
        if found and Path(found[1]).name not in changes:
            return read_text(folder / found[1])
    return ""


def _bare(text: str) -> str:
    """A page comes as Markdown, and is quoted as it reads."""
    return _EMPHASIS.sub("", _LINK.sub(r"\1", text)).replace("&lt;", "<")
