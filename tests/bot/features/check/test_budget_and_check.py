import json

import pytest

from bot.features.check.lint import check_budgets, check_files
from bot.memory import read_set
from bot.memory.audience import Audience
from bot.models.tokens import estimate
from tests.harness import FILE_TOOLS

ONE, TWO = "2027-01-01T08-00-00", "2027-01-02T08-00-00"
BOARD = (
    f'- **Rent**: Pays 900 EUR every month. "my rent is 900" (2027-01-01, [[{ONE}]])\n'
    f'- **Power**: Pays 60 EUR every month. "power is 60" (2027-01-02, [[{TWO}]])\n'
)


@pytest.mark.parametrize("where", ["board", "profile"])
def test_a_full_page_asks_for_room_and_is_never_cut(use, rada, parts, where):
    rada.configure(memory={"read_budget": 700})
    use.said.append("these words")

    def remember(number, text="A fact of some length"):
        return use("remember", topic=f"T{number}", text=text, quote="these words", where=where)

    count = next(number for number in range(50) if "is full" in remember(number))
    assert count > 1 and f"T{count}" not in rada.read("state/**/*.md")
    assert "to_details" in remember(count) and remember(0, "Short").startswith("Remembered")
    assert not any(
        part.over for part in parts.prompts.of(parts.personas.get("coach")).fresh_read_set()
    )
    assert use("forget", topic="T1", to_details=True) == "Moved to Details."
    assert remember(count).startswith("Remembered")
    assert "**T1**" in use("recall", query="T1")


@pytest.mark.parametrize(
    ("rows", "advice"),
    [
        (f"- **Bills**: 960 EUR. (2027-01-02, [[{TWO}]])", f"missing: [[{ONE}]]"),
        (f'- **Bills**: 960. "all in 960" (2027-01-02, [[{ONE}]], [[{TWO}]])', "not quoted"),
        (
            f"- **Bills**: 960. (2027-01-02, [[{ONE}]], [[{TWO}]])\n- **Yacht**: Owns one.",
            "needs its date",
        ),
        (f"- **Bills**: 960. (2027-01-02, [[{ONE}]], [[{TWO}]], [[x]])", "not on the page"),
        (BOARD + BOARD, "shorter"),
    ],
)
def test_a_recompaction_keeps_every_source_and_adds_none(use, rada, rows, advice):
    rada.bound("coach", "tools: [propose_page]")
    page = rada.write("state/pages/coach.md", f"## Board\n{BOARD}")
    assert advice in use("propose_page", where="board", rows=rows)
    assert page.read_text() == f"## Board\n{BOARD}"


async def test_check_names_each_finding_with_its_place(rada, parts):
    for name in (ONE, TWO):
        rada.write(f"state/conversations/2027-01/{name}.md", f"# {name} · coach\n")
    rada.write("state/pages/coach.md", f"## Board\n{BOARD}")
    rada.write("state/stream/2027-01.md", f"## {TWO} · coach\nB.\n\n## {ONE} · coach\nA.\n")
    rada.write("workspaces/coach/MEMORY.md", "- [[pacing]]")
    rada.write("workspaces/coach/memory/pacing.md", "Slow.")
    assert (check_budgets(parts.personas, parts.prompts), check_files(rada.home)) == ([], [])
    assert (await rada.run("check")).code == 0

    rada.configure(memory={"read_budget": 200})
    rada.write("state/pages/coach.md", f"## Board\n{BOARD * 2}- Likes tea\n")
    rada.write("state/profile.md", "\n- **Age**: 40 (2027-01-01, [[2020-01-01T00-00-00]])")
    rada.write("state/stream/2027-01.md", f"## {ONE} · coach\nA.\n\n## {TWO} · coach\nB.\n")
    rada.write("workspaces/coach/MEMORY.md", "- [[pacing]]\n- [[gone]]")
    rada.write("workspaces/finance/skills/tax/SKILL.md", "---\nname: [\n---\nSteps.")
    rada.bound("coach", FILE_TOOLS)
    result = await rada.run("check", "--json")
    found = [
        (f["rule"], f["file"].removeprefix(f"{rada.home}/"), f["line"])
        for f in json.loads(result.out)
    ]
    assert result.code == 1
    assert found == [
        ("read-budget", "state/pages/coach.md", None),
        ("page-size", "state/pages/coach.md", None),
        ("unreadable", "workspaces/finance/skills/tax/SKILL.md", 3),
        ("dead-link", "state/profile.md", 2),
        ("unsourced-row", "state/pages/coach.md", 6),
        ("dead-link", "workspaces/coach/MEMORY.md", 2),
        ("stream-order", "state/stream/2027-01.md", 4),
    ]


@pytest.mark.parametrize("budget", range(60, 1500, 131))
def test_the_head_of_the_stream_fills_its_budget_with_the_newest_entries(rada, parts, budget):
    entries = []
    for month in ("2026-03", "2026-02", "2026-01"):
        days = [
            f"## {month}-{day:02}T08-00-00 · coach\n{'word ' * day}." for day in range(28, 0, -1)
        ]
        rada.write(f"state/stream/{month}.md", "\n\n".join(days))
        entries += days
    audience = Audience(parts.home, parts.personas.get("coach"))
    head = read_set.take(parts.store, audience, budget, estimate, budget)[-1]
    *parts, note = head.text.partition("\n")[2].split("\n\n")
    kept = [part for part in parts if part.startswith("## ")]
    assert kept == entries[: len(kept)] and note == read_set.OLDER_LEFT_OUT
    assert budget / 2 < estimate(head.text) <= budget
