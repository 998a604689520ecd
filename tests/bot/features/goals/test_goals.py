from datetime import date

import pytest

from bot.core.events import GoalLineWanted, SeriesWanted, on
from bot.core.feature import Feature
from bot.core.readings import Reading, Readings
from tests.bot.app.test_page import fill, press, words
from tests.bot.with_page import app_with_page, signed_in_browser  # noqa: F401
from tests.fakes.model import call
from tests.harness import needs

SAID = "I want to be 87 kg by June, tell me if I drift"
GOAL = {"text": "Get lighter", "quote": SAID, "series": "weight", "target": 87, "by": "2027-06-01"}


@pytest.fixture
def weigh(use):
    def weigh(value):
        use.said.append(f"I weigh {value} kg")
        return use("track", series="weight", value=value, quote=use.said[-1])

    return weigh


async def test_a_weight_goal_is_watched_from_the_first_word_to_its_last_day(
    browser, phone, model, live, weigh, rada
):
    weigh(92)
    model.script(call("set_goal", **GOAL), "Good.")
    assert (await phone.ask(SAID)).body == "Good.\n\n🎯 Get lighter: 87 kg by 1 June"
    assert await live("2027-03-17T10:00") == []
    weigh(91.6)
    assert await live("2027-03-24T10:00") == []
    calls = len(model.asked())
    weigh(92.8)
    (drift,) = await live("2027-03-24T10:01")
    assert drift.is_quiet
    assert drift.body == (
        "🎯 This goal is drifting.\nGet lighter (87 kg by 1 June). 24 March: 92.8 kg. On a "
        "straight line it would be 91.2 kg today. At this pace you do not get there."
    )
    assert await live("2027-03-31T10:00") == []
    weigh(92.5)
    (silent,) = await live("2027-05-31T10:00", 10 * 86400)
    assert "no number since 31 March" in silent.body and "pace" not in silent.body
    (last,) = await live("2027-06-01T10:00")
    assert "Today is the last day" in last.body and "92.5 kg" in last.body
    assert await live("2027-06-03T10:00") == [] and len(model.asked()) == calls

    model.script("Let us look.")
    await phone.ask("/finance How am I doing?")
    assert "newest 92.5 on 2027-03-31, 1.8 behind the straight line" in model.asked()[-1].last
    assert "Get lighter (87 kg by 1 June)" in (await phone.ask("/goals")).body
    for page in ("/numbers", "/goals"):
        assert '<polyline class="goal"' in (await browser.get(page)).text
    assert "<progress" in (await browser.get("/today")).text
    goals = await browser.get("/goals")
    assert "Write a number" in (await fill(browser, goals, "Target", None, "less")).text
    edited = await fill(browser, goals, "Target", None, "86,5", "2027-07-01")
    assert "86.5 kg by 1 July" in words(edited)
    await press(browser, edited, "Undo")
    await press(browser, await browser.get("/goals"), "Drop")
    assert "- [-] 2027-06-01 Get lighter `weight down to 87 kg" in rada.read("state/goals.md")


@needs("briefs", "promises")
@pytest.mark.parametrize(
    ("value", "word"), [(91, "on course"), (91.9, "on course"), (92.2, "behind")]
)
async def test_the_morning_brief_says_in_a_word_how_it_stands(use, weigh, live, rada, value, word):
    weigh(92)
    use.said.append(SAID)
    use("set_goal", **GOAL)
    await live("2027-03-17T10:00")
    weigh(value)
    rada.configure(briefs={"morning": "08:00"})
    rada.write("state/commitments.md", "- [ ] 2027-03-18 Run\n")
    *_, brief = await live("2027-03-18T08:00")
    assert brief.body.endswith(f"Goals\n\n• Get lighter. 17 March: {value} kg. That is {word}.")


async def test_reaching_it_is_said_once_and_a_new_target_replaces_the_old(use, weigh, live, rada):
    use.said.append(SAID)
    use("set_goal", **GOAL)
    weigh(88)
    assert await live("2027-03-15T10:00") == []
    weigh(86.9)
    (reached,) = await live("2027-03-15T10:01")
    assert reached.body.startswith("🎉") and list(reached.buttons) == ["✅ Done", "🗑 Drop"]
    weigh(86.5)
    use("set_goal", **GOAL)
    assert await live("2027-03-16T10:00") == []
    use("set_goal", **GOAL | {"target": 84})
    assert rada.read("state/goals.md").count("- [ ]") == 1
    assert use("set_goal", **GOAL | {"by": "never"}) == "Marked as dropped."


async def test_a_budget_counts_one_kind_of_spending_and_speaks_when_it_is_passed(use, live):
    def spend(value, note):
        use.said.append(f"I paid ${value} for {note}")
        return use("track", series="spending", value=value, quote=use.said[-1], note=note)

    use.said.append("no more than $10 a week on coffee")
    spend(6.1, "Coffee")
    spend(40, "lunch")
    goal = {"text": "Less coffee", "quote": use.said[0], "per": "week", "at_most": 10}
    assert "this week (from 2027-03-08) 6.1, 3.9 left" in use("set_goal", series="coffee", **goal)
    assert "10.3, 0.3 over" in spend(4.2, "coffee") and "Goal" not in spend(9, "lunch")
    (over,) = await live("2027-03-10T10:01")
    assert over.body.endswith("This week: 10.3 of 10 $. That is 0.3 $ over.")
    spend(3, "coffee")
    assert await live("2027-03-15T10:00") == []
    assert "the week before 13.3" in use("set_goal", series="spending/coffee", **goal)


def test_another_feature_can_supply_the_numbers(use, parts):
    def books(event):
        payments = [Reading(date(2027, 3, 2), 4100, unit="CZK")]
        return Readings(payments, date(2027, 3, 5)) if event.source == "till" else None

    parts.registry.fill([*parts.registry.features, Feature(listeners=[on(SeriesWanted, books)])])
    use.said.append("6000 Kč a month for food")
    goal = {"text": "Food", "quote": use.said[0], "per": "month", "at_most": 6000}
    assert "4100, 1900 left; known up to 2027-03-05" in use("set_goal", series="till:food", **goal)


@pytest.mark.parametrize(
    ("changes", "problem"),
    [
        ({"by": ""}, "give `target` and `by`"),
        ({"at_most": 3}, "give `target` and `by`"),
        ({"by": "2026-06-01"}, "a day from today on"),
        ({"quote": "I want to be thin"}, "did not write"),
        ({"quote": "down to 190 lbs", "target": 190}, "kept in kg"),
    ],
)
def test_a_goal_that_cannot_be_measured_is_refused(use, weigh, parts, changes, problem):
    weigh(92)
    use.said += [SAID, "down to 190 lbs"]
    assert problem in use("set_goal", **GOAL | changes)
    assert parts.registry.books["goals"].all() == []


async def test_a_private_number_reaches_no_shared_goal(use, weigh, rada, phone, app, parts):
    rada.write("workspaces/finance/AGENTS.md", "---\nprivate: true\n---\nYou advise.")
    weigh(92)
    use.said.append(SAID)
    use("set_goal", **GOAL)
    use.persona = "finance"
    weigh(95.5)
    use("set_goal", **GOAL | {"text": "Secret aim", "target": 70})
    shared, private = (await phone.ask("/goals")).body.split("\n")
    assert "92 kg" in shared and "95.5 kg" in private
    wanted = GoalLineWanted("track:weight", [(date(2027, 3, 10), 92)], parts.home.persona("coach"))
    assert parts.registry.emit(wanted) == [[(date(2027, 3, 10), 92), (date(2027, 6, 1), 87)]]


async def test_a_goal_goes_the_right_way_after_a_slip_or_a_long_pause(use, weigh, live):
    weigh(82)
    use.said += [SAID, "That was 92, not 82", "My waist was 80 cm", "I want a waist of 90 cm"]
    use("set_goal", **GOAL)
    told = use("track", series="weight", value=92, quote="92, not 82", correct=True)
    assert "(weight down to 87 kg by 2027-06-01): newest 92" in told
    use("track", series="waist", value=80, quote="waist was 80 cm", at="2026-06-01")
    use("set_goal", **GOAL | {"series": "waist", "target": 90, "quote": use.said[-1]})
    use.said.append("It is 99 cm")
    told = use("track", series="waist", value=99, quote="It is 99 cm")
    assert "newest 99" in told and "reached" not in told and "weight" not in told
    assert await live("2027-03-10T11:00") == []


def test_runs_add_up_towards_a_distance_that_no_one_run_could_be(use):
    use.said += ["I ran 8 km", "I ran 6 km", "500 km by December"]
    use("track", series="running", value=8, quote="I ran 8 km")
    goal = {"text": "Run", "quote": use.said[-1], "series": "running", "by": "2027-12-01"}
    assert "newest 8" in use("set_goal", **goal, target=21)
    use("set_goal", **goal, target=500)
    assert "total 14 on" in use("track", series="running", value=6, quote="I ran 6 km")


def test_ending_the_goal_that_was_just_replaced_leaves_the_new_one(use, rada):
    use.said.append(SAID)
    use("set_goal", **GOAL)
    use.said.append("Drop the 87, make it 89")
    use("set_goal", **GOAL | {"text": "Get to 89", "quote": "make it 89", "target": 89})
    use("set_goal", text="Get lighter", quote="Drop the 87", series="weight", by="never")
    assert "- [ ] 2027-06-01 Get to 89" in rada.read("state/goals.md")
