"""The person's name, town and firm stand in much that they write, and give no secret away."""

import re
from collections.abc import Iterable

from state.pages import Row
from state.stems import main_stems

_AND_MORE = r"($|,| and | a | i )"
_NAME = re.compile(rf"((full )?name|jméno|imię){_AND_MORE}", re.IGNORECASE)
_PLACE = re.compile(
    rf"(work|job|company|firm|home|city|town|práce|firma|bydliště|praca){_AND_MORE}", re.IGNORECASE
)
_LONGEST_NAME = 3


def own_name(rows: Iterable[Row]) -> set[str]:
    """Returns the stems of the person's name, from the rows of the profile."""
    claims = (one.claim for one in rows if one.section == "board" and _NAME.match(one.topic))
    starts = (claim.partition(",")[0].split()[:_LONGEST_NAME] for claim in claims)
    return main_stems(" ".join(word for words in starts for word in words if word.istitle()))


def everyday_names(rows: Iterable[Row]) -> set[str]:
    """Returns the stems of all names in the rows that say who the person is, and where."""
    board = (one for one in rows if one.section == "board")
    claims = (one.claim for one in board if _NAME.match(one.topic) or _PLACE.match(one.topic))
    words = (word for claim in claims for word in re.findall(r"\w+", claim.partition(". ")[0]))
    return main_stems(" ".join(word for word in words if word.istitle()))
