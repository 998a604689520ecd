"""Erasing reaches every object of git, leaves the rest of the history, and outlasts a kill."""

import itertools
import shutil
from unittest import mock

import pytest

from bot.core.erasing import past, present
from bot.core.erasing.erasure import Erasure
from bot.core.erasing.kinds import Shelves
from bot.core.erasing.words import Words
from state import git as state_git
from state import rewrite
from tests.harness import needs
from tests.traces import git, traces

pytestmark = needs("facts")
PROFILE = "state/profile.md"
ROW = "- **Skin**: Has shingles\n"


class Killed(BaseException):
    pass


def commit(rada, message, **texts):
    for name, text in texts.items():
        rada.write(PROFILE if name == "profile" else f"workspaces/coach/knowledge/{name}.md", text)
    git(rada.home, "add", "state", "workspaces")
    git(rada.home, "commit", "-qm", message)


@pytest.fixture
def cleanse(parts, rada):
    """The home has a history with the secret, and its files no longer do."""
    git(rada.home, "init", "-q", "--initial-branch=main")
    commit(rada, "Begin", profile="- **Pet**: a cat\n", plan="One.\n")
    commit(rada, "Tell of the shingles", profile=f"- **Pet**: a cat\n{ROW}")
    commit(rada, "Plan more", profile=f"- **Pet**: a dog\n{ROW}", plan="Two.\n")
    erasure = Erasure(words=Words(["shingles"]))
    shelves = Shelves.of(parts.registry)

    def cleanse(root=rada.home):
        (root / PROFILE).write_text("- **Pet**: a dog\n")
        found = present.survey(root, shelves, erasure, None)
        return past.erase_history(root, shelves, erasure, found, [PROFILE])

    return cleanse


def test_other_files_and_other_rows_keep_their_history(cleanse, rada):
    first = git(rada.home, "rev-parse", "HEAD~2")
    cleanse()
    assert traces(rada.home, "shingles") == []
    assert git(rada.home, "show", f"HEAD~2:{PROFILE}") == b"- **Pet**: a cat\n"
    assert git(rada.home, "log", "--format=%s", "--", "workspaces") == b"Plan more\nBegin\n"
    assert git(rada.home, "rev-parse", "HEAD~3") == first
    git(rada.home, "fsck", "--strict")


def test_the_persons_branches_tags_stashes_and_staged_work_are_kept_and_cleansed(cleanse, rada):
    git(rada.home, "branch", "mine")
    git(rada.home, "tag", "-a", "-m", "A good day", "good")
    for number in (1, 2):
        rada.write("workspaces/coach/knowledge/plan.md", f"Stashed {number}.\n")
        git(rada.home, "stash")
    rada.write("workspaces/coach/knowledge/plan.md", "Staged.\n")
    rada.write(PROFILE, f"- **Pet**: a dog\n{ROW}- **Typed**: just now\n")
    git(rada.home, "add", "workspaces", "state")
    rada.write("workspaces/coach/AGENTS.md", "Edited, and not staged.")
    cleanse()
    assert traces(rada.home, "shingles") == []
    plan = "workspaces/coach/knowledge/plan.md"
    versions = [git(rada.home, "show", f"{ref}:{plan}") for ref in ("", "stash@{0}", "stash@{1}")]
    assert versions == [b"Staged.\n", b"Stashed 2.\n", b"Stashed 1.\n"]
    assert git(rada.home, "rev-parse", "good^{}") == git(rada.home, "rev-parse", "mine")
    assert rada.read("workspaces/coach/AGENTS.md") == "Edited, and not staged."


def test_a_large_changed_file_keeps_some_versions_and_none_with_the_words(cleanse, rada):
    for number in range(12):
        commit(rada, "More", profile=f"{ROW}- **Count**: {number}\n")
    with mock.patch.object(rewrite, "_PER_FILE", 150):
        cleanse()
    assert traces(rada.home, "shingles") == []
    assert 2 < git(rada.home, "log", "--format=%s", "--", PROFILE).count(b"More") < 12


@pytest.mark.slow
def test_a_kill_at_any_git_command_loses_no_commit_and_the_next_try_finishes(
    cleanse, rada, tmp_path
):
    rada.write("workspaces/coach/knowledge/plan.md", "Stashed.\n")
    git(rada.home, "stash")
    run = state_git.run_raw
    for point in itertools.count(1):
        root = shutil.copytree(rada.home, tmp_path / str(point))
        calls = itertools.count(1)

        def dying(*arguments, calls=calls, point=point, **options):
            if next(calls) == point:
                raise Killed
            return run(*arguments, **options)

        try:
            with mock.patch.object(state_git, "run_raw", dying):
                cleanse(root)
            break
        except Killed:
            cleanse(root)
        assert traces(root, "shingles") == [], point
        assert git(root, "log", "--format=%s", "--", "workspaces") == b"Plan more\nBegin\n"
        assert git(root, "stash", "list").count(b"\n") == 1
    assert point > 20


async def test_unfinished_work_in_git_is_reported_and_the_history_follows_later(
    cleanse, rada, parts
):
    git(rada.home, "checkout", "-q", "--detach")
    result = await rada.run("forget", "Skin", "--yes")
    assert result.code == 1 and "history still holds it" in result.out
    assert "shingles" not in rada.read(PROFILE)
    git(rada.home, "switch", "-q", "main")
    await parts.eraser.finish()
    assert traces(rada.home, "shingles") == []
