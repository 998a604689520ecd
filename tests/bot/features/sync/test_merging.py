import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.features.sync.file_merge import Merger
from state import stream
from state.merges import merge_month, merge_page
from state.pages import SECTIONS, Page

SIDES = st.tuples(*[st.sets(st.integers(0, 11))] * 3)


def expected(base, ours, theirs):
    return (ours | theirs) - (base - (ours & theirs))


@given(SIDES)
def test_months_merge_to_every_entry_that_nobody_erased_newest_first(sides):
    def month(numbers):
        entries = (
            f"## 2027-01-05T09-14-03-{n + 2} · coach\n{n}\n\n" for n in sorted(numbers)[::-1]
        )
        return "".join(entries)

    merged = stream.parse(merge_month(*map(month, sides)))
    assert [int(entry.text) for entry in merged] == sorted(expected(*sides), reverse=True)


@given(SIDES)
def test_pages_merge_to_every_row_that_nobody_removed_in_its_own_section(sides):
    def page(numbers):
        return "".join(
            f"## {name}\n" + "".join(f"- **{n}**: x\n" for n in numbers if n % 3 == at)
            for at, name in enumerate(SECTIONS)
            if any(n % 3 == at for n in numbers)
        )

    rows = Page(merge_page(*map(page, sides))).rows(SECTIONS)
    assert sorted((int(r.topic), r.section) for r in rows) == [
        (n, SECTIONS[n % 3]) for n in sorted(expected(*sides))
    ]


@pytest.mark.parametrize(
    ("section", "is_merged"),
    [
        ("web: {listen: 8080}", True),
        ("of_a_later_release: 1", True),
        ("web: {url: http://rada.example.org}", False),
        ("telegram: {poll_timeout: soon}", False),
    ],
)
async def test_settings_are_merged_only_if_each_known_section_is_valid(parts, section, is_merged):
    merger = pickle.loads(pickle.dumps(Merger.of(parts.registry)))
    base = "language: en\nversion: 1\ntimezone: UTC\n"
    ours = base.replace(": en", ": cs")
    merged = merger.merge("rada.yaml", base.encode(), ours.encode(), f"{base}{section}\n".encode())
    assert merged == (f"{ours}{section}\n".encode() if is_merged else None)
