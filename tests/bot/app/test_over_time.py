"""What takes minutes or days."""

from bot.app import pairing
from tests.fakes.model import Fail, call
from tests.fakes.server import until
from tests.fakes.telegram import OWNER


async def test_a_pairing_code_expires(app, parts, telegram, clock, rada):
    code = pairing.new_code(parts.store.notes, parts.clock)
    clock.at += 15 * 60 + 1
    assert "expired" in (await telegram.phone(7).ask(f"/start {code}")).body
    assert parts.channels.connections[0].owners() == (str(OWNER),)
    assert code.encode() not in b"".join(path.read_bytes() for path in rada.home.glob("run/rada*"))


async def test_an_approval_expires_after_a_day(app, rada, phone, model, clock):
    old = rada.write("workspaces/coach/artifacts/old.md", "x")
    model.script(call("delete_files", paths=["artifacts/old.md"]))
    card = await phone.ask("Delete it")
    clock.at += 24 * 3600 + 1
    phone.press(card, "Approve")
    await until(lambda: "✅ Approve" not in card.buttons)
    assert old.exists() and "Expired" in card.body


async def test_a_start_points_to_a_card_whose_tap_telegram_may_have_dropped(
    app, rada, phone, model, clock
):
    rada.write("workspaces/coach/artifacts/old.md", "x")
    model.script(call("delete_files", paths=["artifacts/old.md"]))
    await phone.ask("Delete it")
    clock.at += 600
    app.start_chores()
    assert "/pending" in (await phone.next()).body


async def test_conversations_in_one_second_get_a_suffix_and_a_gap_starts_a_new_one(
    app, rada, phone, clock
):
    for text in ("/coach a", "/finance b", "/coach c"):
        await phone.ask(text)
    clock.set("2027-03-10T10:29:00+01:00")
    await phone.ask("d")
    clock.set("2027-03-31T22:30:00+00:00")
    await phone.ask("e")
    assert [f"{log.parent.name}/{log.stem}" for log in rada.logs] == [
        "2027-03/2027-03-10T10-00-00",
        "2027-03/2027-03-10T10-00-00-2",
        "2027-03/2027-03-10T10-00-00-3",
        "2027-04/2027-04-01T00-30-00",
    ]


async def test_a_closing_that_keeps_failing_ends_in_the_persons_words(
    app, rada, phone, model, clock
):
    model.otherwise["closing"] = Fail(401)
    await phone.ask("I sold the car")
    await phone.ask("/new")
    await app.until_answered()
    for _ in range(6):
        assert rada.stream == ""
        await app.upkeep.tidy()
        await app.upkeep.tidy()
        clock.at += 86400
    assert "I sold the car" in rada.stream
    assert len(model.asked("closing")) == 5
