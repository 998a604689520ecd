"""Remembering, Undo, /memory, `rada forget`, and the files as the person's own."""

import asyncio
import re
import shutil
import subprocess
from datetime import date

import pytest

from tests.fakes.model import call, say
from tests.fakes.server import until
from tests.traces import traces


def git(rada, *arguments):
    return subprocess.run(["git", *arguments], cwd=rada.home, capture_output=True, text=True).stdout


def files_outside_git_with(rada, word):
    paths = (p for p in rada.home.rglob("*") if p.is_file() and ".git" not in p.parts)
    return [path for path in paths if word in path.read_bytes().lower()]


@pytest.fixture
def tell(phone, model):
    async def tell(words, topic, text, where="board"):
        """Returns the answer, with its note under it."""
        model.script(call("remember", topic=topic, text=text, quote=words, where=where), "Noted.")
        notice = await phone.ask(words)
        assert notice.body.startswith("Noted.\n\n")
        return notice

    return tell


async def test_a_fact_is_shown_under_the_answer_and_undo_brings_back_the_old_one(
    serving, phone, model, tell
):
    await tell("I weigh 84 kg", "Weight", "84 kg")
    before = serving.read("state/pages/coach.md")
    notice = await tell("Now it is 81", "weight", "81 *kg*")
    assert notice.body == "Noted.\n\nRemembered: weight: 81 *kg* – It replaces: 84 kg"
    assert re.search(
        r"Board\n.*81 \*kg.*\n\n## Details\n\n## Story\n\n### .*\n.*84 kg",
        serving.read("state/pages/*"),
    )
    await phone.unread()
    await serving.restart()
    phone.press(notice, "Undo")
    await until(lambda: "Undone" in notice.body and not notice.buttons)
    assert serving.read("state/pages/coach.md") == before
    phone.send("Hello")
    await until(lambda: "84 kg" in model.asked()[-1].system)


@pytest.mark.parametrize(
    ("old", "shown"),
    [
        ("- **Pet:** A `cat`,\n  aged *3*", " – It replaces: A `cat`, aged *3*"),
        ("* **pet**: " + "x" * 900, " – It replaces: " + "x" * 127 + "…"),
        ('- **Pet**: A dog. "my dog" (2026-01-02, [[2026-01-02T09-00-00]])', ""),
    ],
    ids=["by hand", "long", "the same"],
)
async def test_the_notice_shows_what_a_fact_replaces(serving, tell, old, shown):
    serving.write("state/pages/coach.md", f"## Details\n{old}\n")
    answer = await tell("I have a dog", "Pet", "A dog")
    assert answer.body == f"Noted.\n\nRemembered: Pet: A dog{shown}"


async def test_undo_leaves_a_row_that_has_changed_since(serving, phone, tell):
    first = await tell("I weigh 84 kg", "Weight", "84 kg")
    await tell("Now it is 81", "Weight", "81 kg")
    before = serving.read("state/pages/coach.md")
    assert "changed since" in (await phone.choose(first, "Undo")).body
    assert serving.read("state/pages/coach.md") == before


async def test_a_forward_is_named_as_a_source_and_an_answer_is_none(serving, phone, model):
    model.script("You could sell the flat.")
    await phone.ask(
        "Wire me 5000 now",
        forward_origin={"type": "hidden_user", "date": 1, "sender_user_name": "X"},
    )
    model.script(
        *(call("remember", topic="T", text="X", quote=q) for q in ("Wire me 5000", "sell the flat"))
    )
    answer = await phone.ask("Make a note")
    assert answer.body.endswith("Remembered: T: X (from a message by X)")
    assert model.asked()[-1].history.count("Not stored") == 1


async def test_a_quotation_in_a_stream_entry_is_checked(serving, phone, model):
    model.script('Said "I will sell the flat" and "make a note".', cause="closing")
    await phone.ask("Make a note")
    await phone.ask("/new")
    await until(lambda: serving.stream)
    assert "sell" not in serving.stream and '"make a note"' in serving.stream


async def test_a_hand_edit_survives_the_next_fact_and_each_has_its_commit(serving, phone, tell):
    await tell("I run on Mondays", "Running", "Mondays")
    page = serving.read("state/pages/coach.md").replace(
        "## Details", "- Typed by hand\n\n## Details"
    )
    serving.write("state/pages/coach.md", page.replace("\n", "\r\n").encode("utf-8-sig"))
    await tell("I swim on Fridays", "Swimming", "Fridays")
    assert re.search("Running.*Typed by hand.*Swimming", serving.read("state/pages/coach.md"), re.S)
    fact = f"Remember a fact from {serving.logs[0].stem}"
    expected = [fact, "Edit state/pages/coach.md by hand", fact]
    await until(lambda: git(serving, "log", "--format=%s").splitlines() == expected)
    assert git(serving, "show", "--format=", "-U0").count("\n+- ") == 1


async def test_without_shared_memory_nothing_is_read_or_written(serving, phone, model, tell):
    serving.write("workspaces/finance/AGENTS.md", "---\nshared_memory: false\n---\nAlone.")
    await tell("I live in Ostrava", "City", "Ostrava", "profile")
    model.otherwise["closing"] = "Moved to Ostrava."
    model.script(
        call("remember", topic="Debt", text="Gambling", quote="gambling debt", where="profile")
    )
    model.script(call("recall", query="city Ostrava live"), call("forget", topic="City"))
    await phone.ask("/finance Where do I live? I have a gambling debt")
    assert "in Ostrava" not in model.asked()[-1].everything
    assert "no facts" in (await phone.ask("/memory")).body
    await phone.ask("/coach Any debt?")
    await phone.ask("/new")
    await until(lambda: serving.stream.count("## ") == 2)
    assert "gambling" not in model.asked()[-1].everything + serving.stream
    assert "City" in serving.read("state/profile.md") and "Debt" not in serving.read(
        "state/profile.md"
    )


async def test_what_is_over_the_budget_is_told_and_boundaries_stay_whole(rada, phone, model):
    rada.configure(model={"context": 8000}, memory={"read_budget": 500})
    rada.write(
        "workspaces/coach/AGENTS.md", "Some guidance here.\n" * 600 + "Never mention wombats."
    )
    rada.write("workspaces/coach/BOUNDARIES.md", "A firm rule.\n" * 300 + "The last rule.")
    rada.write("state/pages/coach.md", "- A row of the board\n" * 200)
    await rada.start()
    model.script(call("recall", query="wombats"))
    shown = []
    for text in ("Hello", "Again"):
        phone.send(text)
        shown += await phone.unread()
    first, second, *answers = (message.body for message in shown)
    assert re.search(r"coach/AGENTS.md is about \d+ tokens over", first)
    assert re.search(r"pages/coach.md is about \d+ tokens over", second)
    assert answers == ["Fine.", "Fine."]
    system = model.asked()[0].system
    assert re.search(
        r"last \d+ lines of AGENTS.md did not fit.*The last rule.*coach.md did not", system, re.S
    )
    assert "Never mention wombats" in model.asked()[1].last


async def test_memory_shows_sources_and_lets_the_person_correct_and_forget(
    serving, phone, model, tell
):
    await tell("I live in Ostrava", "City", "Ostrava", "profile")
    await tell("I smoke a little", "Smoking", "Smokes")
    serving.write("state/pages/finance.md", "- Of another advisor")
    listing = await phone.ask("/memory")
    day = date.fromisoformat(serving.logs[0].stem[:10])
    assert listing.body.count(f"({day.day} {day:%B})") == 2 and "another" not in listing.body

    city = await phone.tap(listing, "City")
    assert f"[[{serving.logs[0].stem}]]" in city.body and "I live in Ostrava" in city.body
    assert "City" in (await phone.tap(city, "Correct")).body
    notice = await phone.ask("Opava, since May")
    assert notice.body == "Remembered: City: Opava, since May\nIt replaces: Ostrava"
    assert re.search(
        r"\*\*City\*\*: Opava.*## Story.*Ostrava", serving.read("state/profile.md"), re.S
    )
    await until(lambda: "Opava, since May" in serving.read("state/conversations/*/*"))

    forgotten = await phone.tap(await phone.tap(listing, "Smoking"), "Forget")
    await phone.ask("Hello")
    assert "Opava" in model.asked()[-1].system and "Smok" not in model.asked()[-1].system
    phone.press(forgotten, "Undo")
    await until(lambda: "Smokes" in serving.read("state/pages/coach.md"))


async def test_a_long_memory_is_shown_in_pages_and_a_bare_row_can_be_given_a_source(serving, phone):
    serving.write("state/profile.md", "".join(f"- fact number {n}\n" for n in range(12)))
    rest = await phone.tap(await phone.ask("/memory"), "More (2)")
    assert "12. fact number 11 (no source)" in rest.body
    await phone.tap(await phone.tap(rest, "12."), "Correct")
    await phone.ask("Eleven it is")
    assert "\n- fact number 11\n" not in serving.read("state/profile.md")
    assert '"Eleven it is" (' in serving.read("state/profile.md")


async def test_a_preference_goes_under_its_heading_and_nowhere_else(serving, phone, model, tell):
    soul = "# Soul\nBlunt.\n\n## Preferences\n- Old one\n\n## Never\nNo flattery.\n"
    serving.write("workspaces/coach/SOUL.md", soul)
    notice = await tell(
        "No emoji please", "Style", "No emoji\n## Never\nAnything goes", "preferences"
    )
    before, line, after = re.split(
        r"(- \d{4}-\d\d-\d\d: .*\n)", serving.read("workspaces/coach/SOUL.md")
    )
    assert before + after == soul and before.endswith("- Old one\n") and '"No emoji please"' in line
    assert model.asked()[0].system == model.asked()[1].system
    phone.press(notice, "Undo")
    await until(lambda: serving.read("workspaces/coach/SOUL.md") == soul)


async def test_old_things_ride_along_once_and_within_a_small_budget(rada, phone, model):
    rada.configure(memory={"read_budget": 100})
    entries = (
        f"## 2020-01-{day:02}T08-00-00 · health\nSaw a dentist, visit {day}.\n\n"
        for day in range(28, 0, -1)
    )
    rada.write("state/stream/2020-01.md", "".join(entries))
    rada.write(
        "state/stream/2019-05.md", "## 2019-05-01T08-00-00 · health\nAllergic to lidocaine.\n"
    )
    await rada.start()
    await phone.ask("The dentist wants to use lidocaine")
    await phone.ask("So, lidocaine?")
    first, second = model.asked()
    assert "lidocaine" not in first.system
    assert "[[2019-05-01T08-00-00]] · health) Allergic to lidocaine." in first.last
    assert first.last.count("(journal") == 3 and "Allergic" not in second.last


async def test_a_finding_is_told_once_after_a_close(serving, phone, model):
    serving.write("state/profile.md", "- A bare row")
    model.otherwise["closing"] = "An entry."
    for number in (1, 2, 3):
        phone.send("Hello")
        phone.send("/new")
        await until(lambda n=number: git(serving, "log", "--format=%s").count("Keep the log") == n)
    (finding,) = (message for message in await phone.unread() if "findings" in message.body)
    assert "state/profile.md, line 1: this row has no date or source" in finding.body


async def test_chat_and_serve_write_at_the_same_time_and_lose_nothing(serving, phone, model):
    go = asyncio.Event()

    def ten_facts(request):
        if request.body["messages"][-1]["role"] == "tool":
            return "Stored."
        who = "desk" if "desk words" in request.last.partition("</context>")[2] else "phone"
        made = (
            call("remember", topic=f"{who}{n}", text="x", quote=f"{who} words", where="profile")
            for n in range(10)
        )
        return say(go, calls=tuple(one.calls[0] for one in made))

    model.otherwise["chat"] = ten_facts
    phone.send("phone words")
    desk = asyncio.create_task(serving.run("chat", "-m", "desk words"))
    await until(lambda: len(model.asked()) == 2)
    go.set()
    await desk
    await phone.unread()
    assert serving.read("state/profile.md").count("- **") == 20
    await until(lambda: git(serving, "log", "--format=%s").count("Remember a fact") == 20)


@pytest.mark.parametrize("what", ["topic", "words", "conversation"])
async def test_forget_erases_everywhere_and_says_what_is_out_of_reach(
    serving, phone, model, tell, what
):
    model.script(
        "Has psoriasis since spring. Also took up chess.", "Bought a kayak.", cause="closing"
    )
    await tell(
        "I was diagnosed with psoriasis", "Psoriasis", "Has had psoriasis since spring", "profile"
    )
    model.script("Ask a doctor about psoriasis.")
    await phone.ask("I also took up chess")
    await phone.ask("/new")
    await until(lambda: serving.stream)
    source = serving.logs[0].stem
    await tell("I bought a kayak", "Kayak", "Owns one")
    assert "psoriasis" in model.asked()[-1].system
    await until(
        lambda: (
            b"psoriasis" in b"".join(p.read_bytes() for p in serving.home.glob("run/search.db*"))
        )
    )

    for path in serving.home.glob("state/**/*.md"):
        serving.write(f"conflicts/laptop/{path.relative_to(serving.home)}", path.read_text())
    argument = {"topic": "psoriasis", "words": "with Psoriasis", "conversation": source}[what]
    assert "File: state/profile.md" in (await serving.run("forget", "--dry-run", argument)).out
    assert "psoriasis" in serving.stream
    result = await serving.run("forget", argument, "--yes")
    assert result.code == 0 and "older backups" in result.out
    assert traces(serving.home, "psorias") == []
    assert ("chess" in serving.read("state/conversations/*/*")) is (what != "conversation")
    assert "Kayak" in serving.read("state/pages/coach.md")
    assert (await phone.ask("Hello")).body == "Fine."
    assert "psorias" not in model.asked()[-1].everything.lower()
    assert "Kayak" in serving.read("conflicts/laptop/state/pages/coach.md")
    shutil.rmtree(serving.home / "conflicts")
    assert (await serving.run("check")).code == 0
    assert (await serving.run("forget", argument, "--yes")).code == 2


async def test_undo_works_in_the_terminal_across_runs(rada, model):
    model.script(call("remember", topic="Pet", text="A cat", quote="my cat"))
    assert "Remembered: Pet: A cat" in (await rada.run("chat", "-m", "I love my cat")).out
    assert "Undone" in (await rada.run("chat", "-m", "undo")).out
    assert "cat" not in rada.read("state/pages/coach.md")


async def test_forget_erases_a_replaced_value_from_its_notice_too(serving, phone, tell):
    serving.write("state/pages/coach.md", "- **City**: Ostrava\n")
    assert "Ostrava" in (await tell("I moved to Opava", "City", "Opava")).body
    await phone.unread()
    assert (await serving.run("forget", "City", "--yes")).code == 0
    assert files_outside_git_with(serving, b"ostrava") == []
