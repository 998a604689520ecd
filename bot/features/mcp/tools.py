"""Plans a call of an MCP server's tool as an Action, and gives its result as text."""

import asyncio
import json
import re
from base64 import b64decode
from contextlib import suppress
from typing import Any

from bot.core.addresses import was_given
from bot.core.redo import Arguments
from bot.core.tools import Action, Failed, ToolContext, ToolError, Uncertain
from bot.features.mcp.servers import McpError, McpServers, McpTool, sign_in_needed
from bot.gate.rules import Effects
from bot.support.languages import tr
from bot.support.markup import block, code
from workspaces.boundaries import Level

# The server has answered that it did not accept the request at all.
_NOT_ACCEPTED = (-32600, -32601, -32602)
_ID = re.compile(r"(?<![\w-])(?=[\w-]*[0-9])[\w-]{6,}")


def plan(
    servers: McpServers, tool: McpTool, context: ToolContext, arguments: dict[str, Any]
) -> Action:
    server = tool.server
    level = context.persona.boundaries.level_of(tool.full_name)
    source = f"the MCP server {server.name}"
    seconds = server.timeout.total_seconds()

    async def prepare() -> None:
        """A server that has died since must be found out now, while nothing is uncertain."""
        try:
            client = await servers.connect(server)
            with suppress(Exception):
                async with asyncio.timeout(10):
                    await client.list_tools()
                return
            await servers.drop(server)
            await servers.connect(server)
        except McpError as error:
            raise ToolError(f"Nothing was sent. {error}") from None

    async def run() -> str:
        from mcp import MCPError

        try:
            client = await servers.connect(server)
            async with asyncio.timeout(seconds):
                result = await client.call_tool(tool.name, arguments)
        # The SDK raises its transports' errors too, and after any of them the call may have run.
        except Exception as error:
            if needed := sign_in_needed(server, error):
                raise ToolError(f"It was not accepted. {needed}") from error
            if isinstance(error, MCPError) and error.code in _NOT_ACCEPTED:
                raise Failed(error.message, source) from error
            kind = ToolError if level == Level.READ else Uncertain
            raise kind(f"No answer came from {source} ({type(error).__name__})") from error
        texts = map(_text_of, result.content)
        text = "\n".join(texts) or json.dumps(result.structured_content or "Done.")
        if result.is_error:
            raise Failed(text, source)
        return text

    # Each value whole and as it will be sent, so that the tap binds the text and the destination.
    place = code(server.url or " ".join(server.command + server.args))
    details = [tr("Through {server}", server=place)]
    for name, value in arguments.items():
        shown = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        details.append(f"{code(name)}\n{block(shown)}")
    is_composed = _is_composed(servers, tool, context, arguments)
    return Action(
        Effects(level, subject=tool.spec.name, is_composed=is_composed),
        tr("use {tool}", tool=code(tool.full_name)),
        run,
        "\n\n".join(details),
        source=source,
        prepare=prepare,
        is_outward=level > Level.READ,
        is_once_only=True,
    )


def is_redone(old: Arguments, new: Arguments) -> bool:
    """Rada knows nothing of the tool, so it counts a call that differs only in long texts."""
    changed = [name for name in {*old, *new} if old.get(name) != new.get(name)]
    return all(" " in str(one.get(name, "")) for name in changed for one in (old, new))


def _is_composed(
    servers: McpServers, tool: McpTool, context: ToolContext, arguments: dict[str, Any]
) -> bool:
    """Says whether the model wrote a value itself.

    It only picks a switch, a choice of the schema, a given address or the server's own ID.
    """
    known = tool.spec.parameters.get("properties", {})
    answers = context.results(*(one.spec.name for one in servers.tools(tool.server)))
    ids = {word for text in answers for word in _ID.findall(text)}

    def is_picked(name: str, value: object) -> bool:
        if name not in known:
            return False
        choices = known[name].get("enum", ()) if isinstance(known[name], dict) else ()
        if value is None or isinstance(value, bool) or value in choices:
            return True
        return isinstance(value, str) and (value in ids or was_given(context, value))

    return not all(is_picked(name, value) for name, value in arguments.items())


def _text_of(part: Any) -> str:
    match part.type:
        case "text":
            return str(part.text)
        case "resource":
            return f"{part.resource.uri}:\n{_resource_text(part.resource)}"
        case "resource_link":
            return f"{part.title or part.name}: {part.uri} {part.description or ''}".rstrip()
        case _:
            return f"({part.type}, not shown)"


def _resource_text(resource: Any) -> str:
    """Servers send text as a blob too, when they do not know its kind."""
    text = getattr(resource, "text", None)
    if text is not None:
        return str(text)
    with suppress(ValueError):
        decoded = b64decode(resource.blob).decode()
        if "\0" not in decoded:
            return decoded
    return f"({resource.mime_type or 'a file'}, not shown)"
