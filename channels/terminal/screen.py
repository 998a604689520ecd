"""Markdown as a terminal shows it."""

import re
from itertools import pairwise

from channels.render import render

_STYLES = {
    "bold": 1,
    "italic": 3,
    "blockquote": 3,
    "text_link": 4,
    "strikethrough": 9,
    "code": 36,
    "pre": 36,
}


def styled(markdown: str) -> str:
    """A link's address is written out, so that it cannot hide behind its label."""
    shown = render(printable(markdown))
    edges = sorted({0, len(shown.text), *(at for s in shown.spans for at in (s.start, s.end))})
    text = ""
    for start, end in pairwise(edges):
        spans = [span for span in shown.spans if span.start <= start < span.end]
        codes = ";".join(str(_STYLES[span.style]) for span in spans)
        text += f"\x1b[{codes}m{shown.text[start:end]}\x1b[0m" if codes else shown.text[start:end]
        text += "".join(f" ({s.detail})" for s in spans if (s.style, s.end) == ("text_link", end))
    return text


def bold(text: str) -> str:
    return f"\x1b[1m{printable(text)}\x1b[0m"


def printable(text: str) -> str:
    """Leaves out control characters, by which a model could redraw the screen."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", text)
