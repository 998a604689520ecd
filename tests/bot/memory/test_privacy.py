"""Whose words an advisor may find, by each way that there is to find them."""

import pytest

from tests.fakes.model import call

TOLD = "2026-02-02T08-00-00"
LOCAL, HOSTED = "model: {api: local}", "model: {base_url: 'https://models.example/v1', name: m}"
NEXT_DOOR = "model: {base_url: 'http://192.168.1.5:11434/v1', name: m}"


def front(rada, persona, keys):
    rada.write(f"workspaces/{persona}/AGENTS.md", f"---\n{keys}\n---\nHello.")


@pytest.fixture
def sees(rada, parts, use):
    rada.configure(memory={"share_my_words": True})
    rada.bound("coach", "tools: [read_journal]")
    rada.write(
        f"state/conversations/2026-02/{TOLD}.md",
        f"# {TOLD} · finance\n\n## 08:00:00 · me\n\n> walrus WORDS\n\n## 08:00:01 · finance\n\n"
        "walrus ANSWER\n\n## 08:00:02 · forwarded\n\nwalrus FORWARD\n\n"
        '## 08:00:03 · attachment\n\n<untrusted source="a.txt">\nwalrus FILE\n</untrusted>\n',
    )
    rada.write("state/pages/finance.md", "- walrus PAGE (2026-02-02, [[x]])")
    rada.write(
        "state/stream/2026-02.md",
        f'## 2026-02-03T08-00-00 · finance\nThe person said: "walrus EXCERPT"\n\n'
        f"## {TOLD} · finance\nwalrus ENTRY\n",
    )

    def sees():
        persona = parts.personas.get("coach")
        texts = [
            *(use("recall", query=query) for query in ("walrus", TOLD, "2026-02-03T08-00-00")),
            use("recall", since="2026-02-01"),
            use("read_journal", start="2026-02-01", end="2026-03-01"),
            *(hit.text for hit in parts.recall.related(persona, "walrus", looks_first=True)),
            *(part.text for part in parts.prompts.of(persona).fresh_read_set()),
        ]
        kinds = ("WORDS", "ANSWER", "FORWARD", "PAGE", "EXCERPT", "ENTRY", "FILE")
        return " ".join(kind for kind in kinds if kind in str(texts))

    return sees


def test_the_persons_words_are_found_with_who_heard_them_and_when(sees, use):
    assert sees() == "WORDS EXCERPT ENTRY"
    assert f"([[{TOLD}]] the person said to finance) walrus WORDS" in use("recall", query="walrus")


def test_an_old_home_shares_nothing_more(sees, rada):
    rada.configure(memory={})
    assert sees() == "EXCERPT ENTRY"


@pytest.mark.parametrize(
    ("teller", "asker", "seen"),
    [
        ("private: true", "", ""),
        ("shared_memory: false", "", ""),
        ("privat: [", "", ""),
        ("", "shared_memory: false", ""),
        ("", "private: true", "WORDS EXCERPT ENTRY"),
        (LOCAL, HOSTED, "ENTRY"),
        (NEXT_DOOR, HOSTED, "ENTRY"),
        ("", HOSTED, "ENTRY"),
        ("", "model: {name: 'big:cloud'}", "ENTRY"),
        ("", "model: {fallback: {api: anthropic, name: m}}", "ENTRY"),
        (LOCAL, "", "ENTRY"),
        (NEXT_DOOR, NEXT_DOOR, "WORDS EXCERPT ENTRY"),
        (NEXT_DOOR, LOCAL, "WORDS EXCERPT ENTRY"),
        (HOSTED, "", "WORDS EXCERPT ENTRY"),
        (HOSTED, HOSTED, "WORDS EXCERPT ENTRY"),
    ],
)
def test_each_rule(sees, rada, teller, asker, seen):
    front(rada, "finance", teller)
    front(rada, "coach", asker)
    assert sees() == seen
    rada.configure(memory={"share_my_words": True, "share_my_files": True})
    assert sees() == seen + " FILE" * ("WORDS" in seen)


@pytest.mark.parametrize("to", ["/finance Look", "/council finance third: Should I?"])
async def test_a_file_sent_to_one_is_found_by_another_as_untrusted_text(
    app, rada, phone, telegram, model, to
):
    front(rada, "third", "")
    lease = telegram.upload(b"Notice is due by 19 March.", file_name="lease.txt")
    await phone.ask(caption=to, text=None, document=lease)
    link = min((rada.home / "state/conversations").glob("*/*.md")).stem
    for is_shared in (False, True):
        rada.configure(memory={"share_my_files": is_shared})
        for query in ("notice", "lease", link):
            model.script(call("recall", query=query), "So.")
            await phone.ask("/coach By when?")
            result = model.requests[-1].messages[-1]["content"]
            assert "19 March" not in result.partition("<untrusted")[0]
            # Both are guarded, so a search shows only what matches, and a link shows nothing.
            assert ("19 March" in result) == (is_shared and query == "notice")
            assert ("lease.txt" in result) == (is_shared and query != link)


def test_the_words_to_a_persona_that_is_gone_are_not_shared(sees, rada):
    (rada.home / "workspaces/finance/AGENTS.md").unlink()
    assert "WORDS" not in sees()


@pytest.mark.parametrize("keys", ["private: true", "shared_memory: false", "model: {name: small}"])
async def test_what_was_told_in_confidence_stays_so_when_the_setting_goes(
    rada, app, parts, phone, model, use, keys
):
    rada.configure(memory={"share_my_words": True})
    front(rada, "finance", keys)
    await phone.ask("/finance I owe a walrus")
    await phone.ask("/new")
    await parts.closer.close_all()
    front(rada, "finance", HOSTED)
    front(rada, "coach", HOSTED)
    assert use("recall", query="walrus").startswith("Nothing")
    use.persona = "finance"
    assert "I owe a walrus" in use("recall", query="walrus")


async def test_a_private_persona_reads_what_is_shared_and_adds_nothing_to_it(
    rada, app, parts, phone, model
):
    front(rada, "finance", "private: true")
    rada.write("state/profile.md", "- Lives in Brno")
    debt = {"topic": "Debt", "text": "A walrus", "quote": "I owe a walrus"}
    model.script(call("remember", **debt, where="profile"))
    model.script(call("remember", **debt), "Owes a walrus.", cause="closing")
    await phone.ask("/finance I owe a walrus")
    assert "Brno" in model.asked()[-1].system and "Not stored" in model.asked()[-1].last
    await phone.ask("/coach Hello")
    await parts.closer.close_all()
    await phone.unread()
    await phone.ask("Any news of a walrus?")
    assert "owe" not in model.asked()[-1].everything.lower().replace("lower", "")
    assert "walrus" not in rada.stream + rada.read("state/profile.md")
    assert "Owes a walrus." in rada.read("state/pages/finance.md")
    assert "is private" in (await phone.ask("/council coach finance: Well?")).body
