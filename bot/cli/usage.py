"""`rada usage` shows tokens and cost, by persona and by cause."""

import json
from argparse import Namespace
from datetime import timedelta

from bot.api.terminal import UsageError
from bot.app.features import build
from bot.home.home import Home


def run(home: Home, arguments: Namespace) -> int:
    if not 0 < arguments.days <= 36_500:
        raise UsageError("--days goes from 1 to 36500.")
    home.require_personas()
    parts = build(home)
    today = parts.clock.now().date()
    first = today - timedelta(days=arguments.days - 1)
    if arguments.json:
        print(json.dumps([vars(t) for t in parts.store.usage.totals(first, today)], indent=2))
    else:
        print("\n".join(parts.spend.report(first)))
    return 0
