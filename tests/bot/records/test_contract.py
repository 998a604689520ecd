"""What every collection promises, also one that is added later."""

import shutil
from contextlib import aclosing, suppress
from dataclasses import replace
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import assume, given

from bot.app.features import build
from bot.core.erasing.kinds import Shelves
from bot.core.erasing.planner import make_plan
from bot.core.erasing.subject import Request
from bot.core.formats import merger
from bot.core.persona_rename import rename
from bot.core.records.record import Origin
from bot.home.home import Home
from state import files
from tests.bot.records.samples import NAMES, sample
from tests.harness import made_of

FIRST, SECOND, THIRD = (Origin("coach", False, f"2027-03-0{n}T10-00-00") for n in (1, 2, 3))
NOTE = "A note of my own, with | and -0.5\n"
WORDS = made_of(
    *("50:30:20", "-5 kg", "10:30", "pm", "UTC", "2027-01-01", "(by x)", "^abcdef", "`0 8 * * *`"),
    *(
        '"',
        "“",
        "\\",
        "[x]",
        "<!--",
        "-->",
        "<br>",
        "=1",
        "'",
        ",",
        "·",
        "*",
        "#",
        "word",
        " ",
        " ",
    ),
    size=7,
)


@pytest.fixture(params=NAMES)
def book(request, parts):
    return parts.registry.books[request.param]


def put(book, words, origin=FIRST):
    return book.put(sample(book.collection, words, origin))


def having(records, words):
    return [one for one in records if words in one.typed]


def stored(parts, book, words):
    (record,) = having(book.all(), words)
    return record, parts.home.root / record.file


def with_note(text):
    """Puts a line of the person's above all that Rada has written, but for a title."""
    title, end, rest = text.partition("\n")
    return f"{title}{end}{NOTE}{rest}" if title.startswith("#") else NOTE + text


def test_every_collection_is_listed_by_its_feature(parts):
    assert sorted(parts.registry.books) == sorted(NAMES)


def test_any_words_read_back_the_same(book):
    layout = book.layout

    @given(WORDS)
    def check(words):
        words = " ".join(words.replace("\u200b", "").split())
        assume(words and words.isprintable())
        first = sample(book.collection, "Plain", SECOND)
        record = sample(book.collection, words, FIRST)
        both = [first, record] if first.file == record.file else [record]
        text = layout.added(layout.with_room_for("", both), both)
        found = layout.records(record.file, text)
        assert sorted(one.version for one in found) == sorted(one.version for one in both)
        assert FIRST.conversation in [one.origin.conversation for one in found]

    check()


def test_a_hand_edit_is_read_and_outlasts_the_next_change(parts, book):
    put(book, "Zebra")
    _, path = stored(parts, book, "Zebra")
    typed = with_note(path.read_text()).replace("Zebra", "Okapi")
    path.write_bytes(typed.replace("\n", "\r\n").encode("utf-16"))
    assert "Okapi" in stored(parts, book, "Okapi")[0].words
    put(book, "Heron", SECOND)
    kept = parts.store.markdown.read(path).splitlines()
    assert [line for line in typed.splitlines() if line not in kept] == []
    assert len(book.all()) == 2


@pytest.mark.parametrize("space", ["\xa0", " \n"])
def test_it_is_the_same_record_after_an_editor_has_changed_the_spaces(parts, book, space):
    put(book, "Zebra")
    record, path = stored(parts, book, "Zebra")
    path.write_text(path.read_text().replace("\n" if "\n" in space else " ", space))
    (saved,) = book.all()
    assert (saved.origin, saved.words) == (record.origin, record.words)
    assert saved == record or book.collection.is_memory  # A fact is its row, as it is typed.


def test_undo_takes_back_one_change_once(parts, book):
    put(book, "Zebra")
    added = put(book, "Heron", SECOND)
    put(book, "Okapi", THIRD)
    assert parts.notebook.take_back(added)
    assert not having(book.all(), "Heron") and len(book.all()) == 2
    assert parts.notebook.take_back(added) is None
    zebra, _ = stored(parts, book, "Zebra")
    assert parts.notebook.take_back(book.remove(zebra))
    assert stored(parts, book, "Zebra")[0] == zebra


def test_undo_leaves_a_record_that_was_edited_since(parts, book):
    added = put(book, "Zebra")
    _, path = stored(parts, book, "Zebra")
    path.write_text(path.read_text().replace("Zebra", "Okapis"))
    assert parts.notebook.take_back(added) is None and having(book.all(), "Okapis")


def test_it_follows_a_rename_with_its_audience(parts, book):
    put(book, "Zebra", replace(FIRST, is_private=True))
    before, _ = stored(parts, book, "Zebra")
    seen = having(book.seen_by(parts.home.persona("finance")), "Zebra")
    rename(parts.home, parts.store, parts.registry, "coach", "trainer")
    after, _ = stored(parts, book, "Zebra")
    assert after.origin == replace(before.origin, persona=before.origin.persona and "trainer")
    assert after.version == before.version
    assert having(book.seen_by(parts.home.persona("trainer")), "Zebra")
    assert having(book.seen_by(parts.home.persona("finance")), "Zebra") == [after] * len(seen)


@pytest.mark.parametrize("moved_to", ["_archive/coach", "renamed-by-hand", "../deleted"])
def test_a_private_advisors_record_stays_hidden_when_its_folder_goes(parts, rada, book, moved_to):
    put(book, "Zebra")
    is_for_all = not stored(parts, book, "Zebra")[0].origin.persona
    rada.write("workspaces/coach/AGENTS.md", "---\nprivate: true\n---\nYou are the coach.")
    target = parts.home.workspaces / moved_to
    target.parent.mkdir(exist_ok=True)
    (parts.home.workspaces / "coach").rename(target)
    assert bool(book.seen_by(parts.home.persona("finance"))) == is_for_all


def test_erasing_a_conversation_takes_its_records_and_no_others(parts, book):
    put(book, "Zebra")
    put(book, "Heron", SECOND)
    plan = make_plan(parts.home.root, Shelves.of(parts.registry), Request(FIRST.conversation))
    parts.eraser.begin(plan, plan.first_ticks)
    assert [one.origin.conversation for one in book.all()] == [SECOND.conversation]
    assert not any(b"Zebra" in path.read_bytes() for path in book.paths())


class Killed(BaseException):
    pass


@pytest.mark.parametrize("is_written", [False, True])
def test_a_kill_leaves_the_old_file_or_the_new_one(parts, book, is_written):
    put(book, "Zebra")
    write = files.replace

    def dying(*arguments, **options):
        if is_written:
            write(*arguments, **options)
        raise Killed

    with mock.patch.object(files, "replace", dying), suppress(Killed):
        put(book, "Heron", SECOND)
    assert len(book.all()) == 1 + is_written
    put(book, "Okapi", THIRD)
    assert len(book.all()) == 2 + is_written and having(book.all(), "Zebra")


def test_two_machines_keep_each_others_records_edits_and_notes(parts, book):
    put(book, "Zebra")
    record, path = stored(parts, book, "Zebra")
    base = path.read_text()
    put(book, "Heron", SECOND)
    ours = with_note(path.read_text())
    path.write_text(base.replace("Zebra", "Gnu"))
    put(book, "Okapi", THIRD)
    theirs = path.read_text()
    merge = merger(parts.registry.formats, record.file)
    if merge is None:
        pytest.skip("a persona's own text is merged by git, line by line")
    for merged in (merge(base, ours, theirs), merge(base, theirs, ours)):
        found = book.layout.records(record.file, merged)
        wanted = [word for word in ("Gnu", "Heron", "Okapi") if word in ours + theirs]
        assert [len(having(found, word)) for word in wanted] == [1] * len(wanted)
        assert len(found) == len(wanted) and merged.count(NOTE) == 1
        assert list(book.layout.problems(Path(record.file), merged)) == []


@pytest.mark.slow
async def test_every_record_and_its_undo_survive_a_restore(parts, rada, tmp_path):
    books = parts.registry.books
    changes = {name: put(book, "Zebra") for name, book in books.items()}
    before = {name: book.all() for name, book in books.items()}
    await rada.run("backup", backup := str(tmp_path / "backup.tgz"), "--with-secrets")
    parts.store.db.close()
    shutil.rmtree(rada.home)
    assert (await rada.run("restore", backup)).code == 0
    async with aclosing(build(Home(rada.home))) as restored:
        for name, book in restored.registry.books.items():
            assert book.all() == before[name] != []
            assert restored.notebook.take_back(changes[name]) and book.all() == []
