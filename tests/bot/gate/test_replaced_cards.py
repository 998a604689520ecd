"""A new version of an action closes the card of the old one, and no other card."""

import pytest

from tests.fakes.model import call, say
from tests.fakes.telegram import CHANNEL
from tests.harness import needs

pytestmark = needs("publish", "calendar")
FROST = call("publish", text="Frost is coming.")
PHYSIO = call("create_event", title="Physio", start="2027-04-02T10:00")


@pytest.fixture(autouse=True)
def _with_tools(rada):
    calendar = rada.write("../mine.ics", "BEGIN:VCALENDAR\r\nVERSION:2.0\r\nEND:VCALENDAR\r\n")
    rada.configure(
        telegram={"channels": {"notes": "@field_notes"}},
        calendars={"mine": {"path": str(calendar)}},
    )
    rada.bound("coach", "tools: [publish, create_event, read_calendar]")


@pytest.mark.parametrize(
    ("first", "words", "second", "is_replaced"),
    [
        (FROST, "Also post about the job", call("publish", text="We are hiring."), False),
        (FROST, "Post about the job", call("publish", text="We are hiring."), False),
        (FROST, "No, redo it, tomorrow", call("publish", text="Tulip sale!", when="26h"), True),
        (FROST, "Ne, přepiš to", call("publish", text="Bude mrznout."), True),
        (FROST, "With a bang", call("publish", text="Frost is coming!"), True),
        (
            PHYSIO,
            "On the 5th",
            call("create_event", title="Physio", start="2027-04-05T10:00"),
            False,
        ),
        (
            PHYSIO,
            "No, the 5th",
            call("create_event", title="Physio", start="2027-04-05T10:00"),
            True,
        ),
    ],
)
async def test_only_what_the_person_had_redone_is_replaced(
    app, phone, model, first, words, second, is_replaced
):
    model.script(first)
    card = await phone.ask("Please")
    model.script(second)
    await phone.ask(words)
    await phone.unread()
    assert ("Replaced" in card.body, "✅ Approve" in card.buttons) == (is_replaced, not is_replaced)


async def test_of_several_steps_the_others_can_still_be_approved(app, phone, model, live, telegram):
    monday = call("publish", text="Monday onions.", when="1h")
    friday = call("publish", text="Friday garlic.", when="2h")
    model.script(say(calls=friday.calls + monday.calls))
    week = await phone.ask("Plan the posts")
    model.script(call("publish", text="Friday leeks.", when="2h"))
    await phone.ask("Redo the one for Friday")
    await phone.unread()
    assert "Step 1 was replaced" in week.body
    phone.press(week, "Approve")
    await phone.unread()
    await live("2027-03-10T13:00")
    assert [one.text for one in telegram.messages if one.chat == CHANNEL["id"]] == [
        "Monday onions."
    ]
