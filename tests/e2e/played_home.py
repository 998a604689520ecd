"""A home in this process, with a made-up person's spring in it, for the tests in a browser."""

import asyncio
import math
from contextlib import AsyncExitStack, aclosing
from datetime import date, timedelta
from importlib.util import find_spec

from bot.app.features import build
from bot.app.web import server
from bot.app.web.settings import WEB
from bot.home.home import Home
from state import logs
from tests.bot.conftest import MovableClock
from tests.fakes.model import call, together
from tests.fakes.server import free_port
from tests.harness import FILE_TOOLS, serving, signed_in

TODAY = date(2027, 3, 10)
_TOLD = '"I walked home" (2027-01-05, [[2027-01-05T20-00-00]])'
_RULES = ("byty → rent", "albert → groceries", "mlýn → groceries", "kavárna → eating out")
_RULES += ("benzina → car", "lékárna → health", "acme → salary")
_ADVISORS = {"coach": "Coach", "finance": "Finance", "health": "Health"}
_OPINIONS = {
    "coach": ("Your friends and your mother are here, and you said that matters most.", "Stay", 60),
    "finance": ("After rent and tax you would keep 640 EUR more each month.", "Take it", 75),
    "health": ("The commute would fall from 70 minutes to 20, and you would sleep.", "Take it", 70),
}
_SUMMARY = (
    "**Agree:** The money and the commute are better in Vienna.\n"
    "**Disagree:** Whether weekends are enough for your family.\n"
    "**Next step:** Ask for two days a week at home.\n"
    "Options: Take it | Stay\nBacks: finance=1, health=1, coach=2\nReview: 20"
)
_EVENTS = """BEGIN:VCALENDAR
BEGIN:VEVENT
UID:lunch
DTSTART:20270310T113000Z
DTEND:20270310T123000Z
SUMMARY:Lunch with Petr
LOCATION:Café Savoy
END:VEVENT
BEGIN:VEVENT
UID:birthday
DTSTART;VALUE=DATE:20270310
SUMMARY:Klára's birthday
END:VEVENT
END:VCALENDAR
"""


class Stage:
    """Rada with its page, which a test can stop and start again."""

    def __init__(self, rada):
        self.rada, self.model = rada, rada.model
        self.clock = MovableClock()
        rada.telegram.now = lambda: self.clock.at
        self.url = f"http://127.0.0.1:{free_port()}"
        rada.configure(web={"listen": self.url.removeprefix("http://")})
        self._running = None

    async def start(self):
        if self._running:
            return
        self._running = stack = AsyncExitStack()
        parts = build(Home(self.rada.home), source=lambda: self.clock.at)
        self.parts = await stack.enter_async_context(aclosing(parts))
        page = server.connected(parts, parts.home.setting(WEB))
        self.app = await stack.enter_async_context(serving(parts, page))
        self.app.start_chores()
        # The first chore prunes by the moved clock, and would take a new upload for an old one.
        await asyncio.sleep(0.7)

    async def stop(self):
        if self._running:
            await self._running.aclose()
        self._running = None


def _council(request):
    if "You chair" in request.system:
        return _SUMMARY
    if "The other advisors answered" in request.last:
        return "NO_REPLY"
    reason, position, chance = next(
        v for k, v in _OPINIONS.items() if f"the {k} " in request.system
    )
    return f"{reason}\nPosition: {position}\nExpects: a calmer year\nChance: {chance}%"


def furnish(rada):
    for name, title in _ADVISORS.items():
        role = f"---\ntitle: {title}\n---\nYou are the {name} persona."
        rada.write(f"workspaces/{name}/AGENTS.md", role)
    rada.bound("coach", FILE_TOOLS.replace("[", "[chart, promise, "))
    if find_spec("bot.features.calendar"):
        (rada.user / "mine.ics").write_text(_EVENTS)
        rada.configure(calendars={"mine": {"path": str(rada.user / "mine.ics")}})


def _write_the_past(rada):
    days = [TODAY - timedelta(days=n) for n in range(70, 0, -1)]
    weights = (
        f"{d},{92 - n * 0.05 + math.sin(n * n) * 0.15 + math.sin(n / 6) * 0.3:.1f},kg\n"
        for n, d in enumerate(days)
    )
    rada.write("state/tracks/weight.csv", "date,value,unit\n" + "".join(weights))
    steps = (f"{day},{6000 + n * n * 2711 % 5200},\n" for n, day in enumerate(days[-21:]))
    rada.write("state/tracks/steps.csv", "date,value,unit\n" + "".join(steps))
    rada.write(
        "state/commitments.md",
        "- [ ] 2027-03-08 Send the tax papers to Jana\n- [ ] 2027-03-10 18:00 Run 5 km\n"
        "- [ ] 2027-03-13 Call Mum about Easter\n",
    )
    rada.write("state/reminders.md", "- [ ] 2027-03-12 08:00 Book the dentist\n")
    rada.write("state/lists/shopping.md", "- [ ] Oat milk\n- [ ] Lentils\n- [x] Coffee\n")
    rada.write("state/money/rules.md", "".join(f"- {rule}\n" for rule in _RULES))
    rada.write("workspaces/_archive/tutor/AGENTS.md", "You teach German.")
    rada.write("state/pages/tutor.md", f"## Board\n- **German**: level B1. {_TOLD}\n")
    for number, day in enumerate(days[:60], start=1):
        name = f"{day}T20-00-00"
        log = logs.title(name, logs.Head("coach"))
        log += f"\n## 20:00:00 · me\n\n> Evening {number}: I walked home along the river.\n"
        log += "\n## 20:00:09 · coach\n\nGood. Keep the same hour tomorrow.\n"
        rada.write(logs.in_home(name), log)


async def play(stage):
    """The person writes on the page, and the model answers by script."""
    rada, model = stage.rada, stage.model
    _write_the_past(rada)

    async def say(text, *script, to="", files=None):
        stage.clock.at += 60
        model.scripts["chat"][:] = script
        await client.post("/chat", data={"text": text, "to": to}, files=files)
        await stage.app.until_answered()

    def remember(topic, text, quote, **more):
        return call("remember", topic=topic, text=text, quote=quote, **{"where": "profile", **more})

    async with signed_in(stage.parts) as client:
        if find_spec("bot.features.money"):
            from tests.bot.features.money import banks

            statement = banks.camt(
                banks.between(banks.year(1, days=424), "2026-09-01", "2027-02-28")
            )
            reading = call("import_statement", path="artifacts/received/bank.xml")
            sent = {"files": ("bank.xml", statement)}
            await say("", reading, "It is in the books.", to="finance", files=sent)
        lease = "Lease of the flat in Korunní 12. Notice must be given by 30 June 2027."
        await say("My lease", "I have kept it.", files={"files": ("lease.txt", lease)}, to="coach")
        await say(
            "My rent is 18 500 CZK a month. My sister Klára is allergic to nuts. Keep it short.",
            together(
                remember("Rent", "18 500 CZK a month", "rent is 18 500 CZK a month"),
                remember("Allergy", "nuts", "allergic to nuts", about="Klára (sister)"),
                remember("Style", "Short answers", "Keep it short", where="preferences"),
                text="Noted.",
            ),
        )
        model.otherwise["chat"], usual = _council, model.otherwise["chat"]
        await say("/council coach finance health: Should I take the job in Vienna?")
        model.otherwise["chat"] = usual
        said = "I want to weigh 85 kg by June"
        goal = {"text": "Get to 85 kg", "series": "weight", "target": 85, "by": "2027-06-01"}
        await say(said, call("set_goal", quote=said, **goal), "That is 0.3 kg a week.", to="coach")
        goals = rada.read("state/goals.md")
        rada.write("state/goals.md", goals.replace(f"since {TODAY}", "since 2027-01-01"))
        spent = {"labels": ["Rent", "Groceries", "Travel"], "values": [18500, 7240, 2310]}
        await say(
            "Where did my money go in February?",
            call("chart", title="February", kind="bar", unit="CZK", **spent),
            "Mostly on rent. Groceries were **7 240 CZK**, which is 900 CZK less than in January.",
        )
        plans = ["artifacts/plan-2025.md", "artifacts/plan-2026.md"]
        for plan in plans:
            rada.write(f"workspaces/coach/{plan}", "Run more.")
        await say("Throw away my old plans", call("delete_files", paths=plans))
    await stage.app.upkeep.tidy()
