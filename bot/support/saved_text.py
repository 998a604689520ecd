"""Keeps a text file exactly as it was saved, so that a change leaves its other bytes alone."""

import codecs
import re
from typing import Self

from msgspec import Struct

from workspaces.text import encoding_of

# Named by byte order, so that the mark stays in the text, and comes back as it was.
_MARKED = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be", "utf-8")
LINE_END = re.compile(r"\r\n|\r|\n")


class SavedText(Struct, frozen=True):
    text: str
    """It has its own line ends. A byte that its encoding lacks stands as a lone surrogate."""
    encoding: str = "utf-8"

    @classmethod
    def of(cls, data: bytes, sample: bytes | None = None) -> Self:
        """The encoding is told from `sample`, if there is one. Raises ValueError for no text."""
        marked = (name for name in _MARKED if data.startswith("\ufeff".encode(name)))
        name = next(marked, "") or encoding_of(sample or data)
        if not name:
            raise ValueError("it is not a text file")
        return cls(data.decode(name, "surrogateescape"), codecs.lookup(name).name)

    @property
    def line_end(self) -> str:
        found = LINE_END.search(self.text)
        return found[0] if found else "\n"

    def in_its_form(self, new: str) -> str:
        return LINE_END.sub(self.line_end, new)

    def saved(self, text: str) -> bytes:
        """Raises ValueError for a letter that the encoding lacks."""
        mark = "\ufeff" if self.text.startswith("\ufeff") else ""
        try:
            return (mark + text.removeprefix("\ufeff")).encode(self.encoding, "surrogateescape")
        except UnicodeEncodeError as error:
            letter = error.object[error.start]
            raise ValueError(
                f"the file is saved in {self.encoding}, which has no {letter}"
            ) from None
