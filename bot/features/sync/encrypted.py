"""A remote that holds only ciphertext.

Its one branch has the wrapped key, and numbered git bundles that are encrypted with age. Each
push adds a commit with one more bundle, so git itself refuses the later of two pushes at once.
"""

import itertools
from pathlib import Path

from bot.features.sync import key
from bot.home.home import Home
from common.text import Text
from state import git, rewrite
from state.git import GitError

KEY_FILE = "rada-key.age"
_BUNDLES = "bundles"
_PART = 32 * 2**20
"""Hosts refuse a file of over 100 MB."""
_THEIRS = "refs/rada/remote"
_APPLIED = "rada.applied"
_GUARD = b"# An older Rada cannot merge this file, and so never pushes plain text here.\n"
_CONNECTION_SETTINGS = r"^(core\.sshcommand|credential\.|http\.|url\.)"


class EncryptedRemote:
    def __init__(self, home: Home, url: str) -> None:
        self._home = home
        self._url = url
        self._mirror = home.run / "encrypted.git"
        self._branch = "main"
        self._tip = ""
        self._files: dict[str, str] = {}

    @property
    def last_fetched(self) -> str:
        return _THEIRS

    @property
    def has_key(self) -> bool:
        return KEY_FILE in self._files

    @property
    def has_plain_home(self) -> bool:
        return any(name.lower() == "rada.yaml" for name in self._files)

    @property
    def is_merged(self) -> bool:
        """Says whether the home's own history has all that a plain remote held at `look`."""
        return git.is_ancestor(self._home.root, self._tip, "HEAD")

    def look(self) -> None:
        """Reads what the remote holds now, and decrypts nothing."""
        if not (self._mirror / "HEAD").exists():
            self._mirror.mkdir(mode=0o700, parents=True, exist_ok=True)
            git.run(self._mirror, "init", "--quiet", "--bare", ".")
        self._reach("fetch", "--quiet", "--prune", "--", self._url, "+refs/heads/*:refs/heads/*")
        branches = self._git("for-each-ref", "--format=%(refname:lstrip=2)").split()
        branches.sort(key=lambda name: (not self._git("ls-tree", name, KEY_FILE), name != "main"))
        self._branch = branches[0] if branches else "main"
        self._tip = self._git("rev-parse", f"refs/heads/{self._branch}").strip() if branches else ""
        lines = self._git("ls-tree", "-rz", self._tip).split("\0")[:-1] if self._tip else []
        self._files = {line.partition("\t")[2]: line.split()[2] for line in lines}

    def fetch(self) -> str:
        """Brings the remote's commits into the home's repository. Returns their ref, if any."""
        root = self._home.root
        self.look()
        if self.has_plain_home:
            raise GitError(
                Text(
                    "The remote should be encrypted, and holds a readable home. Nothing was "
                    "synced. Make a new, empty repository, and run `rada sync` with its URL."
                )
            )
        bundles = self._bundles()
        if not (self.has_key and bundles):
            git.run(root, "update-ref", "-d", _THEIRS)
            return ""
        key.unwrap(self._home, self._read(KEY_FILE))
        marks = [self._files[parts[0]] for parts in bundles]
        noted = git.run(root, "config", "--local", _APPLIED, check=False).strip()
        applied, _, commit = noted.partition(" ")
        # An erasure may have rewritten what the earlier bundles brought.
        is_known = applied in marks and commit == git.commit_of(root, _THEIRS)
        for parts in bundles[marks.index(applied) + 1 if is_known else 0 :]:
            self._apply(parts)
            self._note_applied(self._files[parts[0]])
        return _THEIRS

    def push(self, replaces_all: bool = False) -> None:
        """Sends what `fetch` did not find there. Raises GitError if the remote has moved since.

        With `replaces_all`, the branch loses what it held, and its history.
        """
        import pyrage

        root = self._home.root
        head = git.commit_of(root, "HEAD")
        is_first = replaces_all or not (self.has_key and self._bundles())
        theirs = "" if is_first else git.commit_of(root, _THEIRS)
        if head == theirs:
            return
        wrapped = self._read(KEY_FILE) if self.has_key else key.new_key(self._home)
        recipient = key.unwrap(self._home, wrapped).to_public()
        revisions = [f"{theirs}..HEAD" if theirs else "HEAD"]
        bundle = git.run_raw(root, "bundle", "create", "--quiet", "-", *revisions)
        sealed = pyrage.encrypt(bundle, [recipient])
        number = 1 if is_first else int(Path(self._bundles()[-1][0]).stem.partition("-")[0]) + 1
        new = {
            f"{_BUNDLES}/{number // 1000:04}/{number:07}-{part:03}.age": sealed[at : at + _PART]
            for part, at in enumerate(range(0, len(sealed), _PART))
        }
        commit = self._commit_with(
            {KEY_FILE: wrapped, "rada.local.yaml": _GUARD, **new}, replaces_all
        )
        ref = f"refs/heads/{self._branch}"
        lease = [f"--force-with-lease={ref}:{self._tip}"] if replaces_all else []
        self._reach("push", "--quiet", *lease, "--", self._url, f"{commit}:{ref}")
        self._git("update-ref", ref, commit)
        git.run(root, "update-ref", _THEIRS, head)
        self._note_applied(self._git("rev-parse", f"{commit}:{min(new)}").strip())

    def forget_fetched(self) -> None:
        git.run(self._home.root, "update-ref", "-d", _THEIRS)

    def prune(self) -> None:
        """Drops the ciphertext of a history that has been replaced."""
        rewrite.prune(self._mirror)

    def _note_applied(self, mark: str) -> None:
        root = self._home.root
        git.run(root, "config", "--local", _APPLIED, f"{mark} {git.commit_of(root, _THEIRS)}")

    def _bundles(self) -> list[list[str]]:
        """Returns the parts of each bundle, the oldest first."""
        names = sorted(name for name in self._files if name.startswith(f"{_BUNDLES}/"))
        groups = itertools.groupby(names, lambda name: name.rpartition("-")[0])
        return [list(parts) for _, parts in groups]

    def _apply(self, parts: list[str]) -> None:
        import pyrage

        identity = key.unwrap(self._home, self._read(KEY_FILE))
        bundle = self._home.run / "incoming.bundle"
        try:
            bundle.write_bytes(pyrage.decrypt(b"".join(map(self._read, parts)), [identity]))
            git.run(self._home.root, "fetch", "--quiet", str(bundle), f"+HEAD:{_THEIRS}")
        except (pyrage.DecryptError, GitError) as error:
            problem = Text(
                "{file} on the remote is damaged, or one before it is missing ({error}). Nothing "
                "here was changed. Make a new, empty repository, and run `rada sync` with its URL "
                "on each machine.",
                file=parts[0],
                error=error,
            )
            raise GitError(problem) from None
        finally:
            bundle.unlink(missing_ok=True)

    def _commit_with(self, files: dict[str, bytes], replaces_all: bool) -> str:
        index = self._mirror / "rada.index"
        index.unlink(missing_ok=True)
        parents = ["-p", self._tip] if self._tip and not replaces_all else []
        if parents:
            git.run(self._mirror, "read-tree", self._tip, index=index)
        for name, data in files.items():
            blob = git.run_raw(self._mirror, "hash-object", "-w", "--stdin", typed=data).decode()
            entry = f"100644,{blob.strip()},{name}"
            git.run(self._mirror, "update-index", "--add", "--cacheinfo", entry, index=index)
        tree = git.run(self._mirror, "write-tree", index=index).strip()
        return self._git("commit-tree", tree, *parents, "-m", "Sync").strip()

    def _read(self, name: str) -> bytes:
        return git.run_raw(self._mirror, "cat-file", "blob", self._files[name])

    def _git(self, *arguments: str) -> str:
        return git.run(self._mirror, *arguments)

    def _reach(self, *arguments: str) -> None:
        """Connects with the home's own git settings, such as its SSH key."""
        own = ("config", "--local", "-z", "--get-regexp", _CONNECTION_SETTINGS)
        found = git.run(self._home.root, *own, check=False).split("\0")[:-1]
        settings = [entry.replace("\n", "=", 1) for entry in found]
        git.run_raw(self._mirror, *arguments, settings=settings)
