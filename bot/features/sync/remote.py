"""Where the home syncs to, and whether that is encrypted.

An encrypted remote's URL stands in the home's git settings and is no git remote, so that no
`git push` of the person's can send it plain text. A home never goes back to plain text by itself.
"""

import shutil
from pathlib import Path

from bot.features.sync.encrypted import KEY_FILE, EncryptedRemote
from bot.home.home import Home
from state import git

SYNCED = "refs/rada/synced"
"""Both sides had this commit. An erasure rewrites it with the rest, so a merge keeps its base."""
_ENCRYPTED = "rada.encrypted"
_PLAIN = "rada.plain"
_CHOSEN = "chosen"
_OFFERED = "offered"
_INHERITED = "inherited"


class PlainRemote:
    def __init__(self, root: Path, name: str) -> None:
        self._root = root
        self._name = name
        self._branch = ""
        self._tip = ""

    def fetch(self) -> str:
        """Returns the tip of the remote's branch, or "" if it has none yet."""
        root = self._root
        git.run(root, "fetch", "--quiet", "--prune", self._name)
        folder = f"refs/remotes/{self._name}"
        listed = git.run(root, "for-each-ref", "--format=%(refname:lstrip=3)", folder)
        branches = [name for name in listed.split() if name != "HEAD"]
        own = git.run(root, "branch", "--show-current").strip()
        self._branch = next((name for name in (own, "main", *branches) if name in branches), "")
        if any(git.run(root, "ls-tree", f"{folder}/{name}", KEY_FILE) for name in branches):
            raise Converted
        self._tip = git.commit_of(root, f"{folder}/{self._branch}")
        return self._tip

    @property
    def last_fetched(self) -> str:
        refs = self._fetched_refs()
        return next((ref for ref in refs if ref.endswith("/main")), refs[0] if refs else "")

    def push(self, replaces_all: bool = False) -> None:
        """With `replaces_all`, the branch loses its history, unless it has moved since `fetch`."""
        ref = f"refs/heads/{self._branch or 'main'}"
        lease = [f"--force-with-lease={ref}:{self._tip}"] if replaces_all else []
        git.run(self._root, "push", "--quiet", "--no-verify", *lease, self._name, f"HEAD:{ref}")

    def forget_fetched(self) -> None:
        for ref in self._fetched_refs():
            git.run(self._root, "update-ref", "--no-deref", "-d", ref)

    def prune(self) -> None:
        """Nothing of it lies outside the home's own repository."""

    def _fetched_refs(self) -> list[str]:
        listing = ("for-each-ref", "--format=%(refname)", f"refs/remotes/{self._name}")
        return git.run(self._root, *listing).split()


class Converted(Exception):
    """Another machine has encrypted the remote."""


Remote = PlainRemote | EncryptedRemote


def url_of(root: Path) -> str:
    """Returns "" if the home has no remote."""
    if not (root / ".git").exists():
        return ""
    name = _git_remote(root)
    return _setting(root, _ENCRYPTED) or (_setting(root, f"remote.{name}.url") if name else "")


def remote_of(home: Home) -> Remote:
    """A remote that has never been synced with is plain only if it holds a readable home."""
    root = home.root
    if not (_setting(root, _ENCRYPTED) or _setting(root, _PLAIN)):
        connect(home, url_of(root), is_plain=False)
    if url := _setting(root, _ENCRYPTED):
        return EncryptedRemote(home, url)
    return PlainRemote(root, _git_remote(root))


def connect(home: Home, url: str, is_plain: bool) -> None:
    """Chooses the remote. Raises GitError, and then nothing is changed."""
    root = home.root
    remote = EncryptedRemote(home, url)
    remote.look()
    if url != url_of(root):
        git.run(root, "update-ref", "-d", SYNCED)
    if remote.has_key and is_plain:
        raise git.GitError("That remote is encrypted. For plain text, name a new, empty one.")
    was_encrypted = _setting(root, _ENCRYPTED) == url
    if remote.has_key or not (is_plain or (remote.has_plain_home and not was_encrypted)):
        use_encryption(home, url)
        return
    name = _git_remote(root)
    is_known = url_of(root) == url and _setting(root, _PLAIN)
    git.run(root, "remote", "set-url" if name else "add", "--", name or "origin", url)
    if is_plain or not is_known:
        git.run(root, "config", "--local", _PLAIN, _CHOSEN if is_plain else _INHERITED)
    git.run(root, "config", "--local", "--unset", _ENCRYPTED, check=False)
    shutil.rmtree(home.run / "encrypted.git")  # It is a second copy of the history.


def use_encryption(home: Home, url: str) -> None:
    root = home.root
    git.run(root, "config", "--local", _ENCRYPTED, url)
    git.run(root, "config", "--local", "--unset", _PLAIN, check=False)
    name = _git_remote(root)
    if name and _setting(root, f"remote.{name}.url") == url:
        git.run(root, "remote", "remove", name)


def is_offer_due(root: Path) -> bool:
    """Says yes once, for a plain remote that the person has not asked for with --plain."""
    if _setting(root, _PLAIN) != _INHERITED:
        return False
    git.run(root, "config", "--local", _PLAIN, _OFFERED)
    return True


def _git_remote(root: Path) -> str:
    names = git.run(root, "remote").split()
    return "origin" if "origin" in names else next(iter(names), "")


def _setting(root: Path, name: str) -> str:
    return git.run(root, "config", "--local", name, check=False).strip()
