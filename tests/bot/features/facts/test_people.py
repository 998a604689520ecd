"""Facts about people and things, and gathering all that is known of one."""

from datetime import date

import pytest

from bot.core.records.record import Origin
from bot.core.records.rows import Row
from bot.core.shelf.card import Card
from state import logs

ACCOUNTANT = "Jana Holub (accountant)"
SISTER = "Jana (sister)"


@pytest.fixture
def tell(use, rada):
    rada.write(
        logs.in_home(use.conversation.id), logs.title(use.conversation.id, logs.Head("coach"))
    )

    def tell(about, topic, text, **more):
        use.said.append(text)
        return use("remember", topic=topic, text=text, quote=text, about=about, **more)

    return tell


def section(text, title):
    return (
        text.partition(f"About {title}:")[2].partition("\n\nAbout ")[0].partition("Also found")[0]
    )


def test_two_people_of_one_name_stay_two(tell, use, rada):
    tell(ACCOUNTANT, "Phone", "600 111 222")
    tell(SISTER, "Phone", "700 333 444")
    tell("my accountant Jana Holub", "Phone", "600 555 666")
    assert f"could mean {SISTER} or {ACCOUNTANT}" in tell("Jana", "Phone", "800 000 000")
    found = use("recall", query="Jana")
    assert "600 555 666" in section(found, ACCOUNTANT) and "111" not in section(found, ACCOUNTANT)
    assert "700 333 444" in section(found, SISTER) and "600" not in section(found, SISTER)
    assert use("forget", topic="Phone").startswith("There is no topic")
    assert use("forget", topic=f"{SISTER} · Phone").startswith("Forgotten")
    assert "700" not in rada.read("state/profile.md")


def test_anothers_fact_leaves_the_persons_own_of_that_topic(tell, rada):
    tell("", "Birthday", "on 3 May")
    assert "that it replaces: Birthday" in tell(SISTER, "Birthday", "on 9 June")
    assert "**Birthday**: on 3 May" in rada.read("state/pages/coach.md")


def test_a_colleague_gathers_facts_documents_promises_and_conversations(tell, use, parts, rada):
    rada.configure(memory={"share_my_files": True})
    tell(ACCOUNTANT, "Fee", "400 a month")
    tell(SISTER, "Town", "lives in Brno")
    told = Origin("coach", False, "2027-02-01T09-00-00")
    secret = Origin("coach", True, "2027-02-02T09-00-00")
    promises = parts.registry.books["promises"]
    for number, (text, origin) in enumerate(
        [
            ("Send the accountant my receipts", told),
            ("Visit my sister Jana", told),
            ("Ring Jana", told),
            ("Replace Holub", secret),
        ]
    ):
        promises.put(Row(id=f"00000{number}", text=text, day=date(2027, 3, 12), origin=origin))
    with parts.store.db.transaction():
        card = Card(origin=told, title="Tax return", name="t.txt", sent=date(2027, 2, 1))
        parts.shelf.keep(card, b"x", "Prepared by Jana Holub", is_whole=True)
        parts.store.stream.add(told.conversation, "coach", "Met Holub about the audit.")
    use.persona = "finance"
    found = use("recall", query="What do I know about my accountant?")
    own = section(found, ACCOUNTANT)
    assert all(words in own for words in ("400 a month", "Tax return", "my receipts", "the audit"))
    assert "Ring Jana" in section(found, f"{ACCOUNTANT} or {SISTER}, which is not clear")
    assert "Visit" not in found and "Replace" not in found and "Brno" not in own


def test_what_a_private_advisor_is_told_of_somebody_stays_with_it(tell, use, rada):
    rada.write("workspaces/coach/AGENTS.md", "---\nprivate: true\n---\nYou are the coach.")
    tell(SISTER, "Quarrel", "over the house")
    assert "over the house" in section(use("recall", query="sister"), SISTER)
    use.persona = "finance"
    assert use("recall", query="sister").startswith("Nothing found")


@pytest.mark.parametrize(("where", "is_shared"), [("details", False), ("shared", True)])
def test_a_sensitive_advisor_may_keep_somebodys_confidence(tell, use, rada, where, is_shared):
    rada.write("workspaces/coach/AGENTS.md", "---\nsensitive: true\n---\nYou are the coach.")
    tell(SISTER, "Health", "takes antidepressants", where=where)
    assert "antidepressants" in use("recall", query="sister")
    use.persona = "finance"
    assert ("antidepressants" in use("recall", query="sister")) == is_shared
