"""This part of `rada import` takes old chats, a journal and a profile."""

import sys
from argparse import Namespace
from pathlib import Path

from bot.api.context import Context
from bot.api.terminal import can_ask, confirms, find_persona, show
from bot.core.fact_review import Review, Reviews
from bot.features.past import documents, exports, jobs
from bot.features.past.importer import Importer
from state import history
from workspaces.text import FileError, read_text

Sources = list[tuple[Path, documents.Kind | None]]
"""An export has no kind."""


def sources_at(path: Path, kind: documents.Kind | None) -> Sources:
    """Gives an empty list if the path holds none of them. Raises FileError."""
    if kind and path.is_file():
        return [(path, kind)]
    if exports.is_export(path) or (path.is_file() and path.suffix.lower() in (".zip", ".json")):
        return [(path, None)]
    return [(one, found) for one, found in documents.find_documents(path) if kind in (None, found)]


def run(rada: Context, sources: Sources, arguments: Namespace) -> int:
    home = rada.home
    store = rada.store
    persona = find_persona(home, arguments.name) if arguments.name else ""
    importer = Importer(home, persona, rada.clock.now(), arguments.dry_run)
    outcome = importer.outcome
    for path, kind in sources:
        try:
            if kind:
                importer.add_document(path, read_text(path), kind)
            else:
                importer.add_export(path, _show_progress)
        except FileError as error:
            if len(sources) == 1:
                raise
            outcome.problems.append(str(error))
    show("\n".join([f"{outcome.summary():<40}", *outcome.problems]))
    for number, fact in enumerate(outcome.facts, start=1):
        show(f'{number}. {fact.topic}: {fact.text}\n   "{fact.quote}"')
    if arguments.dry_run:
        print("Nothing was written.")
        return 0
    facts = tuple(outcome.facts)
    if facts and can_ask() and confirms("Add all of these now? No lets you choose later."):
        reviews = Reviews(store, rada.messenger, rada.personas, rada.prompts.of)
        reviews.add(Review(persona, outcome.facts))
        facts = ()
    with store.db.transaction():
        job = jobs.Job("review", "", persona, facts=facts, has_chats=outcome.conversations > 0)
        jobs.queue(store.notes, job)
        store.markdown.new_edition()
    if facts:
        print("These facts are only proposed. Review them in the chat, on your phone or here.")
    history.commit_now(home.root, store.commits, "Import a past")
    while not rada.recall.indexer.catch_up(patience=2, every_file=True):
        _say(f"Indexing: {rada.recall.index.count():,} files")
    print(f"{outcome.readers(persona):<40}")
    return int(outcome.is_cut_short)


def _show_progress(count: int) -> None:
    if sys.stdout.isatty() or count % 1000 == 0:
        _say(f"Read: {count:,} conversations")


def _say(progress: str) -> None:
    print(progress, end="\r" if sys.stdout.isatty() else "\n", flush=True)
