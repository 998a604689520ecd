import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.features.skills.matching import SkillLimits, matching_skills
from bot.memory.recall import Recall
from state.stems import terms
from tests.harness import HUB_CACHE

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
    assert [hit.text for hit in Recall(parts.home, parts.store).search(persona, "narwhal")] == [
        "narwhal"
    ]


def test_any_query_is_only_words(use, filled):
    @given(
        st.lists(st.sampled_from([*'"*^:()-+{}', "NEAR", " OR ", "walrus "]) | st.text()).map(
            "".join
        )
    )
    def check(query):
        assert "PRIVATE" not in use("recall", query=query)
        assert all(term.isalnum() for term in terms(query))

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
    found = use("recall", query="antibiotic allergy")
    assert found.startswith("(profile, Board) - Penicillin") and "PRIVATE" not in found
    assert use("recall", query="commuting by bicycle").startswith("(profile, Board) - Jezdím")
    persona = parts.personas.get("coach")
    about = (SkillLimits(), parts.recall, persona, parts.prompts.of(persona))
    for text, count in (("Musím podat daňové přiznání", 1), ("My knee hurts", 0)):
        assert len(matching_skills(*about, text, lambda _: False)) == count


def test_a_hasty_look_finds_new_logs_and_edited_memory_but_opens_no_old_log(filled, rada, parts):
    def found():
        hits = parts.recall.related(parts.personas.get("coach"), "narwhal", looks_first=True)
        return {hit.text for hit in hits}

    old = "2025-01-01T08-00-00"
    rada.write(f"state/conversations/2025-01/{old}.md", log(old, "coach", "narwhal old"))
    assert found() == {"narwhal old"}
    new = "2026-02-03T08-00-00"
    rada.write(f"state/conversations/2026-02/{new}.md", log(new, "coach", "narwhal new"))
    rada.write("state/stream/2026-02.md", f"## {OTHER} · finance\nnarwhal entry\n")
    assert found() == {"narwhal old", "narwhal new", "narwhal entry"}
    other = "2025-01-02T08-00-00"
    rada.write(f"state/conversations/2025-01/{other}.md", log(other, "coach", "narwhal late"))
    assert "narwhal late" not in found()
    parts.recall.catch_up(patience=60)
    assert "narwhal late" in found()
