"""Markdown as plain text with styled spans. No markup is sent, so none can be refused."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from msgspec import Struct

_PHONE_COLUMNS = 36
_STYLES = {"strong": "bold", "em": "italic", "s": "strikethrough"}
_WEB_ADDRESS = re.compile(r"https?://[\w-]+(\.[\w-]+)+(:\d{1,4})?([/?#]\S*)?")


class Span(Struct, frozen=True):
    """Positions count characters, not yet UTF-16 units."""

    style: str
    start: int
    end: int
    detail: str = ""
    """This is a link's address, or a code block's language."""


class Styled(Struct, frozen=True):
    text: str
    spans: tuple[Span, ...] = ()


class _Parser(MarkdownIt):
    def normalizeLink(self, url: str) -> str:
        return url


# Each rule that is off would drop or change characters: <a@b.org>, &amp;, [1]: note, \( and so on.
_PARSER = _Parser("js-default").disable(["reference", "autolink", "entity", "text_join", "code"])


# CommonMark takes no `**` between a mark and a letter, which in scripts with no spaces is usual.
_UNSPACED = "\u0e00-\u0eff\u1100-\u11ff\u2e80-\ud7ff\uf900-\ufaff\uff00-\uffef"
_STYLED = re.compile(r"(?<![*\\])(\*{1,3}|~~)(?=[^\s*])([^*\n]*?[^\s*\\])\1(?!\*)")
_LETTER = "\ufdd0"
"""This noncharacter stands in for a letter while the text is parsed."""


def _parsed(markdown: str) -> SyntaxTreeNode:
    def padded(found: re.Match[str]) -> str:
        around = markdown[max(found.start() - 1, 0) : found.end() + 1]
        is_unspaced = re.search(f"[{_UNSPACED}]", around[:3] + around[-4:])
        return f"{found[1]}{_LETTER}{found[2]}{_LETTER}{found[1]}" if is_unspaced else found[0]

    if markdown.isascii() or _LETTER in markdown:
        return SyntaxTreeNode(_PARSER.parse(markdown))
    tokens = waiting = _PARSER.parse(_STYLED.sub(padded, markdown))
    while waiting:
        for token in waiting:
            token.content = token.content.replace(_LETTER, "")
            token.info = token.info.replace(_LETTER, "")
            token.attrs = {
                key: str(value).replace(_LETTER, "") for key, value in token.attrs.items()
            }
        waiting = [child for token in waiting for child in token.children or ()]
    return SyntaxTreeNode(tokens)


def render(markdown: str) -> Styled:
    """Falls back to the text as written wherever styling would lose a letter or a digit."""
    writer = _Writer()
    try:
        writer.blocks(_parsed(markdown).children, "")
    except RecursionError:
        return Styled(markdown)
    kept = Counter(writer.text + "".join(span.detail for span in writer.spans))
    if not writer.text.strip() or any(lost.isalnum() for lost in Counter(markdown) - kept):
        return Styled(markdown)
    return Styled(writer.text, tuple(writer.spans))


class _Writer:
    def __init__(self) -> None:
        self.text = ""
        self.spans: list[Span] = []
        self._open: list[str] = []

    def blocks(self, nodes: Sequence[SyntaxTreeNode], indent: str, gap: str = "\n\n") -> None:
        for number, node in enumerate(nodes):
            if number:
                self.text += gap + ("" if node.type == "fence" else indent)
            self._block(node, indent)

    def _block(self, node: SyntaxTreeNode, indent: str) -> None:
        match node.type:
            case "heading":
                with self._styled("bold"):
                    self._inline(node.children, indent)
            case "fence":
                with self._styled("pre", node.info.strip()):
                    self.text += node.content.removesuffix("\n")
            case "blockquote":
                with self._styled("blockquote"):
                    self.blocks(node.children, indent)
            case "bullet_list" | "ordered_list":
                self.blocks(node.children, indent, "\n")
            case "list_item":
                self.text += f"{node.info}{node.markup} " if node.info else "• "
                self.blocks(node.children, indent + "   ", "\n")
            case "hr":
                self.text += "―――"
            case "table":
                self._table([row.children for part in node.children for row in part.children])
            case _:
                self._inline(node.children, indent)

    def _inline(self, nodes: Sequence[SyntaxTreeNode], indent: str = "") -> None:
        for node in nodes:
            match node.type:
                case "softbreak" | "hardbreak":
                    self.text += "\n" + indent
                case "code_inline":
                    with self._styled("code"):
                        self.text += node.content
                case "text_special":
                    # The backslash of a path or a pattern escapes nothing.
                    self.text += node.content if node.content in "*_`#|>~" else node.markup
                case "strong" | "em" | "s":
                    self._emphasis(node, indent)
                case "link" | "image":
                    self._link(node, indent)
                case "inline":
                    self._inline(node.children, indent)
                case _:
                    self.text += node.content

    def _emphasis(self, node: SyntaxTreeNode, indent: str) -> None:
        last = self.text[-1:]
        # __init__.py, 2*3*4 and src/*/lib/*/x are not emphasis.
        if node.markup == "__" or (last.isascii() and last.isalnum()) or last == "/":
            self.text += node.markup
            self._inline(node.children, indent)
            self.text += node.markup
        else:
            with self._styled(_STYLES[node.type]):
                self._inline(node.children, indent)

    def _link(self, node: SyntaxTreeNode, indent: str) -> None:
        address = str(node.attrs.get("href") or node.attrs.get("src") or "")
        if node.children and _WEB_ADDRESS.fullmatch(address):
            with self._styled("text_link", address):
                self._inline(node.children, indent)
        else:
            self.text += "["
            self._inline(node.children, indent)
            self.text += f"]({address})"
        if title := node.attrs.get("title"):
            self.text += f" ({title})"

    def _table(self, rows: list[list[SyntaxTreeNode]]) -> None:
        """Writes columns if they fit a phone, else a paragraph for each row."""
        cells = [[_plain(cell) for cell in row] for row in rows]
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        has_links = any(node.type == "link" for row in rows for c in row for node in c.walk())
        if len(rows) == 1 or (sum(widths) + 2 * len(widths) <= _PHONE_COLUMNS and not has_links):
            lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
            with self._styled("pre"):
                self.text += "\n".join(lines)
            return
        for number, row in enumerate(rows[1:]):
            for column, (heading, cell) in enumerate(zip(cells[0], row, strict=True)):
                if column:
                    self.text += "\n"
                elif number:
                    self.text += "\n\n"
                with self._styled("" if column else "bold"):
                    self.text += f"{heading}: " if heading else ""
                    self._inline(cell.children)

    @contextmanager
    def _styled(self, style: str, detail: str = "") -> Iterator[None]:
        """Telegram allows no quote inside a quote, and no style needs itself twice."""
        start = len(self.text)
        is_new = style not in self._open
        self._open.append(style)
        yield
        self._open.pop()
        if style and is_new and self.text[start:].strip():
            self.spans.append(Span(style, start, len(self.text), detail))


def _plain(cell: SyntaxTreeNode) -> str:
    writer = _Writer()
    writer.blocks([cell], "")
    return writer.text
