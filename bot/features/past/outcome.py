"""An outcome is what came of an import, and can word that for the person."""

from msgspec import Struct

from bot.core.fact_review import Proposed
from bot.support.languages import phrase

_IMPORTED = phrase(
    "Conversations imported: {conversations:,}. Journal entries: {entries:,}. Already here: "
    "{known:,}."
)
_FOR_ALL = phrase("All advisors can recall them.")
_FOR_ONE = phrase("Only {persona} has them.")
_UNMOVED = phrase("What was already here is found by the same advisors as before.")


class Outcome(Struct):
    conversations: int = 0
    entries: int = 0
    known: int = 0
    """This many conversations and entries had been imported before."""
    facts: list[Proposed] = []
    problems: list[str] = []
    is_cut_short: bool = False
    """A file could be read only in part."""

    def summary(self) -> str:
        return _IMPORTED(conversations=self.conversations, entries=self.entries, known=self.known)

    def readers(self, persona: str) -> str:
        """Says who can recall what came in. `persona` is its only owner, if it has one."""
        sentences = []
        if self.conversations or self.entries:
            sentences.append(_FOR_ONE(persona=persona) if persona else _FOR_ALL())
        if self.known:
            sentences.append(_UNMOVED())
        return " ".join(sentences)
