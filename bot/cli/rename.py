"""`rada rename` gives a persona a new name, which its page, logs and reminders follow."""

import asyncio
from argparse import Namespace

from bot.api.terminal import UsageError, find_persona, show
from bot.app.features import build
from bot.core.persona_rename import has_belongings, rename, why_not_to
from bot.home.home import Home
from workspaces.persona import command_for


def run(home: Home, arguments: Namespace) -> int:
    parts = build(home)
    parts.migrate()
    old = arguments.old
    new = arguments.new
    if home.find_persona(old) or not home.find_persona(new):
        old = find_persona(home, old)
        if problem := why_not_to(home, parts.store, parts.registry, new):
            raise UsageError(problem)
    else:
        new = find_persona(home, new)
        if not has_belongings(parts.store, parts.registry, old):
            raise UsageError(
                f'Nothing in the home belongs to "{old}". Give its folder\'s old name.'
            )
    outcome = rename(home, parts.store, parts.registry, old, new)
    asyncio.run(parts.committer.commit_queued())
    command = command_for(new)
    print(f"{old} is now /{command}, with its page, reminders, grants and logs ({outcome.logs}).")
    for problem in outcome.left:
        show(problem)
    return int(bool(outcome.left))
