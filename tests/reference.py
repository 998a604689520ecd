"""Writes docs/reference.md from the code: python -m tests.reference"""

import argparse
import tempfile
from datetime import time, timedelta
from pathlib import Path
from typing import Annotated, get_args, get_origin

from msgspec import NODEFAULT, structs

from bot.app.features import build, manifests
from bot.cli.arguments import parser
from bot.home.home import Home
from bot.home.model_settings import ModelSettings
from bot.home.settings import Settings

PAGE = Path(__file__).parents[1] / "docs/reference.md"
MEANINGS = {
    "money": "[folders from which statements are imported](money.md#a-watched-folder)",
    "version": "the format of this file",
    "timezone": "such as `Europe/Prague`; by default the machine's",
    "language": "of Rada's own messages: `en`, `cs` or `pl`",
    "default_persona": "who answers until you choose; by default `coach`, else the first",
    "quiet_hours": "a span in which only reminders are sent; set-up writes `22:00-08:00`",
    "approval_wait": "how long a card waits",
    "model": "see [Models](models.md#settings)",
    "voice": "[listening](phone.md#voice) to voice notes",
    "speech": "[spoken replies](phone.md#spoken-replies)",
    "telegram": "your accounts, the [Bot API server and the webhook](phone.md#webhook), and the "
    "[channels](tools.md#publishing) to publish in",
    "web": "the [web page](web.md); off unless it is set",
    "memory": "the tokens that a conversation starts with, the silence that ends one, and what "
    "[recall](memory.md#recall) finds; [`character`](personas.md#character)",
    "wiki": "folders of [your own notes](memory.md#your-notes)",
    "limits": "the [ceilings](running.md#spend) for a day, one persona's notices in a day, and a "
    "[long task's](tools.md#long-tasks) budget",
    "briefs": "the times of the [morning brief and the Sunday review](following-up.md#briefs)",
    "machine": "this machine's name, in `rada.local.yaml`",
    "serve_on": "the machine that [serves](running.md#more-than-one-machine)",
    "sync_every": "how often it syncs",
    "calendars": "see [Calendars](schedules.md#calendars); each has `path`, `url` or `caldav`, "
    "with `user` and `key_env`",
    "skills": "how many [skills](skills.md) one message loads, and their tokens in all",
    "search": "see [Search](tools.md#search)",
    "mcp": "see [MCP servers](tools.md#mcp-servers)",
    "publish": "further [destinations](tools.md#publishing)",
    "mail": "see [Mail](mail.md)",
}


def _shown(value):
    if isinstance(value, timedelta):
        seconds = int(value.total_seconds())
        size, unit = next(
            pair for pair in ((3600, "h"), (60, "m"), (1, "s")) if seconds % pair[0] == 0
        )
        return f"{seconds // size}{unit}"
    if isinstance(value, tuple) and len(value) == 2:
        return "{}:{}".format(*value)
    is_plain = isinstance(value, str | int | time) and value not in ("", NODEFAULT)
    return (
        str(value).lower() if isinstance(value, bool) else str(value) if is_plain and value else ""
    )


def _struct_in(kind):
    if hasattr(kind, "__struct_fields__"):
        return kind
    parts = get_args(kind)[:1] if get_origin(kind) is Annotated else get_args(kind)
    return next(filter(None, map(_struct_in, parts)), None)


def _keys(kind, default):
    if (struct := _struct_in(kind)) is None:
        return f"`{shown}`" if (shown := _shown(default)) else ""
    hidden = {"has_morning"} | (
        set()
        if struct is ModelSettings or get_origin(kind) is not dict
        else {"kind", "where", "name"}
    )
    if "address" in struct.__struct_fields__:
        hidden.discard("name")  # In a mail account it is the sender's, and not the entry's key.
    pairs = zip(
        struct.__struct_fields__[::-1],
        (*struct.__struct_defaults__[::-1], *[None] * 20),
        strict=False,
    )
    keys = [
        f"`{name}`" + (f" ({shown})" if (shown := _shown(value)) else "")
        for name, value in pairs
        if name not in hidden
    ]
    return ("for each name: " if get_origin(kind) is dict else "") + ", ".join(keys[::-1])


def _table(head, rows):
    lines = (
        " | ".join(cell.replace("|", "\\|") for cell in row)
        for row in (head, ["---"] * len(head), *rows)
    )
    return "".join(f"| {line} |\n" for line in lines)


def written():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "rada.yaml").write_text("version: 1\n")
        # Some commands are listed only in a household, and one only for a guest.
        guests = Path(folder, "people/eva")
        guests.mkdir(parents=True)
        (guests / "rada.yaml").write_text("version: 1\n")
        roster = "people: {eva: {name: Eva, account: 'x:1', daily_tokens: 1}}"
        Path(folder, "people/people.yaml").write_text(roster)
        parts = build(Home(Path(folder)))
        listed = parts.registry.commands | build(Home(guests)).registry.commands
        chat = [(f"/{name}", command.about()) for name, command in listed.items()]
        parts.store.db.close()
    grammar = parser(manifests(), wanted=[name for one in manifests() for name in one.commands])
    (commands,) = (one for one in grammar._actions if isinstance(one, argparse._SubParsersAction))
    lines = []
    for choice in commands._choices_actions:
        own = commands.choices[choice.dest]
        usage = " ".join(own.format_usage().split()).removeprefix("usage: ").replace(" [-h]", "")
        flags = (
            f"`{(a.option_strings or [a.dest])[0]}`: {a.help}" for a in own._actions[1:] if a.help
        )
        lines.append((f"`{usage}`", ". ".join([choice.help, *flags])))
    settings = [(one.name, one.type, one.default) for one in structs.fields(Settings)]
    settings += [
        (one.key, one.kind, one.default) for f in parts.registry.features for one in f.settings
    ]
    keys = [(f"`{key}`", MEANINGS[key], _keys(kind, default)) for key, kind, default in settings]
    return (
        "# Reference\n\n<!-- Written by `python -m tests.reference`. -->\n\n## In the chat\n\n"
        "`/<persona> [text]` chooses a persona, and so does a reply to its message.\n\n"
        + _table(("Command", "Does"), chat)
        + "\n## On the command line\n\n`--home DIR` stands before the command. Its default "
        "is `RADA_HOME`, else `~/.rada`. `rada` alone sets up on the first run, then serves "
        "Telegram if there is a "
        "token, and else chats in the "
        "terminal. `rada --version` prints the version.\n\n"
        + _table(("Command", "Does"), lines)
        + "\n## rada.yaml\n\nEvery key is optional. Defaults stand in brackets.\n\n"
        + _table(("Key", "Meaning", "Its keys, or its default"), keys)
    )


if __name__ == "__main__":
    PAGE.write_text(written())
