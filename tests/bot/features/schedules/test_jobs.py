import json
import os
import re
import subprocess
from datetime import UTC, datetime, timedelta

import pytest

from tests.fakes.model import Fail, call
from tests.harness import needs


@pytest.fixture
def job(rada, live):
    async def job(cron, at="2027-03-10T10:00", do="Sum up.", **more):
        front = json.dumps([{"name": "sum", "cron": cron, "do": do, **more}])
        rada.write("workspaces/coach/HEARTBEAT.md", f"---\njobs: {front}\n---\n")
        await live(at)

    return job


def periods(model):
    return [
        re.search(r"from (\S+) until, and not including, (\S+)\.", r.last).groups()
        for r in model.requests
    ]


CHANGES = [
    (
        "Europe/Prague",
        "30 2 * * *",
        "2027-03-27",
        ["27T02:30+01:00", "28T03:00+02:00", "29T02:30+02:00"],
    ),
    (
        "Europe/Prague",
        "30 2 * * *",
        "2027-10-30",
        ["30T02:30+02:00", "31T02:30+02:00", "01T02:30+01:00"],
    ),
    (
        "Europe/Prague",
        "0 9 * * *",
        "2027-03-27",
        ["27T09:00+01:00", "28T09:00+02:00", "29T09:00+02:00"],
    ),
    (
        "Europe/Prague",
        "0 9 * * *",
        "2027-10-30",
        ["30T09:00+02:00", "31T09:00+01:00", "01T09:00+01:00"],
    ),
    (
        "America/New_York",
        "30 2 * * *",
        "2027-03-13",
        ["13T02:30-05:00", "14T03:00-04:00", "15T02:30-04:00"],
    ),
    (
        "America/New_York",
        "30 1 * * *",
        "2027-11-06",
        ["06T01:30-04:00", "07T01:30-04:00", "08T01:30-05:00"],
    ),
    (
        "Australia/Lord_Howe",
        "15 2 * * *",
        "2027-10-02",
        ["02T02:15+10:30", "03T02:30+11:00", "04T02:15+11:00"],
    ),
    (
        "Australia/Lord_Howe",
        "45 1 * * *",
        "2027-04-03",
        ["03T01:45+11:00", "04T01:45+11:00", "05T01:45+10:30"],
    ),
]


@pytest.mark.parametrize(("zone", "cron", "day", "expected"), CHANGES)
async def test_a_job_runs_once_a_day_across_a_clock_change(
    job, live, rada, model, clock, zone, cron, day, expected
):
    start = datetime.fromisoformat(f"{day}T00:00{expected[0][-6:]}")
    await job(cron, start.astimezone(UTC).isoformat(), timezone=zone, covers="since-last-success")
    ran = []
    model.otherwise["heartbeat"] = lambda request: ran.append(clock.at) or "Done."
    await live((start + timedelta(hours=62)).astimezone(UTC).isoformat(), step=900)
    previewed = json.loads(
        (await rada.run("schedule", "--from", start.isoformat(), "--count", "3", "--json")).out
    )
    times = [row["at"] for row in previewed]
    assert [at[8:16] + at[19:] for at in times] == expected and previewed[0]["persona"] == "coach"
    assert ran == [datetime.fromisoformat(at).timestamp() for at in times]
    assert periods(model)[1:] == [(times[0], times[1]), (times[1], times[2])]


async def test_a_failed_period_is_covered_by_the_next_run_and_reported_once(job, live, model):
    await job("0 9 * * *", "2027-03-25T10:00", covers="previous-day")
    model.script(Fail(401), Fail(401), cause="heartbeat")
    (failure,) = await live("2027-03-29T12:00+02:00", step=3600)
    assert "Coach could not do its job “sum”" in failure.body
    assert [(start[8:], end[8:]) for start, end in periods(model)] == [
        ("25T00:00:00+01:00", "26T00:00:00+01:00"),
        ("25T00:00:00+01:00", "27T00:00:00+01:00"),
        ("25T00:00:00+01:00", "28T00:00:00+01:00"),
        ("28T00:00:00+01:00", "29T00:00:00+02:00"),
    ]


async def test_after_a_sleep_missed_runs_are_one_and_a_clock_set_back_repeats_none(
    job, live, model
):
    await job("0 9 * * MON", covers="previous-week")
    await live("2027-04-01T12:00")
    assert periods(model) == [("2027-03-08T00:00:00+01:00", "2027-03-29T00:00:00+02:00")]
    await live("2027-04-05T09:30+02:00")
    await live("2027-04-05T08:00+02:00")
    await live("2027-04-05T10:00+02:00", step=900)
    assert len(model.requests) == 2


async def test_a_clock_that_jumps_years_ahead_and_back_does_not_end_the_job(job, live, model):
    await job("0 9 * * *", covers="previous-day")
    await live("2035-01-01T12:00")
    await live("2027-03-10T12:00")
    await live("2027-03-11T09:00")
    assert periods(model)[1:] == [("2027-03-10T00:00:00+01:00", "2027-03-11T00:00:00+01:00")]


@needs("reminders")
async def test_neither_a_job_nor_a_reminder_sets_itself_again(job, live, model, attempt):
    words = "remind me to stand up in 5 minutes"
    await attempt(call("remind", text=words, when="1h"))
    await job("0 12 10 3 *", do=words)
    model.script(
        call("remind", text=words, when="5m"), call("notify", text="Stand up."), cause="heartbeat"
    )
    assert [m.body for m in await live("2027-03-10T14:00", step=300)] == [
        f"⏰ {words}",
        "Stand up.",
    ]


async def test_the_starter_skills_get_exactly_the_periods_entries_and_commits(
    job, live, rada, model
):
    await rada.run("init", "--yes")
    repository = rada.user / "shop"
    subprocess.run(["git", "init", "-q", repository], check=True)
    for at in ("07T23:59:59", "08T00:00:00", "14T23:59:59", "15T00:00:00"):
        env = {**os.environ, "GIT_COMMITTER_DATE": f"2027-03-{at}+01:00"}
        commit = [
            "git",
            "-c",
            "user.name=A",
            "-c",
            "user.email=a@example.org",
            "commit",
            "-q",
            "--allow-empty",
        ]
        subprocess.run([*commit, "-m", f"Of day {at[:2]}"], cwd=repository, env=env, check=True)
        name = f"2027-03-{at.replace(':', '-')}"
        rada.write(
            "state/stream/2027-03.md", f"## {name} · coach\nOf day {at[:2]}\n\n" + rada.stream
        )
    rada.bound("coach", "tools: [read_journal, git_log]", f"read: [{rada.user}]")
    await job(
        "0 9 * * MON", do="Write the weekly brief and collect changes.", covers="previous-week"
    )
    reads = (call("read_journal"), call("git_log", path=str(repository)), call("git_log", path="."))
    model.script(*reads, cause="heartbeat")
    await live("2027-03-15T09:00")
    woken, entries, commits, own = (request.last for request in model.requests)
    assert "skill weekly-brief" in woken and "skill collect-changes" in woken
    assert re.findall(r"Of day (\d+)", entries + commits) == ["08", "14", "14", "08"]
    assert "not the top folder" in own


@pytest.mark.parametrize(
    ("front", "message"),
    [
        ("- {name: a, cron: 0 25 * * *, do: x}", "line 3: jobs.cron: bad hour"),
        ("- {name: a, cron: 0 9 * * *}", "line 3: jobs.do: is missing"),
        ("- {name: a, cron: 0 9 * * *, do: x, covers: last week}", "is not an option"),
    ],
)
async def test_a_mistake_in_a_job_is_named(rada, front, message):
    rada.write("workspaces/coach/HEARTBEAT.md", f"---\njobs:\n{front}\n---\n")
    result = await rada.run("schedule")
    assert (result.code, message in result.err) == (2, True)


@pytest.mark.parametrize(
    ("failing", "reason"),
    [
        (call("fail_job", reason="the repository is away."), "because the repository is away."),
        (
            call("git_log", path="artifacts/none"),
            "sources (artifacts/none is not the top",
        ),
    ],
)
async def test_a_run_that_could_not_do_its_work_keeps_its_period(
    job, live, rada, model, failing, reason
):
    rada.bound("coach", "tools: [git_log]")
    await job("0 9 * * *", covers="previous-day")
    model.script(failing, "I could not reach it.", cause="heartbeat")
    (told,) = await live("2027-03-11T09:00")
    assert reason in told.body and "fail_job" in model.requests[0].tools
    model.requests.clear()
    await live("2027-03-12T09:00")
    assert periods(model) == [("2027-03-10T00:00:00+01:00", "2027-03-12T00:00:00+01:00")]


def test_diffs_leave_out_what_the_persona_may_not_read(use, rada):
    (project := rada.user / "code").mkdir()
    for name in ("café.py", "keys.txt"):
        (project / name).write_text(f"inside of {name}\n")
    who = ["-c", "user.name=A", "-c", "user.email=a@example.org"]
    for command in (["init", "-q"], ["add", "."], [*who, "commit", "-qm", "Begin"]):
        subprocess.run(["git", *command], cwd=project, check=True)
    rada.bound("coach", "tools: [git_log]", f"read: [{project}]", f"never: [{project}/keys.txt]")
    told = use("git_log", path=str(project), start="2020-01-01", end="2090-01-01", diffs=True)
    assert "A: Begin" in told and "+inside of café.py" in told and "keys.txt" not in told
