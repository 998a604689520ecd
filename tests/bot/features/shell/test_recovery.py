"""What a command deletes or replaces can be brought back, or its card says that it cannot."""

import asyncio
import os
import shutil
import socket
import stat
import subprocess
from pathlib import Path

import psutil
import pytest

from bot.features.shell import locks
from bot.features.shell.survey import MAX_BYTES, MAX_FILES
from tests.fakes.model import call
from tests.fakes.server import until

pytestmark = pytest.mark.skipif(not shutil.which("bwrap"), reason="bubblewrap is not installed")

PROMISE = "goes to the trash, and Undo brings it back"
WARNING = "cannot be brought back"
NO_CARD = "levels: {shell: write}"


@pytest.fixture
def docs(rada, monkeypatch):
    """A folder of the person's, in which the coach may run commands."""
    monkeypatch.setenv("HOME", str(rada.user))
    folder = rada.user / "docs"
    for name in ("a.md", "b.md", "sub/c.md", "sub/deep/d.md"):
        rada.write(f"../docs/{name}", f"Text of {name}")
    (folder / "sub/empty").mkdir()
    (folder / "sub/c.md").chmod(0o750)
    (folder / "sub").chmod(0o710)
    (folder / "link").symlink_to("a.md")
    (folder / "to-sub").symlink_to("sub")
    bound(rada)
    return folder


@pytest.fixture
def sh(rada, docs, attempt):
    """Runs a command in that folder with no card, and gives the notice with Undo, if any."""
    bound(rada, NO_CARD)

    async def sh(command, **more):
        sh.told, shown = await attempt(inside(docs, command, **more))
        return next(iter(with_undo(shown)), None)

    return sh


def bound(rada, *lines):
    rada.bound("coach", "tools: [shell]", f"write: [{rada.user}/docs]", *lines)


def inside(folder, command, **more):
    return call("shell", command=f"cd {folder}; {command}", **more)


def with_undo(messages):
    return [one for one in messages if any("Undo" in label for label in one.buttons)]


async def undo(phone, notice):
    phone.press(notice, "Undo")
    await until(lambda: not notice.buttons)


def tree(folder):
    def describe(path):
        mode = path.lstat().st_mode
        if stat.S_ISLNK(mode):
            return path.readlink()
        return mode, stat.S_ISREG(mode) and path.read_bytes()

    return {path: describe(path) for path in folder.rglob("*")}


def trashed(rada):
    paths = rada.home.glob("run/trash/**/*")
    return sorted(path.read_text() for path in paths if path.is_file() and not path.is_symlink())


def make_too_large(folder):
    with (folder / "film.iso").open("wb") as file:
        file.truncate(MAX_BYTES + 1)


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("rm a.md", "deleted a.md in docs"),
        ("rm -r sub", "deleted sub in docs"),
        ("rm -r *", "deleted a.md in docs, b.md in docs, link in docs and 2 more"),
        ("rmdir sub/empty", "deleted empty in sub"),
        ("> a.md", "changed a.md in docs"),
        ("sed -i s/Text/Next/ a.md", "changed a.md in docs"),
        (
            "cp -p a.md /tmp; printf N | dd of=a.md conv=notrunc; touch -r /tmp/a.md a.md",
            "changed a.md in docs",
        ),
        ("mv a.md b.md", "deleted a.md in docs; changed b.md in docs"),
        ("mv sub new", "moved sub in docs"),
        ("rm to-sub; ln -sf b.md link", "deleted to-sub in docs; changed link in docs"),
        ("chmod 777 a.md sub", "changed a.md in docs, sub in docs"),
        ("rm a.md; mkdir a.md; mv b.md a.md", "deleted b.md in docs; changed a.md in docs"),
        (
            "rm -r sub/deep; echo > sub/deep",
            "deleted d.md in deep; changed deep in sub",
        ),
    ],
)
async def test_one_line_tells_what_was_lost_and_undo_brings_it_back(
    sh, docs, phone, command, words
):
    before = tree(docs)
    notice = await sh(command)
    assert notice.body == f"🗑 The command {words}."
    assert tree(docs) != before
    await undo(phone, notice)
    assert tree(docs) == before
    assert "Undone" in notice.body and "but for" not in notice.body


async def test_files_with_odd_names_come_back(sh, docs, phone):
    for name in (b"-rf", b"two\nlines", b"not-utf8-\xff", b"`*[x](y)", "ž".encode() * 127):
        (docs / os.fsdecode(name)).write_bytes(name)
    before = tree(docs)
    notice = await sh("for f in not-*; do echo > $f; done; rm ./-rf two* ?\\** ž*")
    assert len(tree(docs)) == len(before) - 4 and "\n" not in notice.body
    await undo(phone, notice)
    assert tree(docs) == before


async def test_only_what_was_lost_stays_in_the_trash(sh, rada):
    assert await sh("cat a.md > new.md; touch b.md; sed -i s/none/x/ a.md") is None
    assert not list(rada.home.glob("run/trash/*"))
    await sh("rm b.md; mv sub other")
    assert trashed(rada) == ["Text of b.md"]


async def test_undo_leaves_a_file_that_was_edited_since_and_works_once(sh, rada, docs, phone):
    notice = await sh("echo new > a.md; echo new > b.md; rm sub/c.md")
    (button,) = notice.buttons.values()
    (docs / "a.md").write_text("Edited")
    (docs / "sub/c.md").write_text("Made again")
    await undo(phone, notice)
    assert "but for 2 of 3" in notice.body
    assert rada.read("../docs/**/[abc].md") == "EditedText of b.mdMade again"
    assert trashed(rada) == ["Text of a.md", "Text of sub/c.md", "new\n"]
    (docs / "sub/c.md").unlink()
    phone.press(notice, data=button)
    await phone.unread()
    assert not (docs / "sub/c.md").exists()


async def test_two_commands_are_undone_one_after_the_other(sh, docs, phone):
    first = await sh("echo one > a.md")
    second = await sh("echo two > a.md")
    await undo(phone, second)
    assert (docs / "a.md").read_text() == "one\n"
    await undo(phone, first)
    assert (docs / "a.md").read_text() == "Text of a.md"


async def test_what_is_hidden_is_neither_copied_nor_counted(sh, rada, docs):
    for name in ("private", "taxes"):
        rada.write(f"../docs/{name}/secret.md", "PRIVATE")
        make_too_large(docs / name)
    bound(rada, NO_CARD, f"never: [{docs}/private]", f"confirm: {{paths: [{docs}/taxes]}}")
    running = asyncio.create_task(sh("touch began; until [ -e go ]; do sleep .05; done"))
    await until((docs / "began").exists)
    copies = trashed(rada)
    (docs / "go").touch()
    await running
    assert "Text of a.md" in copies and "PRIVATE" not in copies


async def test_a_link_left_in_a_folders_place_leads_nothing_outside(sh, rada, docs, phone):
    outside = rada.write("../outside/d.md", "Text of sub/deep/d.md").parent
    before = tree(outside), tree(docs)
    notice = await sh(f"rm -r sub/deep; ln -s {outside} sub/deep")
    assert trashed(rada) == ["Text of sub/deep/d.md"]
    await undo(phone, notice)
    assert (tree(outside), tree(docs)) == before


async def test_a_command_that_runs_out_of_time_can_be_undone(sh, docs, phone):
    notice = await sh("rm a.md; sleep 30", seconds=1)
    assert "ended after 1 seconds" in sh.told
    await undo(phone, notice)
    assert (docs / "a.md").read_text() == "Text of a.md"


async def test_a_command_that_is_stopped_can_be_undone(sh, rada, docs, phone, model):
    model.script(inside(docs, "rm a.md; sleep 30"))
    phone.send("Go")
    await until(lambda: not (docs / "a.md").exists())
    phone.send("/stop")
    (notice,) = with_undo(await phone.unread())
    assert trashed(rada) == ["Text of a.md"]
    await undo(phone, notice)
    assert (docs / "a.md").read_text() == "Text of a.md"


async def test_two_commands_at_once_each_undo_their_own(sh, rada, docs, telegram, phone, model):
    rada.bound("finance", "tools: [shell]", f"write: [{docs}/sub]", NO_CARD)
    model.script(inside(docs, "rm a.md; sleep 3"))
    phone.send("Go")
    await until(lambda: not (docs / "a.md").exists())

    def reply(request):
        is_first_of_finance = "finance persona" in request.system and len(request.messages) == 2
        return inside(docs, "rm sub/c.md") if is_first_of_finance else "Fine."

    model.otherwise["chat"] = reply
    assert not (await rada.run("chat", "-m", "/finance Go")).code
    (notice,) = with_undo(await phone.unread())
    assert notice.body == "🗑 The command deleted a.md in docs."
    assert trashed(rada) == ["Text of a.md", "Text of sub/c.md"]


def test_only_commands_in_the_same_folders_wait_for_each_other(tmp_path):
    with locks.try_folders(tmp_path, ["/a/b"]), locks.try_folders(tmp_path, ["/a/c"]):
        for folder in ("/a", "/a/b", "/a/b/c"):
            assert locks.try_folders(tmp_path, ["/other", folder]) is None
    with locks.try_folders(tmp_path, ["/a", "/other"]):
        pass


@pytest.mark.parametrize("excess", ["bytes", "files"])
async def test_past_the_size_a_command_asks_and_its_card_warns(sh, docs, attempt, phone, excess):
    if excess == "bytes":
        make_too_large(docs)
    else:
        for number in range(MAX_FILES):
            (docs / str(number)).touch()
    _, (card,) = await attempt(inside(docs, "rm a.md"))
    assert WARNING in card.body and "200 MB, or 10,000 files" in card.body
    assert PROMISE not in card.body and list(card.buttons) == [
        "✅ Approve",
        "❌ Deny",
        "🔍 Details",
    ]
    assert (docs / "a.md").exists()
    (docs / "one more").write_text("The tap still holds.")
    phone.press(card, "Approve")
    assert not with_undo(await phone.unread()) and not (docs / "a.md").exists()


async def test_the_warning_is_on_the_card_of_a_long_command_too(docs, attempt):
    make_too_large(docs)
    _, shown = await attempt(inside(docs, "true\n" * 50))
    assert shown[-1].buttons and WARNING in shown[-1].body


async def test_always_does_not_cover_a_command_that_cannot_be_undone(docs, attempt, phone):
    command = inside(docs, "echo x >> log")
    _, (card,) = await attempt(command)
    await phone.tap(card, "Always")
    await attempt(command)
    make_too_large(docs)
    _, (card,) = await attempt(command)
    assert WARNING in card.body and (docs / "log").read_text() == "x\nx\n"


async def test_a_tap_on_a_promise_asks_again_if_the_folders_have_grown(docs, attempt, phone):
    _, (card,) = await attempt(inside(docs, "rm a.md"))
    assert PROMISE in card.body
    make_too_large(docs)
    again = await phone.tap(card, "Approve")
    assert WARNING in again.body and again.buttons and (docs / "a.md").exists()


async def test_it_asks_again_if_they_grow_while_it_waits_its_turn(rada, docs, attempt, phone):
    _, (card,) = await attempt(inside(docs, "rm a.md"))
    with locks.try_folders(rada.home / "run/commands", [str(docs)]):
        phone.press(card, "Approve")
        await until(lambda: rada.query("SELECT 1 FROM ledger WHERE state = 'attempted'"))
        make_too_large(docs)
    again = await phone.next()
    assert WARNING in again.body and again.buttons and (docs / "a.md").exists()
    assert not list(rada.home.glob("run/trash/*"))


@pytest.mark.skipif(os.getuid() == 0, reason="root can read every file")
async def test_the_card_warns_if_a_file_cannot_be_read(sh, docs, attempt):
    (docs / "b.md").chmod(0)
    _, (card,) = await attempt(inside(docs, "rm -f b.md"))
    assert WARNING in card.body and "cannot read" in card.body


async def test_it_is_not_run_if_the_copies_would_fill_the_disk(sh, rada, docs, monkeypatch):
    nearly_full = shutil.disk_usage(docs)._replace(free=1_000_000)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: nearly_full)
    await sh("rm a.md")
    assert "It was not run" in sh.told and "No space left" in sh.told
    assert (docs / "a.md").exists() and not list(rada.home.glob("run/trash/*"))


@pytest.mark.slow
async def test_it_is_not_run_if_a_copy_fails_halfway(serving, docs, phone, model):
    (docs / "sub/large").write_bytes(bytes(30_000_000))
    model.script(inside(docs, "rm a.md"))
    card = await phone.ask("Delete it")
    psutil.Process(serving.process.pid).rlimit(psutil.RLIMIT_FSIZE, (20_000_000, 20_000_000))
    await phone.tap(card, "Approve")
    await until(lambda: "It was not run" in card.body)
    assert (docs / "a.md").exists() and not list(serving.home.glob("run/trash/*"))


@pytest.mark.slow
async def test_an_approved_rm_is_undone_after_a_restart(serving, phone, model):
    serving.bound("coach", "tools: [shell]")
    plan = serving.write("workspaces/coach/artifacts/plan.md", "The plan")
    model.script(call("shell", command="rm artifacts/plan.md"), "Gone.")
    card = await phone.ask("Delete my plan")
    assert PROMISE in card.body
    serving.write("workspaces/coach/artifacts/other.md", "It does not void the tap.")
    notice = await phone.tap(card, "Approve")
    assert notice.body == "🗑 The command deleted plan.md in artifacts."
    assert (await phone.next()).body == "Gone."
    assert not plan.exists() and trashed(serving) == ["The plan"]
    await serving.restart()
    await undo(phone, notice)
    assert plan.read_text() == "The plan"
    assert len([one for one in phone.messages if "🗑" in one.body]) == 1


@pytest.mark.slow
async def test_a_kill_during_the_command_loses_nothing(serving, docs, phone, model):
    model.script(inside(docs, "echo new > b.md; rm a.md; sleep 30"))
    phone.press(await phone.ask("Tidy up"), "Approve")
    await until(lambda: not (docs / "a.md").exists())
    await serving.kill()
    assert {"Text of a.md", "Text of b.md"} <= set(trashed(serving))
    await asyncio.sleep(1.1)
    (docs / "sub/c.md").write_text("Edited while Rada was off")
    await serving.start()
    await until(lambda: with_undo(phone.messages))
    assert trashed(serving) == ["Text of a.md", "Text of b.md", "Text of sub/c.md"]
    await undo(phone, *with_undo(phone.messages))
    assert serving.read("../docs/*.md") == "Text of a.mdText of b.md"
    assert (docs / "sub/c.md").read_text() == "Edited while Rada was off"
    assert not list(serving.home.glob("run/commands/*.json"))


@pytest.mark.slow
async def test_a_shutdown_during_the_command_loses_nothing(serving, docs, phone, model):
    model.script(inside(docs, "rm a.md; sleep 30"))
    phone.press(await phone.ask("Tidy up"), "Approve")
    await until(lambda: not (docs / "a.md").exists())
    serving.process.terminate()
    await serving.process.wait()
    await serving.start()
    await until(lambda: with_undo(phone.messages))
    await undo(phone, with_undo(phone.messages)[-1])
    assert (docs / "a.md").read_text() == "Text of a.md"


@pytest.mark.parametrize("is_too_large", [False, True])
async def test_git_commits_but_its_hooks_and_settings_stay(docs, attempt, phone, is_too_large):
    for name in ("repo", "no-hooks"):
        subprocess.run(["git", "init", "-q", docs / name], check=True)
    shutil.rmtree(docs / "no-hooks/.git/hooks", ignore_errors=True)
    (docs / "sub/.git").write_text("gitdir: ../repo/.git")
    if is_too_large:
        make_too_large(docs)
    guarded = ("repo/.git/config", "repo/.git/hooks/pre-push", "no-hooks/.git/hooks/pre-push")
    writes = "; ".join(f"echo MINE >> {name}" for name in (*guarded, "sub/.git"))
    commit = "touch f; git add f; git -c user.name=A -c user.email=a@b commit -m Kept"
    command = f"mkdir no-hooks/.git/hooks; {writes}; cd repo; mv .git old; {commit}"
    _, (card,) = await attempt(inside(docs, command))
    await phone.tap(card, "Approve")
    assert not [
        p
        for p in docs.rglob("*")
        if p.suffix != ".iso" and p.is_file() and b"MINE" in p.read_bytes()
    ]
    assert "Kept" in subprocess.check_output(["git", "-C", docs / "repo", "log"], text=True)
    assert not (docs / "repo/old").exists()


async def test_a_socket_in_its_folders_is_hidden(sh, rada, docs, monkeypatch):
    readable = rada.write("../readable/a.md", "").parent
    bound(rada, NO_CARD, f"read: [{readable}]")
    for folder in (docs / "sub", readable):
        monkeypatch.chdir(folder)  # A socket's whole path would be too long.
        with socket.socket(socket.AF_UNIX) as server:
            server.bind("door")
        assert await sh(f"test -S {folder}/door; echo Seen: $?; rm -f {folder}/door") is None
        assert "Seen: 1" in sh.told and Path("door").is_socket()
