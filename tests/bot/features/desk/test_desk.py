"""The content desk, with the starter alone and from the phone."""

import os
import re
import subprocess

import pytest
from aiohttp.web import Response

from tests.fakes.model import call, together
from tests.fakes.telegram import CHANNEL

FEED = '<rss version="2.0"><channel><title>News</title>{}</channel></rss>'
ENTRY = (
    "<item><title>{}</title><link>http://news.example/{}</link><description>{}</description></item>"
)


class World:
    def __init__(self, rada, clock, site):
        self.repository = rada.user / "code/app"
        self.notes = rada.user / "Notes/Ideas"
        self.repository.mkdir(parents=True)
        self.notes.mkdir(parents=True)
        self.entries = {}
        self._clock = clock
        self.git("init", "-q")
        site.pages["/feed"] = self._feed

    def git(self, *arguments):
        at = f"@{self._clock.at:.0f} +0000"
        names = {"GIT_AUTHOR_DATE": at, "GIT_COMMITTER_DATE": at, "PATH": os.environ["PATH"]}
        who = ["-c", "user.name=A", "-c", "user.email=a@example.org"]
        subprocess.run(["git", *who, *arguments], cwd=self.repository, env=names, check=True)

    def commit(self, title):
        (self.repository / "app.py").write_text(title)
        self.git("add", ".")
        self.git("commit", "-qm", title)

    def note(self, name, text):
        (self.notes / name).write_text(text)
        os.utime(self.notes / name, (self._clock.at, self._clock.at))

    def _feed(self, request):
        items = (ENTRY.format(name, name, text) for name, text in self.entries.items())
        return Response(text=FEED.format("".join(items)), content_type="application/rss+xml")


@pytest.fixture
async def world(rada, clock, site, proxy, monkeypatch, briefs_offered, live, phone, model):
    monkeypatch.setenv("HOME", str(rada.user))
    monkeypatch.setenv("HTTP_PROXY", f"http://{proxy.address}")
    rada.add_starters("social")
    rada.configure(wiki=[str(rada.user / "Notes")])
    world = World(rada, clock, site)
    sources = ["~/code/app", "Ideas", proxy.behind("news.example", site) + "/feed", "journal"]
    model.script(call("follow_sources", add=sources, channel="@" + CHANNEL["username"]))
    card = await phone.ask("/social Write my posts each week")
    assert (
        "on Mondays at 9:00" in card.body and "I may read ~/code/app and news.example" in card.body
    )
    await phone.tap(card, "Approve")
    model.otherwise["heartbeat"] = editor
    await live("2027-03-10T10:01")
    return world


def editor(request):
    if request.messages[-1]["role"] != "tool":
        return call("read_sources")
    if "Source s" not in request.last:
        return "Done."
    ids = re.findall(r"Source (s\w+): ", request.last)
    text = f"Week {len(request.last)}: a long autumn of compost and commits."
    drafts = (call("save_draft", to=to, text=f"{text} {to}", sources=ids) for to in ("a", "b"))
    return together(call("notify", text=f"{len(ids)} things are new."), *drafts)


def read(model):
    return next(one.last for one in reversed(model.requests) if "From Rada" in one.last)


async def test_three_weeks_with_no_file_edited_by_hand(world, live, rada, phone, model, telegram):
    world.commit("Add dark mode")
    world.note("Compost.md", "Worms like coffee.")
    world.entries["one"] = "&lt;b&gt;Peat&lt;/b&gt; is banned"
    rada.write("workspaces/finance/AGENTS.md", "---\nsensitive: true\n---\nMoney.")
    rada.write(
        "state/stream/2027-03.md",
        "## 2027-03-09T11-00-00 · finance\nOwes quokkas.\n\n"
        "## 2027-03-09T10-00-00 · social\nRan far.\n",
    )
    brief, first, second = await live("2027-03-15T09:01")
    for words in ("Add dark mode", "Worms like coffee", "Peat is banned", "Ran far"):
        assert words in read(model)
    assert brief.body == "4 things are new." and "quokkas" not in model.requests[-1].everything
    assert "Draft for a" in first.body and "Compost" in first.body and "your journal" in first.body

    texts = [one.styled("pre")[0].strip() for one in (first, second)]
    model.script(
        together(
            call(
                "remember", topic="Style", text="No emoji", quote="No emoji", where="my_preferences"
            ),
            *(call("publish", text=text, when="2027-03-18T09:00") for text in texts),
        )
    )
    phone.send("No emoji from now on. Post both on Thursday.")
    (card,) = [one for one in await phone.unread() if "May I" in one.body]
    assert all(text in model.asked()[-1].history for text in texts) and "⚠️" not in card.body
    phone.press(card, "Approve")
    await phone.unread()

    world.note("Compost.md", "Worms hate coffee.")
    warnings = await live("2027-03-16T10:00")
    assert len(warnings) == 2 and all(
        "has changed since this was drafted: Compost" in one.body for one in warnings
    )
    assert "changed: true" in rada.read("workspaces/social/artifacts/drafts/*-a.md")
    await phone.choose(warnings[1], "Withdraw")
    (published,) = await live("2027-03-18T09:01")
    assert "Published" in published.body

    world.commit("Add export")
    await live("2027-03-22T09:01")
    assert "Add export" in read(model) and "Worms hate" in read(model)
    assert not any(old in read(model) for old in ("A: Add dark mode", "Peat", "Ran far"))
    assert "No emoji" in model.requests[-1].system

    assert await live("2027-03-29T09:01+02:00") == [] and "Nothing is new" in read(model)


async def test_words_after_the_drafts_are_for_their_advisor(world, live, phone, model):
    await phone.ask("/coach Hello")
    world.commit("Add dark mode")
    await live("2027-03-15T09:01")
    assert (await phone.ask("Shorter, please")).speaker == "📣 Social media advisor"


async def test_a_post_whose_source_has_changed_is_mended_by_answering(world, live, phone, model):
    world.entries["one"] = "Peat is banned in 2028"
    _, draft, _ = await live("2027-03-15T09:01")
    text = draft.styled("pre")[0].strip()
    model.script(call("publish", text=text, when="2027-03-18T09:00"))
    await phone.tap(await phone.ask("Post the first on Thursday"), "Approve")
    await phone.ask("/coach Hello")
    world.entries["one"] = "Peat is banned in 2030"
    await live("2027-03-16T10:00")

    def mend(request):
        source = re.search(r"Source (s\w+): .*/one ", request.last)[1]
        post = re.search(r"waiting as (\w+)", request.history)[1]
        new = f"{text} In 2030."
        return together(
            call("save_draft", to="a", text=new, sources=[source], replaces="2027-03-15-a.md"),
            call("publish", text=new, when="2027-03-18T09:00", replaces=post),
        )

    model.script(call("read_sources"), mend)
    phone.send("Then mend it")
    card = (await phone.unread())[-1]
    assert "May I" in card.body and "In 2030." in card.body and "⚠️" not in card.body


async def test_a_note_is_new_only_in_its_new_lines(world, live, rada, model):
    long = "".join(f"Old line {number}.\n" for number in range(3000))
    world.note("Compost.md", f"---\nupdated: 2027-03-10\n---\n{long}Worms like coffee.\n")
    await live("2027-03-15T09:01")
    assert "Worms like coffee" in read(model) and "connected: field_notes; for any" in read(model)
    world.note("Compost.md", f"---\nupdated: 2027-03-16\n---\n{long}Worms like coffee.\n")
    await live("2027-03-16T12:00")
    assert "changed: true" not in rada.read("workspaces/social/artifacts/drafts/*-a.md")
    world.note("Compost.md", f"{long}Turn it in May.\nWorms like coffee.\n")
    await live("2027-03-22T09:01")
    assert "Turn it" in read(model) and "Old line" not in read(model) and "Worms" not in read(model)


async def test_a_blog_is_read_by_its_feed_whatever_an_entry_holds(world, live, model, site):
    site.pages["/rss"] = site.pages["/feed"]
    site.pages["/feed"] = '<html><link rel="alternate" type="application/rss+xml" href="/rss">'
    world.entries["one"] = "Peat\x08is banned"
    await live("2027-03-15T09:01")
    assert "Peat is banned" in read(model)


async def test_a_failed_run_or_source_loses_nothing(world, live, phone, model, site):
    world.commit("Add dark mode")
    world.entries["one"] = "Peat"
    feed = site.pages.pop("/feed")
    model.script(
        call("read_sources"), call("fail_job", reason="I lost the thread"), cause="heartbeat"
    )
    failure = next(one for one in await live("2027-03-15T09:01") if "could not do" in one.body)
    assert "“content desk”, because I lost the thread" in failure.body
    phone.press(failure, "Try again")
    shown = [await phone.next() for _ in range(4)]
    assert "Add dark mode" in read(model) and "404" in shown[-1].body
    site.pages["/feed"] = feed
    await live("2027-03-22T09:01")
    assert "Peat" in read(model) and "dark mode" not in read(model)


@pytest.mark.parametrize("change", ["revert", "entry"])
async def test_the_card_of_a_post_says_that_its_source_has_changed(
    world, live, phone, model, change
):
    world.commit("Start")
    world.commit("Add dark mode")
    world.entries["one"] = "Peat is banned"
    _, draft, _ = await live("2027-03-15T09:01")
    if change == "revert":
        world.git("revert", "--no-edit", "--quiet", "HEAD")
    else:
        world.entries["one"] = "Peat is not banned after all"
    model.script(call("publish", text=draft.styled("pre")[0].strip()))
    card = await phone.ask("Post it")
    assert re.search(r"drafted: (commit \w+ in app|http://news.example/one)\.", card.body)


async def test_the_chat_opens_no_hidden_folder_and_no_local_address(world, attempt, rada):
    (rada.user / ".ssh").mkdir()
    for source in ("~/.ssh", "~", "~/.rada/state", "http://router.lan/feed"):
        _, shown = await attempt(call("follow_sources", add=[source]))
        assert not any("May I" in one.body for one in shown)
