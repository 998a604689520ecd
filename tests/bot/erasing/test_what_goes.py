"""Erasing takes the thing and all that came of it, and nothing else."""

import asyncio
import io

import docx
import pytest

from bot.core.erasing.subject import Request
from tests.bot.documents import made
from tests.fakes.model import call, say, together
from tests.fakes.server import until
from tests.harness import needs
from tests.traces import git, traces
from workspaces.persona import STARTERS

pytestmark = needs("facts")
SECRET = ("shingles", "famciclovir")
SAID = "I have shingles and take famciclovir"


@pytest.fixture
async def told(tell, remember):
    fact = remember("Skin", "Has shingles, takes famciclovir", SAID, where="profile")
    return await tell(SAID, fact, "That can be treated.", entry="Told me about their shingles.")


@pytest.mark.parametrize(("days", "is_named"), [(1, False), (3, True)])
async def test_the_day_of_messages_that_are_too_old_to_delete_is_named(
    told, erase, clock, days, is_named
):
    clock.at += days * 86400
    assert ("delete the messages of 10 March there yourself" in await erase("Skin")) == is_named


async def test_a_fact_goes_with_its_message_answers_entry_and_later_mentions(
    told, tell, erase, rada, phone, model, telegram, clock
):
    clock.at += 86400
    later = "Walk daily. Shingles hurts less with rest. Drink water."
    await tell("Any advice for today?", later, entry="Advised a walk. Their shingles is better.")
    assert "git" in traces(rada.home, *SECRET)
    report = await erase("Skin")
    assert "git's history" in report and "found nothing more" in report and "backups" in report
    assert traces(rada.home, *SECRET, "can be treated") == []
    assert "Walk daily. [erased] Drink water." in rada.read("state/conversations/*/*")
    assert "Advised a walk." in rada.stream and told not in rada.stream
    chat = [one.text for one in phone.messages] + [str(one) for one in telegram.written.values()]
    assert not [text for text in chat if "shingles" in text.lower() or "be treated" in text]
    assert any("Any advice" in text for text in chat)
    await phone.ask("/finance Hello")
    assert "shingles" not in model.asked()[-1].everything.lower()
    assert (await rada.run("check")).code == 0


@needs("reminders")
@pytest.mark.parametrize("asked", ["by a button", "in words", "in two steps"])
async def test_a_description_means_the_messages_with_all_its_words(
    tell, erase, rada, phone, model, use, asked
):
    await tell("My staff are Jana and Ondra", "Good.", entry="Employs Jana and Ondra.")
    await tell(
        "Ondra had his wages garnished, a debt of 140000. Should I lend?",
        "Do not. Part of it would change nothing.",
        entry="Asked about a loan to an employee. Advised against it.",
    )
    later = "Mind that garnished pay. Sleep more."
    await tell("Ondra bakes well. Any advice?", later, entry="Ondra owes 140000. Sleeps badly.")
    use("remind", text="Ask Ondra about his debt", when="2d")
    use("remind", text="Pay Ondra", when="2d")
    offer = call("forget", topic="Ondra debt", for_good=True)
    if asked == "in words":
        await tell("Erase the Ondra debt", offer, "Tap.")
    elif asked == "in two steps":
        model.script("For good?")
        await phone.ask("/coach Forget the Ondra debt")
        await tell("Yes", offer, "Tap.")
    await erase("Ondra debt")
    assert traces(rada.home, "garnished", "140000", "loan to an", "would change nothing") == []
    assert "Employs Jana and Ondra." in rada.stream and "Sleeps badly." in rada.stream
    assert "Ondra bakes well" in rada.read("state/conversations/*/*")
    assert traces(rada.home, "debt") == [] and "Pay Ondra" in rada.read("state/reminders.md")


async def test_everyday_words_that_meet_by_chance_are_no_description(tell, parts):
    await tell("The new oven does a good job", "Good.", entry="Likes the oven.")
    assert (await parts.eraser.plan(Request("new job"))).messages == []


@needs("reminders")
async def test_the_message_that_asks_for_the_erasure_goes_too(told, tell, erase, rada):
    offer = call("forget", topic="Skin", for_good=True)
    rent = call("remind", text="Pay the rent", when="2d")
    await tell("Delete my rash story, and remind me", offer, rent, "Tap.", entry="Buys a van.")
    await tell("Delete my chess story", call("forget", topic="Chess", for_good=True), "Tap.")
    await erase("Skin")
    assert traces(rada.home, *SECRET, "rash story") == [] and traces(rada.home, "chess story")
    assert "Buys a van." in rada.stream and "Pay the rent" in rada.read("state/reminders.md")


async def test_an_open_conversation_goes_on_without_the_erased_exchange(
    app, phone, model, remember, erase, rada
):
    model.script("Good.", remember("Skin", "Has shingles", "I have shingles"), "Poor you.")
    for words in ("I took up chess", "I have shingles", "My rook fell"):
        phone.send(words)
        await phone.unread()
    await erase("Skin")
    assert (await phone.ask("And now?")).body == "Fine."
    history = model.asked()[-1].everything
    assert "chess" in history and "rook" in history and "Poor you" not in history
    assert traces(rada.home, "shingles") == [] and "And now?" in rada.read("state/conv*/*/*")


@needs("reminders", "tracks")
async def test_a_shared_number_or_common_word_takes_nothing_along(
    tell, remember, preview, confirm, rada
):
    await tell("Remind me", call("remind", text="Take 10 mg of warfarin", when="3d"), "Set.")
    await tell("My daughter likes horses. I have 10 minutes", "She takes after you.")
    await tell("She is 10", remember("Daughter", "aged 10", "She is 10"), "Noted.")
    before = rada.read("state/reminders.md"), rada.logs[0].read_text(), rada.logs[1].read_text()
    shown = await preview("Daughter")
    assert "warfarin" not in shown.body and "☑" not in shown.body
    await confirm(shown)
    assert before == (rada.read("state/reminders.md"), *(log.read_text() for log in rada.logs))
    assert traces(rada.home, "aged 10", "She is 10") == []


@needs("tracks")
async def test_a_fact_spares_the_series_and_another_advisors_fact_of_its_topic(
    tell, remember, preview, confirm, rada, phone
):
    rada.bound("coach", "tools: [track]")
    await tell("It says 91", call("track", series="weight", value=91, quote="It says 91"), "Ok.")
    await tell("I am 92 kg", remember("Weight", "92 kg", "I am 92 kg"), "Ok.")
    fact = remember("Weight", "Bonds are 40%", "bonds weigh 40%")
    await tell("My bonds weigh 40%", fact, "Ok.", to="finance")
    shown = await preview("Weight")
    assert "Which of these" in shown.body
    await confirm(await phone.choose(shown, "Coach"))
    assert "92 kg" not in rada.read("state/pages/*") and "Bonds" in rada.read("state/pages/*")
    assert "It says 91" in rada.read("state/tracks/weight.csv")
    assert "--page" not in (await rada.run("forget", "Weight", "--dry-run")).err


@needs("reminders")
@pytest.mark.parametrize("is_ticked", [False, True])
async def test_another_record_with_its_word_goes_whole_and_only_when_ticked(
    told, tell, preview, confirm, rada, is_ticked
):
    await tell("Remind me", call("remind", text="Buy famciclovir and milk", when="3d"), "Set.")
    before = rada.read("state/reminders.md")
    shown = await preview("Skin")
    assert "☐ 2 In reminders, the whole of: Buy famciclovir and milk" in shown.body
    report = await confirm(shown, *["☐ 2"] * is_ticked)
    assert traces(rada.home, "shingles") == []
    if is_ticked:
        assert traces(rada.home, "famciclovir", "and milk") == []
    else:
        assert rada.read("state/reminders.md") == before and "state/reminders.md" in report
        assert b"Buy famciclovir" in git(rada.home, "show", "HEAD~2:state/reminders.md")


async def test_an_unticked_sentence_stays_and_is_reported(told, tell, preview, confirm, rada):
    other = await tell("The roof needs new shingles", "Call a roofer.")
    report = await confirm(await preview("Skin"), "☑ 1")
    assert "The roof needs new shingles" in rada.read("state/conversations/*/*") and other in report
    assert traces(rada.home, "famciclovir", "I have shingles") == []


@needs("reminders", "promises")
async def test_the_records_of_its_message_go_and_those_of_the_next_message_stay(
    app, phone, model, remember, erase, rada
):
    rada.bound("coach", "tools: [promise]")
    calls = (
        remember("Skin", "Has shingles", "I have shingles"),
        call("remind", text="Ring the clinic", when="3d"),
        call("promise", text="Rest a lot", quote="I will rest", due="3d"),
    )
    model.script(say(calls=tuple(one.calls[0] for one in calls)), "Ok.")
    model.script(call("remind", text="Water the figs", when="3d"), "Set.")
    for words in ("I have shingles. I will rest. Remind me to ring", "And remind me of the figs"):
        phone.send(words)
        await phone.unread()
    await erase("Skin")
    assert traces(rada.home, "shingles", "the clinic", "Rest a lot") == []
    assert "Water the figs" in rada.read("state/reminders.md")


@needs("reminders")
@pytest.mark.parametrize("what", ["Skin", "shingles"])
@pytest.mark.parametrize(
    ("said", "reminder", "stays"),
    [
        ("I have shingles. Also remind me to pay Tom the rent", "Pay Tom the rent", True),
        ("I have shingles. Also remind me to buy Valtrex", "Buy Valtrex", False),
        ("I have shingles. Also remind me of the chemo", "Chemo", False),
        ("remind me to pay the rent, btw I have shingles", "Pay the rent", True),
        ("I have shingles, a taky mi připomeň nájem", "Zaplatit nájem za byt, ať to má včas", True),
        ("I have shingles. Also remind me to buy famciclovir", "Buy famciclovir", False),
        ("I have shingles, remind me to see a doctor. Also, hello", "See a doctor", False),
    ],
)
async def test_a_reminder_on_another_matter_in_that_message_stays(
    tell, remember, erase, rada, what, said, reminder, stays
):
    fact = remember("Skin", "Has shingles", "I have shingles")
    await tell(said, together(fact, call("remind", text=reminder, when="3d")), "Ok.")
    await erase(what)
    assert traces(rada.home, "shingles") == []
    assert (reminder in rada.read("state/reminders.md")) is stays


async def test_a_sent_file_goes_with_every_copy_even_after_it_was_moved(
    tell, erase, rada, telegram, model
):
    scan = made.pdf("Serology: borreliosis confirmed")
    moving = call("move_files", paths=["artifacts/received/lab.pdf"], to="knowledge/")
    model.script(moving)
    await tell("", "Filed.", document=telegram.upload(scan, file_name="lab.pdf"))
    for place in ("workspaces/finance/artifacts/copy.pdf", "run/trash/2027/home/old.pdf"):
        rada.write(place, scan)
    rada.write("state/pages/.rada-0123456789ab.tmp", "half a row on borreliosis")
    other = made.pdf("The lease ends in May")
    await tell("", "Ok.", document=telegram.upload(other, file_name="lab.pdf"))
    await erase(rada.logs[0].stem)
    assert traces(rada.home, "borreliosis") == []
    assert {path.read_bytes() for path in rada.home.rglob("*.pdf")} == {other}
    assert scan not in git(rada.home, "cat-file", "--batch-all-objects", "--batch")


async def test_documents_and_the_wiki_are_searched_and_left_unless_ticked(
    told, preview, confirm, rada
):
    letter = docx.Document()
    letter.add_paragraph("Referral for shingles.")
    letter.save(data := io.BytesIO())
    rada.write("workspaces/coach/knowledge/referral.docx", data.getvalue())
    rada.write("workspaces/coach/tasks/list.md", "Buy bread. Fetch famciclovir.\n")
    rada.write("../Notes/Health.md", "Shingles since March.")
    rada.configure(wiki=["~/Notes".replace("~", str(rada.user))])
    shown = await preview("Skin")
    assert "☐ 1 Sentences in list.md" in shown.body and "☐ 2 The whole file referral" in shown.body
    report = await confirm(shown, "☐ 1")
    assert rada.read("workspaces/coach/tasks/list.md") == "Buy bread. [erased]\n"
    assert "Health.md" in report and "referral.docx" in report and "nothing more" not in report
    # The index holds the wiki's note, which stays.
    left = set(traces(rada.home, *SECRET)) - {"run/search.db"}
    assert left == {"workspaces/coach/knowledge/referral.docx"}


async def test_a_fact_that_was_forgotten_or_replaced_first_is_erased_too(
    told, tell, remember, erase, rada
):
    newer = remember("Skin", "Has rosacea", "It is rosacea", where="profile")
    await tell("It is rosacea", newer, "I see.")
    await tell("Forget that", call("forget", topic="Skin"), "Done.")
    assert "Skin" not in rada.read("state/profile.md")
    await erase("Skin")
    assert traces(rada.home, *SECRET, "rosacea") == []


async def test_words_in_czech_are_found_in_other_forms_and_in_a_tools_escapes(
    tell, remember, erase, rada
):
    await tell("Mám lupénku", remember("Kůže", "Má lupénku", "Mám lupénku"), "Dobře.")
    await tell("Co dál?", call("recall", query="lupénka"), "S lupénkou jděte k lékaři. Spěte.")
    await erase("Kůže")
    assert traces(rada.home, "lupén", "lup\\u00e9n") == []
    assert "Spěte." in rada.read("state/conversations/*/*")


async def test_an_answer_that_is_under_way_cannot_bring_it_back(
    told, app, parts, preview, phone, telegram, model, rada
):
    shown = await preview("Skin")
    model.script(say(done := asyncio.Event(), "As for your shingles, rest. Sleep well."))
    topic = telegram.new_thread("Coach", is_name_implicit=False)
    asked = len(model.requests)
    topic.send("Any advice?")
    await until(lambda: len(model.requests) > asked)
    phone.press(shown, "Erase for good")
    await until(lambda: "shingles" not in rada.read("state/profile.md"))
    assert (await phone.ask("/who")).body  # The chat is not held up.
    done.set()
    await until(lambda: not parts.eraser.is_at_work(), 90)
    await phone.unread()
    assert traces(rada.home, *SECRET) == [] and "Sleep well." in rada.read("state/conv*/*/*")


async def test_a_second_tap_and_keep_it_erase_nothing(told, preview, phone, rada):
    shown = await preview("Skin")
    stale = shown.buttons["🔥 Erase for good"]
    assert "Nothing was erased" in (await phone.choose(shown, "Keep it")).body
    phone.press(shown, data=stale)
    await phone.unread()
    assert "shingles" in rada.read("state/profile.md")
    assert "Write what to erase" in (await preview("10")).body


async def test_an_everyday_word_goes_where_a_model_took_it_from_the_fact_and_is_offered_elsewhere(
    tell, remember, preview, confirm, rada
):
    fact = remember("Mood", "Struggles with depression, attends therapy", "I have depression")
    await tell("I have depression", fact, "I am sorry.")
    await tell("Any advice?", "Walk, it helps with depression.", entry="Their depression is less.")
    await tell("My son attends a new school", "Good that he attends it.")
    shown = await preview("Mood")
    assert "☐ 2 Sentences with “attends” (2)" in shown.body
    report = await confirm(shown)
    assert traces(rada.home, "depression") == [] and "not ticked, and stay: 2" in report
    assert rada.read("state/conversations/*/*").count("attends") == 2


async def test_another_form_of_a_short_word_is_offered_and_goes_only_if_it_is_ticked(
    tell, preview, confirm, rada
):
    await tell("Ota has trained", "I see.")
    await tell("Delete the train", call("forget", topic="train", for_good=True), "Tap it.")
    shown = await preview("train")
    assert "☐ 1 Sentences with “train” (1): Ota has trained" in shown.body
    assert "not ticked, and stay: 1" in await confirm(shown)
    await confirm(await preview("train"), "1")
    assert traces(rada.home, "trained") == []


async def test_the_only_form_of_a_long_word_that_was_written_goes_with_its_answer(
    tell, preview, confirm, rada
):
    await tell("Ota is getting divorced", "Sorry about Zdenka and him.")
    await tell("Delete the divorce", call("forget", topic="divorce", for_good=True), "Tap it.")
    await confirm(await preview("divorce"))
    assert traces(rada.home, "divorced") == traces(rada.home, "Zdenka") == []


async def test_a_short_quote_takes_only_the_message_that_the_fact_was_made_from(
    app, phone, model, remember, erase, rada
):
    model.script("Sow beans. Do you gamble?", remember("Habit", "Plays roulette", "yes"), "I see.")
    for words in ("Yes, the garden plan please", "yes"):
        phone.send(words)
        await phone.unread()
    await erase("Habit")
    assert "Sow beans" in rada.read("state/conv*/*/*") and traces(rada.home, "roulette") == []


async def test_a_ticked_file_an_inference_and_what_the_chat_was_sent_go_with_all_their_text(
    told, tell, preview, confirm, erase, rada, phone, model, telegram
):
    referral = made.pdf("Referral for shingles. Patient also has gonorrhoea.")
    await tell("", "A referral.", document=telegram.upload(referral, file_name="note.pdf"))
    await phone.tap(await phone.ask("/memory"), "What it is told")
    await phone.unread()
    for name in ("state/stream/.DS_Store", "state/.profile.md.swp"):
        rada.write(name, b"\0\1 shingles" if "swp" in name else b"\0\1")
    (rada.home / "state/.#profile.md").symlink_to("me@laptop.1234")
    await confirm(await preview("Skin"), "☐ 2")
    assert traces(rada.home, "gonorrhoea", *SECRET) == []
    assert not any(one.document for one in phone.messages) and "note.pdf" not in str(
        telegram.written
    )

    await phone.ask(None, document=telegram.upload(made.pdf("Steatosis"), file_name="scan.pdf"))
    guess = call("remember", topic="Liver", text="Fatty liver likely", inferred=True)
    await tell("What does it mean?", guess, "See a doctor.")
    await erase("Liver")
    assert traces(rada.home, "steatosis", "fatty", "See a doctor") == []


async def test_a_number_with_spaces_is_found_and_a_page_without_the_fact_matches_nothing(
    tell, rada
):
    await tell("Her number is 777 123 456", "Noted.")
    rada.write("state/tracks/weight.csv", "date,value\n2027-03-01,80\n")
    assert (await rada.run("forget", "777 123 456", "--dry-run")).code == 0
    assert (await rada.run("forget", "Weight", "--page", "finance", "--yes")).code == 2


async def test_a_document_goes_with_its_card_facts_deadline_and_what_was_read_of_it(
    tell, confirm, remember, app, rada, phone, telegram, model
):
    rada.configure(memory={"share_my_files": True})
    lease = made.pdf("Let by Quillfeather. Notice must be given by 30 June 2027.")
    await tell("", "Kept.", document=telegram.upload(lease, file_name="lease.pdf"))
    await phone.choose(next(one for one in phone.messages if "deadline" in one.body), "Remind me")
    await tell("", "Ok.", document=telegram.upload(b"Two tyres", file_name="bill.txt"))
    fact = remember("Leaving", "summer at the latest", "must be given by 30 June")
    reading = call("read_file", path="document:lease")
    await tell("When?", reading, fact, "At the end of June.", to="finance")
    assert "summer" in rada.read("state/pages/finance.md")
    card = await phone.tap(await phone.ask("/documents lease"), "ℹ️")
    await confirm(await phone.tap(card, "Erase"))
    gone = ("Quillfeather", "given by 30 June", "summer at the latest", "end of June", "lease.pdf")
    assert traces(rada.home, *gone) == []
    assert lease not in git(rada.home, "cat-file", "--batch-all-objects", "--batch")
    assert (await phone.ask("/documents")).body.startswith("1. bill.txt")
    assert len(list(rada.home.glob("state/documents/*/*"))) == 1


async def test_an_answer_that_is_kept_for_its_undo_goes_too(tell, remember, erase, rada):
    await tell("It is shingles", remember("Skin", "Shingles", "It is shingles"), "Poor you, rest.")
    await erase("Skin")
    assert traces(rada.home, "Poor you") == []


async def test_a_call_that_loses_its_line_in_the_log_loses_its_figures_in_the_database(
    told, tell, erase, rada
):
    await tell("What did it cost?", call("list_files", path="Famciclovir", price=7731), "Little.")
    await tell("And the tea?", call("list_files", path="Tea", price=4462), "Less.")
    await erase("Skin")
    held = str(rada.query("SELECT arguments FROM audit UNION ALL SELECT payload FROM steps"))
    assert "7731" not in held and "4462" in held


@pytest.mark.parametrize(
    ("word", "said"), [("Martin", "Martina is marrying"), ("market", "I have a marketing exam")]
)
async def test_a_word_that_only_begins_alike_stays(tell, preview, confirm, rada, word, said):
    await tell(said, "I see.")
    await tell(f"Delete {word}", call("forget", topic=word, for_good=True), "Tap it.")
    await confirm(await preview(word))
    assert said in rada.read("state/conversations/*/*")


async def test_a_fact_that_came_with_the_request_to_erase_stays(
    app, phone, model, tell, remember, preview, confirm, rada
):
    await tell("I lent Kvorrax 7000", "I see.")
    await phone.ask("Hello")
    code = remember("Door code", "9052", "The door code is 9052")
    model.script(together(code, call("forget", topic="Kvorrax", for_good=True)), "Tap it.")
    phone.send("The door code is 9052. And erase Kvorrax")
    await phone.unread()
    await confirm(await preview("Kvorrax"))
    assert traces(rada.home, "Kvorrax") == [] and "9052" in rada.read("state/pages/coach.md")


@pytest.mark.parametrize(("what", "name"), [("Loan", "Zdislava"), ("gambling", "Irena")])
async def test_the_persons_own_name_is_no_word_of_a_fact(tell, remember, preview, rada, what, name):
    rada.write("state/profile.md", f"- **Name and home**: {name}, of Vrbno\n")
    await tell(f"I am {name}, and I bake", "Hello.", entry=f"{name} bakes.")
    said = "I lent Ondra money for his gambling"
    await tell(said, remember("Loan", f"{name} lent Ondra money for gambling", said), "Noted.")
    shown = (await preview(what)).body
    assert "Your messages" in shown and "bake" not in shown


@pytest.mark.parametrize("text", ["Kvetoslav", "Kvetoslav Zbrzezny"])
async def test_a_name_is_looked_for_though_the_row_on_home_has_it(
    tell, remember, preview, rada, text
):
    rada.write("state/profile.md", "- **Home**: Lives in Brno with Kvetoslav\n")
    said = f"{text} is my boyfriend"
    await tell(said, remember("Partner", text, said, where="profile"), "Noted.")
    await tell("Kvetoslav hit me last night", "I am sorry.", entry="Kvetoslav hit them.")
    assert "Kvetoslav hit" in (await preview("Partner")).body


@needs("tracks", "goals")
async def test_a_series_goes_from_later_talks_and_spares_what_else_was_told_with_it(
    tell, remember, confirm, rada, phone, model
):
    rada.bound("coach", "tools: [track]")
    await tell(
        "car passed, 8450. also BP 148/95, weight 94. want to be 88",
        together(
            call("track", series="blood pressure", value="148/95", quote="BP 148/95"),
            call("track", series="weight", value=94, quote="weight 94"),
            call(
                "set_goal",
                text="Weigh 88",
                quote="want to be 88",
                series="weight",
                target=88,
                by="2027-06-30",
            ),
            remember("Car", "Passed, for 8450", "car passed, 8450"),
            remember("Check-up", "BP 148/95, weight 94", "BP 148/95, weight 94"),
        ),
        "Ok.",
    )
    await tell("How am I doing?", "Mind that 148/95. Walk more.")
    assert "last 148/95" in model.asked()[-1].everything
    model.script(call("forget", topic="blood pressure", for_good=True, keep="the weight"), "Tap.")
    phone.send("Delete the pressure for good, keep the weight")
    offer = next(one for one in await phone.unread() if one.buttons)
    await confirm(await phone.tap(offer, "Erase"))
    assert traces(rada.home, "148/95", "track:blood-pressure") == []
    assert ",94," in rada.read("state/tracks/weight.csv") and "88" in rada.read("state/goals.md")
    assert "8450" in rada.read("state/pages/coach.md")
    assert "Walk more." in rada.read("state/conversations/*/*")
    await phone.ask("And now?")
    assert "track:weight, last 94" in model.asked()[-1].everything


@needs("reminders")
async def test_a_record_of_everyday_words_goes_from_the_notes_of_later_talks(
    tell, remember, erase, rada, model
):
    fact = remember("Skin", "Has shingles", "I have shingles")
    await tell("I have shingles", together(fact, call("remind", text="See Bob", when="3d")), "Ok.")
    await tell("Hello again")
    assert "See Bob" in model.asked()[-1].everything
    await erase("Skin")
    assert traces(rada.home, "See Bob") == []


@needs("reminders")
@pytest.mark.parametrize(
    ("keep", "kept"),
    [("the reminder to call mum", "Call mum"), ("the dentist appointment", "Dentist at 3")],
)
async def test_what_is_to_be_kept_is_the_record_that_fits_best(tell, remember, parts, keep, kept):
    texts = ("Call mum", "Rash cream before mum comes", "Dentist at 3")
    reminders = (call("remind", text=one, when="3d") for one in texts)
    fact = remember("Skin", "Has shingles", "I have shingles")
    await tell("I have shingles, remind me of mum", together(fact, *reminders), "Ok.")
    plan = await parts.eraser.plan(Request("Skin", keep=keep))
    assert [one.text for one in plan.found if not one.is_ticked] == [kept]


@needs("tracks")
async def test_a_round_reading_goes_where_it_was_retold_and_somebody_elses_stays(tell, erase, rada):
    rada.bound("coach", "tools: [track]")
    await tell("BP 120/80", call("track", series="blood pressure", value="120/80", quote="120/80"))
    await tell("Mum was at the doctor. Her reading was 120/80.", "Good.")
    await tell("Any advice?", "Your 120/80 is fine.", entry="Praised their 120/80.")
    await erase("blood pressure")
    assert traces(rada.home, "Your 120/80", "their 120/80") == []
    assert "Her reading was 120/80" in rada.read("state/conversations/*/*")


@pytest.mark.parametrize("is_edited", [False, True])
async def test_a_starters_own_words_are_no_trace(tell, remember, erase, rada, is_edited):
    shipped = (STARTERS / "business/PROBES.md").read_text()
    assert "Brno" in shipped
    rada.write("workspaces/business/PROBES.md", shipped + "Mine.\n" * is_edited)
    said = "I applied for a job in Brno"
    await tell(said, remember("Job", "Applied in Brno", said), "Good luck.")
    assert ("PROBES.md" in await erase("Job")) == is_edited


async def test_somebody_who_was_known_before_the_secret_stays(tell, remember, erase, rada, clock):
    wedding = "My daughter Kasia marries in May"
    await tell(wedding, remember("Wedding", "Marries in May", wedding, about="Kasia"), "Good.")
    clock.at += 86400
    said = "I am seeing Alena, and Kasia does not know"
    await tell(said, remember("Alena", "Is seeing Alena. Kasia does not know", said), "I see.")
    clock.at += 86400
    await tell("I told Kasia that I come alone. Alena is away.", "Good.")
    assert "Sentences that were not ticked" in await erase("Alena")
    logs = rada.read("state/conversations/*/*")
    assert wedding in logs and "I told Kasia that I come alone." in logs
    assert traces(rada.home, "Alena") == []


async def test_a_known_name_goes_if_it_is_all_that_the_secret_has(
    tell, remember, erase, rada, clock
):
    choir = "I sing on Mondays with Alena"
    await tell(choir, remember("Choir", "Sings with Alena", choir, where="profile"), "Good.")
    clock.at += 86400
    said = "I am in love with Alena"
    await tell(said, remember("Love", "Is in love with Alena", said), "I see.")
    clock.at += 86400
    await tell("I lied about Alena again.", "Hm.")
    await erase("Love")
    assert "lied about Alena" not in rada.read("state/conversations/*/*")
