"""Databases that are cut short, overwritten or deleted."""

import asyncio
import os
import random
import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.fakes.model import call
from tests.fakes.server import until
from tests.harness import needs


def truncate(path):
    os.truncate(path, path.stat().st_size // 2)


def overwrite(path):
    with path.open("r+b") as file:
        file.seek((size := path.stat().st_size) // 4)
        file.write(random.Random(1).randbytes(size // 2))


def overwrite_header(path):
    with path.open("r+b") as file:
        file.write(b"not a database" * 10)


def empty(path):
    path.write_bytes(b"")


def delete(path):
    path.unlink()


def delete_folder(path):
    shutil.rmtree(path.parent)


@pytest.fixture
async def used(rada, phone, model):
    """Stopped in mid-conversation, with all its rows in the database's own file."""
    await rada.run("init", "--yes")
    await rada.start()
    model.script(call("remind", text="Call the bank", when="2d"), "Noted, Azor.")
    phone.send("/finance My dog is Azor. Remind me to call the bank")
    await phone.unread()
    await until(lambda: not rada.query("SELECT 1 FROM outbox") and not rada.telegram.updates)
    rada.process.terminate()
    assert await rada.process.wait() == 0
    return rada


@needs("reminders")
@pytest.mark.parametrize(
    "harm", [truncate, overwrite, overwrite_header, empty, delete, delete_folder]
)
async def test_rada_db_is_rescued_or_rebuilt(used, phone, model, harm):
    harm(path := used.home / "run/rada.db")
    damaged = path.read_bytes() if path.exists() else b""
    for _ in range(2):
        doctor = await used.run("doctor")
        assert doctor.code == 1 and "rada.db" in doctor.out and "Start `rada serve`" in doctor.out

    await used.start()
    notice = await phone.next()
    assert "My database was" in notice.body and "These may be lost" in notice.body
    assert (await phone.ask("What is his name?")).text == "Finance\nFine."
    assert all(words in model.asked()[-1].history for words in ("My dog is Azor", "Noted, Azor"))
    assert (await phone.ask("/reminders")).body.count("Call the bank") == 1
    (log,) = used.logs
    assert [log.read_text().count(text) for text in ("> My dog", "> What is his")] == [1, 1]
    kept = [copy.read_bytes() for copy in used.home.glob("run/damaged/*/rada.db")]
    assert kept == ([damaged] if damaged else [])
    assert (await used.run("doctor")).code == 0
    await used.restart()
    assert await phone.unread() == []


async def test_only_what_was_damaged_is_named(used, phone):
    ((page,),) = used.query("SELECT rootpage FROM sqlite_master WHERE name = 'usage'")
    with (used.home / "run/rada.db").open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)
    await used.start()
    assert (await phone.next()).body.endswith("lost:\n\n• the record of spend and of tool calls")


async def test_one_that_is_deleted_while_rada_runs_loses_nothing(serving, phone, model):
    await phone.ask("My dog is Azor")
    for part in serving.home.glob("run/rada.db*"):
        part.unlink()
    await until((serving.home / "run/rada.db").exists)
    await serving.restart()
    await phone.unread()
    assert (await phone.ask("His name?")).body == "Fine." and "Azor" in model.asked()[-1].history
    assert not any("database" in message.text for message in phone.messages)


async def test_damage_that_shows_while_rada_runs_is_mended_and_the_message_answered(serving, phone):
    await phone.ask("Hello")
    serving.query("DROP TABLE steps")
    phone.send("And now?")
    await until(lambda: any("was damaged" in message.text for message in phone.messages))
    await until(lambda: sum(message.body == "Fine." for message in phone.messages) == 2)


@pytest.mark.parametrize("harm", [truncate, overwrite, overwrite_header, delete])
@pytest.mark.parametrize("is_running", [False, True])
async def test_the_index_is_rebuilt_by_itself(rada, phone, model, harm, is_running):
    for number in range(60):
        rada.write(
            f"workspaces/coach/knowledge/{number}.md", f"The code of box{number} is {number}77"
        )
    model.script(call("recall", query="box7"))
    await rada.run("chat", "-m", "Look")
    if is_running:
        await rada.start()
        await phone.ask("Hello")
    with closing(sqlite3.connect(rada.home / "run/search.db")) as db:
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    harm(rada.home / "run/search.db")
    if not is_running:
        doctor = await rada.run("doctor")
        assert (doctor.code, "search.db: is damaged" in doctor.out) == (
            (0, False) if harm is delete else (1, True)
        )
        await rada.start()
    model.script(call("recall", query="box42"))
    assert (await phone.ask("And the other?")).body == "Fine." and "4277" in model.asked()[-1].last


@pytest.mark.parametrize("cause", ["a deleted database", "SIGTERM"])
async def test_a_slow_send_is_not_broken_off_and_sent_again(serving, phone, telegram, model, cause):
    async def answer_late(**parameters):
        del telegram._sendMessage
        arrived = await telegram._sendMessage(**parameters)
        if cause == "SIGTERM":
            serving.process.terminate()
        else:
            delete(serving.home / "run/rada.db")
        await asyncio.sleep(0.5 if cause == "SIGTERM" else 1.5)  # It looks once a second.
        return arrived

    telegram._sendMessage = answer_late
    model.script("Only once.")
    await phone.ask("Hello")
    if cause == "SIGTERM":
        await serving.process.wait()
        await serving.start()
    await until((serving.home / "run/rada.db").exists)
    phone.send("Again")
    await until(lambda: "Fine." in phone.messages[-1].text)
    assert sum("Only once." in one.text for one in phone.messages) == 1
