"""Rewrites git's history, so that no object holds what was erased.

The new commits are made beside the old ones, and the refs then move in one step. So a kill leaves
one history or the other, and neither the files nor what the person has staged is touched.
"""

import codecs
import itertools
import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from state import files, git

Version = tuple[str, str]
"""It is a path and a blob."""

_WORK = "refs/rada/rewriting"
_STASHES = "refs/rada/stashes"
_MAP = "rada-rewritten"
_UNPRUNED = "rada-unpruned"
_FORMAT = "%x00%H%x00%P%x00%an <%ae> %ad%x00%cn <%ce> %cd%x00%B%x00"
_BATCH = 30 * 2**20
_READ_WHOLE = 200 * 2**20
"""Of a larger history, only what was committed since the thing was told is read."""
_PER_FILE = 4 * 2**20
"""A changed file whose versions are larger than this together keeps only some of them."""


class Editor(Protocol):
    since: float
    """The thing was first told then."""

    def drops(self, path: str, size: int, blob: str) -> bool: ...

    def has_changed(self, path: str) -> bool:
        """Says whether the file's present version had to be changed."""

    def edited(self, path: str, data: bytes) -> bytes:
        """Returns what stays of the version. With nothing, the file goes."""

    def message(self, text: str) -> str: ...


class _Change(NamedTuple):
    mode: str
    blob: str
    """It is empty for a deletion."""
    quoted: str
    path: str


class _Commit(NamedTuple):
    id: str
    parents: list[str]
    author: str
    committer: str
    message: str
    changes: list[_Change]


def rewrite_all(home: Path, editor: Editor) -> str:
    """Rewrites every ref and stash, but no file of HEAD. Returns the first commit that changed."""
    _keep_stashes_as_refs(home)
    listed = git.run(home, "for-each-ref", "--format=%(objectname) %(objecttype) %(refname)")
    refs = [line.split(" ", 2) for line in listed.splitlines() if not line.endswith(_WORK)]
    refs = [ref for ref in refs if ref[1] in ("commit", "tag")]
    tips = [name for name, _, _ in refs]
    new = _rewritten(home, tips, [], editor, {}, versions_in(home, "HEAD")) if tips else {}
    earlier = replaced_commits(home)
    moves = []
    for name, kind, ref in refs:
        target = new.get(name, name) if kind == "commit" else _retagged(home, name, new)
        moves += [f"update {ref} {target} {name}\n"] if target != name else []
    # A later sync puts what the other machines have added meanwhile on top of the new commits.
    every = new | {old: new.get(middle, middle) for old, middle in earlier.items()}
    if new:
        files.replace(git.folder_of(home) / _MAP, "".join(f"{a} {b}\n" for a, b in every.items()))
    git.run(home, "update-ref", "--stdin", typed="".join(moves))
    _restore_stashes(home)
    prune(home)
    return next(iter(new), "")


def rewrite_fetched(home: Path, tip: str, editor: Editor) -> str:
    """Returns the rewritten tip of a history from a machine that had not erased yet."""
    known = replaced_commits(home)
    is_there = git.run(home, "cat-file", "--batch-check", typed="\n".join(known.values()) + "\n")
    missing = {line.split()[0] for line in is_there.splitlines() if line.endswith("missing")}
    known = {old: new for old, new in known.items() if new not in missing}
    return (known | _rewritten(home, [tip], ["HEAD"], editor, known, set())).get(tip, tip)


def replaced_commits(home: Path) -> dict[str, str]:
    """Returns the new commit for each old one that the remote may still have."""
    path = git.folder_of(home) / _MAP
    lines = path.read_text().splitlines() if path.exists() else []
    return {line.split()[0]: line.split()[1] for line in lines}


def forget_replaced(home: Path) -> None:
    (git.folder_of(home) / _MAP).unlink(missing_ok=True)


def mark_unpruned(home: Path) -> None:
    """Says that old objects may have come in, so that a kill cannot leave them for good."""
    (git.folder_of(home) / _UNPRUNED).touch()


def is_unpruned(home: Path) -> bool:
    return (git.folder_of(home) / _UNPRUNED).exists()


def prune(repository: Path) -> None:
    """Deletes every object that no ref leads to. The repository may be a bare one."""
    folder = Path(git.run(repository, "rev-parse", "--absolute-git-dir").strip())
    git.run(repository, "update-ref", "-d", _WORK)
    refs = git.run(repository, "for-each-ref", "--format=%(refname)").split()
    logged = [
        ref for ref in ("HEAD", *refs) if ref != "refs/stash" and (folder / "logs" / ref).exists()
    ]
    if logged:
        git.run(repository, "reflog", "expire", "--expire=now", "--expire-unreachable=now", *logged)
    for name in ("ORIG_HEAD", "FETCH_HEAD", "COMMIT_EDITMSG", "objects/info/commit-graph"):
        (folder / name).unlink(missing_ok=True)
    shutil.rmtree(folder / "objects/info/commit-graphs", ignore_errors=True)
    git.run_raw(repository, "repack", "-adq", "--window=0", settings=["pack.threads=1"])
    git.run(repository, "prune", "--expire=now")
    (folder / _UNPRUNED).unlink(missing_ok=True)


def read_blobs(home: Path, blobs: Sequence[str]) -> Iterator[bytes]:
    output = git.run_raw(
        home, "cat-file", "--batch", typed="".join(f"{b}\n" for b in blobs).encode()
    )
    at = 0
    for _ in blobs:
        end = output.index(b"\n", at)
        size = int(output[at:end].split()[2])
        yield output[end + 1 : end + 1 + size]
        at = end + size + 2


def _rewritten(
    home: Path,
    tips: list[str],
    besides: list[str],
    editor: Editor,
    known: dict[str, str],
    untouched: set[Version],
) -> dict[str, str]:
    """Makes the new commits, and returns them by their old ones, the oldest first."""
    commits = [one for one in _commits(home, tips, besides) if one.id not in known]
    edits = _edits(home, commits, tips, editor, untouched)
    stream: list[bytes] = []
    marks = itertools.count(1)
    names = dict(known)
    blob_marks = {}
    for version, data in edits.items():
        if data:
            blob_marks[version] = f":{next(marks)}"
            stream.append(f"blob\nmark {blob_marks[version]}\n".encode() + _data(data))
    for commit in commits:
        message = editor.message(commit.message)
        is_edited = any((one.path, one.blob) in edits for one in commit.changes)
        if is_edited or message != commit.message or any(one in names for one in commit.parents):
            names[commit.id] = f":{next(marks)}"
            stream.append(_imported(commit._replace(message=message), names, edits, blob_marks))
    new = [name for name in names if name not in known]
    if not new:
        return {}
    stream += (f"get-mark {names[name]}\n".encode() for name in new)
    made = git.run_raw(home, "fast-import", "--quiet", "--force", typed=b"".join(stream))
    return dict(zip(new, made.decode().split(), strict=True))


def _imported(
    commit: _Commit,
    names: dict[str, str],
    edits: dict[Version, bytes | None],
    blob_marks: dict[Version, str],
) -> bytes:
    head = f"reset {_WORK}\ncommit {_WORK}\nmark {names[commit.id]}\n"
    head += f"author {commit.author}\ncommitter {commit.committer}\n"
    lines = []
    for number, parent in enumerate(commit.parents):
        lines.append(f"{'merge' if number else 'from'} {names.get(parent, parent)}\n")
    # Deletions come first, since a file may take the place of a folder.
    for change in sorted(commit.changes, key=lambda one: bool(one.blob)):
        version = change.path, change.blob
        if not change.blob or edits.get(version) == b"":
            lines.append(f"D {change.quoted}\n")
        elif edits.get(version, b"") is not None:
            lines.append(
                f"M {change.mode} {blob_marks.get(version, change.blob)} {change.quoted}\n"
            )
    return _bytes(head) + _data(_bytes(commit.message)) + _bytes("".join(lines)) + b"\n"


def _edits(
    home: Path, commits: list[_Commit], tips: list[str], editor: Editor, untouched: set[Version]
) -> dict[Version, bytes | None]:
    """Returns the versions that change. None stands for one that is left out."""
    times: dict[Version, int] = {}
    for commit in commits:
        for change in commit.changes:
            if change.blob and change.mode != "160000":
                times[change.path, change.blob] = int(commit.committer.split()[-2])
    versions = [one for one in times if one not in untouched]
    sizes = _sizes(home, [blob for _, blob in versions])
    edits: dict[Version, bytes | None] = {}
    is_small = sum(sizes.values()) <= _READ_WHOLE
    by_path = defaultdict(list)
    for version in versions:
        path, blob = version
        if editor.drops(path, sizes[blob], blob):
            edits[version] = b""
        elif is_small or times[version] >= editor.since:
            by_path[path].append(version)
    wanted = []
    at_tips: set[Version] | None = None
    for path, own in by_path.items():
        step = sum(sizes[blob] for _, blob in own) // _PER_FILE + 1
        if step > 1 and editor.has_changed(path):
            at_tips = at_tips or {one for tip in set(tips) for one in versions_in(home, tip)}
            kept = {*own[::step], *at_tips.intersection(own)}
            edits |= {one: None for one in own if one not in kept}
        wanted += [one for one in own if one not in edits]
    for batch in _batches(wanted, sizes):
        for version, data in zip(batch, read_blobs(home, [blob for _, blob in batch]), strict=True):
            edited = editor.edited(version[0], data)
            if edited != data:
                edits[version] = edited
    return edits


def _commits(home: Path, tips: list[str], besides: list[str]) -> Iterator[_Commit]:
    """Yields parents before their children, each with its changes from its first parent."""
    revisions = "".join(f"{one}\n" for one in (*tips, *(f"^{name}" for name in besides)))
    options = ("--topo-order", "--reverse", "--raw", "--no-abbrev", "--no-renames", "--root")
    more = ("--diff-merges=first-parent", "--date=raw", "--no-show-signature", "--no-use-mailmap")
    log = git.run(home, "log", "--stdin", *options, *more, f"--format={_FORMAT}", typed=revisions)
    fields = log.split("\0")[1:]
    for at in range(0, len(fields), 6):
        name, parents, author, committer, message, raw = fields[at : at + 6]
        changes = [_change(line) for line in raw.split("\n") if line.startswith(":")]
        yield _Commit(name, parents.split(), author, committer, message, changes)


def _change(line: str) -> _Change:
    about, _, quoted = line.partition("\t")
    _, mode, _, blob, status = about.split()
    path = quoted
    if quoted.startswith('"'):
        path = codecs.escape_decode(_bytes(quoted[1:-1]))[0].decode(errors="surrogateescape")
    return _Change(mode, "" if status == "D" else blob, quoted, path)


def versions_in(home: Path, tip: str) -> set[Version]:
    lines = git.run(home, "ls-tree", "-rz", tip, check=False).split("\0")[:-1]
    return {(line.partition("\t")[2], line.split(maxsplit=3)[2]) for line in lines}


def _sizes(home: Path, blobs: list[str]) -> dict[str, int]:
    typed = "".join(f"{blob}\n" for blob in blobs)
    sizes = git.run(home, "cat-file", "--batch-check=%(objectsize)", typed=typed).split()
    return dict(zip(blobs, map(int, sizes), strict=True))


def _batches(versions: list[Version], sizes: dict[str, int]) -> Iterator[list[Version]]:
    batch: list[Version] = []
    size = 0
    for version in versions:
        batch.append(version)
        size += sizes[version[1]]
        if size > _BATCH:
            yield batch
            batch = []
            size = 0
    if batch:
        yield batch


def _retagged(home: Path, tag: str, new: dict[str, str]) -> str:
    first, _, rest = git.run(home, "cat-file", "tag", tag).partition("\n")
    target = first.split()[1]
    if target not in new:
        return tag
    text = f"object {new[target]}\n{rest}"
    return git.run(home, "hash-object", "-w", "-t", "tag", "--stdin", typed=text).strip()


def _keep_stashes_as_refs(home: Path) -> None:
    """All but the newest stash hang on a reflog alone, which no rewriting follows."""
    if git.run(home, "for-each-ref", _STASHES):
        return  # A kill has left them so.
    stashes = git.run(home, "stash", "list", "--format=%H").split()
    lines = (f"create {_STASHES}/{n:05} {one}\n" for n, one in enumerate(reversed(stashes)))
    git.run(home, "update-ref", "--stdin", typed="".join(lines))


def _restore_stashes(home: Path) -> None:
    listed = git.run(home, "for-each-ref", "--format=%(refname) %(subject)", _STASHES).splitlines()
    if listed:
        git.run(home, "stash", "clear")
    for ref, _, subject in (line.partition(" ") for line in listed):
        git.run(home, "stash", "store", "--message", subject, ref)
    git.run(
        home, "update-ref", "--stdin", typed="".join(f"delete {x.split()[0]}\n" for x in listed)
    )


def _data(data: bytes) -> bytes:
    return b"data %d\n%b\n" % (len(data), data)


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")
