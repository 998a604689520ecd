"""Has a released Rada write a home in mid-use, for `test_released_homes.py`.

Run it from a checkout of that release, with that checkout's environment and test fakes:

    PYTHONPATH=. uv run --group dev python THIS_FILE FOLDER_TO_WRITE
"""

import asyncio
import json
import shutil
import sqlite3
import sys
import tempfile
import time
from pathlib import Path

from tests.fakes.model import FakeModel, call
from tests.fakes.server import until
from tests.fakes.telegram import FakeTelegram, Refusal
from tests.harness import Rada


async def use(rada, phone, model):
    """Gives the messages whose buttons are still to be pressed."""

    async def have(text, *replies):
        model.script(*replies)
        phone.send(text)
        return await phone.unread()

    for name in ("old", "older", "a", "b"):
        rada.write(f"workspaces/coach/artifacts/{name}.md", name)
    rada.bound("finance", "confirm_above: read")
    rada.write("state/pages/finance.md", "## Board\n- **Loan**: 5,000 left.\n")
    await rada.start()

    (approval,) = await have("/finance Forget the loan", call("forget", topic="Loan"))
    (card,) = await have("/coach Delete old.md", call("delete_files", paths=["artifacts/old.md"]))
    await phone.tap(card, "Always")
    moving = call("move_files", paths=["artifacts/a.md", "artifacts/b.md"], to="artifacts/done")
    moved, _ = await have("Put a and b away", moving)
    fact = call("remember", topic="Knee", text="The left knee hurts", quote="my left knee hurts")
    remembered, _ = await have("Since Monday my left knee hurts", fact)
    await have("Remind me to stretch", call("remind", text="Stretch", when="20m"))

    rada.telegram.faults["sendMessage"] = [Refusal(502, "Bad Gateway")] * 1000
    model.script("Rest it for two days.")
    phone.send("What should I do?")
    await until(lambda: rada.query("SELECT 1 FROM outbox WHERE payload LIKE '%Rest it%'"))
    await rada.kill()
    return {"approval": approval, "moved": moved, "remembered": remembered}


async def main(target):
    telegram, model = await FakeTelegram().start(), await FakeModel().start()
    with tempfile.TemporaryDirectory() as scratch:
        rada = Rada(Path(scratch), telegram, model).furnish()
        shown = await use(rada, telegram.phone(), model)
        left_out = shutil.ignore_patterns("run", ".git*", ".env")
        shutil.copytree(rada.home, target / "home", ignore=left_out)
        db = sqlite3.connect(rada.home / "run/rada.db")
        version = db.execute("PRAGMA user_version").fetchone()[0]
        dump = "\n".join([*db.iterdump(), f"PRAGMA user_version={version};\n"])
        (target / "rada.sql").write_text(dump.replace(str(rada.home), "@HOME@"))
    settings = target / "home/rada.yaml"
    text = settings.read_text().replace(telegram.url, "@TELEGRAM@").replace(model.url, "@MODEL@")
    settings.write_text(text)
    phone = {"at": time.time(), "messages": {name: vars(one) for name, one in shown.items()}}
    (target / "phone.json").write_text(json.dumps(phone, indent=1, ensure_ascii=False) + "\n")
    await telegram.stop()
    await model.stop()


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1])))
