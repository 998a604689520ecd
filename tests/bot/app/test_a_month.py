"""A month of promises and reviews, with restarts, a change of the clocks and an outage."""

import random
import shutil
from datetime import datetime
from zoneinfo import ZoneInfo

from tests.harness import needs, started, tick
from workspaces.persona import STARTERS

PRAGUE = ZoneInfo("Europe/Prague")


@needs("promises", "briefs", "council")
async def test_everything_comes_back_once_and_an_empty_day_is_free(rada, clock, phone, model):
    for name in ("coach", "finance"):
        shutil.copytree(STARTERS / name, rada.home / "workspaces" / name, dirs_exist_ok=True)
    rada.configure(quiet_hours="22:00-08:00", briefs={"morning": "08:00", "review": "19:00"})
    seeded, days = (
        random.Random(1),
        ["03-11", "03-11", "03-16", "03-20", "03-21", "03-28", "03-28", "04-06"],
    )
    times = ["", "02:30", "09:00", "21:00", "23:30"]
    rows = (f"- [ ] 2027-{day} {seeded.choice(times)} thing-{n}\n" for n, day in enumerate(days))
    rada.write("state/commitments.md", "".join(rows))
    for day in ("03-21", "03-28"):
        text = f"# question-{day}\n- Look again: 2027-{day}\n- Choice: Go\n"
        rada.write(f"state/decisions/2027-{day}T10-00-00.md", text)
    sent, asked = [], []
    for hours in (50, 120, 50, -60, 110, 45, 200, 110):  # The negative ones pass with Rada off.
        clock.at -= min(hours, 0) * 3600
        async with started(rada, clock) as (app, parts):
            for _ in range(hours):
                clock.at += 3600
                await tick(app, parts)
                await app.until_answered()
                now = datetime.fromtimestamp(clock.at, PRAGUE)
                sent += [(now, message.body) for message in phone.messages[len(sent) :]]
                asked += [now] * (len(model.requests) - len(asked))
    assert now.month == 4 and now.day == 10
    questions = [text for _, text in sent if "How did it" in text]
    for name in (*(f"thing-{n}" for n in range(len(days))), "question-03-21", "question-03-28"):
        assert sum(name in text for text in questions) == 1, name
    reviews = [at for at, text in sent if "Your week" in text]
    assert [f"{at:%m-%d}" for at in reviews] == ["03-14", "03-22", "03-28"] and asked == reviews
    assert all(8 <= at.hour < 22 for at, _ in sent)
    due = {*days, "03-12", "03-14", "03-17", "03-22", "03-29", "04-07"}
    assert {f"{at:%m-%d}" for at, _ in sent} <= due
