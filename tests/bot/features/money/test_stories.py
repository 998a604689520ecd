"""The books as the person meets them, on the phone and the page."""

import os
import re
from decimal import Decimal

import lxml.html
import pytest

from bot.core.erasing.kinds import Shelves
from bot.core.erasing.planner import make_plan
from bot.core.erasing.subject import Request
from bot.core.events import OpenWanted
from tests.bot.app.test_page import fill, press, words
from tests.bot.features.money import banks, printers
from tests.bot.features.money.banks import Cut, paid
from tests.bot.features.money.test_asking import steady_life
from tests.bot.with_page import app_with_page, signed_in_browser  # noqa: F401
from tests.fakes.model import call
from tests.fakes.model import say as said
from tests.harness import tick

LIFE = steady_life().rows
DECEMBER = banks.between(LIFE, "2026-12-01", "2026-12-31")
FEBRUARY = banks.between(LIFE, "2027-02-01", "2027-02-28")


@pytest.fixture
def say(app, phone, model, clock, rada):
    rada.configure(default_persona="finance")

    async def say(text, *replies):
        clock.at += 60
        model.script(*replies)
        phone.send(text)
        return await phone.unread()

    return say


@pytest.fixture
def send(rada, say):
    async def send(data, name, *replies):
        rada.write(f"workspaces/finance/artifacts/{name}", data)
        first = call("import_statement", path=f"artifacts/{name}", account="main")
        return await say("Here is my statement", first, *(replies or ["It is in."]))

    return send


async def test_one_message_says_what_came_in_and_one_undo_takes_it_out(send, say, phone, rada):
    (answer,) = await send(printers.two_columns(FEBRUARY), "february.pdf")
    assert answer.body == (
        "It is in.\n\n💰 main, 1 February – 28 February: 3 new payments, 50,000 CZK in and "
        "15,279 CZK out. – The balances add up."
    )
    await phone.choose(answer, "Undo")
    assert "Acme" not in rada.read("state/money/main/*")
    assert "The books are empty" in (await say("/money"))[-1].body


async def test_a_refusal_and_a_gap_reach_the_person_whatever_the_model_says(send, say, no_children):
    def slip(number, one):
        return one._replace(amount=one.amount + 9) if number == 1 else one

    (answer,) = await send(printers.running_balance(DECEMBER, slip), "december.pdf")
    assert "december.pdf does not add up: the balance on page 1 is off by -9.00" in answer.body
    await send(banks.camt(DECEMBER), "december.xml")
    await send(banks.camt(FEBRUARY), "february.xml")
    query = call("query_table", path="money", sql="SELECT sum(amount) FROM data")
    (answer,) = await say("What is my total?", query, "It is fine.")
    assert "⚠️ main lacks payments for 1 January – 31 January, which come to 28,621" in answer.body


async def test_rules_are_proposed_on_one_card(send, phone, model, rada, no_children):
    rules = call(
        "categorize", match="netflix", category="fun", more=["byty = rent", "acme = salary"]
    )
    *_, card = await send(banks.camt(FEBRUARY), "february.xml", rules, rules)
    listed = model.asked()[-2].last
    assert listed.index("</untrusted>") < listed.index("propose rules")
    assert listed.index("Acme") < listed.index("Byty") < listed.index("NETFLIX")
    assert card.body.index("acme → salary") < card.body.index("byty") < card.body.index("netflix")
    assert not rada.read("state/money/rules.md")
    model.script("Sorted.")
    await phone.choose(card, "Approve")
    assert rada.read("state/money/rules.md").count("→") == 3


async def test_a_month_gets_one_note_and_shows_in_money_and_on_the_page(
    send, say, live, phone, browser, rada, no_children
):
    rada.write("state/money/rules.md", "- byty → rent\n- netflix → fun\n")
    await send(banks.camt(banks.between(LIFE, "2026-09-01", "2027-01-31")), "autumn.xml")
    (note,) = await live("2027-03-10T11:00")
    assert "January" in note.body and "Spent 21,379 CZK, and earned 50,000 CZK" in note.body
    assert "+5,240 CZK" in note.body and "has gone up from 239 CZK to 279 CZK" in note.body
    assert "Gym has stopped" in note.body
    assert await live("2027-03-11T11:00") == []
    (shown,) = await say("/money")
    assert "main: 162,065 CZK, up to 31 January" in shown.body and "rent: 15,000 CZK" in shown.body
    await phone.choose(shown, "Export")
    assert any(message.document for message in phone.messages)
    page = words(await browser.get("/money"))
    assert "162,065 CZK" in page and "up from 239 CZK" in page and "Alza" in page
    shown = await browser.get("/money")
    assert "up to 40 characters" in (await fill(browser, shown, "Alza", "alza", "x" * 41)).text
    assert "gadgets" in (await fill(browser, shown, "Alza", "alza", "Gadgets")).text
    rules = await fill(browser, await browser.get("/money?rules=1"), "netflix", None, "films")
    assert "- netflix → films\n- alza → gadgets" in rada.read("state/money/rules.md")
    await press(browser, rules, "Undo")
    assert "- netflix → fun" in rada.read("state/money/rules.md")


async def test_a_single_payment_is_found_on_the_page_and_given_a_category(
    browser, rada, no_children
):
    head = "date,amount,currency,payee,text,category,statements,id\n"
    rows = {
        "2024-05": "2024-05-02,-90.00,CZK,Květiny,,,,a\n",
        "2027-02": "2027-02-03,-1250.50,CZK,<b>Květiny</b> *1*,roses,,,b\n",
    }
    for month, row in rows.items():
        rada.write(f"state/money/main/{month}.csv", head + row)

    async def listed(**query):
        return words(await browser.get("/money", params=query), "//summary")

    for typed in ("kvetiny roses", "1 250,50", "1,250.5", "1250"):
        assert await listed(q=typed) == "<b>Květiny</b> *1* no category -1,250.50 CZK"
    assert await listed(q="tulips") == await listed(payments=1, month="2027-01") == ""
    recent = await browser.get("/money?q=kvetiny")
    (older,) = lxml.html.fromstring(recent.text).xpath("//a[contains(., 'earlier years')]/@href")
    assert words(await browser.get(older), "//summary") == "Květiny no category -90 CZK"
    assert (await browser.get("/money?payments=1&month=2027-13&from=x")).is_success


async def test_a_payment_gets_a_category_alone_or_with_its_payee(send, browser, rada, no_children):
    rules = "state/money/rules.md"
    await send(banks.camt(banks.between(LIFE, "2026-12-01", "2027-01-31")), "winter.xml")
    page = await fill(browser, await browser.get("/money?q=netflix"), "NETFLIX", "Fun", "all")
    page = await fill(browser, page, "NETFLIX", "Gifts", "one")
    assert re.findall("fun|gifts", words(page, "//summary")) == ["gifts", "fun"]
    before = rada.read(rules)
    assert "another rule" in (await fill(browser, page, "NETFLIX", "Films", "all")).text
    assert rada.read(rules) == before
    (share,) = lxml.html.fromstring((await browser.get("/money")).text).xpath(
        "//a[contains(., 'gifts')]/@href"
    )
    assert words(await browser.get(share), "//summary") == "NETFLIX.COM 8812 gifts -279 CZK"
    await press(browser, page, "Undo")
    assert "gifts" not in rada.read(rules)


async def test_a_budget_is_a_goal_on_a_category(send, say, live, rada, model, no_children):
    rada.write("state/money/rules.md", "- albert → groceries\n")
    words = "At most 1000 a month on groceries"
    budget = {"series": "money:groceries", "per": "month", "at_most": 1000}
    await say(words, call("set_goal", text="Groceries", quote=words, **budget), "Set.")
    rows = [paid("2027-03-02", -900, "Albert"), paid("2027-03-05", -450, "Albert")]
    await send(banks.camt(Cut([*rows, paid("2027-03-08", 50, "Albert")])), "march.xml")
    told = [one.body for one in await live("2027-03-10T20:00")]
    assert any("Groceries" in one and "1300" in one.replace(",", "") for one in told)
    await say("/coach Hello", "Hi.")
    assert "money:groceries" not in model.asked()[-1].everything


async def test_a_watched_folder_needs_no_model(
    app, parts, rada, phone, model, say, clock, no_children
):
    await say("/money")
    folder = rada.user / "Statements"
    (folder / "card").mkdir(parents=True)
    rada.configure(money={"watch": str(folder)})
    for name, data in (("card/feb.csv", banks.bare_csv(FEBRUARY)), ("odd.csv", b"a,b\n1,2\n")):
        (folder / name).write_bytes(data)
        os.utime(folder / name, (0, 0))
    await tick(app, parts)
    imported, unclear = await phone.unread()
    assert imported.body.startswith("💰 card, 3 February") and "odd.csv" in unclear.body
    month = "state/money/card/2027-02.csv"
    rada.write(month, "".join(x for x in rada.read(month).splitlines(True) if "Byty" not in x))
    os.utime(folder / "card/feb.csv", (1, 1))
    clock.at += 60
    await tick(app, parts)
    assert "Byty" not in rada.read(month)
    await phone.choose(imported, "Undo")
    await tick(app, parts)
    assert "Acme" not in rada.read("state/money/card/*") and not model.asked()


async def test_an_invoice_is_paid_by_its_payment_and_open_once_overdue(
    send, parts, live, phone, rada, no_children
):
    register = "workspaces/finance/INVOICES.md"
    row = "- 2027-00{0} · 2027-02-0{0} · Studio Modrá s.r.o. · 12100.00 CZK · due 2027-02-2{0}\n"
    rada.write(register, row.format(1) + row.format(2))
    payment = paid("2027-02-20", 12_100, "STUDIO MODRA", "VS 2027002")
    answer, *_ = await send(banks.camt(Cut([payment])), "february.xml")
    await live("2027-03-10T10:05")
    assert any(
        "Invoice 2027-002" in m.body and "paid on 20 February" in m.body for m in phone.messages
    )
    assert "- [x] 2027-002" in rada.read(register) and "- 2027-001" in rada.read(register)
    assert [one.key for some in parts.registry.emit(OpenWanted()) for one in some] == [
        "invoice:2027-001"
    ]
    await phone.choose(answer, "Undo")
    await live("2027-03-10T10:10")
    assert "- [ ] 2027-002" in rada.read(register) and "payment of" not in rada.read(register)


async def test_invoices_are_paid_in_parts_and_together_and_no_payment_pays_two(
    send, parts, live, rada, no_children
):
    register = "workspaces/finance/INVOICES.md"
    invoices = [
        ("2025-001", "2025-01-05", "Studio Modrá", 900, "2025-01-19"),
        ("[x] 2027-001", "2027-02-01", "Studio Modrá", 900, "2027-02-15"),
        ("2027-002", "2027-02-08", "Studio Modrá", 900, "2027-02-22"),
        ("2027-003", "2027-02-08", "Pekárna Klas", 1000, "2027-02-22"),
        ("2027-004", "2027-02-08", "Dřevo Ota", 200, "2027-02-22"),
        ("2027-005", "2027-02-08", "Dřevo Ota", 300, "2027-02-22"),
    ]
    rada.write(register, "".join("- {} · {} · {} · {} CZK · due {}\n".format(*x) for x in invoices))

    async def overdue(*rows, opening=0):
        await send(banks.camt(Cut(list(rows), Decimal(opening))), f"{opening}.xml")
        await live(f"2027-03-10T{next(hours)}:00")
        things = [one for some in parts.registry.emit(OpenWanted()) for one in some]
        return {one.key[8:]: one.text for one in things if one.sign == "🧾"}

    hours = iter(range(11, 20))
    left = await overdue(
        paid("2027-02-10", 900, "STUDIO MODRA"),
        paid("2027-02-11", 400, "Klas", "VS 2027003"),
        paid("2027-02-12", 500, "Ota", "2027-004, 2027-005"),
    )
    assert list(left) == ["2025-001", "2027-002", "2027-003"]
    assert left["2027-003"].endswith("of which 600.00 is still owed")
    rest = (paid("2027-02-13", 900, "STUDIO MODRA"), paid("2027-02-14", 600, "Klas", "VS 2027003"))
    left = await overdue(*rest, opening=1800)
    assert list(left) == ["2025-001"]
    ticked = rada.read(register)
    assert "1000 CZK · due 2027-02-22 · payment of 2027-02-14\n" in ticked
    rada.write("state/money/main/2027-02.csv", '"' + rada.read("state/money/main/2027-02.csv"))
    await live("2027-03-10T15:00")
    assert rada.read(register) == ticked


async def test_invoices_from_before_the_upgrade_are_one_line_and_one_tap(
    say, parts, phone, live, rada
):
    register = "workspaces/finance/INVOICES.md"
    row = "- 2027-00{0} · 2027-01-0{0} · Studio · 100.00 CZK · due 2027-02-2{0}\n"
    rada.write(register, "".join(map(row.format, (1, 2, 3))))
    (feature,) = (one for one in parts.registry.features if "earlier-invoices" in one.menus)
    feature.migrations[0].run()
    (listed,) = await say("/open")
    assert "not ticked as paid: 3" in listed.body and "2027-001" not in listed.body
    assert await live("2027-03-12T12:00") == []
    await phone.choose(await phone.tap(listed, "Show"), "2027-003", "All are paid")
    assert rada.read(register).count("[x]") == 2
    assert "Invoice 2027-003" in (await say("/open"))[-1].body


async def test_what_business_notes_reaches_no_publisher_once_there_are_books(
    send, say, model, rada, no_children
):
    rada.write("workspaces/business/AGENTS.md", "You advise on business.")
    rada.write("workspaces/social/AGENTS.md", "You post.")
    rada.bound("social", "tools: [publish]")
    fact = {"topic": "Rent", "text": "Pays 15000 to Byty", "quote": "I pay 15000 to Byty"}
    await say(f"/business {fact['quote']}", call("remember", **fact, where="profile"), "Noted.")

    async def is_known_to(name):
        await say("/new")
        await say(f"/{name} Hello", "Hi.")
        return "Byty" in model.asked()[-1].everything

    assert await is_known_to("social")
    await say("/finance")
    await send(banks.camt(FEBRUARY), "february.xml")
    assert await is_known_to("coach") and not await is_known_to("social")
    rada.write("workspaces/business/AGENTS.md", "---\nsensitive: false\n---\nYou advise.")
    assert await is_known_to("social")


async def test_a_statement_sent_in_a_private_talk_stays_with_its_advisor(
    say, phone, telegram, model, rada, no_children
):
    rada.write("workspaces/business/AGENTS.md", "You advise on business.")
    model.script(call("import_statement", path="document:february.xml"), "It is in.")
    phone.send(document=telegram.upload(banks.camt(FEBRUARY), file_name="february.xml"))
    assert "3 new payments" in (await phone.unread())[-1].body
    query = call("query_table", path="money", sql="SELECT payee FROM data")
    await say("/private")
    await say("Whom did I pay?", query, "Three.")
    assert "Byty" in model.asked()[-1].last
    await say("/business Whom did I pay?", query, "Nobody.")
    assert "Byty" not in model.asked()[-1].everything


async def test_erasing_a_payee_takes_its_payments_and_sums_say_so(send, say, parts, rada, model):
    await send(banks.camt(FEBRUARY), "february.xml")
    plan = make_plan(parts.home.root, Shelves.of(parts.registry), Request("Byty Novák"))
    parts.eraser.begin(plan, plan.first_ticks)
    assert "Byty" not in rada.read("state/money/main/*") and "Acme" in rada.read("state/money/*/*")
    assert "have changed since their import" in (await say("/money"))[-1].body


async def test_a_council_runs_the_forecast_for_each_option(
    send, say, phone, model, rada, no_children
):
    await send(banks.camt(steady_life()), "half.xml")
    rada.write("workspaces/social/AGENTS.md", "You are the social persona.")
    rada.bound("social", "tools: [query_table, publish]")
    options = ("money:forecast; 3 months", "money:forecast; 3 months; spend 4000 from 2027-04")

    def council(request):
        if "You chair" in request.system:
            return "**Agree:** You can afford it, with 311470.00.\nOptions: Move | Stay"
        if "The other advisors answered" in request.last:
            return "NO_REPLY"
        if request.messages[-1]["role"] != "tool":
            return said(calls=[call("query_table", path=path).calls[0] for path in options])
        return f"I saw {request.last[-60:]}\nPosition: Move\nMissing: none"

    model.otherwise["chat"] = council
    *_, advice = await say("/council finance coach social: Should I move to a dearer flat?")
    assert advice.body.count("The forecast assumes 196,786 CZK on 28 February") == 1
    assert "a usual month brings 50,000 CZK and costs 18,321 CZK" in advice.body
    phone.send("And if I wait?", reply_to=advice)
    await phone.unread()
    assert any(
        "And if I wait?" in x.everything and "the social" in x.system for x in model.requests
    )
    seen = {
        name: "".join(
            one.everything for one in model.requests if f"the {name} persona" in one.system
        )
        for name in ("finance", "coach", "social")
    }
    for name in ("finance", "coach"):
        assert "run the forecast for each" in seen[name]
        assert "323470.00" in seen[name] and "311470.00" in seen[name]
    assert "never reads the books" in seen["social"] and "470.00" not in seen["social"]
