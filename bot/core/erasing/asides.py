"""A busy person puts two matters into one message. Erasing one must not take the other along."""

import re
from collections.abc import Callable, Iterable

from bot.core.names import names_in
from bot.support import rarity
from state.stems import main_stems
from workspaces.text import fold

# In English, Czech and Polish, without accents.
_CHANGE_OF_SUBJECT = re.compile(
    r"\b(?:btw|by the way|unrelated|separately|another thing|oh,? and|mimochodem|przy okazji)\b"
    r"|(?:[.,;!?\n]|\b(?:and|a|i)\b)\s*(?:also|ps|jinak|taky|jeste|jeszcze|poza tym)\b"
)
_SPECIALIST = 3.4
"""A rarer word, such as a drug's name or "biopsy", would give the thing away."""


def is_aside(
    record: str, messages: Iterable[str], is_of_the_thing: Callable[[str], bool], language: str
) -> bool:
    """Says whether the record came of a part that the person has set apart from the thing."""
    parts = [part for one in messages for part in _CHANGE_OF_SUBJECT.split(fold(one))]
    own = [part for part in parts if is_of_the_thing(part)]
    others = [part for part in parts if part not in own]
    if not (own and others) or is_of_the_thing(record):
        return False
    stems = main_stems(record)
    if len(stems & main_stems("\n".join(own))) >= len(stems & main_stems("\n".join(others))):
        return False
    telling = rarity.rare_words(record, language, below=_SPECIALIST)
    return main_stems(" ".join(telling)) <= names_in(record)
