"""A busy person puts two matters into one message. Erasing one must not take the other along."""

import re
from dataclasses import dataclass
from pathlib import PurePath

from bot.core.erasing import telling
from bot.core.erasing.plan import Found
from bot.core.erasing.sources import Sources
from bot.core.erasing.subject import Subject
from bot.core.erasing.words import Finder
from bot.core.records.record import Record
from bot.support import rarity
from state.pages import Row
from state.stems import main_stems
from workspaces.text import fold

# In English, Czech and Polish, without accents.
_CHANGE_OF_SUBJECT = re.compile(
    r"\b(?:btw|by the way|unrelated|separately|another thing|oh,? and|mimochodem|przy okazji)\b"
    r"|(?:[.,;!?\n]|\b(?:and|a|i)\b)\s*(?:also|ps|jinak|taky|jeste|jeszcze|poza tym)\b"
)
_LISTED = re.compile(r"[,;]|\b(?:and|a|i)\b(?= )")
_KINDS = main_stems("reminder promise entry entries goal fact note number připomínka przypomnienie")


@dataclass(eq=False, repr=False)
class Asides:
    subject: Subject
    keep: str
    """The person has said that this is to stay."""
    sources: Sources
    language: str

    def __post_init__(self) -> None:
        facts = [Row("board", text) for _, text in self.subject.facts]
        names = [self.subject.words, PurePath(self.subject.series).stem.replace("-", " ")]
        names += [one.quote or telling.claim_of(one) for one in facts]
        self._names = [stems for stems in map(main_stems, names) if stems]
        self._wishes = [main_stems(one) - _KINDS for one in _LISTED.split(self.keep)]

    def has(self, record: Record, file: str, finder: Finder) -> bool:
        """Says whether a record that came of an erased message is about something else."""
        if self._is_of_the_thing(record.words, finder):
            return False
        series = self.subject.series
        is_of_another_series = bool(series) and PurePath(file).parent == PurePath(series).parent
        return (
            is_of_another_series
            or self._is_wanted(record, file)
            or self._is_set_apart(record, finder)
        )

    def untick_nearest(self, found: list[Found], finder: Finder) -> None:
        """What is to stay may be worded otherwise, as "the dentist appointment" for "Dentist"."""
        records = [one for one in found if one.kind == "record"]
        others = [one for one in records if not self._is_of_the_thing(one.text, finder)]
        for wish in self._wishes:
            shared = [len(wish & main_stems(one.text)) for one in others]
            if any(shared) and shared.count(max(shared)) == 1:
                others[shared.index(max(shared))].is_ticked = False

    def _is_of_the_thing(self, text: str, finder: Finder) -> bool:
        stems = main_stems(text)
        is_named = any(2 * len(one & stems) >= len(one) for one in self._names)
        return is_named or finder.has_phrase(text) or bool(finder.rare_word_in(text))

    def _is_wanted(self, record: Record, file: str) -> bool:
        """It has most of the words of one of the things that are to stay."""
        stems = main_stems(f"{PurePath(file).stem} {record.typed}")
        return any(2 * len(one & stems) > len(one) for one in self._wishes)

    def _is_set_apart(self, record: Record, finder: Finder) -> bool:
        exchanges = self.sources.exchanges.get(record.origin.conversation, ())
        parts = [part for one in exchanges for part in _CHANGE_OF_SUBJECT.split(fold(one.words))]
        own = [part for part in parts if self._is_of_the_thing(part, finder)]
        others = [part for part in parts if part not in own]
        stems = main_stems(record.words)
        with_own, with_others = (len(stems & main_stems("\n".join(x))) for x in (own, others))
        if not (self._names and own) or with_own >= with_others:
            return False
        # A rare word, such as a drug's name, would give the thing away.
        return not rarity.rare_words(record.words, self.language)
