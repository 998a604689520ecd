"""Reads the `mcp` section of rada.yaml."""

import re
import shlex
from datetime import timedelta
from typing import Annotated

from msgspec import Struct, structs

from bot.home.settings import Setting
from common.text import Text
from workspaces import typed
from workspaces.fields import Fields
from workspaces.typed import Url


def _words(fields: Fields, key: str) -> tuple[str, ...]:
    """Takes a list, or one line that is split as a shell would."""
    try:
        return fields.texts(key) if fields.is_list(key) else tuple(shlex.split(fields.text(key)))
    except ValueError:
        raise fields.error(key, Text("has a quotation mark that is not closed.")) from None


class _Keys(Struct, frozen=True):
    command: Annotated[tuple[str, ...], _words] = ()
    args: Annotated[tuple[str, ...], _words] = ()
    env: tuple[str, ...] = ()
    url: Url = ""
    key_env: str = ""
    timeout: timedelta = timedelta(seconds=60)


class McpServer(_Keys, frozen=True):
    name: str = ""


def _server(section: Fields, name: str) -> McpServer:
    keys = typed.read(section.section(name), _Keys)
    if not re.fullmatch(r"[a-z0-9]+(_[a-z0-9]+)*", name) or len(name) > 24:
        raise section.error(name, Text("is no name for a server. Use up to 24 of a-z, 0-9 and _."))
    if bool(keys.command) == bool(keys.url):
        raise section.error(name, Text("needs either `command` or `url`."))
    return McpServer(**structs.asdict(keys), name=name)


SERVERS = Setting[dict[str, McpServer]]("mcp", dict[str, Annotated[McpServer, _server]], {})
