"""`rada rename` gives a persona a new name, which its page, logs and reminders follow."""

import asyncio
from argparse import Namespace

from bot.api.terminal import UsageError, find_persona, require_free_name
from bot.app.features import build
from bot.core.persona_rename import rename
from bot.home.home import Home
from workspaces.persona import command_for


def run(home: Home, arguments: Namespace) -> int:
    parts = build(home)
    parts.migrate()
    old = arguments.old
    new = arguments.new
    if home.find_persona(old) or not home.find_persona(new):
        old = find_persona(home, old)
        require_free_name(home, new, list(parts.registry.commands))
    else:
        new = find_persona(home, new)
        logs = parts.store.logs
        has_logs = any(logs.persona_of(path.stem) == old for path in logs.all())
        records = (one for book in parts.registry.books.values() for one in book.all())
        has_records = any(one.origin.persona == old for one in records)
        if not (has_logs or has_records or parts.store.pages.of(old).exists()):
            raise UsageError(
                f'Nothing in the home belongs to "{old}". Give its folder\'s old name.'
            )
    count = rename(home, parts.store, parts.registry, old, new)
    asyncio.run(parts.committer.commit_queued())
    print(f"{old} is now /{command_for(new)}, with its page, reminders, grants and logs ({count}).")
    return 0
