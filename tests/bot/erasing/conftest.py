import pytest

from tests.fakes.model import call
from tests.fakes.server import until


@pytest.fixture
def tell(app, parts, phone, model, clock):
    """One conversation with one message, which is then closed with that journal entry."""

    async def tell(words, *replies, entry="NO_UPDATE", to="coach", **more):
        clock.at += 600
        model.script(*replies)
        model.script(entry, cause="closing")
        phone.send(f"/{to} {words}" if not more else None, **more)
        await phone.unread()
        phone.send("/new")
        await phone.unread()
        await app.upkeep.tidy()
        return parts.store.logs.talks("9999").__next__() if not more else None

    return tell


@pytest.fixture
def remember():
    return lambda topic, text, quote, **more: call(
        "remember", topic=topic, text=text, quote=quote, **more
    )


@pytest.fixture
def preview(app, phone):
    async def preview(what):
        await phone.tap(await phone.ask("/memory"), "Erase")
        return await phone.ask(what)

    return preview


@pytest.fixture
def confirm(app, parts, phone):
    """Taps through the list, and gives the report."""

    async def confirm(shown, *labels):
        await phone.choose(shown, *labels, "Erase for good")
        await until(lambda: not parts.eraser.is_at_work(), 90)
        later = await phone.unread()
        await app.upkeep.tidy()
        return later[-1].body if "now cleaning" in shown.body else shown.body

    return confirm


@pytest.fixture
def erase(preview, confirm):
    async def erase(what):
        return await confirm(await preview(what))

    return erase
