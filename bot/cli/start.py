"""`rada` by itself sets up on the first run, and then serves or chats."""

from argparse import Namespace

from bot.api.terminal import can_ask
from bot.app.channels import is_any_set_up
from bot.cli import chat, init, serve
from bot.home.home import Home


def run(home: Home, arguments: Namespace) -> int:
    is_first_run = not home.settings_file.exists()
    if is_first_run:
        init.set_up(home, asks=can_ask())
    if is_any_set_up(home) and home.is_server:
        return serve.run(home, arguments)
    return chat.converse(home, greets=is_first_run, with_page=home.is_server)
