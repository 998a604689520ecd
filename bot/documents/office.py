"""OpenDocument text and slides, PowerPoint, RTF and HTML."""

import posixpath
import re
import zipfile
from collections import defaultdict

from bot.documents.base import Document
from bot.documents.markup import Element, Format, attribute, bullet, linked, links_of, name_of, part
from common.text import Text

_HTML_BLOCKS = (
    *("p", "div", "li", "dt", "dd", "pre", "blockquote", "title", "section", "article", "table"),
    *("h1", "h2", "h3", "h4", "h5", "h6", "header", "footer", "caption", "ul", "ol", "form"),
    *("nav", "aside", "main", "address", "figure"),
)


def open_document(archive: zipfile.ZipFile) -> Document:
    content = part(archive, "content.xml")
    styles = part(archive, "styles.xml")
    numbered = {
        (attribute(level.getparent(), "name"), int(attribute(level, "level", "1")))
        for root in (content, styles)
        for level in root.iterfind(".//{*}list-level-style-number")
    }

    bullets = {
        (attribute(level.getparent(), "name"), int(attribute(level, "level", "1"))): bullet(
            attribute(level, "bullet-char")
        )
        for root in (content, styles)
        for level in root.iterfind(".//{*}list-level-style-bullet")
    }

    def special(element: Element, inside: str) -> str:
        match name_of(element):
            case "a":
                return linked(inside, attribute(element, "href"))
            case "s" | "tab":
                return " "
            case "line-break":
                return "\n"
            case "note" | "annotation" as kind:
                return f" [{kind}: {' '.join(inside.split())}]"
            case "page":
                return f"[Slide {attribute(element, 'name')}]\n{inside}"
            case "list-item":
                return _item_label(element, numbered, bullets) + inside
            case "control":
                return values.get(attribute(element, "control"), "")
            case _:
                return inside

    controls = content.iterfind(".//{*}forms//*")
    values = {
        attribute(one, "id"): attribute(one, "current-value") or attribute(one, "current-state")
        for one in controls
    }
    skipped = ("tracked-changes", "note-citation", "forms", "creator", "number")
    text_of = Format(("p", "h"), ("table-row",), ("table-cell",), skipped, special=special).text_of
    parts = [text_of(content.find("{*}body"))]
    for tag in ("header", "footer"):
        texts = dict.fromkeys(filter(None, map(text_of, styles.iterfind(f".//{{*}}{tag}"))))
        if texts:
            parts.append(f"[{tag.title()}]\n" + "\n".join(texts))
    if content.find(".//{*}changed-region") is not None:
        parts.append("[It has tracked changes, shown above as if accepted.]")
    objects = len(content.findall(".//{*}object"))
    return Document("\n\n".join(parts), [f"charts or objects ({objects})"] if objects else [])


def slides(archive: zipfile.ZipFile) -> Document:
    main = "ppt/presentation.xml"
    document = Document()
    targets = _related(archive, main)
    for number, entry in enumerate(part(archive, main).iterfind(".//{*}sldIdLst/*"), start=1):
        key = next(value for name, value in entry.attrib.items() if name.endswith("}id"))
        beside = _related(archive, targets[key]).values()
        kinds = defaultdict(list)
        for name in beside:
            kinds[name.split("/")[1] if "/" in name else ""].append(name)
        own = (targets[key], *kinds["charts"], *(n for n in kinds["diagrams"] if "/data" in n))
        lines = [f"[Slide {number}]", *(_slide_text(archive, name) for name in own)]
        notes = (_slide_text(archive, name) for name in kinds["notesSlides"])
        lines += [f"[Notes] {text}" for text in notes if text]
        document.text += "\n".join(filter(None, lines)) + "\n\n"
        if kinds["media"]:
            document.unread.append(Text("slide {number}: its pictures", number=number))
    return document


def _slide_text(archive: zipfile.ZipFile, name: str) -> str:
    links = links_of(archive, name)

    def special(element: Element, inside: str) -> str:
        tag = name_of(element)
        if tag == "r":
            link = element.find("{*}rPr/{*}hlinkClick")
            return linked(inside, links.get(attribute(link, "id"), ""))
        if tag == "p" and inside.strip():
            sign = attribute(element.find("{*}pPr/{*}buChar"), "char")
            font = attribute(element.find("{*}pPr/{*}buFont"), "typeface")
            return bullet(sign, font).removeprefix("- ") + inside
        return {"br": "\n", "pt": f"{inside} ", "ser": f"{inside}\n"}.get(tag, inside)

    form = Format(("p",), skipped=("Fallback", "fld"), texts=("t", "v"), special=special)
    return form.text_of(part(archive, name))


def rich_text(data: bytes) -> Document:
    from striprtf.striprtf import rtf_to_text

    source = data.decode("latin-1")
    # The library passes over these groups, but not over plain ones.
    source = re.sub(r"\{(?:\\\*)?\\(header|footer|footnote)[lrf]?\b", r"{\\par [\1] ", source)
    source = re.sub(r"\\deleted\b(?!0)", "\\\\deleted [deleted:] ", source)
    source = re.sub(r"\\revised\b(?!0)", "\\\\revised  [inserted:] ", source)
    boxes = source.count("\\shptxt")
    pictures = source.count("\\pict")
    text = str(rtf_to_text(source, errors="replace"))  # type: ignore[no-untyped-call]
    whole = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    lost = {"pictures": pictures, "text boxes": boxes}
    return Document(whole.strip(), [f"{what} ({count})" for what, count in lost.items() if count])


def html_tree(text: str) -> Element:
    from lxml import html

    return html.document_fromstring(re.sub(r"\A\s*<\?xml.*?>", "", text).strip() or "<p/>")


def count_in(element: Element, name: str, most: int = 1000) -> int:
    """Returns the attribute as a number from 1 to `most`."""
    written = element.get(name, "")
    return max(min(int(written[:7]), most), 1) if written.isdecimal() else 1


def html_text(text: str) -> str:
    """Returns all the text. Unlike a web page, a saved statement or a mail has no clutter."""

    def special(element: Element, inside: str) -> str:
        match element.tag:
            case "br":
                return "\n"
            case "li":
                holder = element.getparent()
                if holder.tag != "ol":
                    return f"- {inside.lstrip()}"
                before = sum(1 for _ in element.itersiblings("li", preceding=True))
                return f"{count_in(holder, 'start', 10**6) + before}. {inside.lstrip()}"
            case "a":
                return linked(inside, element.get("href", "")[:200])
            case "del" | "s" | "strike":
                return f"~~{inside}~~"
            case "sup":
                return f"^{inside}"
            case "pre":
                return str(element.text_content())
            case "option":
                return f" ({'☒' if 'selected' in element.attrib else '☐'} {inside})"
            case "input" if element.get("type") in ("radio", "checkbox"):
                return "☒ " if "checked" in element.attrib else "☐ "
            case "input" if element.get("type") != "hidden":
                return str(element.get("value", ""))
            case _:
                return inside

    whole = Format(
        _HTML_BLOCKS,
        skipped=("script", "style"),
        special=special,
        span=lambda cell: count_in(cell, "colspan"),
    ).text_of(html_tree(text))
    return re.sub(r"(?m)^ +", "", whole)


def _item_label(
    item: Element, numbered: set[tuple[str, int]], bullets: dict[tuple[str, int], str]
) -> str:
    items = [*reversed(list(item.iterancestors("{*}list-item"))), item]
    level = (attribute(items[0].getparent(), "style-name"), len(items))
    if level not in numbered:
        return bullets.get(level, "- ")
    counts = [1 + sum(1 for _ in one.itersiblings("{*}list-item", preceding=True)) for one in items]
    first = items[0].getparent()
    style = attribute(first, "style-name")
    for earlier in first.itersiblings("{*}list", preceding=True):
        if not (
            attribute(first, "continue-numbering") == "true" or attribute(first, "continue-list")
        ):
            break
        if attribute(earlier, "style-name") == style:
            first = earlier
            counts[0] += len(earlier.findall("{*}list-item"))
    return ".".join(map(str, counts)) + ". "


def _related(archive: zipfile.ZipFile, name: str) -> dict[str, str]:
    folder = posixpath.dirname(name)
    return {
        key: posixpath.normpath(posixpath.join(folder, target)).lstrip("/")
        for key, target in links_of(archive, name).items()
    }
