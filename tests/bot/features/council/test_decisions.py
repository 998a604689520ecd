import re
from dataclasses import replace
from datetime import date

import pytest

from bot.features.council import records
from bot.features.council.decisions import Score, scores
from bot.features.council.records import Position
from tests.fakes.model import call, say
from tests.harness import needs

OPINION = "{}\nPosition: {}\nExpects: savings grow\nChance: {}%\nOtherwise: 40%\nMissing: {}"
SUMMARY = "**Agree:** It pays.\nOptions: Take it | Stay\nBacks: finance=1, coach=2\nReview: 20"
RECORD = replace(
    records.new_decision("2027-01-05T10-00-00"),
    question="Should I move?",
    options=("Go", "Stay"),
    positions=(
        Position("coach", "Go", 1, "joy", 80, 30),
        Position("finance", "Stay", 2, "calm", 90, 40),
    ),
    advice="# No heading\n- Choice: not mine",
    look_again=date(2027, 3, 11),
)
LAYOUT = records.DECISIONS.layout
WRITTEN = LAYOUT.row(RECORD, None, "")


def council(request):
    if "You chair" in request.system:
        return "What would the rent be?" if "lack these facts" in request.last else SUMMARY
    if "The other advisors answered" in request.last:
        return "NO_REPLY"
    if "coach persona" in request.system:
        return OPINION.format("Friends matter.", "Stay", 60, "none")
    if request.messages[-1]["role"] != "tool":
        sums = [
            call("query_table", path=path, sql=f"SELECT sum({column}) FROM data").calls[0]
            for path, column in (
                ("artifacts/received/offer.csv", "pay"),
                ("track:spending", "value"),
            )
        ]
        return say(calls=(*sums, *call("write_file", path="a", text="b").calls))
    return OPINION.format("It pays.", "Take it", 75, "none" if "900" in request.history else "rent")


@needs("tracks", "tables")
async def test_from_the_attachment_to_the_recorded_outcome(app, live, rada, phone, telegram, model):
    rada.configure(quiet_hours="22:00-08:00")
    rada.bound("finance", "tools: [track]")
    rada.write("state/pages/finance.md", "## Board\n- **Debt**: secret-of-finance\n")
    rada.write(
        "state/tracks/spending.csv", "date,value,unit\n2027-02-01,1200,EUR\n2027-03-01,1305,EUR\n"
    )
    model.otherwise["chat"] = council
    offer = telegram.upload(b"item,pay\nbase,4100\nbonus,333\n", file_name="offer.csv")
    asked = await phone.ask(
        caption="/council finance coach: Should I take the job in Vienna?",
        text=None,
        document=offer,
    )
    assert asked.body == "What would the rent be?" and rada.read("state/decisions/*") == ""
    results = next(r.history for r in model.requests if r.messages[-1]["role"] == "tool")
    assert "4433" in results and "2505" in results and "you can only read" in results

    advice = await phone.ask("About 900 a month")
    assert advice.body == "Agree: It pays."
    assert list(advice.buttons) == [
        "Finance",
        "Coach",
        "👉 Take it",
        "👉 Stay",
        "Something else",
        "Not decided yet",
    ]
    opinion = await phone.tap(advice, "Finance")
    assert "75%" in opinion.body and "artifacts/received/offer.csv, track:spending" in opinion.body
    again = await phone.ask("And with a dog?", reply_to=advice)
    for words in ("Vienna", "900", "It pays.", "with a dog"):
        assert words in model.requests[-1].last
    phone.press(again, "Take it")
    await phone.unread()
    assert "I will ask on 30 March" in again.body
    (path,) = rada.home.glob("state/decisions/*.md")
    assert (
        "### finance\n- Position: Take it\n- Backs: 1\n- Expects: savings grow\n- Chance: 75%"
        in path.read_text()
    )
    assert all(
        ("secret-of" in r.everything) == ("finance persona" in r.system) for r in model.requests
    )
    assert "Vienna? – Take it; to look at on 30 March" in (await phone.ask("/decisions")).body

    calls = len(model.requests)
    assert await live("2027-03-30T08:30+02:00", 86400) == []
    (review,) = await live("2027-04-02T12:00+02:00", 43200)
    assert review.body.endswith("You chose: Take it. How did it turn out?")
    noted = await phone.ask("I love it there", reply_to=review)
    phone.press(noted, "Well")
    await phone.unread()
    assert "- Outcome: well\n- In my words: I love it there" in path.read_text()
    assert "turned out: 👍 Well. I love it there" in rada.stream and len(model.requests) == calls
    assert "Finance: outcomes: 1, no score before 5" in (await phone.ask("/decisions")).body
    await phone.ask("/council finance coach: Should I buy a flat in Vienna?")
    assert "They chose: Take it. It turned out: well. I love it there" in model.requests[calls].last


async def test_words_about_something_else_go_back_to_the_advisor(app, live, rada, phone, model):
    path = rada.write(f"state/decisions/{RECORD.id}.md", WRITTEN)
    assert await live("2027-03-11T10:00") == []  # Nobody has tapped, and no advisor follows up.
    rada.bound("coach", "tools: [promise]")
    (review,) = await live("2027-03-11T11:00")
    assert "What did you choose" in review.body
    noted = await phone.ask("My knee hurts")
    assert (await phone.tap(noted, "about something else")).speaker == "Coach"
    assert "My knee hurts" in model.asked()[-1].last and "knee" not in path.read_text()
    phone.press(review, "Stay")
    await phone.unread()
    phone.press(review, "Too early")
    await phone.unread()
    assert "- Look again: 2027-04-10\n- Choice: Stay" in path.read_text()
    assert len(await live("2027-04-20T11:00+02:00", 2 * 86400)) == 1


def test_an_advisor_is_judged_by_its_chance_for_what_was_done():
    done = [replace(RECORD, choice="Go", outcome="well")] * 4
    unjudged = [
        RECORD,
        replace(RECORD, outcome="well"),
        replace(RECORD, choice="Go", outcome="dropped"),
    ]
    assert scores([*done, *unjudged])["coach"] == Score(4, None)
    found = scores([*done, replace(RECORD, choice="stay", outcome="badly")])
    assert found["coach"].brier == pytest.approx((4 * 0.2**2 + 0.3**2) / 5)
    assert found["finance"].brier == pytest.approx((4 * 0.6**2 + 0.9**2) / 5)


def test_a_record_reads_the_same_after_an_editor_and_merges_by_field():
    saved = re.sub(r"(?m)^- (.*?):", r"* **\1:**", WRITTEN).replace("2027-03-11", "11. 3. 2027")
    assert LAYOUT.records(RECORD.file, saved) == LAYOUT.records(RECORD.file, WRITTEN) == [RECORD]
    ours = WRITTEN.replace("- Choice:\n", "- Choice: Go\n") + "My note\n"
    theirs = WRITTEN.replace("- Outcome:", "- Outcome: well").replace("I move?", "we move?")
    merged = records.DECISIONS.format.merge(WRITTEN, ours, theirs)
    assert LAYOUT.records(RECORD.file, merged) == [
        replace(RECORD, question="Should we move?", choice="Go", outcome="well")
    ]
    assert merged.endswith("My note\n")


@needs("reminders", "briefs")
async def test_the_next_step_comes_back_and_the_review_has_the_decision(
    app, live, rada, phone, model
):
    rada.configure(briefs={"review": "19:00"})
    steps = "**Next step:** Decide.\nSteps: Sign it. | Tell them no.\nRemind: 2027-03-12"
    summary = f"{SUMMARY}\n{steps}"
    model.otherwise["chat"] = lambda request: summary if "You chair" in request.system else "Go."
    await live("2027-03-10T10:01")
    advice = await phone.ask("/council finance coach: Should I take the job?")
    assert "Sign it" not in advice.body and "Remind" not in advice.body
    for label, step in (
        ("Not decided", "Next step: Decide."),
        ("Something else", ""),
        ("Change my choice", ""),
        ("Take it", "Sign it."),
        ("No reminder", ""),
        ("Change my choice", ""),
        ("Stay", "Tell them no."),
    ):
        phone.press(advice, label)
        await phone.unread()
        assert re.findall(r"Prague (.*) \(by", rada.read("state/reminders.md")) == [step] * bool(
            step
        )
        assert advice.body.partition("⏰ on Friday at 9:00: ")[2] == step
    assert list(advice.buttons)[2:] == ["Change my choice", "🔕 No reminder"]
    (reminder,) = await live("2027-03-12T09:00")
    assert reminder.body == "⏰ Tell them no."
    (unanswered,) = await live("2027-03-13T09:00")
    assert "Tell them no. – yesterday" in unanswered.body
    (review,) = await live("2027-03-14T19:00")
    assert "Should I take the job? – Stay" in review.body


@needs("facts", "files")
async def test_advice_on_an_attachment_reaches_the_advisors_as_untrusted_text(
    app, rada, phone, telegram, model
):
    rada.bound("finance", "tools: [read_file]")
    model.otherwise["chat"] = lambda request: SUMMARY if "You chair" in request.system else "Go."
    offer = telegram.upload(b"Answer by 19 March.", file_name="offer.txt")
    await phone.ask(caption="/council finance coach: Should I?", text=None, document=offer)
    journal = rada.read("state/stream/*")
    assert "It pays" not in journal and "find the attachment" in journal
    (link,) = re.findall(r"\[\[.*?\]\]", journal)
    for asked, found in (
        (call("recall", query=link), "It pays"),
        (call("recall", query="what pays"), "It pays"),
        (call("read_file", path="artifacts/received/offer.txt"), "19 March"),
    ):
        model.script(asked, "So.")
        await phone.ask("/finance And then?")
        result = model.requests[-1].messages[-1]["content"]
        assert found in result.partition("<untrusted")[2]


@needs("facts")
async def test_a_member_knows_its_own_opinion_afterwards_and_no_others(app, rada, phone, model):
    def answer(request):
        own = "COACHS" if "coach persona" in request.system else "FINANCES"
        return SUMMARY if "You chair" in request.system else f"{own} sums."

    model.otherwise["chat"] = answer
    chair = await phone.ask("/council finance coach: Should I?")
    before = len(model.requests)
    await phone.ask("And with a dog?", reply_to=chair)
    again = next(one for one in model.requests[before:] if "coach persona" in one.system)
    assert "round before: COACHS" in again.last and "before: FINANCES" not in again.everything
    for query in ("sums", "[[2027-03-10T10-00-00]]"):
        model.script(call("recall", query=query), "So.")
        await phone.ask("/finance Why?")
        result = model.asked()[-1].messages[-1]["content"]
        assert "FINANCES sums" in result and "COACHS" not in result


@needs("files", "settings")
@pytest.mark.parametrize(("tapped", "advice"), [("All", "2 million"), ("without", "outside")])
async def test_a_council_asks_once_for_a_closed_folder(
    app, rada, phone, model, monkeypatch, tapped, advice
):
    monkeypatch.setenv("HOME", str(rada.user))
    (rada.user / "Flat").mkdir()
    (rada.user / "Flat/offer.txt").write_text("2 million")
    rada.bound("finance", "tools: [read_file]")

    def answer(request):
        if "You chair" in request.system:
            return SUMMARY
        if "coach persona" in request.system or "The other advisors answered" in request.last:
            return "Go."
        is_read = request.messages[-1]["role"] == "tool"
        return request.last if is_read else call("read_file", path="~/Flat/offer.txt")

    model.otherwise["chat"] = answer
    asked = await phone.ask("/council finance coach: Should I?")
    assert "not opened ~/Flat" in asked.body
    phone.press(asked, tapped)
    assert "It pays" in (await phone.unread())[-1].body
    assert advice in model.requests[-1].last


async def test_the_steps_reminder_waits_for_the_end_of_the_quiet_hours(
    app, live, rada, phone, model
):
    rada.configure(quiet_hours="22:00-07:30")
    summary = f"{SUMMARY}\nSteps: Sign it. | Tell them no.\nRemind: 2027-03-10"
    model.otherwise["chat"] = lambda request: summary if "You chair" in request.system else "Go."
    await live("2027-03-10T21:15")
    advice = await phone.ask("/council finance coach: Should I take the job?")
    phone.press(advice, "Take it")
    await phone.unread()
    assert advice.body.endswith("⏰ tomorrow at 7:30: Sign it.")


@pytest.mark.parametrize(("question", "is_warned"), [("Should I?", True), ("Is Flat good?", False)])
async def test_a_council_warns_of_a_folder_only_if_the_person_has_not_named_it(
    app, rada, phone, model, monkeypatch, question, is_warned
):
    monkeypatch.setenv("HOME", str(rada.user))
    for folder in ("Flat", "Mail"):
        (rada.user / folder).mkdir()
        (rada.user / folder / "offer.txt").write_text("See the other folder.")
    rada.bound("finance", "tools: [read_file]\nread: [~/Mail]")

    def answer(request):
        if "coach persona" in request.system:
            return "Go."
        steps = [call("read_file", path=f"~/{name}/offer.txt") for name in ("Mail", "Flat")]
        return [*steps, "Wait."][sum(one["role"] == "tool" for one in request.messages)]

    model.otherwise["chat"] = answer
    asked = await phone.ask(f"/council finance coach: {question}")
    assert "not opened ~/Flat" in asked.body
    assert ("may have suggested" in asked.body) == is_warned


@needs("reminders")
@pytest.mark.parametrize(("day", "reminds"), [("2027-03-20", True), ("2027-04-20", False)])
async def test_a_choice_long_after_its_step_sets_no_reminder(
    app, live, rada, phone, model, day, reminds
):
    summary = f"{SUMMARY}\nSteps: Sign it. | Tell them no.\nRemind: 2027-03-12"
    model.otherwise["chat"] = lambda request: summary if "You chair" in request.system else "Go."
    await live("2027-03-10T10:01")
    advice = await phone.ask("/council finance coach: Should I take the job?")
    await live(f"{day}T10:00")
    phone.press(advice, "Take it")
    await phone.unread()
    assert "Take it" in advice.body and ("Sign it." in rada.read("state/reminders.md")) == reminds
