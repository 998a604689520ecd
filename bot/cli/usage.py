"""`rada usage`: tokens and cost, by persona and by cause."""

import json
from argparse import Namespace
from datetime import timedelta

from bot import spend
from bot.cli.main import UsageError
from bot.home import Home
from bot.services import Services


def run(home: Home, arguments: Namespace) -> int:
    if not 0 < arguments.days <= 36_500:
        raise UsageError("--days goes from 1 to 36500.")
    home.default_persona()
    services = Services(home)
    today = services.now().date()
    first = today - timedelta(days=arguments.days - 1)
    if arguments.json:
        print(json.dumps([vars(t) for t in services.store.usage.totals(first, today)], indent=2))
    else:
        print("\n".join(spend.report(services, first)))
    return 0
