"""A research note may list only addresses that were really fetched."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from bot.core.addresses import ADDRESS
from bot.core.tools import ToolContext, ToolError
from state import files
from workspaces.text import FileError, read_text

_KEPT = 2000


@dataclass(eq=False, repr=False)
class Sources:
    folder: Path
    """It has a file for each persona. Digests of the addresses tell nobody what was read."""

    def add(self, persona: str, *addresses: str) -> None:
        known = dict.fromkeys([*self._of(persona), *map(digest_of, addresses)])
        files.replace(self.folder / persona, "\n".join(list(known)[-_KEPT:]))

    def check(self, context: ToolContext, path: Path, text: str) -> None:
        if not path.is_relative_to(context.paths.folder / "artifacts" / "quarantine"):
            return
        known = set(self._of(context.persona.name))
        with suppress(FileError):
            known |= set(map(digest_of, ADDRESS.findall(read_text(path))))
        if unread := [one for one in ADDRESS.findall(text) if digest_of(one) not in known]:
            raise ToolError(
                f"Not saved: you have not fetched {', '.join(unread[:10])}. Fetch each, or "
                "leave it out. Name a site that you could not reach without its address."
            )

    def _of(self, persona: str) -> list[str]:
        return read_text(self.folder / persona).split()


def digest_of(address: str) -> str:
    plain = unquote(address.partition("#")[0].partition("://")[2]).rstrip("/.,;:!?*_").lower()
    return hashlib.sha256(plain.encode(errors="replace")).hexdigest()[:16]
