"""`rada export` writes a persona as a folder that other programs can open."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from bot.api.shell import Shell
from bot.api.terminal import UsageError, find_persona, show
from bot.core.trees import hide_keys, write_tree
from bot.features.porting.exporter import exported
from channels.telegram.settings import TOKEN


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("persona")
    parser.add_argument("folder")
    parser.add_argument("--with-state", action="store_true", help="its page, logs, your profile")
    parser.add_argument("--with-secrets", action="store_true", help="keys in its own folder")


def run(shell: Shell, arguments: Namespace) -> int:
    home = shell.home
    name = find_persona(home, arguments.persona)
    target = Path(arguments.folder).expanduser().resolve()
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise UsageError(f"{target} is not empty, and nothing is overwritten. Name a new folder.")
    if target.is_relative_to(home.workspaces):
        raise UsageError(
            f"{target} is among the personas. Name a folder outside {home.workspaces}."
        )
    rada = shell.open(home)
    persona = home.persona(name)
    rada.store.conversations.write_logs()
    tree = exported(rada.store, persona, arguments.with_state, arguments.with_secrets)
    if not arguments.with_secrets:
        known = {
            *home.env_values().values(),
            *map(home.secret, (TOKEN, home.model_for(persona).key_env)),
        }
        for path in hide_keys(tree, known):
            show(f"A secret is taken out of {path}.")
    write_tree(target, tree.files, tree.links)
    for path, why in sorted(tree.left.items()):
        show(f"{path} stays behind: {why}.")
    for problem in persona.problems:
        show(f"To mend: {problem}")
    for skill in rada.personas.get(name).unapproved:
        show(f"You have not approved the skill {skill.name}, and other programs will not ask.")
    if not arguments.with_state:
        print("Its page, its conversations and your profile stay behind. --with-state takes them.")
    print(
        f"Exported {name} to {target}. Other programs read its boundaries, but do not enforce them."
    )
    return 0
