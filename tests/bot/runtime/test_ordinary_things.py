"""Nobody is sent away for a tool."""

import json

import pytest

from tests.fakes.model import call
from tests.harness import needs

CALENDAR = (
    "BEGIN:VCALENDAR\nVERSION:2.0\nPRODID:test\nBEGIN:VEVENT\nUID:1\nSUMMARY:Dentist\n"
    "DTSTART:20270311T143000Z\nEND:VEVENT\nEND:VCALENDAR\n"
)


@needs("calendar", "reminders")
async def test_any_advisor_reads_the_calendar_and_moves_anothers_reminder(rada, talk, model, site):
    site.pages["/mine.ics"] = CALENDAR.encode()
    rada.configure(calendars={"mine": {"url": f"{site.url}/mine.ics"}})
    await talk("Remind me", call("remind", text="Call Ota", when="2027-03-11 15:00"))
    await talk("/finance Am I free?", call("read_calendar", start="2027-03-11", end="2027-03-12"))
    assert "Dentist" in model.asked()[-1].last
    move = call("change_reminder", which="Call Ota", when="2027-03-12 15:00")
    await talk("Then move the call to Friday at three", move)
    assert "2027-03-12 15:00" in rada.read("state/reminders.md")


@needs("web")
@pytest.mark.parametrize(
    ("network", "added", "is_read"),
    [("lan", "", True), ("lan", "?town=Brno", False), ("none", "", False)],
    ids=["pasted", "made up", "no network"],
)
async def test_only_the_very_link_that_was_pasted_is_read(
    rada, talk, model, site, network, added, is_read
):
    rada.bound("coach", f"network: {network}")
    site.pages["/offer"] = "Rent is 900"
    fetch = call("fetch", url=f"{site.url}/offer{added}")
    (answer,) = await talk(f"What about {site.url}/offer", fetch, "So.")
    assert ("Rent is 900" in model.asked()[-1].last) is is_read == bool(site.visits)
    assert not any("Approve" in label for label in answer.buttons)


@needs("charts", "settings")
async def test_a_tool_that_an_advisor_lacks_comes_with_the_button_that_gives_it(
    rada, talk, phone, model
):
    # With the books' tools, its rare ones would stand behind `use_tool`.
    rada.write("workspaces/finance/AGENTS.md", "---\nbooks: false\n---\nYou advise on money.")
    (answer,) = await talk("/finance Draw it", call("use_tool", name="chart"), "I may not.")
    assert "chart" in model.asked()[0].everything and "chart" not in model.asked()[0].tools
    phone.press(answer, "draw charts")
    await phone.unread()
    await talk("Go on")
    assert "chart" in model.asked()[-1].tools


@needs("files")
@pytest.mark.parametrize("arguments", ['{"path": "artifacts"}', {"path": "artifacts"}])
async def test_a_rare_tool_is_called_through_the_toolbox(rada, parts, talk, model, arguments):
    rada.bound("coach", f"tools: [{', '.join(parts.registry.tools())}]")
    rada.write("workspaces/coach/artifacts/plan.md", "Run")
    await talk("What do you have?", call("use_tool", name="list_files", arguments=arguments))
    first, second = model.asked()
    assert "list_files" not in first.tools and "list_files(path, page)" in first.everything
    assert "plan.md" in second.everything and '"name": "list_files"' not in second.everything
    assert "list_files" in rada.read("state/conversations/*/*.md")


@needs("files")
@pytest.mark.parametrize("is_written", [True, False])
async def test_the_toolbox_opens_however_a_model_writes_its_call(
    rada, parts, talk, model, is_written
):
    rada.bound("coach", f"tools: [{', '.join(parts.registry.tools())}]")
    rada.write("workspaces/coach/artifacts/plan.md", "Run")
    arguments = {"name": "list_files", "arguments": '{"path": "artifacts"}'}
    reply = call("functions.use_tool", **arguments)
    if is_written:
        rada.configure(model={"tools": "text"})
        reply = f"<tool_call>{json.dumps({'name': 'use_tool', 'arguments': arguments})}</tool_call>"
    await talk("What do you have?", reply)
    assert "plan.md" in model.asked()[-1].everything


@needs("calendar", "briefs")
async def test_the_brief_and_a_card_tell_an_events_day_in_words(rada, talk, live, phone):
    rada.configure(calendars={"mine": {"path": str(rada.write("mine.ics", CALENDAR))}})
    rada.configure(briefs={"morning": "07:30"})
    rada.bound("coach", "tools: [create_event]")
    (brief,) = await live("2027-03-11T07:30")
    assert "• 15:30–" in brief.body and "2027" not in brief.body
    card = (await talk("Add tea", call("create_event", title="Tea", start="2027-03-12T16:00")))[-1]
    assert "Friday 12 March 16:00–17:00" in card.body and "Prague" not in card.body
    assert "2027-03-12 16:00–17:00 Europe/Prague" in (await phone.tap(card, "Details")).body
