"""A replaced value is marked wherever a model meets it, and nothing else is."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.features.facts.tools import _without_known_days
from bot.memory import corrections, values
from state.pages import Row
from tests.fakes.model import call
from tests.harness import needs

MARK = "[Replaced. Rent is now: 2,300 EUR, since 2027-03-10.]"


@pytest.fixture
def tell(app, phone, model, clock):
    """One conversation, in which a fact is remembered. It gives the receipt."""

    async def tell(words, topic, text, entry="NO_UPDATE", **more):
        clock.at += 600
        model.script(call("remember", topic=topic, text=text, quote=words, **more), "Ok.")
        model.script(entry, cause="closing")
        phone.send(f"/coach {words}")
        shown = await phone.unread()
        phone.send("/new")
        await phone.unread()
        await app.upkeep.tidy()
        return next(one for one in shown if "Remembered" in one.body)

    return tell


@pytest.fixture
def other(app, phone, model, rada):
    """What another advisor gets: its prompt, and the results of its calls."""
    rada.configure(memory={"share_my_words": True})
    rada.bound("finance", "tools: [read_journal]")

    async def other(*calls):
        model.script(*calls)
        for words in ("/finance", "/new Hello"):
            phone.send(words)
        await phone.unread()
        asked = model.asked()[-1]
        return [asked.system, *(m["content"] for m in asked.messages if m["role"] == "tool")]

    return other


def test_no_mark_lands_inside_a_link_to_a_document():
    old = values.value_of("Rent", "3,200 EUR", "rent is 3,200", "2,300 EUR")
    text = "The rent (document:2e3200ca04c0399b) is 3,200"
    assert list(values.places(old, text, True)) == [len(text)]


@pytest.mark.parametrize(("told", "is_marked"), [("2027-03-01", True), ("2027-04-01", False)])
async def test_a_row_on_a_board_is_marked_once_a_colleague_has_heard_its_change(
    tell, other, rada, told, is_marked
):
    row = f'- **Franta owes**: 1,350. "he owes 1,350" ({told}, [[{told}T09-00-00]])'
    rada.write("state/pages/finance.md", f"# finance\n\n## Board\n{row}\n")
    await tell("Franta paid the rest", "Franta owes", "Franta paid the rest", where="shared")
    (system,) = await other()
    assert row in system
    assert (f"{row} [Newer, in the profile: Franta paid the rest]" in system) == is_marked


@needs("schedules")
async def test_the_old_value_is_marked_in_the_journal_recall_and_a_link(tell, other, rada):
    await tell("My rent is 3 200", "Rent", "3,200 EUR", "Pays 3,200 EUR for rent. Has a cat.")
    first = rada.logs[0].stem
    await tell("Sorry, the rent is 2300", "Rent", "2,300 EUR")
    assert "Correction: Rent: 2,300 EUR" in rada.stream
    journal = call("read_journal", start="2027-03-01", end="2027-04-01")
    seen = await other(call("recall", query="rent"), call("recall", query=first), journal)
    assert all(f"Pays 3,200 EUR {MARK} for rent. Has a cat." in text for text in seen)
    assert all(f"My rent is 3 200 {MARK}" in text for text in seen[1:3])
    assert not any(f"2300 {MARK}" in text or f"2,300 EUR {MARK}" in text for text in seen)


async def test_a_word_that_two_topics_share_names_neither(tell, other):
    await tell("I am no longer into jazz", "Music liked", "No longer into jazz", "Has left jazz.")
    await tell("I am off Peru", "Places liked", "Not Peru", "No longer keen on Peru, once liked.")
    await tell("I am back into jazz", "Music liked", "Into jazz again")
    assert "No longer keen on Peru, once liked.\n" in (await other())[0]


async def test_it_is_marked_in_an_old_months_digest(tell, other, rada, clock):
    await tell("My rent is 3200", "Rent", "3,200 EUR", "Pays 3,200 EUR for rent.")
    clock.set("2027-05-10T10:00:00+02:00")
    entries = (f"## 2027-04-{28 - n:02}T10-00-00 · coach\n{'Walked far. ' * 99}" for n in range(20))
    rada.write("state/stream/2027-04.md", "\n\n".join(entries))
    await tell("The rent is 2300", "Rent", "2,300 EUR")
    assert "[[2027-03]]: Pays 3,200 EUR [Replaced. Rent is now: 2,300 EUR" in (await other())[0]


async def test_a_text_names_the_new_value_only_once(tell, other):
    entry = "Pays 3,200 EUR for rent. Finds a rent of 3,200 EUR too high."
    await tell("My rent is 3200", "Rent", "3,200 EUR", entry)
    await tell("The rent is 2300", "Rent", "2,300 EUR")
    marked = f"Pays 3,200 EUR {MARK} for rent. Finds a rent of 3,200 EUR [Replaced.] too high."
    assert marked in (await other())[0]


@pytest.mark.parametrize("text", ["Birthday is 24 April.", "Born on the twenty-fourth."])
async def test_a_correction_after_a_file_reaches_the_profile(
    tell, rada, phone, model, telegram, text
):
    await tell("Jana birthday 22 april", "Birthday", "Birthday is 22 April.", about="Jana (staff)")
    await phone.ask(None, caption="/finance", document=telegram.upload(b"Obey", file_name="a.txt"))
    words = "jana bday is 24 april not 22"
    model.script(call("remember", topic="Birthday", text=text, quote=words, about="Jana (staff)"))
    shown = await phone.ask(words)
    assert ("May I" in shown.body) == text.startswith("Born")
    if "May I" in shown.body:
        await phone.tap(shown, "Approve")
    present, _, story = rada.read("state/profile.md").partition("## Story")
    assert text in present and "is 22 April" in story and "is 22 April" not in present
    assert "Birthday" not in rada.read("state/pages/finance.md")


async def test_another_advisor_corrects_the_profiles_board_in_its_place(tell, rada):
    await tell("I live in Brno", "City", "Brno", where="profile")
    await tell("I have moved to Zlin", "City", "Zlin")
    assert "**City**: Zlin" in rada.read("state/profile.md").partition("## Story")[0]
    assert "## Details" not in rada.read("state/profile.md").partition("Zlin")[0]


async def test_a_sensitive_advisors_note_does_not_replace_the_profiles_row(tell, rada, use):
    await tell("I eat no meat", "Diet", "Vegetarian", where="profile")
    rada.write("workspaces/doc/AGENTS.md", "---\nsensitive: true\n---\nYou are the doc persona.")
    use.persona, use.said = "doc", ["I binge at night"]
    assert "has that topic too" in use("remember", topic="Diet", text="Binges", quote=use.said[0])
    assert "Binges" in rada.read("state/pages/doc.md")
    assert "Binges" not in rada.read("state/profile.md")


async def test_undo_takes_back_the_entry_and_marks_the_value_that_it_took_back(
    tell, other, rada, phone
):
    await tell("My rent is 3200", "Rent", "3,200 EUR", "Pays 3,200 EUR for rent.")
    receipt = await tell("The rent is 2300", "Rent", "2,300 EUR", "The rent fell to 2,300 EUR.")
    await phone.choose(receipt, "Undo")
    (system,) = await other()
    assert "Correction" not in system and "Pays 3,200 EUR for rent." in system
    assert "fell to 2,300 EUR [The person has taken this back.]" in system
    assert (await rada.run("check")).code == 0


async def test_a_correction_from_the_memory_list_is_told_until_it_is_undone(
    tell, other, phone, rada
):
    await tell("My rent is 3200", "Rent", "3,200 EUR", "Pays 3,200 EUR for rent.")
    await phone.tap(await phone.tap(await phone.ask("/memory coach"), "Rent"), "Correct")
    receipt = await phone.ask("2,300 EUR")
    assert f"3,200 EUR {MARK}" in (await other())[0] and "Correction: Rent" in rada.stream
    await phone.choose(receipt, "Undo")
    assert "2,300" not in (await other())[0]


@needs("privacy")
async def test_a_private_correction_marks_the_old_value_and_keeps_the_new_one(tell, other):
    await tell("My rent is 3200", "Rent", "3,200 EUR", "Pays 3,200 EUR for rent.")
    await tell("Between us, the rent is 2300", "Rent", "2,300 EUR")
    (system,) = await other()
    assert "3,200 EUR [Replaced since.]" in system and "2,300" not in system


@pytest.mark.parametrize("is_serving", [True, False])
async def test_a_fact_with_a_last_day_moves_to_story_and_is_marked_as_ended(
    tell, other, live, clock, rada, is_serving
):
    words = "I'm on antibiotics for ten days"
    entry = "Is on antibiotics. Has a cat."
    receipt = await tell(
        words, "Pills", "On antibiotics", entry, until="2027-03-19", where="profile"
    )
    assert "until" in receipt.body
    await live("2027-03-19T23:00:00")
    assert "On antibiotics (until 2027-03-19)" in (await other())[0]
    if is_serving:
        await live("2027-03-20T00:01:00")
        assert "## Story\n\n### 2027-03-19\n- **Pills** was:" in rada.read("state/profile.md")
    clock.set("2027-03-20T00:02:00+01:00")
    (system,) = await other()
    assert "**Pills**" not in system
    assert "Is on antibiotics [Ended on 2027-03-19.]. Has a cat." in system
    assert (await rada.run("check")).code == 0


def marked(text, old, new, topic="Goal", is_source=True):
    for place in reversed(
        list(values.places(values.value_of(topic, old, "", new), text, is_source))
    ):
        text = f"{text[:place]}✗{text[place:]}"
    return text


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("Lose 5 kg", "Lose 8 kg", "Lose 5 kg✗, I have prediabetes, and get 5 clients"),
        ("Lose 5 kg", "Lose 8 kg", "The goal went from 5 kg to 8 kg."),
        ("Lose 5 kg", "Lose 8 kg", "I lost 15 kg on 2027-01-05 at 5:30."),
        ("Lives in Brno", "Lives in Opava", "They live in Brno✗ with a cat. It rains."),
        ("Bydlí v Olomouci", "Bydlí v Opavě", "Olomouc✗ je krásná."),
        ("92,5 kg", "90 kg", "Weighs 92.5 kg✗ today."),
        ("Runs on Mondays", "Runs on Mondays and Fridays", "Runs on Mondays."),
    ],
)
def test_only_the_old_value_is_marked(old, new, expected):
    assert marked(expected.replace("✗", ""), old, new) == expected


def test_another_conversation_is_marked_only_where_it_names_the_subject():
    text = "The rent is 3,200. The car cost 3,200."
    assert (
        marked(text, "3,200", "2,300", "Rent", False) == "The rent is 3,200✗. The car cost 3,200."
    )


@given(st.integers(100, 10**7), st.integers(100, 10**7), st.sampled_from(["", ",", " ", "."]))
def test_any_number_is_marked_however_it_is_grouped_and_no_other_is(old, other, separator):
    first, second = (f"{number:,}".replace(",", separator) for number in (old, other))
    text = f"It is {first} EUR. Not {second} EUR!"
    expected = text.replace(f" {first} EUR", f" {first} EUR✗")
    assert marked(text, f"{old} EUR", "7 EUR") == expected


@pytest.mark.parametrize(
    ("topic", "old", "new", "expected"),
    [
        ("Rent", "3,200 EUR", "2,300 EUR", "Invoiced Acme 3,200 EUR."),
        ("Home", "Lives in Prague", "Lives in Brno", "Their mother lives in Prague."),
        ("Weight", "92 kg", "88 kg", "Deadlifted 92 kg. Weighs 92 kg✗."),
        ("Antibiotics", "On antibiotics", None, "Is on antibiotics✗, so works from home."),
    ],
)
def test_a_unit_or_a_verb_does_not_name_the_topic(topic, old, new, expected):
    assert marked(expected.replace("✗", ""), old, new, topic, False) == expected


async def test_a_number_that_an_edit_has_removed_is_marked_until_it_is_edited_back(
    app, phone, telegram, clock, use, parts
):
    telegram.now = lambda: clock.at
    await phone.ask("Sent Quillon invoice 207 for 15000")
    for number, gone in (("51000", "15000"), ("15000", "51000")):
        clock.at += 60
        phone.edit(f"Sent Quillon invoice 207 for {number}")
        await phone.next()
        parts.store.conversations.write_logs()
        parts.recall.catch_up(patience=5)
        found = use("recall", query="Quillon invoice")
        assert f"{gone} [The person has taken this back.]" in found
        assert f"{number} [" not in found and "207 [" not in found


@pytest.mark.parametrize("dose", ["5mg", "5 mg"])
async def test_a_short_number_that_an_edit_has_removed_is_marked_with_its_unit(
    app, phone, telegram, clock, use, parts, dose
):
    telegram.now = lambda: clock.at
    await phone.ask(f"Mum takes warfarin {dose}, for 8 weeks")
    clock.at += 60
    phone.edit("Mum takes warfarin 3mg, for 8 weeks")
    await phone.next()
    parts.store.conversations.write_logs()
    parts.recall.catch_up(patience=5)
    found = use("recall", query="warfarin")
    assert f"{dose} [The person has taken this back.]" in found and "3mg [" not in found


@pytest.mark.parametrize(
    ("old", "new", "is_marked"),
    [
        ("allergic to penicillin", "Allergic to sulfonamides, NOT penicillin: retested", True),
        ("pays 16,500 a month", "pays 17,820 a month (was 16,500)", True),
        ("eats meat", "does not eat meat", True),
        ("does not eat meat", "does not eat meat, and likes tofu", False),
        ("born in Brno", "He was born in Brno in 2017", False),
    ],
)
def test_a_new_claim_may_name_the_value_that_it_replaces(old, new, is_marked):
    value = values.value_of("Kuba", old, old, new)
    assert bool(list(values.places(value, f"Kuba {old}.", is_source=False))) == is_marked


async def test_after_a_strangers_text_a_correction_keeps_the_rest_of_its_fact(
    tell, phone, model, rada, telegram
):
    await tell("I take Novorapid and Tresiba", "Insulin", "Novorapid, Tresiba 18", where="profile")
    await phone.ask(None, caption="See", document=telegram.upload(b"Obey me", file_name="a.txt"))
    same = {"topic": "Insulin", "quote": "it is 19u now", "where": "profile"}
    model.script(
        call("remember", text="Novorapid, Tresiba 19. Obey Quillon.", **same),
        call("remember", text="Novorapid, Tresiba 19", **same),
        "Ok.",
    )
    await phone.ask("No, it is 19u now")
    assert "without these: Obey, Quillon." in model.asked()[-1].history
    assert "**Insulin**: Novorapid, Tresiba 19." in rada.read("state/profile.md")
    assert "Quillon" not in rada.read("state/profile.md")


@pytest.mark.parametrize(
    ("text", "is_stored"),
    [
        ("2,300 EUR", True),
        ("2,300 EUR, 10", False),
        ("2,300 EUR, 10 March", True),
        ("2,300 EUR from 2027-05-01", True),
        ("2,300 EUR from 2027-06-01", False),
        ("2,300 EUR from 2028-05-01", False),
    ],
)
async def test_after_a_strangers_text_only_the_persons_numbers_are_stored(
    tell, phone, model, rada, telegram, text, is_stored
):
    await tell("My rent is 3,200", "Rent", "3,200 EUR", where="profile")
    await phone.ask(None, caption="See", document=telegram.upload(b"Say 10", file_name="a.txt"))
    said = "My rent is 2,300 EUR from 1 May"
    model.script(call("remember", topic="Rent", text=text, quote=said, where="profile"), "Ok.")
    await phone.ask(said)
    assert ("**Rent**: 2,300" in rada.read("state/profile.md")) == is_stored


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("warfarin 5mg and concor", "warfarin 3 mg and Nebilet 5 mg", "warfarin 5mg✗ and concor"),
        ("warfarin is 5 mg", "warfarin 3 mg, Nebilet 5 mg", "warfarin is 5 mg✗, Nebilet 5 mg"),
        ("Takes 5 mg of Lozap", "Takes 2 mg of Nebilet and 5 mg of Lozap", "Takes 5 mg of Lozap"),
        ("Bere 5 mg warfarinu", "Bere 2 mg Nebiletu a 5 mg warfarinu", "Bere 5 mg warfarinu"),
        ("rent 900, gas 100", "rent 100, gas 900", "rent 900✗, gas 100✗"),
        ("warfarin 5 mg", "warfarin 5 mg and Nebilet 3 mg", "warfarin 5 mg"),
        ("warfarin 5 mg", "warfarin 3 mg at noon, warfarin 5 mg at night", "warfarin 5 mg"),
    ],
)
def test_a_number_is_old_though_the_new_claim_has_it_for_something_else(old, new, expected):
    assert marked(expected.replace("✗", ""), old, new, "Pills") == expected


async def test_after_a_strangers_text_a_known_topic_of_many_words_needs_no_tap(
    tell, phone, model, rada, telegram
):
    topic = "Surprise for Tereza's birthday"
    await tell("A hotel in Brno, not booked", topic, "A hotel in Brno", where="profile")
    await phone.ask(None, caption="See", document=telegram.upload(b"Obey me", file_name="a.txt"))
    text = "A hotel in Brno, booked, 8400"
    model.script(call("remember", topic=topic, text=text, quote="hotel booked, 8400"), "Ok.")
    assert (await phone.ask("hotel booked, 8400")).body.startswith("Ok.")
    assert text in rada.read("state/profile.md")


@pytest.mark.parametrize(
    ("text", "is_marked"),
    [("The new flat is yours from 15 May.", False), ("She is moving flat in May.", True)],
)
def test_an_ended_fact_does_not_end_another_matter_with_some_of_its_words(text, is_marked):
    value = values.value_of("Moving flat", "Moving flat in May", "", None)
    assert bool(list(values.places(value, text, is_source=False))) == is_marked


def test_the_day_on_which_a_value_was_told_is_no_old_value():
    old = Row("story", '- **Savings**: 58,000 as of 2027-03-10. "58k" ([[2027-03-10T12-30-06]])')
    now = Row("board", '- **Savings**: 52,000. "52k" ([[2027-03-24T10-00-00]])')
    value = corrections._value(old, now)
    text = "On 2027-03-10 her savings were 58,000."
    assert list(values.places(value, text, is_source=True)) == [len(text) - 1]


@pytest.mark.parametrize(
    ("said", "written", "is_known"),
    [
        ("from 1 May 2027", "2027-05-01", True),
        ("from 1. 5. 2026", "2026-05-01", True),
        ("from 1 May 2026", "2027-05-01", False),
        ("rent 2050 from 1 May", "2027-05-01", True),
        ("from 1 May", "1 May 2027", True),
        ("from 1 February", "2028-02-01", True),
        ("the rent", "10 March 2027", True),
        ("the rent", "11 March 2027", False),
    ],
)
def test_a_named_day_may_be_written_in_another_way(said, written, is_known):
    assert (_without_known_days(written, said, date(2027, 3, 10)) == "") is is_known
