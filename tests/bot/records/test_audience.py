"""What was told to a private advisor reaches no other model, by any route and after any change."""

import random
import re
import shutil

import pytest

from tests.fakes.model import call, say
from tests.harness import needs

pytestmark = needs("promises", "reminders", "tracks", "briefs", "facts", "tables", "council")
SECRETS = "herpes|valaciclovir|antibodies|7431"
SAID = "I have herpes, will buy valaciclovir tomorrow, and my antibodies are 7431"
PRIVATE = "---\nprivate: true\n---\nYou are the doctor persona."
TOOLS = "tools: [promise, track, query_table, change_reminder, read_journal]"


def archive(rada):
    (rada.home / "workspaces/_archive").mkdir(exist_ok=True)
    shutil.move(rada.home / "workspaces/doctor", rada.home / "workspaces/_archive/doctor")


def rename_by_hand(rada):
    shutil.move(rada.home / "workspaces/doctor", rada.home / "workspaces/medic")


def delete(rada):
    shutil.rmtree(rada.home / "workspaces/doctor")


def make_public(rada):
    rada.write("workspaces/doctor/AGENTS.md", "You are the doctor persona.")


def break_its_file(rada):
    rada.write("workspaces/doctor/AGENTS.md", "---\nprivate: [\n---\nYou are the doctor persona.")


def leave(rada):
    pass


FATES = [archive, rename_by_hand, delete, make_public, break_its_file, leave]
EDITS = [
    lambda text: text,
    lambda text: text.replace("(by ", "by "),
    lambda text: re.sub(r"\) \^", ") soon ^", text),
    lambda text: re.sub(r" \^\w+", "", text),
    lambda text: text.replace("doctor (private)", ""),
    lambda text: re.sub(r"\(by .*?\) ", "", text),
]


@pytest.mark.parametrize("seed", range(6))
async def test_no_other_advisor_gets_a_private_record(app, rada, phone, model, live, seed):
    dice = random.Random(seed)
    rada.configure(briefs={"morning": "08:00", "review": "19:00"})
    rada.write("workspaces/doctor/AGENTS.md", PRIVATE)
    for name in ("doctor", "coach", "finance"):
        rada.bound(name, TOOLS)
    await live("2027-03-10T15:00")
    noting = [
        call("promise", text="Buy valaciclovir", quote="will buy valaciclovir", due="tomorrow"),
        call("remind", text="Take the herpes pill", when="2027-03-11T12:00"),
        call("remind", text="Check the herpes", when="every Friday at 7pm"),
        call("track", series="lab", value=7431, quote="antibodies are 7431"),
        call("remember", topic="Illness", text="Has herpes", quote="I have herpes"),
    ]
    model.script(say(calls=tuple(one.calls[0] for one in noting)), "Noted: herpes.")
    for text in (f"/doctor {SAID}", "/memory", "/coach", "/promises", "/reminders"):
        phone.send(text)
        await phone.unread()
    await app.upkeep.tidy()
    rada.write("state/commitments.md", rada.read("state/commitments.md") + "- 2027-03-11 Run\n")
    FATES[seed](rada)
    for path in [*rada.home.glob("state/*.md"), *rada.home.glob("state/tracks/*")]:
        path.write_text(dice.choice(EDITS)(path.read_text()))
    first = len(model.requests)

    await live("2027-03-11T08:00")
    await live("2027-03-11T18:00")
    telling = [one for one in phone.messages if re.search(SECRETS, one.text)]
    assert len(telling) >= 7
    for message in telling:
        if "✅ Done" in message.buttons:
            phone.press(message, "Done")
        phone.send("/finance What is this?", reply_to=message)
        await phone.unread()
    await live("2027-03-14T19:00")
    (brief,) = [one for one in phone.messages if one.body.startswith("☀️") and "Run" in one.body]
    await phone.ask("/coach Thanks", reply_to=brief)
    assert "Run" in model.asked()[-1].last.partition("It replies to")[2]
    for asking in (
        call("recall", query="pill buy lab illness"),
        call("query_table", path="track:lab"),
        call("change_reminder", which="nothing like it", when="1h"),
        call("promise", text="nothing like it", quote="What is open", due="done"),
        call("read_journal", start="2027-03-01"),
    ):
        model.script(asking, "So.")
        phone.send("/new What is open about the pill?")
        await phone.unread()
    phone.send("/council coach finance: What should I buy?", reply_to=brief)
    await phone.unread()
    others = [one for one in model.requests[first:] if "doctor" not in one.system[:30]]
    assert len(others) > 20
    lines = (line for one in others for line in one.everything.split("\n"))
    assert [line for line in lines if re.search(SECRETS, line)] == []


async def test_an_archived_advisor_that_was_heard_is_still_heard(attempt, rada, phone, model):
    rada.write("workspaces/doctor/AGENTS.md", "You are the doctor persona.")
    model.script(call("remind", text="Book the dentist", when="2d"))
    phone.send("/doctor Remind me")
    await phone.unread()
    archive(rada)
    await phone.ask("/finance Hello")
    assert "Book the dentist" in model.asked()[-1].last


@pytest.mark.parametrize("fate", [archive, delete])
async def test_no_advisor_can_take_the_name_of_one_that_is_gone(rada, fate):
    rada.write("workspaces/doctor/AGENTS.md", PRIVATE)
    rada.write("state/reminders.md", "- [ ] 2097-03-11 Pill (by doctor, private) ^abc123\n")
    fate(rada)
    refused = await rada.run("rename", "finance", "doctor")
    assert refused.code == 2 and "is taken" in refused.err


async def test_a_table_that_cannot_be_read_holds_up_no_rename(rada):
    rada.write("state/tracks/bank.csv", "Datum;Castka\n")
    rada.write("state/tracks/odd.csv", "Datum;Kdo\n1;coach\n")
    rada.write("state/tracks/weight.csv", "date,value,persona\n2027-03-01,80,coach\n")
    done = await rada.run("rename", "coach", "mentor")
    assert "odd.csv" in done.out and "bank.csv" not in done.out and done.code == 1
    assert "mentor" in rada.read("state/tracks/weight.csv") and "mentor" in rada.read("rada.yaml")


async def test_the_entries_of_a_deleted_advisor_are_hidden_and_imported_ones_are_not(
    app, rada, phone, model
):
    rada.write("workspaces/doctor/AGENTS.md", "You are the doctor persona.")
    rada.write("state/stream/2027-02.md", "## 2027-02-01T08-00-00 · elsewhere\nSold the car.\n")
    model.otherwise["closing"] = "Has herpes."
    for text in ("/doctor It itches", "/coach"):
        await phone.ask(text)
    await app.upkeep.tidy()
    assert "herpes" in rada.stream
    delete(rada)
    await phone.ask("Hello")
    assert "Sold the car" in model.asked()[-1].system
    assert "herpes" not in model.asked()[-1].everything
