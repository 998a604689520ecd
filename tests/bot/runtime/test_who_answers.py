"""Code chooses the advisor where it can."""

from tests.fakes.model import call
from tests.harness import needs

HOUR = 3600


def speakers(shown):
    return [message.speaker.split()[-1] for message in shown]


async def test_a_choice_lasts_for_a_conversation_and_a_pin_until_it_is_lifted(talk, phone, clock):
    assert speakers(await talk("/finance Hello") + await talk("And more")) == ["Finance"] * 2
    clock.at += 30 * 24 * HOUR
    assert speakers(await talk("My foot tingles")) == ["Coach"]
    await phone.tap(await phone.ask("/who"), "Finance")
    clock.at += 30 * 24 * HOUR
    assert speakers(await talk("Groceries") + await talk("/coach Hi")) == ["Finance", "Coach"]
    clock.at += 24 * HOUR
    assert speakers(await talk("Groceries")) == ["Finance"]
    await phone.tap(await phone.ask("/who"), "Unpin")
    clock.at += 24 * HOUR
    assert speakers(await talk("Groceries")) == ["Coach"]


@needs("reminders")
async def test_an_answer_goes_to_who_asked_though_a_notice_came_between(rada, talk, live, clock):
    rada.configure(default_persona="finance")
    await talk("Remind me of the rent", call("remind", text="Rent", when="2027-03-10 13:00"))
    await talk("/coach I have a new scale", "What does it say?")
    (rung,) = await live("2027-03-10T13:00")
    assert speakers([rung]) == ["Finance"]
    assert speakers(await talk("92.6, ugh")) == ["Coach"]
    clock.at += 5 * HOUR
    assert speakers(await talk("Something else")) == ["Finance"]


async def test_an_old_question_draws_no_message(talk, clock):
    await talk("/finance Hello", "What do you earn?")
    clock.at += 25 * HOUR
    assert speakers(await talk("Good morning")) == ["Coach"]


async def test_a_command_alone_asks_that_advisor_the_same_thing(health, talk, model, clock):
    await talk("My foot tingles", "Walk more.")
    (answer,) = await talk("/health", "See a doctor.")
    assert (speakers([answer]), answer.body) == (["Health"], "See a doctor.")
    assert "My foot tingles" in model.asked()[-1].last
    clock.at += HOUR / 4
    await talk("/coach")
    assert len(model.asked()) == 2


async def test_a_command_alone_only_switches_from_an_advisor_that_was_chosen(health, talk, model):
    await talk("/health I have a rash")
    await talk("/finance")
    assert len(model.asked()) == 1


def test_a_pin_for_one_run_gives_way_to_the_pin_before_it(parts):
    parts.personas.pin("terminal:1", "finance")
    parts.personas.pin("terminal:1", "coach", is_for_one_run=True)
    assert parts.personas.pinned("terminal:1") == "coach"
    parts.personas.end_run("terminal:1")
    assert parts.personas.pinned("terminal:1") == "finance"
