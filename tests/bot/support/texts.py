"""Every text of the source that can reach a chat. Run it to list what a language lacks:

python -m tests.bot.support.texts de
"""

import ast
import json
import re
import sys
from pathlib import Path
from typing import get_args

import bot
from bot.support.languages import catalogue
from state.audit import State
from state.usage import Cause
from workspaces.persona import STARTERS

ROOT = Path(bot.__file__).parents[1]
_ERRORS = {"FileError", "Invalid", "Refused", "Uncertain", "NotNow", "ModelError", "BadRequest"}
_ERRORS |= {"CalendarError", "McpError", "error", "problem", "note", "at"}
_PARTS = {"fix", "problem", "how", "why", "lack", "_OUTSIDE", "_IS_A_COPY", "LOCKED", "NO_TOKEN"}
_GIVERS = {"refusal", "suggest", "key_fix", "weakness", "_unreachable", "_refused"}
# Their errors go to a terminal or to the model.
_ELSEWHERE = (
    "bot/cli",
    "features/porting",
    "features/probe",
    "features/invoices",
    "models/embedded",
)


def _templates(node):
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    elif isinstance(node, ast.JoinedStr):
        yield "".join(
            part.value if isinstance(part, ast.Constant) else "{}" for part in node.values
        )
    elif isinstance(node, ast.IfExp | ast.BinOp | ast.BoolOp | ast.Return):
        parts = (
            [node.body, node.orelse] if isinstance(node, ast.IfExp) else ast.iter_child_nodes(node)
        )
        for part in parts:
            yield from _templates(part)


def _errors(node):
    if isinstance(node, ast.Call):
        name, owner = (
            getattr(node.func, "id", getattr(node.func, "attr", "")),
            getattr(node.func, "value", None),
        )
        if name in _ERRORS and getattr(owner, "id", "") != "log":
            return [*node.args, *(keyword.value for keyword in node.keywords)]
    if isinstance(node, ast.Assign) and getattr(node.targets[0], "id", "") in _PARTS:
        return [node.value]
    if isinstance(node, ast.FunctionDef) and node.name in _GIVERS:
        values = [one.value for one in ast.walk(node) if isinstance(one, ast.Return)]
        return [
            part for one in values for part in (one.args if isinstance(one, ast.Call) else [one])
        ]
    return []


def english():
    """Those for `tr`, then after `~` the sentences for `retold`."""
    whole, errors = ["English", *get_args(Cause)], []
    whole += ["board", "details", "profile", "preferences", *get_args(State)]
    whole += ["allow", "ask", "refuse", "approve", "deny", "always", "links", "expire", "revoke"]
    whole += ["replace"]
    whole += [
        re.search("title: (.*)", path.read_text())[1]
        for path in sorted(STARTERS.glob("[!_]*/AGENTS.md"))
    ]
    for path in sorted(
        p for top in ("bot", "workspaces", "state") for p in (ROOT / top).rglob("*.py")
    ):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("tr", "phrase"):
                whole += [node.args[0].value] if isinstance(node.args[0], ast.Constant) else []
            elif not any(place in str(path) for place in _ELSEWHERE):
                errors += [text for part in _errors(node) for text in _templates(part)]
    for path in sorted(ROOT.glob("bot/app/web/templates/*.html")):
        whole += [text for _, text in re.findall(r"""\btr\((["'])(.+?)\1""", path.read_text())]
    known = {*whole, *catalogue("cs")}
    sentences = (
        one
        for text in errors
        if text not in known
        for one in re.split(r"(?<=\.) (?=[A-Z`/{])", text)
    )
    trimmed = (
        re.sub(r'^(\{\}|[ :;,."`/])+(?<!`)|(?<!`)(\{\}|[ :,."(])+$', "", one) for one in sentences
    )
    return list(
        dict.fromkeys(
            [
                *whole,
                *catalogue("cs"),  # Some, such as the days' names, reach `tr` in a variable.
                *(
                    f"~{one}"
                    for one in trimmed
                    if re.search(r"[a-z]{2} [a-z]{2}|^[A-Z][a-z]+ ", one)
                ),
            ]
        )
    )


if __name__ == "__main__":
    has_file = (ROOT / f"bot/support/languages/{sys.argv[1]}.yaml").exists()
    for text in english():
        if not (has_file and text in catalogue(sys.argv[1])):
            print(f'{json.dumps(text, ensure_ascii=False)}: ""')
