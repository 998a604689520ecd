"""/memory: what a persona knows, each with its source, to correct or to forget."""

from pathlib import Path

from bot import notices
from bot.chat import awaiting
from bot.memory.changes import Changes, pages_of
from bot.services import Services
from bot.turns import opening
from channels.base import Button
from state.offers import Offer
from state.pages import Fact, Page, Row
from workspaces.persona import Persona

ROW, MORE, CORRECT, FORGET = "row", "more", "correct", "forget"

_ROWS_SHOWN = 10


def show(services: Services, chat: str, name: str, start: int = 0) -> None:
    persona, store = services.home.persona(name), services.store
    rows = [
        (path, row) for path in pages_of(services, persona) for row in store.pages.read(path).rows()
    ]
    if not rows:
        services.say(chat, notices.MEMORY_EMPTY(), persona)
        return
    lines, buttons, place = [], [], None
    for number, (path, row) in list(enumerate(rows, start=1))[start : start + _ROWS_SHOWN]:
        if place is not (place := notices.MEMORY_PLACES[path == store.pages.profile, row.section]):
            lines.append(f"\n**{place()}**")
        lines.append(f"{number}. {_described(row)}")
        facts = {"persona": name, "path": store.markdown.name(path), "row": [row.section, row.text]}
        offer = store.offers.add(chat, ROW, services.now(), **facts)
        buttons.append(Button(f"{number}. {_label(row)[:24]}", f"{ROW}:{offer}"))
    if (start := start + _ROWS_SHOWN) < len(rows):
        offer = store.offers.add(chat, MORE, services.now(), persona=name, start=start)
        buttons.append(Button(notices.MORE(count=len(rows) - start), f"{MORE}:{offer}"))
    text = "\n\n".join([*(line.strip() for line in lines), notices.MEMORY_HOW()])
    services.say(chat, text, persona, tuple(buttons))


def on_tap(services: Services, chat: str, verb: str, offer: Offer) -> None:
    if offer.kind == MORE:
        show(services, chat, offer.facts["persona"], offer.facts["start"])
        return
    persona, path, row = _subject(services, offer)
    if row not in services.store.pages.read(path).rows():
        services.say(chat, notices.ROW_CHANGED())
    elif verb == FORGET:
        source = row.sources[-1] if row.sources else "/memory"
        Changes(services, persona, chat, source).forget(path, lambda page: [row])
        services.store.markdown.new_edition()
    elif verb == CORRECT:
        awaiting.expect(services, chat, "correction", offer.id)
        services.say(chat, notices.ASK_CORRECTION(topic=notices.plain(_label(row))), persona)
    else:
        labels = {CORRECT: notices.CORRECT(), FORGET: notices.FORGET()}
        buttons = tuple(Button(label, f"{verb}:{offer.id}") for verb, label in labels.items())
        services.say(chat, _described(row), persona, buttons)


def correct(services: Services, chat: str, offer: Offer, words: str) -> None:
    """The person's words become the row, and are logged as its source."""
    persona, path, row = _subject(services, offer)
    topic, today = _label(row), services.now().date()
    source = opening.record_aside(services, chat, persona, f"Correction of {topic}", words)
    if not row.topic:

        def retire(page: Page) -> None:
            if row in page.rows():
                page.retire(row, today, source)

        services.store.pages.change(path, retire, f"Correct a fact in {source}")
    fact = Fact(topic, words, words, today, source)
    Changes(services, persona, chat, source).put(path, fact, row.section)
    services.store.markdown.new_edition()


def _subject(services: Services, offer: Offer) -> tuple[Persona, Path, Row]:
    facts = offer.facts
    return (
        services.home.persona(facts["persona"]),
        services.home.root / facts["path"],
        Row(*facts["row"]),
    )


def _label(row: Row) -> str:
    return row.topic or " ".join(row.text.split()[1:4])


def _described(row: Row) -> str:
    text = notices.plain(row.text.split(maxsplit=1)[-1].replace("**", "", 2))
    return text if row.sources else f"{text} {notices.NO_SOURCE()}"
