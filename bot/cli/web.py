"""`rada web`: prints a link to the page, which works once."""

import sys
from argparse import Namespace
from contextlib import AsyncExitStack

from bot.api.terminal import UsageError
from bot.app.features import build
from bot.app.parts import Parts
from bot.app.web.sessions import ADDRESS, LINK_SECONDS, Sessions
from bot.app.web.settings import WEB, first_address, own_url
from bot.home.home import Home
from channels.kind import Connection
from state import files, history


def run(home: Home, arguments: Namespace) -> int:
    parts = build(home)
    if arguments.revoke:
        _sessions(parts).revoke()
        print("Every device is signed out.")
    elif home.setting(WEB) is None:
        parts.editor.set({"web.listen": first_address()})
        history.commit_now(home.root, parts.store.commits, "Turn on the page")
        print("The page is now on in rada.yaml. Start `rada serve` anew, then run this again.")
    elif not is_shown(home):
        raise UsageError("The page is not running. Start `rada serve` anew, then run this again.")
    else:
        print(invitation(parts))
    return 0


def is_shown(home: Home) -> bool:
    if lock := files.try_lock(home.run / "web.lock"):
        lock.close()
    return lock is None


def invitation(parts: Parts) -> str:
    path = _sessions(parts).new_link()
    places = filter(None, (parts.store.notes.get(ADDRESS), own_url(parts.home)))
    links = "".join(f"\n    {place}{path}" for place in places)
    return f"Open this in a browser. It works once, for {LINK_SECONDS // 60} minutes:\n{links}\n"


async def show_page(parts: Parts, stack: AsyncExitStack) -> list[Connection]:
    """Gives no connection while the page is off, and then nothing of it is imported."""
    settings = parts.home.setting(WEB)
    if settings is None:
        return []
    from bot.app.web.server import connected

    connection = await stack.enter_async_context(connected(parts, settings))
    # A link is a key, and a service's output goes to a log.
    if sys.stdout.isatty() and not _sessions(parts).all():
        print(invitation(parts))
    else:
        print(f"The page is at {parts.store.notes.get(ADDRESS)}. `rada web` gives a link.")
    return [connection]


def _sessions(parts: Parts) -> Sessions:
    return Sessions(parts.home, parts.store.notes, parts.clock)
