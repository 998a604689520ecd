"""Task lists as people type, tick and save them."""

from dataclasses import replace
from datetime import date, time
from pathlib import Path

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from bot.core.records.merge import merge
from bot.core.records.record import Origin
from bot.core.records.rows import Row, TaskList, as_text
from tests.harness import made_of

LIST = TaskList("Promises")
ORIGIN = Origin("coach", False, "2027-03-10T10-00-00")
ONE = Row(
    id="abc123",
    origin=ORIGIN,
    text="Call the bank",
    day=date(2027, 3, 11),
    at=time(9),
    quote="I'll call",
)
WORDS = made_of(
    *("(by x)", '"', "”", "^abcdef", "`0 8 * * *`", "[x]", "\n- ", "<!--", "<br>", "\\", "\\["),
    *("10:30", "50:30:20", "-5", "- ", "–", ":", "am", "Europe/Prague", "1.2.2027", "call", " "),
    size=6,
).map(as_text)


def written(*rows):
    return LIST.added("", rows)


def read(text):
    return LIST.records("", text)


@given(WORDS, WORDS, st.sampled_from([None, time(9), time(9, 0, 7)]), st.booleans())
def test_no_words_change_whose_a_row_is_or_when_it_is_due(text, quote, at, has_day):
    assume(text and not any(0xD800 <= ord(one) < 0xE000 for one in text + quote))
    row = replace(ONE, text=text, quote=quote, at=at if has_day else None)
    row = replace(row, day=row.day if has_day else None)
    assert read(written(row, replace(ONE, id="def123"))) == [row, replace(ONE, id="def123")]


@pytest.mark.parametrize(
    "text", ["50:30:20 budget", "-5 kg", "Read “Dune” again", "Pay (by Friday)"]
)
def test_common_words_need_no_escape_and_read_the_same_when_typed_by_hand(text):
    assert f"2027-03-11 {text} " in written(replace(ONE, text=text, at=None))
    (typed,) = read(f"- [ ] 2027-03-11 {text}")
    assert (typed.day, typed.at, typed.text, typed.origin) == (ONE.day, None, text, Origin())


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
    assert read(saved(written(ONE))) == [ONE]


@pytest.mark.parametrize(
    ("mark", "status"),
    [("/", "open"), (">", "open"), ("!", "open"), ("x", "done"), ("X", "done"), ("-", "dropped")],
)
def test_only_a_tick_closes_a_row_and_any_mark_is_kept(mark, status):
    text = written(ONE).replace("- [ ]", f"  * [{mark}]")
    assert read(text)[0].status == status
    moved = LIST.rewritten("", text, lambda row: replace(row, day=date(2027, 3, 12)))
    assert moved == text.replace("2027-03-11", "2027-03-12")


@pytest.mark.parametrize(
    "edited",
    [
        lambda t: t.rstrip() + " by noon",
        lambda t: t.rstrip() + " (or later)",
        lambda t: t.replace(") ^", ") ✅ 2027-03-11 ^"),
        lambda t: t.replace(" ^abc123", ""),
        lambda t: t.replace("(by", "by"),
        lambda t: t.replace("]])", "]]").replace(" ^abc123", ""),
        lambda t: t.replace("(by coach, private, [[2027-03-10T10-00-00]]) ", ""),
    ],
)
def test_a_private_row_stays_private_whatever_becomes_of_its_stamp(edited):
    (row,) = read(edited(written(replace(ONE, origin=replace(ORIGIN, is_private=True)))))
    assert row.origin.owner in ("own:coach", "own:?") and bool(row.problem) == (
        "?" in row.origin.owner
    )


def test_a_date_with_two_readings_and_a_wrong_rule_are_named():
    text = "# P\n<!--\n- x\n-->\n- [ ] 3/4/2027 Call\n- 2027-03-11 Swim `0 25 * * *`\n"
    day, rule = LIST.problems(Path("c.md"), text)
    assert day.line == 5 and "2027-03-11" in day.problem
    assert rule.line == 6 and "does not repeat" in rule.problem


CHANGES = {
    "text": "Call the other bank",
    "day": date(2027, 3, 12),
    "at": time(10),
    "status": "done",
    "rule": "0 9 * * *",
    "origin": replace(ORIGIN, persona="trainer"),
}


@given(st.sets(st.sampled_from(sorted(CHANGES))), st.sets(st.sampled_from(sorted(CHANGES))))
def test_a_merge_keeps_every_field_that_either_machine_has_changed(mine, other):
    def changed(names):
        return replace(ONE, **{name: CHANGES[name] for name in names})

    merged = merge(LIST, written(ONE), written(changed(mine)), written(changed(other)))
    assert read(merged) == [changed(mine | other)]


def test_of_two_new_texts_both_stay_and_of_two_days_the_later():
    ours = written(replace(ONE, text="Call Eva", day=date(2027, 3, 20)))
    theirs = written(replace(ONE, text="Call Ota", day=date(2027, 3, 12)))
    for sides in ((ours, theirs), (theirs, ours)):
        (row,) = read(merge(LIST, written(ONE), *sides))
        assert (row.text, row.day) == ("Call Eva / Call Ota", date(2027, 3, 20))


def test_a_deletion_holds_against_a_new_date_but_not_against_new_words():
    moved = written(replace(ONE, day=date(2027, 3, 12)))
    reworded = written(replace(ONE, text="Call Eva"))
    assert read(merge(LIST, written(ONE), "# Promises\n", moved)) == []
    assert read(merge(LIST, written(ONE), "# Promises\n", reworded)) == read(reworded)


@pytest.mark.parametrize(
    ("typed", "at", "text"),
    [
        ("3pm Dentist", time(15), "Dentist"),
        ("at 15:00 Vet", time(15), "Vet"),
        ("15.30 Bank", time(15, 30), "Bank"),
        ("15:00-16:00 Meeting", time(15), "Meeting"),
        ("12.50 EUR to Eva", None, "12.50 EUR to Eva"),
        ("3 apples", None, "3 apples"),
    ],
)
def test_a_time_is_read_as_people_type_it(typed, at, text):
    (row,) = read(f"- 2027-03-11 {typed}")
    assert (row.at, row.text) == (at, text)


def test_what_is_indented_under_a_private_row_is_private_too():
    private = written(replace(ONE, origin=replace(ORIGIN, is_private=True)))
    notes = "    - the dose\n    - 2027-03-12 Ask\n"
    text = f"---\ntags:\n  - todo\n---\n{private}{notes}- 2027-03-13 Run\n"
    owners = [(row.text, row.origin.owner) for row in read(text)]
    assert owners == [(ONE.text, "own:coach"), ("Ask", "own:coach"), ("Run", "shared:")]


def test_a_comment_that_is_never_closed_swallows_no_new_row():
    assert read(LIST.added("<!-- an idea\n", [ONE])) == [ONE]


def test_two_new_times_are_not_mixed():
    ours = written(replace(ONE, day=date(2027, 3, 12), at=time(10)))
    theirs = written(later := replace(ONE, day=date(2027, 3, 13), at=time(8)))
    for sides in ((ours, theirs), (theirs, ours)):
        assert read(merge(LIST, written(ONE), *sides)) == [later]
