"""Personas from other programs, and out to them."""

import json
import re

import pytest
import yaml

from tests.e2e.foreign_folders import LAYOUTS, contents, lay_out
from tests.fakes.model import call
from tests.fakes.server import until
from tests.harness import Rada, needs
from workspaces.boundaries import ALWAYS_GRANTED

NAMES = {"polish": "księgowa", "page": "Včelař"}


@pytest.mark.parametrize("layout", LAYOUTS)
async def test_each_layout_imports_whole_passes_the_check_and_answers(
    rada, tmp_path, model, layout
):
    source, name = lay_out(tmp_path, layout), NAMES.get(layout, layout)
    before, home = contents(tmp_path / layout), contents(rada.home)
    preview = await rada.run("import", str(source), "--dry-run")
    assert contents(rada.home) == home
    done = await rada.run("import", str(source))
    assert done.code == 0 and done.out.startswith(
        preview.out.removesuffix("Nothing was written.\n")
    )
    assert contents(tmp_path / layout) == before

    imported = contents(rada.home / "workspaces")
    kept = b"\n".join(data for path, data in imported.items() if "/originals/" not in path).decode()
    assert "hunter2" not in kept and not any("passwd" in path for path in imported)
    for path, text in LAYOUTS[layout].items():
        if not re.search(rf"{re.escape(path.split('/')[0])}\S*( is not taken|, since)", done.out):
            assert [line for line in text.splitlines() if line.strip() not in kept + done.out] == []

    assert (await rada.run("check")).out == "No findings.\n"
    assert "Fine." in (await rada.run("chat", "-p", name, "-m", "Hello")).out
    own_files = {"read_file", "list_files", "write_file", "edit_file", "query_table"}
    ordinary = {"change_reminder", "fetch", "send_file", "track", "set_goal", "update_list"}
    ordinary |= {"send_pdf", "show_open", "offer_time_zone", "use_tool"}
    request = model.asked()[0]
    offered = {*request.tools, *re.findall(r"\\n(\w+)\(", json.dumps(request.body["tools"]))}
    assert offered - {*ALWAYS_GRANTED, *ordinary} == (own_files if layout == "project" else set())


async def test_an_openclaw_workspace_keeps_its_name_notes_and_reviewed_skills(
    rada, tmp_path, phone, model
):
    source = lay_out(tmp_path, "openclaw", lambda text: text.replace("\n", "\r\n").encode("utf-16"))
    report = (await rada.run("import", str(source), "--name", "bikes")).out
    assert "every: 2h" in report and "never run" in report
    again = await rada.run("import", str(source), "--name", "Bikes")
    assert (again.code, "nothing is overwritten" in again.err) == (2, True)
    await rada.start()
    model.script(call("recall", query="tandem"))
    phone.send("/bikes It has a wobble")
    _, skill, offer, answer = await phone.unread()
    assert answer.speaker == "🚲 Spoke" and "Take tensions" not in model.asked()[0].everything
    assert "Imported from an OpenClaw workspace, openclaw/MEMORY.md" in model.asked()[0].system
    assert "Waxed the chain" in model.asked()[1].last and model.asked("heartbeat") == []
    assert "It is from openclaw/USER.md" in offer.body and not rada.read("state/profile.md")
    assert "1. Height: 181 cm\n2. Rides to work." in offer.body

    for card in (skill, offer):
        phone.press(card, "Approve")
    await phone.ask("Still a wobble")
    assert (
        f"Take tensions from {rada.home}/workspaces/bikes/skills/true_wheel/table.csv"
        in model.asked()[-1].last
    )
    await phone.ask("/coach Hello")
    assert "**Height**: 181 cm. Imported from openclaw/USER.md" in model.asked()[-1].system
    assert (await rada.run("check")).code == 0


async def test_a_projects_paths_still_lead_somewhere(rada, tmp_path, phone, model):
    await rada.run("import", str(lay_out(tmp_path, "project")))
    rada.bound("project", "tools: [read_file, write_file]")
    await rada.start()
    model.script(
        call("read_file", path=".agents/memory/MEMORY.md"),
        call("write_file", path="state/last.json", content="{}"),
    )
    phone.send("/project Go")
    await phone.unread()
    assert "[[sowing]]" in model.asked()[1].last and model.asked()[2].last.startswith("Saved")
    assert "Spring order – waiting for the catalogue" in (await phone.ask("/tasks")).body


async def test_prose_boundaries_are_strictest_and_a_proposed_schedule_can_be_confirmed(
    rada, tmp_path, model
):
    await rada.run("import", str(lay_out(tmp_path, "polish")))
    await rada.run("skills", "approve", "vat")
    model.script(call("fetch", url="http://127.0.0.1:9/"))
    result = await rada.run("chat", "-p", "ksiegowa", "-m", "Mam pięć faktur")
    assert "You have not let me" in result.out
    assert "Nigdy nie płacisz" in model.asked()[0].system and "stawkę" in model.asked()[0].last
    assert json.loads((await rada.run("schedule", "--json")).out) == []
    path = "workspaces/księgowa/HEARTBEAT.md"
    rada.write(path, re.sub("(?m)^# ", "", rada.read(path)))
    firings = json.loads((await rada.run("schedule", "--json", "--from", "2027-01-04")).out)
    assert firings[0]["at"] == "2027-01-08T09:30:00+01:00"


@needs("council")
async def test_what_cannot_be_imported_is_refused_with_nothing_written(rada, tmp_path):
    for number in range(5001):
        (tmp_path / f"big/{number // 100}").mkdir(parents=True, exist_ok=True)
        (tmp_path / f"big/{number // 100}/{number}").touch()
    (tmp_path / "big/AGENTS.md").write_text("Big.")
    page, home = str(lay_out(tmp_path, "page")), contents(rada.home)
    for arguments, words in (
        ([str(tmp_path / "big")], "over 5,000 files"),
        ([str(tmp_path / "big/1")], "has no AGENTS.md"),
        ([page, "--name", "../coach"], "cannot name a persona"),
        ([page, "--name", "council"], "is taken"),
    ):
        result = await rada.run("import", *arguments)
        assert (result.code, words in result.err) == (2, True)
    assert contents(rada.home) == home


@pytest.fixture
def elsewhere(tmp_path, telegram, model):
    (tmp_path / "elsewhere").mkdir()
    return Rada(tmp_path / "elsewhere", telegram, model).furnish()


async def test_an_export_is_valid_impersonal_and_comes_back_the_same(rada, elsewhere, tmp_path):
    await rada.run("import", str(lay_out(tmp_path, "openclaw")))
    rada.bound("openclaw", "tools: [fetch]", "network: [example.org]")
    rada.write("state/pages/openclaw.md", "- **Knee**: private-fact\n")
    rada.write("workspaces/openclaw/artifacts/received/scan.txt", "private-fact")
    rada.write("workspaces/openclaw/knowledge/api.md", "The key is private-fact-key.")
    rada.write(".env", "SHOP_KEY=private-fact-key\n")
    out = tmp_path / "out"
    assert "taken out of knowledge/api.md" in (await rada.run("export", "openclaw", str(out))).out
    assert not re.search(b"private-fact|181 cm", b"".join(contents(out).values()))
    assert (
        "@AGENTS.md" in (out / "CLAUDE.md").read_text()
        and "SOUL.md" in (out / "AGENTS.md").read_text()
    )
    for top in (".agents", ".claude"):
        keys = yaml.safe_load(
            (out / top / "skills/true-wheel/SKILL.md").read_text().split("---")[1]
        )
        assert keys == {
            "name": "true-wheel",
            "description": "Use when: a wheel wobbles",
            "allowed-tools": "Bash",
            "metadata": {"triggers": "wobble"},
        }
    assert (await rada.run("export", "openclaw", str(out))).code == 2

    assert "network: [example.org]" in (await elsewhere.run("import", str(out))).out
    here, there = (contents(home.home / "workspaces/openclaw") for home in (rada, elsewhere))
    assert {path for path in {*here, *there} if here.get(path) != there.get(path)} == {
        *("USER.md", "knowledge/USER.md", "artifacts/received/scan.txt", "knowledge/api.md"),
        "skills/true_wheel/.origin.yaml",
    }


async def test_state_comes_along_when_asked_for_and_edits_made_elsewhere_stay(
    rada, elsewhere, tmp_path, phone, model
):
    rada.write("workspaces/coach/skills/Week plan/SKILL.md", "Plan the week.")
    model.script(call("remember", topic="Goal", text="A marathon", quote="a marathon"))
    model.otherwise["closing"] = "Aims at a marathon."
    await rada.start()
    phone.send("I want to run a marathon")
    phone.send("/new")
    await until(lambda: rada.stream)
    out = tmp_path / "out"
    await rada.run("export", "coach", str(out), "--with-state")
    for path in (out / "AGENTS.md", out / ".agents/skills/week-plan/SKILL.md"):
        path.write_text(path.read_text() + "\nAdded elsewhere.\n")
    await elsewhere.run("import", str(out), "--name", "trainer")
    assert elsewhere.read("state/pages/trainer.md") == rada.read("state/pages/coach.md")
    assert elsewhere.stream == rada.stream.replace("coach", "trainer")
    assert elsewhere.logs[0].read_text() == rada.logs[0].read_text().replace("· coach", "· trainer")
    assert elsewhere.read("workspaces/trainer/**/*.md").count("Added elsewhere.") == 2
    assert (await elsewhere.run("check")).code == 0


async def test_a_copied_skill_is_listed_approved_and_updated_with_a_diff(rada, tmp_path, model):
    source = tmp_path / "Stretching/SKILL.md"
    source.parent.mkdir()
    source.write_text("---\nname: stretch\ntriggers: [stiff]\n---\nHold for 20 seconds.\n")

    async def loaded():
        return (await rada.run("prompt", "coach", "I am stiff", "--full")).out

    await rada.run("skills", "add", str(source.parent), "-p", "coach")
    assert re.fullmatch(
        rf"coach/stretch +WAITING +from {source.parent}\n", (await rada.run("skills")).out
    )
    assert "Hold for" not in await loaded()
    await rada.run("skills", "approve", "stretch")
    source.write_text(source.read_text().replace("20", "45"))
    assert (
        "-Hold for 20 seconds.\n+Hold for 45" in (await rada.run("skills", "update", "stretch")).out
    )
    assert "Hold for 20" in await loaded()
    await rada.run("skills", "update", "coach/stretch", "--yes")
    assert "Hold for 45" in await loaded()


async def test_a_new_agent_works_at_once_within_the_folders_it_was_given(rada, model):
    flags = ("--kind", "agent", "--title", "No: 1", "--write", "~/Photos", "--tools", "chart")
    assert (await rada.run("new", "album", "--role", "You sort photos.", *flags)).code == 0
    assert (await rada.run("chat", "-p", "album", "-m", "Hello")).out.startswith("No: 1:")
    (request,) = model.asked()
    assert (
        request.system.startswith("You sort photos.")
        and f"write: {rada.user}/Photos" in request.system
    )
    assert "handoff" in request.tools and "chart(title" in request.everything
    assert [(await rada.run("new", *words)).code for words in (["album"], [], ["garden"])] == [
        2,
        2,
        0,
    ]


async def test_a_folder_named_council_is_told_to_take_another_name(rada):
    rada.write("workspaces/council/AGENTS.md", "You sit on the parish council.")
    for words in (["check"], ["chat", "-p", "council", "-m", "Hello"]):
        result = await rada.run(*words)
        assert result.code and "Rename the folder" in result.out + result.err
