"""Finds a folder by what a person or a model calls it, whatever the server's own name is."""

from typing import Any

TRASH = b"\\Trash"
JUNK = b"\\Junk"
SENT = b"\\Sent"
DRAFTS = b"\\Drafts"

# The first name is that of a new folder. Gmail's archive is the folder of all mail.
_USUAL_NAMES = {
    TRASH: ("Trash", "Bin", "Deleted", "Deleted Items", "Deleted Messages"),
    JUNK: ("Junk", "Spam", "Junk Email", "Junk E-mail"),
    SENT: ("Sent", "Sent Items", "Sent Mail", "Sent Messages"),
    DRAFTS: ("Drafts",),
    b"\\Archive": ("Archive",),
    b"\\All": ("All Mail", "Archive"),
}


class Folders:
    def __init__(self, client: Any) -> None:
        self._client = client
        self._flags: dict[str, set[bytes]] = {}
        self._separator = "/"
        for flags, separator, name in client.list_folders():
            own = {flag.lower() for flag in flags}
            if own.isdisjoint({b"\\noselect", b"\\nonexistent"}):
                self._flags[name] = own
            self._separator = separator.decode() if separator else self._separator
        personal = client.namespace().personal if client.has_capability("NAMESPACE") else None
        self._prefix: str = personal[0][0] if personal else ""
        """Some servers keep every folder under one, such as `INBOX.`."""

    @property
    def names(self) -> list[str]:
        return list(self._flags)

    def find(self, name: str) -> str | None:
        """Prefers the folder that has the name to the one that has its use."""
        by_use = (self.special(use) for use in _uses_of(name))
        return self._named(name) or next(filter(None, by_use), None)

    def special(self, use: bytes) -> str | None:
        """Finds a folder by its flag (RFC 6154), or else by its usual names."""
        flagged = (name for name, flags in self._flags.items() if use.lower() in flags)
        named = filter(None, map(self._named, _USUAL_NAMES[use]))
        return next(flagged, None) or next(named, None)

    def target(self, name: str) -> str:
        """Returns the folder that mail for `name` goes to, which may not exist yet."""
        for use in _uses_of(name):
            # The person's apps know these only by their flags, whatever else has their names.
            if use in (TRASH, JUNK, SENT, DRAFTS):
                return self.special(use) or self._in_full(_USUAL_NAMES[use][0])
        return self.find(name) or self._in_full(name)

    def is_bin(self, name: str) -> bool:
        bins = (self.target("Trash"), self.target("Junk"))
        is_inside = any(
            f"{name}{self._separator}".startswith(one + self._separator) for one in bins
        )
        return is_inside or not {TRASH, JUNK}.isdisjoint(_uses_of(name.removeprefix(self._prefix)))

    def is_outgoing(self, name: str) -> bool:
        """Says whether its mail is the person's own, also if that was sent under an alias."""
        return name in (self.special(SENT), self.special(DRAFTS))

    def made(self, name: str) -> str:
        """Returns `target(name)`, once that exists."""
        folder = self.target(name)
        if folder not in self._flags:
            self._client.create_folder(folder)
            self._client.subscribe_folder(folder)  # Many apps show no other.
        return folder

    def _named(self, name: str) -> str | None:
        folded = {one.casefold(): one for one in self._flags}
        for form in (name, self._in_full(name)):
            found = form if form in self._flags else folded.get(form.casefold())
            if found:
                return found
        return None

    def _in_full(self, name: str) -> str:
        path = name.replace("/", self._separator)
        return path if path.startswith(self._prefix) else self._prefix + path


def _uses_of(name: str) -> list[bytes]:
    return [
        use for use, names in _USUAL_NAMES.items() if name.casefold() in map(str.casefold, names)
    ]
