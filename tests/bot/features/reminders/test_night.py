"""A flight moves a single reminder into the quiet hours."""

import pytest

from tests.fakes.model import call, together
from tests.harness import needs


@pytest.mark.parametrize("is_tapped", [False, True])
async def test_the_person_is_warned_once_and_can_move_it(rada, use, live, phone, is_tapped):
    use("remind", text="Check the invoice", when="2027-04-12T10:00")
    use("remind", text="Call the bank", when="2027-04-12T16:00")
    rada.configure(timezone="America/Toronto", quiet_hours="22:00-07:00")
    assert await live("2027-04-10T18:00+02:00") == []
    (warning,) = await live("2027-04-11T18:00+02:00")
    assert "tomorrow at 4:00, in your quiet hours: Check the invoice" in warning.body
    if is_tapped:
        await phone.choose(warning, "Ring at 10:00 here")
    at_night = [one.body for one in await live("2027-04-12T10:00+02:00")]
    assert at_night == ["⏰ Check the invoice"] * (not is_tapped)
    assert len(await live("2027-04-12T16:00+02:00")) == 1 + is_tapped
    assert not warning.buttons


@needs("settings")
async def test_a_landing_told_in_words_moves_the_clock_with_one_tap(app, phone, model, rada):
    model.script(together(call("offer_time_zone", zone="Dubai"), call("answer", text="Enjoy.")))
    phone.send("Landed in Dubai")
    offer, _ = await phone.unread()
    assert "13:00 there" in offer.body and rada.settings["timezone"] == "Europe/Prague"
    await phone.tap(offer, "Use this time zone")
    assert "timezone: Asia/Dubai" in rada.read("rada.yaml") and len(model.requests) == 1


async def test_after_a_flight_east_the_next_morning_is_offered(rada, use, live):
    use("remind", text="Call Eva", when="2027-03-10T18:00")
    rada.configure(timezone="Asia/Tokyo", quiet_hours="22:00-07:00")
    (warning,) = await live("2027-03-10T11:00")
    assert "2:00" in warning.body and list(warning.buttons) == ["Ring at 09:00 here"]
