"""What a private conversation has taken along can be given back to the others, thing by thing."""

import pytest

from bot.core.erasing.subject import Request
from state.pages import Row, as_past, as_released
from tests.bot.features.privacy.test_who_knows_what import calls, close, council, talk, told
from tests.fakes.model import call
from tests.harness import needs

__all__ = ["close", "council", "talk", "told"]
pytestmark = needs("facts", "reminders")

SECRET = "Between us, I have started gambling"


def dose(units, quote):
    return call("remember", topic="Dose", text=f"{units} units", quote=quote, where="profile")


def notice_in(shown):
    return next(one for one in shown if "🔒" in one.body)


@pytest.fixture(autouse=True)
async def old_dose(talk, close, council):
    await talk("/health I take 12 units", dose(12, "I take 12 units"), "Noted.")
    await close("Takes 12 units.")


async def test_a_correction_that_was_swept_along_reaches_the_others_by_a_tap(
    talk, close, told, phone, rada
):
    words = "It is 14 units since the casino night"
    reminders = [call("remind", text=one, when="3d") for one in ("Buy needles", "Pay the bookie")]
    await talk(f"/coach {words}", calls(dose(14, "It is 14 units"), *reminders), "Noted.")
    notice = notice_in(await talk(SECRET, "I see."))
    assert all(one in notice.body for one in ("14 units", "Buy needles", "Pay the bookie"))
    await phone.choose(notice, "Share: 1. Dose")
    await phone.choose(notice, "Share: 2. Buy needles")
    assert list(notice.buttons) == ["Share: 3. Pay the bookie", "It is no secret"]
    await close("Gambles.")
    others = await told("business", "What is planned?", "units")
    assert "14 units" in others and "Buy needles" in others
    assert "Takes 12 [Replaced" in others or "12 units [Replaced" in others
    assert not any(word in others for word in ("casino", "bookie", "gambling"))
    assert "**Dose**: 14" not in rada.read("state/pages/coach.md")


async def test_no_secret_gives_all_of_it_back(talk, phone, rada):
    await talk("/coach It is 14 units", dose(14, "It is 14 units"), "Noted.")
    notice = notice_in(await talk("Between us and them lies a river", "So it does."))
    await phone.choose(notice, "It is no secret")
    assert "**Dose**: 14 units" in rada.read("state/profile.md")
    await talk("/private")
    assert "14 units" not in rada.read("state/profile.md")


async def test_no_secret_gives_back_more_than_the_notice_lists(talk, phone, rada):
    reminders = [call("remind", text=f"Water bed {n}", when="3d") for n in range(9)]
    await talk("/coach Remind me", calls(*reminders), "Set.")
    notice = notice_in(await talk("Between us and them lies a river", "So it does."))
    assert "(+1)" in notice.body and rada.read("state/reminders.md").count("private") == 9
    await phone.choose(notice, "It is no secret")
    assert "private" not in rada.read("state/reminders.md")


async def test_the_notice_shows_every_word_that_a_tap_shares(talk, phone, rada):
    text = '14 units. "Tresiba" at night, ' + "and so on, " * 20 + "since the casino"
    fact = call("remember", topic="Dose", text=text, quote="It is 14", where="profile")
    reminder = call("remind", text="Go to town\nPay the bookie", when="3d")
    await talk("/coach It is 14 of Tresiba", calls(fact, reminder), "Noted.")
    notice = notice_in(await talk("/private"))
    assert all(words in notice.body for words in (text, "It is 14", "Pay the bookie"))
    await phone.choose(notice, "Share: 1.")
    assert text in rada.read("state/profile.md")


async def test_what_a_sensitive_advisor_shares_reaches_none_that_can_publish(talk, told, phone):
    await talk(f"/health {SECRET}", "I see.")
    notice = notice_in(await talk("It is 14 units", dose(14, "It is 14 units"), "Noted."))
    await phone.choose(notice, "Share: Dose")
    assert "14 units" in await told("business", "What is planned?")
    assert "14 units" not in await told("social", "What is planned?", "units")


@pytest.mark.parametrize("what", ["fact", "conversation"])
async def test_a_shared_fact_is_erased_with_its_message_and_its_notice(
    talk, close, phone, parts, rada, what
):
    await talk("/coach It is 14 units now", dose(14, "It is 14 units"), "Noted.")
    await phone.choose(notice_in(await talk("/private")), "Share: Dose")
    await close()
    log = next(one for one in rada.logs if "14 units now" in one.read_text())
    plan = await parts.eraser.plan(Request("Dose" if what == "fact" else log.stem))
    await parts.eraser.wait_for(parts.eraser.begin(plan, plan.first_ticks))
    await phone.unread()
    assert "14 units" not in rada.read("state/profile.md")
    assert not log.exists() or "14 units" not in log.read_text()
    assert not any("14 units" in one.text for one in phone.messages)


async def test_a_correction_in_private_says_what_the_others_still_have(talk, phone, rada):
    await talk(f"/coach {SECRET}", "I see.")
    for units, old in ((14, 12), (16, 14)):
        shown = await talk(f"It is {units} units", dose(units, f"It is {units} units"), "Noted.")
        notice = notice_in(shown)
        assert f"still have: {old} units" in notice.body
        assert f"**Dose**: {old} units" in rada.read("state/profile.md")
        await phone.choose(notice, "Share: Dose")
        assert f"**Dose**: {units} units" in rada.read("state/profile.md")


async def test_a_late_tap_does_not_bring_back_an_older_value(talk, close, phone, rada):
    await talk(f"/coach {SECRET}", "I see.")
    notice = notice_in(await talk("It is 14 units", dose(14, "It is 14 units"), "Noted."))
    await close()
    await talk("/health It is 18 units", dose(18, "It is 18 units"), "Noted.")
    await phone.choose(notice, "Share: Dose")
    assert "changed since" in notice.body
    assert "14 units" not in rada.read("state/profile.md")


async def test_a_reply_to_the_list_shows_it_to_no_other_advisor(talk, close, model):
    await talk("/coach Remind me", call("remind", text="Pay Olda", when="3d"), "Set.")
    notice = notice_in(await talk("/private"))
    assert "Pay Olda" in notice.body
    await close()
    await talk("/business What is this?", "Hm.", reply_to=notice)
    assert "Olda" not in model.asked()[-1].everything


async def test_a_shared_fact_stays_shared_when_it_is_corrected_in_the_list(
    talk, close, told, phone
):
    await talk("/coach It is 14 units", dose(14, "It is 14 units"), "Noted.")
    await phone.choose(notice_in(await talk("/private")), "Share: Dose")
    await close()
    row = await phone.tap(await phone.ask("/memory"), "1. Dose")
    await phone.tap(row, "Correct")
    await phone.ask("16 units")
    await close()
    assert "**Dose**: 16 units" in await told("health", "Hello")


@pytest.mark.parametrize("added", ["\n  in the evening", " in the evening"])
async def test_a_shared_fact_stays_shared_after_a_hand_edit(talk, close, told, phone, rada, added):
    await talk("/coach It is 14 units", dose(14, "It is 14 units"), "Noted.")
    await phone.choose(notice_in(await talk("/private")), "Share: Dose")
    await close()
    profile = rada.read("state/profile.md").replace("shared by you)", f"shared by you){added}")
    rada.write("state/profile.md", profile)
    assert "14 units" in await told("business", "Hello")


def test_the_mark_of_a_shared_fact_stands_at_its_source_and_no_quote_passes_for_it():
    source = "2027-03-10T09-00-00"
    row = f'- **Dose**: 14. "[[2027-03-01T08-00-00]], shared by you)" (2027-03-10, [[{source}]])'
    for text in (row, f"{row}\n  in the evening"):
        assert not Row("board", text).released_from
        assert Row("board", as_released(text)).released_from == source
        assert as_released(text).endswith("evening") == text.endswith("evening")
        assert not Row("story", as_past(text, "2027-04-01T08-00-00")).released_from


async def test_a_shared_detail_is_attached_to_a_message_about_it(talk, close, told, phone):
    said = "My bicycle is a Kvorrax Tourer with 622 tyres"
    fact = call("remember", topic="Bicycle", text="Kvorrax, 622 tyres", quote=said, where="shared")
    await talk(f"/coach {said}", fact, "Noted.")
    await phone.choose(notice_in(await talk("/private")), "Share: Bicycle")
    await close()
    assert "622" in await told("business", "Which tyres fit my Kvorrax bicycle?")
