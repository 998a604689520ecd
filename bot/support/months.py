"""The months' names in English, Czech and Polish, in their cases and without accents."""

import re

from workspaces.text import fold

NAMES = (
    "january|led(?:en|n[au])|stycz(?:en|ni[au])",
    "february|unor[au]?|lut(?:y|ym|ego)",
    "march|brez(?:en|n[au])|mar(?:zec|c[au])",
    "april|dub(?:en|n[au])|kwie(?:cien|tni[au])",
    "may|kvet(?:en|n[au])|maj[au]?",
    "june|cerv(?:en|n[au])|czerw(?:iec|c[au])",
    "july|cerven(?:ec|c[ei])|lip(?:iec|c[au])",
    "august|srp(?:en|n[au])|sierp(?:ien|ni[au])",
    "september|zari|wrzes(?:ien|ni[au])",
    "october|rij(?:en|n[au])|pazdziernik[au]?",
    "november|listopad(?:[au]|zie)?",
    "december|prosin(?:ec|c[ei])|grud(?:zien|ni[au])",
)


def month_named(word: str) -> int:
    """0 if it is none. English ones may be shortened."""
    word = fold(word)
    found = (
        n for n, names in enumerate(NAMES, 1) if re.fullmatch(names, word) or names.startswith(word)
    )
    return next(found, 0)
