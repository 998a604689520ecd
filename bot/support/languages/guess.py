"""Guesses a text's language from its letters."""

_OWN_LETTERS = {"cs": "ěščřůýáíé", "pl": "ąęłńśźż"}
# Spanish and French have á, í and é too.
_TELLING_LETTERS = frozenset("ěščřůžąęłńśźż")
_LEAST_SHARE = 0.025
_ENOUGH_LETTERS = 60


def language_of(text: str, usual: str) -> str:
    """Returns `usual` if the text gives no reason to doubt it, and "" for an unknown language."""
    letters = [letter for letter in text.lower() if letter.isalpha()]
    counts = {name: sum(map(letters.count, own)) for name, own in _OWN_LETTERS.items()}
    likeliest = max(counts, key=counts.__getitem__)
    if counts[likeliest] > len(letters) * _LEAST_SHARE and _TELLING_LETTERS.intersection(letters):
        return likeliest
    if len(letters) <= _ENOUGH_LETTERS or usual not in ("en", *_OWN_LETTERS):
        return usual
    is_foreign = sum(not letter.isascii() for letter in letters) > len(letters) / 50
    return "" if is_foreign else "en"
