"""Import knows what it is given, and keeps every line of it."""

from contextlib import nullcontext
from pathlib import Path

import pytest

from bot.features.past import shell_import, strangers
from bot.features.porting import advisor_page, identity, import_command
from tests.bot.documents.made import pdf
from workspaces.text import FileError

CHAT = "5/3/27, 10:02 PM - Jan: You are late\nagain\n5/3/27, 10:04 PM - Eva: Sorry\n"


@pytest.mark.parametrize(
    ("name", "content", "what"),
    [
        ("chat.txt", CHAT, "WhatsApp"),
        (
            "coach.md",
            "\u200e[03.05.27, 10:02:11] Jan: Hi\n[03.05.27, 10:02:40] Eva: Hi\n",
            "WhatsApp",
        ),
        ("a.txt", "2027-05-03 10:02:11 started\n2027-05-03 10:02:12 stopped\n", "a log"),
        ("a.txt", "Day;Shop;N\n3.5.2027;Baker;7,40\n", "a table"),
        ("a.sta", ":20:A\n:25:1\n:60F:C270501CZK1,\n", "bank statement"),
        ("a.ics", "BEGIN:VCALENDAR\nEND:VCALENDAR\n", "a calendar"),
        ("a.txt", "From: a@example.org\nSubject: Hi\n\nYou are invited.", "a mail"),
        ("a.txt", '{"role": "advisor"}', "data or code"),
        ("a.pdf", pdf("You are a coach"), "a document"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_a_file_that_is_no_page_is_refused_as_what_it_is(tmp_path, name, content, what):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    with pytest.raises(FileError, match=what):
        strangers.refuse(tmp_path / name)


@pytest.mark.parametrize(
    ("text", "is_advisor"),
    [
        ("You are a patient chess teacher.", True),
        ("# Šachy\n## Role\nUčí koncovky.", True),
        ("# Doradca podatkowy\nLiczy ostrożnie.", True),
        ("# Шахматы\n**Роль:** учит эндшпилю.\n**Tone:** calm", True),
        ("I want you to act as a travel guide.", True),
        ("Answer briefly, and ask about my budget first.", True),
        ("# Money\n## Goal\nSave.\n## Context\nTwo kids.\n## Task\nYou are a planner.", True),
        ("Chovej se jako zkušený právník.", True),
        ("Tvým úkolem je hlídat můj rozpočet.", True),
        ("Twoim zadaniem jest pilnować budżetu.", True),
        ("Wciel się w rolę prawnika.", True),
        ("Dear Eva,\nyou are a treasure.", False),
        ("# Notes from my therapist\nSleep more.", False),
        ("# Job offer\nRole: welder", False),
        ("You are invited to our wedding.", False),
        ("# Plum cake\n## Method\nBake for an hour.", False),
        ("milk\neggs\nrolls", False),
        ("Dear Eva,\nthe rent is due on Friday.", False),
    ],
)
def test_only_a_page_about_an_advisor_is_one(text, is_advisor):
    assert advisor_page.describes_an_advisor(Path("page.md"), text) is is_advisor


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("journal.md", "- 2025-03-14: váha 82,5\n- 2025-03-15: váha 82,1\n"),
        ("2025-03-14.md", "2025-03-14 08:00 woke up\nRan.\n"),
        ("profile.md", "Váha: 82,5\nVýška: 1,82\n"),
    ],
)
def test_a_journal_or_a_profile_with_figures_is_no_table_and_no_log(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert shell_import.sources_at(tmp_path / name, None)
    strangers.refuse(tmp_path / name)


@pytest.mark.parametrize("answer", ["y", "n"])
def test_a_terminal_asks_about_a_page_that_names_no_advisor(tmp_path, monkeypatch, answer):
    (page := tmp_path / "chess.md").write_text("Endgames first.")
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    monkeypatch.setattr("builtins.input", lambda _: answer)
    with nullcontext() if answer == "y" else pytest.raises(FileError, match="--as persona"):
        import_command._require_advisor(page)


async def test_no_advisor_is_made_of_a_chat_nor_of_a_note_unless_it_is_said_to_be_one(rada):
    chat = str(rada.write("../chat.txt", CHAT))
    note = str(rada.write("../chess.md", "# {{name}}\nEndgames first."))
    for arguments, words in (
        ([chat], "WhatsApp"),
        ([chat, "--as", "persona"], "WhatsApp"),
        ([note], "--as persona"),
    ):
        done = await rada.run("import", *arguments)
        assert done.code == 2 and words in done.err
    assert not list(rada.home.glob("workspaces/ch*"))
    assert (await rada.run("import", note, "--as", "persona")).code == 0
    assert "title" not in rada.read("workspaces/chess/AGENTS.md")


def test_no_line_of_an_identity_is_dropped_but_a_label_with_no_value():
    kept = [
        "# Who Tuck is",
        "- **Name:** Tuck",
        "- **Never hurries**",
        "- likes rain",
        "- **Habits:**",
        "  - hums",
        "",
        "_(said with a smile)_",
        "- **Name:** Somebody else",
    ]
    keys, rest = identity.labelled("\n".join([*kept, "- **Avatar:**", "- **Vibe:** _(how?)_"]))
    assert (keys, rest.split("\n")) == ({"title": "Tuck"}, kept)


@pytest.mark.parametrize(
    "value",
    [
        *("_(choose one)_", "(choose one)", "[Name]", "<your name>", "{{agent_name}}", "TBD"),
        *("…", "\n  _(choose one,\n  any one)_", "_something that you like_", "Your name here"),
    ],
)
def test_a_placeholder_is_no_title_and_no_emoji(value):
    assert identity.labelled(f"- **Name:** {value}\n- **Emoji:** {value}\n")[0] == {}


def test_a_name_is_taken_without_its_markup_and_its_hint():
    keys, _ = identity.labelled("Name: *Tuck* _(choose one)_\n**Emoji**: 🐢")
    assert keys == {"title": "Tuck", "emoji": "🐢"}


async def test_a_journals_words_above_its_first_date_are_kept(rada):
    journal = rada.write("../diary.md", "Begun after the move.\n## 2025-03-14\nRan.")
    assert "is kept under 2025-03-14" in (await rada.run("import", str(journal))).out
    assert "Begun after the move." in rada.stream and "Ran." in rada.stream
