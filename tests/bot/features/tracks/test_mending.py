from datetime import timedelta

import pytest

from bot.core.events import WeekWanted
from bot.features.tracks.kinds import adds_up
from bot.features.tracks.series import Entry
from bot.features.tracks.typed import with_typed
from tests.bot.app.test_page import fill, press, words
from tests.bot.with_page import app_with_page, signed_in_browser  # noqa: F401
from tests.fakes.model import call
from tests.harness import needs


@pytest.fixture
def track(use):
    def track(said, value, series="spending", **more):
        use.said.append(said)
        return use("track", series=series, value=value, quote=said, **more)

    return track


@pytest.fixture
def stored(parts):
    return lambda: [f"{e.figures} {e.note}".strip() for e in parts.registry.books["tracks"].all()]


async def test_an_entry_is_corrected_in_words_and_on_the_page(browser, phone, model, stored):
    model.script(call("track", series="weight", value=98.1, quote="98.1 kg today"), "Noted.")
    await phone.ask("98.1 kg today")
    model.script(
        call("track", series="weight", value=89.1, quote="I meant 89.1", correct=True), "."
    )
    answer = await phone.ask("I meant 89.1")
    assert answer.body.endswith("📈 weight: 89.1 kg instead of 98.1 kg (today)")
    model.script(call("track", series="weight", value=98.1, quote="98.1 kg today"), "Yes.")
    await phone.ask("/finance Do you have my weight?")
    assert stored() == ["89.1"]
    await phone.choose(answer, "Undo")
    assert stored() == ["98.1"]

    page = await browser.get("/numbers?name=weight")
    assert "could not read" in (await fill(browser, page, "98.1 kg", "200 lbs")).text
    assert "9 March 88.5 kg" in words(await fill(browser, page, "98.1 kg", "88,5", "2027-03-09"))
    assert "changed since" in (await press(browser, page, "Remove")).text and stored() == ["88.5"]
    menu = await phone.ask("/numbers weight")
    await phone.choose(menu, "1", "Remove")
    assert stored() == []
    await phone.choose(menu, "Undo")
    assert stored() == ["88.5"]


def test_a_correction_finds_its_entry_by_day_by_old_number_or_by_note(track, stored):
    track("rent was 900 EUR", 900, note="rent", at="2027-03-01")
    track("coffee for 45 EUR", 45, note="coffee")
    track("a bus ticket, 2 EUR", 2, note="travel")
    track("lunch for 12 EUR", 12, note="lunch")
    track("it was 4.5 and not 45", 4.5, correct=True)
    track("the bus was 3", 3, note="travel", correct=True)
    track("the rent was 950", 950, correct=True, at="2027-03-01")
    told = track("that was my dinner", 12, note="dinner", correct=True)
    assert stored() == ["950 rent", "4.5 coffee", "3 travel", "12 dinner"]
    assert (
        "since Monday 19.5, last 7 days 19.5 (dinner 12, coffee 4.5, travel 3), this month" in told
    )
    assert "no entry fits" in track("it was 7 then", 7, correct=True, at="2027-03-02")
    track("I never took that bus", 3, remove=True)
    assert "no entry fits" in track("remove the bus", 3, remove=True) and len(stored()) == 3


def test_nobody_mends_a_private_advisors_entry(track, use, rada, stored):
    rada.write("workspaces/coach/AGENTS.md", "---\nprivate: true\n---\nYou are the coach.")
    track("I paid 80 EUR", 80)
    use.persona = "finance"
    assert track("it was 8 EUR", 8, correct=True).endswith("are: none.") and stored() == ["80"]


@needs("tables")
def test_blood_pressure_is_one_series(track, use, rada, stored):
    track("it was 128 over 82", 128, "blood pressure")
    track("now it is 131/85", "131/85", "blood pressure")
    track("the lower one was 79", 131, "blood pressure", lower=79, correct=True)
    assert stored() == ["128/82", "131/79"] and ",131/79," in rada.read("state/tracks/*.csv")
    rada.bound("coach", "tools: [track]")
    sql = "SELECT avg(value), avg(lower) FROM data"
    assert use("query_table", path="track:blood pressure", sql=sql).endswith("129.5 | 80.5")


def test_two_balances_on_one_day_are_not_added_up(track, parts):
    track("the pot holds 500 EUR", 500, "pot", adds_up=False)
    assert "Sums" not in track("now 450 EUR", 450, "pot")
    week = parts.registry.emit(WeekWanted(parts.clock.now() - timedelta(7)))
    assert [line.text for section in week for line in section.lines] == ["pot: 450 EUR (500 · 450)"]


@pytest.mark.parametrize(
    ("name", "unit", "quote", "is_flow"),
    [
        ("savings", "EUR", "", False),
        ("zůstatek", "Kč", "", False),
        ("revolut", "EUR", "Revolut is now at 300 EUR", False),
        ("spending", "EUR", "I paid the balance on the sofa", True),
        ("running", "km", "I am up to 5 km", True),
        ("steps", "", "", True),
        ("mood", "", "", False),
    ],
)
def test_a_series_is_a_level_or_a_flow(name, unit, quote, is_flow):
    assert adds_up(name, [Entry(unit=unit, quote=quote)]) is is_flow


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ("88.4", "88.4"),
        ("88,4 kilos.", "88.4"),
        ("190 lb", None),
        ("88 and tired", None),
        ("", None),
    ],
)
def test_only_a_bare_number_in_the_series_unit_is_read_without_a_model(typed, value):
    entry = with_typed(Entry(unit="kg"), typed)
    assert (entry and entry.value) == value
