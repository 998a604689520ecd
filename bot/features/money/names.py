"""Account numbers, and the names of payees, as the books keep and compare them."""

import re
from functools import lru_cache

from workspaces.text import fold

_NUMBER = re.compile(
    r"(?<![^\W_])(?:[A-Z]{2}\d\d(?: ?[A-Z]{4})?(?: ?\d){8,26}|[A-Z]{2}\d\d[A-Z0-9]{11,30}"
    r"|(?:\d\d )?\d{4}(?:[ -]\d{4}){3,5}|\d{4,6}[Xx*]{4,}\d{4}|\d{11,}"
    r"|(?:\d{1,6}-)?\d{5,10}/(?!20[2-9][1-9])\d{4})(?!\d)"
)
DIGITS_ALIKE = bytes.maketrans(b"123456789", b"000000000")
_COMMON = re.compile(
    r"card|payment|purchase|debit|credit|transfer|pos|the|and|from|for|ref|sepa|ltd|sro|gmbh|inc"
    r"|platba|kartou|nakup|uhrada|prevod|platnosc|karta|zakup|przelew|prichozi|odchozi|com|www"
)


def last_four(number: str) -> str:
    """A Czech number ends in its bank's code, which tells no two accounts apart."""
    own = re.sub(r"(?<=\d{5})/\d{4}$", "", number.strip())
    digits = re.sub(r"\D", "", own)
    return digits[-4:] if len(digits) >= 4 else ""


def masked(text: str, own: str = "") -> str:
    """Cuts each number of an account or a card to its last four digits. `own` is a known one."""
    text = _NUMBER.sub(lambda found: f"…{last_four(found[0])}", " ".join(text.split()))
    for digits in re.findall(r"[1-9]\d{5,}", own):
        text = re.sub(rf"(?<!\d)0*{digits}(?!\d)", f"…{digits[-4:]}", text)
    return "".join(filter(str.isprintable, text)) if not text.isprintable() else text


def folder_for(name: str) -> str:
    """Returns an account's name as a folder can have it."""
    short = re.sub(r"\d[\d /-]{4,}\d", lambda found: last_four(found[0]) or found[0], masked(name))
    return re.sub(r"[\W_]+", "-", short.lower()).strip("-")[:40]


@lru_cache(maxsize=50_000)
def words_of(text: str) -> tuple[str, ...]:
    """Returns the words that tell one payee from another."""
    found = re.findall(
        r"[^\W\d_]{3,}|[^\W\0-\u2e7f]{2}", text.lower() if text.isascii() else fold(text)
    )
    return tuple(word for word in found if not _COMMON.fullmatch(word))


def payee_key(payee: str, text: str) -> str:
    """Returns what stays the same in a payee's payments, whatever numbers they carry."""
    return _key(payee) or _key(text) or payee.lower()


def _key(text: str) -> str:
    # With every digit alike, the texts of years are few, and each is taken apart once.
    return _first_words(text.encode().translate(DIGITS_ALIKE))


@lru_cache(maxsize=50_000)
def _first_words(shape: bytes) -> str:
    return " ".join(words_of(shape.decode())[:3])
