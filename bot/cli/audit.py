"""`rada audit`: every decision about a tool call, oldest first."""

import json
from argparse import Namespace

from bot.app.features import build
from bot.home.home import Home


def run(home: Home, arguments: Namespace) -> int:
    home.require_personas()
    decisions = [d for d in build(home).store.audit.all() if arguments.persona in (None, d.persona)]
    if arguments.json:
        print(json.dumps([vars(decision) for decision in decisions], indent=2))
        return 0
    for d in decisions:
        line = f"{d.at}  {d.persona}  {d.decision:<9} {d.tool} {d.arguments}" + (
            f"  ({d.detail})" if d.detail else ""
        )
        # The arguments are a model's text, which must not forge a line or move the cursor.
        print("".join(c if c.isprintable() else ascii(c)[1:-1] for c in line))
    if not decisions:
        print("No decisions yet.")
    return 0
