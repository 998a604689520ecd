"""A tree of XML or HTML as lines of text. Whatever a format does not name is kept, not dropped."""

import posixpath
import re
import zipfile
from collections.abc import Callable, Collection
from typing import Any

from lxml import etree
from msgspec import Struct

Element = Any

_TICKS = "☐☑☒□✓✔✅✗✘❌⬜🗹🗷"
_SYMBOL_BOXES = {
    **dict.fromkeys((0xFE, 0xFD, 0x78, 0x52, 0x54, 0x53), "☒"),
    **dict.fromkeys((0xA8, 0x6F, 0x70, 0x71, 0x72, 0xA3), "☐"),
    0xFC: "✓",
    0xFB: "✗",
}


class Format(Struct, frozen=True):
    """Tags are named without their namespace."""

    blocks: Collection[str]
    rows: Collection[str] = ("tr",)
    cells: Collection[str] = ("tc", "td", "th")
    skipped: Collection[str] = ()
    texts: Collection[str] = ()
    """If any are given, only these tags hold text."""
    special: Callable[[Element, str], str] = lambda element, inside: inside
    """It makes an element's text from the text inside it."""
    span: Callable[[Element], int] = lambda cell: 1

    def text_of(self, root: Element) -> str:
        lines = (line.rstrip() for line in self._walk(root).split("\n"))
        return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()

    def _walk(self, element: Element) -> str:
        tag = name_of(element)
        if not isinstance(element.tag, str) or tag in self.skipped:
            return ""
        pieces = [self._own(element.text, tag)]
        for child in element:
            text = self._walk(child)
            is_block = text and isinstance(child.tag, str) and name_of(child) in self.blocks
            if is_block:
                last = next(filter(None, reversed(pieces)), "")
                if last.strip() and not last.endswith("\n"):
                    text = f"\n{text}"
            pieces += [text, self._own(child.tail, "")]
        inside = self.special(element, "".join(pieces))
        if tag in self.cells:
            lines = filter(None, map(str.strip, inside.split("\n")))
            return " / ".join(lines) + " | " * self.span(element)
        if tag in self.rows:
            return inside.rstrip(" |\n") + "\n"
        return inside.rstrip("\n") + "\n" if tag in self.blocks else inside

    def _own(self, text: str | None, tag: str) -> str:
        if self.texts:
            return text if text and tag in self.texts else ""
        return re.sub(r"[ \t\r\n]+", " ", text or "")


def name_of(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def attribute(element: Element, name: str, default: str = "") -> str:
    """Returns an attribute from any namespace. The element may be None."""
    found = () if element is None else element.attrib.items()
    return next((value for key, value in found if key.rpartition("}")[2] == name), default)


def parse(data: bytes) -> Element:
    return etree.fromstring(data, etree.XMLParser(resolve_entities=False, huge_tree=True))


def part(archive: zipfile.ZipFile, name: str) -> Element:
    """Parses a part of the archive. A missing one reads as an empty tree."""
    return parse(archive.read(name) if name in archive.namelist() else b"<none/>")


def links_of(archive: zipfile.ZipFile, name: str) -> dict[str, str]:
    """Returns what a part of an Office file refers to, by the IDs that it uses."""
    folder, file = posixpath.split(name)
    relations = part(archive, f"{folder}/_rels/{file}.rels")
    return {one.get("Id"): one.get("Target", "") for one in relations}


def linked(text: str, address: str) -> str:
    """Returns a link's text with its address, unless it shows that, or leads within the file."""
    is_outside = re.match(r"(?i)(https?|mailto|tel|ftp|file):", address)
    if not is_outside or address.removeprefix("mailto:").rstrip("/") in text:
        return text
    return f"{text} ({address})"


def symbol_box(code: int) -> str:
    """Returns the box or tick that has this code in the Wingdings fonts, or "" for another sign."""
    return _SYMBOL_BOXES.get(code & 0xFF, "")


def bullet(sign: str, font: str = "") -> str:
    """Returns a list item's mark. Only a box or a tick means more than a dash."""
    if len(sign) == 1 and sign in _TICKS:
        return f"{sign} "
    is_symbol = len(sign) == 1 and ("\uf000" <= sign <= "\uf0ff" or sign <= "\xff")
    is_wingdings = "wingdings" in font.lower() or (not font and sign >= "\uf000")
    box = symbol_box(ord(sign)) if is_symbol and is_wingdings else ""
    return f"{box or '-'} "
