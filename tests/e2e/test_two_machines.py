"""Sync through a real git remote, one machine that serves, and backups."""

import asyncio
import io
import re
import subprocess
import tarfile
import time

import pytest

from tests.bot.features.money import banks
from tests.e2e.foreign_folders import contents
from tests.fakes.model import Fail, call
from tests.fakes.server import until
from tests.harness import Rada, needs


@pytest.fixture
async def laptop(rada, tmp_path, telegram, model):
    """The second machine. `rada` is the first, called server."""
    remote = str(tmp_path / "remote.git")
    subprocess.run(["git", "init", "--quiet", "--bare", remote], check=True)
    rada.write("state/profile.md", "# Profile\n- **City**: Brno\n- **Pet**: a cat\n")
    rada.env["RADA_KEY"] = "a passphrase of my own"
    assert (await rada.run("sync", remote, "--machine", "server", "--serve-here")).code == 0
    (tmp_path / "laptop").mkdir()
    laptop = Rada(tmp_path / "laptop", telegram, model)
    laptop.env["RADA_KEY"] = rada.env["RADA_KEY"]
    assert (await laptop.run("sync", remote, "--machine", "laptop")).code == 0
    yield laptop
    await laptop.kill()


async def sync_both(rada, laptop):
    results = [await machine.run("sync") for machine in (rada, laptop, rada)]
    for folder in ("state", "workspaces", "conflicts"):
        assert contents(rada.home / folder) == contents(laptop.home / folder)
    return results


async def test_two_clones_that_chat_offline_end_with_every_entry_and_row(rada, laptop, model):
    model.otherwise["closing"] = Fail(401)
    for machine, word in ((rada, "alpha"), (laptop, "beta"), (rada, "gamma"), (laptop, "delta")):
        fact = {"topic": word, "text": word, "quote": word}
        own = fact | {"topic": f"{word} at work"}
        model.script(call("remember", **fact, where="profile"), call("remember", **own))
        await machine.run("chat", "-m", f"/new Note {word}")
        await asyncio.sleep(1 - time.time() % 1)  # Two machines share no order within a second.
    rada.write("state/profile.md", rada.read("state/profile.md").replace("- **Pet**: a cat\n", ""))
    assert [result.code for result in await sync_both(rada, laptop)] == [0, 0, 0]
    assert re.findall(r"Note (\w+)", rada.stream) == ["delta", "gamma", "beta", "alpha"]
    topics = [
        re.findall(r"\*\*(\w+)", rada.read(f"state/{page}.md"))
        for page in ("profile", "pages/coach")
    ]
    assert list(map(set, topics)) == [{"City", *topics[1]}, {"alpha", "beta", "gamma", "delta"}]
    assert len(rada.logs) == 4 and not (laptop.home / ".env").exists()
    assert laptop.read("rada.local.yaml") == "machine: laptop\n"


@needs("promises", "tracks", "council")
async def test_promises_tracks_and_decisions_are_merged_checked_backed_up_and_erased(
    rada, laptop, model, tmp_path
):
    rada.bound("coach", "tools: [promise, track]")
    record = "state/decisions/2027-01-05T10-00-00.md"
    rada.write(
        record,
        "# Move?\n- Look again: 2027-03-11\n- Choice:\n- Outcome:\n\n## Advice\n> Ask Hildegard.\n",
    )
    for machine in (rada, laptop):
        await machine.run("sync")
    for machine, word, field in (
        (rada, "Hildegard", "Choice: Go"),
        (laptop, "Otto", "Outcome: well"),
    ):
        said = f"I will ring {word} in 3 days"
        model.script(
            call("promise", text=f"Ring {word}", quote=said, due="3d"),
            call("track", series="calls", value=3, quote=said),
        )
        await machine.run("chat", "-m", said)
        machine.write(record, machine.read(record).replace(field.split()[0], field))
    await sync_both(rada, laptop)
    assert not (rada.home / "conflicts").exists() and "Go\n- Outcome: well" in rada.read(record)
    files = ("state/commitments.md", "state/tracks/calls.csv", record)
    await rada.run("backup", str(tmp_path / "all.tgz"))
    with tarfile.open(tmp_path / "all.tgz") as archive:
        assert set(files) <= set(archive.getnames())
    assert all("Hildegard" in rada.read(name) for name in files)
    await rada.run("forget", "Hildegard", "--yes")
    assert not any("Hildegard" in rada.read(name) for name in files)
    assert all("Otto" in rada.read(name) for name in files[:2])
    wrong_rows = ("- [ ] soon Call\n", "never,,3\n", "# Stay?\n- Outcome: so-so\n")
    for name, wrong in zip(files, wrong_rows, strict=True):
        rada.write(name, rada.read(name) + wrong)
    checked = await rada.run("check")
    assert checked.code == 1 and all(f"{name}, line" in checked.out for name in files)


@needs("money")
async def test_overlapping_statements_on_two_machines_make_one_set_of_books(rada, laptop, model):
    rows = banks.year(1, days=60, a_day=1)
    for machine, write, first, last in (
        (rada, banks.camt, "2026-01-01", "2026-02-10"),
        (laptop, banks.mt940, "2026-01-20", "2026-03-01"),
    ):
        machine.write("workspaces/finance/AGENTS.md", "You advise on money.")
        machine.write("workspaces/finance/BOUNDARIES.md", "---\nconfirm_above: write\n---\n")
        machine.write(f"workspaces/finance/{first}.txt", write(banks.between(rows, first, last)))
        model.script(call("import_statement", path=f"{first}.txt"), "It is in.")
        await machine.run("chat", "-m", "/finance Add it")
    assert [result.code for result in await sync_both(rada, laptop)] == [0, 0, 0]
    journal = (await laptop.run("money")).out
    amounts = re.findall(r"assets:5399  (\S+) CZK", journal)
    assert sorted(amounts) == sorted(["10000.00", *(f"{one.amount:.2f}" for one in rows)])
    assert journal.startswith("decimal-mark") and not (rada.home / "conflicts").exists()


async def test_a_real_conflict_keeps_both_sides_and_a_clashing_id_gets_a_suffix(rada, laptop):
    moment = "2027-01-05T09-14-03"
    for machine, word in ((rada, "Praha"), (laptop, "Kraków")):
        machine.write("workspaces/coach/AGENTS.md", f"You coach in {word}.")
        machine.write("state/profile.md", f"# Profile\n- **City**: {word} [[{moment}]]\n")
        machine.write("state/stream/2027-01.md", f"## {moment} · coach\n{word}\n")
        machine.write(f"state/conversations/2027-01/{moment}.md", f"# {moment} · coach\n{word}\n")
    (rada.home / "workspaces/finance/AGENTS.md").unlink()
    laptop.write("workspaces/finance/AGENTS.md", "Edited.")
    _, second, third = await sync_both(rada, laptop)
    assert (second.code, third.code) == (1, 1)
    assert "City has two values" in second.out and "workspaces/coach/AGENTS.md" in second.out
    assert rada.read("workspaces/*/AGENTS.md") == "You coach in Praha."
    assert rada.read("conflicts/*/workspaces/*/AGENTS.md") == "You coach in Kraków.Edited."
    assert rada.stream == f"## {moment}-2 · coach\nKraków\n\n## {moment} · coach\nPraha\n\n"
    assert f"Praha [[{moment}]]\n- **City**: Kraków [[{moment}-2]]" in rada.read("state/profile.md")
    assert rada.logs[1].read_text() == f"# {moment}-2 · coach\nKraków\n"


async def test_one_machine_serves_and_anothers_job_reaches_the_phone_once(
    rada, laptop, phone, model, telegram
):
    job = '{name: digest, cron: "0 0 1 1 *", do: Sum up., machine: Laptop}'
    rada.write("workspaces/coach/HEARTBEAT.md", f"---\nevery: 1h\njobs: [{job}]\n---\n- Look\n")
    laptop.write("rada.local.yaml", "machine: laptop\nmodel: {name: its-own}\n")
    laptop.write(".env", rada.read(".env"))
    rada.write("rada.local.yaml", "machine: server\nsync_every: 1s\n")
    await sync_both(rada, laptop)
    for machine in (rada, laptop):  # Both have missed a firing.
        state = '{"cron": "0 0 1 1 *", "handled": 1e9}'
        machine.query(f"INSERT INTO notes VALUES ('job:coach:digest', '{state}')")

    def reply(request):
        is_job = "Sum up" in request.last
        return call("notify", text="Three commits.") if is_job else "Nothing due"

    model.otherwise["heartbeat"] = reply
    for machine in (rada, laptop):
        await machine.start()
    await until(lambda: "Coach\nThree commits." in [m.text for m in phone.messages], timeout=90)
    phone.send("Which ones?")
    await until(model.asked)
    assert "Three commits." in model.asked()[0].last
    asked = {(r.body["model"], "Sum up" in r.history) for r in model.asked("heartbeat")}
    assert asked == {("its-own", True), ("test-model", False)}
    assert telegram.most_open_polls == 1 and "server serves Telegram" in laptop.output

    await laptop.run("sync", "--serve-here")
    await until(lambda: "laptop serves Telegram" in rada.output, timeout=90)
    phone.send("Hello")
    await until(lambda: len(model.asked()) == 2)
    assert model.asked()[-1].body["model"] == "its-own"
    assert [message.body for message in phone.messages].count("Three commits.") == 1


async def test_a_backup_made_while_serving_restores_files_history_and_a_waiting_card(
    serving, phone, model, tmp_path
):
    old = serving.write("workspaces/coach/artifacts/old.md", "x")
    old.with_name("link").symlink_to("old.md")
    model.script(call("delete_files", paths=["artifacts/old.md"]))
    card = await phone.ask("Delete it")
    await until(lambda: not serving.query("SELECT 1 FROM outbox"))
    plain, whole = str(tmp_path / "plain.tgz"), str(tmp_path / "whole.tgz")
    await serving.run("backup", plain)
    await serving.run("backup", whole, "--with-secrets")
    with tarfile.open(plain) as archive:
        assert ".env" not in archive.getnames()
    assert (await serving.run("restore", whole)).code == 2
    await serving.kill()
    before = contents(serving.home / "state")
    serving.home.rename(tmp_path / "lost")

    assert (await serving.run("restore", whole)).code == 0
    assert contents(serving.home / "state") == before and old.with_name("link").is_symlink()
    await serving.start()
    assert "restored from a backup" in (await phone.next()).body
    renewed = await phone.tap(card, "Approve")  # A restored file is not the one that was shown.
    phone.press(renewed, "Approve")
    await until(lambda: "Approved and done" in renewed.body and not old.exists())


async def test_a_damaged_or_escaping_archive_restores_nothing(newcomer, tmp_path):
    escaping, cut = tmp_path / "escaping.tgz", tmp_path / "cut.tgz"
    with tarfile.open(escaping, "w:gz") as archive:
        archive.addfile(tarfile.TarInfo("../../out"), io.BytesIO())
    cut.write_bytes(escaping.read_bytes()[:30])
    for path in (escaping, cut):
        result = await newcomer.run("restore", str(path))
        assert (result.code, "not a whole backup" in result.err) == (2, True)
    assert list(newcomer.user.iterdir()) == []


@needs("reminders", "promises")
async def test_reminders_travel_and_a_promise_keeps_both_machines_edits(rada, laptop, phone, model):
    promises = "state/commitments.md"
    # The first sync of a serving machine reports rows with no source, at a moment of its own.
    rada.write("state/profile.md", "# Profile\n")
    rada.write(promises, "- [ ] 2097-03-11 Call the bank (by coach) ^abc123\n")
    model.script(call("remind", text="Dentist", when="2097-03-11T09:00"))
    await rada.run("chat", "-m", "Remind me")
    await sync_both(rada, laptop)
    rada.write(promises, rada.read(promises).replace("the bank", "the other bank"))
    laptop.write(promises, laptop.read(promises).replace("03-11", "03-12"))
    await sync_both(rada, laptop)
    assert "2097-03-12 Call the other bank" in laptop.read(promises)
    await laptop.run("sync", "--serve-here")
    laptop.write(".env", rada.read(".env")).chmod(0o600)
    await laptop.start()
    assert "Dentist" in (await phone.ask("/reminders")).body
    laptop.write("state/reminders.md", laptop.read("state/reminders.md").replace("2097", "2020"))
    assert (await phone.next()).body.startswith("⏰ Dentist")
