"""Values as HTML. No text can become markup, and none loads anything."""

import re
from contextvars import copy_context
from functools import lru_cache
from pathlib import Path

import regex
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markdown_it import MarkdownIt
from markdown_it.common.utils import escapeHtml
from markdown_it.rules_block import StateBlock, list_block
from markupsafe import Markup
from starlette.responses import HTMLResponse

from bot.app.web.assets import address_of
from bot.app.web.charts import laid_out
from bot.support import languages


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return bool(re.match(r"(?i)https?://|mailto:", url))


_PARSER = _Parser("js-default", {"breaks": True}).disable(["image", "reference", "entity", "code"])
_AMOUNT = re.compile(
    r"(?<![\w.,])(?:[-−+]?[$€£] ?|[-−+])?\d+(?:[.,]\d{1,3}|[ \xa0]\d{3}(?!\d)){0,4}"
    r"(?: (?:[A-Z]{3}|Kč|zł|kg|km|mg|lbs?|[€$£%hg])(?!\w))?"
)
_CZECH_DATE = re.compile(
    r"\d{1,2}\. (?:\d{1,2}\.(?!\d)|(?:ledna|února|března|dubna|května|června|července|srpna|září"
    r"|října|listopadu|prosince)\b)"
)
_SIGN = regex.compile(r"^\p{Extended_Pictographic}\ufe0f? (?=.*\p{L})")


def _with_whole_amounts(text: str) -> str:
    """A line never breaks between a number's thousands, its sign or its unit."""
    pieces = []
    end = 0
    for found in _AMOUNT.finditer(text):
        if re.search(r"[ −+-]", found[0]):
            pieces += [
                escapeHtml(text[end : found.start()]),
                f'<span class="amount">{found[0]}</span>',
            ]
            end = found.end()
    return "".join([*pieces, escapeHtml(text[end:])])


def _list_unless_a_date(state: StateBlock, line: int, last: int, is_silent: bool) -> bool:
    start = state.bMarks[line] + state.tShift[line]
    return not _CZECH_DATE.match(state.src, start) and list_block(state, line, last, is_silent)


_PARSER.block.ruler.at(
    "list", _list_unless_a_date, {"alt": ["paragraph", "reference", "blockquote"]}
)
_PARSER.add_render_rule("text", lambda _, tokens, at, *__: _with_whole_amounts(tokens[at].content))


@lru_cache(maxsize=1024)
def markdown(text: str, is_inline: bool = False) -> Markup:
    tokens = _PARSER.parseInline(text) if is_inline else _PARSER.parse(text)
    for token in (one for block in tokens for one in (block, *(block.children or ()))):
        token.attrs.pop("style", None)
        if token.type == "link_open":
            token.attrs |= {"rel": "noreferrer", "target": "_blank", "title": token.attrs["href"]}
        elif token.type.startswith("heading_"):
            token.tag = "h3"  # The page's own outline stays in order.
        elif token.type == "list_item_open" and token.info:
            token.attrs["value"] = token.info  # Or a browser would count on from the first.
        elif token.type == "table_open":
            token.attrs["tabindex"] = "0"
    return Markup(_PARSER.renderer.render(tokens, _PARSER.options, {}))


def row_text(text: str) -> Markup:
    """A single line is never a block, so "> 5 kg" and "# 12" keep their signs."""
    return markdown(text) if "\n" in text else Markup("<p>%s</p>\n") % markdown(text, True)


def bare_text(text: str) -> str:
    """Returns the words of some Markdown, on one line."""
    return markdown.__wrapped__(text).striptags()


def unsigned(label: str) -> str:
    """A button in a chat begins with an emoji, where the page has colour and shape."""
    return label if label.startswith(("👍", "😐", "👎", "☑")) else _SIGN.sub("", label)


def manner_of(label: str) -> str:
    if label.startswith(("🗑", "🔥")):
        return "danger"
    if label.startswith("👉"):
        return "option"
    return "main" if label.startswith("✅") else ""


def qr_code(text: str, title: str) -> Markup:
    import segno

    code = segno.make(text, error="L", micro=False)
    return Markup(code.svg_inline(light="#fff", omitsize=True, title=title, svgclass="qr"))


_PAGES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
_PAGES.filters |= {"markdown": markdown, "unsigned": unsigned, "manner": manner_of}
_PAGES.filters |= {"qr_code": qr_code, "row_text": row_text}
_PAGES.globals |= {"tr": languages.tr, "language": languages.current, "laid_out": laid_out}
_PAGES.globals |= {"asset": address_of}


def render(template: str, **values: object) -> str:
    # Or each of a thousand words would look whether rada.yaml has changed.
    context, language = copy_context(), languages.current()
    context.run(languages.follow, lambda: language)
    return context.run(_PAGES.get_template(template).render, values)


def respond(template: str, status: int = 200, /, **values: object) -> HTMLResponse:
    return HTMLResponse(render(template, **values).encode(errors="replace"), status)


def prepare() -> None:
    """Loads every template, so that the first page is as quick as the rest."""
    for name in _PAGES.list_templates():
        _PAGES.get_template(name)
