"""A flight moves a single reminder into the quiet hours."""

import pytest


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
