"""What stays in sight until the person closes it, as a feature reports it to `OpenWanted`."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, time

from bot.core.pages import Form
from bot.core.screens import Step
from bot.memory.audience import SHARED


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
    is_unanswered: bool = False
    """It has rung and got no answer, so Rada brings it up again on some mornings."""
    noted: date | None = None
    """The person told or heard of it on this day, and so needs no warning that was due by then."""
    is_routine: bool = False
    """It is never by itself a reason for a brief."""
    rings_itself: bool = False
    """It makes its own sound at its time, so a brief need not."""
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
