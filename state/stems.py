"""Words as search terms, so that the inflected forms of English, Czech and Polish words meet.

Snowball's stemmers need to know the language, and keep `Olomouc` and `Olomouci` apart. This one
is cruder: it folds accents, drops an ending, and levels the consonants that inflection changes.
"""

import re
import unicodedata
from functools import lru_cache

_COMMON = frozenset(
    """
    a about after again all also am an and any are as at be because been before but by can could
    did do does doing for from get got had has have he her here him his how i if in into is it its
    just me more much my no not now of on one or our out said say she should so some tell than that
    the their them then there these they this to told too up us very was we were what when where
    which who why will with would you your
    aby ale ani asi az bude budu bych byl byla bylo co ho jak jaka jake jako jaky je jeho jej jeji
    jen jeste jsem jsi jsme jsou kam kde kdo kdy kdyz ke kolik ktera ktere kterou ktery mam mame
    mas mel mela mi mit mne moc moje muj na nad ne nebo neni nic od po pod pro proc se si tak take
    tam te ten ti toho tom tu uz ve za ze
    ale bardzo bedzie byc czy czym dla gdy gdzie ile jaki jakie jest jestem jego juz kiedy kto ktora
    ktore ktory ma mnie moj moja mojej nie oraz przez sa sie tego tez tym
    """.split()  # noqa: SIM905
)
_ENDING = re.compile(
    r"(?<=...)(?:i?(?:ami|ach|owi|ovi|ow|om|em|emu|ego|eho|ech|ich|ych|ymi|imi|ym|im|am|ej|ou)"
    r"|ings?|ed|i?es|(?<!s)s|i?[aeiouy])$"
)
# Praha and Praze, faktura and fakturze, noga and nodze, kot and kocie.
_LEVELLED = {"rz": "r", "dz": "dz", "cz": "k", "sz": "s", "ch": "s", "c": "kt", "g": "z", "h": "z"}
_ALTERNATING = re.compile(f"(?<=..)(?:{'|'.join(_LEVELLED)})$")
_WORD = re.compile(r"\d{1,3}(?:[ ,.]\d{3})+(?!\d)|[\u2e80-\ud7ff]|[^\W_\u2e80-\ud7ff]+")
_PREFIX = 4


def terms(text: str) -> list[str]:
    """For the index. A stem's beginning is a term too, for the endings that are not listed."""
    found: list[str] = []
    for word in _words(text):
        if word not in _COMMON and (len(word) > 1 or not word.isascii()):
            stems = _stems(word)
            found += stems
            if len(stems[0]) >= _PREFIX and word.isalpha():
                found.append(f"{stems[0][:_PREFIX]}0")
    return found


def main_stems(text: str) -> set[str]:
    """One for each word that is not a common one."""
    return {_stems(word)[0] for word in _words(text) if word not in _COMMON and len(word) > 1}


def has_phrase(text: str, phrase: str) -> bool:
    """Whether the phrase's words stand together in the text, in any inflected form."""
    words, wanted = _stem_sets(text[:4096]), _stem_sets(phrase)
    return bool(wanted) and any(
        all(words[start + i] & stems for i, stems in enumerate(wanted))
        for start in range(len(words) - len(wanted) + 1)
    )


@lru_cache(maxsize=2048)
def _stem_sets(text: str) -> list[set[str]]:
    return [set(_stems(word)) for word in _words(text)]


def _words(text: str) -> list[str]:
    return [_fold(word) for word in _WORD.findall(unicodedata.normalize("NFKC", text).casefold())]


@lru_cache(maxsize=2048)
def _fold(word: str) -> str:
    """18,500 and 18 500 are one number. Unicode has no decomposition for ł."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFD", word.replace("ł", "l"))))


@lru_cache(maxsize=2048)
def _stems(word: str) -> tuple[str, ...]:
    """More than one where the language would decide: the -em of nájem is no ending."""
    word = word[:40]
    if not word.isalpha():
        return (word,)
    stems = []
    for stem in (_ENDING.sub("", word), *([word] if word[-1] in "mwh" else [])):
        if len(stem) > 3:
            stem = re.sub(r"(?<=[^aeiouy])i?e(?=[^aeiouy]$)", "", stem)  # nájem, nájmu
            stem = re.sub(r"(.)\1$", r"\1", stem)  # running, run
        end = _ALTERNATING.search(stem)
        stems += [stem[: end.start()] + letter for letter in _LEVELLED[end[0]]] if end else [stem]
    return tuple(dict.fromkeys(stems))
