"""The home's repository is the person's too. Real git, in each state that they may leave it in."""

import subprocess

import pytest

from state import history
from state.git import Unfinished
from tests.fakes.model import call
from tests.fakes.server import until

KNEE = call("remember", topic="Knee", text="It hurts", quote="my knee hurts")
PAGE, SOUL = "state/pages/coach.md", "workspaces/finance/SOUL.md"
# How each is begun, and how it is ended.
STATES = {
    "merge": (["merge other"], [f"checkout --theirs {SOUL}", "add -u", "commit --no-edit"]),
    "rebase": (["rebase other"], ["rebase --abort"]),
    "rebase --apply": (["rebase --apply other"], ["rebase --abort"]),
    "cherry-pick": (["cherry-pick other"], ["reset --hard"]),
    "revert": (["revert --no-commit :/Three"], ["reset --hard"]),
    "bisect": (["bisect start"], ["bisect reset"]),
    "detached": (["switch --detach"], ["switch main"]),
    "stash": (
        [f"restore -s other {SOUL}", "stash", "revert --no-edit :/Three", "stash pop"],
        ["add -u", "commit -m Done"],
    ),
}


@pytest.fixture
def git(rada, tmp_path):
    def git(words, at=rada.home):
        who = ["-c", "user.name=Eva", "-c", "user.email=eva@example.org"]
        command = ["git", *who, *words.split()]
        return subprocess.run(command, cwd=at, env=rada.env, capture_output=True, text=True).stdout

    rada.configure(sync_every="1s")
    rada.write(".gitignore", ".env\nrun/\nrada.local.yaml\n")
    rada.write(PAGE, "## Board\n- **Name**: Eva (2026-01-01)\n")
    git("init --initial-branch=main")
    for step, text in (("", "One"), ("switch -c other", "Two"), ("switch main", "Three")):
        git(step)
        rada.write(SOUL, text)
        git("add --all")
        git(f"commit -m {text}")
    git(f"init --bare {tmp_path / 'remote'}")
    return git


@pytest.mark.parametrize("state", STATES)
async def test_rada_waits_says_so_once_and_catches_up(rada, phone, model, git, tmp_path, state):
    assert (
        await rada.run(
            "sync", str(tmp_path / "remote"), "--plain", "--machine", "a", "--serve-here"
        )
    ).code == 0
    for step in STATES[state][0]:
        git(step)
    refs, index = git("show-ref --head"), git("ls-files --stage")
    pushed = git("show-ref", tmp_path / "remote")

    doctor, sync = await rada.run("doctor"), await rada.run("sync")
    assert (doctor.code, sync.code) == (1, 1)
    assert all("End it there with `git " in text for text in (doctor.out, sync.err))

    await rada.start()
    model.script(KNEE)
    phone.send("Today my knee hurts")
    await until(lambda: any("unfinished" in message.text for message in phone.messages))
    await phone.ask("/new")
    await until(lambda: model.asked("closing"))
    await phone.unread()
    assert (git("show-ref --head"), git("ls-files --stage")) == (refs, index)
    assert git("show-ref", tmp_path / "remote") == pushed

    for step in STATES[state][1]:
        git(step)
    await until(lambda: "Knee" in git(f"show main:{PAGE}", tmp_path / "remote"))
    assert "Knee" in rada.read(PAGE) and "Eva" in rada.read(PAGE)
    assert sum("unfinished" in message.text for message in phone.messages) == 1


async def test_what_is_staged_stays_staged_and_swap_files_stay_out(serving, phone, model, git):
    for name in (SOUL, "notes.txt"):
        serving.write(name, "Half a thought")
    git(f"add {SOUL} notes.txt")
    for name in (".coach.md.swp", "coach.md~", "#coach.md#", ".#coach.md"):
        serving.write(f"state/pages/{name}", "x")
    model.script(KNEE)
    await phone.ask("Today my knee hurts")
    phone.send("/new")
    await until(
        lambda: (
            "conversations" in git("ls-tree -r HEAD") and not serving.query("SELECT 1 FROM commits")
        )
    )
    assert "Knee" in git(f"show HEAD:{PAGE}") and git(f"show HEAD:{SOUL}") == "Three"
    assert git("status --porcelain").splitlines() == ["A  notes.txt", f"M  {SOUL}"]
    assert git("ls-tree --name-only HEAD state/pages/").split() == [PAGE]


async def test_a_linked_state_works_and_what_is_off_is_said(rada, phone, model, git, tmp_path):
    (rada.home / "state").rename(rada.user / "Notes")
    (rada.home / "state").symlink_to(rada.user / "Notes")
    await rada.start()
    assert "no history, and sync is off" in (await phone.next()).body
    model.script(KNEE)
    await phone.ask("Today my knee hurts")
    await until(lambda: not rada.query("SELECT 1 FROM commits"))
    assert "Knee" in (rada.user / "Notes/pages/coach.md").read_text()
    doctor, sync = await rada.run("doctor"), await rada.run("sync", str(tmp_path / "remote"))
    assert (doctor.code, sync.code) == (1, 1) and "Move it back" in doctor.out + sync.err
    assert git("show-ref", tmp_path / "remote") == "" and "Eva" in git(f"show HEAD:{PAGE}")


async def test_conflicted_copies_are_reported(rada, phone):
    names = [
        "state/profile (Eva's conflicted copy 2026-12-01).md",
        "state/pages/coach.sync-conflict-20261201-101500-ABCDEFG.md",
        "workspaces/coach/SOUL (konfliktní kopie 2026-12-01).md",
    ]
    for name in names:
        rada.write(name, "- x")
    found = (await rada.run("check")).out.splitlines()
    assert len(found) == 3 and all("conflicted copy from" in line for line in found)
    await rada.start()
    notice = await phone.next()
    assert all(name in notice.body for name in names)


@pytest.mark.parametrize("by_hand", [False, True])
async def test_a_renamed_persona_keeps_all_that_it_had(serving, phone, model, by_hand):
    rada = serving
    for name in ("a", "b"):
        rada.write(f"workspaces/coach/artifacts/{name}.md", "x")
    rada.bound("finance", "handoff_to: [coach]")
    model.script(KNEE, "Noted.", call("delete_files", paths=["artifacts/a.md"]))
    undo = await phone.ask("Today my knee hurts, and my dog is called Azor")
    await phone.unread()
    await phone.tap(await phone.ask("Delete a"), "Always")
    rada.write("state/reminders.md", "- [ ] 2096-01-01 08:00 Stretch (by coach) ^abc123\n")
    if by_hand:
        (rada.home / "workspaces/coach").rename(rada.home / "workspaces/trainer")
        assert "rada rename coach NEW_NAME" in (await rada.run("check")).out

    assert (await rada.run("rename", "coach", "trainer")).code == 0
    assert (await rada.run("check")).out == "No findings.\n" and (
        await rada.run("doctor")
    ).code == 0
    model.script(call("recall", query="dog"), call("delete_files", paths=["artifacts/b.md"]))
    phone.send("/new What is it called?")
    assert (await phone.unread())[-1].text == "Trainer\nFine."
    assert "Knee" in model.asked()[-1].system
    assert "Azor" in model.asked()[-2].last and not rada.read("workspaces/trainer/artifacts/*.md")
    assert "Stretch (by trainer)" in rada.read("state/reminders.md")
    assert "[trainer]" in rada.read("workspaces/finance/BOUNDARIES.md")
    phone.press(undo, "Undo")
    await until(lambda: "Knee" not in rada.read("state/pages/trainer.md"))


async def test_a_rename_overwrites_nothing(rada):
    for old, new in (("coach", "finance"), ("nobody", "finance"), ("coach", "../up")):
        assert (await rada.run("rename", old, new)).code == 2


def test_work_that_begins_while_rada_is_staging_stops_the_commit(rada, git, monkeypatch):
    def run(home, *arguments, **options):
        git("switch --detach" if arguments[0] == "add" else "version")
        return own_run(home, *arguments, **options)

    own_run, refs = history.run, git("show-ref --head")
    monkeypatch.setattr(history, "run", run)
    rada.write("state/profile.md", "- New")
    with pytest.raises(Unfinished):
        history.commit(rada.home, history.Change("All"))
    assert git("show-ref --head") == refs
