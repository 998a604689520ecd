"""Judges a sentence that has only an everyday word of the erased fact."""

from collections.abc import Callable
from dataclasses import dataclass

from bot.core.erasing.words import Finder, Words
from bot.memory import values
from state.stems import main_stems


@dataclass(eq=False)
class Hints:
    words: list[str]
    figures: list[str]
    new: list[str]
    """The home did not use these words before the fact was told."""
    said_in: Callable[[str], str]
    """This gives what the person has written in a conversation, but for what is being erased."""
    bystanders: list[str]

    def __post_init__(self) -> None:
        self.finder = Finder(Words([*self.words, *self.bystanders]))

    def is_telling(self, sentence: str, place: str, is_models: bool) -> bool:
        """It is if it has two things of the fact, or a word that a model can only have from it."""
        stems = main_stems(sentence)
        shared = [word for word in self.words if main_stems(word) <= stems]
        terms = {term for token in values.tokens(sentence) for term in token.terms}
        if len(shared) + len(terms.intersection(self.figures)) > 1:
            return True
        said = main_stems(self.said_in(place)) if is_models else stems
        return any(word in self.new and not main_stems(word) <= said for word in shared)
