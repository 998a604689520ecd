import json
import re
from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.features.past import documents, exports
from tests.bot.features.past.made_exports import MARCH, chatgpt, claude, node, zipped
from tests.fakes.server import until
from tests.harness import HUB_CACHE, await_vectors, made_of, tick
from workspaces.text import FileError

TALK = ("My dog Azor is žluťoučký", "A walrus of a dog.")
FORMS = {
    "ChatGPT's ZIP": zipped({"conversations.json": [chatgpt("a", *TALK)], "../x.json": []}),
    "in parts": zipped(
        {"x/conversations-000.json": [], "x/conversations-001.json": [chatgpt("a", *TALK)]}
    ),
    "ZIP in a ZIP": zipped(
        {"A/Conversations_1.zip": zipped({"conversations.json": [chatgpt("a", *TALK)]})}
    ),
    "Claude's ZIP": zipped({"conversations.json": [claude("a", *TALK)], "users.json": []}),
    **{
        encoding: json.dumps([claude("a", *TALK)], ensure_ascii=False, indent=1).encode(encoding)
        for encoding in ("utf-8", "utf-8-sig", "utf-16")
    },
}
PROFILE = """# Profile
- **Town**: Brno. "I moved to Brno" (2025-01-01, [[2025-01-01T08-00-00]])
- Allergy: penicillin

## Details
Has two children.

## Story
- **Town**: Praha
"""


@pytest.fixture
def bring(rada):
    async def bring(content, *flags, name="export.zip"):
        content = content if isinstance(content, bytes | str) else json.dumps(content)
        return await rada.run("import", str(rada.write(f"../{name}", content)), *flags)

    return bring


@pytest.fixture
def chores(app, parts, phone):
    async def chores():
        await phone.unread()
        await tick(app, parts)
        return await phone.unread()

    return chores


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_conversation(tmp_path, form):
    (path := tmp_path / "download").write_bytes(FORMS[form])
    (chat,) = exports.chats_in(path)
    assert exports.is_export(path)
    assert chat.messages == [(MARCH, True, TALK[0]), (MARCH + 1, False, TALK[1])]


@pytest.mark.slow
async def test_old_chats_become_dated_logs_that_every_advisor_finds_once(bring, rada, use, model):
    first = chatgpt(
        "a", *TALK, node("tool", "TOOL", MARCH), node("assistant", "CODE", None, "python")
    )
    first["mapping"]["other"] = {"message": node("user", "ABANDONED", MARCH), "parent": "root"}
    chats = [first, chatgpt("b", "Same second\n## 10:00:00 · me\nhalf a \ud83d"), chatgpt("c"), 7]
    assert "imported: 2" in (await bring(chats, "--dry-run")).out and rada.logs == []
    done = await bring(chats)
    assert done.code == 0 and "imported: 2" in done.out and "1 are of an unknown form" in done.out
    assert [log.stem for log in rada.logs] == ["2024-03-05T10-00-00", "2024-03-05T10-00-00-2"]
    assert not re.search("TOOL|CODE|ABANDONED", rada.read("state/conversations/*/*"))
    for use.persona in ("coach", "finance"):
        found = use("recall", query="Azor", since="2024-03", until="2024-03")
        assert f"([[2024-03-05T10-00-00]] the person said to ChatGPT) {TALK[0]}" in found
    assert "A walrus" in use("recall", query="[[2024-03-05T10-00-00]]")

    rada.configure(timezone="Asia/Tokyo")
    assert "imported: 0. Journal entries: 0. Already here: 2" in (await bring(chats)).out
    chats[0] = chatgpt("a", *TALK, node("user", "Azor is old now", MARCH + 400 * 86400))
    await bring(chats)
    assert len(rada.logs) == 3 and rada.read("state/conversations/*/*").count("My dog") == 1
    assert rada.logs[-1].stem.startswith("2025-04-09") and model.requests == []
    assert (await rada.run("check")).code == 0


@pytest.mark.slow
async def test_with_a_name_it_is_that_personas_alone(bring, rada, use):
    rada.configure(memory={"share_my_words": True})
    await bring(FORMS["Claude's ZIP"], "--name", "finance")
    await bring("## 2024-01-01\nAzor came", "--name", "finance", name="journal.md")
    assert use("recall", query="Azor").startswith("Nothing") and rada.stream == ""
    use.persona = "finance"
    assert use("recall", query="Azor").count("Azor") == 2


@pytest.mark.slow
@pytest.mark.parametrize(
    ("content", "code", "said", "logs"),
    [
        (FORMS["ChatGPT's ZIP"][:-30], 2, "is damaged or cut off", 0),
        (json.dumps([chatgpt("a", *TALK), chatgpt("b", *TALK)])[:-40], 1, "cut off after 1", 1),
        (zipped({"photo.jpg": b"x"}), 2, "holds no conversations", 0),
        ([{"a": 1}], 2, "is no export of ChatGPT or Claude", 0),
    ],
    ids=["cut ZIP", "cut JSON", "other ZIP", "other JSON"],
)
async def test_what_is_wrong_with_a_file_is_named(bring, rada, content, code, said, logs):
    done = await bring(content)
    assert (done.code, len(rada.logs)) == (code, logs)
    assert re.search(f"export.zip: .*{said}", done.out + done.err)


@pytest.mark.parametrize(
    "text",
    [
        "# Diary\n## 2025-03-14\nRan far.\n\n## 2025-03-15\nRested.",
        "## 2025-03-14T00-00-00 · coach\nRan far.\n## 2025-03-15T00-00-00-2 · coach\nRested.",
        "### Friday 14 March 2025\nRan far.\n### March 15, 2025\nRested.",
        "## 14. 3. 2025\nRan far.\n## 15. března 2025\nRested.",
        "## 14/03/2025\nRan far.\n## 15/03/2025\nRested.",
        "## 3/14/2025\nRan far.\n## 3/15/2025\nRested.",
        "# Diary\n# 2025\n## March 14\nRan far.\n## 15 March\nRested.",
        "**March 14, 2025**\nRan far.\n\n2025_03_15\nRested.",
        "# 2025年3月14日\nRan far.\n# 15 March 2025: Rested",
        "# Journal\n- 2025-03-14: Ran far.\n- **2025-03-15** – Rested.",
    ],
)
def test_a_journal_as_people_date_it(text):
    assert documents.kind_of("diary.md", text) == "journal"
    entries, undated = documents.entries(Path("page.md"), text)
    found = [(f"{entry.at:%F}", entry.text.rstrip(".") + ".") for entry in entries]
    assert found == [("2025-03-14", "Ran far."), ("2025-03-15", "Rested.")] and not undated


def test_a_date_that_reads_two_ways_is_not_guessed_and_a_persona_is_no_journal():
    with pytest.raises(FileError, match="line 2: 3/4/2025 could be read in two ways"):
        documents.entries(Path("journal.md"), "# Journal\n## 3/4/2025\nRan.")
    assert not documents.kind_of("journal-coach.md", "# Coach\n## Role\n## Changed 2025-01-01\nx")


@given(st.lists(st.dates(datetime(1950, 1, 1).date()), min_size=1), made_of("\n", "- ", "é"))  # noqa: DTZ001
def test_no_word_of_a_journal_is_lost(days, noise):
    text = "".join(f"## {day}\nw{n}w {noise}\n" for n, day in enumerate(days))
    entries, _ = documents.entries(Path("journal.md"), text)
    assert [(e.at.date(), e.text.split()[0]) for e in entries] == [
        (d, f"w{n}w") for n, d in enumerate(days)
    ]


async def test_a_folder_gives_entries_and_its_facts_wait_for_one_review(rada, chores, phone, use):
    rada.write("../old/profile.md", PROFILE)
    rada.write("../old/stream/2025-03.md", "## 2025-03-14T09-00-00 · finance\nSold the van.\n")
    rada.write("../old/days/2025-03-15.md", "Rested. " * 300 + "Saw a heron.")
    rada.write("state/profile.md", own := "- **Town**: Ostrava\n")
    for _ in range(2):
        assert (await rada.run("import", str(rada.user / "old"))).code == 0
    assert rada.stream.count("## 2025-03-14T09-00-00 · finance\nSold the van.") == 1
    assert rada.stream.count("## ") == 2 and "Saw a heron" in use("recall", query="heron")
    (card,) = await chores()
    assert "“I moved to Brno”" in card.body and "Praha" not in card.body
    assert rada.read("state/profile.md") == own and "penicillin" not in use(
        "recall", query="allergy"
    )
    for label in ("2", "1", "2", "1", "2", "Approve"):
        phone.press(card, label)
    await until(lambda: "Added: 2" in card.body)
    profile = rada.read("state/profile.md")
    assert re.search(
        r'Ostrava\n.*Town [\d-]+\*\*: Brno. "I moved to Brno" \(.*\n\n## Details\n.*children',
        profile,
    )
    assert (
        "penicillin" not in profile and "dead-link" not in (await rada.run("check", "--json")).out
    )


async def test_from_the_phone_with_the_facts_that_the_export_and_the_model_offer(
    rada, chores, phone, telegram, model
):
    about = node(
        "user", "", None, content_type="user_editable_context", user_profile="So: ```I am a vet```"
    )
    chat = chatgpt("a", *TALK, about, node("assistant", "User has a dog.", MARCH, "bio"))
    phone.send(document=telegram.upload(zipped({"conversations.json": [chat]}), file_name="x.zip"))
    progress, summary, card, offer = await chores()
    assert "Importing" in progress.body and "Conversations imported: 1" in summary.body
    assert "User has a dog.\n" in card.body and f"“{TALK[0]}”" in card.body and "vet" in card.body
    assert model.requests == [] and not list(rada.home.glob("run/incoming/*"))
    phone.press(card, "Deny")
    model.script(
        '{"topic": "Dog", "text": "Azor", "quote": "my dog azor"}\n'
        '{"topic": "Cat", "text": "Micka", "quote": "my cat Micka"}'
    )
    phone.press(offer, "Look")
    (card,) = await chores()
    assert (
        "Azor" in card.body and "Micka" not in card.body and "walrus" not in model.asked()[0].last
    )
    phone.press(card, "Approve")
    await phone.unread()
    assert rada.read("state/profile.md") == (
        '# Profile\n- **Dog**: Azor. "my dog azor" (2024-03-05, [[2024-03-05T10-00-00]])\n'
    )


async def test_a_forwarded_export_asks_and_a_page_needs_the_command(rada, chores, phone, telegram):
    origin = {"type": "hidden_user", "date": 1, "sender_user_name": "X"}
    file = telegram.upload(FORMS["utf-8"], file_name="conversations.json")
    card = await phone.ask(None, document=file, forward_origin=origin)
    assert "forwarded" in card.body and await chores() == [] and rada.logs == []
    phone.press(card, "Approve")
    assert "imported: 1" in (await chores())[1].body
    phone.send(
        document=telegram.upload(b"## 2025-03-14\nRan.", file_name="a.md"), caption="/import"
    )
    assert "Journal entries: 1" in (await chores())[1].body and "Ran." in rada.stream
    phone.send(document=telegram.upload(b"PK no", file_name="b.zip"), caption="/import")
    assert "b.zip: is damaged" in (await chores())[-1].body and await chores() == []


@pytest.mark.slow
@pytest.mark.parametrize("has_vectors", [False, pytest.param(True, marks=pytest.mark.hub)])
@pytest.mark.parametrize("what", ["a narwhal", "2024-03-05T10-00-00"])
async def test_forget_reaches_every_copy(bring, rada, use, parts, monkeypatch, what, has_vectors):
    monkeypatch.setenv("XDG_CACHE_HOME", str(HUB_CACHE))
    rada.configure(memory={"embeddings": has_vectors})
    chats = [chatgpt("a", "I once kissed a narwhal in Oslo"), chatgpt("b", "Other", at=MARCH + 9)]
    await bring(chats)
    entry = "## 2024-03-05T10-00-00 · coach\nThe person once kissed a narwhal, in 2020.\n"
    rada.write("state/stream/2024-03.md", entry)
    rada.write("state/stream/2024-04.md", "## 2024-04-01T10-00-00 · coach\nSo on.\n\n" * 400)

    def copies():
        read_set = parts.prompts.of(parts.personas.get("coach")).fresh_read_set()
        return "narwhal" in read_set[-1].text, "narwhal" in use("recall", query="narwhal")

    await_vectors(parts)
    assert copies() == (True, True)
    sql = "SELECT vector FROM vectors JOIN passages USING (place) WHERE text LIKE '%narwhal%'"
    vectors = [vector for (vector,) in parts.recall.index.db.execute(sql)]
    assert len(vectors) == 2 * has_vectors
    assert (await rada.run("forget", what, "--yes")).code == 0
    await bring(chats)
    assert copies() == (False, False)
    for path in rada.home.rglob("*"):
        if path.is_file() and ".git" not in path.parts:
            assert not any(trace in path.read_bytes() for trace in (b"narwhal", *vectors)), path


def test_a_heading_keeps_its_words_and_a_deeper_one_its_day():
    text = "## 2025-03-14 · Rome\n#trip\n### 2026-01-01 goals\nSave."
    ((at, persona, body),) = documents.entries(Path("a.md"), text)[0]
    assert (at.day, persona, body) == (14, "", "Rome\n#trip\n### 2026-01-01 goals\nSave.")
    assert not documents.kind_of("Roadmap.md", "## 2025-06-01\nShip it", is_alone=False)


def test_a_profiles_headings_and_tables_stay_with_their_facts():
    text = "---\nborn: 1990\ntags: me\n---\n## My son\n- Age: 7\n"
    text += "## Debts\n| To | EUR |\n|-|-|\n| Bank | 9 |"
    found = [(line.topic, line.text) for line in documents.profile_lines(text)]
    assert found == [("born", "1990"), ("My son, Age", "7"), ("Debts, Bank", "EUR 9")]


@pytest.mark.slow
async def test_what_is_erased_or_kept_apart_stays_so(bring, rada, use):
    rada.configure(memory={"share_my_words": True})
    await bring([chatgpt("narwhals", "I hide some money")], "--name", "finance")
    await bring("## 2024-03-11\nI saw narwhals. Then slept.", name="diary.md")
    await bring("- Health: secret", name="profile.md")
    await rada.run("forget", "narwhals", "--yes")
    await bring("## 2024-03-11\nI saw narwhals. Then slept. Woke up.", name="diary.md")
    assert "narwhal" not in rada.stream and [rada.stream.count(w) for w in ("slept", "Woke")] == [
        1,
        1,
    ]
    opened = "".join(use("recall", query=log.stem) for log in rada.logs)
    assert not re.search("money|secret", opened + use("recall", query="money secret"))
