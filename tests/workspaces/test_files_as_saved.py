import subprocess
import sys
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from workspaces.boundaries import Level, load_boundaries
from workspaces.fields import Fields
from workspaces.persona import STARTERS, command_for, load_persona, persona_folders
from workspaces.schedule import load_heartbeat
from workspaces.text import MAX_FILE_BYTES, FileError, read_text

AGENTS = (
    "---\ntitle: Účetní\nshared_memory: no\nmodel:\n  name: big:8b\n---\nPiš stručně a věcně.\n"
)


@pytest.mark.parametrize(
    "saved",
    [
        AGENTS.encode(),
        *(AGENTS.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1250")),
        AGENTS.replace("\n", "\r\n").encode(),
        AGENTS.replace("\n", "\r").encode(),
        AGENTS.replace("\n", "  \n").encode(),
        ("\n\n" + AGENTS).encode(),
        AGENTS.replace("  name", "\tname").encode(),
        AGENTS.replace(": ", ":\xa0").encode(),
        AGENTS.replace(": ", ":").encode(),
        AGENTS.replace("title", "Title").replace("shared_memory: no", "Shared-Memory: NO").encode(),
        AGENTS.replace("Účetní", "„Účetní“").encode(),
        AGENTS.replace("---", "—").encode(),
    ],
)
def test_a_persona_reads_the_same_however_it_was_saved(tmp_path, saved):
    (tmp_path / "AGENTS.md").write_bytes(saved)
    persona = load_persona(tmp_path)
    assert (persona.title, persona.instructions) == ("Účetní", "Piš stručně a věcně.")
    assert (persona.shared_memory, persona.model.text("name")) == (False, "big:8b")


@pytest.mark.parametrize(
    ("text", "page"),
    [
        ("Zażółć gęślą", "cp1250"),
        ("Crème brûlée", "cp1252"),
        ("Привет, как дела? Аренда", "cp1251"),
        ("A log with \x1b[0m in it, č", "utf-8"),
    ],
)
def test_a_windows_code_page_is_told_by_its_letters(tmp_path, text, page):
    (tmp_path / "a").write_bytes(text.encode(page))
    assert read_text(tmp_path / "a") == text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "is not a text file"),
        (b"x" * (MAX_FILE_BYTES + 1), "is over 4 MB"),
        (b"---\ntools: []\n", "line 1: the front matter never ends"),
        (b"never: [~/a]\n", "line 1: never: is not read here"),
        (b"# Rules\n---\nnever: [~/a]\n---\n", "line 3: never: is not read here"),
        (b"---\nread: [a]\nnever: [b\n---\n", "line 3: this is not valid YAML"),
        (b"---\nread: [a]\nwrite: [b]\n  never: [c]\n---\n", "line 4: this is not valid YAML"),
        (b"---\nnever: [a]\nNever: [b]\n---\n", "line 3: never: is given twice"),
        (b"---\nnever: [~/a/*.pdf]\n---\n", "is not a plain path"),
        (b"---\nconfirm_above: writes\n---\n", "Did you mean write?"),
        (b"---\nconfirm:\n  files_over: ten\n---\n", "line 3: confirm.files_over:"),
        (b"---\nread: " + b"[" * 5000 + b"\n---\n", "nested too deeply"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mistake_names_the_file_the_place_and_the_fix(tmp_path, content, message):
    path = tmp_path / "BOUNDARIES.md"
    path.write_bytes(content)
    with pytest.raises(FileError) as caught:
        load_boundaries(path)
    assert str(path) in str(caught.value) and message in str(caught.value)


def test_boundaries_take_lists_as_people_type_them(tmp_path):
    (tmp_path / "B.md").write_text(
        "---\ntools: read_file, Write_File\nread: ~\nnever: ~/a, /b/c, d\n"
        "network: [*.example.org]\nconfirm_above: READ\n"
        "confirm: {files_over: 1 000}\n---\nBe careful."
    )
    rules = load_boundaries(tmp_path / "B.md")
    assert (rules.tools, rules.read) == (("read_file", "write_file"), (Path.home(),))
    assert rules.never == (Path.home() / "a", Path("/b/c, d"))
    assert (rules.confirm_above, rules.confirm.files_over) == (Level.READ, 1000)
    assert rules.describe().endswith("Be careful.")


@pytest.mark.parametrize(
    ("hours", "moment", "is_due"),
    [
        ("08:00-22:00", "08:00", True),
        ("08:00-22:00", "22:00", False),
        ("8–22", "21:59", True),
        ("22:00-06:00", "03:00", True),
        ("22:00-06:00", "12:00", False),
        ("20:00 - 24:00", "23:59", True),
    ],
)
def test_a_heartbeat_keeps_to_its_hours_and_its_interval(tmp_path, hours, moment, is_due):
    (tmp_path / "H.md").write_text(f"---\nevery: 1h 30 min\nhours: {hours}\n---\n- [ ] Water")
    heartbeat, now = (
        load_heartbeat(tmp_path / "H.md"),
        datetime.fromisoformat(f"2027-01-05T{moment}Z"),
    )
    assert heartbeat.is_due(now, None) is is_due
    assert heartbeat.is_due(now, now - timedelta(minutes=90)) is is_due
    assert not heartbeat.is_due(now, now - timedelta(minutes=89))


YAML_PIECES = st.sampled_from(
    [*"[]{}:,-#&*!|>'\"%@?\t\n ", "a", "a: ", "\n  b: ", "1", "9:00-", "~"]
)


@settings(max_examples=500)
@given(st.lists(YAML_PIECES | st.text(max_size=2), max_size=15).map("".join))
def test_any_yaml_gives_a_value_or_a_located_error(text):
    for read in (
        *(Fields.text, Fields.texts, Fields.duration, Fields.hours, Fields.section),
        lambda fields, key: (fields.number(key), fields.paths(key)),
    ):
        try:
            read(Fields.parse(f"a: {text}", Path("f.yaml")), "a")
        except FileError as error:
            assert str(error).startswith("f.yaml, line ")


@given(st.text(min_size=1))
def test_any_folder_name_has_a_command_that_telegram_takes(name):
    command = command_for(name)
    assert 1 <= len(command) <= 32 and set(command) <= set("abcdefghijklmnopqrstuvwxyz0123456789_")


ADVISORS = ["business", "coach", "finance", "health", "meditation", "social"]


@pytest.mark.parametrize("name", ADVISORS)
def test_a_starter_knows_its_colleagues_and_costs_nothing_when_idle(name):
    persona = load_persona(persona_folders(STARTERS)[name])
    assert persona.problems == () and persona.soul
    assert "## The other advisors" in persona.instructions
    heartbeat = load_heartbeat(persona.folder / "HEARTBEAT.md")
    assert heartbeat.checklist and heartbeat.upcoming


def test_a_file_in_utf8_does_not_load_the_library_that_guesses(tmp_path):
    (tmp_path / "a").write_text("Žluťoučký kůň")
    script = (
        "import pathlib, sys; from workspaces.text import read_text;"
        "read_text(pathlib.Path(sys.argv[1])); sys.exit('chardet' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script, tmp_path / "a"]).returncode == 0
