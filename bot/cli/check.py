"""`rada check`: lints the home's memory."""

import json
from argparse import Namespace

from bot.home import Home
from bot.memory.check import check_budgets, check_files
from bot.services import Services


def run(home: Home, arguments: Namespace) -> int:
    home.default_persona()
    findings = list(dict.fromkeys([*check_budgets(Services(home)), *check_files(home.root)]))
    if arguments.json:
        listed = [
            {"rule": f.rule, "file": f.file, "line": f.line, "message": f.message} for f in findings
        ]
        print(json.dumps(listed, indent=2))
    else:
        print("\n".join(map(str, findings)) or "No findings.")
    return int(bool(findings))
