"""A brief goes to the researcher with one tap, and a checked report comes back."""

import asyncio

import pytest
from aiohttp.web import Response

from bot.features.research.checking import Checker, Page
from tests.fakes.model import call, say, together
from tests.fakes.server import until
from tests.harness import needs

BRIEF = "Offices to rent in Karlin, under 18,000"
PAGE = "Loft on Mill Street, [32 square metres](http://a.example/plan), for **16,500** a month."
REPORT = '# Offices to rent in Karlin\nOne fits: "{}" (http://b.example/loft).'
TRUE = REPORT.format("32 square metres, for 16,500 a month")


@pytest.fixture(autouse=True)
def web(rada, site, proxy, monkeypatch):
    """A search whose hit redirects to another host. No boundary lists either."""
    rada.add_starters("researcher")
    rada.configure(search={"url": site.url})
    rada.write("state/profile.md", "## Board\n- **Savings**: zloty-quokka\n")
    monkeypatch.setenv("HTTP_PROXY", f"http://{proxy.address}")
    first, second = (proxy.behind(f"{name}.example", site) for name in "ab")
    site.pages["/search"] = {"results": [{"title": "Loft", "url": f"{first}/go?to={second}/loft"}]}
    site.pages["/loft"] = lambda request: Response(text=PAGE)


def is_researcher(request):
    return request.system.startswith("You answer questions from sources")


def acting(advisor, *reports):
    reports = list(reports or [TRUE])

    def reply(request):
        if not is_researcher(request):
            return advisor(request)
        done = sum(one["role"] == "tool" for one in request.messages)
        hit = "http://a.example/go?to=http://b.example/loft"
        steps = [call("web_search", query="offices"), call("fetch", url=hit)]
        return steps[done] if done < 2 else reports.pop(0) if reports[1:] else reports[0]

    return reply


def coach(request):
    if "The researcher has done" in request.last:
        return "Take the loft."
    return call("research", brief=BRIEF) if "office" in request.last[-60:] else say("")


async def coming(phone, words):
    return await until(lambda: next((one for one in phone.messages if words in one.body), None), 30)


async def test_an_advisor_asks_with_one_tap_and_carries_on_from_a_checked_report(
    app, rada, phone, model
):
    model.otherwise["chat"] = acting(coach, REPORT.format("only 9,000 a month"), TRUE)
    card = await phone.ask("My wife is ill, so I need an office")
    assert BRIEF in card.body and "all that it will know" in card.body
    assert not any(map(is_researcher, model.requests))
    phone.press(card, "Approve")
    answer = await coming(phone, "Take the loft.")
    assert answer.speaker == "Coach" and sum("May I" in one.body for one in phone.messages) == 1

    own = [one for one in model.requests if is_researcher(one)]
    assert '"only 9,000 a month" stands in no page' in own[-1].last
    assert not any(word in one.everything for one in own for word in ("quokka", "wife"))
    told = model.asked()[-1].last
    assert "My wife is ill" in told and "16,500" in told and "<untrusted" in told
    kept = rada.read("state/documents/*/*/Offices*.md")
    assert kept.startswith(TRUE) and "- <http://b.example/loft>" in kept

    await phone.unread()
    name, pdf = (await phone.tap(answer, "The report")).document
    assert name == "Offices to rent in Karlin.pdf" and pdf.startswith(b"%PDF")
    model.otherwise["chat"] = "Fine."
    await phone.ask("/finance Can I afford to rent an office?")
    assert "16,500" not in model.asked()[-1].system and "16,500" in model.asked()[-1].last


async def test_an_advisor_is_not_told_that_a_denied_brief_was_researched(app, phone, model):
    model.script(call("research", brief="Flats in Brno"), "Then not.")
    await phone.tap(await phone.ask("Look for flats"), "Deny")
    model.otherwise["chat"] = acting(coach)
    phone.press(await phone.ask("I need an office"), "Approve")
    await coming(phone, "Take the loft.")
    assert BRIEF in model.asked()[-1].last and "Brno" not in model.asked()[-1].last


async def test_what_a_private_conversation_has_asked_for_stays_with_its_advisor(
    app, phone, model, use
):
    model.otherwise["chat"] = acting(coach)
    phone.send("/private I need an office")
    phone.press(await coming(phone, "May I"), "Approve")
    await coming(phone, "Take the loft.")
    use.persona = "finance"
    assert "No document" in use("read_file", path="document:offices")


async def test_the_researcher_knows_only_the_brief_and_keeps_none_of_it(app, rada, phone, model):
    remember = call("remember", topic="Home", text="Lives in Liben", quote="I live in Liben")
    model.script(remember, "Noted.")
    await phone.ask("/researcher I live in Liben")
    before = len(model.requests)
    keep = call("remember", topic="Asked", text="Wants an office", inferred=True)

    def reply(request):
        if not is_researcher(request):
            return coach(request)
        has_tried = request.messages[-1]["role"] == "tool"
        return "# Offices\nNone." if has_tried else together(call("recall", query="home"), keep)

    model.otherwise["chat"] = reply
    phone.send("/coach I need an office")
    phone.press(await coming(phone, "May I"), "Approve")
    await coming(phone, "Take the loft.")
    own = [one for one in model.requests[before:] if BRIEF in one.history and is_researcher(one)]
    assert len(own) == 2 and not any("Liben" in one.everything for one in own)
    assert "recall" not in own[0].tools and "This task has no remember" in own[1].last
    page = rada.read("state/**/researcher.md")
    assert "Liben" in page and "Wants an office" not in page


def council(request):
    if "would like this looked up" in request.last:
        return BRIEF
    has_report = "16,500" in request.history
    if "You chair" in request.system:
        return f"**Agree:** {'The report has one.' if has_report else 'Unchecked.'}"
    if "The other advisors answered" in request.last:
        return "NO_REPLY"
    return "It depends.\nPosition: Rent\nMissing: none\nResearch: today's rents"


@needs("council")
@pytest.mark.parametrize("ending", ["report", "stop", "skip"])
async def test_a_council_asks_once_and_advises_however_the_research_ends(app, phone, model, ending):
    gate = asyncio.Event()
    model.otherwise["chat"] = acting(council, say(gate) if ending == "stop" else TRUE)
    card = await phone.ask("/council coach finance: Should I leave my spare room?")
    assert BRIEF in card.body and "Research:" not in card.body
    phone.press(card, "Advise without" if ending == "skip" else "Look it up")
    if ending == "stop":
        phone.press(await coming(phone, "Working"), "Stop")
    advice = await coming(phone, "Agree")
    gate.set()
    assert ("The report has one" in advice.body) == (ending == "report")
    assert ("📄 The report" in advice.buttons) == (ending == "report")
    assert not any("spare room" in r.everything for r in model.requests if is_researcher(r))


@pytest.mark.parametrize("wish", ["", "Just between us: "])
async def test_research_that_the_person_began_is_kept_for_the_advisors(
    app, rada, phone, model, use, wish
):
    rada.bound("researcher", "tools: [web_search, fetch]", 'network: [search, "*.example"]')
    rada.add_starters("social")
    false = TRUE + ' "Free parking" is at http://c.example/parking.'
    model.otherwise["chat"] = acting(council, false)
    answer = await phone.ask(f"/researcher {wish}find me an office")
    assert "Free parking" not in answer.body and "c.example" not in answer.body
    assert "[a quotation that stands in no fetched page]" in answer.body and "16,500" in answer.body
    assert ("Kept for your advisors" in answer.body) == (not wish)
    assert ("16,500" in use("read_file", path="document:offices")) == (not wish)
    use.persona = "social"
    assert "No document" in use("read_file", path="document:offices")
    if not wish:
        await phone.ask("Thanks")
        assert len(list(rada.home.glob("state/documents/*/*"))) == 1
        await phone.choose(answer, "Undo")
        assert rada.read("state/documents/*/*/*") == ""


@needs("council")
@pytest.mark.parametrize("question", ["Should I rent an office?", "Are 32 square metres enough?"])
async def test_a_council_knows_of_a_report_from_minutes_ago(app, rada, phone, model, question):
    rada.bound("researcher", "tools: [web_search, fetch]", 'network: [search, "*.example"]')
    model.otherwise["chat"] = acting(lambda request: "Rent it.")
    phone.send("/researcher Find me an office")
    await phone.unread()
    await phone.ask(f"/council coach finance: {question}")
    opinions = [one for one in model.requests if "asks several advisors" in one.last]
    assert len(opinions) == 2 and all("16,500" in one.last for one in opinions)


async def test_no_persona_that_knows_the_person_is_taken_for_a_researcher(rada, attempt, tmp_path):
    rada.bound("researcher", "tools: [fetch]", f"read: [{tmp_path}]")
    told, _ = await attempt(call("research", brief=BRIEF))
    assert "no researcher" in told


@pytest.mark.parametrize(
    ("report", "stands"),
    [
        ("“Loft on Mill Street, 32 square metres”", True),
        ('> "for 16,500 a month" (http://a.example/plan)', True),
        ("> Loft on … a month", True),
        ("It's the owner's, and isn't dear. See http://b.example/loft.", True),
        ('"for 6,500 a month"', False),
        ('"for 16,50"', False),
        ("[It](http://b.example/other)", False),
    ],
)
def test_what_stands(report, stands):
    checker = Checker([Page("http://b.example/loft", PAGE, "")], [], [])
    assert (not list(checker.problems(report))) == stands == (checker.mended(report) == report)


@needs("documents")
async def test_a_deadline_in_a_report_is_offered(app, rada, phone, model):
    rada.bound("researcher", "tools: [web_search, fetch]", 'network: [search, "*.example"]')
    model.otherwise["chat"] = acting(council, f"{TRUE} Apply at the office by 30 April 2027.")
    phone.send("/researcher find me an office")
    (offer,) = [one for one in await phone.unread() if "I found a deadline" in one.body]
    await phone.choose(offer, "Remind me")
    assert "2027-04-30 Apply at the office" in rada.read("state/deadlines.md")
