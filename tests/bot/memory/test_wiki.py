"""The person's own notes, searched where they lie."""

import unicodedata

import pytest

from tests.fakes.model import call
from tests.harness import FILE_TOOLS

KNEE = """---
aliases: [Koleno, "Left leg"]
---
# Knee
Torn in 2019.

## Exercises
Wall sits, daily. ^sits

```
# no heading
```
### Rest
On Sundays.

## Doctors
Dr Malá. See [[Clinics|the list]].
"""


@pytest.fixture
def vault(rada):
    def write(name, text):
        (path := rada.user / "Notes" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    rada.env["HOME"] = str(rada.user)
    rada.configure(wiki=[str(rada.user / "Notes")])
    write("Health/Knee.md", KNEE)
    return write


def test_a_hit_names_its_note_and_heading_and_that_link_opens(vault, use):
    found = use("recall", query="wall sit")
    assert "(the person's note [[Health/Knee#Exercises]]) ## Exercises\nWall sits" in found
    assert "Dr Malá" in use("recall", query="koleno doctors")
    opened = use("recall", query="[[Health/Knee#Exercises]]")
    assert "Notes/Health/Knee.md" in opened and "Sundays" in opened and "Malá" not in opened


@pytest.mark.parametrize(
    ("link", "holds", "lacks"),
    [
        *((name, "Torn", "An older") for name in ("Knee", "knee.md", "Koleno", "left leg|my leg")),
        ("Knee#Exercises#Rest|shown", "Sundays", "Wall"),
        ("Koleno#doctors", "Malá", "Torn"),
        ("Knee#^sits", "Wall sits", "Sundays"),
        ("Knee#Gone", "no part Gone", "An older"),
        ("C# basics#Types", "Structs", "Intro"),
        ("Soul", "Its own", "An older"),
        ("Old/Deep/Knee", "An older one", "Torn"),
        ("Účty", "Žluťoučký kůň", "An older"),
    ],
)
def test_links(vault, use, link, holds, lacks):
    vault("Old/Deep/Knee.md", "An older one")
    vault("C# basics.md", "Intro\n# Types\nStructs")
    vault("Soul.md", "Its own")
    vault("../.rada/workspaces/coach/SOUL.md", "An older one")
    vault(unicodedata.normalize("NFD", "Účty.md"), "Žluťoučký kůň\r\n".encode("utf-16"))
    assert holds in (found := use("recall", query=f"[[{link}]]")) and lacks not in found


def test_edits_are_followed_and_what_is_not_a_note_is_left_out(vault, use, rada):
    for name in (".obsidian/a.md", ".trash/a.md", "Health/.git/a.md", "Closed/a.md", "Asks/a.md"):
        vault(name, "narwhal HIDDEN")
    page = rada.write("state/pages/finance.md", "- narwhal HIDDEN")
    (rada.user / "Notes/link.md").symlink_to(page)
    (rada.user / "Notes/all").symlink_to(page.parent)
    notes = rada.user / "Notes"
    rada.bound("coach", f"never: [{notes}/Closed]", f"confirm: {{paths: [{notes}/Asks]}}")
    for query in ("narwhal", "[[a]]", "[[link]]", "[[finance]]", "[[.trash/a]]"):
        assert "HIDDEN" not in use("recall", query=query)
    vault("Health/Knee.md", "A narwhal bit it").rename(notes / "Bite.md")
    assert use("recall", query="narwhal") == "(the person's note [[Bite]]) A narwhal bit it"
    assert use("recall", query="wall sits").startswith("Nothing")
    rada.configure(wiki=[])
    assert use("recall", query="narwhal").startswith("Nothing")


def test_a_vault_around_the_home_opens_nothing_of_it(vault, use, rada):
    rada.configure(wiki=[str(rada.user)])
    rada.write("workspaces/finance/memory/a.md", "Torn HIDDEN")
    assert "HIDDEN" not in (found := use("recall", query="torn")) and "2019" in found


def test_a_daily_note_has_its_date_and_a_persona_apart_has_no_notes(vault, use, rada):
    vault("Daily/2026-03-05.md", "Saw a heron")
    assert use("recall", since="2026-03-05", until="2026-03-05").endswith("Saw a heron")
    rada.write("workspaces/coach/AGENTS.md", "---\nshared_memory: false\n---\nAlone.")
    assert "heron" not in use("recall", query="heron") + use("recall", query="[[2026-03-05]]")
    assert "Refused" in use("read_file", path=str(rada.user / "Notes/Health/Knee.md"))


@pytest.mark.parametrize("is_listed", [False, True])
@pytest.mark.parametrize("tool", ["edit_file", "write_file"])
async def test_a_write_is_a_proposal_with_a_diff(vault, rada, attempt, phone, tool, is_listed):
    note = rada.user / "Notes/Health/Knee.md"
    rada.bound("coach", FILE_TOOLS, *[f"write: [{rada.user}/Notes]"] * is_listed)
    change = (
        {"old": "2019", "new": "2020"}
        if tool == "edit_file"
        else {"content": KNEE.replace("2019", "2020")}
    )
    _, (card,) = await attempt(call(tool, path=str(note), **change))
    assert "“Torn in 2020.”\n\nTaken out:\n“Torn in 2019.”" in card.body and "Malá" not in card.body
    assert "-Torn in 2019.\n+Torn in 2020." in (await phone.tap(card, "Details")).body
    assert note.read_text() == KNEE
    phone.press(card, "Approve")
    await phone.unread()
    assert "2020" in note.read_text()
    told, _ = await attempt(
        call("write_file", path=f"{note.parents[1]}/.obsidian/x.js", content="x")
    )
    assert ("Refused" in told) is not is_listed and not (note.parents[1] / ".obsidian").exists()


async def test_doctor_names_a_missing_vault_and_a_note_that_cannot_be_read(vault, parts, rada):
    vault("Huge.md", "word " * 900_000)
    parts.recall.catch_up(patience=60)
    rada.configure(wiki=[str(rada.user / "Notes"), "~/Nots"])
    doctor = await rada.run("doctor")
    assert (
        doctor.code == 1 and "Nots is no folder" in doctor.out and "Huge.md: is over" in doctor.out
    )
