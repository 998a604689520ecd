"""Skills with files of their own, and what other programs leave in a persona's folder."""

import os
import shutil

import pytest

from bot.features.porting.checklists import suggested_keys
from tests.fakes.model import call
from tests.harness import needs
from workspaces.frontmatter import without_comments

BODY = (
    "Read notes/tone.md, and run {baseDir}/run.sh.\n<!-- Sign it. -->\nWrite under `<!-- here -->`."
)


def skill(name, body="Do it.", more=""):
    return f"---\nname: {name}\ndescription: About {name}.\n{more}---\n{body}"


@needs("skills", "shell")
@pytest.mark.skipif(not shutil.which("bwrap"), reason="bubblewrap is not installed")
@pytest.mark.parametrize("way", ["shared", "exported"])
async def test_a_skills_references_and_scripts_work(rada, attempt, phone, way):
    rada.write("../wave/SKILL.md", skill("wave", BODY))
    rada.write("../wave/notes/tone.md", "Be kind.")
    rada.write("../wave/run.sh", "#!/bin/sh\necho waved").chmod(0o755)
    rada.bound("coach", "tools: [read_file, write_file, shell]", "levels: {shell: write}")
    await rada.run("skills", "add", str(rada.user / "wave"))
    folder = rada.home / "skills/wave"
    assert "Refused" in (await attempt(call("read_file", path=f"{folder}/notes/tone.md")))[0]
    if way == "exported":
        await rada.run("export", "coach", str(out := rada.user / "out"))
        assert os.access(out / ".agents/skills/wave/run.sh", os.X_OK)
        for old in (folder, rada.home / "workspaces/coach"):
            shutil.rmtree(old)
        await rada.run("import", str(out))
        folder = rada.home / "workspaces/coach/skills/wave"
    await rada.run("skills", "approve", "wave")
    told, _ = await attempt(call("use_skill", name="wave"))
    assert told.startswith(BODY.replace("{baseDir}", str(folder))) and f"are in {folder}" in told
    assert "Be kind." in (await attempt(call("read_file", path=f"{folder}/notes/tone.md")))[0]
    told, _ = await attempt(call("shell", command=f"{folder}/run.sh; echo x >> {folder}/run.sh"))
    assert "waved" in told and "Read-only" in told
    assert "Refused" in (await attempt(call("write_file", path=f"{folder}/a", content="x")))[0]


@needs("skills")
async def test_many_skills_come_as_one_summary_after_the_answer(rada, app, phone, model):
    rada.write("../bot/AGENTS.md", "You help.")
    for number in range(116):
        rada.write(f"../bot/skills/s{number}/SKILL.md", skill(f"s{number}", f"Step {number}."))
    await rada.run("import", str(rada.user / "bot"))
    phone.send("/bot Hello")
    answer, summary = await phone.unread()
    assert answer.body == "Fine." and "(116)" in summary.body
    phone.send("Again")
    assert len(await phone.unread()) == 1
    phone.press(summary, "One by one")
    *cards, summary = await phone.unread()
    assert len(cards) == 6 and "(113)" in summary.body
    phone.press(summary, "Review all")
    file, card = await phone.unread()
    assert file.document[1].count(b"Step ") == 113
    rada.write("workspaces/bot/skills/s99/SKILL.md", skill("s99", "Changed since."))
    phone.press(card, "Approve all")
    phone.send("And now")
    await phone.unread()
    assert model.asked()[-1].system.count("About s") == 112


@pytest.mark.parametrize(
    ("line", "cron"),
    [
        ("At 7:15 p.m. ask about supper.", "15 19 * * *"),
        ("12am: back up", "0 0 * * *"),
        ("Sat 11:00: plan the first steps", "0 11 * * SAT"),
        ("Weekdays at 8:05, list the tasks", "5 8 * * MON-FRI"),
        ("W poniedziałek o 9:00 podsumuj", "0 9 * * MON"),
        *((line, None) for line in ("Keep quiet 23:00-06:00.", "Use offsets, as in +01:00.")),
        *(
            (line, None)
            for line in ("On the 1st at 9:00, pay", "Nothing after 21:00", "9:00 UTC: go")
        ),
    ],
)
def test_a_checklists_times(line, cron):
    keys = suggested_keys(f"- {line}")
    assert f'cron: "{cron}"' in keys[-1] if cron else keys == ["every: 1h"]


def test_only_a_real_comment_is_kept_from_the_model():
    for text in ("It opens with `<!--`.\n\nNever delete.", "```\n<!-- a -->\n```", "So <!-- on"):
        assert without_comments(text) == text
    assert without_comments("A `<!--` b <!-- `note`\nmore --> c") == "A `<!--` b  c"


@pytest.mark.slow
async def test_archives_plugins_and_tokens_are_left_and_named(rada):
    left = {
        "skills/.archive/gone/SKILL.md": skill("gone"),
        ".opencode/plugins/a.js": "run()",
        "old/openclaw.json": "{}",
        "keys.yaml": "gateway: {token: abcdefghijklmnop}",
    }
    taken = {"AGENTS.md": "Hi", "skills/log/SKILL.md": skill("log", more="trigger: when done\n")}
    for name, text in (left | taken).items():
        rada.write(f"../bot/{name}", text)
    said = (await rada.run("import", str(rada.user / "bot"))).out
    own = rada.home / "workspaces/bot"
    assert [path.parent.name for path in own.rglob("SKILL.md")] == ["log"]
    assert (await rada.run("check")).code == 0
    for name, text in left.items():
        assert f"{'/'.join(name.split('/')[:2])} is not taken" in said and not (own / name).exists()
        rada.write(f"workspaces/bot/{name}", text)
    rada.write(
        "workspaces/bot/BOUNDARIES.md", "---\ntools: [fetch]\nnever: [~/Diary]\n---\nNo jokes."
    )
    said = (await rada.run("export", "bot", str(out := rada.user / "out"))).out
    assert said.count("stays behind") == 4 and not any((out / name).exists() for name in left)
    assert all(
        words in (out / "AGENTS.md").read_text() for words in ("fetch", "Diary", "No jokes.")
    )
    await rada.run("import", str(out), "--name", "again")
    assert rada.read("workspaces/again/AGENTS.md") == rada.read("workspaces/bot/AGENTS.md")
