"""A proposal touches only what was asked, and never overwrites a newer edit."""

import asyncio

import pytest

from tests.fakes.model import call, say
from tests.fakes.server import until
from tests.harness import needs

SCHEDULE, ROLE = "workspaces/coach/HEARTBEAT.md", "workspaces/coach/AGENTS.md"
BEFORE = """---
# Not too often.
every: 1d
hours: 09:00-20:00
jobs:
  # My favourite.
  - name: review
    cron: "0 9 * * MON"  # early
    do: Review the week.
  - {name: bills, cron: "0 9 1 * *", do: Check the bills.}
calendar: {brief: 08:00}
---
<!-- Mine. -->
- Ask how it goes.
- Watch my sleep.
"""
NEW_JOB = "  - {name: weigh, cron: 0 19 * * THU, do: Ask for the weight.}\n"


@pytest.fixture(autouse=True)
def _furnished(rada):
    rada.bound("coach", "tools: [propose_persona, propose_skill]")
    rada.write(SCHEDULE, BEFORE)


@pytest.mark.parametrize(
    ("arguments", "old", "new"),
    [
        ({"heartbeat": f"---\njobs:\n{NEW_JOB}---"}, "calendar:", f"{NEW_JOB}calendar:"),
        ({"heartbeat": "jobs: [{name: bills, do: Pay.}]"}, None, None),
        ({"heartbeat": "---\nevery: 2d\n---\n- Ask how it goes."}, "every: 1d", "every: 2d"),
        ({"heartbeat": "- Mind my back."}, "sleep.\n", "sleep.\n- Mind my back.\n"),
        ({"remove": "my sleep"}, "- Watch my sleep.\n", ""),
        ({"remove": "hours"}, "hours: 09:00-20:00\n", ""),
        ({"remove": "review"}, BEFORE[BEFORE.index("  - name") : BEFORE.index("  - {")], ""),
    ],
    ids=["add a job", "change a job", "a key", "a line", "no line", "no key", "no job"],
)
async def test_the_rest_of_a_schedule_stays_as_it_is(attempt, rada, phone, arguments, old, new):
    if old is None:
        old, new = '"0 9 1 * *", do: Check the bills.', "0 9 1 * *, do: Pay."
    _, (card,) = await attempt(call("propose_persona", **arguments))
    await phone.tap(card, "Approve")
    assert rada.read(SCHEDULE) == BEFORE.replace(old, new)


async def test_new_instructions_keep_the_persons_comments(attempt, rada, phone):
    rada.write(ROLE, "Be kind.\n<!-- Try blunt next year. -->\n")
    _, (card,) = await attempt(call("propose_persona", instructions="Be blunt."))
    await phone.tap(card, "Approve")
    assert "Be blunt." in rada.read(ROLE) and "Try blunt next year" in rada.read(ROLE)


@pytest.mark.parametrize(
    ("proposal", "file"),
    [
        (call("propose_persona", instructions="Be blunt."), ROLE),
        pytest.param(
            call("propose_skill", name="tax", description="Taxes.", body="Add up."),
            "workspaces/coach/skills/tax/SKILL.md",
            marks=needs("skills"),
        ),
    ],
)
async def test_an_edit_made_while_the_card_waits_is_not_overwritten(
    attempt, rada, phone, proposal, file
):
    _, (card,) = await attempt(proposal)
    rada.write(file, edited := "---\ndescription: Mine.\n---\nNever mention my brother.\n")
    phone.press(card, "Approve")
    shown = await phone.unread()
    assert rada.read(file) == edited and "has changed since" in card.body
    assert not any("May I" in message.body for message in shown)


async def test_an_edit_made_while_the_model_writes_is_not_overwritten(app, rada, phone, model):
    gate = asyncio.Event()
    model.script(say(gate, calls=call("propose_persona", instructions="Be blunt.").calls))
    phone.send("Be blunt")
    await until(model.asked)
    rada.write(ROLE, "Never mention my brother.")
    gate.set()
    assert not (await phone.next()).buttons and "Not proposed" in model.asked()[-1].last
