"""The archivist, the researcher and the steward, as shipped."""

import pytest

from tests.fakes.model import call
from tests.fakes.server import until


@pytest.fixture
async def starters(rada):
    await rada.run("init", "--yes")
    await rada.start()
    return rada


async def test_the_starters_are_sound_and_the_archivist_has_no_network(
    starters, phone, model, site
):
    assert (await starters.run("check")).code == (await starters.run("doctor")).code == 0
    model.script(call("fetch", url=site.url))
    assert "refused fetch" in (await phone.ask("/archivist Sort my papers")).body
    assert "Follow your skill sort-documents" in model.asked()[-1].history and site.visits == []


async def test_the_researchers_notes_stay_in_quarantine_until_promoted(starters, phone, model):
    starters.write("state/profile.md", "- Lives in Oulu")
    note = "artifacts/quarantine/pumps.md"
    model.script(
        call("write_file", path=note, content="Heat pumps hum."), call("recall", query="hum")
    )
    await phone.ask("/researcher Look it up")
    assert "Nothing found" in model.asked()[-1].last and "Oulu" not in model.asked()[-1].everything
    model.script(call("move_files", paths=[note], to="knowledge"), call("recall", query="hum"))
    await phone.tap(await phone.ask("Promote it"), "Approve")
    assert "Heat pumps hum." in model.asked()[-1].last


async def test_the_steward_wakes_when_the_calendar_changes_and_not_before(
    starters, phone, model, site
):
    site.pages["/week.ics"] = "Dentist"
    model.script(call("fetch", url=f"{site.url}/week.ics"))
    assert (await phone.ask("/steward What is on?")).body == "Fine."
    assert "Dentist" in model.asked()[-1].last
    shipped = starters.read("workspaces/steward/HEARTBEAT.md")
    starters.write(
        "workspaces/steward/HEARTBEAT.md",
        shipped.replace("30m", "1s").replace("08:00-21:00", "none"),
    )
    starters.write("workspaces/finance/HEARTBEAT.md", "---\nevery: 1s\n---\n- A witness")
    await until(lambda: len(model.asked("heartbeat")) >= 2)
    assert all("A witness" in request.last for request in model.asked("heartbeat"))
    starters.write("workspaces/steward/knowledge/calendar/week.ics", "BEGIN:VCALENDAR")
    await until(lambda: any("clash" in request.last for request in model.asked("heartbeat")))
