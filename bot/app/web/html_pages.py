"""Values as HTML. No text can become markup, and none loads anything."""

import re
from functools import lru_cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup
from starlette.responses import HTMLResponse

from bot.app.web.charts import laid_out
from bot.support import languages


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return bool(re.match(r"(?i)https?://|mailto:", url))


_PARSER = _Parser("js-default", {"breaks": True}).disable(["image", "reference", "entity", "code"])


@lru_cache(maxsize=512)
def markdown(text: str) -> Markup:
    tokens = _PARSER.parse(text)
    for token in (one for block in tokens for one in (block, *(block.children or ()))):
        token.attrs.pop("style", None)
        if token.type == "link_open":
            token.attrs |= {"rel": "noreferrer", "target": "_blank", "title": token.attrs["href"]}
        elif token.type.startswith("heading_"):
            token.tag = "h4"  # The page's own outline stays in order.
        elif token.type == "table_open":
            token.attrs["tabindex"] = "0"
    return Markup(_PARSER.renderer.render(tokens, _PARSER.options, {}))


_PAGES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
_PAGES.filters["markdown"] = markdown
_PAGES.globals |= {"tr": languages.tr, "language": languages.current, "laid_out": laid_out}


def render(template: str, **values: object) -> str:
    return _PAGES.get_template(template).render(values)


def respond(template: str, status: int = 200, /, **values: object) -> HTMLResponse:
    return HTMLResponse(render(template, **values).encode(errors="replace"), status)


def prepare() -> None:
    """Loads every template, so that the first page is as quick as the rest."""
    for name in _PAGES.list_templates():
        _PAGES.get_template(name)
