"""Stems words, so that the inflected forms of English, Czech and Polish words meet.

Snowball's stemmers need to know the language, and keep `Olomouc` and `Olomouci` apart. This one
is cruder: it folds accents, drops an ending, and levels the consonants that inflection changes.
"""

import re
import unicodedata
from functools import lru_cache

import regex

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
# The irregular English forms that everyday talk has, each after its plain form.
_IRREGULAR = {
    form: family.split("/")[0]
    for family in """
    become/became begin/began/begun break/broke/broken bring/brought build/built buy/bought
    catch/caught child/children choose/chose/chosen come/came draw/drew/drawn drink/drank/drunk
    drive/drove/driven eat/ate/eaten fall/fell/fallen feel/felt fight/fought find/found
    fly/flew/flown foot/feet forget/forgot/forgotten give/gave/given go/went/gone/going/goes
    grow/grew/grown hear/heard hold/held keep/kept know/knew/known learn/learnt leave/left
    lend/lent lose/lost make/made man/men meet/met pay/paid person/people ride/rode/ridden
    rise/rose/risen run/ran see/saw/seen sell/sold send/sent sing/sang/sung sit/sat sleep/slept
    speak/spoke/spoken spend/spent steal/stole/stolen swim/swam take/took/taken teach/taught
    think/thought tooth/teeth try/tried/tries wake/woke wear/wore/worn win/won woman/women
    write/wrote/written
    """.split()  # noqa: SIM905
    for form in family.split("/")[1:]
}
_ENDING = re.compile(
    r"(?<=...)(?:i?(?:ami|ach|owi|ovi|ow|om|em|emu|ego|eho|ech|ich|ych|ymi|imi|ym|im|am|ej|ou)"
    r"|ings?|ed|i?es|(?<!s)s|i?[aeiouy]"
    r"|[ая]м[иі]|[ая]х|[ое][вмию]|[аеиоуыэюяьіє]|[αεηιοω][υνσ]?)$"
)
# Praha and Praze, faktura and fakturze, noga and nodze, kot and kocie.
_LEVELLED = {"rz": "r", "dz": "dz", "cz": "k", "sz": "s", "ch": "s", "c": "kt", "g": "z", "h": "z"}
_ALTERNATING = re.compile(f"(?<=..)(?:{'|'.join(_LEVELLED)})$")
# Scripts with no spaces between words, and Korean, whose endings stick to them.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_RUN = regex.compile(rf"[[{_UNSPACED}]&&[\p{{L}}\p{{M}}]]+", regex.V1)
_WORD = regex.compile(
    rf"\d{{1,3}}(?:[ ,.]\d{{3}})+(?!\d)|{_RUN.pattern}|[\p{{L}}\p{{M}}\p{{N}}--[{_UNSPACED}]]+",
    regex.V1,
)
_ASCII_WORD = re.compile(r"\d{1,3}(?:[ ,.]\d{3})+(?!\d)|[a-z0-9]+")
# Accents, and the vowel marks that Hebrew and Arabic mostly leave out. Other marks are letters.
_OPTIONAL = re.compile("[ ,.\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u065f\u0670]")
_PREFIX = 4


def sentence_pattern(
    start: str = r"\S", gap: str = r"\s", stops: str = "。！？।"
) -> re.Pattern[str]:
    """A sentence ends at a line's end, at one of `stops`, or at a Latin mark before `gap`."""
    return re.compile(rf"{start}.*?(?:[.!?](?={gap})|[{stops}]|$)", re.MULTILINE)


# Imports store the digests of sentences, so where these end must not change.
SENTENCE = sentence_pattern(stops="。！？")


def forms(text: str) -> list[tuple[tuple[str, ...], tuple[str, ...]]]:
    """Returns the stems of each word that is not a common one, and looser terms that hint at it."""
    return list(filter(None, map(_forms, _words(text))))


def terms(text: str) -> list[str]:
    """Returns what the index stores for the text."""
    return [term for stems, loose in forms(text) for term in (*stems, *loose)]


def is_phrase(text: str, words: int = 3) -> bool:
    """Says whether it has that many words. Where no spaces part them, two letters count as one."""
    return len(_RUN.sub(lambda run: " x" * (len(run[0]) // 2) + " ", text).split()) >= words


def holds(text: str, phrase: str) -> bool:
    """Looks for the phrase as whole words, where the script has edges of words to respect."""
    before, after = (_has_edge(letter) for letter in (phrase[:1], phrase[-1:]))
    at = text.find(phrase) if phrase else -1
    while at >= 0:
        end = at + len(phrase)
        is_joined_before = before and _has_edge(text[at - 1 : at])
        is_joined_after = after and _has_edge(text[end : end + 1])
        if not (is_joined_before or is_joined_after):
            return True
        at = text.find(phrase, at + 1)
    return False


def _has_edge(letter: str) -> bool:
    return bool(_WORD.match(letter)) and not _RUN.match(letter)


@lru_cache(maxsize=8192)
def _forms(word: str) -> tuple[tuple[str, ...], tuple[str, ...]] | None:
    if word in _COMMON or (len(word) < 2 and word.isascii()):
        return None
    stems = _stems(word)
    if _RUN.match(word):
        return stems, tuple(letter for letter in word if letter > "\u2e80" and len(word) > 1)
    if word[0] > "\u052f":
        # Beyond Latin, Greek and Cyrillic, affixes may stand on either side.
        return stems, tuple(f"{word[at : at + 3]}0" for at in range(min(len(word), 20) - 2))
    # A stem's beginning stands in for the endings that are not listed.
    is_long = len(stems[0]) >= _PREFIX and word.isalpha()
    return stems, (f"{stems[0][:_PREFIX]}0",) if is_long else ()


def main_stems(text: str) -> set[str]:
    """Returns one stem for each word that is not a common one."""
    return {_stems(word)[0] for word in _words(text) if word not in _COMMON and len(word) > 1}


def has_phrase(text: str, phrase: str) -> bool:
    """Says whether the phrase's words stand together in the text, in any inflected form."""
    words = _of_text(text[:4096])
    wanted = _of_phrase(phrase)
    return bool(wanted) and any(
        all(words[start + i] & stems for i, stems in enumerate(wanted))
        for start in range(len(words) - len(wanted) + 1)
    )


def _stem_sets(text: str) -> list[set[str]]:
    return [set(_stems(word)) for word in _words(text)]


# Many phrases are tried on one message, and the same ones on the next.
_of_text = lru_cache(maxsize=2)(_stem_sets)
_of_phrase = lru_cache(maxsize=2048)(_stem_sets)


def _words(text: str) -> list[str]:
    """Where no spaces part words, each two letters in a row stand for one."""
    if text.isascii():
        return list(map(_fold, _ASCII_WORD.findall(text.lower())))
    words = []
    for word in _WORD.findall(unicodedata.normalize("NFKC", text).casefold()):
        if word[0] >= "\u0e00" and _RUN.match(word):
            words += [word[at : at + 2] for at in range(max(len(word) - 1, 1))]
        elif folded := _fold(word):
            words.append(folded)
    return words


@lru_cache(maxsize=8192)
def _fold(word: str) -> str:
    """18,500 and 18 500 are one number. Unicode has no decomposition for ł."""
    return _OPTIONAL.sub("", unicodedata.normalize("NFD", word.replace("ł", "l")))


@lru_cache(maxsize=2048)
def _stems(word: str) -> tuple[str, ...]:
    """A word has several where the language would decide: the -em of nájem is no ending."""
    word = _IRREGULAR.get(word, word[:40])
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
