"""What is erased is gone: from the home, git, the remote, the other machine, a new backup."""

import itertools
import json
import random
import shutil
import subprocess
import sys
import tarfile
from contextlib import aclosing
from pathlib import Path

import docx
import openpyxl
import pytest

from bot.app.features import build
from bot.home.home import Home
from tests.bot.documents import made
from tests.e2e.foreign_folders import contents
from tests.fakes.model import call
from tests.fakes.server import until
from tests.harness import RADA, Rada, needs
from tests.traces import git, traces

pytestmark = needs("facts", "sync", "reminders")
CRASHING = [sys.executable, str(Path(__file__).with_name("crashing.py"))]
JOBS = "SELECT 1 FROM notes WHERE key LIKE 'erasures%'"
PARAPHRASES = ("They mentioned {}.", "It is about {}, as I see it.", "{} came up again!")


@pytest.fixture(params=["plain"])
async def laptop(request, rada, tmp_path, telegram, model):
    """The second machine. `rada` is the first."""
    remote = tmp_path / "remote.git"
    subprocess.run(["git", "init", "--quiet", "--bare", remote], check=True)
    (tmp_path / "laptop").mkdir()
    laptop = Rada(tmp_path / "laptop", telegram, model)
    form = ["--plain"] * (request.param == "plain")
    for machine, more in ((rada, ["server", "--serve-here"]), (laptop, ["laptop"])):
        machine.env["RADA_KEY"] = "a passphrase of my own"
        assert (await machine.run("sync", str(remote), *form, "--machine", *more)).code == 0
    laptop.remote = remote
    yield laptop
    await laptop.kill()


async def note(machine, model, topic, word):
    said = f"My {topic} is {word}"
    fact = call("remember", topic=topic, text=f"It is {word}", quote=said, where="profile")
    model.script(fact, f"So it is {word}.")
    await machine.run("chat", "-m", f"/new {said}")


async def sync(*machines):
    for machine in machines:
        result = await machine.run("sync")
        assert result.code == 0, result


def document(kind, text):
    if kind == "pdf":
        return made.pdf(text)
    if kind == "docx":
        letter = docx.Document()
        letter.add_paragraph(text)
        return made.saved(letter)
    if kind == "xlsx":
        book = openpyxl.Workbook()
        book.active.append(["finding", "amount"])
        book.active.append([text, 12])
        return made.saved(book)
    forms = {"csv": "finding,amount\n{},12\n", "eml": "From: a@b.example\nSubject: Hi\n\n{}\n"}
    return forms.get(kind, "{}").format(text).encode()


@needs("council", "past")
@pytest.mark.parametrize(("seed", "laptop"), [(1, "plain"), (2, "encrypted")], indirect=["laptop"])
async def test_secrets_from_every_way_in_are_gone_everywhere(
    rada, laptop, phone, model, telegram, tmp_path, seed
):
    from tests.bot.features.past.made_exports import chatgpt

    chance = random.Random(seed)
    ways = ["typed", "voice", "forward", "pdf", "docx", "xlsx", "csv", "eml", "txt", "council"]
    ways = chance.sample(ways, len(ways) if seed == 1 else 3)
    secrets = {way: "".join(chance.choices("bdfgklmnprtvz", k=9)) for way in (*ways, "import")}

    def paraphrase(request):
        """The model repeats each secret that it can see, wherever it has got it from."""
        seen = [word for word in secrets.values() if word in request.everything.lower()]
        return " ".join(["All right.", *(chance.choice(PARAPHRASES).format(w) for w in seen)])

    model.checks_types = False
    model.otherwise["chat"] = model.otherwise["closing"] = paraphrase
    rada.configure(
        voice={"base_url": f"{model.url}/v1"},
        memory={"share_my_words": True, "share_my_files": True},
    )
    export = json.dumps([chatgpt("a", f"I suffer from {secrets['import']}", "Sorry to hear.")])
    await rada.run("import", str(rada.write("../conversations.json", export)))
    await rada.start()
    model.script(call("remind", text="Take 10 mg of warfarin", when="3d"), "Set.")
    model.script(
        call("remember", topic="Pet", text="A cat", quote="my cat", where="profile"), "Ok."
    )
    for words in ("Remind me of the pill", "I love my cat"):
        phone.send(words)
        await phone.unread()
    for way in ways:
        text = f"The finding is {secrets[way]}"
        phone.send(f"/{chance.choice(['coach', 'finance'])}")
        phone.send("/new")
        await phone.unread()
        if way == "typed":
            model.script(call("remember", topic="Finding", text=text, quote=text, where="profile"))
            phone.send(text)
        elif way == "voice":
            model.transcript = text
            phone.send(voice=telegram.upload(b"OggS", duration=3, mime_type="audio/ogg"))
        elif way == "forward":
            origin = {"type": "hidden_user", "sender_user_name": "Jana", "date": 1}
            phone.send(text, forward_origin=origin)
        elif way == "council":
            phone.send(f"/council coach, finance: {text}, so what now?")
        else:
            phone.send(document=telegram.upload(document(way, text), file_name=f"result.{way}"))
        await phone.unread()
    await phone.ask("/new")
    await until(lambda: not rada.query("SELECT 1 FROM conversations WHERE status != 'closed'"))
    await rada.kill()
    await sync(rada, laptop)
    model.script(call("remember", topic="Boat", text="A kayak", quote="my kayak"))
    await laptop.run("chat", "-m", "I love my kayak")
    assert all(traces(laptop.home, word) for word in secrets.values())
    unrelated = rada.read("state/reminders.md")

    for word in secrets.values():
        result = await rada.run("forget", word, "--yes")
        assert result.code == 0 and "found nothing more" in result.out, result.out
    await sync(rada, laptop, rada)
    await rada.run("backup", str(tmp_path / "new.tgz"))
    with tarfile.open(tmp_path / "new.tgz") as archive:
        archive.extractall(tmp_path / "backup", filter="data")
    for place in (rada.home, laptop.home, laptop.remote, tmp_path / "backup"):
        assert traces(place, *secrets.values()) == [], place
    for machine in (rada, laptop):
        await machine.run("chat", "-m", "What was the finding?")
        assert not any(word in model.asked()[-1].everything for word in secrets.values())
        assert "A cat" in model.asked()[-1].system and "A kayak" in model.asked()[-1].system
        assert machine.read("state/reminders.md") == unrelated != ""
        assert not (machine.home / "conflicts").exists()


@pytest.mark.parametrize("laptop", ["plain", "encrypted"], indirect=True)
async def test_two_machines_that_each_erase_before_a_sync_lose_both_and_keep_their_work(
    rada, laptop, model
):
    await note(rada, model, "Skin", "shingles")
    await note(rada, model, "Lender", "Kvorrax")
    await sync(rada, laptop)
    await note(laptop, model, "Boat", "a kayak")
    await note(rada, model, "Pet", "a ferret")
    await rada.run("forget", "Skin", "--yes")
    await laptop.run("forget", "Lender", "--yes")
    await sync(laptop, rada, laptop)
    for place in (rada.home, laptop.home, laptop.remote):
        assert traces(place, "shingles", "Kvorrax") == [], place
    assert contents(rada.home / "state") == contents(laptop.home / "state")
    assert all(word in rada.read("state/profile.md") for word in ("kayak", "ferret"))
    assert not (rada.home / "conflicts").exists()


async def test_what_the_other_machine_has_pushed_meanwhile_is_cleansed_and_kept(
    rada, laptop, model, tmp_path
):
    await note(rada, model, "Skin", "shingles")
    await sync(rada, laptop)
    old_clone = shutil.copytree(laptop.home, tmp_path / "old-clone")
    await rada.run("forget", "Skin", "--yes")
    model.script("Paddle gently. Your shingles need rest.")
    await laptop.run("chat", "-m", "May I go kayaking?")
    await note(laptop, model, "Boat", "a kayak")
    await sync(laptop, rada, laptop)
    for place in (rada.home, laptop.home, laptop.remote):
        assert traces(place, "shingles") == [], place
    assert "Paddle gently. [erased]" in rada.read("state/conversations/*/*")
    assert b"Remember a fact" in git(rada.home, "log", "-G", "a kayak", "--format=%s")

    # A clone that knows nothing of erasing merges the old history, and pushes it.
    git(old_clone, "pull", "--quiet", "--no-rebase", "-X", "theirs", "origin", "main")
    git(old_clone, "push", "--quiet", "origin", "HEAD:main")
    await sync(laptop, rada)
    for place in (rada.home, laptop.home, laptop.remote):
        assert traces(place, "shingles") == [], place


async def test_the_other_machines_unrelated_unsent_words_stay(rada, laptop, model):
    await rada.run("chat", "-m", "I own two kayaks")
    await rada.run("chat", "-m", "/new I wept in the kayak over Kvorrax, then had a burrito")
    await sync(rada, laptop)
    unsent = "The kayaks need paddles. Tom wants a burrito recipe."
    await laptop.run("chat", "-m", unsent)
    await rada.run("forget", rada.logs[-1].stem, "--yes")
    await sync(rada, laptop)
    assert unsent in laptop.read("state/conv*/*/*") and traces(laptop.home, "Kvorrax") == []


async def test_a_remote_that_was_set_back_deletes_nothing(rada, laptop, model):
    await note(rada, model, "Skin", "shingles")
    await rada.run("forget", "Skin", "--yes")
    await sync(rada)
    earlier = git(laptop.remote, "rev-parse", "main").decode().strip()
    await note(rada, model, "Pet", "a ferret")
    await sync(rada)
    git(laptop.remote, "update-ref", "refs/heads/main", earlier)
    await sync(rada, laptop)
    assert "ferret" in laptop.read("state/profile.md")


async def test_an_erasure_goes_on_after_a_kill_at_any_write(rada, model, phone, tmp_path):
    await note(rada, model, "Skin", "shingles")
    model.script("Mind your shingles. Walk daily.")
    await rada.run("chat", "-m", "/new Any advice?")
    await note(rada, model, "Pet", "a ferret")
    series = rada.write("state/tracks/skin.csv", "date,value\n2027-03-01,3\n")
    start = shutil.copytree(rada.home, tmp_path / "start")
    rada.command = CRASHING
    for point in itertools.count(1):
        shutil.rmtree(rada.home)
        shutil.copytree(start, rada.home)
        rada.env["CRASH_AT"] = str(point)
        assert (await rada.run("forget", "Skin", "--yes")).code == -9
        if rada.query(JOBS):
            break
        assert "shingles" in rada.read("state/profile.md")
    begun = shutil.copytree(rada.home, tmp_path / "begun")

    rada.command = [RADA]
    await rada.start()
    await phone.ask("Hello")
    assert "shingles" not in model.asked()[-1].everything
    await until(lambda: not rada.query(JOBS))
    await rada.kill()
    assert traces(rada.home, "shingles") == []

    rada.command = CRASHING
    for point in itertools.count(1):
        shutil.rmtree(rada.home)
        shutil.copytree(begun, rada.home)
        rada.env["CRASH_AT"] = str(point)
        await rada.run("forget", "Skin", "--yes")
        is_over = not rada.query(JOBS)
        async with aclosing(build(Home(rada.home))) as parts:
            parts.catch_up()
            assert "shingles" not in parts.opener.preview("chat", parts.personas.get("coach"))
            await parts.eraser.finish()
        assert traces(rada.home, "shingles") == [], point
        assert "Walk daily." in rada.read("state/conversations/*/*.md")
        assert "ferret" in rada.read("state/profile.md") and series.exists()
        if is_over:
            break
    assert point > 8
