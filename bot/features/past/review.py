"""Facts from an import are only proposed: one card lists them, each with its quote."""

from dataclasses import dataclass
from datetime import date
from itertools import chain

from msgspec import Struct, structs

from bot.conversation.prompt import Prompts
from bot.core import phrases
from bot.core.buttons import ButtonKind, Press
from bot.core.messenger import RADA, Messenger
from bot.core.personas import Personas
from bot.features.past.importer import Proposed
from bot.support.languages import phrase, tr
from bot.support.markup import plain
from channels.base import Button, Outgoing
from state.files import numbered
from state.pages import Fact, Page, Row, comparable
from state.store import Store

_MOST_TOGGLES = 60
_FOR_ALL = phrase("**Add these to your profile, which all advisors read?**")
_FOR_ONE = phrase("**Add these to the page of {persona}?**")
_HOW = phrase("Tap a number to leave that one out.")


class Review(Struct):
    persona: str
    """Empty for the profile."""
    facts: list[Proposed]
    left_out: list[int] = []


REVIEW = ButtonKind("facts", Review)


@dataclass(frozen=True)
class Reviews:
    store: Store
    messenger: Messenger
    personas: Personas
    prompts: Prompts

    def show(self, chat: str, review: Review) -> None:
        title = self.personas.home.title(review.persona) if review.persona else ""
        lines = [
            f"{number}. **{plain(fact.topic)}**: {plain(fact.text)}\n"
            f"   “{plain(fact.quote)}” ({fact.source[:10]})"
            for number, fact in enumerate(review.facts, start=1)
        ]
        parts = (_FOR_ONE(persona=title) if title else _FOR_ALL(), "\n".join(lines), _HOW())
        card = Outgoing(RADA, "\n\n".join(parts))
        key = self.messenger.keep(chat, REVIEW, review, on=card)
        self.messenger.send(chat, Outgoing(RADA, card.text, _buttons(review, key)), tag=key)

    def on_press(self, press: Press[Review]) -> None:
        review = press.value
        if press.verb == "add":
            outcome = tr("✅ Added: {count}. /memory shows them.", count=self.add(review))
            self.messenger.close(press, outcome)
        elif not press.verb.isdecimal():
            self.messenger.close(press, phrases.CARD_DENIED())
        elif press.message:
            left_out = sorted({*review.left_out} ^ {int(press.verb)})
            changed = structs.replace(review, left_out=left_out)
            # Under the same key, since the next tap may come before the card has changed.
            self.messenger.update(press, changed)
            outcome = tr("Left out: {numbers}", numbers=", ".join(map(str, left_out)) or "–")
            buttons = _buttons(changed, press.id)
            self.messenger.show_outcome(press.chat, press.id, press.message, outcome, buttons)

    def add(self, review: Review) -> int:
        """None replaces a row, and what would crowd the Board goes to Details."""
        pages, home = self.store.pages, self.personas.home
        prompt = self.prompts.of(self.personas.get(review.persona or home.default_persona()))
        facts = [fact for n, fact in enumerate(review.facts, start=1) if n not in review.left_out]

        def edit(page: Page) -> None:
            room = prompt.page_limit() * 3 // 4 - prompt.count(page.section("board"))
            known = {comparable(row.topic): comparable(row.claim) for row in page.rows()}
            for one in facts:
                claim = comparable(one.text).rstrip(".")
                topics = chain([one.topic], numbered(f"{one.topic} {one.source[:10]}"))
                topic = next(t for t in topics if known.get(comparable(t), claim) == claim)
                if comparable(topic) not in known:
                    known[comparable(topic)] = claim
                    day = date.fromisoformat(one.source[:10])
                    row = str(Fact(topic, one.text, one.quote, day, one.source))
                    room -= prompt.count(row) if one.section == "board" else 0
                    page.add(Row(one.section if room >= 0 else "details", row))

        path = pages.of(review.persona) if review.persona else pages.profile
        pages.change(path, edit, "Add imported facts")
        self.store.markdown.new_edition()
        return len(facts)


def _buttons(review: Review, key: str) -> tuple[Button, ...]:
    numbers = range(1, min(len(review.facts), _MOST_TOGGLES) + 1)
    return (
        Button(phrases.APPROVE(), f"add:{key}"),
        Button(phrases.DENY(), f"leave:{key}"),
        *(Button(f"✖ {n}" if n in review.left_out else str(n), f"{n}:{key}") for n in numbers),
    )
