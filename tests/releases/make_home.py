"""Has a released Rada write a home in mid-use, for `test_released_homes.py`.

Run it from a checkout of that release, with that checkout's environment and test fakes:

    PYTHONPATH=. uv run --group dev python THIS_FILE FOLDER_TO_WRITE

The home is used on Tuesday 2026-12-22, and left at 19:00. The homes of earlier releases hold less,
and the version of this file that made one is in the commit that added it.
"""

import asyncio
import json
import shutil
import sqlite3
import sys
import tempfile
from contextlib import aclosing, closing
from datetime import datetime
from pathlib import Path

from bot.app.features import build
from bot.app.web import server
from bot.home.home import Home
from tests.fakes.model import Fail, FakeModel, call
from tests.fakes.server import until
from tests.fakes.telegram import FakeTelegram, Refusal
from tests.harness import Rada, serving, signed_in, tick

TOOLS = (
    "tools: [read_file, write_file, move_files, delete_files, send_file, promise, track, publish,"
    " make_invoice]"
)
JOB = "jobs: [{name: sum, cron: 0 7 * * *, do: Sum up., covers: since-last-success}]"
INVOICE = """seller: [Jitka Nová]
buyer: [Müller]
currency: CZK
items: [{text: Translation, quantity: 2, price: 500}]
"""
OPINION = "So I think.\nPosition: {}\nExpects: calm\nChance: 70%\nOtherwise: 40%\nMissing: none"
SUMMARY = "**Agree:** It pays.\nOptions: Take it | Stay\nBacks: finance=1, coach=2\nReview: 20"
PICTURE = b"\x89PNG\r\n\x1a\n figs"


class Day:
    def __init__(self, rada):
        self.rada = rada
        self.model = rada.model
        self.phone = rada.telegram.phone()
        self.shown = {}
        """The messages whose buttons are still to be pressed."""
        self.set("06:00", day=21)

    def set(self, time, day=22):
        self.at = datetime.fromisoformat(f"2026-12-{day}T{time}+01:00").timestamp()

    async def have(self, text, *replies, **more):
        self.model.script(*replies)
        self.phone.send(text, **more)
        return await self.phone.unread()

    async def promise(self, words, text, due):
        return await self.have(words, call("promise", text=text, quote=words, due=due))

    async def live(self):
        """Goes through the day, and gives the value of the browser's cookie."""
        parts = build(Home(self.rada.home), source=lambda: self.at)
        page = server.connected(parts, parts.home.settings.web)
        async with aclosing(parts), serving(parts, page) as app, signed_in(parts) as browser:

            async def until_time(time, day=22):
                self.set(time, day)
                for _ in range(2):
                    await tick(app, parts)
                    await app.until_answered()
                return await self.phone.unread()

            # The job works on Monday and fails on Tuesday, so only its checkpoint tells its period.
            await until_time("06:00", day=21)
            await until_time("07:00", day=21)
            self.model.script(Fail(401), cause="heartbeat")
            await until_time("07:00")
            await until_time("10:00")
            await self.confide()
            await self.plan()
            await self.work(browser)
            await self.ask_the_council()
            (self.shown["follow-up"],) = await until_time("18:00")
            (self.shown["rung"],) = await until_time("18:55")
            await until_time("19:00")
            await self.leave_things_open()
            (cookie,) = browser.cookies.values()
        return cookie

    async def confide(self):
        await self.have("/therapist")
        await self.promise("I will ring my sister on Saturday", "Ring my sister", "Saturday")
        await self.have("Remind me", call("remind", text="Grief diary", when="2026-12-23T21:00"))

    async def plan(self):
        await self.have("/coach")
        words = "I live in Brno"
        await self.have(words, call("remember", topic="Town", text="Lives in Brno", quote=words))
        await self.promise("I will call the bank on Thursday", "Call the bank", "Thursday")
        await self.promise("I will swim every Friday", "Swim", "every Friday at 7pm")
        await self.promise("I will post the letter today", "Post the letter", "2026-12-22T18:00")
        await self.promise("I will pay the rent tomorrow", "Pay the rent", "tomorrow")
        await self.promise("I have paid the rent", "Pay the rent", "done")
        for value, at in ((82.1, "2026-12-15"), (81.4, "")):
            words = f"I weighed {value}"
            await self.have(
                words, call("track", series="weight", value=value, quote=words, unit="kg", at=at)
            )
        await self.have(
            "Set my reminders",
            call("remind", text="Water the figs", when="2026-12-22T18:55"),
            call("remind", text="Dentist", when="2026-12-23T15:00"),
            call("remind", text="Pills", when="0 9 * * SUN"),
        )

    async def work(self, browser):
        post = call(
            "publish",
            text="Frost is coming.",
            when="Thursday at 9",
            pictures=["artifacts/figs.png"],
        )
        *_, card = await self.have("Post it on Thursday", post)
        self.phone.press(card, "Approve")
        await self.phone.unread()
        await self.have("Bill Müller", call("make_invoice", path="artifacts/invoice.yaml"))
        lease = self.rada.telegram.upload(b"The notice is three months.", file_name="lease.txt")
        await self.have(None, "I have it.", caption="My lease", document=lease)
        self.model.script(call("send_file", path="artifacts/plan.md"), "Here is the plan.")
        await browser.post("/chat", data={"text": "Send me the plan"})
        while "Here is the plan." not in (await browser.get("/chat")).text:
            await asyncio.sleep(0.05)

    async def ask_the_council(self):
        def council(request):
            if "You chair" in request.system:
                return SUMMARY
            if "The other advisors answered" in request.last:
                return "NO_REPLY"
            return OPINION.format("Stay" if "coach persona" in request.system else "Take it")

        self.model.otherwise["chat"] = council
        question = "/council finance coach: Should I take the job in Vienna?"
        self.shown["council"] = await self.phone.ask(question)
        self.model.otherwise["chat"] = "Fine."

    async def leave_things_open(self):
        forgetting = call("forget", topic="Loan")
        (self.shown["approval"],) = await self.have("/finance Forget the loan", forgetting)
        deleting = call("delete_files", paths=["artifacts/old.md"])
        (card,) = await self.have("/coach Delete old.md", deleting)
        self.phone.press(card, "Always")
        await self.phone.unread()
        moving = call("move_files", paths=["artifacts/a.md", "artifacts/b.md"], to="artifacts/done")
        self.shown["moved"], _ = await self.have("Put a and b away", moving)
        fact = call(
            "remember", topic="Knee", text="The left knee hurts", quote="my left knee hurts"
        )
        self.shown["remembered"], _ = await self.have("Since Monday my left knee hurts", fact)
        reminder = call("remind", text="Stretch", when="20m")
        self.shown["reminder"], _ = await self.have("Remind me to stretch", reminder)
        self.shown["promised"], _ = await self.promise("I will run in March", "Run", "2027-03-01")
        steps = call("track", series="steps", value=9000, quote="I walked 9000 steps")
        self.shown["tracked"], _ = await self.have("I walked 9000 steps", steps)

        self.rada.telegram.faults["sendMessage"] = [Refusal(502, "Bad Gateway")] * 1000
        self.model.script("Rest it for two days.")
        self.phone.send("What should I do?")
        await until(lambda: self.rada.query("SELECT 1 FROM outbox WHERE payload LIKE '%Rest it%'"))


def furnish(rada):
    rada.furnish()
    rada.configure(web={"listen": "127.0.0.1:0"}, telegram={"channels": {"notes": "@field_notes"}})
    for name in ("old", "older", "a", "b", "plan"):
        rada.write(f"workspaces/coach/artifacts/{name}.md", name)
    rada.write("workspaces/coach/artifacts/figs.png", PICTURE)
    rada.write("workspaces/coach/artifacts/invoice.yaml", INVOICE)
    rada.write("workspaces/coach/HEARTBEAT.md", f"---\n{JOB}\n---\n")
    rada.bound("coach", TOOLS)
    rada.bound("finance", "confirm_above: read")
    rada.write("state/pages/finance.md", "## Board\n- **Loan**: 5,000 left.\n")
    rada.write("workspaces/therapist/AGENTS.md", "---\nprivate: true\n---\nYou are the therapist.")
    rada.bound("therapist", "tools: [promise]")


def save(rada, target):
    """Copies the home without secrets, history, logs, trash or index, and with no local address."""
    shutil.copytree(
        rada.home, target / "home", ignore=shutil.ignore_patterns("run", ".git*", ".env")
    )
    for name in ("incoming", "outgoing", "posts"):
        shutil.copytree(rada.home / "run" / name, target / "home/run" / name)
    with closing(sqlite3.connect(rada.home / "run/rada.db")) as db:
        version = db.execute("PRAGMA user_version").fetchone()[0]
        dump = "\n".join([*db.iterdump(), f"PRAGMA user_version={version};\n"])
    (target / "rada.sql").write_text(dump)
    places = {str(rada.home): "@HOME@", rada.telegram.url: "@TELEGRAM@", rada.model.url: "@MODEL@"}
    for path in (target / "rada.sql", target / "home/rada.yaml"):
        text = path.read_text()
        for place, blank in places.items():
            text = text.replace(place, blank)
        path.write_text(text)
    for path in filter(Path.is_file, target.rglob("*")):
        assert rada.user.parent.name.encode() not in bytes(path) + path.read_bytes(), path


async def main(target):
    telegram = await FakeTelegram().start()
    model = await FakeModel().start()
    with tempfile.TemporaryDirectory() as scratch:
        rada = Rada(Path(scratch), telegram, model)
        furnish(rada)
        day = Day(rada)
        cookie = await day.live()
        save(rada, target)
    messages = {name: vars(one) for name, one in day.shown.items()}
    phone = {"at": day.at, "cookie": cookie, "messages": messages}
    (target / "phone.json").write_text(json.dumps(phone, indent=1, ensure_ascii=False) + "\n")
    await telegram.stop()
    await model.stop()


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1])))
