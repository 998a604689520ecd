"""Rada's own words in the home's language. A language is one file here, from English to it."""

import re
from collections.abc import Callable
from datetime import date
from functools import cache, partial
from itertools import zip_longest
from numbers import Number
from pathlib import Path
from string import Formatter

import yaml

_language: Callable[[], str] = lambda: "en"  # noqa: E731


def follow(language: Callable[[], str]) -> None:
    """A process serves one home, and so has one language at a time."""
    global _language
    _language = language


@cache
def available() -> tuple[str, ...]:
    return ("en", *sorted(path.stem for path in Path(__file__).parent.glob("*.yaml")))


def current() -> str:
    return _language()


def tr(english: str, /, **values: object) -> str:
    """A text with no translation stays English."""
    language = _language()
    text = catalogue(language).get(english, english)
    if isinstance(text, list):
        text = text[min(_plural_form(language, int(str(values["count"]))), len(text) - 1)]
    return _Local().format(text, **values) if values else text


def local_number(english: str, language: str = "") -> str:
    """Of one written like 1,234.5."""
    is_english = (language or _language()) == "en"
    return english if is_english else english.replace(",", "\xa0").replace(".", ",")


def local_date(day: date | str) -> str:
    """Also of a text that begins with an ISO date."""
    year, month, number = str(day)[:10].split("-")
    return tr("{year}-{month}-{day}", year=year, month=month, day=number)


class _Local(Formatter):
    def format_field(self, value: object, format_spec: str) -> str:
        if type(value) is date and not format_spec:
            return local_date(value)
        text = format(value, format_spec)
        return local_number(text) if format_spec and isinstance(value, Number) else text


def retold(problem: object) -> str:
    """An error that a lower layer has worded, with each sentence of it translated.

    Such a sentence stands there after `~`, with `{}` for its blanks, which keep their order.
    """
    text = str(problem)
    for pattern, translation in _sentences(_language()) if len(text) < 2000 else ():
        if found := pattern.search(text):
            inner = "".join(
                map(
                    "".join,
                    zip_longest(translation.split("{}"), map(retold, found.groups()), fillvalue=""),
                )
            )
            return retold(text[: found.start()]) + inner + retold(text[found.end() :])
    return text


@cache
def _sentences(language: str) -> list[tuple[re.Pattern[str], str]]:
    """The longest first."""
    found = [(k[1:], str(v)) for k, v in catalogue(language).items() if k.startswith("~")]
    found.sort(key=lambda pair: -len(pair[0]))
    edge = r"(?:(?<!\w)|(?!\w))"
    return [
        (re.compile(edge + "(.*?)".join(map(re.escape, k.split("{}"))) + edge), v) for k, v in found
    ]


def name_of(language: str) -> str:
    """In that language."""
    return str(catalogue(language).get("English", "English" if language == "en" else language))


def phrase(english: str) -> Callable[..., str]:
    """A text that is translated each time that it is used."""
    return partial(tr, english)


@cache
def catalogue(language: str) -> dict[str, str | list[str]]:
    if language == "en":
        return {}
    text = Path(__file__).with_name(f"{language}.yaml").read_text("utf-8")
    return dict(yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)))


def _plural_form(language: str, count: int) -> int:
    """The form for a few, or the one for many."""
    last = count % 10 if language == "pl" and not 12 <= count % 100 <= 14 else count
    return int(not 2 <= last <= 4)
