import asyncio

import pytest

from tests.fakes.model import call, say
from tests.fakes.server import until
from tests.harness import tick


@pytest.fixture(autouse=True)
def granted(rada):
    rada.bound("coach", "tools: [background, list_files, write_file, delete_files]")


def working(steps, gate=None):
    """A model that hands the work over, and then needs so many steps for it."""

    def reply(request):
        if "<task>" not in request.history:
            return (
                call("background", task="Count the files") if "Count" in request.last else "Here."
            )
        done = sum(message["role"] == "tool" for message in request.messages)
        if done == steps:
            return "There are many."
        last = call("write_file", path="artifacts/count.md", content="Many")
        step = last if done == steps - 1 else call("list_files", path=f"artifacts/{done}")
        return say(gate, calls=step.calls) if gate and done == steps // 2 else step

    return reply


@pytest.mark.slow
async def test_a_hundred_steps_finish_across_a_restart_while_the_chat_is_free(
    serving, phone, model
):
    model.checks_types, model.otherwise["chat"] = False, working(100, gate := asyncio.Event())
    phone.send("Count them")
    await until(lambda: len(model.requests) > 52, 60)
    status = next(one for one in await phone.unread() if "⏳ Working" in one.body)
    assert "step" not in status.body
    assert (await phone.ask("Are you there?")).body == "Here."
    await serving.restart()
    gate.set()
    report, file = await phone.next(60), await phone.next()
    assert report.body == "There are many." and file.document == (
        "count.md",
        b"Many",
    )
    await until(lambda: "✅ Done" in status.body and not status.buttons)
    await phone.ask("Thanks")
    assert "There are many.\n\n`artifacts/count.md`" in model.asked()[-1].last


async def test_a_card_and_a_limit_wait_for_a_tap_and_it_goes_on_in_its_own_lane(
    app, rada, phone, model
):
    rada.configure(limits={"task_steps": 3})
    rada.bound(
        "coach", "tools: [background, list_files, write_file]", "confirm: {paths: [artifacts/0]}"
    )
    model.otherwise["chat"] = working(4, gate := asyncio.Event())
    phone.send("Count them")
    card = await until(lambda: next((m for m in phone.messages if "May I" in m.body), None))
    phone.press(card, "Approve")
    await phone.unread()
    assert (await phone.ask("Hello")).body == "Here."
    gate.set()
    paused = await phone.next()
    assert "taking longer than I may go on unasked" in paused.body
    assert (await phone.tap(paused, "Go on")).body.startswith("There are many.")


async def test_stop_ends_it(app, parts, phone, model):
    model.otherwise["chat"] = working(4, asyncio.Event())
    phone.send("Count them")
    await until(lambda: len(model.requests) == 5)
    await tick(app, parts)
    status = next(message for message in await phone.unread() if message.buttons)
    assert (await phone.ask("/stop")).body == "Stopped."
    await until(lambda: "Stopped." in status.body)
    assert (await phone.ask("/stop")).body == "There is nothing to stop." and len(
        model.requests
    ) == 5


async def test_a_chats_own_limit_offers_to_go_on(app, phone, model):
    model.checks_types = False
    model.script(*(call("list_files", path=f"artifacts/{n}") for n in range(26)), "Done at last.")
    assert (await phone.tap(await phone.ask("Look"), "Go on")).body == "Done at last."


async def test_a_threshold_counts_files_and_a_task_makes_its_own_freely(attempt, phone, model):
    def write(name, number):
        return call("write_file", path=f"artifacts/{name}.md", content=str(number))

    _, (answer,) = await attempt(*(write("one", number) for number in range(15)))
    assert answer.body == "Fine."
    _, (card,) = await attempt(*(write(number, 0) for number in range(11)))
    assert "that makes 11 files" in card.body

    def reply(request):
        done = sum(message["role"] == "tool" for message in request.messages)
        return (
            write(f"new/{done % 15}", done)
            if "<task>" in request.history and done < 30
            else "Ready."
        )

    model.otherwise["chat"] = reply
    await attempt(call("background", task="Write"), "Begun.")
    await until(lambda: any(one.document for one in phone.messages), 30)
    assert sum("May I" in one.body for one in phone.messages) == 1
