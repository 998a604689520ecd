import json
from pathlib import Path

from bot.features import starters
from workspaces.persona import STARTERS

EARLIER = json.loads(Path(starters.__file__).with_name("earlier.json").read_text())


async def test_an_old_home_gets_the_new_starters_at_a_tap_and_keeps_its_edits(
    app, live, rada, phone, model
):
    for name, (text, *_) in EARLIER.items():
        if name.startswith("finance/"):
            rada.write(f"workspaces/{name}", text.replace("\n", "\r\n"))
    rules = rada.read("workspaces/finance/BOUNDARIES.md").replace("never: []", "never: [~/Diary]")
    rada.write("workspaces/finance/BOUNDARIES.md", rules)
    rada.write("state/pages/finance.md", "## Board\n- **Tax**: due on 2027-03-20.\n")
    phone.send("Hello")
    _, offer, edited = await phone.unread()
    changes = await phone.tap(offer, "Details")
    assert "+upcoming: 7d" in changes.body and "keep your edits" in edited.body
    assert await live("2027-03-14T12:00", 86400) == [] and not model.asked("heartbeat")
    phone.press(offer, "Update all")
    phone.press(edited, "Update")
    await phone.unread()
    for name in ("AGENTS.md", "HEARTBEAT.md"):
        assert rada.read(f"workspaces/finance/{name}") == (STARTERS / "finance" / name).read_text()
    rules = rada.read("workspaces/finance/BOUNDARIES.md")
    assert "promise" in rules and "~/Diary" in rules
    assert rada.read("workspaces/coach/AGENTS.md") == "You are the coach persona."
    assert "up to date" in (await phone.ask("/starters")).body
    await live("2027-03-25T12:00", 43200)
    assert len(model.asked("heartbeat")) == 1
