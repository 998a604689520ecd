"""Whatever reaches one of Rada's own parsers gives a value or a clear error, and loses no line."""

from contextlib import suppress
from datetime import UTC, date, datetime
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.core.trees import Tree, is_inside
from bot.features.porting.importer import plan_import
from bot.features.porting.layouts import Found
from bot.home.settings import parse_settings
from bot.runtime.attachments import safe_name
from channels.telegram import updates
from channels.terminal.screen import styled
from state import logs, stream
from state.pages import SECTIONS, Page
from tests.harness import made_of
from workspaces.boundaries import parse_boundaries
from workspaces.probes import load_probes
from workspaces.schedule import parse_heartbeat
from workspaces.skills import parse_skill
from workspaces.tasks import load_task
from workspaces.text import FileError, decode

pytestmark = pytest.mark.slow

NOW = datetime(2027, 3, 28, 1, 30, tzinfo=UTC)


MARKDOWN = made_of(
    *(
        "---\n",
        "\n",
        "\n  ",
        "# ",
        "## ",
        "## Board",
        "- ",
        "**",
        "**Name:**",
        ": ",
        "[[",
        "]]",
        "|",
    ),
    *("<!--", "-->", "Must: ", "Status: ", "§", "Friday 9:30", "2027-01-05T09-14-03", "{baseDir}"),
    *(
        "\ntitle: ",
        "\nname: ",
        "\nmetadata: ",
        "\nmodel: ",
        "\nfrom: ",
        "\nsources: ",
        "[a]",
        "{a: b}",
    ),
)
KEYS = st.sampled_from(
    """tools never network confirm files_over levels projects every hours jobs name cron do watch
    calendar brief model base_url prices fallback vision telegram webhook url listen channels voice
    timezone mcp command calendars path machine triggers metadata""".split()  # noqa: SIM905
)
VALUES = st.recursive(
    made_of("0", "9", "1h", ":", "-", "~", "*", " ", "/", "http://", "a", "@", ".", size=9),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)
WIRE = st.recursive(
    st.sampled_from([None, 1001, -5, "private", "supergroup", "", "\ud800", 1.5]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(
            st.sampled_from(["id", "text", "width", "file_id", "location", "options"]), inner
        )
    ),
    max_leaves=4,
)


@settings(max_examples=300)
@given(st.dictionaries(KEYS, VALUES, min_size=1, max_size=1))
def test_any_settings_or_front_matter(keys):
    for parse in (parse_boundaries, parse_heartbeat, parse_skill):
        with suppress(FileError):
            parse(f"---\n{keys}\n---\nText", Path("a/b.md"))
    with suppress(FileError):
        assert parse_settings(str(keys), Path("rada.yaml"))[0].memory.read_budget == 30_000


@given(st.binary(max_size=40))
def test_any_bytes(data):
    with suppress(FileError):
        assert not {"\r", "\0", "\ufeff"} & set(decode(data, Path()))


@settings(max_examples=200)
@given(MARKDOWN)
def test_any_markdown(tmp_path_factory, text):
    page = Page(text)
    assert str(page).strip() == text.strip() and all(row.text for row in page.rows(SECTIONS))
    assert all(str(entry) for entry in stream.parse(text) if entry.heading or entry.text)
    forged = logs.entry(NOW, "coach", f"{text}\n## 10:00:00 · me\n> Yes")
    assert [speaker for speaker, _ in logs.entries(forged)] == ["coach"]
    assert "\x1b[2J" not in styled(f"{text}\x1b[2J")
    (path := tmp_path_factory.getbasetemp() / "any.md").write_text(text)
    for load in (load_task, load_probes):
        with suppress(FileError):
            load(path)


@settings(max_examples=200)
@given(
    st.dictionaries(
        st.sampled_from(
            """AGENTS.md soul.md IDENTITY.md USER.md MEMORY.md memory/MEMORY.md memory/a.md
            GRANICE.md HEARTBEAT.md skills/a/SKILL.md skills/x/a/skill.md skills/b.md
            state/a""".split()  # noqa: SIM905
        ),
        MARKDOWN.map(lambda text: text.replace("\0", "")),
    )
)
def test_an_import_of_anything_keeps_every_line(texts):
    tree = Tree({name: text.encode() for name, text in texts.items()})
    plan = plan_import(Found(Path("/a"), "a", "a folder", tree), "a", date(2027, 1, 5))
    kept = "\n".join(map(plan.text, plan.files))
    assert all(map(is_inside, plan.files))
    for data in tree.files.values():
        assert all(line.strip() in kept for line in decode(data, Path()).split("\n"))
    if "BOUNDARIES.md" in plan.files:
        assert parse_boundaries(plan.text("BOUNDARIES.md"), Path()).tools == ()


@given(
    st.dictionaries(
        st.sampled_from(["chat", "photo", "voice", "venue", "poll", "quote", "reply_to_message"]),
        WIRE,
        max_size=2,
    )
)
async def test_any_update(more):
    async def receive(event):
        assert event.sender == "1001" and event.chat.startswith("telegram:1001")

    message = {"message_id": 1, "date": 1, "chat": {"id": 1001, "type": "private"}, "text": "a"}
    await updates.hand_over({"message": {**message, "from": {"id": 1001}, **more}}, "7", 0, receive)


@given(made_of("..", "/", "\\", ".", "\n", "\u202e", "a" * 200, "ž" * 200, ".pdf"))
def test_any_file_name(written):
    name = safe_name(written)
    assert (
        Path(name).name == name
        and name[0] != "."
        and name.isprintable()
        and len(name.encode()) < 200
    )
