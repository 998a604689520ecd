"""A home that a released Rada left in mid-use goes on. `tests/releases/make_home.py` makes one."""

import itertools
import json
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest

from tests.fakes.model import call
from tests.fakes.server import until
from tests.fakes.telegram import TOKEN, Shown
from tests.harness import needs

RELEASES = sorted(path.parent for path in Path(__file__).parents[2].glob("releases/*/rada.sql"))


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def rada(request, newcomer, telegram, model, clock):
    rada, release = newcomer, request.param
    shutil.copytree(release / "home", rada.home)
    rada.write(".env", f"TELEGRAM_BOT_TOKEN={TOKEN}\n")
    settings = rada.read("rada.yaml").replace("@TELEGRAM@", telegram.url)
    rada.write("rada.yaml", settings.replace("@MODEL@", model.url))
    (rada.home / "run").mkdir()
    with closing(sqlite3.connect(rada.home / "run/rada.db")) as db:
        db.executescript((release / "rada.sql").read_text().replace("@HOME@", str(rada.home)))
    phone = json.loads((release / "phone.json").read_text())
    clock.at, telegram._ids = phone["at"] + 60, itertools.count(1000)
    rada.shown = {name: Shown(**fields) for name, fields in phone["messages"].items()}
    return rada


@pytest.fixture
async def shown(rada, app, phone, telegram):
    """The old messages with buttons, once the one that was never sent has come."""
    assert (await phone.next()).text == "Coach\nRest it for two days."
    telegram.messages += rada.shown.values()
    phone._read = len(phone.messages)
    return rada.shown


async def test_the_conversation_goes_on_in_its_log(rada, shown, phone, model):
    logs = rada.logs
    assert (await phone.ask("And then?")).text == "Coach\nFine."
    assert all(words in model.asked()[0].history for words in ("left knee", "Rest it"))
    await until(lambda: "And then?" in logs[-1].read_text())
    assert rada.logs == logs and logs[-1].read_text().count("Rest it") == 1


async def test_the_approval_runs_at_a_tap(rada, shown, phone):
    assert (await phone.tap(shown["approval"], "Approve")).body == "Forgot: Loan"
    await until(lambda: "Approved and done" in shown["approval"].text)
    assert "Loan" not in rada.read("state/pages/finance.md")


async def test_the_grant_holds_and_can_be_revoked(rada, shown, phone, model):
    model.script(call("delete_files", paths=["artifacts/older.md"]))
    assert (await phone.ask("The older one too")).body == "Fine."
    assert not (rada.home / "workspaces/coach/artifacts/older.md").exists()
    assert "Revoked" in (await phone.tap(await phone.ask("/grants"), "Revoke")).body


async def test_each_undo_works(rada, shown, phone):
    assert "Knee" in rada.read("state/pages/coach.md")
    for name in ("remembered", "moved"):
        phone.press(shown[name], "Undo")
    await until(lambda: all("Undone" in shown[name].text for name in ("remembered", "moved")))
    assert "Knee" not in rada.read("state/pages/coach.md")
    assert rada.read("workspaces/coach/artifacts/[ab].md") == "ab"


@needs("reminders")
async def test_the_reminder_fires(shown, live, clock):
    (fired,) = await live(datetime.fromtimestamp(clock.at + 1200, UTC).isoformat())
    assert fired.text == "Coach\n⏰ Stretch" and len(fired.buttons) == 2
