"""Reads the gettext catalogues: the core's `<language>.po` here, and each feature's `locale/`.

They are read as they are written, so there is no compiled copy to keep in step. Babel's reader
would add over 0.1 s to every start in another language than English.
"""

import gettext
import json
import re
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

from msgspec import Struct

CORE = Path(__file__).parent
FEATURES = CORE.parents[1] / "features"

_FIELD = re.compile(r'^(msgid|msgstr)(?:\[\d\])? ((?:".*"\s*)+)', re.MULTILINE)
_FUZZY = re.compile(r"^#,.*\bfuzzy\b", re.MULTILINE)


class Catalogue(Struct, frozen=True):
    forms: dict[str, list[str]]
    """Each English text has its translation: one form, or one for each plural."""
    plural_form: Callable[[int], int]


@cache
def available() -> tuple[str, ...]:
    return ("en", *sorted(path.stem for path in CORE.glob("*.po")))


def files_of(language: str) -> list[Path]:
    return [*CORE.glob(f"{language}.po"), *sorted(FEATURES.glob(f"*/locale/{language}.po"))]


@cache
def catalogue(language: str) -> Catalogue:
    """Returns the core's and the features' texts together."""
    forms: dict[str, list[str]] = {}
    for path in files_of(language) if language != "en" else []:
        forms.update(_entries(path.read_text("utf-8")))
    header = "".join(forms.pop("", []))
    rule = re.search(r"\bplural=([^;\n]+)", header)
    return Catalogue(forms, gettext.c2py(rule[1] if rule else "n != 1"))


@cache
def own_name(language: str) -> str:
    """Reads only that entry, since a list of the languages would load every catalogue."""
    source = "".join(path.read_text("utf-8") for path in CORE.glob(f"{language}.po"))
    entry = "".join(re.findall(r'(?m)^(?:#.*\n)*msgid "English"\n.*', source))
    return dict(_entries(entry)).get("English", [language])[0]


def _entries(source: str) -> Iterator[tuple[str, list[str]]]:
    """Passes over entries that are empty or marked as fuzzy, as gettext does."""
    for entry in re.split(r"\n\s*\n", source):
        strings = [_unquoted(quoted) for _, quoted in _FIELD.findall(entry)]
        if len(strings) > 1 and all(strings[1:]) and not _FUZZY.search(entry):
            yield strings[0], strings[1:]


def _unquoted(lines: str) -> str:
    return "".join(json.loads(line, strict=False) for line in lines.strip().split("\n"))
