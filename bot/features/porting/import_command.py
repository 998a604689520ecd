"""`rada import` brings in a persona from another program's folder, a page, or an export."""

import os
import re
import sys
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path

from bot.api.context import Context
from bot.api.shell import Shell
from bot.api.terminal import UsageError, can_ask, confirms, require_free_name, show
from bot.core.trees import hide_keys, write_tree
from bot.features.check.lint import check_budgets
from bot.features.past import exports, shell_import, strangers
from bot.features.porting import advisor_page, exporter, importer, layouts
from bot.features.porting.plan import Plan
from bot.features.porting.profile_offer import USER_NOTES, WAITING
from bot.gate import imported
from state import files, history, logs, stream
from workspaces.boundaries import parse_boundaries
from workspaces.persona import command_for
from workspaces.text import FileError, read_text


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("path")
    parser.add_argument("--name", metavar="P", help="its name; for a past, whose alone it is")
    parser.add_argument(
        "--as",
        dest="kind",
        choices=("persona", "journal", "profile"),
        help="what a Markdown page is",
    )
    parser.add_argument("--dry-run", action="store_true", help="only show what would go where")


def run(shell: Shell, arguments: Namespace) -> int:
    home = shell.home
    rada = shell.open(home)
    today = rada.clock.now().date()
    path = Path(arguments.path).expanduser().resolve()
    kind = arguments.kind
    is_export = not kind and (exports.is_export(path) or path.suffix.lower() in (".zip", ".json"))
    refusal = exports.why_not(path) if path.is_file() else None
    if refusal:
        raise FileError(path, refusal)
    if path.is_file() and not is_export and kind != "journal":
        strangers.refuse(path)
    may_be_past = kind != "persona" and (kind or path.is_file() or not layouts.has_personas(path))
    sources = shell_import.sources_at(path, kind) if may_be_past else []
    if sources:
        return shell_import.run(rada, sources, arguments)
    found, beside = layouts.find_personas(path)
    if path.is_file() and not kind:
        _require_advisor(path)
    if arguments.name and len(found) > 1:
        names = ", ".join(str(one.path) for one in found)
        raise UsageError(f"--name is for one persona. Import these one by one: {names}")
    plans: list[Plan] = []
    for one in found:
        with_keys = hide_keys(one.tree, set())
        if one.layout == layouts.EXPORT:
            plan = exporter.plan_return(one, arguments.name, home.skills, today)
        else:
            plan = importer.plan_import(one, arguments.name or one.name, today)
        plan.notes += [f"What looks like a key is taken out of {name}." for name in with_keys]
        require_free_name(
            home, plan.name, [*rada.registry.commands, *(other.name for other in plans)]
        )
        plans.append(plan)
    for one, plan in zip(found, plans, strict=True):
        _report(plan, one)
    for other in beside:
        show(f"Not taken: {other}, since it is in no persona's folder.")
    if arguments.dry_run:
        print("Nothing was written.")
        return 0
    for plan in plans:
        if plan.schedule and can_ask() and sys.stdout.isatty():
            show(f"The schedule proposed for {plan.name}:{plan.schedule[0]}")
            if confirms("Switch it on now?"):
                plan.files["HEARTBEAT.md"] = plan.schedule[1].encode()
        _carry_out(rada, plan)
        print(f'Imported. Write to /{command_for(plan.name)}, or run: rada chat -p "{plan.name}"')
    folders = tuple(str(home.workspaces / plan.name) + os.sep for plan in plans)
    for finding in check_budgets(rada.personas, rada.prompts):
        if finding.file.startswith(folders):
            show(f"To mend: {finding}")
    return 0


def _require_advisor(path: Path) -> None:
    """No list of words knows every prompt, so a terminal asks. Raises FileError."""
    if advisor_page.describes_an_advisor(path, read_text(path)):
        return
    question = f"Rada cannot tell what {path.name} is. Make it an advisor's instructions?"
    if not (can_ask() and sys.stdout.isatty() and confirms(question)):
        raise FileError(
            path,
            "is a page that describes no advisor, as far as Rada can tell, and no journal or "
            "profile. If it is one of them, add --as persona, --as journal or --as profile.",
        )


def _report(plan: Plan, found: layouts.Found) -> None:
    show(f"{found.path}: {found.layout} → workspaces/{plan.name}/\n")
    for source, target in sorted(plan.moves.items()):
        source = found.path.name if found.layout == layouts.PAGE else source
        is_link = source in plan.links
        show(f"  {source} → {target}{' (the old path is a link)' if is_link else ''}")
    for source, why in sorted(plan.left.items()):
        show(f"  {source} is not taken: {why}.")
    mains = [path for path in plan.files if re.fullmatch(r"skills/[^/]+/SKILL\.md", path)]
    waiting = [path.split("/")[1] for path in mains]
    if waiting:
        plan.notes.append(
            f"These skills wait for your review, in chat or by `rada skills`: {', '.join(waiting)}."
        )
    if USER_NOTES in plan.files:
        plan.notes.append("At your first message, it offers what USER.md says for your profile.")
    show("".join(f"\n{note}" for note in plan.notes) + "\n")


def _carry_out(rada: Context, plan: Plan) -> None:
    home = rada.home
    page = plan.state.pop("page", "")
    if page and rada.store.pages.of(plan.name).exists():
        plan.files["knowledge/imported-page.md"] = page.encode()
        print(
            "It has a page in state/ already, so the exported one is in knowledge/imported-page.md."
        )
    with suppress(FileError):  # Boundaries that cannot be read open nothing.
        path = home.workspaces / plan.name / "BOUNDARIES.md"
        text = plan.text(path.name) if path.name in plan.files else ""
        reach = imported.reach_of(parse_boundaries(text, path))
        rada.store.notes.set(imported.UNSEEN, reach or None, plan.name)
    write_tree(home.workspaces / plan.name, plan.files, plan.links)
    if page and not rada.store.pages.of(plan.name).exists():
        files.replace(rada.store.pages.of(plan.name), page)
    _add_conversations(rada, plan)
    if USER_NOTES in plan.files:
        rada.store.notes.set(WAITING, f"{Path(plan.origin).name}/USER.md", plan.name)
    history.commit_now(home.root, rada.store.commits, f"Import {plan.name}")


def _add_conversations(rada: Context, plan: Plan) -> None:
    store = rada.store
    entries = stream.parse(plan.state.pop("stream", ""))
    for name, text in plan.state.items():
        if store.logs.path(name).exists():
            print(f"There is a conversation {name} already, so the exported one is left out.")
            continue
        files.replace(store.logs.path(name), logs.renamed(text, plan.name))
        for entry in entries:
            if entry.conversation == name:
                store.stream.add(name, plan.name, entry.text)
