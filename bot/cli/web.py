"""`rada web`: prints a link to the page, which works once."""

import io
import sys
from argparse import Namespace
from contextlib import AsyncExitStack

from bot.api.terminal import UsageError
from bot.app.features import build
from bot.app.household.front import Front
from bot.app.parts import Parts
from bot.app.web.sessions import ADDRESS, LINK_SECONDS, Sessions, address_of
from bot.app.web.settings import WEB, first_address, is_shown, own_url
from bot.home.home import Home
from channels.kind import Connection
from state import history


def run(home: Home, arguments: Namespace) -> int:
    parts = build(home)
    was_off = home.setting(WEB) is None
    if home.host and (was_off or arguments.url):
        raise UsageError("The page and its address are the host's. Run this without --home.")
    if was_off and not arguments.revoke:
        parts.editor.set({"web.listen": first_address()})
        history.commit_now(home.root, parts.store.commits, "Turn on the page")
    if arguments.url and not arguments.revoke:
        parts.editor.set({"web.url": arguments.url.rstrip("/")})
        history.commit_now(home.root, parts.store.commits, "Set the page's address")
    if arguments.revoke:
        _sessions(parts).revoke()
        print("Every device is signed out.")
    elif was_off:
        print("The page is now on in rada.yaml. Start `rada serve` anew, then run this again.")
    elif not is_shown(home):
        raise UsageError("The page is not running. Start `rada serve` anew, then run this again.")
    else:
        print(invitation(parts))
    return 0


def invitation(parts: Parts) -> str:
    path = _sessions(parts).new_link()
    url = own_url(parts.home)
    links = [f"{place}{path}" for place in (address_of(parts.home), url) if place]
    lines = [
        f"Open this in a browser. It works once, for {LINK_SECONDS // 60} minutes:\n",
        *(f"    {link}" for link in links),
        "",
        _as_qr_code(links[-1]),
    ]
    if not url:
        lines.append("A phone needs an HTTPS address for it: see `rada web --url` in the manual.\n")
    return "\n".join(lines)


def _as_qr_code(link: str) -> str:
    import segno

    drawn = io.StringIO()
    segno.make(link, error="L").terminal(drawn, border=2, compact=True)
    # The blocks are its light parts, so they have to be light in any terminal's colours.
    start, end = ("\x1b[97;40m", "\x1b[0m") if sys.stdout.isatty() else ("", "")
    text = "".join(f"    {start}{row}{end}\n" for row in drawn.getvalue().splitlines())
    return text if (sys.stdout.encoding or "").lower().startswith("utf") else ""


async def show_page(
    parts: Parts, stack: AsyncExitStack, front: Front | None = None
) -> list[Connection]:
    """Gives no connection while the page is off, and then nothing of it is imported."""
    settings = parts.home.setting(WEB)
    if settings is None:
        return []
    from bot.app.web.server import connected

    connection = await stack.enter_async_context(
        connected(parts, settings, front.pages if front else None)
    )
    # A link is a key, and a service's output goes to a log.
    if sys.stdout.isatty() and not _sessions(parts).all():
        print(invitation(parts))
    else:
        print(f"The page is at {parts.store.notes.get(ADDRESS)}. `rada web` gives a link.")
    return [connection]


def _sessions(parts: Parts) -> Sessions:
    return Sessions(parts.home, parts.store.notes, parts.clock)
