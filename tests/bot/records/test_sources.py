"""Each thing that the person says is one record, as said, and an edit replaces it."""

import csv
import re

import pytest

from tests.fakes.model import call, say
from tests.harness import needs

pytestmark = needs("promises", "reminders", "tracks", "facts")
SPENDING = "state/tracks/spending.csv"


@pytest.fixture(autouse=True)
def _granted(rada):
    rada.configure(briefs={"review": "19:00"})
    for name in ("coach", "finance"):
        rada.bound(name, "tools: [promise, track]")


@pytest.fixture
def tell(app, phone, model):
    async def tell(text, *calls, is_edit=False, **more):
        model.script(*[say(calls=tuple(one.calls[0] for one in calls))] * bool(calls), "Good.")
        phone.edit(text) if is_edit else phone.send(text, **more)
        last = phone.last_sent
        shown = await phone.unread()
        phone.last_sent = last
        return shown

    return tell


def spent(value, quote, **more):
    return call("track", series="spending", value=value, quote=quote, **more)


def entries(rada, *columns):
    rows = csv.DictReader(rada.read(SPENDING).splitlines())
    return [" ".join(row[column] for column in columns) for row in rows]


async def test_two_days_are_two_promises_and_a_later_message_moves_one(tell, rada):
    said = "I'll run on Tuesday and on Thursday"
    await tell(said, *(call("promise", text="Run", quote=said, due=day) for day in ("Tue", "Thu")))
    assert "2027-03-16 Run" in rada.read("state/commitments.md")
    assert "2027-03-11 Run" in rada.read("state/commitments.md")
    await tell("Friday, not Thursday", call("promise", text="Run", quote="Friday, not", due="Fri"))
    await tell(
        "I will run on Sunday too", call("promise", text="Run", quote="Sunday too", due="Sun")
    )
    days = [line[6:16] for line in rada.read("state/commitments.md").splitlines()[2:]]
    assert sorted(days) == ["2027-03-12", "2027-03-14", "2027-03-16"]


async def test_the_same_amount_twice_is_two_entries_and_each_has_its_undo(tell, rada, phone):
    ticket = spent(40, "40 EUR each")
    (receipt,) = await tell("Two tickets, 40 EUR each", ticket, ticket)
    for _ in range(2):
        await tell("Coffee 3 EUR", spent(3, "Coffee 3 EUR"))
    await tell("Thanks", spent(3, "Coffee 3 EUR"))
    assert entries(rada, "value", "unit") == ["40 EUR", "40 EUR", "3 EUR", "3 EUR"]
    await phone.choose(receipt, "Undo", "40 EUR")
    assert entries(rada, "value") == ["40", "3", "3"]
    await phone.choose(receipt, "40 EUR")
    assert entries(rada, "value") == ["3", "3"]


async def test_a_number_is_stored_exactly_in_its_unit_on_the_day_of_its_message(tell, rada, clock):
    yesterday = int(clock.at) - 20 * 3600
    said = "Sent 0.00123456 BTC"
    (receipt,) = await tell(said, spent(0.00123456, said), date=yesterday)
    assert entries(rada, "date", "time", "value", "unit") == ["2027-03-09 14:00 0.00123456 BTC"]
    assert receipt.body == "Good.\n\n📈 spending: 0.00123456 BTC (yesterday)"


@pytest.mark.parametrize("between", ["", "/finance Hello"])
async def test_an_edited_message_replaces_its_number(tell, rada, phone, model, clock, between):
    (old,) = await tell("Lunch was 180 EUR", spent(180, "Lunch was 180 EUR"))
    lunch = phone.last_sent
    if between:
        await tell(between)
    clock.at += 20 * 3600 * bool(between)
    phone.last_sent = lunch
    (receipt,) = await tell("Lunch was 18 EUR", spent(18, "Lunch was 18 EUR"), is_edit=True)
    assert entries(rada, "date", "value") == ["2027-03-10 18"] and receipt.speaker == "Coach"
    assert "has been taken back: 📈 spending: 180 EUR" in model.asked()[-2].last
    assert "Taken back" in receipt.body and not old.buttons
    clock.at += 5
    await tell("Lunch was 19 EUR", spent(19, "Lunch was 19 EUR"), is_edit=True)
    assert entries(rada, "value") == ["19"]


async def test_an_edited_message_replaces_its_fact_promise_and_reminder(tell, rada, model):
    def noting(name):
        return (
            call("remember", topic="Sister", text=name, quote=f"my sister {name}"),
            call("promise", text=f"Ring {name}", quote=f"ring my sister {name}", due="Friday"),
            call("remind", text=f"Ring {name}", when="2d"),
        )

    await tell("I will ring my sister Anna, remind me", *noting("Anna"))
    await tell("I will ring my sister Hana, remind me", *noting("Hana"), is_edit=True)
    for file in ("pages/coach.md", "commitments.md", "reminders.md"):
        assert "Hana" in rada.read(f"state/{file}") and "Anna" not in rada.read(f"state/{file}")


async def test_what_an_edit_took_back_has_undo(tell, rada, phone):
    await tell("Lunch was 180 EUR", spent(180, "Lunch was 180 EUR"))
    before = rada.read(SPENDING)
    (receipt,) = await tell("The lunch was 180 EUR", is_edit=True)
    assert entries(rada, "value") == []
    await phone.choose(receipt, "Undo")
    assert rada.read(SPENDING) == before


async def test_an_entry_leaves_the_persons_notes_cells_and_dialect_as_they_are(tell, rada):
    mine = "My spending\nSince March\n\nDate;Value;Change;Note\n4. 3. 2027;82,50;-0.5;=A1\n"
    rada.write(SPENDING, mine)
    await tell("It was 12.5 today", spent(12.5, "was 12.5"))
    *kept, new = rada.read(SPENDING).splitlines()
    assert kept == mine.replace("Note", "Note;time;quote;persona;source").splitlines()
    assert new.startswith("2027-03-10;12,5;;;10:00;was 12.5;coach;")


async def test_a_reminder_belongs_to_the_message_that_asked_for_it(tell, rada):
    await tell("I have to call the dentist")
    await tell("Remind me at 4pm", call("remind", text="Call the dentist", when="at 4pm"))
    await tell(
        "Remind me at 5pm", call("remind", text="Call the dentist", when="at 5pm"), is_edit=True
    )
    assert re.findall(r" (\d\d:\d\d) ", rada.read("state/reminders.md")) == ["17:00"]


async def test_tomorrow_counts_from_the_day_of_the_message(tell, rada, clock):
    said = "I will call tomorrow, and remind me tomorrow at 5pm"
    await tell(
        said,
        call("promise", text="Call", quote="I will call tomorrow", due="tomorrow"),
        call("remind", text="Call", when="tomorrow at 5pm"),
        date=int(clock.at) - 14 * 3600,
    )
    assert "2027-03-10 Call" in rada.read("state/commitments.md")
    assert "2027-03-10 17:00" in rada.read("state/reminders.md")


async def test_an_edit_replaces_a_repeating_reminder_that_has_rung(tell, rada, live):
    await tell("Daily at 11am", call("remind", text="Pill", when="every day at 11am"))
    assert len(await live("2027-03-10T11:00")) == 1
    await tell("Daily at 1pm", call("remind", text="Pill", when="every day at 1pm"), is_edit=True)
    assert re.findall("`(.*)`", rada.read("state/reminders.md")) == ["0 13 * * *"]


async def test_an_edit_replaces_a_number_that_a_colleague_has_entered(tell, rada, phone):
    await tell("Lunch was 180 EUR")
    lunch = phone.last_sent
    await tell("/finance Note my lunch", spent(180, "Lunch was 180 EUR"))
    assert entries(rada, "value") == ["180"]
    phone.last_sent = lunch
    await tell("Lunch was 18 EUR", spent(18, "Lunch was 18 EUR"), is_edit=True)
    assert entries(rada, "value") == ["18"]


async def test_a_further_promise_replaces_none_and_a_moved_one_says_so(tell, rada):
    def calling(day):
        return call("promise", text="Call mum", quote=f"call mum on {day}", due=day)

    await tell("I'll call mum on Thursday", calling("Thursday"))
    await tell("And I'll call mum on Sunday too", calling("Sunday"))
    (receipt,) = await tell("I'll call mum on Friday instead", calling("Friday"))
    assert "on Friday: Call mum (and not tomorrow)" in receipt.body
    assert re.findall(r'on (\w+)"', rada.read("state/commitments.md")) == ["Friday", "Sunday"]


async def test_dropping_one_series_leaves_another_of_the_same_words(tell, rada, live, phone):
    said = "I'll run every Tuesday at 7am and every Saturday at 10am"
    dues = ("every Tuesday at 7am", "every Saturday at 10am")
    await tell(said, *(call("promise", text="Run", quote=said, due=due) for due in dues))
    (saturday,) = await live("2027-03-13T10:00")
    await phone.choose(saturday, "Drop")
    assert re.findall("`(.*)`", rada.read("state/commitments.md")) == ["0 7 * * TUE"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1250"])
async def test_a_spreadsheet_can_still_read_the_accents_after_an_entry(tell, rada, encoding):
    saved = "date;value;unit;note\r\n2027-03-01;1,5;Kč;příliš žluťoučký kůň úpěl\r\n"
    path = rada.write(SPENDING, saved.encode(encoding))
    await tell("It was 12 today", spent(12, "was 12"))
    data = path.read_bytes()
    assert data.startswith(b"\xef\xbb\xbf") and data.count(b"\r\n") == 3 and "kůň".encode() in data


@needs("files")
async def test_an_edit_closes_the_card_of_that_message_and_no_other(app, rada, phone, model):
    rada.bound("coach", "tools: [delete_files]")
    files = {name: rada.write(f"workspaces/coach/artifacts/{name}.md", name) for name in "abc"}

    def deleting(name):
        model.script(call("delete_files", paths=[f"artifacts/{name}.md"]))

    deleting("a")
    mistyped = await phone.ask("Delete a")
    first = phone.last_sent
    deleting("b")
    other = await phone.ask("Also delete b")
    phone.last_sent = first
    deleting("c")
    phone.edit("Delete c")
    (card,) = await phone.unread()
    assert "You edited your message" in mistyped.body and not mistyped.buttons
    assert "The card for `delete_files` came of the earlier version" in model.asked()[-1].last
    for one in (other, card):
        await phone.choose(one, "Approve")
    assert [name for name, file in files.items() if file.exists()] == ["a"]


@needs("files")
@pytest.mark.parametrize("edited", ["request", "aside"])
async def test_a_card_after_a_late_tap_still_belongs_to_its_own_message(
    app, rada, phone, model, edited
):
    rada.bound("coach", "tools: [delete_files]")
    for name in "ab":
        rada.write(f"workspaces/coach/artifacts/{name}.md", name)
    model.script(call("delete_files", paths=["artifacts/a.md"]))
    first = await phone.ask("Delete a and then b")
    sent = {"request": phone.last_sent}
    await phone.ask("Whats the wether")
    sent["aside"] = phone.last_sent
    model.script(call("delete_files", paths=["artifacts/b.md"]))
    await phone.choose(first, "Approve")
    await app.until_answered()
    second = (await phone.unread())[-1]
    phone.last_sent = sent[edited]
    phone.edit("Never mind")
    await phone.unread()
    assert bool(second.buttons) is (edited == "aside")
