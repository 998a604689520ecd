"""`rada login` signs in to a hosted MCP server, in a browser on this machine or on any other."""

import asyncio
import sys
import threading
from argparse import ArgumentParser, Namespace
from contextlib import suppress

import httpx
from mcp.client.oauth import OAuthError, PreRegistrationRequiredError, authorize_in_browser

from bot.api.shell import Shell
from bot.api.terminal import UsageError
from bot.features.mcp.oauth import auth_for
from bot.features.mcp.servers import McpError, McpServers, SignInNeeded
from bot.features.mcp.settings import SERVERS, McpServer
from bot.home.home import Home
from bot.home.logs import start_logging
from bot.support.proxies import is_loopback
from workspaces.fields import suggest

_ELSEWHERE = (
    "In a browser on another machine, the last page will not load. Paste that page's address here."
)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("server", help="its name under `mcp` in rada.yaml")


def run(shell: Shell, arguments: Namespace) -> int:
    home = shell.home
    servers = McpServers(home, shell.open(home).store.notes)
    hosted = {name: server for name, server in home.setting(SERVERS).items() if server.url}
    server = hosted.get(arguments.server)
    if server is None:
        where = f"`mcp` in {home.settings_file} has no server {arguments.server} with a `url`."
        raise UsageError(f"{where} {suggest(arguments.server, hosted) if hosted else 'Add it.'}")
    start_logging(home.run, home.redact)
    try:
        names = asyncio.run(_sign_in(home, servers, server))
    except PreRegistrationRequiredError:
        fix = f"Make a token on its site, and name its variable in `mcp.{server.name}.key_env`."
        raise UsageError(f"{server.name} lets no new program sign in. {fix}") from None
    except (OAuthError, McpError) as error:
        print(f"rada: Not signed in to {server.name}: {error}", file=sys.stderr)
        return 1
    print(f"{server.name} is ready. Its tools, for `tools` in a BOUNDARIES.md: {', '.join(names)}")
    return 0


async def _sign_in(home: Home, servers: McpServers, server: McpServer) -> list[str]:
    try:
        await servers.connect(server)
    except SignInNeeded as needed:
        print(_ELSEWHERE)
        threading.Thread(target=_visit_pasted_addresses, daemon=True).start()
        await authorize_in_browser(auth_for(home, server.url), needed.challenge)
        await servers.connect(server)
    finally:
        await servers.close()
    return [tool.full_name for tool in servers.tools(server)]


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
