import sys
from pathlib import Path

import pytest

from tests.fakes.model import call, together
from tests.fakes.server import until

RENAMES = [
    {"do": "move", "path": f"artifacts/scan{n}.pdf", "to": f"artifacts/{n}-bill.pdf"}
    for n in range(60)
]


@pytest.fixture
def folder(rada):
    for step in RENAMES:
        rada.write(f"workspaces/coach/{step['path']}", step["path"])
    return rada.home / "workspaces/coach/artifacts"


def contents(folder):
    return {str(p.relative_to(folder)): p.read_text() for p in folder.rglob("*") if p.is_file()}


@pytest.mark.parametrize("form", ["a plan", "sixty calls"])
async def test_sixty_renames_take_one_tap_and_one_undo(folder, attempt, phone, model, form):
    before, singles = (
        contents(folder),
        (call("move_files", paths=[s["path"]], to=s["to"]) for s in RENAMES),
    )
    _, (listed, card) = await attempt(
        call("plan_files", steps=RENAMES) if form == "a plan" else together(*singles)
    )
    assert card.body.startswith("May I rename 60 files?") and "0-bill.pdf" in card.body
    assert listed.document[1].decode().count("→") == 60 and contents(folder) == before
    (folder / "scan7.pdf").write_text("Signed since")
    phone.press(card, "Approve")
    assert [message.body for message in await phone.unread()] == ["Fine."]
    assert (
        len(list(folder.glob("*-bill.pdf"))) == 59
        and "scan7.pdf in artifacts: it has changed" in card.body
    )
    assert "artifacts/scan7.pdf (changed)" in model.asked()[-1].history
    phone.press(card, "Undo")
    await phone.unread()
    assert contents(folder) == before | {"scan7.pdf": "Signed since"}


async def test_writes_and_deletions_are_undone_too_but_for_a_later_edit(rada, attempt, phone):
    for name in ("old/a", "old/b", "index", "notes"):
        folder = rada.write(f"workspaces/coach/artifacts/{name}.md", name).parent
    steps = [
        {"do": "move", "path": "artifacts/old/a.md", "to": "artifacts/new/"},
        {"do": "delete", "path": "artifacts/old"},
        {"do": "edit", "path": "artifacts/index.md", "old": "index", "new": "moved"},
        {"do": "write", "path": "artifacts/notes.md", "content": "new"},
        {"do": "write", "path": "artifacts/log.md", "content": "log"},
    ]
    before, (_, (card,)) = contents(folder), await attempt(call("plan_files", steps=steps))
    phone.press(card, "Approve")
    await phone.unread()
    assert contents(folder) == {
        "new/a.md": "old/a",
        "index.md": "moved",
        "notes.md": "new",
        "log.md": "log",
    }
    (folder / "notes.md").write_text("my own words")
    phone.press(card, "Undo")
    await phone.unread()
    assert contents(folder) == before | {"notes.md": "my own words"} and "• notes.md" in card.body


def test_a_plan_keeps_to_the_boundaries_and_never_overwrites(folder, use, rada):
    rada.bound("coach", "tools: [move_files]")
    before = contents(folder)
    for step, words in (
        ({"do": "delete", "path": "artifacts/scan1.pdf"}, "delete_files is not in `tools`"),
        (RENAMES[1] | {"to": "AGENTS.md"}, "Step 2: AGENTS.md is part of who you are"),
        (RENAMES[1] | {"to": RENAMES[0]["to"]}, "is taken"),
        (RENAMES[0], "there is no"),
    ):
        assert words in use("plan_files", steps=[RENAMES[0], step])
    assert contents(folder) == before


@pytest.mark.slow
async def test_a_plan_that_is_killed_again_and_again_ends_the_same(folder, rada, phone, model):
    await rada.start()
    model.script(call("plan_files", steps=RENAMES), "All named.")
    await phone.ask("Name them")
    card = await phone.next()
    await until(lambda: not rada.query("SELECT 1 FROM outbox"))
    await rada.kill()
    plain, counts = rada.command, []
    rada.command = [sys.executable, str(Path(__file__).parents[3] / "e2e/crashing.py")]
    phone.press(card, "Approve")
    for point in ("50", "51", "52"):
        rada.env["CRASH_AT"] = point
        await rada.start()
        await rada.process.wait()
        counts.append(len(list(folder.glob("*-bill.pdf"))))
    assert 0 < counts[0] < counts[1] < counts[2] < 60
    rada.command = plain
    await rada.start()
    assert (await phone.next()).body == "All named." and "All 60 steps" in model.asked()[-1].last
    assert contents(folder) == {Path(step["to"]).name: step["path"] for step in RENAMES}
    phone.press(card, "Undo")
    await until(lambda: "Undone." in card.body)
    assert len(list(folder.glob("scan*"))) == 60


async def test_a_closed_folder_takes_a_tap_to_open_and_one_for_the_plan(
    rada, attempt, phone, model, monkeypatch
):
    monkeypatch.setenv("HOME", str(rada.user))
    rada.bound("coach", "tools: [plan_files, list_files, move_files]")
    (scans := rada.user / "Scans").mkdir()
    (scans / "1.txt").write_text("A bill")
    steps = [{"do": "move", "path": "~/Scans/1.txt", "to": "~/Scans/Bills/2027/gas.txt"}]
    told, (answer,) = await attempt(call("list_files", path="~/Scans"))
    assert "with a button" in told and "BOUNDARIES" not in answer.body
    model.script(call("plan_files", steps=steps))
    phone.press(answer, "reading and changing")
    _, card = await phone.unread()
    assert card.body.startswith("May I move 1 file?") and (scans / "1.txt").exists()
    await phone.tap(card, "Approve")
    assert contents(scans) == {"Bills/2027/gas.txt": "A bill"}
    phone.press(card, "Undo")
    await phone.ask("Thanks")
    assert [path.name for path in scans.iterdir()] == ["1.txt"]
    assert "took this back: move 1 file" in model.asked()[-1].history


async def test_the_journal_waits_for_a_cards_outcome(folder, app, attempt, phone, model):
    _, (_, card) = await attempt(call("plan_files", steps=RENAMES))
    await phone.ask("/finance Hello")
    await app.upkeep.tidy()
    assert model.asked("closing") == []
    await phone.tap(card, "Approve")
    await app.until_answered()
    await app.upkeep.tidy()
    assert "All 60 steps are done" in model.asked("closing")[0].history
