from datetime import date

import pytest

from bot.core.records.record import Origin
from bot.core.shelf.card import Card


@pytest.fixture
def shelve(parts):
    """Puts a text on the shelf, as if it had been sent to that persona."""

    def shelve(name, text, to="coach", is_private=False, **fields):
        origin = Origin(to, is_private, fields.pop("conversation", "2027-03-01T09-00-00"))
        fields = {"title": name, "sent": date(2027, 3, 1)} | fields
        with parts.store.db.transaction():
            card = Card(origin=origin, name=name, **fields)
            return parts.shelf.keep(card, text.encode(), text, is_whole=True)

    return shelve


@pytest.fixture
def sent(parts):
    """Gives the names of the files that wait in the outbox."""
    return lambda: sorted(path.name for path in parts.home.run.glob("outgoing/*/*"))


@pytest.fixture
def sharing(rada):
    rada.configure(memory={"share_my_files": True})
