"""Puts Rada's own words, numbers and dates into the home's language."""

from collections.abc import Callable
from contextvars import ContextVar
from datetime import date
from functools import cache, partial
from numbers import Number
from string import Formatter

from bot.support.languages import cldr
from bot.support.languages.catalogues import available as available
from bot.support.languages.catalogues import catalogue, own_name
from common.text import Text, text_of

_language: ContextVar[Callable[[], str]] = ContextVar("language", default=lambda: "en")


def follow(language: Callable[[], str]) -> None:
    """Sets the language for this task, and for the tasks and `to_thread` calls that it starts.

    `language` is asked at each use, since the person may change theirs.
    """
    _language.set(language)


def current() -> str:
    return _language.get()()


def tr(english: str, /, **values: object) -> str:
    """Translates a text and fills in its values. A text with no translation stays English."""
    if isinstance(english, Text):
        return tr(english.template, **english.values)
    forms = catalogue(current()).forms.get(english, [english])
    return _LocalFormatter().vformat(forms[0], (), values) if values else forms[0]


def trn(singular: str, plural: str, count: int, /, **values: object) -> str:
    """Works like `tr`, in the plural form that `count` needs. `{count}` is filled in too."""
    texts = catalogue(current())
    if singular in texts.forms:
        form = texts.forms[singular][texts.plural_form(count)]
    else:
        form = singular if count == 1 else plural
    return _LocalFormatter().vformat(form, (), {"count": count, **values})


def phrase(english: str) -> Callable[..., str]:
    """Returns a function that translates the text each time that it is called."""
    return partial(tr, english)


def retold(problem: object) -> str:
    """Translates a Text, or an error that was raised with one. Other words stay as they are."""
    text = text_of(problem)
    return tr(text) if isinstance(text, Text) else text


def name_of(language: str) -> str:
    """Returns the language's name in that language."""
    if language == "en":
        return "English"
    return own_name(language)


def local_number(english: str, language: str = "") -> str:
    """Rewrites a number such as 1,234.5 with the language's own marks."""
    language = language or current()
    return english if language == "en" else english.translate(_number_marks(language))


def local_date(day: date | str) -> str:
    """Writes a day in digits. A string must begin with an ISO date, which English keeps."""
    iso = str(day)[:10]
    if current() == "en":
        return iso
    try:
        return cldr.written(date.fromisoformat(iso), "digits", current())
    except ValueError:  # A hand edit can leave a day that does not exist.
        return iso


def weekday_name(weekday: int, is_short: bool = False) -> str:
    """Names a day of the week, where Monday is 0."""
    if current() == "en":
        return format(date.fromisocalendar(2000, 1, weekday + 1), "%a" if is_short else "%A")
    own = cldr.ways_of(current())
    return (own.short_weekdays if is_short else own.weekdays)[weekday]


@cache
def _number_marks(language: str) -> dict[int, str]:
    own = cldr.ways_of(language)
    return str.maketrans({",": own.group_mark, ".": own.decimal_mark})


class _LocalFormatter(Formatter):
    def format_field(self, value: object, format_spec: str) -> str:
        if isinstance(value, Text):
            value = tr(value)
        elif type(value) is date and not format_spec:
            return local_date(value)
        text = format(value, format_spec)
        # A number with no format may be a year, a port or a line.
        return local_number(text) if format_spec and isinstance(value, Number) else text
