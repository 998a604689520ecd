"""Sets Markdown as a PDF for A4 paper. It is slow, so it runs in a child process."""

import io
import re
import unicodedata
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any
from xml.sax.saxutils import escape, quoteattr

from bot.documents import fonts

if TYPE_CHECKING:
    from markdown_it.tree import SyntaxTreeNode

LONGEST = 200_000
_MARGIN = 68
_SIZE = 10.5
_HEADINGS = {"h1": 17, "h2": 13.5}
_INDENT = 18
_TAGS = {"strong": "b", "em": "i", "s": "strike"}
_CODE_LINE = 80


def file_name_for(title: str, suffix: str) -> str:
    words = re.sub(r"[^\w\s,()'&+-]", " ", title).split()
    return (" ".join(words)[:60].strip() or "document") + suffix


def to_pdf(title: str, markdown: str) -> bytes:
    """Raises ValueError for letters that the font lacks. Emoji are left out."""
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode
    from reportlab.lib.pagesizes import A4
    from reportlab.platypus import SimpleDocTemplate

    markdown = unicodedata.normalize("NFC", markdown)
    lacking = {one for one in set(markdown) - fonts.register() if not one.isspace()}
    if letters := sorted(filter(str.isalnum, lacking)):
        raise ValueError(f"the font has no {' '.join(letters[:10])}")
    markdown = markdown.translate(dict.fromkeys(map(ord, lacking)))
    # A letter has no code, and people indent its address or its date.
    parser = MarkdownIt("js-default").disable("code")
    pdf = io.BytesIO()
    margins = dict.fromkeys(("leftMargin", "rightMargin", "topMargin", "bottomMargin"), _MARGIN)
    page = SimpleDocTemplate(pdf, pagesize=A4, title=title, invariant=True, **margins)
    blocks = list(_blocks(SyntaxTreeNode(parser.parse(markdown)), page.width))
    page.build(blocks or [_paragraph(" ")], onLaterPages=_number)
    return pdf.getvalue()


def _blocks(
    parent: "SyntaxTreeNode", width: float, indent: int = 0, mark: str = ""
) -> Iterator[Any]:
    from reportlab.platypus import HRFlowable, Preformatted

    for node in parent.children:
        if node.type == "heading":
            size = _HEADINGS.get(node.tag, _SIZE + 1)
            yield _paragraph(f"<b>{_inline(node)}</b>", size, spaceBefore=8, keepWithNext=True)
        elif node.type == "paragraph":
            after = 3 if node.hidden else 9
            yield _paragraph(_inline(node), mark=mark, leftIndent=indent, spaceAfter=after)
        elif node.type in ("bullet_list", "ordered_list"):
            for item in node.children:
                sign = item.info + item.markup if node.type == "ordered_list" else "•"
                yield from _blocks(item, width, min(indent + _INDENT, 8 * _INDENT), sign)
            yield _paragraph(" ", 4)
        elif node.type == "table":
            yield _table(node, width)
        elif node.type == "hr":
            yield HRFlowable(width="100%", thickness=0.3, spaceAfter=9)
        elif node.type == "fence":
            style = _style(9, fontName=fonts.FIXED)
            yield Preformatted(node.content, style, maxLineLength=_CODE_LINE)
        else:
            yield from _blocks(node, width, min(indent + _INDENT, 8 * _INDENT))
        mark = ""


def _inline(node: "SyntaxTreeNode") -> str:
    """Returns reportlab's markup. A picture is only named, so that nothing is fetched."""
    inner = "".join(map(_inline, node.children))
    if node.type in ("softbreak", "hardbreak"):
        return "<br/>"
    if node.type in _TAGS:
        return f"<{_TAGS[node.type]}>{inner}</{_TAGS[node.type]}>"
    if node.type == "link":
        address = str(node.attrs["href"])
        # Paper has no links to follow.
        shown = inner if node.markup == "autolink" else f"{inner} ({escape(address)})"
        is_web = address.lower().startswith(("http://", "https://"))
        return f"<link href={quoteattr(address)}>{shown}</link>" if is_web else shown
    return escape(node.content) if node.type in ("text", "code_inline") else inner


def _table(node: "SyntaxTreeNode", width: float) -> Any:
    from reportlab.platypus import Table

    rows = [row.children for part in node.children for row in part.children]
    cells = [
        [_paragraph(f"<b>{_inline(c)}</b>" if c.type == "th" else _inline(c), 9) for c in row]
        for row in rows
    ]
    shares = [
        min(max(len(_inline(one)) for one in column), 40) + 6 for column in zip(*rows, strict=True)
    ]
    rules = [("VALIGN", (0, 0), (-1, -1), "TOP"), ("LINEBELOW", (0, 0), (-1, -1), 0.3, "#999999")]
    widths = [width * one / sum(shares) for one in shares]
    return Table(cells, widths, style=rules, repeatRows=1, splitInRow=1, spaceAfter=12)


def _paragraph(markup: str, size: float = _SIZE, mark: str = "", **style: object) -> Any:
    from reportlab.platypus import Paragraph

    own = _style(size, **{"spaceAfter": 6, **style})
    own.bulletIndent = own.leftIndent - _INDENT
    return Paragraph(markup, own, bulletText=mark or None)


def _style(size: float, **more: object) -> Any:
    from reportlab.lib.styles import ParagraphStyle

    keys = {"fontName": fonts.FONT, "bulletFontName": fonts.FONT, **more}
    return ParagraphStyle("", fontSize=size, leading=size * 1.45, **keys)


def _number(canvas: Any, page: Any) -> None:
    canvas.setFont(fonts.FONT, 9)
    canvas.drawCentredString(page.pagesize[0] / 2, _MARGIN / 2, str(page.page))
