import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from common.folders import named
from state import history, logs, rename_rows
from state.db import Database, DatabaseError
from state.markdown import Reader
from state.notes import Note
from state.pages import Page
from state.schema import MIGRATIONS
from state.store import Store
from tests.traces import git
from workspaces.text import read_text

NOW = datetime(2027, 1, 5, 9, tzinfo=UTC)
AWKWARD = st.lists(
    st.sampled_from(
        ["## 2027-01-05T09-00-09 · x", "## 09:00:00 · me", "> q", "\n", "\r", " ", "#", "a"]
    )
).map("".join)


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path, Reader(read_text, read_text, named))


def test_the_stream_stays_in_order_whatever_is_added_when(store, tmp_path):
    ids = [
        "2026-12-31T23-59-59",
        "2027-01-05T09-00-00",
        *(f"2027-01-05T09-00-00-{n}" for n in (2, 10)),
    ]

    @given(st.permutations(ids * 2), AWKWARD)
    def check(order, text):
        for month in store.stream.months():
            month.unlink()
        for conversation in order:
            store.stream.add(conversation, "coach", f"Entry\n{text}")
        assert [entry.conversation for entry in store.stream.entries()] == ids[::-1]

    check()


def test_adding_an_entry_keeps_what_was_typed_by_hand(store, tmp_path):
    month = tmp_path / "state/stream/2027-01.md"
    month.parent.mkdir(parents=True)
    month.write_bytes(
        "# Leden\r\n\r\n## A note\r\nMine.\r\n\r\n## 2027-01-01T08-00-00 · x\r\nOld.".encode(
            "utf-16"
        )
    )
    store.stream.add("2027-01-05T09-00-00", "coach", "New.")
    assert [entry.text for entry in store.stream.entries()] == ["Mine.", "New.", "Old."]
    assert month.read_text().startswith("# Leden\n")


def test_nobody_can_put_words_in_the_persons_mouth_in_a_log(store):
    @given(AWKWARD)
    def check(text):
        conversation = store.conversations.open("c", "coach", NOW, shared=True).id
        store.conversations.log(conversation, NOW, logs.PERSON, "Mine")
        store.conversations.log(conversation, NOW, "coach", text)
        store.conversations.write_log(conversation)
        assert store.logs.persons_words(conversation) == ["Mine"]

    check()


def test_an_append_that_was_cut_short_is_completed_not_repeated(store):
    name = "2027-01-05T09-00-00"
    size = store.logs.append(name, "one\n", 0)
    store.logs.append(name, "tw", size)
    store.logs.append(name, "two\n", size)
    assert store.logs.text(name) == "one\ntwo\n"


def test_a_log_that_was_edited_by_hand_is_carried_on(store):
    name = "2027-01-05T09-00-00"
    size = store.logs.append(name, "one\n", 0)
    store.logs.path(name).write_bytes("ône\r\n".encode("utf-16"))
    store.logs.append(name, "two\n", size)
    assert store.logs.text(name) == "ône\ntwo\n"


@given(
    st.lists(
        st.sampled_from(["- **A**: x", "  - b", "\t* c", "", "## Story", "# T", " y"]), min_size=1
    )
)
def test_a_page_is_written_back_as_it_was_read(lines):
    text = "\n".join([*lines, "end\n"])
    assert str(Page(text)) == text


def test_a_repository_inside_the_home_is_never_entered(store, tmp_path):
    nested = tmp_path / "workspaces/coach/artifacts/theirs"
    (nested / "run").mkdir(parents=True)
    for folder in (nested, tmp_path / "workspaces/coach"):
        (folder / ".gitignore").write_text("x")
    history.commit(nested, history.Change("Theirs"))
    history.commit(tmp_path, history.Change("Ours"))
    tracked = git(tmp_path, "ls-files").decode()
    assert "workspaces/coach/.gitignore" in tracked and "theirs" not in tracked


def test_a_failed_transaction_leaves_nothing_and_wakes_nobody(store):
    woken = []
    store.outbox.on_added = woken.append
    with pytest.raises(ZeroDivisionError), store.db.transaction():
        store.outbox.add("chat", "text", is_held=False)
        raise ZeroDivisionError
    store.commits.later("Another write")
    assert (store.outbox.chats(), woken) == ([], [])


def test_a_newer_or_damaged_database_is_refused_untouched(tmp_path):
    sqlite3.connect(tmp_path / "new.db").execute("PRAGMA user_version=99").close()
    with pytest.raises(DatabaseError, match="newer Rada"):
        Database(tmp_path / "new.db").run("SELECT 1")
    (tmp_path / "bad.db").write_text("not a database" * 100)
    with pytest.raises(DatabaseError, match="is damaged"):
        Database(tmp_path / "bad.db").run("SELECT 1")
    assert (tmp_path / "bad.db").read_text() == "not a database" * 100


@pytest.mark.parametrize(
    ("kind", "before", "after"),
    [
        ("heartbeat", "web", "site"),
        ("job", "web:web", "site:web"),
        ("job", "coach:web", "coach:web"),
        ("topic", "telegram:5:web", "telegram:5:site"),
        ("unanswered", "web:me:coach", "web:me:coach"),
    ],
)
def test_a_rename_leaves_a_job_or_a_channel_of_the_same_name(store, tmp_path, kind, before, after):
    store.notes.set(note := Note(kind, str), "kept", before)
    rename_rows.rename_persona(
        store.db, tmp_path / "workspaces", "web", "site", ["heartbeat", "job"]
    )
    assert store.notes.get(note, after) == "kept"


def upgraded(tmp_path, sql, payloads):
    """Stores the payloads in a database of the third version, and opens it."""
    path = tmp_path / "run/rada.db"
    path.parent.mkdir()
    with closing(sqlite3.connect(path)) as old, old:
        old.executescript(f"{';'.join(MIGRATIONS[:3])}; PRAGMA user_version=3")
        old.executemany(sql, [(json.dumps(payload),) for payload in payloads])
    return Database(path)


def test_reasoning_that_was_stored_as_bare_text_becomes_an_object(tmp_path):
    thought = 'Hm, "žlutý".\n'
    forms = [json.dumps(thought), json.dumps([{"thinking": thought}]), ""]
    steps = [{"text": "half a pair \ud83d", "reasoning": form} for form in forms]
    db = upgraded(tmp_path, "INSERT INTO steps (conversation, payload) VALUES ('c', ?)", steps)
    first, *others = (json.loads(payload) for (payload,) in db.run("SELECT payload FROM steps"))
    assert json.loads(first["reasoning"]) == {"reasoning_content": thought}
    assert first["text"] == steps[0]["text"]
    assert others == steps[1:]


def test_a_waiting_button_that_opens_a_folder_to_all_keeps_its_reach(tmp_path):
    sql = "INSERT INTO offers VALUES (hex(randomblob(8)), 'chat', 'remedy', ?, 0)"
    db = upgraded(tmp_path, sql, [{"key": key} for key in ("all", "write+all", "write")])
    assert [json.loads(payload) for (payload,) in db.run("SELECT payload FROM offers")] == [
        {"key": "read", "is_for_all": True},
        {"key": "write", "is_for_all": True},
        {"key": "write"},
    ]


def test_a_failed_message_is_kept_for_a_month_and_one_that_waits_for_ever(store):
    store.inbox.add("failed", "chat", "{}", NOW)
    store.inbox.add("waiting", "chat", "{}", NOW)
    store.inbox.fail(store.inbox.oldest("chat"))
    for days, left in ((29, {"failed", "waiting"}), (31, {"waiting"})):
        store.inbox.prune(NOW + timedelta(days))
        assert {key for (key,) in store.db.run("SELECT key FROM inbox")} == left


def test_only_the_newest_failed_sends_are_kept(store):
    with store.db.transaction():
        store.outbox.add("chat", "held", is_held=True)
        for number in range(103):
            store.outbox.add("chat", str(number), is_held=False)
            store.outbox.fail(store.outbox.oldest("chat"))
    kept = [payload for (payload,) in store.db.run("SELECT payload FROM outbox ORDER BY id")]
    assert kept == ["held", *map(str, range(3, 103))]


@pytest.mark.parametrize("written", [0, 25, 60, None])
def test_an_entry_stands_once_after_a_kill_in_a_log_that_was_just_erased_from(store, written):
    name = "2027-03-10T10-00-00"
    at = datetime(2027, 3, 10, 10, tzinfo=UTC)
    secret, kept = (logs.entry(at, "me", text) for text in ("A long secret " * 9, "[erased]"))
    new = logs.entry(at, "me", "Hello, and good morning") + logs.entry(at, "me", "Anybody there?")
    size = store.logs.append(name, secret, 0)
    store.logs.path(name).write_text(kept + new[:written])
    store.logs.append(name, new, size)
    assert store.logs.text(name) == kept + new


def test_only_a_repeatable_transaction_goes_unsynced_also_after_a_failure(tmp_path):
    db = Database(tmp_path / "run/rada.db")
    full = 2
    seen = []

    def look():
        seen.append(db.run("PRAGMA synchronous")[0][0] == full)

    with db.transaction(is_repeatable=True):
        look()
        db.after_commit(look)
    with pytest.raises(KeyError), db.transaction(is_repeatable=True):
        raise KeyError
    with db.transaction(), db.transaction(is_repeatable=True):
        look()
    db.close()
    assert seen == [False, True, True]
