"""Word documents. The libraries that were tried lose a clause's number, which a lease cites."""

import re
import zipfile
from collections import defaultdict
from string import ascii_lowercase

from bot.documents.base import Document
from bot.documents.markup import (
    Element,
    Format,
    attribute,
    bullet,
    linked,
    links_of,
    name_of,
    part,
    symbol_box,
)

_BESIDES = {
    r"header\d*": "Header",
    r"footer\d*": "Footer",
    "footnotes|endnotes": "Notes",
    "comments": "Comments",
    r"diagrams/data\d*": "Diagram",
}
_SIGNS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_ROMAN = ((100, "c"), (90, "xc"), (50, "l"), (40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"))
_LOOKS = {"vanish": "[hidden: {}]", "strike": "~~{}~~", "dstrike": "~~{}~~", "vertAlign": "^{}"}
_PLAIN = ("0", "false", "baseline", "subscript")
_SKIPPED = ("del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr")


def read(archive: zipfile.ZipFile) -> Document:
    names = sorted(archive.namelist())
    numbering = _Numbering(archive)
    main = next(name for name in names if re.fullmatch(r"word/document\d*\.xml", name))
    body = part(archive, main)
    links: dict[str, str] = {}
    fields = _LinkFields()

    def special(element: Element, inside: str) -> str:
        tag = name_of(element)
        if tag == "p" and inside.strip():
            return numbering.label(element) + inside
        if tag == "r" and inside.strip() and not inside.startswith("["):
            return _as_it_looks(element, inside)
        if tag == "sym":
            return symbol_box(int(attribute(element, "char") or "0", 16)) or "▯"
        if tag in ("hyperlink", "hlinkClick"):
            address = links.get(attribute(element, "id"), "")
            anchor = attribute(element, "anchor")
            return linked(inside, f"{address}#{anchor}" if anchor else address)
        if tag == "fldSimple":
            return linked(inside, _address(attribute(element, "instr")))
        if tag in ("fldChar", "instrText"):
            return fields.follow(element) + inside
        if tag in ("footnote", "endnote", "comment") and inside.strip():
            return f"[{tag} {attribute(element, 'id')}] {inside.lstrip()}"
        if tag in ("footnoteReference", "endnoteReference", "commentReference"):
            return f"[{tag.removesuffix('Reference')} {attribute(element, 'id')}]"
        return _SIGNS.get(tag) or _field(element, tag) or inside

    form = Format(("p",), skipped=_SKIPPED, texts=("t",), special=special, span=_span)

    def text_of(name: str) -> str:
        links.clear()
        links.update(links_of(archive, name))
        return form.text_of(body if name == main else part(archive, name))

    parts = [text_of(main)]
    for pattern, title in _BESIDES.items():
        own = (name for name in names if re.fullmatch(rf"word/(?:{pattern})\.xml", name))
        texts = dict.fromkeys(filter(None, map(text_of, own)))
        if texts:
            parts.append(f"[{title}]\n" + "\n".join(texts))
    if any(body.find(f".//{{*}}{tag}") is not None for tag in ("ins", "del")):
        changes = body.iterfind(".//{*}del")
        gone = ("".join(one.text or "" for one in d.iterfind(".//{*}delText")) for d in changes)
        listed = " | ".join(filter(None, gone)) or "nothing"
        parts.append(f"[It has tracked changes, shown above as if accepted. Deleted: {listed}]")
    unread = [
        f"{what} ({count})"
        for tag, what in (
            ("chart", "charts"),
            ("object", "objects"),
            ("altChunk", "inserted files"),
        )
        if (count := len(body.findall(f".//{{*}}{tag}")))
    ]
    return Document("\n\n".join(parts), unread)


def _as_it_looks(run: Element, text: str) -> str:
    """Marks a run whose look changes its meaning, such as one that is struck through."""
    for name, form in _LOOKS.items():
        look = run.find(f"{{*}}rPr/{{*}}{name}")
        if look is not None and attribute(look, "val") not in _PLAIN:
            return form.format(text)
    return text


def _span(cell: Element) -> int:
    return min(int(_value(cell, "tcPr/{*}gridSpan") or 1), 50)


def _field(element: Element, tag: str) -> str:
    """Reads an old form's box or list. Its text fields stand in the text by themselves."""
    if tag == "checkBox":
        found = (element.find(f"{{*}}{name}") for name in ("checked", "default"))
        state = next((one for one in found if one is not None), None)
        return "☒" if state is not None and attribute(state, "val") not in ("0", "false") else "☐"
    if tag == "ddList":
        entries = [attribute(entry, "val") for entry in element.iterfind("{*}listEntry")]
        return "".join(entries[int(attribute(element.find("{*}result"), "val", "0")) :][:1])
    return ""


def _address(instruction: str) -> str:
    found = re.match(r'\s*HYPERLINK\s+"?([^"\s]+)', instruction)
    return found[1] if found else ""


class _LinkFields:
    """An older link is a field, whose instruction and text are spread over several runs."""

    def __init__(self) -> None:
        self._open: list[str] = []

    def follow(self, element: Element) -> str:
        """Takes each of a field's marks in order, and returns the address at its end."""
        mark = attribute(element, "fldCharType")
        if mark == "begin":
            self._open.append("")
        elif mark == "end" and self._open:
            return linked("", _address(self._open.pop()))
        elif self._open and not mark:
            self._open[-1] += element.text or ""
        return ""


class _Numbering:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        numbering = part(archive, "word/numbering.xml")
        styles = part(archive, "word/styles.xml")
        self._styles = {attribute(one, "styleId"): one for one in styles.iterfind("{*}style")}
        self._lists = {attribute(one, "numId"): one for one in numbering.iterfind("{*}num")}
        kinds = numbering.iterfind("{*}abstractNum")
        self._kinds = {attribute(one, "abstractNumId"): one for one in kinds}
        self._counts: dict[str, dict[int, int]] = defaultdict(dict)
        self._begun: set[tuple[str, int]] = set()

    def label(self, paragraph: Element) -> str:
        """Returns a label such as `4.2 ` or `(b) `. Call it once for each paragraph, in order."""
        number = self._setting(paragraph, "numId")
        depth = int(self._setting(paragraph, "ilvl") or 0)
        own = self._lists.get(number)
        if own is None:
            return ""
        kind = _value(own, "abstractNumId")
        holders = (*self._kinds.get(kind, ()), *own.iterfind("{*}lvlOverride/{*}lvl"))
        levels = {int(attribute(one, "ilvl")): one for one in holders if name_of(one) == "lvl"}
        if depth not in levels:
            return "- "
        if _value(levels[depth], "numFmt") == "bullet":
            font = attribute(levels[depth].find("{*}rPr/{*}rFonts"), "ascii")
            return bullet(_value(levels[depth], "lvlText"), font)
        counts = self._counts[kind]
        starts = {n: int(_value(one, "start") or 1) for n, one in levels.items()}
        counts[depth] = counts.get(depth, starts[depth] - 1) + 1
        for override in () if (number, depth) in self._begun else own.iterfind("{*}lvlOverride"):
            if attribute(override, "ilvl") == str(depth) and _value(override, "startOverride"):
                counts[depth] = int(_value(override, "startOverride"))
        self._begun.add((number, depth))
        self._counts[kind] = {level: count for level, count in counts.items() if level <= depth}

        def written(found: re.Match[str]) -> str:
            level = int(found[1]) - 1
            count = self._counts[kind].setdefault(level, starts.get(level, 1))
            is_plain = level not in levels or levels[depth].find("{*}isLgl") is not None
            return _in_form(count, "" if is_plain else _value(levels[level], "numFmt"))

        return re.sub(r"%(\d)", written, _value(levels[depth], "lvlText")) + " "

    def _setting(self, paragraph: Element, name: str) -> str:
        """Looks for a setting in the paragraph, then in its style, then in that style's bases."""
        holder = paragraph
        style = _value(paragraph, "pPr/{*}pStyle")
        for _ in range(10):
            if found := _value(holder, f"pPr/{{*}}numPr/{{*}}{name}"):
                return found
            holder = self._styles.get(style)
            if holder is None:
                break
            style = _value(holder, "basedOn")
        return ""


def _value(element: Element, path: str) -> str:
    return attribute(element.find(f"{{*}}{path}"), "val")


def _in_form(count: int, form: str) -> str:
    if form == "none":
        return ""
    text = f"{count:02}" if form == "decimalZero" else str(count)
    if form.endswith("Letter") and 0 < count < 1000:
        text = ascii_lowercase[(count - 1) % 26] * ((count - 1) // 26 + 1)
    elif form.endswith("Roman") and count < 400:
        text = ""
        for value, letters in (*_ROMAN, (1, "i")):
            text += letters * (count // value)
            count %= value
    return text.upper() if form.startswith("upper") else text
