"""`rada check`: lints the home's memory."""

import json
from argparse import Namespace

from bot.app.features import build
from bot.features.check.lint import check_budgets, check_files
from bot.home.home import Home


def run(home: Home, arguments: Namespace) -> int:
    home.require_personas()
    parts = build(home)
    over_budget = check_budgets(parts.personas, parts.prompts)
    findings = list(dict.fromkeys([*over_budget, *check_files(home.root, parts.registry.formats)]))
    if arguments.json:
        listed = [
            {"rule": f.rule, "file": f.file, "line": f.line, "message": f.message} for f in findings
        ]
        print(json.dumps(listed, indent=2))
    else:
        print("\n".join(map(str, findings)) or "No findings.")
    return int(bool(findings))
