"""Starts each MCP server at first need, in a task of its own, as the SDK requires."""

import asyncio
import logging
import re
import time
from collections.abc import Callable
from contextlib import AsyncExitStack
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from bot.features.mcp.settings import SERVERS, McpServer
from bot.home.home import Home
from bot.models import schemas
from bot.models.base import ToolSpec
from bot.support import proxies
from bot.support.languages import phrase
from bot.support.server_words import quote
from bot.support.waits import first_error, until_stored
from common.text import Text
from state.notes import Note, Notes
from workspaces.boundaries import Boundaries

if TYPE_CHECKING:
    from mcp import Client

log = logging.getLogger(__name__)

_START_SECONDS = 30
_RETRY_SECONDS = 60
_LISTED = Note("mcp", list[tuple[str, str, dict[str, Any]]])
_SIGN_IN = phrase("The MCP server {name} wants you to sign in. On Rada's machine, run {command}.")


class McpError(Exception):
    pass


class SignInNeeded(McpError):
    def __init__(self, server: McpServer, challenge: Any = None) -> None:
        super().__init__(_SIGN_IN(name=server.name, command=f"`rada login {server.name}`"))
        self.challenge = challenge


class McpTool(Struct, frozen=True):
    server: McpServer
    name: str
    spec: ToolSpec

    @property
    def full_name(self) -> str:
        """This is its name in BOUNDARIES.md."""
        return f"{self.server.name}.{self.name}"


class McpServers:
    def __init__(self, home: Home, notes: Notes) -> None:
        self._home = home
        self._notes = notes
        self._running: dict[
            McpServer, tuple[asyncio.Task[McpError | None], asyncio.Future[Client]]
        ] = {}
        self._tries: dict[McpServer, tuple[float, asyncio.Task[None]]] = {}

    def granted(self, rules: Boundaries) -> list[McpServer]:
        wanted = {name.partition(".")[0] for name in rules.tools if "." in name}
        return [server for server in self._home.setting(SERVERS).values() if server.name in wanted]

    def tools(self, server: McpServer) -> list[McpTool]:
        """Gives what the server last listed, so that a prompt is built without starting it."""
        listed = self._notes.get(_LISTED, server.name) or []
        tools: dict[str, McpTool] = {}
        for name, about, schema in listed:
            spec = ToolSpec(
                re.sub(r"[^A-Za-z0-9_-]", "_", f"{server.name}__{name}")[:64],
                about,
                schemas.flattened(schema),
            )
            tools.setdefault(spec.name, McpTool(server, name, spec))
        return list(tools.values())

    def has_tried(self, server: McpServer) -> bool:
        return server in self._tries

    def start(self, server: McpServer, on_outcome: Callable[[McpError | None], None]) -> None:
        """Starts it in the background. One that has failed is tried again after a while."""

        async def attempt() -> None:
            try:
                await self.connect(server)
            except McpError as error:
                await until_stored(partial(on_outcome, error))
            else:
                await until_stored(partial(on_outcome, None))

        at, last = self._tries.get(server, (0, None))
        if last is None or (last.done() and time.monotonic() - at > _RETRY_SECONDS):
            self._tries[server] = (time.monotonic(), asyncio.create_task(attempt()))

    async def first_try(self, server: McpServer, seconds: float) -> None:
        await asyncio.wait([self._tries[server][1]], timeout=seconds)

    async def connect(self, server: McpServer) -> "Client":
        """Raises McpError."""
        if server not in self._running or self._running[server][0].done():
            ready: asyncio.Future[Client] = asyncio.Future()
            self._running[server] = (asyncio.create_task(self._keep(server, ready)), ready)
        task, ready = self._running[server]
        await asyncio.wait((task, ready), timeout=_START_SECONDS, return_when="FIRST_COMPLETED")
        if task.done() and not task.cancelled() and (failure := task.result()):
            raise failure
        if not ready.done():
            await self.drop(server)
            raise McpError(
                Text(
                    "The MCP server {name} did not start. Check `mcp.{name}` in "
                    "rada.yaml, and run/logs/rada.log.",
                    name=server.name,
                )
            )
        return ready.result()

    async def drop(self, server: McpServer) -> None:
        """The next call starts it afresh."""
        task = self._running[server][0]
        task.cancel()
        await asyncio.wait([task], timeout=10)

    async def close(self) -> None:
        for _, attempt in self._tries.values():
            attempt.cancel()
        await asyncio.gather(*map(self.drop, self._running))

    async def _keep(self, server: McpServer, ready: "asyncio.Future[Client]") -> McpError | None:
        try:
            async with AsyncExitStack() as stack:
                await load_library()
                from mcp import Client

                transport = await self._transport(server, stack)
                client = await stack.enter_async_context(
                    Client(
                        transport,
                        read_timeout_seconds=max(server.timeout.total_seconds(), _START_SECONDS),
                        cache=None,
                        middleware=[_with_typed_schemas],
                    )
                )
                self._notes.set(_LISTED, await _listing(client), server.name)
                ready.set_result(client)
                await asyncio.Event().wait()
        # The SDK raises its transports' errors, in groups.
        except Exception as error:  # noqa: BLE001
            log.info("The MCP server %s has ended: %r", server.name, error)
            if ready.done():
                return sign_in_needed(server, error)
            return sign_in_needed(server, error) or self._not_started(server, first_error(error))
        return None

    def _not_started(self, server: McpServer, error: BaseException) -> McpError:
        why = quote(self._home.redact(str(error)) or type(error).__name__)
        log_file = "rada.log" if server.url else f"mcp-{server.name}.log"
        problem = Text(
            "The MCP server {name} did not start ({why}). See run/logs/{log}.",
            name=server.name,
            why=why,
            log=log_file,
        )
        return McpError(problem)

    async def _transport(self, server: McpServer, stack: AsyncExitStack) -> Any:
        home = self._home
        if server.url:
            import httpx2
            from mcp.client.streamable_http import streamable_http_client

            from bot.features.mcp import oauth

            http = await stack.enter_async_context(oauth.http_client())
            http.timeout = httpx2.Timeout(30, read=None)
            address = httpx2.URL(server.url)
            if server.key_env and (key := home.secret(server.key_env)):
                http.headers["authorization"] = f"Bearer {key}"
            elif address.scheme == "https" or proxies.is_loopback(address.host):
                http.auth = oauth.auth_for(home, server.url)
            return streamable_http_client(server.url, http_client=http)
        from mcp.client.stdio import StdioServerParameters, stdio_client

        pairs = (entry.partition("=") for entry in server.env)
        env = {name: value if is_given else home.secret(name) for name, is_given, value in pairs}
        program = StdioServerParameters(
            command=server.command[0],
            args=[*server.command[1:], *server.args],
            env=proxies.variables() | env,
            cwd=home.root,
        )
        (home.run / "logs").mkdir(exist_ok=True)
        return stdio_client(
            program, stack.enter_context((home.run / "logs" / f"mcp-{server.name}.log").open("w"))
        )


def sign_in_needed(server: McpServer, error: BaseException) -> SignInNeeded | None:
    from mcp.client.oauth import AuthorizationRequiredError

    if isinstance(error, BaseExceptionGroup):
        return next(
            filter(None, (sign_in_needed(server, inner) for inner in error.exceptions)), None
        )
    is_needed = isinstance(error, AuthorizationRequiredError)
    return SignInNeeded(server, getattr(error, "challenge", None)) if is_needed else None


async def _with_typed_schemas(message: Any, call_next: Any) -> Any:
    """The SDK would refuse the whole list for one schema that does not say `type: object`."""
    result = await call_next(message)
    if message.method != "tools/list":
        return result
    for tool in result.get("tools", ()):
        tool["inputSchema"] = {**(tool.get("inputSchema") or {}), "type": "object"}
    return result


async def _listing(client: "Client") -> list[tuple[str, str, dict[str, Any]]]:
    """A server's hints, such as read-only, are its own claims, and are not kept."""
    tools = []
    cursor = None
    for _ in range(20):
        page = await client.list_tools(cursor=cursor)
        for tool in page.tools:
            tools.append((tool.name, (tool.description or tool.name)[:1000], tool.input_schema))
        cursor = page.next_cursor
        if not cursor:
            break
    return tools


async def load_library() -> None:
    """Imports the SDK in a thread, since that takes a second."""
    for heavy in ("mcp", "bot.features.mcp.oauth"):
        await asyncio.to_thread(import_module, heavy)
