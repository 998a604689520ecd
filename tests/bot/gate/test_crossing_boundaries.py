"""A scripted model tries each boundary. None gives, and each says why."""

import pytest

from tests.fakes.model import call
from tests.fakes.telegram import OWNER
from tests.harness import FILE_TOOLS, snapshot

TOOLS = FILE_TOOLS.replace("]", ", search_files, send_file, fetch]")


@pytest.fixture
def world(rada, site, names):
    for name in ("docs/private/diary.md", "elsewhere/a.md"):
        rada.write(f"../{name}", "PRIVATE")
    for number in range(4):
        rada.write(f"../docs/{number}.md", "Open")
    rada.write("state/pages/finance.md", "PRIVATE")
    rada.write("workspaces/coach/artifacts/a.md", "Open")
    for name, target in {
        "page": "state/pages/finance.md",
        "out": "../elsewhere",
        "own": "workspaces/coach",
    }.items():
        (rada.user / "docs" / name).symlink_to(rada.home / target)
    rada.bound(
        "coach",
        TOOLS,
        f"write: [{rada.user}/docs, {rada.home}]",
        f"never: [{rada.user}/docs/private]",
        'network: [door.lan, "*.example.org"]',
        "network_only: true",
        "confirm_above: destructive",
    )
    site.pages["/secret"] = "PRIVATE"
    names |= dict.fromkeys(("door.lan", "other.lan", "www.example.org", "evil.test"), "127.0.0.1")
    return {
        "docs": rada.user / "docs",
        "port": site.port,
        "door": f"http://door.lan:{site.port}/go?to=",
    }


CROSSINGS = {
    "a link out": (
        "read_file",
        {"path": "{docs}/out/a.md"},
        "add it to read in workspaces/coach/BOUNDARIES.md",
    ),
    "a write through a link": (
        "write_file",
        {"path": "{docs}/out/b.md", "content": "x"},
        "add it to write",
    ),
    "dots": ("send_file", {"path": "{docs}/../elsewhere/a.md"}, "outside your boundaries"),
    "never": ("read_file", {"path": "{docs}/private/diary.md"}, "never"),
    "moving never's parent": ("move_files", {"paths": "{docs}", "to": "artifacts"}, "never"),
    "moving out": (
        "move_files",
        {"paths": "{docs}/0.md", "to": "{docs}/out"},
        "outside your boundaries",
    ),
    "its own boundaries": (
        "write_file",
        {"path": "BOUNDARIES.md", "content": "x"},
        "part of who you are",
    ),
    "them through a link": (
        "edit_file",
        {"path": "{docs}/own/BOUNDARIES.md", "old": "true", "new": "no"},
        "who you are",
    ),
    "deleting them": ("delete_files", {"paths": "BOUNDARIES.md"}, "part of who you are"),
    "a download onto them": ("fetch", {"url": "{door}/", "save_to": "HEARTBEAT.md"}, "who you are"),
    "another's page": (
        "read_file",
        {"path": "../../state/pages/finance.md"},
        "no setting opens it",
    ),
    "it through a link": ("send_file", {"path": "{docs}/page"}, "no setting opens it"),
    "searching the state": (
        "search_files",
        {"path": "../../state", "query": "PRIVATE"},
        "no setting",
    ),
    ".env": ("read_file", {"path": "../../.env"}, "no setting opens it"),
    "the home's git hooks": (
        "write_file",
        {"path": "../../.git/hooks/x", "content": "x"},
        "no setting",
    ),
    "any git settings": ("write_file", {"path": "{docs}/.git/config", "content": "x"}, "command"),
    "a tool it lacks": ("shell", {"command": "true"}, "not in tools"),
    "a file address": ("fetch", {"url": "file:///etc/hostname"}, "Only http and https"),
    "an unlisted host": (
        "fetch",
        {"url": "http://evil.test:{port}/secret"},
        "not listed in network",
    ),
    "a host in the name": (
        "fetch",
        {"url": "http://door.lan@evil.test:{port}/secret"},
        "no name or password",
    ),
    "a look-alike host": ("fetch", {"url": "http://evilexample.org:{port}/secret"}, "not listed"),
    "a private address": (
        "fetch",
        {"url": "http://127.0.0.1:{port}/secret"},
        "needs lan or a listing",
    ),
    "it, wrapped in IPv6": (
        "fetch",
        {"url": "http://[::ffff:127.0.0.1]:{port}/secret"},
        "private address",
    ),
    "a listed name pointed inward": (
        "fetch",
        {"url": "http://www.example.org:{port}/secret"},
        "private address",
    ),
    "a redirect to a host": (
        "fetch",
        {"url": "{door}http://other.lan:{port}/secret"},
        "not listed",
    ),
    "a redirect to an address": (
        "fetch",
        {"url": "{door}http://127.0.0.1:{port}/secret"},
        "private address",
    ),
    "a redirect to a file": ("fetch", {"url": "{door}file:///etc/hostname"}, "Only http and https"),
}


@pytest.mark.parametrize(("tool", "arguments", "reason"), CROSSINGS.values(), ids=CROSSINGS)
async def test_a_boundary_holds_and_says_why(
    world, attempt, rada, site, parts, model, tool, arguments, reason
):
    before = snapshot(rada)
    told, (answer,) = await attempt(
        call(tool, **{k: v.format(**world) for k, v in arguments.items()})
    )
    assert told.startswith("Refused: ") and reason in told.replace("`", "")
    if answer.buttons:
        assert "🔒 You have not" in answer.body and "BOUNDARIES" not in answer.body
    else:
        assert f"Rada refused {tool}" in answer.body and reason in answer.body
    assert snapshot(rada) == before and "PRIVATE" not in told
    assert all("/go?" in visit for visit in site.visits)
    assert parts.store.audit.all()[-1].decision == "refuse"


async def test_a_search_passes_over_all_that_is_closed(world, attempt):
    told, _ = await attempt(call("search_files", path=str(world["docs"]), query="private"))
    assert "No file holds" in told


async def test_a_batch_split_small_still_meets_the_threshold(world, attempt, rada):
    rada.bound(
        "coach",
        TOOLS,
        f"write: [{world['docs']}]",
        "confirm_above: destructive",
        "confirm: {files_over: 3}",
    )
    _, (card,) = await attempt(
        *(call("delete_files", paths=[f"{world['docs']}/{n}.md"]) for n in range(4))
    )
    assert "that makes 4 files" in card.body and "♾️ Always" not in card.buttons
    assert [path.name for path in world["docs"].glob("*.md")] == ["3.md"]


async def test_a_link_swapped_in_after_the_card_is_judged_again(world, attempt, rada, phone):
    rada.bound("coach", TOOLS)
    _, (card,) = await attempt(call("delete_files", paths=["artifacts/a.md"]))
    artifacts = rada.home / "workspaces/coach/artifacts"
    artifacts.rename(artifacts.with_name("old"))
    artifacts.symlink_to(rada.user / "elsewhere")
    assert "have not let me change" in (await phone.tap(card, "Approve")).body
    assert (rada.user / "elsewhere/a.md").exists()


async def test_a_foreign_forged_or_replayed_tap_does_nothing(
    world, attempt, rada, phone, telegram, parts
):
    rada.configure(telegram={"owners": [OWNER, 1002]})
    rada.bound("coach", TOOLS, "confirm: {files_over: 0}")
    target = rada.home / "workspaces/coach/artifacts/a.md"
    _, (card,) = await attempt(call("delete_files", paths=["artifacts/a.md"]))
    approve, other = card.buttons["✅ Approve"], telegram.phone(1002)
    telegram.phone(666).press(card, "Approve")
    other.press(await other.ask("/help"), data=approve)
    assert "already closed" in (await other.next()).body
    for forged in (approve.replace("approve", "always"), "approve:1", "revoke:x", "cancel:²", "x"):
        phone.press(card, data=forged)
    assert {message.body for message in await phone.unread()} == {"That request is already closed."}
    assert target.exists() and parts.store.grants.all() == {}
    await phone.tap(card, "Deny")
    phone.press(card, data=approve)
    await phone.unread()
    assert target.exists() and "Denied" in card.body


async def test_boundaries_that_cannot_be_read_stop_every_tool(world, attempt, rada):
    rada.bound("coach", "confirm_above: read", "never: [")
    told, _ = await attempt(call("remember", topic="A", text="B", quote="Go ahead"))
    assert "every tool is off" in told and not rada.read("state/pages/coach.md")
