"""`rada login`: signs in to a hosted MCP server, in a browser on this machine or on any other."""

import asyncio
import sys
import threading
from argparse import Namespace
from contextlib import aclosing, suppress

import httpx
from mcp.client.oauth import OAuthError, PreRegistrationRequiredError, authorize_in_browser

from bot.cli.main import UsageError
from bot.home import Home
from bot.logs import start_logging
from bot.proxies import is_loopback
from bot.services import Services
from bot.settings.tools import McpServer
from bot.tools import mcp_oauth
from bot.tools.mcp_servers import McpError, SignInNeeded
from workspaces.fields import suggest

_ELSEWHERE = (
    "In a browser on another machine, the last page will not load. Paste that page's address here."
)


def run(home: Home, arguments: Namespace) -> int:
    hosted = {server.name: server for server in home.settings.mcp if server.url}
    if (server := hosted.get(arguments.server)) is None:
        where = f"`mcp` in {home.settings_file} has no server {arguments.server} with a `url`."
        raise UsageError(f"{where} {suggest(arguments.server, hosted) if hosted else 'Add it.'}")
    start_logging(home)
    try:
        names = asyncio.run(_sign_in(home, server))
    except PreRegistrationRequiredError:
        fix = f"Make a token on its site, and name its variable in `mcp.{server.name}.key_env`."
        raise UsageError(f"{server.name} lets no new program sign in. {fix}") from None
    except (OAuthError, McpError) as error:
        print(f"rada: Not signed in to {server.name}: {error}", file=sys.stderr)
        return 1
    print(f"{server.name} is ready. Its tools, for `tools` in a BOUNDARIES.md: {', '.join(names)}")
    return 0


async def _sign_in(home: Home, server: McpServer) -> list[str]:
    async with aclosing(Services(home)) as services:
        try:
            await services.mcp.connect(server)
        except SignInNeeded as needed:
            print(_ELSEWHERE)
            threading.Thread(target=_visit_pasted_addresses, daemon=True).start()
            await authorize_in_browser(mcp_oauth.auth_for(home, server.url), needed.challenge)
            await services.mcp.connect(server)
        return [tool.full_name for tool in services.mcp.tools(server)]


def _visit_pasted_addresses() -> None:
    """The sign-in waits on this machine's loopback, which the other browser could not reach."""
    # Unbuffered: a thread that holds the lock of sys.stdin would hang the exit.
    with open(0, "rb", buffering=0, closefd=False) as typed:
        for line in typed:
            with suppress(httpx.HTTPError, httpx.InvalidURL):
                url = httpx.URL(line.decode(errors="replace").strip())
                if is_loopback(url.host) and httpx.get(url, trust_env=False).is_success:
                    return
            print("That is not its address. It begins with http://127.0.0.1 and holds `state=`.")
