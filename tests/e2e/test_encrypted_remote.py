"""A remote gets only ciphertext, and no wrong key, damage or race loses anything."""

import asyncio
import re
import shutil
import subprocess

import pytest

from tests.harness import Rada, needs

pytestmark = needs("sync")
SECRET = "- **Illness**: herpes\n"
WORDS = re.compile(rb"herpes|profile\.md|therapist|workspaces|Keep the changes|server")


def git(folder, *words, typed=None):
    who = ["-c", "user.name=Eva", "-c", "user.email=eva@example.org"]
    done = subprocess.run(["git", *who, *words], cwd=folder, input=typed, capture_output=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def readable(remote):
    return WORDS.findall(git(remote, "cat-file", "--batch-all-objects", "--batch"))


@pytest.fixture
def remote(rada, tmp_path):
    git(tmp_path, "init", "--quiet", "--bare", "--initial-branch=main", "remote.git")
    rada.write("state/profile.md", SECRET)
    rada.write("workspaces/therapist/AGENTS.md", "---\nprivate: true\n---\nYou listen.")
    return tmp_path / "remote.git"


@pytest.fixture
def laptop(tmp_path, telegram, model):
    (tmp_path / "laptop").mkdir()
    return Rada(tmp_path / "laptop", telegram, model)


@pytest.fixture
def by_hand(remote, tmp_path):
    """Pushes an edit of the remote's own files."""

    def by_hand(edit):
        clone = tmp_path / "clone"
        shutil.rmtree(clone, ignore_errors=True)
        git(tmp_path, "clone", "--quiet", str(remote), str(clone))
        edit(clone)
        git(clone, "add", "--all")
        git(clone, "commit", "--message", "Mine")
        git(clone, "push", "origin", "HEAD:main")

    return by_hand


async def test_a_new_remote_gets_ciphertext_which_only_the_key_opens(rada, laptop, remote, by_hand):
    by_hand(lambda clone: (clone / "README.md").write_text("Made by the host"))
    first = await rada.run("sync", str(remote), "--machine", "server")
    (line,) = re.findall(r"RADA_KEY=\S+", first.out)
    assert line in rada.read(".env") and "RADA_KEY" not in (await rada.run("sync")).out
    assert readable(remote) == [] and git(rada.home, "remote") == b""

    for key, said in (("", "needs the passphrase"), ("RADA_KEY=wrong", "does not open the remote")):
        laptop.write(".env", key)
        refused = await laptop.run("sync", str(remote), "--machine", "laptop")
        assert refused.code and said in refused.err and laptop.read("state/*") == ""
    laptop.write(".env", line)
    assert (await laptop.run("sync", "--machine", "laptop")).code == 0
    assert laptop.read("state/profile.md") == SECRET

    for round_ in "ab":
        for machine, name in ((rada, "first"), (laptop, "second")):
            machine.write(f"workspaces/coach/knowledge/{name}-{round_}.md", "herpes")
        both = await asyncio.gather(rada.run("sync"), laptop.run("sync"))
        assert [one.code for one in both] == [0, 0]
    commits = git(remote, "rev-list", "--count", "main")
    for machine in (rada, laptop):
        await machine.run("sync")
        assert len(list(machine.home.glob("workspaces/coach/knowledge/*"))) == 4
    assert readable(remote) == [] and git(remote, "rev-list", "--count", "main") == commits
    assert "is encrypted" in (await rada.run("sync", "--plain")).err


async def test_a_cut_file_or_a_plain_home_on_the_remote_changes_nothing(
    rada, laptop, remote, by_hand, tmp_path
):
    rada.env["RADA_KEY"] = laptop.env["RADA_KEY"] = "my own"
    await rada.run("sync", str(remote), "--machine", "server")
    await laptop.run("sync", str(remote), "--machine", "laptop")
    rada.write("state/profile.md", SECRET + "- **Town**: Brno\n")
    await rada.run("sync")

    def cut(clone):
        last = max(clone.glob("bundles/*/*"))
        last.write_bytes(last.read_bytes()[:-10])

    by_hand(cut)
    laptop.write("workspaces/coach/knowledge/mine.md", "Unsent")
    refused = await laptop.run("sync")
    assert refused.code and "is damaged" in refused.err and "new, empty repository" in refused.err
    assert laptop.read("state/profile.md") == SECRET

    by_hand(lambda clone: (clone / "rada.yaml").write_text("version: 1\n"))
    assert "holds a readable home" in (await rada.run("sync")).err and readable(remote) == []

    git(tmp_path, "init", "--quiet", "--bare", "new.git")
    for arguments in (
        [rada, str(tmp_path / "new.git")],
        [laptop, str(tmp_path / "new.git")],
        [rada],
    ):
        assert (await arguments[0].run("sync", *arguments[1:])).code == 0
    assert "Brno" in laptop.read("state/profile.md")
    assert rada.read("workspaces/coach/knowledge/*") == "Unsent"


async def test_a_plain_remote_goes_on_working_and_is_converted_once_asked(
    rada, laptop, remote, phone
):
    await rada.run("sync", str(remote), "--machine", "server", "--serve-here", "--plain")
    assert b"herpes" in readable(remote) and "--encrypt" not in (await rada.run("sync")).out
    git(rada.home, "config", "--unset", "rada.plain")  # As an earlier release has left it.
    await rada.start()
    assert "rada sync --encrypt" in (await phone.next()).body
    await rada.kill()
    assert "--encrypt" in (await laptop.run("sync", str(remote), "--machine", "laptop")).out
    assert "--encrypt" not in (await laptop.run("sync")).out + (await rada.run("sync")).out

    laptop.write("workspaces/coach/knowledge/mine.md", "Unsent")
    (line,) = re.findall(r"RADA_KEY=\S+", (await rada.run("sync", "--encrypt")).out)
    git(remote, "gc", "--quiet", "--prune=now")
    assert readable(remote) == []
    assert "needs the passphrase" in (await laptop.run("sync")).err
    laptop.write(".env", line)
    for machine in (laptop, rada):
        assert (await machine.run("sync")).code == 0
    assert rada.read("workspaces/coach/knowledge/*") == "Unsent" and readable(remote) == []
