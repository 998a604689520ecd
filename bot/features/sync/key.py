"""The key of an encrypted remote. It lies on the remote, wrapped in the person's passphrase."""

import hashlib
import secrets
from typing import TYPE_CHECKING

from bot.home.home import Home
from common.text import Text
from state import files
from state.git import GitError

if TYPE_CHECKING:
    from pyrage.x25519 import Identity

KEY = "RADA_KEY"
_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"
"""None of them can be taken for another when it is copied by hand."""


class NoKey(GitError):
    def __init__(self, home: Home) -> None:
        super().__init__(
            Text(
                "The remote needs the passphrase that encrypts it. Put the line RADA_KEY=… into "
                "{file}, as it stands in the .env of your first machine.",
                file=home.env_file,
            )
        )


def new_passphrase() -> str:
    """Returns 148 random bits, in six groups."""
    return "-".join("".join(secrets.choice(_LETTERS) for _ in range(5)) for _ in range(6))


def new_key(home: Home) -> bytes:
    """Returns a new key, wrapped. Raises NoKey."""
    from pyrage import passphrase, x25519

    identity = str(x25519.Identity.generate())
    wrapped: bytes = passphrase.encrypt(identity.encode(), _passphrase(home))
    _remember(home, wrapped, identity)
    return wrapped


def unwrap(home: Home, wrapped: bytes) -> "Identity":
    """Raises GitError if the passphrase is missing or wrong."""
    from pyrage import DecryptError, passphrase, x25519

    # Unwrapping takes a second and much memory on purpose, which is too dear for every sync.
    cache = home.run / "sync.key"
    mark, _, identity = cache.read_text().partition(" ") if cache.exists() else ("", "", "")
    if mark != _mark(home, wrapped):
        try:
            identity = passphrase.decrypt(wrapped, _passphrase(home)).decode()
        except DecryptError:
            problem = Text(
                "RADA_KEY does not open the remote, so nothing was synced. Copy it again from the "
                ".env of your first machine, into {file}.",
                file=home.env_file,
            )
            raise GitError(problem) from None
        _remember(home, wrapped, identity)
    return x25519.Identity.from_str(identity)


def _passphrase(home: Home) -> str:
    if not home.secret(KEY):
        raise NoKey(home)
    return home.secret(KEY)


def _mark(home: Home, wrapped: bytes) -> str:
    return hashlib.sha256(wrapped + _passphrase(home).encode()).hexdigest()


def _remember(home: Home, wrapped: bytes, identity: str) -> None:
    files.replace(home.run / "sync.key", f"{_mark(home, wrapped)} {identity}", mode=0o600)
