import io

import pypdfium2
import pytest

from bot.documents.printing import to_pdf
from tests.fakes.model import call

LETTER = """Jiří Dvořák
Łódź

# Výpověď 📝

I give **notice** <b> & more:
1. the flat
   - and its cellar

| Rent | Since |
|---|---|
| 3,200 | [May](https://example.org/a?b&c) |

![a picture](file:///etc/passwd)
"""


def text_of(pdf):
    return "".join(
        page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(io.BytesIO(pdf))
    )


def test_markdown_is_set_as_it_reads():
    text = text_of(to_pdf("Letter", LETTER))
    for words in (
        "Dvořák\r\nŁódź",
        "notice <b> & more",
        "1. the flat",
        "May (https://example.org/a?b&c)",
    ):
        assert words in text
    assert "|" not in text and "**" not in text
    with pytest.raises(ValueError, match="the font has no 字"):
        to_pdf("Letter", "字")


async def test_any_advisor_sends_a_letter_as_a_pdf_and_finds_it_again(rada, attempt, use):
    rada.bound("coach", "tools: []")
    _, (file, _) = await attempt(call("send_pdf", title="Notice: the flat/lease", text=LETTER))
    name, pdf = file.document
    assert name == "Notice the flat lease.pdf" and "Výpověď" in text_of(pdf)
    assert "its cellar" in use("read_file", path="document:notice flat")
