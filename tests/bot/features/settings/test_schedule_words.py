"""A card for a schedule says each change, and promises nothing that will not happen."""

from datetime import UTC, datetime
from pathlib import Path

import pytest

from bot.features.settings.schedule_words import in_words
from workspaces.schedule import parse_heartbeat

JOB = "jobs: [{name: scale, cron: '0 19 * * MON', do: Weigh}]"
CHECKLIST = "- Is anything due?"


def told(old, new, body=""):
    old, new = (parse_heartbeat(f"---\n{one}\n---\n{body}", Path("H.md")) for one in (old, new))
    return in_words(old, new, datetime(2027, 3, 10, tzinfo=UTC))


def test_a_new_job_is_told_in_a_sentence():
    assert told("", JOB) == "I will do this on Mondays at 19:00: “Weigh”"


def test_a_paused_schedule_promises_no_job():
    assert told("paused: true", f"paused: true\n{JOB}").startswith("I will not write first.")
    assert "I will do" not in told("paused: true", f"paused: true\n{JOB}")


@pytest.mark.parametrize(
    ("old", "new", "body"),
    [(f"every: 1d\n{JOB}", JOB, CHECKLIST), (f"days: mon-fri\n{JOB}", f"days: sat\n{JOB}", "")],
)
def test_no_change_goes_unsaid(old, new, body):
    assert "Details" in told(old, new, body)
