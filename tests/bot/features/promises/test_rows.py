from dataclasses import replace
from datetime import date, time
from pathlib import Path

import pytest
from hypothesis import assume, given

from bot.features.promises import rows
from bot.features.promises.rows import Promise
from tests.harness import made_of

ONE = Promise(
    "abc123",
    "Call the bank",
    date(2027, 3, 11),
    time(9),
    "I'll call",
    "coach",
    "2027-03-10T10-00-00",
)
WORDS = made_of("(by x)", '"', "^abcdef", "`0 8 * * *`", "[x]", "\n- ", "call", "<!--", " ", size=6)


@given(WORDS, WORDS)
def test_no_words_change_whose_a_row_is_or_when_it_is_due(text, quote):
    text, quote = rows.as_field(f"Do {text}"), rows.as_field(quote)
    assume("\\" not in text + quote and "\u200b" not in text + quote)
    promise = replace(ONE, text=text, quote=quote)
    assert rows.parse(rows.added(str(ONE).replace("abc", "def"), promise))[1] == promise


@pytest.mark.parametrize(
    "saved",
    [
        lambda t: t.replace("- [", "* \\[").replace("[[", "\\[\\["),
        lambda t: t.replace(' "', "\n  “").replace('" ', "” "),
        lambda t: t.replace(" ", "\xa0"),
        lambda t: t.replace("2027-03-11 09:00", "11.3.2027 9:00"),
    ],
)
def test_it_reads_the_same_after_an_editor(saved):
    assert rows.parse(saved(str(ONE))) == [ONE]


def test_a_remark_at_the_end_leaves_it_private():
    private = replace(ONE, is_private=True)
    assert rows.parse(f"{private} by noon") == [replace(private, text="Call the bank by noon")]


def test_a_date_with_two_readings_is_named():
    (error,) = rows.problems(Path("c.md"), "# P\n<!--\n- x\n-->\n- [ ] 3/4/2027 Call\n")
    assert error.line == 5 and "2027-03-11" in error.problem


def test_two_machines_lose_no_row_and_reopen_none():
    base = rows.added("", ONE)
    ours = rows.added(base.replace("[ ]", "[x]"), replace(ONE, id="000001"))
    theirs = rows.added(base.replace("03-11", "03-12"), replace(ONE, id="000002")) + "A note\n"
    for merged in (rows.merge(base, ours, theirs), rows.merge(base, theirs, ours)):
        found = sorted((one.id, one.status) for one in rows.parse(merged))
        assert found == [("000001", "open"), ("000002", "open"), ("abc123", "done")]
        assert merged.count("A note") == merged.count("# Promises") == 1
