"""Commits, pulls and pushes the home.

A merge is made beside the files and then moved onto them, so no file ever holds conflict marks.
"""

import asyncio
import itertools
import pickle
import re
import shutil
import sys
from datetime import datetime
from pathlib import Path

from bot.core.commits import Committer
from bot.core.erasing import jobs
from bot.core.erasing.kinds import TOMBSTONES
from bot.core.messenger import Messenger
from bot.features.sync import erasures
from bot.features.sync.encrypted import EncryptedRemote
from bot.features.sync.file_merge import Merger
from bot.features.sync.remote import SYNCED, Converted, Remote, remote_of, url_of, use_encryption
from bot.home.home import Home
from bot.support.clock import Clock
from state import files, git, history, rewrite
from state.logs import ID_PATTERN
from state.store import Store

Tree = dict[str, tuple[str, str]]
"""Each path's mode and object."""
_TRIES = 4
_LOG = re.compile(rf"state/conversations/[\d-]+/({ID_PATTERN})\.md")


def exchange(home: Home, store: Store, merger: Merger) -> bool:
    """Tries again if a file or the remote changes meanwhile. Raises GitError.

    Returns False, with nothing merged, if an erasure has to be carried out first.
    """
    root = home.root
    git.require_finished(root)
    for link in git.links_out(root):
        raise git.GitError(f"{link} {git.explain_link(link)}")
    store.conversations.write_logs()
    clock = Clock(lambda: home.settings.timezone)
    committer = Committer(home, store, Messenger(home, store, clock), lambda: merger.formats)
    asyncio.run(committer.commit_queued())
    with files.locked(home.run / "sync.lock"):
        for left in reversed(range(_TRIES)):
            if jobs.waiting(store.notes):
                break
            remote, theirs = _fetched(home)
            try:
                return _merge_and_push(home, store, merger, remote, theirs)
            except git.GitError:
                if not left:
                    raise
            finally:
                _drop_erased_objects(home, remote)
    return False


def convert(home: Home, store: Store, merger: Merger) -> None:
    """Replaces a plain remote's branch, history and all, with ciphertext. Raises GitError."""
    with files.locked(home.run / "sync.lock"):
        url = url_of(home.root)
        remote = EncryptedRemote(home, url)
        remote.look()
        if not remote.has_key:
            if not remote.is_merged:
                raise git.GitError("Another machine has synced just now. Run this again.")
            remote.push(replaces_all=True)
        use_encryption(home, url)
    shutil.rmtree(home.run / "encrypted.git")  # It has seen the plain text.


def _fetched(home: Home) -> tuple[Remote, str]:
    root = home.root
    remote = remote_of(home)
    if not git.commit_of(root, SYNCED) and remote.last_fetched:
        common = git.run(root, "merge-base", "HEAD", remote.last_fetched, check=False).strip()
        if common:
            git.run(root, "update-ref", SYNCED, common)
    try:
        return remote, remote.fetch()
    except Converted:
        use_encryption(home, url_of(root))
        remote = remote_of(home)
        return remote, remote.fetch()


def _merge_and_push(home: Home, store: Store, merger: Merger, remote: Remote, theirs: str) -> bool:
    root = home.root
    if rewrite.replaced_commits(root):
        rewrite.mark_unpruned(root)
    with files.locked(home.run / "git.lock"):
        history.commit_all(root, f"Keep the changes on {home.machine}", [])
        if theirs and erasures.queue_foreign(home, store, merger.shelves, theirs):
            remote.forget_fetched()  # The erasure must not rewrite what is clean already.
            return False
        clean = theirs and erasures.cleansed(home, merger.shelves, theirs)
        is_replaced = bool(theirs) and clean != git.commit_of(root, theirs)
        if is_replaced:
            rewrite.mark_unpruned(root)
        if clean:
            _take(home, store, merger, clean)
            git.run(root, "update-ref", SYNCED, clean)
        pushed = git.commit_of(root, "HEAD")
    remote.push(replaces_all=is_replaced)
    git.run(root, "update-ref", SYNCED, pushed)
    rewrite.forget_replaced(root)
    folder = root / url_of(root).removeprefix("file://")
    if is_replaced and folder.is_dir():
        rewrite.prune(folder)
    return True


def _drop_erased_objects(home: Home, remote: Remote) -> None:
    root = home.root
    if rewrite.is_unpruned(root):
        with files.locked(home.run / "git.lock"):
            fetched = git.commit_of(root, remote.last_fetched)
            if not git.is_ancestor(root, fetched, "HEAD"):
                remote.forget_fetched()
            remote.prune()
            rewrite.prune(root)


def _take(home: Home, store: Store, merger: Merger, theirs: str) -> None:
    root = home.root
    base = git.run(root, "merge-base", "HEAD", theirs, check=False).strip()
    synced = git.commit_of(root, SYNCED)
    is_rewritten = _is_rewritten(root, synced, theirs)
    if is_rewritten:
        base = synced
    message = f"Merge the changes on {home.machine}"
    target = theirs
    if base != theirs:
        if is_rewritten or base != git.commit_of(root, "HEAD"):
            before = _tree(root, base) if base else {}
            other = _tree(root, theirs)
            _rename_clashing_conversations(home, store, before, other)
            tree = _written(home, _merged(home, merger, before, _tree(root, "HEAD"), other))
            parents = ("-p", "HEAD", "-p", theirs)
            target = git.run(root, "commit-tree", tree, *parents, "-m", message).strip()
        # The transaction keeps a running Rada from writing while git replaces files.
        with store.db.transaction():
            git.run(root, "merge", "--quiet", "--ff-only", "--no-overwrite-ignore", target)
    if is_rewritten or erasures.has_old_history(root):
        # This machine's work becomes one commit on the remote's history, and its own goes.
        rewrite.mark_unpruned(root)
        alone = git.run(root, "commit-tree", "HEAD^{tree}", "-p", theirs, "-m", message).strip()
        git.run(root, "update-ref", "HEAD", alone)


def _is_rewritten(root: Path, synced: str, theirs: str) -> bool:
    """Says whether the remote has the last common commit under another ID.

    One that was only set back lacks it altogether, and what it lacks was not deleted there.
    """
    if not synced or git.is_ancestor(root, synced, theirs):
        return False
    times = git.run(root, "log", "-1", "--format=%at %ct", synced)
    has_erased = (root / TOMBSTONES).is_dir()
    return has_erased and times in git.run(root, "log", "--format=%at %ct", theirs)


def _merged(home: Home, merger: Merger, base: Tree, ours: Tree, theirs: Tree) -> Tree:
    """In a conflict the remote's version stays in place, since it was there first."""
    root = home.root
    tree = {}
    aside = (
        f"{git.CONFLICTS}/{datetime.now(home.settings.timezone):%Y-%m-%dT%H-%M-%S}-{home.machine}"
    )
    for path in {*ours, *theirs}:
        was = base.get(path)
        mine = ours.get(path)
        other = theirs.get(path)
        if mine == other or was in (mine, other):
            kept = other if mine == was else mine
        elif other and (data := _merged_file(root, merger, path, was, mine, other)) is not None:
            kept = (
                other[0],
                git.run_raw(root, "hash-object", "-w", "--stdin", typed=data).decode().strip(),
            )
        else:
            # Of a deletion and an edit, the edit is what could be lost.
            kept = other if mine else None
            tree[f"{aside}/{path}"] = mine or other
        tree[path] = kept
    # One side may have a file where the other has a folder.
    folders = {str(up) for path, entry in tree.items() if entry for up in Path(path).parents}
    return {(f"{aside}/{p}" if p in folders else p): entry for p, entry in tree.items() if entry}


def _merged_file(
    root: Path, merger: Merger, path: str, *sides: tuple[str, str] | None
) -> bytes | None:
    if not all(sides[1:]) or any(side and not side[0].startswith("100") for side in sides):
        return None
    return merger.merge(
        path, *(git.run_raw(root, "cat-file", "blob", s[1]) if s else b"" for s in sides)
    )


def _rename_clashing_conversations(home: Home, store: Store, base: Tree, theirs: Tree) -> None:
    """Two machines may each begin one in the same second. Ours then gets a suffix."""
    root = home.root
    ours = _tree(root, "HEAD")
    for path in ours.keys() & theirs.keys() - base.keys():
        found = _LOG.fullmatch(path)
        if not found or ours[path] == theirs[path]:
            continue
        old = found[1]
        names = itertools.islice(files.numbered(old[:19]), 1, None)
        new = next(
            n
            for n in names
            if path.replace(old, n) not in theirs and not store.logs.path(n).exists()
        )
        holders = git.run(root, "grep", "-Ilz", "-F", old, check=False).split("\0")[:-1]
        with store.db.transaction():
            for holder in map(root.joinpath, holders):
                files.replace(
                    holder, re.sub(rf"{old}(?!-?\d)".encode(), new.encode(), holder.read_bytes())
                )
            store.logs.path(old).rename(store.logs.path(new))
            store.conversations.rename(old, new)
        history.commit_all(root, f"Rename {old} to {new}", [])


def _tree(root: Path, commit: str) -> Tree:
    lines = (
        line.partition("\t") for line in git.run(root, "ls-tree", "-rz", commit).split("\0")[:-1]
    )
    return {path: (about.split()[0], about.split()[2]) for about, _, path in lines}


def _written(home: Home, tree: Tree) -> str:
    index = home.run / "sync.index"
    index.unlink(missing_ok=True)
    listing = "".join(f"{mode} {name}\t{path}\0" for path, (mode, name) in tree.items())
    typed = listing.encode(errors="surrogateescape")
    git.run_raw(home.root, "update-index", "-z", "--index-info", typed=typed, index=index)
    return git.run_raw(home.root, "write-tree", index=index).decode().strip()


if __name__ == "__main__":
    try:
        synced = Home(Path(sys.argv[1]))
        print(exchange(synced, synced.open_store(), pickle.load(sys.stdin.buffer)))
    except git.GitError as error:
        sys.exit(str(error))
