"""Any sequence of remember, forget, Undo, hand edits, closings and crashes."""

import itertools
import shutil
from contextlib import suppress
from datetime import date
from pathlib import Path
from unittest import mock

from hypothesis import given, settings
from hypothesis import strategies as st

from bot.core.undo import NOTED
from bot.features.facts.changes import Changes
from state import files
from state.pages import SECTIONS, Fact
from workspaces.text import read_text

TOPICS = st.sampled_from(["Rent", "rent", "Sleep", "Žluť"])
STEP = st.tuples(
    st.sampled_from(["remember", "remember", "forget", "undo", "undo", "move", "edit", "close"]),
    TOPICS,
    st.integers(0, 30),
    st.sampled_from([None, None, None, "before the file", "after the file", "an editor saves"]),
)


class Crash(BaseException):
    pass


def test_no_row_is_lost_and_the_stream_keeps_its_order(parts, rada):
    store, persona = parts.store, parts.personas.get("coach")
    path, numbers, replace = store.pages.of("coach"), itertools.count(), files.replace
    store.db.run("PRAGMA synchronous=OFF")

    @settings(max_examples=150)
    @given(st.lists(STEP, max_size=14))
    def check(steps):
        shutil.rmtree(rada.home / "state", ignore_errors=True)
        store.db.run("DELETE FROM offers")
        kept, entries, effects = {}, set(), {}

        def hand_edit(topic, how):
            mark = f"v{next(numbers)}x"
            text = f"* **{topic}:** {mark}\n  more of it\n" + read_text(path)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(
                text.replace("\n", "\r\n").encode("utf-16") if how % 2 else text.encode()
            )
            kept[mark] = topic.lower()

        def act(action, topic, choice):
            """What it adds and what it removes, once it is through."""
            source = f"2027-0{1 + choice % 2}-10T10-00-{choice:02}"
            acting, mark = Changes(parts.notebook, persona, "chat", source), f"v{next(numbers)}x"
            offers = undo_offers(store)
            if action == "remember":
                fact = Fact(topic, mark, "words", date(2027, 1, 10), source)
                acting.put(path, fact, ("board", "details")[choice % 2])
                return {mark: topic.lower()}, {}
            if action == "forget" and acting.forget(path, lambda page: page.rows(topic=topic)):
                return {}, {m: about for m, about in kept.items() if about == topic.lower()}
            if action == "undo" and offers:
                offer = offers[choice % len(offers)]
                value = parts.messenger.kept("chat", NOTED, offer.id)
                if parts.notebook.take_back(value.changes) is not None:
                    store.buttons.remove(offer.id)
                    return effects[offer.id][::-1]
            elif action == "move":
                acting.move_to_details(path, topic)
            elif action == "close":
                store.stream.add(source, "coach", "An entry.")
                entries.add(source)
            return {}, {}

        for action, topic, choice, fault in steps:
            if action == "edit":
                hand_edit(topic, choice)
                continue
            faults, crashed = [fault], []

            def faulty(
                target: Path, *more, faults=faults, crashed=crashed, choice=choice, **options
            ):
                fault = faults.pop() if faults else None
                if fault == "before the file":
                    raise Crash
                if fault == "an editor saves":
                    hand_edit("By hand", choice)
                written = replace(target, *more, **options)
                crashed.append(fault == "after the file")
                return written

            with (
                mock.patch.object(files, "replace", faulty),
                suppress(Crash),
                store.db.transaction(),
            ):
                added, removed = act(action, topic, choice)
                kept.update(added)
                for mark in removed:
                    kept.pop(mark, None)
                for offer in undo_offers(store):
                    effects.setdefault(offer.id, (added, removed))
                if any(crashed):  # The file is written, and its transaction is not.
                    raise Crash
            rows = [row.text for row in store.pages.read(path).rows(SECTIONS)]
            assert {mark for mark in kept if not any(mark in row for row in rows)} == set()
            assert len(rows) >= len(kept)
            assert [entry.conversation for entry in store.stream.entries()] == sorted(entries)[::-1]

    check()


def undo_offers(store):
    rows = store.db.run("SELECT id FROM offers WHERE kind = ? ORDER BY rowid", NOTED.name)
    return [store.buttons.get(name) for (name,) in rows]
