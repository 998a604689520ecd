"""What an imported USER.md says enters the profile only by a tap, and marked with its origin."""

import re

from bot import notices
from bot.events import load_outgoing
from bot.porting.plan import USER_NOTES
from bot.services import Services
from bot.turns.prompt import Prompt
from channels.base import Outgoing
from state.offers import Offer
from state.pages import Page, Row, Section, one_line
from workspaces.frontmatter import without_comments
from workspaces.persona import Persona

PROFILE, _ADD, _LEAVE = "profile", "add", "leave"
_ITEM = re.compile(r"(?:[-*+] )?(?:\*\*([^*]+?):?\*\*:?)?(.*)")
_NO_FACT = re.compile(r"\W*|[_*]\(.*\)[_*]|\(Imported from .*|#.*")


def prepare(services: Services, persona: str, origin: str) -> None:
    services.store.db.set_note(f"profile-offer:{persona}", origin)


def show(services: Services, chat: str, persona: Persona) -> None:
    """Once, at the first message to that persona."""
    store = services.store
    if not (origin := store.db.note(f"profile-offer:{persona.name}")):
        return
    prepare(services, persona.name, "")
    text = without_comments(store.markdown.read(persona.folder / USER_NOTES))
    items = (_ITEM.fullmatch(one_line(re.sub(r"\[\[|\]\]", "", line))) for line in text.split("\n"))
    facts = [
        (item[1], item[2].strip())
        for item in items
        if item and not _NO_FACT.fullmatch(item[2].strip())
    ]
    if not facts or not persona.shared_memory:
        return
    services.say(chat, notices.block("\n".join(": ".join(filter(None, fact)) for fact in facts)))
    card = Outgoing(notices.SPEAKER, notices.PROFILE_OFFER(origin=notices.code(origin)))
    labels = {_ADD: notices.APPROVE(), _LEAVE: notices.DENY()}
    kept = {"persona": persona.name, "origin": origin, "rows": facts}
    services.offer(chat, PROFILE, card, labels, kept)


def on_tap(services: Services, chat: str, verb: str, offer: Offer) -> None:
    services.store.offers.close(offer)
    if verb == _ADD:
        _add(services, chat, offer)
    outcome = notices.CARD_DONE() if verb == _ADD else notices.CARD_DENIED()
    services.show_outcome(chat, offer.id, load_outgoing(offer.facts["message"]), outcome)


def _add(services: Services, chat: str, offer: Offer) -> None:
    """The rows' source is a log of the import. None replaces a row, and none overfills the page."""
    store, now, name = services.store, services.now(), offer.facts["persona"]
    record = store.conversations.open(chat, name, now, shared=False)
    lines = [": ".join(filter(None, fact)) for fact in offer.facts["rows"]]
    store.conversations.log(record.id, now, "imported", "\n".join([offer.facts["origin"], *lines]))
    store.conversations.end(record)
    store.conversations.write_log(record.id)
    prompt = Prompt(services, services.persona(name))

    def edit(page: Page) -> None:
        for topic, text in offer.facts["rows"]:
            label = f"**{topic}{' (imported)' * bool(page.rows(topic=topic))}**: " if topic else ""
            source = f"Imported from {offer.facts['origin']} ({now:%F}, [[{record.id}]])"
            row = f"- {label}{text.rstrip('.')}. {source}"
            fits = prompt.count(f"{page.section('board')}\n{row}") <= prompt.page_limit() * 3 // 4
            section: Section = "board" if fits else "details"
            page.add(Row(section, row))

    store.pages.change(store.pages.profile, edit, f"Add imported facts in {record.id}")
    store.markdown.new_edition()
