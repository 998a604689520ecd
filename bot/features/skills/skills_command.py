"""`rada skills` lists skills, copies one in, approves it, and updates it from its origin."""

import difflib
import shutil
import tempfile
from argparse import ArgumentParser, Namespace
from pathlib import Path

from bot.api.context import Context
from bot.api.shell import Shell
from bot.api.terminal import UsageError, can_ask, confirms, find_persona, show
from bot.core.trees import hide_keys, read_tree, text_of, write_tree
from bot.features.skills import foreign
from common.folders import named
from state import git, history
from workspaces.fields import suggest
from workspaces.skills import ORIGIN, Skill, load_skill, load_skills
from workspaces.text import read_text


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "action", nargs="?", default="list", choices=("list", "add", "approve", "update")
    )
    parser.add_argument(
        "what", nargs="?", help="[PERSONA/]NAME; to add, a folder or a git URL[#PATH]"
    )
    parser.add_argument("--persona", "-p", metavar="P", help="default: the skills that all share")
    parser.add_argument("--yes", "-y", action="store_true", help="do not ask first")


def run(shell: Shell, arguments: Namespace) -> int:
    home = shell.home
    rada = shell.open(home)
    rada.skills.approve_first_start()
    owner = arguments.persona and find_persona(home, arguments.persona)
    folders = {"": home.skills} | {n: home.workspaces / n / "skills" for n in home.persona_names()}
    known: dict[str, Skill] = {}
    for name, folder in folders.items():
        found, errors = load_skills(folder) if owner in (None, name) else ([], [])
        known |= {f"{name}/{skill.name}".lstrip("/"): skill for skill in found}
        for error in errors:
            show(f"To mend: {error}")
    if arguments.action == "list":
        for label, skill in known.items():
            state = "approved" if rada.skills.is_approved(skill) else "WAITING"
            origin = f" from {foreign.origin_of(skill)}" if skill.is_copied else ""
            show(f"{label:<32} {state:<9}{origin}")
    elif not arguments.what:
        raise UsageError(f"Say which, as in: rada skills {arguments.action} NAME")
    elif arguments.action == "add":
        _add(rada, arguments.what, folders[owner or ""])
    elif arguments.action == "approve":
        _approve(rada, _chosen(known, arguments.what), arguments.yes)
    else:
        _update(rada, _chosen(known, arguments.what), arguments.yes)
    return 0


def _chosen(known: dict[str, Skill], what: str) -> Skill:
    labels = [what] if what in known else [label for label in known if known[label].name == what]
    if len(labels) != 1:
        raise UsageError(f'"{what}" is not one skill. {suggest(what, labels or known)}')
    return known[labels[0]]


def _add(rada: Context, source: str, folder: Path) -> None:
    path = Path(source).expanduser()
    if path.exists():
        source = str((path.parent if path.is_file() else path).resolve())
    target = folder / foreign.slug(Path(source.rpartition("#")[2]).name.removesuffix(".git"))
    if target.exists():
        raise UsageError(f"{target} exists already. `rada skills update` brings it up to date.")
    write_tree(target, _copy_of(rada, source, target))
    history.commit_now(rada.home.root, rada.store.commits, f"Add the skill {target.name}")
    name = load_skill(target / "SKILL.md").name
    show(f"Copied to {target}. It is inactive until you run: rada skills approve {name}")


def _approve(rada: Context, skill: Skill, yes: bool) -> None:
    """Naming it is the approval. A person at a terminal reads it first."""
    _show_diff("SKILL.md", rada.skills.approved_text(skill), skill.text)
    if yes or not can_ask() or confirms("Approve it?"):
        rada.skills.approve(skill.path, skill.text)
        print("Approved.")


def _update(rada: Context, skill: Skill, yes: bool) -> None:
    source = foreign.origin_of(skill)
    if not source:
        raise UsageError(f"{skill.path.parent} has no recorded origin to update it from.")
    folder = skill.path.parent
    old = read_tree(folder).files
    new = _copy_of(rada, source, folder)
    changed = sorted(name for name in {*old, *new} - {ORIGIN} if old.get(name) != new.get(name))
    for name in changed:
        before, after = (text_of(side.get(name, b"")) for side in (old, new))
        _show_diff(name, before or "", "(It is not text.)" if after is None else after)
    if not changed:
        print("It is up to date.")
    elif yes or (can_ask() and confirms("Take this version?")):
        was_approved = rada.skills.is_approved(skill)
        history.commit_now(rada.home.root, rada.store.commits, f"Keep {folder.name} as it was")
        draft = folder.with_name(f".{folder.name}.next")
        write_tree(draft, new)
        trash = rada.home.run / "trash"
        trash.mkdir(exist_ok=True)
        shutil.move(folder, tempfile.mkdtemp(dir=trash))
        draft.rename(folder)
        if was_approved:
            path = named(folder, "SKILL.md")
            rada.skills.approve(path, read_text(path))
        history.commit_now(rada.home.root, rada.store.commits, f"Update the skill {folder.name}")
        print("Updated." + ("" if was_approved else " It still waits for your approval."))
    else:
        print("Nothing was changed. With --yes, this version is taken.")


def _copy_of(rada: Context, source: str, target: Path) -> dict[str, bytes]:
    """`source` is a folder, or a git repository with `#path` for a folder in it."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(source)
        if not folder.is_dir():
            url, _, inner = source.partition("#")
            try:
                git.run(Path(scratch), "clone", "--quiet", "--depth=1", "--", url, "clone")
            except git.GitError as error:
                raise UsageError(
                    f"{source} is no folder, and git cannot clone it: {error}"
                ) from None
            folder = Path(scratch, "clone", inner).resolve()
            if not folder.is_dir() or not folder.is_relative_to(Path(scratch).resolve()):
                raise UsageError(f"{url} has no folder {inner}.")
        if not named(folder, "SKILL.md").is_file():
            raise UsageError(f"{source} has no SKILL.md. Give the skill's own folder.")
        tree = read_tree(folder)
    hide_keys(tree, set())
    for name in sorted({*tree.left, *tree.links} - {".git"}):
        show(f"{name} is not taken: {tree.left.get(name, 'it is a link')}.")
    return foreign.adapted(tree.files, f"skills/{target.name}", source, rada.clock.now().date())


def _show_diff(name: str, before: str, after: str) -> None:
    lines = difflib.unified_diff(before.splitlines(), after.splitlines(), name, name, lineterm="")
    show("\n".join(lines))
