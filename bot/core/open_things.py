"""What stays in sight until the person closes it, as a feature reports it to `OpenWanted`."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, time

from bot.core.pages import Form
from bot.core.screens import Step
from bot.memory.audience import SHARED
from state.notes import Note
from state.stems import main_stems

LAST_CALL = Note("last-call", dict[str, date])
"""For each open deadline whose last warning has rung, it holds the day for which that was."""
_WORD = re.compile(r"\b[^\W\d_]{4,20}\b")
_SUM = re.compile(
    r"(?<![\d/.,:-])(?!20\d\d\b)(?:\d{1,3}(?:[ ,.]\d{3}){1,2}|\d{3,6})(?:[.,]\d\d)?(?![\d/:-])"
)
_MOST_WORDS = 6
_LONGEST = 200


@dataclass(frozen=True, kw_only=True)
class OpenThing:
    key: str
    """It is the same for as long as the thing is open, such as `invoice:2027-004`."""
    text: str
    """The text is one line of Markdown. The list adds the day."""
    sign: str
    """This emoji tells its kind."""
    owner: str = SHARED
    """The owner tells `Audience.may_find` who may see it."""
    day: date | None = None
    """This is when it is or was due."""
    at: time | None = None
    choices: Sequence[tuple[str, Step]] = ()
    """These are its buttons, as `View.choices` gives them. The one that closes it comes first."""
    form: Form | None = None
    """It edits the thing on the page, as `View.form` gives it."""
    is_deadline: bool = False
    """Rada raises it some working days before its day, and again until it is closed."""
    is_offered: bool = False
    """The person has not taken this deadline up, so Rada raises it only when it is close."""
    has_moved: bool = False
    """A notice has named a later day for it, so only its last warning makes a sound."""
    is_unanswered: bool = False
    """It has rung and got no answer, so Rada brings it up again silently on some mornings."""
    is_passing: bool = False
    """It soon stops mattering, and then is only in the list."""
    noted: date | None = None
    """The person told or heard of it on this day, and so needs no warning that was due by then."""
    is_routine: bool = False
    """It is never by itself a reason for a brief."""
    rings_itself: bool = False
    """It makes its own sound at its time, so a brief need not."""
    needs_tap: bool = False
    """No advisor can settle it, so Rada shows its buttons when a message is about it."""
    is_untrusted: bool = False
    """A stranger may have written its text."""
    stand_in: str = "see /open"
    """An advisor's prompt has these words in the place of an untrusted text."""
    note: str = ""
    """These plain words say when it is due, where its day and time would say too little."""
    details: str = ""
    """The page shows this Markdown on demand."""
    has_own_panel: bool = False
    """Today shows it in full elsewhere, and so leaves it out of the list."""

    @property
    def as_deadline(self) -> str:
        """This is its line for an advisor's prompt."""
        text = self.stand_in if self.is_untrusted else self.text[:_LONGEST]
        return f"An open deadline, {self.day}: {text}"

    def with_keywords(self, is_known: Callable[[str], bool]) -> str:
        """Adds to that line the sums of a stranger's text, and a few words that the prompt has.

        They are sorted, so that they cannot make a sentence.
        """
        if not self.is_untrusted or is_known(self.as_deadline):
            return self.as_deadline
        text = self.text[:_LONGEST]
        words = dict.fromkeys(one for one in _WORD.findall(text) if main_stems(one))
        known = sorted(list(filter(is_known, words))[:_MOST_WORDS], key=str.casefold)
        keywords = ", ".join([*known, *_SUM.findall(text)[:2]])
        return f"{self.as_deadline}. Keywords: {keywords}" if keywords else self.as_deadline
