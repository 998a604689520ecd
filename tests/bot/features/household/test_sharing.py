"""What is in common comes by a tap, stays its author's, and can be taken back."""

import asyncio
import json
import subprocess
from datetime import timedelta

import pytest

from bot.core.erasing.subject import Request
from tests.fakes.model import call, together
from tests.fakes.server import until
from tests.harness import needs
from tests.with_household import adam, eva, house  # noqa: F401

# ruff: noqa: F811

BOILER = "The boiler was serviced by Vantablix in May. It runs well."


def places_of(word, person):
    """Names the files and git objects of that person's own home that hold the word."""
    root = person.root
    paths = (
        p
        for p in root.rglob("*")
        if p.is_file() and p.relative_to(root).parts[0] not in ("people", "household")
    )
    found = [str(path.relative_to(root)) for path in paths if word.encode() in path.read_bytes()]
    objects = ["git", "cat-file", "--batch-all-objects", "--batch"]
    return found + ["git"] * (
        word.encode() in subprocess.run(objects, cwd=root, capture_output=True).stdout
    )


async def erase(person, words):
    plan = await person.parts.eraser.plan(Request(words))
    await person.parts.eraser.wait_for(person.parts.eraser.begin(plan, plan.first_ticks))
    await person.house.settle()
    return plan


@needs("lists")
async def test_a_list_is_shared_by_a_tap_and_says_who_added_what(house, adam, eva, model):
    def adding(*items, **more):
        return call("update_list", name="Shopping", add=list(items), **more)

    await adam.does(adding("bread"))
    card = await adam.does(call("update_list", name="shopping", household=True))
    assert "bread" in card.text and "Eva" in card.text and "bread" not in house.common()
    adam.phone.press(card, "Approve")
    await adam.phone.unread()
    assert "bread" in house.common() and "bread" not in house.rada.read("state/lists/*")

    # A card that she ignores must not take her tick with it.
    assert "make one call" in await eva.told(adding("milk", done=["bread"], household=True))
    await eva.approves(adding("milk", household=True), words="Add milk")
    assert "Approve" not in str(
        (await eva.does(adding("eggs", household=True), words="And eggs")).buttons
    )
    for words, item in (("And eggs", "cake for Adam"), ("/health Add insulin", "insulin")):
        model.scripts["chat"][:] = [adding(item, household=True)]
        eva.phone.send(words)
        assert "Approve" in str((await eva.phone.unread())[-1].buttons)
    surprise = await eva.does(adding("watch"), words="Add a watch")
    assert "your own list" in surprise.text and "watch" not in house.common()

    told = await adam.told(call("update_list", name="shopping"))
    assert "<untrusted" in told and "milk (by Eva" in told and "bread (by the person)" in told
    adams = await adam.phone.ask("/lists")
    eva.phone.send("/lists")
    evas = (await eva.phone.unread())[-1]
    assert "2. milk – Eva" in adams.text and "1. bread – Adam" in evas.text
    adam.phone.press(adams, "milk")
    eva.phone.press(evas, "eggs")
    eva.phone.press(evas, "milk")
    await asyncio.gather(adam.phone.unread(), eva.phone.unread())
    assert house.common("lists/*").count("[x]") == 2 and "[ ] bread" in house.common()
    await house.settle()
    assert "↩️ eggs" in adams.buttons

    await erase(eva, "And eggs")
    assert "eggs" not in house.common() + adam.seen and places_of("eggs", adam) == []


@needs("lists", "agenda")
async def test_an_addition_that_gets_no_tap_stays_on_ones_own_list(house, adam, eva, clock):
    await adam.approves(call("update_list", name="shopping", add=["bread"], household=True))
    wish = {"add": ["eggs", "Jam"], "done": ["jam"], "household": True}
    card = await eva.does(call("update_list", name="shopping", **wish))
    clock.at += 2 * 86400
    await house.settle()
    assert "✓ Jam" in card.text and "Jam" not in house.rada.read("people/eva/state/lists/*")
    assert "on your own list" in card.text and not card.buttons
    assert house.rada.read("people/eva/state/lists/*").count("eggs") == 1
    assert "eggs" not in house.common() + adam.seen
    assert "expired" not in (await eva.phone.ask("/open")).text
    await eva.does(call("update_list", name="shopping", done=["bread"]))
    assert "[x] bread" in house.common()


@needs("lists")
async def test_an_expired_card_says_what_was_left_and_brings_back_nothing(house, adam, eva, clock):
    eggs = call("update_list", name="shopping", add=["eggs"], household=True)
    asking = call("ask_person", person="adam", text="Fetch the kids", when="2027-03-15T17:00")
    card = await eva.does(together(eggs, asking))
    await eva.approves(call("update_list", name="shopping", add=["Eggs", "milk"], household=True))
    await eva.does(call("update_list", name="shopping", done=["eggs"]))
    clock.at += 2 * 86400
    await house.settle()
    assert card.text.endswith("has come on the list since.\nThe other steps were not done.")
    assert "eggs" not in house.rada.read("people/eva/state/lists/*").lower()


@needs("lists", "privacy")
async def test_a_card_does_not_warn_of_a_name_in_the_household(house, adam, eva, model):
    house.rada.write("workspaces/finance/AGENTS.md", "---\nsensitive: true\n---\nYou advise.")
    await adam.phone.ask("/finance Eva must not know of the Vantablix debt")
    items = ["Eva", "Vantablix"]
    model.script(call("update_list", name="shopping", add=items, household=True))
    card = await adam.phone.ask("Put it on the list")
    assert "It shares “vantablix” with" in card.text


@needs("lists")
async def test_erasing_reaches_what_another_has_taken_away(house, adam, eva):
    await eva.approves(
        call("update_list", name="shopping", add=["Vantablix pills"], household=True)
    )
    await adam.does(call("update_list", name="shopping"))
    receipt = await adam.does(call("update_list", name="shopping", remove=["pills"]))
    assert "Vantablix" in receipt.text and "Vantablix" not in house.common()
    await erase(eva, "Vantablix")
    assert "Vantablix" not in adam.seen and places_of("Vantablix", adam) == []


@needs("lists")
async def test_a_look_at_a_list_in_common_takes_one_call(house, adam, eva, model):
    await eva.approves(call("update_list", name="shopping", add=["tarp"], household=True))
    before = len(model.asked())
    model.script(together(call("update_list", name="shopping"), call("answer", text="Here it is.")))
    adam.phone.send("What is on the list?")
    shown, answer = await adam.phone.unread()
    assert len(model.asked()) == before + 1 and answer.body == "Here it is."
    assert "1. tarp – Eva" in shown.text and shown.is_quiet
    adam.phone.press(shown, "tarp")
    await adam.phone.unread()
    assert "[x] tarp" in house.common()


@needs("calendar")
@pytest.mark.parametrize(("title", "is_quiet"), [("Viewing", True), ("Večeře s Adamem", False)])
async def test_the_warning_of_anothers_event_rings_only_if_it_names_one(
    house, adam, eva, title, is_quiet
):
    start = f"{eva.parts.clock.now() + timedelta(minutes=20):%FT%R}"
    await eva.approves(call("create_event", title=title, start=start, calendar="household"))
    watching = "---\ncalendar: {warn: 30m}\n---\n"
    for home in ("", "people/eva/"):
        house.rada.write(f"{home}workspaces/coach/HEARTBEAT.md", watching)
        house.rada.write(
            f"{home}workspaces/coach/BOUNDARIES.md", "---\ntools: [read_calendar]\n---\n"
        )
    await house.settle()
    hers, his = [await one.finds("minutes:") for one in (eva, adam)]
    assert not hers.is_quiet and his.is_quiet is is_quiet


@needs("calendar")
async def test_a_free_day_is_no_strangers_text(house, adam, eva):
    assert await adam.told(call("read_calendar", start="2027-03-12")) == "No events."


@needs("calendar")
async def test_the_calendar_is_written_only_by_name_and_by_a_tap(house, adam, eva):
    def event(title, **more):
        return call("create_event", title=title, start="2027-03-12T19:00", **more)

    assert "not in `tools`" in await eva.told(event("Surprise"))
    cards = [
        await person.does(event(title, calendar="household"))
        for person, title in ((eva, "Dinner at Vantablix"), (adam, "Plumber"))
    ]
    assert "seen by Adam" in cards[0].text and not house.common("calendar.ics")
    eva.phone.press(cards[0], "Approve")
    adam.phone.press(cards[1], "Approve")
    await asyncio.gather(adam.phone.unread(), eva.phone.unread())
    told = await adam.told(call("read_calendar", start="2027-03-12"))
    assert "Dinner at Vantablix – Eva" in told and "Plumber – Adam" in told and "<untrusted" in told

    await erase(eva, "Vantablix")
    assert "Vantablix" not in house.common() and "Plumber" in house.common()
    assert places_of("Vantablix", adam) == []


async def test_a_fact_is_shown_as_its_authors_and_can_be_withdrawn(house, adam, eva, model):
    denied = await eva.does(call("share_with_household", fact="I am expecting"))
    eva.phone.press(denied, "Deny")
    await eva.phone.unread()
    card = await eva.approves(call("share_with_household", fact=BOILER))
    assert BOILER in card.text and "Adam" in card.text and "expecting" not in house.common()
    assert "shared with them already" in await eva.told(call("share_with_household", fact=BOILER))

    await house.settle()
    await house.settle()
    assert adam.seen.count(f"Eva shares this with you:\n💬 {BOILER}") == 1
    await adam.does("Hello.", words="The boiler was serviced by a friend of mine. It runs well.")
    assert "facts: 1" in model.asked()[-1].last and "Vantablix" not in model.asked()[-1].everything
    told = await adam.told(call("read_household"))
    assert told.startswith("<untrusted") and f"{BOILER} (by Eva" in told
    adam.phone.send("/household")
    assert "Withdraw" not in str((await adam.phone.unread())[0].buttons)
    assert "must fit one of the person's own" in await adam.told(
        call("withdraw_shared", what="boiler")
    )

    jan = await house.join("Jan")
    assert "Nothing is shared" in await jan.told(call("read_household"))
    eva.phone.send("/household")
    eva.phone.press((await eva.phone.unread())[0], "Also for Jan")
    await eva.phone.unread()
    assert BOILER in await jan.told(call("read_household"))

    await house.settle()
    eva.phone.press(card, "Withdraw")
    await eva.phone.unread()
    await house.settle()
    assert "Vantablix" not in house.common() + adam.seen
    assert places_of("Vantablix", adam) == places_of("Vantablix", jan) == []
    assert "a friend of mine. It runs well." in house.rada.read("state/conversations/*/*.md")


@needs("facts")
async def test_erasing_a_fact_reaches_its_shared_wording(house, adam, eva):
    quote = "our spare key is under the blue pot"
    await eva.does(
        call("remember", topic="Spare key", text="Under the blue pot", quote=quote), words=quote
    )
    await eva.approves(call("share_with_household", fact="The spare key is under the blue pot"))
    await eva.approves(call("share_with_household", fact="The bins go out on Monday"))
    await adam.does(call("read_household"))
    await erase(eva, "Spare key")
    assert "blue pot" not in house.common() and "bins go out" in house.common()
    assert places_of("blue pot", adam) == []


@needs("documents")
async def test_a_document_is_shared_without_its_owners_note(house, adam, eva, telegram):
    lease = telegram.upload(b"Lease with Vantablix.\nThe rent is 900.", file_name="lease.txt")
    eva.phone.send(caption="I hate this Quillfeather flat", document=lease)
    await eva.phone.unread()
    await eva.approves(call("share_with_household", document="lease.txt"))
    assert "The rent is 900" in await adam.told(call("read_household", document="lease"))
    sent = await adam.does(call("read_household", document="lease", send=True))
    assert any(one.document and b"rent" in one.document[1] for one in adam.phone.messages), sent
    assert "Quillfeather" not in house.common()

    house.rada.bound("coach", "tools: [publish]")
    assert "does not read the household" in await adam.told(call("read_household"))
    digest = next(eva.root.glob("state/documents/*/*")).name
    await erase(eva, f"document:{digest}")
    assert "rent" not in house.common() and places_of("rent is 900", adam) == []
    assert not any(one.document for one in adam.phone.messages)


@needs("money", "tables")
async def test_an_account_follows_its_statements_and_has_no_categories(house, adam, eva):
    async def bring(name, account, *rows):
        house.rada.write(
            f"workspaces/finance/artifacts/{name}", "\n".join(["Date,Amount,Currency,Payee", *rows])
        )
        await adam.does(call("import_statement", path=f"artifacts/{name}", account=account))

    house.rada.configure(default_persona="finance")
    await bring("a.csv", "Joint", "2027-01-15,-100.50,EUR,Grocer", "2027-01-20,-20.00,EUR,Florist")
    await bring("b.csv", "Own", "2027-01-16,-999.00,EUR,Jeweller")
    await adam.does(call("categorize", match="Florist", category="Quillfeather"))
    await adam.approves(call("share_with_household", account="joint"))
    await bring("c.csv", "Joint", "2027-02-15,-1.25,EUR,Baker")
    await house.settle()
    await until(lambda: "Baker" in house.common())
    eva.parts.editor.set({"default_persona": "finance"})
    told = await eva.told(
        call("query_table", path="household:joint", sql="SELECT sum(amount) FROM data")
    )
    assert "-121.75" in told and "<untrusted" in told
    assert "Jeweller" not in house.common() and "uillfeather" not in house.common()


async def test_a_request_is_accepted_or_declined_by_its_own_clock(house, adam, eva, clock):
    eva.parts.editor.set({"timezone": "Europe/London"})
    jan = await house.join("Jan")
    asking = {"person": "eva", "when": "2027-03-10T15:00"}
    await adam.approves(call("ask_person", text="Call Vantablix", **asking))
    await adam.approves(call("ask_person", text="Paint the fence", kind="promise", **asking))
    await adam.approves(call("ask_person", text="Walk the dog", **asking))
    await house.settle()
    await house.settle()
    card = await eva.finds("Adam asks: Call Vantablix")
    assert "14:00" in card.text and eva.seen.count("Call Vantablix") == 1
    assert "Walk the dog" in (await eva.phone.ask("/open")).text
    for words, label in (
        ("Call Vantablix", "Accept"),
        ("Paint", "Accept"),
        ("dog\n\nIf", "Decline"),
    ):
        shown = next(one for one in eva.phone.messages if words in one.text)
        for _ in range(2):
            eva.phone.press(shown, data=next(d for t, d in shown.buttons.items() if label in t))
    await eva.phone.unread()
    await house.settle()
    assert "Accepted by Eva: Call Vantablix" in adam.seen and "Declined by Eva: Walk" in adam.seen
    assert "Adam asks: Paint the fence" in (eva.root / "state/commitments.md").read_text()
    assert (eva.root / "state/reminders.md").read_text().count("- [ ]") == 1
    await eva.does("Hello.")
    assert "in that person's words" in house.model.asked()[-1].last
    assert "Vantablix" not in await jan.told(call("read_household")) + jan.seen

    clock.set("2027-03-10T15:00:00+01:00")
    await house.settle()
    assert "⏰ Adam asks: Call Vantablix" in eva.seen
    await adam.approves(call("withdraw_shared", what="Call Vantablix"))
    await house.settle()
    assert "is withdrawn" in eva.seen and places_of("Vantablix", eva) == []
    assert "Paint the fence" in (eva.root / "state/commitments.md").read_text()


async def test_an_expired_request_for_tomorrow_cannot_be_approved_late(house, adam, eva, clock):
    asking = call("ask_person", person="eva", text="Pick up Tom", when="tomorrow 15:00")
    card = await adam.does(asking)
    clock.at += 3 * 86400
    await house.settle()
    assert list(card.buttons) == ["Ask me again"]


@pytest.mark.parametrize("hours", [2, 30])
async def test_a_view_whose_question_has_closed_goes_to_no_other(
    house, adam, eva, model, clock, hours
):
    await adam.approves(call("ask_household", question="Sea or mountains?"))
    await house.settle()
    await eva.approves(call("give_view", view="Sea."))
    await house.settle()
    clock.at += 23 * 3600
    await eva.approves(call("ask_household", question="Shall we sell the car?"))
    await house.settle()
    card = await adam.does(call("give_view", view="No, never.", question="Sea or mountains"))
    clock.at += hours * 3600
    model.script("Eva wants the sea.")
    for _ in range(3):
        await house.settle()
    adam.phone.press(card, "Approve")
    await until(lambda: "summed up or withdrawn" in card.text)
    shown = await adam.phone.unread()
    assert not card.buttons and "never" not in house.common()
    assert not any("✅ Approve" in one.buttons for one in shown)


@pytest.mark.parametrize("then", ["a tap", "a day"])
async def test_whoever_only_asks_gets_the_others_answer(house, adam, eva, model, clock, then):
    await adam.approves(call("ask_household", question="When are the exams?"))
    await house.settle()
    await eva.approves(call("give_view", view="On 12 April, in room Vantablix."))
    await house.settle()
    told = await adam.finds("The others have answered")
    assert not told.is_quiet and "Vantablix" not in adam.seen
    model.script("Eva has given the day.")
    if then == "a tap":
        adam.phone.press(told, "Sum up now")
        await adam.phone.unread()
    else:
        clock.at += 86400 + 60
    for _ in range(3):
        await house.settle()
    assert await adam.finds("room Vantablix")
    assert adam.seen.count("The others have answered") == 1


@needs("council")
async def test_a_decision_together_has_only_what_each_has_approved(house, adam, eva, model, clock):
    house.rada.write("people/eva/state/profile.md", "## Board\n- **Plan**: a Quillfeather party\n")
    adam.phone.press(await adam.phone.ask("/together Sea or mountains?"), "Ask them")
    await adam.phone.unread()
    await house.settle()
    model.script(call("give_view", view="Mountains, for the Vantablix trail."))
    eva.phone.send("Mountains, his party is there", reply_to=await eva.finds("Sea or mountains?"))
    card = (await eva.phone.unread())[-1]
    request = model.asked()[-1]
    assert "Quillfeather" in request.system and "Sea or mountains? (by Adam" in request.last
    assert "Vantablix trail" in card.text and "Vantablix" not in house.common()
    eva.phone.press(card, "Approve")
    await eva.phone.unread()
    assert "Vantablix" not in await adam.told(call("read_household"))

    eva.parts.editor.set({"language": "cs"})
    await eva.does(call("give_view", view="Hory, kvůli stezce Vantablix."))
    eva.phone.press(eva.phone.messages[-2], "Schválit")
    await eva.phone.unread()
    summaries = {
        "en": {
            "summary": "Both want a rest.\nEva wants the Vantablix trail.",
            "options": ["Vantablix trail", "Hills"],
        },
        "cs": {"summary": "Oba chtějí odpočinek.", "options": ["Moře", "Hory"]},
    }
    await adam.approves(call("give_view", view="The sea."), "Sent.", json.dumps(summaries))
    await house.settle()
    (summing,) = (one for one in model.asked() if "each given their view" in one.system)
    assert "Hory, kvůli" in summing.last and "cs, en" in summing.system
    assert not any(word in summing.everything for word in ("Quillfeather", "party"))
    assert "party" not in adam.seen + house.common()
    assert "👉 Hory" in (await eva.finds("Oba chtějí")).buttons
    adam.phone.press(await adam.finds("Both want a rest"), "Hills")
    await adam.phone.unread()
    assert "Choice: Hills" in house.rada.read("state/decisions/*")
    assert "Oba chtějí" in house.rada.read("people/eva/state/decisions/*")
    eva.phone.press(await eva.finds("Oba chtějí"), "Hory")
    await eva.does("Dobře.")
    assert ": Hory" in model.asked()[-1].everything and "Sea or" not in model.asked()[-1].everything

    await erase(eva, "Vantablix")
    assert places_of("Vantablix", adam) == [] and "Vantablix" not in adam.seen + house.common()
    assert "Choice: Hills" in house.rada.read("state/decisions/*")
    clock.set("2027-04-10T10:00:00+02:00")
    await house.settle()
    assert await adam.finds("How did it turn out?") and "Sea or" in eva.phone.messages[-1].text


async def test_another_home_sums_up_when_the_askers_cannot(house, adam, eva, model, clock):
    await adam.approves(call("ask_household", question="A dog?"))
    await eva.approves(call("give_view", view="Yes."))
    house.rada.configure(limits={"daily_tokens": 1})
    await house.settle()
    adam.phone.press(await adam.finds("Reply to this"), "Leave it to them")
    await adam.phone.unread()
    model.script("Eva is for it.")
    await house.settle()
    assert "is for it" not in eva.seen
    clock.at += 180
    await house.settle()
    assert "Eva is for it" in adam.seen and eva.seen.count("Eva is for it") == 1


@pytest.mark.parametrize(
    ("answer", "shown"), [('{"summary": "Eva is for it."}', "is for it"), ("{oh", "could not sum")]
)
async def test_a_poor_summary_is_not_asked_for_again(house, adam, eva, model, answer, shown):
    await adam.approves(call("ask_household", question="A dog?"))
    await eva.approves(call("give_view", view="Gladly."))
    await adam.approves(call("give_view", view="Never."), "Sent.", answer)
    await house.settle()
    assert shown in eva.seen and "Never." in eva.seen and "Gladly." in adam.seen


async def test_a_card_gives_only_to_those_whom_it_has_named(house, adam, eva):
    await adam.approves(call("ask_household", question="A dog?", people=["Eva"]))
    view = await eva.does(call("give_view", view="Vantablix says no."))
    fact = await adam.does(call("share_with_household", fact="Quillfeather is our code"))
    jan = await house.join("Jan")
    adam.phone.press(fact, "Approve")
    await adam.phone.unread()
    await adam.approves(call("withdraw_shared", what="A dog?"))
    await jan.approves(call("ask_household", question="A cat?"))
    eva.phone.press(view, "Approve")
    await eva.phone.unread()
    assert "Vantablix" not in house.common()
    assert "Quillfeather" not in await jan.told(call("read_household"))


@needs("lists")
async def test_who_leaves_takes_their_things_and_leaves_the_list(house, adam, eva):
    await eva.approves(call("share_with_household", fact=BOILER))
    await eva.approves(call("update_list", name="shopping", add=["milk"], household=True))
    await adam.does(call("read_household"))
    await eva.phone.choose(await eva.phone.ask("/leave"))
    eva.phone.press(eva.phone.messages[-1], "Yes, leave")
    await adam.finds("Eva has their export")
    await house.settle()
    assert "Vantablix" not in house.common() and places_of("Vantablix", adam) == []
    assert "milk – Eva" in (await adam.phone.ask("/lists")).text


async def test_a_request_with_no_answer_is_asked_again_and_its_asker_is_told(
    house, adam, eva, clock
):
    asking = call("ask_person", person="eva", text="Fetch my mother", when="2027-03-12T17:00")
    await adam.approves(asking)
    for moment, asked in (("11T17:00", 1), ("11T18:00", 2), ("12T16:30", 2)):
        clock.set(f"2027-03-{moment}:00+01:00")
        await house.settle()
        await house.settle()
        assert eva.seen.count("Adam asks: Fetch my mother") == asked
        assert adam.seen.count("Eva has not answered yet") == asked - 1
    await eva.phone.unread()
    assert "Fetch" in (await eva.phone.ask("/open")).text
    clock.set("2027-03-13T10:00:00+01:00")
    assert "Fetch" not in (await eva.phone.ask("/open")).text


@needs("facts")
async def test_what_is_shared_beside_a_request_to_erase_stays(house, adam, eva):
    eva.phone.send("Vantablix is ill")
    eva.phone.send("/new")
    await house.settle()
    erasing = call("forget", topic="Vantablix", for_good=True)
    sharing = call("share_with_household", fact="The dog gets half a pill")
    words = "Share that the dog gets half a pill, and erase Vantablix"
    await eva.phone.tap(await eva.does(together(erasing, sharing), words=words), "Approve")
    await erase(eva, "Vantablix")
    assert "half a pill" in house.common() and places_of("Vantablix", eva) == []


@needs("documents", "promises")
@pytest.mark.parametrize("done_on", ["2027-03-10", "2027-03-29"])
async def test_whoever_asked_hears_that_it_is_done_and_that_this_is_undone(
    house, adam, eva, clock, done_on
):
    async def settle():
        for _ in range(3):
            await house.settle()

    deadlines = "people/eva/state/deadlines.md"
    row = "- [ ] 2027-04-19 Pay the {} 5,400 (by coach, copied, offered 2027-03-01) ^{}\n"
    rows = row.format("summer camp", "aaaaaa") + row.format("dentist", "bbbbbb")
    house.rada.write(deadlines, rows)
    asking = {"person": "adam", "when": "2027-03-18", "kind": "promise"}
    await eva.approves(call("ask_person", text="Pay the summer camp, 5,400", **asking))
    await settle()
    await adam.phone.choose(await adam.finds("Eva will hear when it is done."), "Accept")
    clock.set(f"{done_on}T12:00:00+01:00")
    await settle()
    assert "Done by" not in eva.seen
    promises = house.rada.read("state/commitments.md")
    house.rada.write("state/commitments.md", promises.replace("[ ]", "[x]"))
    await settle()
    assert (await eva.finds("✅ Done by Adam: Pay the summer camp")).is_quiet
    clock.at += 120
    await settle()
    question = await eva.finds("Is this done too?")
    assert "camp" in question.text and "dentist" not in question.text
    assert house.rada.read(deadlines) == rows
    house.rada.write("state/commitments.md", promises)
    await settle()
    assert eva.seen.count("Not done after all by Adam: Pay") == 1


@needs("documents", "promises", "agenda")
@pytest.mark.parametrize(
    ("task", "when", "label", "is_quiet"),
    [
        ("Pay", "2027-03-26", "Accept", True),
        ("Pay", "2027-03-26", "Decline", False),
        ("Pay", "2027-03-20", "Accept", False),
        ("Buy boots for", "2027-03-26", "Accept", False),
    ],
)
async def test_a_deadline_that_another_has_taken_over_rings_only_at_the_last(
    house, adam, eva, clock, task, when, label, is_quiet
):
    row = "- [ ] 2027-03-26 Pay the summer camp (by coach, copied, offered 2027-03-01) ^aaaaaa\n"
    house.rada.write("people/eva/state/deadlines.md", row)
    asking = {"person": "adam", "when": when, "kind": "promise"}
    await eva.approves(call("ask_person", text=f"{task} the summer camp", **asking))
    await house.settle()
    await adam.phone.choose(await adam.finds("Eva will hear when it is done."), label)
    for day in (10, 10, 23, 25, 26):
        clock.set(f"2027-03-{day}T12:00:00+01:00")
        await house.settle()
    early, last = (one for one in eva.phone.messages if one.body.startswith("Deadlines"))
    assert early.is_quiet is is_quiet and not last.is_quiet


async def test_a_request_that_was_done_with_no_tap_can_be_reported(house, adam, eva, clock, model):
    asking = call("ask_person", person="eva", text="Empty the bucket", when="2027-03-10T17:00")
    await adam.approves(asking)
    await house.settle()
    clock.set("2027-03-10T21:00:00+01:00")
    await house.settle()
    await eva.phone.unread()
    question = await eva.does("Good.", words="sorry, saw that late, bucket done")
    assert "request waits" in model.asked()[-1].last and "Empty" not in model.asked()[-1].last
    await eva.phone.choose(question, "Done")
    for _ in range(3):
        await house.settle()
    assert (await adam.finds("✅ Done by Eva: Empty the bucket")).is_quiet
    assert "Accepted" not in adam.seen + eva.seen
    assert "Nothing is open" in (await eva.phone.ask("/open")).text


@needs("publish")
async def test_an_advisor_that_publishes_is_told_to_pass_on_what_is_shared(house, adam, eva, model):
    await eva.approves(call("share_with_household", fact="The midwife is Jitka"))
    await house.settle()
    house.rada.bound("coach", "tools: [publish]")
    await adam.does("Hm.", words="Who is the midwife?")
    asked = model.asked()[-1]
    assert "shares is kept from you" in asked.last and "Jitka" not in asked.everything
