"""`rada init`, and the first run's set-up."""

import asyncio
from argparse import Namespace
from contextlib import aclosing

from bot.api.terminal import can_ask
from bot.app import starter_files
from bot.app.channel_host import HomeMachine
from bot.app.channels import KINDS, is_any_set_up
from bot.app.parts import Parts
from bot.app.web.settings import first_address
from bot.cli import model
from bot.home.edit import model_yaml
from bot.home.home import Home
from bot.home.model_settings import ModelSettings
from bot.home.settings import VERSION, machine_zone
from bot.models.base import Usage
from state import files, history
from workspaces.fields import find_zone

_SETTINGS = """\
# Every key is described in Rada's docs/settings.md. Edits take effect at the next message.
version: {version}
timezone: {timezone}
language: en
default_persona: coach
quiet_hours: 22:00-08:00
model:{model}
{channels}memory:
  read_budget: 30000
  conversation_gap: 30m
  share_my_words: true
  share_my_files: true
limits:
  daily_tokens: 2000000
  daily_background_tokens: 200000
"""


_WEB = "Also show Rada as a web page, to this machine alone? [Y/n] "


def run(home: Home, arguments: Namespace) -> int:
    set_up(home, asks=can_ask() and not arguments.yes)
    print("Ready. Run `rada` to start.")
    return 0


def set_up(home: Home, asks: bool) -> None:
    """rada.yaml is written last, so that an interrupted set-up starts again."""
    print(f"Setting up Rada in {home.root}")
    home.close_to_others()
    home.run.mkdir(mode=0o700, exist_ok=True)
    for kind, added in starter_files.add_missing(home).items():
        print(f"{kind} added: {', '.join(added) or 'none, all are there'}.")
    # The database opens only once there are settings.
    checks: list[tuple[ModelSettings, str, Usage]] = []
    if home.settings_file.exists():
        print("rada.yaml is there already, and stays as it is.")
    else:
        text = _first_settings(home, asks, lambda *check: checks.append(check))
        files.replace(home.settings_file, text)
    history.commit_now(home.root, None, "Set up the home")
    if checks:
        asyncio.run(_count(home, checks))


async def _count(home: Home, checks: list[tuple[ModelSettings, str, Usage]]) -> None:
    async with aclosing(Parts(home)) as parts:
        for check in checks:
            parts.spend.record_check(*check)


def _first_settings(home: Home, asks: bool, count: model.OnCheck) -> str:
    chosen = model_yaml(model.choose(home, asks, count))
    zone = _time_zone(asks)
    channels = "".join(kind.set_up(HomeMachine(home), asks) for kind in KINDS if kind.set_up)
    text = _SETTINGS.format(version=VERSION, timezone=zone, model=chosen, channels=channels)
    if asks and not is_any_set_up(home) and not input(_WEB).strip().lower().startswith("n"):
        text += f'web: {{listen: "{first_address()}"}}\n'
    elif asks:
        print("`rada web` adds a page where you can see all that Rada knows.")
    return text


def _time_zone(asks: bool) -> str:
    default = str(find_zone(str(machine_zone())) or "UTC")
    while asks:
        if zone := find_zone(input(f"Your time zone [{default}]: ").strip() or default):
            return str(zone)
        print("That is not a time zone. Write one like Europe/Prague.")
    return default
