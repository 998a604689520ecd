"""Skills, their approval, and what a persona may propose."""

import json

import pytest

from tests.fakes.model import call
from tests.fakes.server import until


def skill(rada, name, triggers="[]", body=None, place="workspaces/coach/skills"):
    front = f"name: {name}\ndescription: About {name}.\ntriggers: {triggers}"
    return rada.write(
        f"{place}/{name}/SKILL.md", f"---\n{front}\n---\n{body or f'Steps of {name}.'}\n"
    )


@pytest.fixture
def proposing(rada):
    rada.bound(
        "coach",
        "tools: [propose_skill, propose_lesson, propose_page, read_file]",
        "confirm_above: destructive",
    )


async def test_the_index_is_always_there_and_a_body_is_loaded_by_trigger_once(rada, phone, model):
    skill(rada, "invoices", "[faktura, daňové přiznání]")
    skill(rada, "packing", place="skills")
    skill(rada, "invoices", body="The shared version.", place="skills")
    await rada.start()
    model.script(call("use_skill", name="packing"))
    for text in ("Hello", "Co s daňovým přiznáním?", "Błąd na fakturze"):
        await phone.ask(text)
    first, used, triggered, again = model.asked()
    assert "- invoices: About invoices.\n- packing: About packing." in first.system
    assert "Steps of" not in first.everything and used.last == "Steps of packing."
    assert "Steps of invoices." in triggered.last and "Steps of" not in again.last


async def test_prompt_shows_which_skills_a_text_loads_and_why(rada):
    for name in ("a", "c", "d"):
        skill(rada, name, "[tax return]")
    skill(rada, "b", "[tax]", body="word " * 1500)
    skill(rada, "e", "[holiday]")
    report = json.loads(
        (await rada.run("prompt", "coach", "My tax returns are late", "--json")).out
    )
    assert [(s["name"], s["loaded"]) for s in report["skills"]] == [
        ("a", True),
        ("b", False),
        ("c", True),
        ("d", False),
    ]
    out = (await rada.run("prompt", "coach", "My tax returns are late")).out
    assert 'Skill a: loaded: the trigger "tax return"' in out and "max_loaded" in out


async def test_a_colon_in_a_description_loads_and_a_broken_skill_is_reported(rada, phone, model):
    rada.write(
        "skills/vat/SKILL.md", "---\nname: vat\ndescription: Apply if: VAT comes up\n---\nSteps."
    )
    rada.write("skills/bad/SKILL.md", "---\nname: bad\ntriggers: [a\n---\nSteps.")
    await rada.start()
    assert "skills/bad/SKILL.md, line 3" in (await phone.ask("Hello")).body
    await phone.next()
    assert "- vat: Apply if: VAT comes up" in model.asked()[0].system


async def test_a_new_or_changed_skill_is_inactive_until_that_version_is_approved(
    proposing, serving, phone, model
):
    async def is_active():
        model.script(call("use_skill", name="plan"), call("read_file", path="skills/plan/SKILL.md"))
        phone.send("/new Make a plan")
        shown = await phone.unread()
        request = model.asked()[-1]
        assert ("Steps" in request.history) is ("About plan" in request.system)
        return "Steps" in request.history, shown

    await phone.ask("Hello")
    skill(serving, "plan", "[plan]", "Steps, first version.")
    active, (_, text, card, _) = await is_active()
    assert not active and "Steps, first version." in text.body
    skill(serving, "plan", "[plan]", "Steps, swapped meanwhile.")
    phone.press(card, "Approve")
    active, (_, change, card, _) = await is_active()
    assert not active and change.body.startswith("New:\n“Steps, swapped meanwhile.”")
    assert "-Steps, first version.\n+Steps, swapped" in (await phone.tap(card, "Details")).body
    phone.press(card, "Deny")
    active, shown = await is_active()
    assert not active and len(shown) == 2
    await phone.ask("/pending")
    phone.press(await phone.next(), "Approve")
    assert (await is_active())[0]


async def test_starter_skills_count_as_approved_whenever_they_are_added(rada, model):
    await rada.run("chat", "-m", "Hello")
    await rada.run("init", "--yes")
    assert (
        await rada.run("chat", "-m", "Please create a skill for this")
    ).out == "Coach:\nFine.\n\n"
    request = model.asked()[-1]
    for name in ("self-education", "create-skill", "memory-promotion", "memory-recompact"):
        assert f"- {name}: " in request.system
    assert "propose_skill" in request.last


async def test_a_proposed_skill_and_its_correction_are_diffs_to_approve(
    proposing, serving, phone, model
):
    def propose(body, **more):
        model.script(
            call("propose_skill", name="review", description="Weekly: review", body=body, **more)
        )

    propose("Ask what went well.", triggers=["weekly review"])
    card = await phone.ask("Make that a skill")
    assert "“Ask what went well.”" in card.body and not serving.read("workspaces/coach/skills/*/*")
    await phone.tap(card, "Approve")
    propose("Ask what went badly.")
    card = await phone.ask("Do the weekly review")
    assert "Ask what went well." in model.asked()[-1].last
    exact = (await phone.tap(card, "Details")).body
    assert "-Ask what went well.\n+Ask what went badly." in exact and "triggers" not in exact
    await phone.tap(card, "Deny")
    assert "went well" in serving.read("workspaces/coach/skills/review/SKILL.md")
    model.script(call("propose_skill", name="../../finance", description="x", body="x"))
    await phone.ask("Another")
    assert "small letters" in model.asked()[-1].last


async def test_a_lesson_becomes_a_node_and_an_index_line_on_approve(
    proposing, serving, phone, model
):
    serving.write("workspaces/coach/MEMORY.md", "# Lessons\n")
    lesson = "Offer one step. Three were too many."
    model.script(call("propose_lesson", name="one-step", scope="planning a week", lesson=lesson))
    card = await phone.ask("Learn from this")
    model.script(call("recall", query="[[one-step]]"))
    await phone.tap(card, "Approve")
    assert (
        serving.read("workspaces/coach/MEMORY.md")
        == "# Lessons\n- [[one-step]] `planning a week` Offer one step.\n"
    )
    assert f"{lesson}\n\nFrom [[{serving.logs[0].stem}]]" in model.asked()[-1].last
    await phone.ask("/finance")
    await phone.ask("/coach Hello")
    assert "[[one-step]] `planning a week`" in model.asked()[-1].system


async def test_a_recompaction_is_a_diff_and_never_overwrites_a_hand_edit(
    proposing, serving, phone, model
):
    links = "[[2027-01-01T08-00-00]]", "[[2027-01-02T08-00-00]]"
    rows = "".join(
        f"- **Run {n}**: A long run of many words. (2027-01-01, {link})\n"
        for n, link in enumerate(links)
    )
    page = serving.write("state/pages/coach.md", f"## Board\n{rows}\n## Details\n- Kept\n")
    merged = f"- **Runs**: Two. (2027-01-02, {', '.join(links)})"
    model.script(call("propose_page", where="board", rows=merged))
    card = await phone.ask("Tidy up")
    assert "New:\n“Runs: Two. (2027-01-02)”\n\nTaken out:\n“Run 0: " in card.body
    assert f"+{merged}" in (await phone.tap(card, "Details")).body
    page.write_text(page.read_text() + "- Added by hand\n")
    phone.press(await phone.tap(card, "Approve"), "Approve")
    await until(lambda: merged in page.read_text())
    board, _, rest = page.read_text().partition("## Details")
    assert board.split() == ["##", "Board", *merged.split()]
    assert "- Kept\n- Added by hand\n" in rest and rest.count("A long run") == 2
