from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.support.markup import block, code
from channels.render import Styled, render
from channels.telegram.split import split, units


def styles(markdown):
    styled = render(markdown)
    return [(span.style, styled.text[span.start : span.end]) for span in styled.spans]


@pytest.mark.parametrize(
    "text",
    [
        "Open __init__.py and __main__",
        "2*3*4 and 2 * 3 * 4",
        r"C:\Users\jo\.ssh and \\server\share and \(x\) and \[y\]",
        "Fish &amp; chips, <b>bold</b>, <!-- note -->",
        "[1]: a footnote that looks like a reference",
        "src/*/lib/*/main.c",
        "**never closed and `never closed",
        "[click](javascript:alert(1)) [call](tg://user?id=1) [file](notes/a.md)",
        "1986. A year",
        "#hashtag and a ~tilde~ and $5",
        "| a | b |\n|---|---|\n| 1 | 2 | extra |",
        ">" * 200 + " deep",
    ],
)
def test_what_only_looks_like_markup_arrives_as_written(text):
    assert render(text).text == text


def test_markup_becomes_styles():
    assert styles("# Plan\n\n**Save** *more*, ~~spend~~ `less` [here](https://example.org/ž)") == [
        ("bold", "Plan"),
        ("bold", "Save"),
        ("italic", "more"),
        ("strikethrough", "spend"),
        ("code", "less"),
        ("text_link", "here"),
    ]
    assert styles("> outer\n> > inner") == [("blockquote", "outer\n\ninner")]


def test_lists_keep_their_numbers_and_depth():
    assert render("3. three\n   - inner\n     more\n7. seven").text == (
        "3. three\n   • inner\n      more\n7. seven"
    )


def test_a_narrow_table_is_columns_and_a_wide_one_is_paragraphs():
    assert styles("| Item | Kč |\n|---|--:|\n| **Rent** | 900 |") == [
        ("pre", "Item  Kč\nRent  900")
    ]
    wide = (
        "| Option | What it means for you |\n|-|-|\n| Fix | The rate stays for five whole years |"
    )
    assert (
        render(wide).text
        == "Option: Fix\nWhat it means for you: The rate stays for five whole years"
    )


def test_a_code_block_that_fits_one_message_is_not_cut():
    parts = split("A", render("word " * 700 + "\n\n```\n" + "line\n" * 300 + "```"))
    assert [[entity.type for entity in part.entities] for part in parts] == [
        ["bold"],
        ["bold", "pre"],
    ]


@pytest.mark.parametrize("symbol", ["👩‍👩‍👧", "🇨🇿", "👍🏽", "e\u0301"])
@pytest.mark.parametrize("speaker", ["A", "AB", "ABC", "ABCD"])
def test_what_shows_as_one_character_is_not_cut(symbol, speaker):
    for part in split(speaker, Styled(symbol * 3000)):
        assert part.text.partition("\n")[2].replace(symbol, "") == ""


PIECES = st.sampled_from(
    [
        *("*", "**", "_", "__", "`", "```", "```py\n", "~~", "\n", "\n\n", " ", "    ", "> ", "- "),
        *("1. ", "# ", "|", "|-|-|\n", "[", "](", ")", "![", "https://example.org", "\\", "<", "&"),
        *("word", "žluť", "🦊", "42", "x" * 1500, "🦊" * 900, "**b** " * 60, "some words. " * 120),
    ]
)


@settings(max_examples=300)
@given(st.lists(PIECES | st.text(max_size=3), max_size=40).map("".join))
def test_any_markdown_fits_telegram_and_loses_no_word(markdown):
    styled = render(markdown)
    parts = split("🧭 Coach", styled)
    for part in parts:
        assert units(part.text) <= 4096 and len(part.entities) <= 100
        for entity in part.entities:
            assert entity.length > 0 and entity.offset + entity.length <= units(part.text)
            part.text.encode("utf-16-le")[2 * entity.offset :][: 2 * entity.length].decode(
                "utf-16-le"
            )
    arrived = "".join(part.text.removeprefix("🧭 Coach") for part in parts)
    assert "".join(arrived.split()) == "".join(styled.text.split())
    lost = Counter(markdown) - Counter(arrived + "".join(span.detail for span in styled.spans))
    assert not any(character.isalnum() for character in lost)


PRINTABLE = st.lists(st.sampled_from([*"`*_[]()<>#|\\~ a", "```"]), min_size=1).map("".join)


@given(PRINTABLE.filter(str.strip))
def test_quoted_text_stays_text(text):
    assert styles(f"- {code(text)} after") == [("code", text)]
    assert styles(block(f"{text}\n{text}")) == [("pre", f"{text}\n{text}")]


def test_styles_hold_where_no_space_follows_them():
    assert styles("**建议：**先还信用卡") == [("bold", "建议：")]
    assert styles("これは**「大事」**です") == [("bold", "「大事」")]
    assert render("`先**还：**卡`").text == "先**还：**卡"
