"""A card that got no tap stays in sight, and can be had again."""

import pytest

from bot.conversation.cards import HELD
from tests.fakes.model import call
from tests.harness import needs

pytestmark = needs("files")


@pytest.fixture
async def expired(rada, live, app, phone, model):
    old = rada.write("workspaces/coach/artifacts/old.md", "Old")
    model.script(call("delete_files", paths=["artifacts/old.md"]))
    card = await phone.ask("Delete it")
    await live("2027-03-12T10:00")
    await app.upkeep.tidy()
    assert "Expired" in card.body and list(card.buttons) == ["✅ Approve after all"]
    return old


def the_card(phone):
    return next(one for one in phone.messages if "Expired" in one.body)


async def test_one_late_tap_on_the_card_approves_it_once(expired, phone, model):
    card = the_card(phone)
    data = card.buttons["✅ Approve after all"]
    model.script("It is gone.")
    for _ in range(2):
        phone.press(card, data=data)
    shown = await phone.unread() + await phone.unread()
    assert sorted(one.body for one in shown) == ["It is gone.", "That request is already closed."]
    assert not expired.exists() and "Expired" not in card.body and "done" in card.body.lower()
    assert (await phone.ask("/open")).body == "Nothing is open."


@pytest.mark.parametrize("since", ["a change", "over a week"])
async def test_a_late_tap_asks_anew_if_the_card_may_be_out_of_date(
    expired, phone, model, clock, since
):
    if since == "a change":
        expired.write_text("Now it matters")
    else:
        clock.at += 8 * 86400
    old = the_card(phone)
    data = old.buttons["✅ Approve after all"]
    for _ in range(2):
        phone.press(old, data=data)
    shown = await phone.unread() + await phone.unread()
    (card,) = [one for one in shown if "Approve" in str(one.buttons)]
    assert not old.buttons and expired.exists()
    assert any("already closed" in one.body for one in shown)
    model.script("It is gone.")
    assert (await phone.tap(card, "Approve")).body == "It is gone." and not expired.exists()


async def test_it_asks_again_even_where_it_would_now_be_allowed(expired, phone, model, rada):
    rada.bound("coach", "tools: [delete_files]", "confirm_above: external")
    listed = await phone.ask("/open")
    assert "old.md" in listed.body and "expired with no tap" in listed.body
    again = next(data for label, data in listed.buttons.items() if "again" in label)
    for _ in range(2):
        phone.press(listed, data=again)
    shown = await phone.unread() + await phone.unread()  # The tap queues a turn of its own.
    (card,) = [one for one in shown if "Approve" in str(one.buttons)]
    assert "has expired" in card.body and expired.exists()
    model.script("It is gone.")
    assert (await phone.tap(card, "Approve")).body == "It is gone." and not expired.exists()
    assert (await phone.ask("/open")).body == "Nothing is open."


async def test_one_that_is_dropped_leaves_the_list(expired, phone):
    await phone.choose(await phone.ask("/open"), "Drop")
    assert (await phone.ask("/open")).body == "Nothing is open." and expired.exists()
    assert not the_card(phone).buttons


async def test_one_that_is_asked_again_in_words_leaves_the_list(expired, phone, model):
    model.script(call("delete_files", paths=["artifacts/old.md"]), "It is gone.")
    await phone.tap(await phone.ask("Now delete it"), "Approve")
    assert (await phone.ask("/open")).body == "Nothing is open." and not expired.exists()


async def test_a_restore_forgets_it(expired, phone, parts):
    parts.store.approvals.hold_all(HELD)
    assert (await phone.ask("/open")).body == "Nothing is open."


async def test_an_edit_of_its_message_takes_it_off_the_list(expired, phone):
    phone.edit("Keep it")
    await phone.unread()
    assert "Nothing is open" in (await phone.ask("/open")).body


async def test_it_comes_back_silently_on_the_next_morning(expired, phone):
    again = phone.messages[-1]
    assert again.body.endswith("expired with no tap")
    assert again.is_quiet and "Ask me again" in again.buttons


@pytest.mark.parametrize(
    ("text", "is_shown"),
    [("oops, yes, delete the old one", True), ("What an old day in May", False)],
)
async def test_a_message_about_it_brings_its_buttons(expired, phone, text, is_shown):
    await phone.unread()
    phone.send(text)
    shown = [one for one in await phone.unread() if "Ask me again" in one.buttons]
    assert [one.is_quiet for one in shown] == [True] * is_shown and expired.exists()


@needs("privacy")
async def test_one_of_a_private_conversation_comes_with_no_chance_word(
    rada, live, app, phone, model
):
    rada.write("workspaces/coach/artifacts/divorce.md", "Old")
    model.script(call("delete_files", paths=["artifacts/divorce.md"]))
    phone.send("/private Away with it")
    assert "✅ Approve" in (await phone.unread())[-1].buttons
    await live("2027-03-12T10:00")
    await app.upkeep.tidy()
    assert "expired with no tap" in phone.messages[-1].text
    assert "divorce" not in phone.messages[-1].text
    await phone.unread()
    phone.send("/finance How do I delete a file from artifacts?")
    assert not any("divorce" in one.text for one in await phone.unread())


@needs("reminders")
async def test_a_late_tap_asks_anew_if_tomorrow_is_now_another_day(app, rada, phone, model, live):
    rada.bound("coach", "tools: [remind]", "confirm_above: read")
    model.script(call("remind", text="Pick up Tom", when="tomorrow 15:00"))
    old = await phone.ask("Remind me the next day")
    await live("2027-03-13T10:00")
    phone.press(old, data=next(iter(old.buttons.values())))
    (card,) = await phone.unread() + await phone.unread()
    assert "✅ Approve" in card.buttons and not list(rada.home.glob("state/reminders.md"))
