"""`rada audit` prints every decision about a tool call, oldest first."""

import json
from argparse import Namespace

from bot.api.terminal import escaped
from bot.app.features import build
from bot.home.home import Home


def run(home: Home, arguments: Namespace) -> int:
    home.require_personas()
    audit = build(home).store.audit
    decisions = [one for one in audit.all() if arguments.persona in (None, one.persona)]
    if arguments.json:
        print(json.dumps([vars(decision) for decision in decisions], indent=2))
        return 0
    for one in decisions:
        detail = f"  ({one.detail})" if one.detail else ""
        line = f"{one.at}  {one.persona}  {one.decision:<9} {one.tool} {one.arguments}{detail}"
        # The arguments are a model's text, which must not forge a line or move the cursor.
        print(escaped(line))
    if not decisions:
        print("No decisions yet.")
    return 0
