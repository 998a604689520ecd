"""The archivist, the researcher and the steward, as shipped."""

import re
from datetime import UTC, datetime, timedelta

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
    assert "You have not let me" in (await phone.ask("/archivist Sort my papers")).body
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


async def test_the_steward_reaches_the_local_network_and_tells_of_a_calendar(
    starters, phone, model, site
):
    site.pages["/notes"] = "Dentist"
    model.script(call("fetch", url=f"{site.url}/notes"))
    assert (await phone.ask("/steward What is on?")).body == "Fine."
    assert "Dentist" in model.asked()[-1].last
    soon = datetime.now(UTC) + timedelta(minutes=20)
    event = f"BEGIN:VEVENT\nUID:1\nDTSTART:{soon:%Y%m%dT%H%M%SZ}\nSUMMARY:Haircut\nEND:VEVENT"
    starters.write(
        "workspaces/steward/knowledge/calendar/own.ics",
        f"BEGIN:VCALENDAR\n{event}\nEND:VCALENDAR\n",
    )
    await until(lambda: re.fullmatch(r"In \d+ minutes:\s+• .* Haircut", phone.messages[-1].body))
    assert len(model.requests) == 2
