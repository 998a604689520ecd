"""Offers MCP servers' tools as Rada's own."""

import asyncio
from functools import partial

from bot.api.context import Context
from bot.core.events import ShuttingDown, ToolNamed, TurnRuns, on
from bot.core.feature import Chore, Feature
from bot.core.report import Report
from bot.core.tools import Tool
from bot.features.mcp.servers import McpError, McpServers, load_library
from bot.features.mcp.settings import SERVERS, McpServer
from bot.features.mcp.tools import is_redone, plan
from bot.support.languages import retold
from bot.support.waits import cancel_on
from common.text import Text
from workspaces.fields import key_name, suggest
from workspaces.persona import Persona

_FIRST_WAIT = 10


def feature(rada: Context) -> Feature:
    servers = McpServers(rada.home, rada.store.notes)

    def tools_for(persona: Persona) -> list[Tool]:
        listed = (
            t for server in servers.granted(persona.boundaries) for t in servers.tools(server)
        )
        return [
            Tool(t.spec, partial(plan, servers, t), t.full_name, redoes=is_redone) for t in listed
        ]

    async def connect(persona: Persona, chat: str, stop: asyncio.Event) -> None:
        """Only a server whose tools are not known yet is waited for, and only once."""
        for server in servers.granted(persona.boundaries):
            is_unknown = not servers.has_tried(server) and not servers.tools(server)
            servers.start(server, partial(tell, chat, server))
            if is_unknown:
                await cancel_on(stop, load_library())  # That is not the server's time.
                await cancel_on(stop, servers.first_try(server, _FIRST_WAIT))

    def tell(chat: str, server: McpServer, error: McpError | None) -> None:
        if error:
            rada.messenger.say_once(chat, f"mcp:{server.name}", retold(error))
        else:
            rada.messenger.forget_said(f"mcp:{server.name}")

    async def check(report: Report) -> None:
        for server in rada.home.setting(SERVERS).values():
            with report.catching(McpError):
                await servers.connect(server)
                names = ", ".join(tool.full_name for tool in servers.tools(server))
                report.ok(f"The MCP server {server.name} has: {names}")

    def why_not_a_tool(tool: str) -> str:
        name, _, wanted = tool.partition(".")
        server = rada.home.setting(SERVERS).get(name)
        if server is None:
            return Text("there is no server {name}. Add it to `mcp` in rada.yaml.", name=name)
        known = [key_name(one.name) for one in servers.tools(server)]
        if known and wanted not in (*known, "*"):
            return Text(
                "{name} has no tool {wanted}. {fix}",
                name=name,
                wanted=wanted,
                fix=suggest(wanted, known),
            )
        return ""

    return Feature(
        tools_for=tools_for,
        chores=[Chore(lambda: load_library() if rada.home.setting(SERVERS) else None, 3600)],
        settings=[SERVERS],
        check=check,
        listeners=[
            on(ToolNamed, lambda event: why_not_a_tool(event.name)),
            on(ShuttingDown, lambda event: servers.close()),
            on(TurnRuns, lambda event: connect(event.persona, event.chat, event.stop)),
        ],
    )
