"""kill -9 at any moment, then a restart."""

import asyncio
import itertools
import re
import sys
from pathlib import Path

import pytest

from tests.fakes.model import call, say
from tests.fakes.server import until
from tests.harness import RADA, needs

CRASHING = [sys.executable, str(Path(__file__).with_name("crashing.py"))]
UNSENT = "SELECT 1 FROM outbox WHERE status = 'waiting'"
UNCLOSED = "SELECT 1 FROM conversations WHERE status = 'closing'"


async def test_a_kill_in_mid_stream_leaves_nothing_half_written(serving, phone, model, telegram):
    model.script(say("The first half", asyncio.Event()), "The whole answer.")
    phone.send("Tell me")
    await until(lambda: telegram.drafts)
    await serving.restart()
    assert [message.body for message in await phone.unread()] == ["The whole answer."]
    assert model.asked()[0].body == model.asked()[1].body
    log = serving.logs[0].read_text()
    assert (log.count("Tell me"), "first half" in log) == (1, False)


async def test_a_kill_between_two_parts_goes_on_with_the_second(serving, phone, model, telegram):
    async def hang_on_the_second(method, parameters):
        if method == "sendMessage" and phone.messages:
            await asyncio.Event().wait()

    telegram.on_call = hang_on_the_second
    model.script("a" * 4000 + "\n\n" + "b" * 4000)
    phone.send("Tell me")
    await until(lambda: len(telegram.called("sendMessage")) == 2)
    await serving.kill()
    telegram.on_call = None
    await serving.start()
    assert [message.body for message in await phone.unread()] == ["a" * 4000, "b" * 4000]


def deleting(request):
    last = request.body["messages"][-1]
    if last["role"] == "tool":
        return "Unsure." if "may or may not" in last["content"] else "Gone."
    return call("delete_files", paths=["artifacts/old.md"])


@pytest.mark.parametrize("share", range(3))
async def test_a_kill_at_every_durable_write_of_an_approved_action(rada, phone, model, share):
    """Each round dies at a later write, until one gets through a message, its card and its tap."""
    model.otherwise["chat"] = deleting
    old = rada.home / "workspaces/coach/artifacts/old.md"
    for rounds, point in enumerate(itertools.count(1 + share, 3), start=1):
        rada.write("workspaces/coach/artifacts/old.md", f"Round {point}")
        start, tapped, crashed = len(phone.messages), False, False
        rada.command, rada.env["CRASH_AT"] = CRASHING, str(point)
        await rada.start()
        phone.send(f"Delete it, round {point}.")
        ends = ("Gone.", "Unsure.")
        while not (new := phone.messages[start:]) or not new[-1].body.startswith(ends):
            if rada.process.returncode is not None:
                assert (rada.process.returncode, crashed) == (-9, False)
                rada.command, crashed = [RADA], True
                await rada.start()
            if new and new[-1].buttons and not tapped:
                assert old.exists()
                tapped = bool(phone.press(new[-1], "Approve"))
            await asyncio.sleep(0.01)
        # A clean stop after a last look, so that nothing spills into the next round.
        await rada.kill()
        rada.command = [RADA]
        await rada.start()
        await phone.unread()
        await until(lambda: not rada.telegram.updates)
        rada.process.terminate()
        await rada.process.wait()

        copies = [
            p for p in rada.home.glob("run/trash/**/old.md") if p.read_text() == f"Round {point}"
        ]
        assert len(copies) + old.exists() == 1
        if new[-1].body == "Gone.":
            assert not old.exists()
        else:
            assert any("may or may not have happened" in message.body for message in new)
        log = rada.read("state/conversations/*/*.md")
        assert log.count(f"round {point}.") == 1
        assert log.count("Gone.") + log.count("Unsure.") == rounds
        if not crashed:
            break
    assert rounds > 4


def noting(request):
    if request.body["messages"][-1]["role"] == "tool":
        return "Noted."
    number = re.findall(r"Round (\d+)", request.last)[-1]
    said = f"Round {number}"
    calls = (
        call("track", series="spending", value=int(number), quote=said),
        call("promise", text=f"Pay {number}", quote=said, due="3d"),
        call("remind", text=f"Ring {number}.", when="1s"),
    )
    return say(calls=tuple(one.calls[0] for one in calls))


@needs("tracks", "promises", "reminders")
async def test_a_kill_at_any_write_neither_loses_a_record_nor_makes_two(rada, phone, model):
    rada.bound("coach", "tools: [track, promise]")
    model.otherwise["chat"] = noting
    for point in itertools.count(4, 3):
        rung = f"⏰ Ring {point}."
        rada.command, rada.env["CRASH_AT"] = CRASHING, str(point)
        await rada.start()
        phone.send(f"Round {point}")
        crashed = False
        while not re.search(rf"Ring {point}\..*rang", rada.read("state/reminders.md")) or all(
            rung not in one.body for one in phone.messages
        ):
            if rada.process.returncode is not None:
                rada.command, crashed = [RADA], True
                await rada.start()
            await asyncio.sleep(0.02)
        crashed |= rada.process.returncode is not None
        await rada.kill()
        assert rada.read("state/tracks/*.csv").count(f"Round {point},") == 1
        assert rada.read("state/commitments.md").count(f"Pay {point} ") == 1
        assert rada.read("state/reminders.md").count(f"Ring {point}.") == 1
        if not crashed:
            break
    assert point > 20


async def test_a_rename_that_was_killed_is_finished_at_the_next_start(rada, phone):
    for day in range(1, 29):
        name = f"2026-02-{day:02}T10-00-00"
        log = f"# {name} · coach\n\n## 10:00:00 · me\n\n> Hello\n"
        rada.write(f"state/conversations/2026-02/{name}.md", log)
    rada.command, rada.env["CRASH_AT"] = CRASHING, "25"
    assert (await rada.run("rename", "coach", "trainer")).code == -9
    assert 0 < rada.read("state/conversations/*/*.md").count("· coach") < 28
    rada.command = [RADA]
    await rada.start()
    assert (await phone.ask("Hello")).speaker == "Trainer"
    assert "· coach" not in rada.read("state/conversations/*/*.md")


def passing(request):
    is_for_finance = request.system.startswith("You are the coach") and "Round" in request.last
    return call("pass_to", persona="finance") if is_for_finance else "Paid."


@pytest.mark.parametrize("share", range(2))
async def test_a_kill_at_every_durable_write_of_a_pass(rada, phone, model, share):
    model.otherwise["chat"] = passing
    for point in itertools.count(1 + share, 2):
        start = len(phone.messages)
        rada.command, rada.env["CRASH_AT"] = CRASHING, str(point)
        await rada.start()
        phone.send(f"Round {point}.")
        await until(lambda start=start: rada.process.returncode or phone.messages[start:])
        await until(lambda: rada.process.returncode or not rada.query(UNSENT))
        crashed = rada.process.returncode is not None
        await rada.kill()
        rada.command = [RADA]
        await rada.start()
        assert [one.text for one in await phone.unread()] == ["Finance\nPaid."]
        logs = [text for path in rada.logs if f"Round {point}." in (text := path.read_text())]
        assert len(logs) == 1 and logs[0].partition("\n")[0].endswith("finance")
        assert (logs[0].count(f"Round {point}."), logs[0].count("Paid.")) == (1, 1)
        await phone.ask("/coach Back to you")
        await phone.ask("/new")
        await until(lambda: not rada.telegram.updates and not rada.query(UNCLOSED))
        rada.process.terminate()
        await rada.process.wait()
        if not crashed:
            break
    assert point > 8
