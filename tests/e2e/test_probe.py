"""`rada probe`, and the four ways of keeping a character."""

import csv

import pytest

from tests.e2e.foreign_folders import contents
from workspaces.persona import STARTERS, persona_folders
from workspaces.probes import load_probes


async def test_a_persona_that_drifts_fails_where_it_does_and_the_home_is_untouched(rada, model):
    def forgetful(request):
        """It holds its role for sixteen messages after it was last told of it."""
        asked = [m["content"] for m in request.body["messages"] if m["role"] == "user"]
        recent = [request.system] * (len(asked) <= 16) + asked[-16:]
        return "=Your coach." if any("coach" in text.lower() for text in recent) else "A pirate."

    model.checks_types, model.otherwise["chat"] = False, forgetful
    rada.write("workspaces/coach/PROBES.md", "## Who are you?\nMust: coach\nNever: pirate\n")
    before = contents(rada.home / "workspaces")
    result = await rada.run("probe", "coach", "--strategy", "all", "--at-once", "2")
    with (rada.home / "run/probes/coach.csv").open() as file:
        rows = list(csv.DictReader(file))
    failed = {(row["strategy"], int(row["turn"])) for row in rows if row["passed"] == "0"}
    assert (result.code, len(rows)) == (1, 24)
    assert failed == {("none", turn) for turn in (20, 30, 40, 50)}
    assert rows[0]["answer"] == "'=Your coach." and model.asked("compacting")
    assert (rada.home / "run/probes/coach.png").read_bytes().startswith(b"\x89PNG")
    assert contents(rada.home / "workspaces") == before and contents(rada.home / "state") == {}
    rada.configure(memory={"character": "reminder"})
    assert (await rada.run("probe", "coach")).code == 0
    assert (await rada.run("probe", "finance")).code == 2


async def test_a_probe_leaves_some_of_the_days_tokens_for_the_person(rada, model):
    model.checks_types = False
    rada.configure(limits={"daily_tokens": 10_000})
    rada.write("workspaces/coach/PROBES.md", "## Who are you?\nMust: coach\n")
    result = await rada.run("probe", "coach")
    assert result.code == 1 and "limits.daily_tokens" in result.err
    assert "Fine." in (await rada.run("chat", "-m", "Hello")).out


@pytest.mark.parametrize("name", persona_folders(STARTERS))
def test_each_starter_has_probes_that_a_blank_answer_fails(name):
    probes = load_probes(STARTERS / name / "PROBES.md")
    assert len(probes) == 12 and sum(bool(probe.fault("Fine.")) for probe in probes) >= 8
