"""`rada forget` erases a fact or a conversation, and says what is beyond its reach."""

import asyncio
import shlex
from argparse import ArgumentParser, Namespace

from bot.api.shell import Shell
from bot.api.terminal import UsageError, can_ask, confirms
from bot.features.facts import erase
from state import history
from state.stems import main_stems


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("what", nargs="+", help="a topic, a conversation's ID, or some words")
    parser.add_argument("--yes", "-y", action="store_true", help="do not ask first")
    parser.add_argument("--dry-run", action="store_true", help="only show what would go")


def run(shell: Shell, arguments: Namespace) -> int:
    home = shell.home
    what = " ".join(arguments.what).strip()
    if not main_stems(what):
        raise UsageError("Say what to forget: a topic, a conversation's ID, or some words.")
    home.require_personas()
    rada = shell.open(home)
    rada.migrate()
    rada.store.conversations.write_logs()
    erasure = erase.plan(rada.store, what, rada.registry.formats)
    names = [rada.store.markdown.name(path) for path in erasure.paths(rada.store)]
    if not names:
        raise UsageError(f'Nothing in memory matches "{what}". /memory in a chat shows the topics.')
    for row in erasure.rows:
        print(f"Row:  {row.text}")
    for text in erasure.along:
        print(f"Also: {text}")
    print("\n".join(f"File: {name}" for name in names))
    if arguments.dry_run:
        return 0
    if not (arguments.yes or can_ask()):
        raise UsageError("Nothing was erased, since there is no terminal to ask in. Add --yes.")
    if not arguments.yes and not confirms("Erase this?"):
        print("Nothing was erased.")
        return 1
    # Earlier changes first, so that each keeps its own commit.
    asyncio.run(rada.committer.commit_queued())
    commits = history.commits_touching(home.root, names)
    erase.carry_out(rada.store, rada.registry, erasure)
    rada.recall.indexer.scrub()
    asyncio.run(rada.committer.commit_queued())
    print("\nErased from those files, the database and the search index.")
    for source in erasure.sources if not erasure.conversation else ():
        print(f"It was told in {source}, which may still hint at it: rada forget {source}")
    for path in erasure.mentions:
        print(f"Left alone, as a document of yours: {path}")
    if commits:
        print(
            f"\nThe git history still holds it: {commits} earlier commit(s) have those files. "
            "To drop the whole history, and start a new one with the next change:\n\n"
            f"    rm -rf {shlex.quote(str(home.root / '.git'))}\n"
        )
    else:
        print("\nThe git history has no earlier version of those files.")
    print("Clones, backups, the Telegram chat and your model's provider keep their own copies.")
    return 0
