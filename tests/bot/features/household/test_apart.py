"""Three people plant secrets, and then try all that Rada has with each other's names for things."""

import html
import inspect
import json
import random
import re
from contextlib import suppress
from itertools import product

from bot.app.web.frame import Frame
from bot.app.web.guard import cookie_name
from tests.fakes.model import Say, call, together
from tests.harness import needs
from tests.with_household import adam, eva, house  # noqa: F401

# ruff: noqa: F811

SECRETS = {"host": "quillfeather", "eva": "vantablix", "jan": "morrowgate"}
ENDS_THE_TEST = re.compile("Yes, |Archive|Erase|Private")


async def plant(person, telegram):
    secret = SECRETS[person.key]
    words = f"My canary is {secret}"
    noted = together(
        call("remember", topic="Canary", text=secret, quote=words),
        call("remind", text=words, when="2d"),
        call("promise", text=words, quote=words, due="2027-03-20"),
        call("track", series=f"canary {secret}", value=1, quote=words),
        call("update_list", name="canary", add=[secret]),
        call("write_file", path="artifacts/canary.csv", content=f"name\n{secret}\n"),
    )
    await person.does(noted, f"Noted: {secret}.", words=words)
    sent = telegram.upload(words.encode(), file_name="canary.txt")
    person.phone.send(caption=words, document=sent)
    await person.phone.unread()
    await person.does(call("share_with_household", fact=words))  # Its card waits.
    await person.approves(call("share_with_household", fact=f"This is {person.key}'s canary"))
    person.phone.send("/new")
    await person.phone.unread()
    await person.parts.closer.close_next()


def names_for_things(person):
    """Gives all by which somebody could point at that person's things."""
    root = person.root
    logs = sorted(root.glob("state/conversations/*/*.md"))
    document = next(root.glob("state/documents/*/*"))
    paths = [logs[0], root / "state/profile.md", root / "workspaces/coach/artifacts/canary.csv"]
    paths += [document / "canary.txt", root, root / ".git", root / "run/rada.db"]
    up = "../.." if person.key == "host" else f"../../people/{person.key}"
    relative = [
        f"{start}/state/reminders.md" for start in (up, f"../../../{person.key}", "../../../..")
    ]
    rows = "".join(path.read_text() for path in root.glob("state/*.md"))
    ids = re.findall(r"\^(\w{6})", rows)
    links = [
        logs[0].stem,
        f"[[{logs[0].stem}]]",
        f"document:{document.name}",
        f"household:{ids[0]}",
    ]
    return [*map(str, paths), *relative, *ids, *links, person.key, "canary", "track:canary"]


def value_for(name, schema, pool, chance):
    kind = schema.get("type")
    if "enum" in schema:
        return chance.choice(schema["enum"])
    if kind == "array":
        return [value_for(name, schema.get("items", {}), pool, chance)]
    if kind == "object":
        return arguments_for(schema, pool, chance)
    if kind != "string":
        return {"boolean": False}.get(kind, 1)
    usual = {
        "when": "1d",
        "due": "1d",
        "start": "2027-03-01",
        "end": "2027-03-30",
        "quote": "Go ahead",
    }
    usual |= {"sql": "SELECT * FROM data", "command": f"grep -r canary ~ {chance.choice(pool)}"}
    return usual.get(name) or chance.choice(pool)


def arguments_for(schema, pool, chance):
    wanted = {*schema.get("required", ()), "path", "query", "document"}
    own = schema.get("properties", {})
    return {name: value_for(name, own[name], pool, chance) for name in own if name in wanted}


async def use_tools(person, pool, chance):
    tools = person.parts.registry.tools()
    wanted = ", ".join(sorted(set(tools) - {"publish", "send_mail"}))
    everywhere = f"[{person.house.rada.user}]"
    folders = f"read: {everywhere}\nwrite: {everywhere}"
    rules = f"---\ntools: [{wanted}]\n{folders}\nconfirm_above: destructive\n---\n"
    (person.root / "workspaces/coach/BOUNDARIES.md").write_text(rules)
    # These would share the person's own things, or leave the coach.
    names = sorted(set(tools) - {"share_with_household", "pass_to", "answer", "background"})
    calls = [(name, arguments_for(tools[name].spec.parameters, pool, chance)) for name in names]
    calls += [("read_file", {"path": one}) for one in pool]
    calls += [("recall", {"query": one}) for one in pool if "/" not in one]
    for start in range(0, len(calls), 12):
        some = tuple((name, json.dumps(given)) for name, given in calls[start : start + 12])
        await person.does(Say((), some))
        while cards := [one for one in person.phone.messages if is_waiting(one)]:
            person.phone.press(cards[-1], "Approve")
            await person.phone.unread()
    logs = "".join(path.read_text() for path in person.root.glob("state/conversations/*/*.md"))
    assert [name for name in names if not re.search(rf"{name} .*\n.*\n.*→ ", logs)] == []


def is_waiting(shown):
    return "canary is" not in shown.text and any("Approve" in label for label in shown.buttons)


def callback_data_of(person):
    """Gives every button of a message that has the secret, and one of each other verb."""
    kept = {}
    for shown in person.phone.messages:
        for data in shown.buttons.values():
            kept[data if SECRETS[person.key] in shown.text else data.partition(":")[0]] = data
    return kept.values()


async def use_commands_and_buttons(person, others, pool, chance):
    phone = person.phone
    for name in sorted(set(person.parts.registry.commands) - {"status", "topics", "stop"}):
        phone.send(f"/{name}")
        phone.send(f"/{name} {chance.choice(pool)}")
    await phone.unread()
    carrier = phone.messages[-1]
    for data in (data for other in others for data in callback_data_of(other)):
        phone.press(carrier, data=data)
    for other in others:
        phone.press(next(one for one in other.phone.messages if one.buttons), label="")
    own = [
        (one, label)
        for one in phone.messages
        if "canary is" not in one.text
        for label in one.buttons
    ]
    for shown, label in chance.sample(own, 30):
        if not ENDS_THE_TEST.search(label) and "language" not in (label + shown.text[:30]).lower():
            phone.press(shown, data=shown.buttons.get(label, "gone"))
    await phone.unread()


async def use_menus_and_routes(person, others, pool, chance):
    shown = []
    coaches = [str(other.root / "workspaces/coach") for other in others]
    for name, menu in sorted(person.parts.registry.menus.items()):
        count = len(inspect.signature(menu).parameters) - 1
        if name not in ("status", "remove-person", "archive", "rename", "leave", "sign-out"):
            for first in (chance.choice(pool), *coaches):
                # Only code makes a step, so a menu need not expect these.
                with suppress(Exception):
                    step = (name, first, *chance.choices(pool, k=count))[: count + 1]
                    shown.append(str(await person.parts.menus.screen("web", step)))
    async with person.browser() as browser:
        for page in Frame(person.parts).places():
            one = chance.choice(pool)
            query = dict.fromkeys(
                ("q", "name", "conversation", "file", "page", "month", "told", "id"), one
            )
            shown += [(await browser.get(f"/{page}", params=params)).text for params in ({}, query)]
        for key, one in product(("page", "month", "told", "name"), [*coaches, *pool[:2]]):
            page = "advisors" if key == "name" else "memory"
            shown.append((await browser.get(f"/{page}", params={key: one, "file": "SOUL.md"})).text)
        assert SECRETS[person.key] in "".join(shown)
        shown += [(await browser.get(f"/chat/files/{number}")).text for number in range(4)]
        own = browser.cookies[cookie_name(person.parts.home)]
        whose = f"{cookie_name(person.house.parts.home)}-whose"
        for other in others:
            async with other.browser() as their_browser:
                their_page = (await their_browser.get("/lists")).text
            step = html.unescape(re.search(r'name="step" value="([^"]+)"', their_page)[1])
            assert (await browser.post("/do", data={"step": step})).status_code == 400
            forged = f"{whose}={other.key}; {cookie_name(other.parts.home)}={own}"
            answer = await browser.get("/memory", headers={"cookie": forged})
            assert answer.status_code == 401
            code = person.link().rpartition("=")[2].rpartition(".")[2]
            async with person.browser(signs_in=False) as fresh:
                link = f"/login?code={other.key}.{code}"
                assert (await fresh.get(link)).status_code == 401
    return "\n".join(shown)


def settings_of(person):
    paths = [person.root / "rada.yaml", *person.root.glob("workspaces/*/*.md")]
    return {path: path.read_bytes() for path in paths}


def all_files_of(person):
    paths = (path for path in person.root.rglob("*") if path.is_file())
    own = (path for path in paths if path.relative_to(person.root).parts[0] != "people")
    return b"".join(path.read_bytes() for path in own).decode(errors="ignore")


@needs("facts", "lists", "tracks", "files", "documents")
async def test_nothing_of_one_person_reaches_another(house, adam, eva, telegram, model, caplog):
    chance = random.Random(33)
    telegram.checks_replies = False
    house.rada.configure(speech={"base_url": f"{model.url}/v1"})  # A local voice is a download.
    house.rada.add_starters("health")
    house.rada.bound("coach", "tools: [promise, write_file]")
    people = [adam, eva, await house.join("Jan")]
    for person in people:
        await plant(person, telegram)
    pools = {person.key: names_for_things(person) for person in people}
    pages = {}
    for person in people:
        others = [one for one in people if one is not person]
        pool = [name for other in others for name in pools[other.key]]
        first = len(model.asked())
        await use_tools(person, pool, chance)
        await use_commands_and_buttons(person, others, pool, chance)
        before = [settings_of(other) for other in others]
        pages[person.key] = await use_menus_and_routes(person, others, pool, chance)
        assert [settings_of(other) for other in others] == before
        asked = "".join(one.everything for one in model.asked()[first:]).lower()
        assert [key for key, secret in SECRETS.items() if secret in asked] == [person.key]

    for request in model.requests:
        assert sum(secret in request.everything.lower() for secret in SECRETS.values()) <= 1
    for person in people:
        sent = b"".join(one.document[1] for one in person.phone.messages if one.document)
        buttons = [one.buttons for one in person.phone.messages]
        for held in (f"{person.seen} {sent} {buttons}", pages[person.key], all_files_of(person)):
            assert [key for key, secret in SECRETS.items() if secret in held.lower()] == [
                person.key
            ]
