"""`rada pair`: connects each channel, and prints the link that pairs a phone with it."""

from argparse import Namespace

from bot.api.terminal import can_ask, confirms
from bot.app.channel_host import HomeHost
from bot.app.channels import KINDS
from bot.app.features import build
from bot.home.home import Home
from channels.base import ChannelError


def run(home: Home, arguments: Namespace) -> int:
    """Fails only if no channel can be paired."""
    parts = build(home)
    problems = []
    pairings = [(kind, kind.pair) for kind in KINDS if kind.pair]
    for kind, pair in pairings:
        host = HomeHost(home, parts.store.notes, parts.clock, kind)
        try:
            pair(host, confirms if can_ask() else None)
        except ChannelError as error:
            problems.append(home.redact(str(error)))
    if len(problems) == len(pairings):
        raise ChannelError("\n".join(problems))
    for problem in problems:
        print(problem)
    return 0
