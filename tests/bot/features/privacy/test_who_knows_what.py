"""Private conversations, sensitive advisors, and advisors that can publish."""

import pytest

from bot.core.persona_rename import rename
from tests.fakes.model import call, say
from tests.harness import needs

DRINK = "I drink a bottle of slivovitz most nights"
LAB = "Laboratory report. Ferritin is 412. The list of tests is attached. Borrelia is positive."


@pytest.fixture(autouse=True)
def council(rada):
    rada.configure(memory={"share_my_words": True, "share_my_files": True})
    for name in ("health", "social", "business"):
        rada.write(f"workspaces/{name}/AGENTS.md", f"You are the {name} persona.")
    rada.bound("social", "tools: [publish, track, read_journal, change_reminder]")
    for name in ("coach", "health"):
        rada.bound(name, "tools: [promise, track, read_journal]")


@pytest.fixture
def talk(app, phone, model, clock):
    async def talk(text, *replies, **more):
        clock.at += 60
        model.script(*replies)
        phone.send(text, **more)
        return await phone.unread()

    return talk


@pytest.fixture
def close(app, phone, model):
    async def close(entry="NO_UPDATE"):
        model.scripts["closing"][:] = [entry]
        phone.send("/new")
        await phone.unread()
        await app.upkeep.tidy()

    return close


@pytest.fixture
def told(talk, model, parts):
    """All that a persona's model gets for a message, and by every tool that looks things up."""

    async def told(persona, text, *queries):
        first = len(model.requests)
        looks = [call("recall", query=one) for one in queries]
        looks += [call("recall", since="2027-03-01")] * bool(queries)
        looks += [call("read_journal", start="2027-03-01", end="2027-04-01")] * bool(queries)
        await talk(f"/{persona} {text}", *looks, "Well.")
        chats = [one for one in model.requests[first:] if one.cause == "chat"]
        results = [str(m["content"]) for m in chats[-1].messages if m["role"] != "assistant"]
        return "\n".join(results)

    return told


def calls(*each):
    return say(calls=tuple(one.calls[0] for one in each))


@needs("facts", "promises", "tracks", "reminders")
@pytest.mark.parametrize("way", ["command", "words", "tool", "button"])
async def test_a_conversation_becomes_private_back_to_its_first_message(
    talk, close, told, phone, rada, way
):
    noted = calls(
        call("remember", topic="Habit", text="Slivovitz nightly", quote=DRINK, where="profile"),
        call("promise", text="Skip the slivovitz", quote=DRINK, due="3d"),
        call("track", series="slivovitz", value=1, quote=DRINK),
        call("remind", text="Pour the slivovitz away", when="3d"),
    )
    answer = (await talk(DRINK, noted, "Slivovitz is strong."))[-1]
    if way == "command":
        shown = await talk("/private")
    elif way == "words":
        shown = await talk("But that is just between us", "Of course.")
    elif way == "tool":
        shown = await talk("Nobody else need know", call("keep_private"), "Of course.")
    await close("Drinks slivovitz.")
    if way == "button":
        shown = [await phone.choose(await phone.ask("/history"), "1", "Make private")]
    assert "stays with Coach" in shown[0].body
    assert "slivovitz" not in (rada.stream + rada.read("state/profile.md")).lower()
    first = rada.logs[0].stem
    assert "slivovitz" not in (await told("business", "Tell me", "a bottle", first)).lower()
    assert "slivovitz" not in (await told("health", "What of nights?", "most nights")).lower()
    await talk("/health And this?", "Hm.", reply_to=answer)
    own = await told("coach", "Remind me", "bottle")
    assert all(words in own for words in ("Slivovitz nightly", "Skip the slivovitz", DRINK))


@needs("facts")
async def test_what_follows_in_it_is_private_too_and_the_next_conversation_is_not(
    talk, close, told, rada, model
):
    assert "next conversation" in (await talk("/private"))[0].body
    fact = call("remember", topic="Habit", text="Slivovitz", quote=DRINK, where="profile")
    answer = (await talk(f"/business {DRINK}", fact, "Slivovitz is strong."))[-1]
    await talk("/coach What is this?", "Hm.", reply_to=answer)
    assert "slivovitz" not in model.asked()[-1].everything.lower()
    assert "Slivovitz" in rada.read("state/pages/business.md")
    await close()
    await talk("/business I sold three chairs", "Good. Mind the slivovitz.")
    await close("Sold three chairs. I warned of the slivovitz.")
    assert "Sold three chairs." in rada.stream and "slivovitz" not in rada.stream


@needs("reminders")
@pytest.mark.parametrize(
    ("sentence", "is_kept"),
    [
        ("The chapel job brings 6,500 CZK.", False),
        ("The chapel job is on 14 May.", False),
        ("Chapel job: 2027-05-14.", False),
        ("Chapel je 14. května.", False),
        ("Chapel je 14. 5. 2027.", False),
        ("The chapel job is on 14 May. It brings 6\u00a0500 CZK.", False),
        ("The invoice is due on May 21st.", False),
        ("The strings cost 1,200 CZK.", True),
        ("The dentist is on 14 May.", True),
        ("The chapel job was offered on 10 March.", True),
    ],
)
async def test_an_entry_retells_no_sum_and_no_day_of_a_private_conversation(
    talk, close, rada, sentence, is_kept
):
    reminder = call("remind", text="Invoice", when="2027-05-21T09:00")
    await talk("/private chapel is 14.5. now, for 6500. Strings were 1200", reminder, "Good.")
    await close()
    await talk("I bought strings for the chapel job, 1200", "Good.")
    await close(f"Bought strings. {sentence}")
    assert rada.stream.strip().endswith(f"Bought strings. {sentence * is_kept}".strip())


@pytest.mark.parametrize(
    ("text", "is_private"),
    [
        ("Between us, I am broke", True),
        ("Jen mezi námi: mám dluhy", True),
        ("Niech to zostanie między nami", True),
        ("Please don't tell the others", True),
        ("The distance between us and the shop is short", False),
        ("I want a private tutor", False),
        ("The bill was 90 and we split it between us", False),
        ("Je to mezi námi s šéfem lepší", False),
        ("I told Tom: don't tell anyone", False),
    ],
)
async def test_the_usual_phrases_are_heard_by_code(talk, rada, text, is_private):
    await talk(text)
    assert ("Kept from the other advisors" in rada.logs[0].read_text()) == is_private


@pytest.fixture
async def sensitive(talk, close, telegram):
    noted = calls(
        call("remember", topic="Habit", text="Slivovitz nightly", quote=DRINK, where="profile"),
        call("track", series="glasses", value=7.25, quote=DRINK),
        call("remind", text="See the hepatologist", when="3d"),
    )
    await talk(f"/health {DRINK}", noted, "Cut down.")
    await talk(None, "I see.", document=telegram.upload(LAB.encode(), file_name="lab.txt"))


@needs("facts", "tracks", "reminders")
async def test_what_a_sensitive_advisor_was_told_comes_only_when_asked_for_and_on_a_real_match(
    sensitive, told, close, rada
):
    unasked = await told("coach", "Is a bottle of slivovitz most nights bad? And Borrelia?")
    assert unasked.count("I drink a bottle") == 1  # That is the profile's row.
    assert "Ferritin" not in unasked
    assert "Ferritin" not in await told("business", "Hi", "shopping list", rada.logs[0].stem)
    await close()
    found = await told("business", "Hi", "my ferritin level")
    assert "Ferritin is 412." in found and "Borrelia is positive" not in found


@needs("facts", "tracks", "reminders")
async def test_an_advisor_that_can_publish_finds_nothing_of_it_until_a_tap(
    sensitive, told, close, talk, phone, model, rada
):
    await close("Drinks slivovitz, and ferritin is high.")
    assert "ferritin is high" in await told("coach", "Hello")
    await close()
    await talk("/social Any numbers?", call("query_table", path="track:glasses"), "None.")
    seen = await told("social", "Write a post", "nights drink", "laboratory", rada.logs[0].stem)
    for word in ("slivovitz", "ferritin", "hepatologist", "7.25"):
        assert word not in seen.lower()
    offer = next(one for one in phone.messages if "Laboratory report" in one.text)
    phone.press(offer, "Hand it over")
    await phone.unread()
    await phone.unread()
    assert "Ferritin is 412" in model.asked()[-1].last
    assert "slivovitz" not in model.asked()[-1].everything.lower()


@needs("facts", "documents")
async def test_a_document_is_handed_over_once_with_its_text_and_as_a_strangers(
    talk, close, phone, model, parts, telegram
):
    note = telegram.upload(b"Klice mam ja, 777 310 455.", file_name="note.txt")
    title = call("describe_document", path="document:note.txt", title="Marie has the keys")
    await talk("/health See this", "Yes?")
    await talk(None, title, "Kept.", document=note)
    await close()
    look = call("recall", query="Marie keys")
    offer = (await talk("/social Who has them?", look, "I cannot tell."))[0]
    assert "777 310 455" in offer.body
    model.script(look, "Marie does.")
    phone.press(offer, "Hand it over")
    shown = [*await phone.unread(), *await phone.unread()]
    assert "777 310 455" in model.asked()[-1].history
    assert not any("Hand it over" in one.buttons for one in shown)
    assert parts.store.conversations.unclosed()[-1].has_read_untrusted


@needs("facts", "tracks", "reminders", "publish")
@pytest.mark.parametrize(
    ("text", "shared"),
    [
        ("Cheers, with slivovitz!", "“slivovitz”"),
        ("We have 412 followers", "“412”"),
        ("Now at 7,25 an hour", "“7,25”"),
        ("Our rival Kvorrax is late", "“kvorrax”"),
        ("A list of 10 tips for most nights in 2027", ""),
        ("Regards, Zdislava of Pekarna Vrbno", ""),
    ],
)
async def test_a_posts_card_says_what_it_shares_with_something_private_or_sensitive(
    sensitive, talk, rada, text, shared
):
    rada.configure(telegram={"channels": {"notes": "@field_notes"}})
    rada.write("state/profile.md", "- **Name and work**: Zdislava Holub, of Pekarna Vrbno\n")
    await talk("/business Between us, I, Zdislava of Pekarna Vrbno, owe Kvorrax money")
    card = (await talk("/social Post it", call("publish", text=text)))[-1]
    assert "✅ Approve" in card.buttons
    assert (f"It shares {shared}" in card.body) == bool(shared)


@needs("facts", "publish")
async def test_a_sensitive_name_counts_also_in_the_row_on_work(council, talk, close, rada):
    rada.configure(telegram={"channels": {"notes": "@field_notes"}})
    said = "I am off work, in rehab at Bohnice"
    fact = call("remember", topic="Work", text="In rehab at Bohnice", quote=said, where="profile")
    await talk(f"/health {said}", fact, "Noted.")
    await close()
    card = (await talk("/social Post it", call("publish", text="Greetings from Bohnice")))[-1]
    assert "It shares “bohnice”" in card.body


def test_the_three_starters_are_sensitive_in_an_old_home_and_after_a_rename(parts, rada):
    rada.write("workspaces/doctor/AGENTS.md", "---\ntitle: Health advisor\n---\nHello.")
    rada.write("workspaces/finance/AGENTS.md", "---\nsensitive: false\n---\nHello.")
    rename(parts.home, parts.store, parts.registry, "health", "body")
    names = parts.home.persona_names()
    assert {one for one in names if parts.home.role(one).is_sensitive} == {"body", "doctor"}


@needs("facts", "reminders")
async def test_memory_shows_exactly_what_an_advisor_would_be_told(talk, close, phone, model, rada):
    await talk("Remind me", call("remind", text="Water the figs", when="3d"), "Set.")
    await close("Grows figs.")
    await phone.tap(await phone.ask("/memory"), "What it is told")
    await phone.unread()
    shown = next(one for one in phone.messages if one.document).document[1].decode()
    logs = rada.logs
    await talk("Hello")
    assert shown.startswith(model.asked()[-1].system) and "Grows figs." in shown
    assert "Water the figs" in shown and len(rada.logs) == len(logs) + 1


async def test_a_misheard_conversation_is_shared_again_with_one_tap(talk, close, phone, rada):
    notice = (await talk("Between us and them lies a river"))[0]
    await phone.choose(notice, "It is no secret")
    await close("Lives by a river.")
    assert "river" in rada.stream and "Kept from" not in rada.logs[0].read_text()


@needs("council")
@pytest.mark.parametrize("when", ["before", "within", "after"])
async def test_a_council_can_be_private(talk, told, rada, when):
    words = "between us, " * (when == "within")
    steps = [f"/council coach, business: {words}should I leave for Kvorrax?"]
    for text in ["/private"] * (when == "before") + steps + ["/private"] * (when == "after"):
        await talk(text)
    assert "Kvorrax" not in rada.stream + await told("health", "Hello", "leave", rada.logs[0].stem)


@needs("facts")
async def test_a_private_topic_is_not_told_by_its_correction_or_by_undo(talk, close, told, phone):
    fact = {"topic": "Affair with Jana", "where": "profile"}
    await talk(
        "I am seeing her", call("remember", text="Ongoing", quote="seeing her", **fact), "Hm."
    )
    forgotten = await talk("Forget it", call("forget", topic=fact["topic"]), "Done.")
    await talk("/private")
    await phone.choose(next(one for one in forgotten if one.buttons), "Undo")
    await close()
    assert "Jana" not in await told("business", "Hello", "affair")
    ending = call("remember", topic=fact["topic"], text="Ended", quote="I ended it")
    await talk(
        "/coach Between us, it goes on",
        call("remember", topic=fact["topic"], text="On", quote="goes on"),
        "Hm.",
    )
    await close()
    await talk("I ended it", ending, "Good.")
    await close()
    assert "Jana" not in await told("business", "Hello")


@needs("facts")
async def test_a_correction_that_is_made_private_leaves_the_others_their_old_row(talk, close, rada):
    job = {"topic": "Job", "where": "profile"}
    await talk("I work at Acme", call("remember", text="At Acme", quote="at Acme", **job), "Ok.")
    await close()
    before = rada.read("state/profile.md").split("\n")[1]
    await talk("I was fired", call("remember", text="Fired", quote="I was fired", **job), "Sorry.")
    await talk("/private")
    assert before in rada.read("state/profile.md") and "Acme" in before
    assert "changed in" not in rada.read("state/profile.md") and "Fired" not in rada.stream


def test_a_row_whose_conversation_was_erased_stays_hidden_from_a_publisher(parts, rada):
    rada.write(
        "state/profile.md", "- **Sugar**: Has diabetes (2027-03-01, an erased conversation)\n"
    )
    told = {
        name: parts.opener.preview("c", parts.personas.get(name)) for name in ("coach", "social")
    }
    assert "diabetes" in told["coach"] and "diabetes" not in told["social"]


@pytest.mark.parametrize("start", ["", "/private "])
async def test_a_confidence_is_attached_only_to_another_private_conversation(
    talk, close, model, parts, start
):
    await talk("/private I am seeing Zbigniew Quillon")
    await close("NO_UPDATE")
    parts.recall.catch_up(5)
    await talk(f"{start}Hello")
    await talk("Is Quillon a good name for a cat?")
    assert ("Zbigniew" in model.asked()[-1].last) == bool(start)


CONFIDENCE = "/health between us, my brother Ondra has a gambling debt, and I see him on Friday"


@pytest.fixture
async def confided(talk, close, clock):
    await talk("/business My brother Ondra lives in Brno", "Good.")
    await close("Their brother Ondra lives in Brno.")
    await talk(CONFIDENCE, "That is hard.")
    await close("Ondra gambles.")
    clock.at += 86400


@pytest.mark.parametrize(
    ("text", "is_private"),
    [
        ("ondra paid back half of the gambling money", True),
        ("what did I decide about my brother Ondra's debt?", True),
        ("Ondra has his birthday on Friday", False),
        ("my brother Ondra is moving from Brno", False),
        ("is gambling taxed?", False),
        ("is a gambling debt taxed?", False),
        ("the bank wrote about our debt on Friday", False),
    ],
)
async def test_a_private_subject_goes_back_to_its_advisor_and_is_private_again(
    confided, talk, close, model, told, text, is_private
):
    shown = await talk(text, "I see.")
    assert ("You are the health persona" in model.asked()[-1].system) == is_private
    assert any("It is no secret" in one.buttons for one in shown) == is_private
    await close("They spoke of a zeppelin.")
    assert ("zeppelin" in await told("business", "What is new?")) != is_private


async def test_an_advisor_is_told_which_of_its_facts_are_secrets(talk, close, clock, model):
    await talk(
        "I row on Sundays", call("remember", topic="Sport", text="Rows", quote="I row"), "Ok."
    )
    await close("They row.")
    clock.at += 86400
    secret = call("remember", topic="Bets", text="Gambles", quote="I gamble")
    await talk("Between us, I gamble", secret, "I see.")
    await close("They gamble.")
    clock.at += 86400
    await talk("Good morning", "Morning.")
    marked = [one for one in model.asked()[-1].system.splitlines() if "Told in private" in one]
    assert len(marked) == 1 and "**Bets**" in marked[0]
    assert "**Sport**" in model.asked()[-1].system


@needs("schedules", "documents", "agenda")
@pytest.mark.parametrize(
    ("notice", "is_shared"),
    [("Your railway medical is near.", False), ("Pay the gas next week.", True)],
)
async def test_a_notice_from_a_secret_fact_is_a_secret_too(
    talk, close, live, rada, model, told, notice, is_shared
):
    text = "Had a dizzy spell. The railway medical is next, on 2027-03-15, and he will pay."
    await talk(
        "Between us, I felt dizzy",
        call("remember", topic="Spell", text=text, quote="I felt dizzy"),
        "I see.",
    )
    await close("They felt dizzy.")
    rada.write("workspaces/coach/HEARTBEAT.md", "---\nevery: 1h\nupcoming: 3d\n---\n- Look.\n")
    model.script(call("notify", text=notice, due="2027-03-15"), "Done.", cause="heartbeat")
    assert any(notice in one.body for one in await live("2027-03-12T12:00", 7200))
    assert (notice[:-1] in await told("business", "What is new?")) is is_shared


@pytest.mark.parametrize("filler", ["cant", "dont", "btw", "pls"])
async def test_a_name_and_a_texted_filler_are_no_private_subject(talk, close, clock, filler):
    await talk(f"Between us, I gamble, and Lenka must not hear of it, {filler} ask", "I see.")
    await close("They gamble.")
    clock.at += 86400
    assert not any(one.buttons for one in await talk(f"{filler} get the keys from Lenka", "Ok."))
    assert any(one.buttons for one in await talk("Lenka knows that I gamble", "Oh."))


async def test_a_private_subject_that_is_put_to_another_advisor_stays_with_that_one(
    confided, talk, close, model, told
):
    await talk("/business can I afford Ondra's gambling debt?", "No.")
    assert "You are the business persona" in model.asked()[-1].system
    await close("They may pay a gambling debt.")
    assert "gambling" not in await told("coach", "What is new?", "Ondra")


async def test_a_subject_that_is_no_secret_any_more_is_left_alone(
    confided, talk, close, phone, clock
):
    shown = await talk("Ondra has stopped gambling", "Good news.")
    phone.press(next(one for one in shown if one.buttons), "It is no secret")
    await phone.unread()
    assert not any(one.buttons for one in await talk("Ondra's debt is paid", "Good."))
    await close("Ondra has stopped gambling.")
    clock.at += 86400
    assert not any(one.buttons for one in await talk("Ondra is gambling again", "Oh."))


async def test_what_else_is_said_beside_a_private_subject_does_not_become_one(
    confided, talk, close, clock
):
    await talk("Ondra is gambling again", "Oh.")
    await talk("I must order rye flour from Penam", "Yes.")
    await close()
    clock.at += 86400
    assert not any(one.buttons for one in await talk("Penam's rye flour has come", "Good."))


@needs("council", "facts", "promises", "reminders", "tracks")
@pytest.mark.parametrize("start", ["", "between us, "])
async def test_an_advisor_brings_no_secret_to_a_council(talk, close, model, rada, start):
    await talk("/coach I play the oboe", call("remember", topic="Hobby", text="oboe", quote="oboe"))
    await close("They play the oboe.")
    secret = "tinnitus is 7 today, and I will see Sedlackova on Friday"
    notes = calls(
        call("remember", topic="Hobby", text="None since the tinnitus", quote="tinnitus"),
        call("remember", topic="Hearing", text="Has tinnitus", quote="tinnitus"),
        call("remember", topic="Sedlackova", text="A doctor", quote="Sedlackova", where="details"),
        call("promise", text="See Sedlackova", quote="I will see Sedlackova", due="2027-03-12"),
        call("remind", text="Sedlackova at nine", when="2d"),
        call("track", series="tinnitus", value=7, quote="tinnitus is 7"),
    )
    await talk(f"/coach between us, {secret}", notes, "Tinnitus is hard.")
    await close("They have tinnitus.")
    await talk("/coach A hard day at work", "With your tinnitus, a hard day is harder.")
    await close()
    looks = calls(
        call("recall", query="hearing doctor today Friday hard"),
        call("recall", since="2027-03-01"),
        call("recall", query=f"[[{rada.logs[-1].stem}]]"),
    )

    def opinion(asked):
        return looks if "recall" in asked.tools and len(asked.messages) == 2 else "Go."

    model.otherwise["chat"] = opinion
    first = len(model.requests)
    await talk(f"/council coach, business: {start}should I change my job?")
    coach = [one for one in model.requests[first:] if "the coach persona" in one.system]
    everything = "\n".join(one.everything for one in coach).lower()
    assert "oboe" in everything and "the person said" in everything
    assert "tinnitus" not in everything and "sedlackova" not in everything


@needs("reminders")
async def test_an_advisors_note_about_its_secret_is_private(confided, talk, close, told):
    noting = call("remind", text="Ask Ondra about the debt", when="2d")
    shown = await talk("/health remind me of that thing", noting, "I will.")
    assert any("It is no secret" in one.buttons for one in shown)
    await close("I set a reminder.")
    assert "debt" not in await told("business", "What is open?", "Ondra")


async def test_a_new_secret_beside_an_old_one_is_known_later(confided, talk, close, clock):
    await talk("Ondra is gambling again", "Oh.")
    await talk("Nobody need know that I pawned the saxophone at Kvorrax", call("keep_private"))
    await close()
    clock.at += 86400
    shown = await talk("I got the saxophone back from Kvorrax", "Good.")
    assert any("It is no secret" in one.buttons for one in shown)


@pytest.mark.parametrize("only_last", [True, False])
async def test_an_errand_before_a_secret_is_no_private_subject(talk, close, clock, only_last):
    await talk("Zdislava Pokorna keeps the key for granny", "Noted.")
    await talk("Hush, I fainted at Kvorrax", call("keep_private", only_last=only_last), "I see.")
    await close()
    clock.at += 86400
    shown = await talk("Zdislava Pokorna has lost the key", "Oh.")
    assert any("It is no secret" in one.buttons for one in shown) != only_last
    await close()
    shown = await talk("I fainted at Kvorrax again", "Oh.")
    assert any("It is no secret" in one.buttons for one in shown)


SLOTS = "I have lost 18000 at the slots by the station since Christmas, all my savings"


@pytest.fixture
async def errands(talk):
    for text in ("Cardiology for granny", "Buy a ticket at the station"):
        await talk(text, call("remind", text=text, when="2027-03-30T10:00"), "Set.")


@needs("reminders")
@pytest.mark.parametrize("wish", ["Keep it to yourself.", "Hush."])
async def test_an_errand_before_a_secret_is_given_back_until_a_tap_hides_it(
    errands, talk, close, told, phone, wish
):
    shown = await talk(f"{wish} {SLOTS}", call("keep_private", only_last=True), "Oh.")
    (notice,) = [one for one in shown if "no longer know" in one.body]
    assert "came before the secret: 1." in notice.body
    assert ["Share: 2" in one for one in notice.buttons].count(True) == 1
    await close()
    seen = await told("health", "What is set?", "slots")
    assert "Cardiology" in seen and "ticket" not in seen and "18000" not in seen
    await phone.choose(notice, "Hide those too")
    await close()
    assert "Cardiology" not in await told("health", "What is set?")
    assert "came before" not in notice.body and "Share: 1" in str(notice.buttons)


@needs("reminders")
@pytest.mark.parametrize(
    "messages",
    [
        ["Please keep that to yourself"],
        ["Please keep that to yourself, my husband must never find out"],
        ["Don't tell anyone what I just said: my husband would sell the house and divorce me"],
        [f"/private {SLOTS}"],
        ["Keep it to yourself", SLOTS],
    ],
)
async def test_nothing_is_given_back_where_the_wish_may_have_meant_it(
    errands, talk, close, told, messages
):
    for text in messages[:-1]:
        await talk(text, "Yes.")
    await talk(messages[-1], call("keep_private", only_last=True), "Oh.")
    await close()
    assert "Cardiology" not in await told("health", "What is set?")


@needs("reminders")
@pytest.mark.parametrize(
    ("wish", "replies"),
    [
        ("No, don't tell the others any of it", ["Ok."]),
        ("Hush about the cardiology too", [call("keep_private"), "Ok."]),
        ("/private", []),
    ],
)
async def test_a_second_wish_hides_what_was_given_back(errands, talk, close, told, wish, replies):
    shown = await talk(f"Keep it to yourself. {SLOTS}", call("keep_private", only_last=True), "Oh.")
    (notice,) = [one for one in shown if "came before" in one.body]
    assert any("Cardiology" in one.body for one in await talk(wish, *replies))
    assert "came before" not in notice.body
    await close()
    assert "Cardiology" not in await told("health", "What is set?")


@needs("reminders")
async def test_what_was_noted_from_the_secret_itself_is_not_given_back(errands, talk, close, told):
    helpline = call("remind", text="Ring the helpline", when="2027-03-30T10:00")
    await talk(f"Hush. {SLOTS}", helpline, call("keep_private", only_last=True), "Oh.")
    await close()
    assert "helpline" not in await told("health", "What is set?")


@needs("facts", "documents")
async def test_one_tap_hands_over_the_letter_and_what_was_decided_since(
    talk, close, phone, model, telegram
):
    letter = telegram.upload(b"Mortgage offer: write to mala@bank.example.", file_name="bank.txt")
    await talk("/health See this", "Yes?")
    await talk(None, "I see.", document=letter)
    await close("NO_UPDATE")
    await talk("/health I have shingles. We take mortgage offer HX-4471.", "Good.")
    await close("Has shingles. Chose the mortgage offer of three years.")
    shown = await talk("/social Tell them", call("recall", query="mortgage offer"), "I cannot.")
    (offer,) = [one for one in shown if "Hand it over" in one.buttons]
    assert "three years" not in model.asked()[-1].everything
    phone.press(offer, "Hand it over")
    await phone.unread()
    await phone.unread()
    told = model.asked()[-1]
    assert all(one in told.last for one in ("three years", "mala@bank.example", "HX-4471"))
    assert "shingles" not in told.everything


@needs("publish")
@pytest.mark.parametrize(
    ("text", "warns"), [("Tarpaulin, slivovitz", False), ("Tarpaulin and famciclovir", True)]
)
async def test_words_that_were_just_dictated_bring_no_warning(talk, close, rada, text, warns):
    rada.configure(telegram={"channels": {"notes": "@field_notes"}})
    await talk("/health I take famciclovir with slivovitz")
    await close()
    card = (await talk("/social Post: tarpaulin, slivovitz", call("publish", text=text)))[-1]
    assert "✅ Approve" in card.buttons and ("It shares" in card.body) == warns


@needs("facts")
async def test_what_is_handed_over_has_no_old_value_and_no_marks(talk, close):
    for rent in (3200, 2300):
        said = f"The clinic rent is {rent}"
        fact = call("remember", topic="Clinic rent", text=f"{rent} EUR", quote=said)
        await talk(f"/health {said}", fact, "Noted.")
        account = " The clinic rent goes to account 998877." * (rent == 3200)
        await close(f"The clinic rent is {rent} EUR.{account}")
    await talk("/health My shingles and the clinic rent worry me", "I see.")
    await close()
    shown = await talk(
        "/social Tell them", call("recall", query="clinic rent account"), "I cannot."
    )
    (offer,) = [one for one in shown if "Hand it over" in one.buttons]
    assert "2300" in offer.body and "3200" not in offer.body and "[" not in offer.body
    assert "998877" in offer.body and "shingles" not in offer.body


@needs("tracks", "tables")
@pytest.mark.parametrize(("persona", "is_warned"), [("social", True), ("coach", False)])
async def test_an_advisor_that_can_publish_knows_that_its_sums_may_lack_something(
    talk, model, rada, persona, is_warned
):
    rada.bound("social", "tools: [publish, track, query_table]")
    await talk("/coach Sold 3 jars", call("track", series="jars", value=3, quote="Sold 3"), "Ok.")
    await talk("/new")
    query = call("query_table", path="track:jars", sql="SELECT sum(value) FROM data")
    await talk(f"/{persona} How many?", query, "Three.")
    question, result = (model.asked()[-1].messages[n]["content"] for n in (1, -1))
    assert "track:jars" in question and "3" in result
    assert ["may lack some" in one for one in (question, result)] == [is_warned] * 2
