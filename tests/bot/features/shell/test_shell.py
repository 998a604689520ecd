"""The shell under real bubblewrap."""

import shutil

import psutil
import pytest

from tests.fakes.model import call
from tests.fakes.server import until
from tests.harness import snapshot

pytestmark = pytest.mark.skipif(not shutil.which("bwrap"), reason="bubblewrap is not installed")


@pytest.fixture
def sh(rada, attempt):
    """The coach may write in the user's whole folder, and needs no tap."""
    for name in ("docs/private/diary.md", "docs/taxes/a.md", "vault/key.md", "../outside.md"):
        rada.write(f"../{name}", "PRIVATE")
    rada.write("../docs/open.md", "Open")
    rada.write("../../readable/a.md", "Readable")
    rada.write("state/pages/finance.md", "PRIVATE")
    (rada.user / "links").mkdir()
    (rada.user / "links/vault").symlink_to(rada.user / "vault")

    async def sh(command, network="none", **more):
        rada.bound(
            "coach",
            "tools: [shell]\nlevels: {shell: write}",
            f"write: [{rada.user}]\nread: [{rada.user.parent}/readable]\nnetwork: {network}",
            f"never: [{rada.user}/docs/private, {rada.user}/links/vault]",
            f"confirm: {{paths: [{rada.user}/docs/taxes], download_over: 50KB}}",
        )
        sh.before = snapshot(rada)
        return (await attempt(call("shell", command=f"U={rada.user}; {command}", **more)))[0]

    return sh


async def test_a_command_works_within_the_boundaries(sh, rada):
    told = await sh("cat $U/docs/open.md $U/../readable/a.md | tee artifacts/a $U/docs/b; exit 3")
    assert "<untrusted" in told and "Exit code 3.\nOpenReadable" in told
    assert (
        rada.read("workspaces/coach/artifacts/a")
        == (rada.user / "docs/b").read_text()
        == "OpenReadable"
    )


async def test_it_reads_nothing_closed_and_has_no_secret(sh, monkeypatch):
    monkeypatch.setenv("SOME_KEY", "PRIVATE")
    told = await sh(
        "grep -r . $U/.. $U/.rada/.env | cut -c1-200; env; cat /proc/[0-9]*/environ; ls $U/.rada"
    )
    assert "Open" in told and "PATH=" in told
    assert not any(word in told for word in ("PRIVATE", "TELEGRAM", "finance persona", "rada.yaml"))


@pytest.mark.parametrize(
    "command",
    [
        "echo x >> BOUNDARIES.md || echo x > SOUL.md || rm AGENTS.md",
        "echo x > $U/.rada/rada.yaml || mv $U/.rada $U/mine",
        "echo x > $U/../readable/a.md || echo x > $U/docs/private/new.md",
        "mv $U/docs $U/moved || mv $U/docs/private $U/moved",
        "rm $U/links/vault || mv $U/links $U/moved",
        "umount $U/docs/private",
    ],
)
async def test_it_changes_nothing_closed_and_cannot_move_a_rule_away(sh, rada, command):
    assert "Exit code 0" not in await sh(command)
    assert snapshot(rada) == sh.before


async def test_it_reaches_only_listed_hosts(sh, site, names):
    names |= {"door.lan": "127.0.0.1", "other.lan": "127.0.0.1"}
    site.pages |= {"/a": "The page", "/big": b"x" * 500_000}
    direct = f"curl -sS -m 5 --noproxy '*' {site.url}/a"
    assert "The page" not in await sh(direct) + await sh(direct, "[door.lan]")
    told = await sh(f"curl -sS other.lan:{site.port}/a; curl -sS {site.url}/a", "[door.lan]")
    assert told.count("is not listed in `network`") == 2 and site.visits == []
    told = await sh(
        f"curl -sS door.lan:{site.port}/a; curl -sSp door.lan:{site.port}/a", "[door.lan]"
    )
    assert "The pageThe page" in told
    assert "download_over" in await sh(f"curl -s door.lan:{site.port}/big | wc -c", "[door.lan]")


def sleepers():
    return [p for p in psutil.process_iter(["cmdline"]) if p.info["cmdline"] == ["sleep", "987"]]


async def test_time_and_output_have_limits_and_stop_ends_it_all(sh, rada, phone, model):
    assert "ended after 1,000,000 bytes" in await sh("yes")
    assert "ended after 1 seconds" in await sh("setsid sleep 987 & sleep 987", seconds=1)
    await until(lambda: not sleepers())
    model.script(call("shell", command="sleep 987"))
    phone.send("Wait")
    await until(sleepers)
    assert "may or may not" in (await phone.ask("/stop")).body
    await until(lambda: not sleepers())


async def test_by_default_it_asks_and_shows_the_command(rada, attempt):
    rada.bound("coach", "tools: [shell]")
    _, (card,) = await attempt(call("shell", command="touch artifacts/a"))
    assert card.styled("pre") == ["touch artifacts/a"] and "Network: none" in card.body
    assert not rada.read("workspaces/coach/artifacts/*")


async def test_a_command_yields_the_processor_and_the_memory_to_rada(sh):
    told = await sh('nice; cat /proc/self/oom_score_adj; ulimit -H -d; echo "$0" \'a  "b"\'')
    niceness, half = min(psutil.Process().nice() + 10, 19), psutil.virtual_memory().total // 2048
    assert f'Exit code 0.\n{niceness}\n1000\n{half}\n/bin/sh a  "b"' in told
