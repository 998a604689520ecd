import csv
from itertools import permutations

import pytest
from hypothesis import given

from bot.core.erasing.subject import Request
from bot.features.tracks.series import TRACKS, Entry
from tests.fakes.model import call
from tests.harness import made_of, needs

LAYOUT = TRACKS.layout
FILE = "state/tracks/weight.csv"
CLEAN = "date,time,value,unit\n2027-03-04,07:30,82.25,kg\n2027-03-25,,1081.5,kg\n"


@pytest.fixture(autouse=True)
def granted(rada):
    for name in ("coach", "finance"):
        rada.bound(name, "tools: [track, chart]")


@needs("tables", "charts")
async def test_exact_figures_a_chart_and_undo(app, phone, model, rada):
    for value, at in ((82.1, "2027-03-01"), (81.4, "yesterday"), (18.4, "")):
        model.script(
            call("track", series="Weight", value=value, quote=f"weighed {value}", unit="kg", at=at),
            "Ok.",
        )
        phone.send(f"I weighed {value}")
        (shown,) = await phone.unread()
    assert shown.body.endswith(
        "📈 weight: 18.4 kg – ⚠️ The last one was 81.4 kg. Is it in the same unit?"
    )
    phone.press(shown, "Undo")
    model.script(
        call("query_table", path="track:weight", sql="SELECT max(value) - min(value) FROM data"),
        call("chart", title="Weight", path="track:weight", sql="SELECT date, value FROM data"),
    )
    phone.send("/finance How has my weight gone since March?")
    chart, _ = await phone.unread()
    assert "track:weight, last 81.4 kg on 2027-03-09" in model.asked()[-3].last
    assert model.asked()[-2].last.endswith("\n0.7") and chart.is_photo


def test_a_change_of_unit_is_caught(use, rada):
    use.said += ["I weigh 82 kilos", "today 180 lbs it is"]
    use("track", series="weight", value=82, quote="weigh 82 kilos", unit="kg")
    for unit in ("lb", "", "kg"):
        told = use("track", series="weight", value=180, quote="today 180 lbs", unit=unit)
        assert told.startswith("Not stored: weight is kept in kg")
    assert "Tracked" in use(
        "track", series="weight", value=81.6, quote="today 180 lbs", unit="Kilos"
    )
    assert "did not write" in use("track", series="weight", value=70, quote="I weigh 70 now")
    assert "up to today" in use(
        "track", series="weight", value=82, quote="weigh 82 kilos", at="2028-01-01"
    )
    assert rada.read(FILE).count(",kg,") == 2


@needs("tables")
def test_a_private_advisors_numbers_stay_its_own(use, rada):
    rada.write("workspaces/coach/AGENTS.md", "---\nprivate: true\n---\nCoach.")
    use.said.append("I had 4 beers")
    use("track", series="beers", value=4, quote="I had 4 beers")
    rada.write("workspaces/coach/AGENTS.md", "Coach.")
    assert use("query_table", path="track:beers", sql="SELECT sum(value) FROM data").endswith("4")
    use.persona = "finance"
    assert use("query_table", path="track:beers").endswith("There are: none.")


@pytest.mark.parametrize(
    "saved",
    [
        "sep=;\nDate;Time;Value;Unit\n4. 3. 2027;7:30:00;82,25;kg\n25.03.2027;;1 081,50;kg\n;;;\n",
        '"date","time","value","unit",\n3/4/2027,7:30 AM,82.25,kg,\n3/25/2027,,"1,081.5",kg,\n',
        "date\ttime\tvalue\tunit\n04/03/27\t07:30\t82.250\tkg\n25/03/27\t\t1081.5\tkg\n",
    ],
)
def test_it_reads_the_same_after_a_spreadsheet(saved):
    assert LAYOUT.records("", saved) == LAYOUT.records("", CLEAN)
    for sides in permutations([saved, f"{CLEAN}2027-03-26,,80.125,kg\n"]):
        later = TRACKS.format.merge(CLEAN, *sides)
        assert [one.value for one in LAYOUT.records("", later)] == ["82.25", "1081.5", "80.125"]


def test_what_cannot_be_read_is_named_and_kept(use, rada):
    path = rada.write(
        FILE, "date,value,unit,note\n3/4/2027,82,kg,\n2027-03-05,81,5,kg,x\n2027-03-06,80,kg,ill\n"
    )
    found = [(error.line, error.problem[:30]) for error in LAYOUT.problems(path, path.read_text())]
    assert found == [(2, '"3/4/2027" can be read in two '), (3, "this row has more cells than t")]
    use.said.append("down to 79 today")
    use("track", series="weight", value=79, quote="down to 79 today")
    assert len(list(LAYOUT.problems(path, path.read_text()))) == 2 and ",ill" in path.read_text()


@given(made_of("=", "'", '"', ",", ";", "-", "@", "SUM(A1)", " ", size=6))
def test_words_stay_text(words):
    entry = Entry(day="2027-03-04", value="-5", quote=" ".join(f"{words}x".split()))
    text = LAYOUT.alone(entry)
    assert [one.version for one in LAYOUT.records("", text)] == [entry.version]
    assert next(csv.DictReader(text.splitlines()))["quote"][0] not in "=+-@"


async def test_a_czech_series_keeps_its_accents_and_its_dates_are_czech(app, phone, model, rada):
    rada.configure(language="cs")
    for name in ("Spánek", "spanek"):
        model.script(
            call("track", series=name, value=6, quote=f"{name} byl 6", at="2027-03-01"), "Ok."
        )
        phone.send(f"{name} byl 6")
        (shown,) = await phone.unread()
        assert shown.body == "Ok.\n\n📈 spánek: 6 (1. března)"
    assert [path.name for path in rada.home.glob("state/tracks/*")] == ["spánek.csv"]


@pytest.mark.parametrize(
    ("day", "keys", "is_taken"),
    [
        ("09", "sensitive: false", True),
        ("09", "sensitive: true", False),
        ("09", "private: true", False),
        ("01", "sensitive: false", False),
    ],
)
def test_a_number_that_a_colleague_has_heard_is_not_asked_for_again(use, rada, day, keys, is_taken):
    told = f"2027-03-{day}T07-00-00"
    rada.write("workspaces/finance/AGENTS.md", f"---\n{keys}\n---\nHello.")
    rada.write(
        f"state/conversations/2027-03/{told}.md",
        f"# {told} · finance\n\n## 07:00:00 · me\n\n> I weigh 82 today\n",
    )
    first, again = (use("track", series="weight", value=82, quote="I weigh 82") for _ in range(2))
    if is_taken:
        assert again == "That is tracked already."
        row = rada.read(FILE).split("\n")[1]
        assert row.startswith("2027-03-09,") and told in row
    else:
        assert "did not write" in first


@pytest.mark.parametrize(
    ("name", "unit", "told"),
    [
        ("weight", "kg", "the last 12 of 14: 3 kg on 2027-02-03"),
        ("weight", "kg", "14 kg on 2027-02-14. Change since 2027-02-01: 13."),
        ("running-distance", "km", "Sum since 2027-02-01: 105."),
    ],
)
async def test_a_message_that_names_a_series_comes_with_its_entries(
    app, phone, model, rada, name, unit, told
):
    rows = "".join(f"2027-02-{day:02},,{day},{unit}\n" for day in range(1, 15))
    rada.write(f"state/tracks/{name}.csv", f"date,time,value,unit\n{rows}")
    await phone.ask("Hello")
    assert "before this message" not in model.asked()[-1].last
    await phone.ask("How have my weight and my running gone?")
    assert told in model.asked()[-1].last
    await phone.ask("And my weight and my running again?")
    assert "before this message" not in model.asked()[-1].last


async def test_a_named_series_comes_without_what_is_kept_from_the_advisor(app, phone, model, rada):
    rada.write(FILE, CLEAN)
    rada.write("workspaces/finance/AGENTS.md", "---\nprivate: true\n---\nYou advise.")
    model.script(call("track", series="weight", value=777, quote="weigh 777"), "Ok.")
    await phone.ask("/finance I weigh 777")
    assert "777" in rada.read(FILE)
    await phone.ask("/coach How is my weight?")
    assert "all 2: " in model.asked()[-1].last and "777" not in model.asked()[-1].everything


@needs("privacy")
async def test_a_number_told_in_private_comes_with_no_open_message(app, phone, model, clock):
    for words, value in (("Between us, it is 91", 91), ("It is 80", 80)):
        model.script(call("track", series="weight", value=value, quote=f"it is {value}"), "Ok.")
        phone.send(words)
        await phone.unread()
        clock.at += 86400
    await phone.ask("Is a weight vest good for hiking?")
    assert "last 80" in model.asked()[-1].last and "91 on" not in model.asked()[-1].last


async def test_an_erased_number_is_in_no_later_result(app, parts, phone, model, rada, clock):
    for words, value in (("I paid 7771 at Vantablix", 7771), ("I paid 40 at the baker", 40)):
        model.script(call("track", series="spending", value=value, quote=words), "Ok.")
        await phone.ask(words)
        clock.at += 86400
    plan = await parts.eraser.plan(Request("Vantablix"))
    await parts.eraser.wait_for(parts.eraser.begin(plan, plan.first_ticks))
    assert "baker" in rada.read("state/conversations/*/*")
    assert "7771" not in rada.read("state/conversations/*/*") + rada.read("state/tracks/*")
