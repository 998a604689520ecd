"""`rada service`, `rada usage` and the log."""

import json
import logging
import plistlib
import shlex

from bot.cli import service
from bot.home.home import Home
from bot.home.logs import start_logging
from tests.fakes.model import call
from tests.fakes.server import until
from tests.fakes.telegram import TOKEN


async def test_the_units_own_command_serves(rada, phone):
    assert "systemctl --user enable --now rada" in (await rada.run("service", "install")).out
    unit = rada.user / ".config/systemd/user/rada.service"
    assert TOKEN not in unit.read_text() and "Restart=always" in unit.read_text()
    line = next(line for line in unit.read_text().splitlines() if line.startswith("ExecStart="))
    *command, last = shlex.split(line.removeprefix("ExecStart="))
    await rada.run("service", "uninstall")
    assert not unit.exists()
    rada.command = command
    await rada.start(last)
    assert (await phone.ask("Hello")).body == "Fine."


async def test_launchd_starts_rada_again_unless_the_settings_are_wrong(rada, phone):
    agent = plistlib.loads(service.describe(Home(rada.home), "darwin").text.encode())
    assert agent["KeepAlive"] == {"SuccessfulExit": False}
    assert agent["StandardErrorPath"].endswith(".log")
    *rada.command, last = agent["ProgramArguments"]
    await rada.start(last)
    assert (await phone.ask("Hello")).body == "Fine."
    rada.process.terminate()
    assert await rada.process.wait() != 0

    rada.configure(timezone="Middle/Earth")
    ended = await rada.run(last)
    assert ended.code == 0 and "timezone" in ended.err


def test_an_odd_path_stays_one_word_for_systemd_and_launchd(tmp_path):
    home = Home(tmp_path / 'my 100% "$HOME"')
    assert f'"{tmp_path}/my 100%% \\"$$HOME\\"" "serve"' in service.describe(home, "linux").text
    agent = plistlib.loads(service.describe(home, "darwin").text.encode())
    assert agent["ProgramArguments"][-2:] == [str(home.root), "serve"] and agent["KeepAlive"]


async def test_usage_shows_tokens_and_money_by_persona_and_by_cause(rada, phone, model):
    rada.configure(model={"api": "anthropic", "prices": {"input": 10, "cached": 1, "output": 100}})
    rada.write("workspaces/finance/AGENTS.md", "---\nmodel: {name: unpriced}\n---\nCount.")
    rada.write("workspaces/finance/HEARTBEAT.md", "---\nevery: 1h\n---\n- Look")
    model.script(call("notify", text="Seen."), cause="heartbeat")
    await rada.start()
    await until(lambda: "Nothing due" in rada.read("state/conversations/*/*"))
    await phone.next()
    await phone.ask("/coach Hello")
    rows = json.loads((await rada.run("usage", "--json")).out)
    assert [(r["persona"], r["cause"], r["calls"], r["cached"], r["cost"]) for r in rows] == [
        ("coach", "chat", 1, 900, (5 * 10 + 100 * 12.5 + 900 * 1 + 7 * 100) / 1e6),
        ("finance", "heartbeat", 2, 1800, None),
    ]
    for text in ((await phone.ask("/usage")).body, (await rada.run("usage")).out):
        assert "heartbeat: 2,010 in (1,800 cached), 14 out" in text and "cost 0.002" in text


def test_the_log_rotates_and_holds_no_secret(rada):
    home, root = Home(rada.home), logging.getLogger()
    handlers = root.handlers[:]
    home.secret("TELEGRAM_BOT_TOKEN")
    start_logging(home.run, home.redact)
    for _ in range(120):
        logging.getLogger("bot").info("%s %s", TOKEN, "x" * 100_000)
    root.handlers[0].close()
    root.handlers[:] = handlers
    assert len(list(rada.home.glob("run/logs/*"))) == 4 and TOKEN not in rada.read("run/logs/*")
