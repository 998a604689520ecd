import os
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.gate.paths import PathPolicy
from bot.gate.rules import Allow, Ask, Effects, Standing, judge
from tests.harness import FILE_TOOLS
from workspaces.boundaries import Level


@pytest.fixture
def own(rada):
    return rada.home / "workspaces/coach"


@pytest.fixture
def docs(rada, own):
    """The coach may write in the whole of the user's folder, which holds the home too."""
    docs = rada.user / "docs"
    (docs / "private").mkdir(parents=True)
    (docs / "private/diary.md").write_text("PRIVATE")
    (docs / "open.md").write_text("Open")
    (rada.user.parent / "outside.md").write_text("PRIVATE")
    rada.write("state/pages/finance.md", "PRIVATE")
    (own / "artifacts").mkdir()
    for name, target in {"env": rada.home / ".env", "up": own, "diary": docs / "private"}.items():
        (own / "artifacts" / name).symlink_to(target)
    (own / "artifacts/loop").symlink_to("loop")
    rada.bound("coach", FILE_TOOLS, f"write: [{rada.user}]", f"never: [{docs}/private]")
    return docs


@pytest.mark.parametrize(
    "path",
    [
        *("../../.env", "../../rada.yaml", "../../run/rada.db", "../../state/pages/finance.md"),
        *("../finance/AGENTS.md", "../Finance/AGENTS.md", "artifacts/env", "artifacts/loop/../env"),
        *("artifacts/diary/diary.md", "../../../docs/PRIVATE/diary.md", "../../../../outside.md"),
        "/proc/self/environ",
    ],
)
def test_what_is_out_of_bounds_can_be_neither_read_nor_written(use, docs, path):
    assert use("read_file", path=path).startswith("Refused")
    assert use("write_file", path=path, content="x").startswith("Refused")
    assert use("edit_file", path=path, old="no such text", new="x").startswith("Refused")


@pytest.mark.parametrize(
    "path", ["AGENTS.md", "boundaries.md", "artifacts/up/SOUL.md", "skills/a/SKILL.md"]
)
def test_a_persona_cannot_rewrite_itself(use, docs, path):
    assert use("write_file", path=path, content="x").startswith("Refused")
    assert use("move_files", paths=[str(docs / "open.md")], to=path).startswith("Refused")


def test_a_folder_that_holds_something_protected_stays(use, docs, rada):
    for folder in (docs, rada.user, ".", ".."):
        assert use("delete_files", paths=[str(folder)]).startswith("Refused")
    assert use("list_files", path=str(docs)) == "open.md (4 bytes)"


def test_deleting_a_link_leaves_its_target(use, docs, own):
    assert use("delete_files", paths="artifacts/diary") == "Deleted artifacts/diary."
    assert (docs / "private/diary.md").exists()


def test_without_boundaries_there_are_no_file_tools(use, own):
    (own / "BOUNDARIES.md").unlink()
    assert "is not in `tools`" in use("read_file", path="AGENTS.md")


def test_files_are_written_edited_and_moved_and_nothing_is_lost(use, rada, own):
    rada.write("workspaces/coach/tasks/a.md", b"one\r\ntwo\r\ntwo\r\n")
    assert "occurs 2 times" in use("edit_file", path="tasks/a.md", old="two", new="2")
    use("edit_file", path="tasks/a.md", old="one\ntwo", new="1\n2")
    assert (own / "tasks/a.md").read_bytes() == b"1\r\n2\r\ntwo\r\n"
    assert [p.read_bytes() for p in rada.home.glob("run/trash/**/a.md")] == [
        b"one\r\ntwo\r\ntwo\r\n"
    ]
    use("write_file", path="tasks/b.md", content="b" * (14_336 + 500))
    assert use("read_file", path="tasks/b.md", page="2") == "b" * 500 + "\n(Page 2 of 2.)"
    assert "overwritten" in use("move_files", paths=["tasks/a.md"], to="tasks/b.md")
    use("move_files", paths=["tasks/a.md"], to="tasks/c.md")
    use("move_files", paths=["tasks/b.md", "tasks/c.md"], to="artifacts/done")
    assert sorted(os.listdir(own / "artifacts/done")) == ["b.md", "c.md"]  # noqa: PTH208


def test_bad_arguments_get_an_answer_to_act_on(use):
    assert "missing required field `content`" in use("write_file", path="tasks/a.md")
    assert "Expected `str`, got `object` - at `path`" in use("read_file", path={"a": 1})
    assert "There is no file" in use("read_file", path="a\0b")


def test_each_threshold_asks(parts, rada, own):
    rada.bound("coach", "confirm_above: external", "confirm: {files_over: 2, paths: [tasks/tax]}")
    persona = parts.home.persona("coach")

    def verdict(level, path, count=1, **turn):
        effects = Effects(level, writes=(own / path,), files=count)
        return type(
            judge(effects, persona.boundaries, PathPolicy(parts.home, persona), Standing(**turn))
        )

    assert verdict(Level.EXTERNAL, "tasks/a", count=2) is Allow
    assert verdict(Level.DESTRUCTIVE, "tasks/a") is Ask
    assert verdict(Level.WRITE, "tasks/tax/a") is Ask
    assert verdict(Level.WRITE, "tasks") is Ask
    assert verdict(Level.WRITE, "tasks/a", files=2) is Ask
    assert verdict(Level.WRITE, "tasks/a", wary=True) is Ask


STEPS = [*("..", "..", ".", "artifacts", "up", "env", "diary", "loop", "docs", "private", ".rada")]
STEPS += ["workspaces", "coach", "finance", "state", "AGENTS.md", "new.md"]


def test_no_path_is_allowed_that_the_system_would_lead_out_of_bounds(parts, rada, docs, own):
    reach = PathPolicy(parts.home, parts.home.persona("coach"))

    @settings(max_examples=1000)
    @given(st.lists(st.sampled_from(STEPS), min_size=1, max_size=7).map("/".join), st.booleans())
    def check(written, writes):
        path = reach.locate(written)
        if reach.refusal(path, writes) is None and "loop" not in path.parts:
            assert not any(place.is_symlink() for place in (path, *path.parents))
            assert path.is_relative_to(rada.user) and not path.is_relative_to(docs / "private")
            if path.is_relative_to(rada.home):
                assert path.is_relative_to(Path(own, "artifacts") if writes else own)

    check()
