import re
import sys
from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.features.skills.triggers import SkillLimits, matching_skills
from bot.memory import index_sync
from bot.memory.recall import Query, Recall
from bot.memory.results import PAGE_TOKENS
from bot.models.embedded import embeddings
from bot.models.tokens import estimate
from bot.support import dates
from state.stems import terms
from tests.harness import HUB_CACHE, await_vectors, made_of

OWN, OTHER = "2026-02-01T08-00-00", "2026-02-02T08-00-00"


def log(name, persona, words):
    return f"# {name} · {persona}\n\n## 08:00:00 · me\n\n> {words}\n"


@pytest.fixture
def filled(rada):
    for name, text in {
        "state/profile.md": "- **Home**: walrus profile",
        "state/stream/2026-02.md": f"## {OTHER} · finance\nwalrus entry\n",
        "state/pages/coach.md": "## Details\n- walrus details",
        f"state/conversations/2026-02/{OWN}.md": log(OWN, "coach", "walrus log"),
        "workspaces/coach/memory/pacing.md": "walrus node",
        "workspaces/coach/knowledge/deep/notes.txt": "walrus knowledge",
        "state/pages/finance.md": "- walrus PRIVATE",
        f"state/conversations/2026-02/{OTHER}.md": log(OTHER, "finance", "walrus PRIVATE"),
        "workspaces/finance/memory/tax.md": "walrus PRIVATE",
        "workspaces/coach/knowledge/closed/a.md": "walrus PRIVATE",
    }.items():
        rada.write(name, text)
    (rada.home / "workspaces/coach/knowledge/link.md").symlink_to(
        rada.home / "state/pages/finance.md"
    )
    (rada.home / "workspaces/coach/memory/all").symlink_to(rada.home / "workspaces/finance")
    rada.bound("coach", "never: [knowledge/closed]")


def test_recall_searches_all_that_is_the_personas_and_nothing_else(use, filled):
    found = use("recall", query="walruses")
    assert sorted(line.split()[-1] for line in found.split("\n\n")) == [
        *("details", "entry", "knowledge", "log", "node", "profile")
    ]
    assert f"([[{OWN}]] the person said) walrus log" in found


async def test_an_entry_that_the_prompt_has_is_not_attached_again(app, phone, model, rada):
    entry = "They have bought a walrus costume."
    rada.write("state/stream/2026-02.md", f"## {OWN} · coach\n{entry}\n")
    rada.write("state/pages/coach.md", f"## Story\n\n### 2026-02-01\n- {entry} ([[{OWN}]])\n")
    await phone.ask("Where is the walrus costume?")
    assert model.asked()[-1].everything.count(entry) == 1


@pytest.mark.parametrize(
    ("text", "is_attached"),
    [
        ("What is the number of Quillon?", True),
        ("Adam, Filip, Vojta, Simon, Lukas, Marek, Stepan and Quillon have paid", False),
        ("Adam, Filip, Vojta, Simon, Lukas and Marek all want Quillon as their broker", True),
    ],
)
async def test_one_word_of_many_brings_no_strangers_text(
    app, phone, model, rada, text, is_attached
):
    rada.write("workspaces/coach/knowledge/card.txt", "Quillon, broker, 603 418 772")
    await phone.ask(text)
    assert ("603 418 772" in model.asked()[-1].last) is is_attached
    assert bool(rada.query("SELECT 1 FROM conversations WHERE has_read_untrusted")) is is_attached


def test_a_link_opens_only_what_is_the_personas(use, filled):
    assert "> walrus log" in use("recall", query=f"[[{OWN}]]")
    assert use("recall", query=OTHER).endswith("walrus entry")
    assert use("recall", query="[[Pacing]]") == "walrus node"
    for link in ("tax", "link", "a", "../../state/pages/finance", "all/memory/tax"):
        assert use("recall", query=f"[[{link}]]") == "You have nothing under that link."


def test_without_shared_memory_neither_profile_nor_stream_is_found(use, filled, rada):
    rada.write("workspaces/coach/AGENTS.md", "---\nshared_memory: false\n---\nAlone.")
    found = use("recall", query="walrus") + use("recall", query=f"[[{OTHER}]]")
    assert "walrus log" in found and "profile" not in found and "entry" not in found


@pytest.mark.parametrize(
    ("written", "asked"),
    [
        *(("v Olomouci", "Olomouc"), ("Praha", "v Praze"), ("nájem", "z najmu")),
        *(("hypotéka", "hypotéce"), ("příliš", "prilis"), ("s lékařem", "lékaři")),
        *(("Łódź", "w lodzi"), ("na fakturze", "faktura"), ("Kraków", "w Krakowie")),
        *(("samochód", "samochodem"), ("książka", "książek"), ("noga", "nodze")),
        *(
            ("running", "runs"),
            ("allergies", "allergy"),
            ("18 500", "18,500"),
            ("東京に住む", "東京"),
        ),
        *(("ฉันเลี้ยงแมวสองตัว", "แมว"), ("我养了一只猫", "猫"), ("서울에서 살아요", "서울")),
        *(("живу в Москве", "Москва"), ("у кота", "кот"), ("मैं दिल्ली में हूँ", "दिल्ली")),
        *(("قرأت الكتاب", "كتاب"), ("אני גר בירושלים", "ירושלים"), ("στην Αθήνα", "ΑΘΗΝΑΣ")),
        *(
            ("bought", "buy"),
            ("children", "child"),
        ),
    ],
)
def test_inflected_and_unaccented_words_match(use, rada, written, asked):
    rada.write("state/profile.md", f"- {written}\n- something else")
    assert use("recall", query=asked) == f"(profile, Board) - {written}"


def test_the_index_follows_hand_edits_and_rebuilds_from_the_files(use, filled, rada, parts):
    persona, path = parts.personas.get("coach"), rada.home / f"state/conversations/2026-02/{OWN}.md"
    use("recall", query="walrus")
    path.write_text(log(OWN, "coach", "narwhal"))
    (rada.home / "workspaces/coach/memory/pacing.md").unlink()
    unasked = [hit.text for hit in parts.recall.related(persona, "walrus", looks_first=False)]
    assert len(unasked) == 4 and "walrus log" not in unasked
    assert use("recall", query="narwhal").endswith("narwhal")
    parts.recall.index.db.close()
    (rada.home / "run/search.db").write_text("damaged" * 1000)
    hits = Recall(parts.home, parts.store).search(persona, Query("narwhal", date.max))
    assert [hit.text for hit in hits] == ["narwhal"]


def test_a_scattered_index_is_merged_and_finds_the_same(use, filled, rada, parts):
    index = parts.recall.index
    index.db.execute("INSERT INTO words (words, rank) VALUES ('automerge', 0), ('crisismerge', 99)")
    for number in range(10):
        rada.write(f"workspaces/coach/memory/{number}.md", f"narwhal {number}")
        parts.recall.catch_up(5)
    found = use("recall", query="narwhal")
    assert index.is_scattered() and "narwhal 9" in found
    parts.recall.indexer.merge()
    assert not index.is_scattered() and use("recall", query="narwhal") == found


def test_any_query_is_only_words(use, filled):
    @given(
        st.lists(st.sampled_from([*'"*^:()-+{}', "NEAR", " OR ", "walrus "]) | st.text()).map(
            "".join
        )
    )
    def check(query):
        assert "PRIVATE" not in use("recall", query=query)
        assert not any(c.isascii() and not c.isalnum() for term in terms(query) for c in term)

    check()


@pytest.mark.hub
def test_with_embeddings_other_words_find_a_fact_and_a_skill(use, rada, parts, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(HUB_CACHE))
    rada.write("state/profile.md", "- Penicillin gives me a rash\n- Jezdím do práce na kole")
    rada.write("state/pages/finance.md", "- Allergic to antibiotics, PRIVATE")
    rada.write(
        "skills/tax/SKILL.md", "---\ndescription: Helps to file the yearly tax return.\n---\nSteps."
    )
    assert use("recall", query="antibiotic allergy").startswith("Nothing")
    rada.configure(memory={"embeddings": True})
    embeddings.obtain()
    await_vectors(parts)
    found = use("recall", query="antibiotic allergy")
    assert found.startswith("(profile, Board) - Penicillin") and "PRIVATE" not in found
    assert "bot.models.embedded.embedder" not in sys.modules
    assert use("recall", query="commuting by bicycle").startswith("(profile, Board) - Jezdím")
    persona = parts.personas.get("coach")
    about = (SkillLimits(), parts.recall, persona, parts.prompts.of(persona))
    for text, count in (("Musím podat daňové přiznání", 1), ("My knee hurts", 0)):
        assert len(matching_skills(*about, text, lambda _: False)) == count


def test_a_hasty_look_finds_new_logs_and_edited_memory_but_leaves_what_is_long(
    filled, rada, parts, monkeypatch
):
    monkeypatch.setattr(index_sync, "_ON_THE_LOOP", (60, 30_000, 500))

    def found():
        hits = parts.recall.related(parts.personas.get("coach"), "narwhal", looks_first=True)
        return {hit.text for hit in hits}

    old = "2025-01-01T08-00-00"
    rada.write(f"state/conversations/2025-01/{old}.md", log(old, "coach", "narwhal old"))
    parts.recall.catch_up(patience=60)
    assert found() == {"narwhal old"}
    new = "2026-02-03T08-00-00"
    rada.write(f"state/conversations/2026-02/{new}.md", log(new, "coach", "narwhal new"))
    rada.write("state/stream/2026-02.md", f"## {OTHER} · finance\nnarwhal entry\n")
    assert found() == {"narwhal old", "narwhal new", "narwhal entry"}
    rada.write("workspaces/coach/knowledge/long.md", "narwhal late\n" + "\n# More\nwords" * 9000)
    assert "narwhal late" not in found()
    parts.recall.catch_up(patience=60)
    assert "narwhal late" in found()


def talk(rada, day, *said, persona="coach"):
    name = f"{day}T08-00-00"
    entries = "".join(f"\n## 08:00:00 · me\n\n> {words}\n" for words in said)
    rada.write(f"state/conversations/{day[:7]}/{name}.md", f"# {name} · {persona}\n{entries}")


def test_words_of_other_scripts_are_not_confused(use, rada):
    rada.write("state/profile.md", "- दाल\n- หมา\n- 京都")
    assert all(use("recall", query=word).startswith("Nothing") for word in ("दिल", "แมว", "大阪"))


@pytest.mark.parametrize("arguments", [{"query": "walrus"}, {"since": "2026"}])
def test_the_pages_hold_every_hit_once_and_each_says_if_there_is_more(use, rada, arguments):
    for number in range(240):
        day = date(2026, 1, 1) + timedelta(number)
        talk(rada, str(day), f"walrus n{number}n " + "and so on " * (number % 23))
    pages = [use("recall", **arguments)]
    while pages[-1].endswith(f"(There is more: page={len(pages) + 1}.)"):
        pages.append(use("recall", **arguments, page=len(pages) + 1))
    assert sorted(map(int, re.findall(r"n(\d+)n", "".join(pages)))) == list(range(240))
    assert all(900 < estimate(page) <= PAGE_TOKENS for page in pages[:-1])
    assert use("recall", **arguments, page=len(pages) + 1) == "There is no such page."


def test_a_period_includes_both_its_ends_with_or_without_words(use, rada):
    for day in ("2026-02-28", "2026-03-01", "2026-03-31", "2026-04-01"):
        talk(rada, day, f"The rent on d{day}", "Some more")
    rada.write("state/stream/2026-03.md", "## 2026-03-15T08-00-00 · finance\nRent d2026-03-15\n")
    rada.write("state/profile.md", "- The rent, d0000 with no date")
    march = ["2026-03-01", "2026-03-15", "2026-03-31"]
    for query in ("", "rent"):
        for period in (("2026-03-01", "2026-03-31"), ("2026-03", "2026-03")):
            found = use("recall", query=query, since=period[0], until=period[1])
            assert sorted(re.findall(r" d(\d\S*)", found)) == march
    assert sorted(re.findall(r" d(\d\S*)", use("recall", query="[[2026-03]]"))) == march
    assert "04-01" not in use("recall", until="2026-03-31") and "04-01" in use(
        "recall", since="2026"
    )
    for wrong in ({"since": "March"}, {"until": "2026-02-30"}, {"since": "2027", "until": "2026"}):
        assert "`since`" in use("recall", query="rent", **wrong)


@pytest.mark.parametrize(
    "question", ["What did I say in May?", "rent v květnu 2026", "rent 2026-05"]
)
def test_a_date_in_the_question_counts(use, rada, question):
    for month in range(1, 10):
        talk(rada, f"2026-{month:02}-10", "The rent")
    assert use("recall", query=question).startswith("([[2026-05-10")


def test_an_answer_is_found_by_the_words_of_its_question(use, rada):
    talk(
        rada, "2026-01-01", "Guess my blood type", "It is AB negative", "So", "Well", "Other things"
    )
    found = use("recall", query="blood type")
    assert "type\nIt is AB negative" in found and "Other things" not in found


def test_a_replaced_value_is_marked_wherever_it_stands_with_the_present_one(use, rada):
    old, new = "2026-01-01T08-00-00", "2026-06-01T08-00-00"
    talk(rada, old[:10], "My rent is 800", "I like the rent office")
    rada.write("state/stream/2026-01.md", f"## {old} · coach\nPays a rent of 800.")
    story = f'**Rent** was: 800 EUR. "My rent is 800" (told in [[{old}]], changed in [[{new}]])'
    board = f'- **Rent**: 950 EUR. "now 950" (2026-06-01, [[{new}]])'
    rada.write("state/pages/coach.md", f"## Board\n{board}\n## Story\n- {story}")
    lines = [line for line in use("recall", query="rent").split("\n") if "800" in line]
    mark = "[Replaced. Rent is now: 950 EUR, since 2026-06-01.]"
    assert len(lines) == 3 and all(mark in line for line in lines)
    use.persona = "finance"
    assert "800 [Replaced since.]." in use("recall", query="rent")


def test_instructions_that_are_in_the_prompt_are_no_hits(use, rada):
    rada.write("workspaces/coach/AGENTS.md", "Always ask about sleep.")
    rada.write("workspaces/coach/SOUL.md", "You love sleep.")
    talk(rada, "2026-01-01", "I sleep badly")
    assert use("recall", query="sleep") == "([[2026-01-01T08-00-00]] the person said) I sleep badly"


@given(
    st.dates(date(1990, 1, 1), date(2099, 1, 1)), made_of("May", "29 ", "February", " 2026", "-")
)
def test_any_day_is_read_as_it_is_named(day, noise):
    for written in (f"on {day.day} {day:%B %Y}?", f"{day:%B} {day.day}, {day.year}", str(day)):
        assert dates.named_in(written, date.max) == (day, day, False)
    assert (named := dates.named_in(noise, day)) is None or named.holds(named.first)
