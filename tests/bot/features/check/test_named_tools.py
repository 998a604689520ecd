import shutil

from bot.features.check.named_tools import check_tools
from tests.harness import needs
from workspaces.persona import STARTER_SKILLS, STARTERS

SKILL = "---\nname: {}\n---\nPublish a chart.\nCall `{}`.\n"


@needs("schedules", "skills")
def test_a_skill_or_a_job_that_names_a_lacking_tool_is_found(rada, parts):
    rada.bound("finance", "tools: [read_journal]")
    rada.write("workspaces/coach/skills/own/SKILL.md", SKILL.format("own", "git_log"))
    rada.write("skills/weekly/SKILL.md", SKILL.format("weekly", "read_journal"))
    rada.write("skills/idle/SKILL.md", SKILL.format("idle", "git_log"))
    rada.write("skills/unused/SKILL.md", SKILL.format("unused", "read_journal"))
    rada.write(
        "workspaces/coach/HEARTBEAT.md",
        '---\njobs:\n- {name: a, cron: "0 9 * * *", do: "Follow weekly, with git_log."}\n---\n',
    )
    found = check_tools(parts.personas, parts.registry)
    assert {(one.file.split("/")[-2], one.line, one.subject) for one in found} == {
        ("coach", 3, "coach git_log"),
        ("own", 5, "coach git_log"),
        ("weekly", 5, "coach read_journal"),
        ("idle", 5, "git_log"),
    }


@needs("schedules", "skills", "desk")
def test_the_social_starter_can_follow_every_weekly_skill(rada, parts):
    shutil.copytree(STARTERS, rada.home / "workspaces", dirs_exist_ok=True)
    shutil.copytree(STARTER_SKILLS, rada.home / "skills")
    job = '- {name: a, cron: "0 9 * * *", do: "Follow weekly-brief and collect-changes."}'
    rada.write("workspaces/social/HEARTBEAT.md", f"---\njobs:\n{job}\n---\n")
    assert check_tools(parts.personas, parts.registry) == []
