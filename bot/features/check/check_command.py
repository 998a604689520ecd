"""`rada check` lints the home's memory."""

import json
from argparse import ArgumentParser, Namespace

from bot.api.shell import Shell
from bot.features.check.lint import check_budgets, check_files
from bot.features.check.named_tools import check_tools


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true")


def run(shell: Shell, arguments: Namespace) -> int:
    home = shell.home
    home.require_personas()
    rada = shell.open(home)
    over_budget = check_budgets(rada.personas, rada.prompts)
    in_files = check_files(home.root, rada.registry.formats)
    lacking = check_tools(rada.personas, rada.registry)
    findings = list(dict.fromkeys([*over_budget, *in_files, *lacking]))
    if arguments.json:
        listed = [
            {"rule": f.rule, "file": f.file, "line": f.line, "message": f.message} for f in findings
        ]
        print(json.dumps(listed, indent=2))
    else:
        print("\n".join(map(str, findings)) or "No findings.")
    return int(bool(findings))
