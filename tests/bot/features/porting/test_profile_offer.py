import pytest

from bot.core.buttons import ButtonKind
from bot.core.messenger import RADA
from bot.features.porting.profile_offer import USER_NOTES, WAITING, migrate_cards
from channels.base import Outgoing


@pytest.fixture
async def card(rada, parts, app, phone):
    rada.write(f"workspaces/coach/{USER_NOTES}", "- **Town:** Brno\nRides to work.\nSnores.\n")
    parts.store.notes.set(WAITING, "openclaw/USER.md", "coach")
    phone.send("Hello")
    return (await phone.unread())[0]


async def test_a_line_that_is_left_out_reaches_neither_profile_nor_log(rada, phone, card):
    for label in ("3", "Approve"):
        phone.press(card, label)
    await phone.unread()
    profile = rada.read("state/profile.md")
    assert "- **Town**: Brno. Imported from openclaw/USER.md (" in profile
    assert "- Rides to work. Imported from openclaw/USER.md (" in profile
    assert "Rides to work" in rada.read("state/conversations/*/*.md")
    assert "Snores" not in profile + rada.read("state/conversations/*/*.md")


async def test_an_imported_line_replaces_no_row(rada, phone, card):
    rada.write("state/profile.md", "## Board\n- **Town**: Prague\n")
    phone.press(card, "Approve")
    await phone.unread()
    profile = rada.read("state/profile.md")
    assert "- **Town**: Prague" in profile and "Brno" in profile


async def test_a_card_that_an_earlier_release_left_waiting_still_works(rada, parts, app, phone):
    await phone.ask("Hello")
    stored = {"persona": "coach", "origin": "x/USER.md", "rows": [["Town", "Brno"], [None, "Runs"]]}
    kind = ButtonKind("profile", dict)
    chat = parts.channels.main_chat()
    parts.messenger.offer(chat, Outgoing(RADA, "Add this?"), kind, stored, {"add": "Approve"})
    card = (await phone.unread())[-1]
    migrate_cards(parts.store)  # This home has had its migrations, before the card was there.
    phone.press(card, "Approve")
    await phone.unread()
    assert "- **Town**: Brno. Imported from x/USER.md" in rada.read("state/profile.md")
