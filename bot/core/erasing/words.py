"""The words by which an erased thing is known again, wherever a model has repeated it."""

import re
from collections.abc import Iterable, Iterator

from msgspec import Struct

from state import logs
from state.logs import ERASED, ID_PATTERN
from state.pages import comparable
from state.stems import holds, main_stems, sentence_pattern

# A quotation's `>`, a heading's `#` and a bullet's `-` stay.
_SENTENCE = sentence_pattern(start=r"[^\s>#-]")
# These say whose a log, an entry or a row is.
_HEADING = re.compile(rf"##? (\d\d:\d\d:\d\d|{ID_PATTERN}) · |{logs.PRIVATE}|{logs.LOCAL}")
_FRAME = re.compile(rf"((?:Imported from [^:]+: ?)?)(.*?)((?: \(\[\[{ID_PATTERN}\]\]\))*)")
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|([nrt])|)")
# The chat has a message with its command, and the log without.
_COMMAND = re.compile(r"^/\S+ ")
_WORD = re.compile(r"[^\W_]+")


class Words(Struct):
    rare: list[str] = []
    """Each matches in any inflected form."""
    lookalikes: list[str] = []
    """These common words share a stem with a rare one, and do not match."""
    phrases: list[str] = []
    """Each matches as it stands. It and the sentences are in their `comparable` form."""
    sentences: list[str] = []
    """Each matches only as a whole sentence."""
    kept: list[str] = []
    """The person has chosen to keep these sentences."""


class Finder:
    def __init__(self, words: Words) -> None:
        self._rare = {word: main_stems(word) for word in words.rare}
        self._lookalikes = set(words.lookalikes)
        self._phrases = words.phrases
        self._sentences = set(words.sentences)
        self._kept = set(words.kept)
        longest = (
            max(sorted(main_stems("\n".join(text.split()))), key=len, default="")
            for text in (*words.rare, *words.phrases, *words.sentences)
        )
        self._anchors = set(longest) - {""}
        self._clean: set[str] = set()

    def may_hold(self, text: str) -> bool:
        """Rules out most texts quickly, since it looks at each spelling only once."""
        unseen = set(unescaped(text).split()) - self._clean
        if self._anchors.isdisjoint(main_stems("\n".join(unseen))):
            self._clean |= unseen
            return False
        self._clean.update(one for one in unseen if self._anchors.isdisjoint(main_stems(one)))
        return True

    def holds(self, text: str) -> bool:
        return self.may_hold(text) and (self.has_phrase(text) or any(self.sentences_in(text)))

    def has_phrase(self, text: str) -> bool:
        plain = plain_form(text)
        return any(holds(plain, phrase) for phrase in self._phrases)

    def rare_word_in(self, text: str) -> str:
        """Returns the first of the rare words that it holds, if any."""
        own = [word for word in _WORD.findall(plain_form(text)) if word not in self._lookalikes]
        stems = main_stems("\n".join(own))
        return next((word for word, wanted in self._rare.items() if wanted <= stems), "")

    def sentences_in(self, text: str) -> Iterator[str]:
        for line in text.split("\n") if self.may_hold(text) else ():
            if self.may_hold(line):
                yield from filter(self._is_telling, sentences_of(line))

    def redact(self, text: str) -> str:
        """Puts a mark in the place of each sentence that holds the words. No line goes."""
        if not self.may_hold(text):
            return text
        return "\n".join(map(self._redacted_line, text.split("\n")))

    def _redacted_line(self, line: str) -> str:
        if _HEADING.match(line) or not self.may_hold(line):
            return line
        start, words, links = _framed(line)
        left = _SENTENCE.sub(lambda one: ERASED if self._is_telling(one[0]) else one[0], words)
        return start + left + links

    def _is_telling(self, sentence: str) -> bool:
        plain = plain_form(sentence)
        if plain in self._kept:
            return False
        is_listed = plain in self._sentences or _COMMAND.sub("", plain) in self._sentences
        return is_listed or self.has_phrase(plain) or bool(self.rare_word_in(plain))


def sentences_of(line: str) -> list[str]:
    return [] if _HEADING.match(line) else _SENTENCE.findall(_framed(line)[1])


def plain_form(text: str) -> str:
    return comparable(unescaped(text))


def unescaped(text: str) -> str:
    """Reads through the escapes of JSON and Markdown, in which a log holds a tool's words."""

    def letter(escape: re.Match[str]) -> str:
        if escape[1]:
            return chr(int(escape[1], 16))
        return " " if escape[2] else ""

    return _ESCAPE.sub(letter, text) if "\\" in text else text


def distinct(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, texts)))


def _framed(line: str) -> tuple[str, str, str]:
    found = _FRAME.fullmatch(line) if line.endswith("]])") or line[:8] == "Imported" else None
    return (found[1], found[2], found[3]) if found else ("", line, "")
