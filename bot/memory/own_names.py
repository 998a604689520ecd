"""The person's name, town and firm stand in much that they write, and give no secret away."""

import re
from collections.abc import Iterable

from state.pages import Row
from state.stems import main_stems

_TOPIC = re.compile(
    r"((full )?name|work|job|company|firm|home|city|town|jméno|práce|firma|bydliště|imię|praca)"
    r"($|,| and | a | i )",
    re.IGNORECASE,
)


def own_names(rows: Iterable[Row]) -> set[str]:
    """Returns the stems of the names in those rows of the profile that say who the person is."""
    claims = (one.claim for one in rows if one.section == "board" and _TOPIC.match(one.topic))
    words = (word for claim in claims for word in re.findall(r"\w+", claim.partition(". ")[0]))
    return main_stems(" ".join(word for word in words if word.istitle()))
