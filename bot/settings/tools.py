"""The `search`, `mcp` and `calendars` sections of rada.yaml."""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from workspaces.fields import Fields

BRAVE_URL = "https://api.search.brave.com/res/v1"


@dataclass(frozen=True)
class Search:
    api: str
    url: str
    key_env: str


@dataclass(frozen=True)
class McpServer:
    name: str
    command: tuple[str, ...]
    env: tuple[str, ...]
    url: str
    key_env: str
    seconds: float


@dataclass(frozen=True)
class Calendar:
    name: str
    kind: str
    """path, url or caldav."""
    where: str
    user: str = ""
    key_env: str = ""


def read_calendars(section: Fields, home: Path) -> tuple[Calendar, ...]:
    calendars = []
    for name in section:
        fields = section.section(name)
        fields.allow_only(("path", "url", "caldav", "user", "key_env"))
        kinds = [kind for kind in ("path", "url", "caldav") if kind in fields]
        if len(kinds) != 1:
            raise section.error(name, "needs one of `path`, `url` and `caldav`.")
        if ("user" in fields) != ("key_env" in fields):
            raise section.error(name, "needs both `user` and `key_env`, or neither.")
        if fields.text("url").startswith("webcal:"):
            raise fields.error("url", "begins with webcal. Write https in its place.")
        where = str(fields.paths("path", home)[0]) if "path" in fields else fields.url(kinds[0])
        calendars.append(
            Calendar(name, kinds[0], where, fields.text("user"), fields.text("key_env"))
        )
    return tuple(calendars)


def read_search(fields: Fields) -> Search | None:
    fields.allow_only(("api", "url", "key_env"))
    if not list(fields):
        return None
    if fields.choice("api", ("searxng", "brave"), "searxng") == "brave":
        return Search(
            "brave", fields.url("url", BRAVE_URL), fields.text("key_env", "BRAVE_API_KEY")
        )
    if "url" not in fields:
        raise fields.error("url", "is missing. Write the address of your SearXNG.")
    return Search("searxng", fields.url("url").removesuffix("/search"), "")


def read_mcp(section: Fields) -> tuple[McpServer, ...]:
    servers = []
    for name in section:
        fields = section.section(name)
        fields.allow_only(("command", "args", "env", "url", "key_env", "timeout"))
        if not re.fullmatch(r"[a-z0-9]+(_[a-z0-9]+)*", name) or len(name) > 24:
            raise section.error(name, "is no name for a server. Use up to 24 of a-z, 0-9 and _.")
        if ("command" in fields) == ("url" in fields):
            raise section.error(name, "needs either `command` or `url`.")
        timeout = fields.duration("timeout")
        servers.append(
            McpServer(
                name,
                (*_words(fields, "command"), *_words(fields, "args")),
                fields.texts("env"),
                fields.url("url"),
                fields.text("key_env"),
                timeout.total_seconds() if timeout else 60,
            )
        )
    return tuple(servers)


def _words(fields: Fields, key: str) -> tuple[str, ...]:
    """A list, or one line that is split as a shell would."""
    if fields.is_list(key):
        return fields.texts(key)
    try:
        return tuple(shlex.split(fields.text(key)))
    except ValueError:
        raise fields.error(key, "has a quotation mark that is not closed.") from None
