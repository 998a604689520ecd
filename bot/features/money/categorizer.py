"""The `categorize` tool."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path

from msgspec import UNSET, UnsetType

from bot.core.records.record import Origin
from bot.core.time_words import date_of
from bot.core.tools import Action, Failed, ToolContext, ToolError
from bot.documents import document_reader
from bot.documents.statements.base import iso_day
from bot.features.money import categories, ledger, wording
from bot.features.money.books import Books, require_reader
from bot.features.money.ledger import Scope
from bot.features.money.records import FOLDER
from bot.features.money.rules import RULES, Rule, category_for
from bot.features.money.sheets import digits
from bot.gate.rules import Effects
from bot.support.languages import tr, trn
from bot.support.markup import plain
from workspaces.boundaries import Level

_MOST_RULES = 30
_ON = re.compile(r"(\d{4}-\d\d-\d\d)(?:,? +(-?\d{1,15}(?:\.\d+)?))?")


@dataclass(frozen=True)
class Effect:
    """It says what a rule does to the books as they are."""

    rule: Rule
    payments: int
    others: dict[str, int]
    """These categories keep so many payments that hold its words too."""
    amounts: list[Decimal]
    """A rule for one day fits payments of these amounts."""


@dataclass(eq=False, repr=False)
class Categorizer:
    books: Books

    def categorize(
        self,
        context: ToolContext,
        match: str,
        category: str,
        on: str = "",
        more: list[str] | UnsetType = UNSET,
    ) -> Action:
        """Set the category (or: transfer) of all payments whose payee or text holds match, past
        and future. on: an ISO day, for one payment.
        """
        require_reader(context)
        origin = Origin.of(context.persona, context.conversation)
        pairs = [(match, category), *(_pair(one) for one in more or ())]
        if len(pairs) > _MOST_RULES or (on and more):
            raise ToolError(f"`more` takes up to {_MOST_RULES - 1} rules, and no `on`.")
        unique = {rule.key: rule for rule in (_rule(*pair, on, origin) for pair in pairs)}
        # A card that waits for its tap must keep its order.
        order = context.pins.split() or sorted(unique, key=lambda key: self._rank(unique[key]))
        rules = [unique[key] for key in order]
        effects: list[Effect] = []

        async def prepare() -> None:
            scope = self.books.scope(context.persona)
            effects[:] = await document_reader.in_child(Path(FOLDER), effects_of, scope, rules)
            if on and len(effects[0].amounts) != 1:
                found = ", ".join(map(str, effects[0].amounts)) or "none"
                problem = f'It must fit one payment, and fits: {found}. `on` takes an amount too: "'
                raise Failed(f'{problem}{on[:10]} -12.50".', "money")

        def run() -> str:
            changes = [c for one in effects for c in self.books.rules.put(self._placed(one.rule))]
            said = self._said(context, effects)
            notebook = self.books.rada.notebook
            notebook.announce(context, said, changes, notebook.request(context, match))
            return "\n".join(map(_told, effects))

        is_proposal = len(rules) > 1
        why = tr("they sort your past and future payments") if is_proposal else ""
        listed = "\n".join(f"- {plain(one.match)} → {plain(one.category)}" for one in rules)
        summary = tr("sort your payments by these rules")
        return Action(
            Effects(Level.WRITE, asks_because=why),
            summary,
            run,
            listed,
            is_internal=True,
            prepare=prepare,
            pins=" ".join(order),
        )

    def _rank(self, rule: Rule) -> Decimal:
        """Puts the largest payee first."""
        needle = categories.needle_of(rule.match)
        unknown = (*self.books.overview.unknown, *self.books.new_unknown)
        totals = (total for words, total, _ in unknown if needle in categories.searched(words))
        return -max(map(abs, totals), default=Decimal())

    def _placed(self, rule: Rule) -> Rule:
        """A rule for the same words is replaced."""
        same = [one for one in self.books.rules.in_file(RULES.pattern) if one.key == rule.key]
        return replace(rule, id=same[-1].id if same else rule.key)

    def _said(self, context: ToolContext, effects: list[Effect]) -> str:
        count = sum(one.payments for one in effects)
        payments = trn("{count} payment", "{count} payments", count)
        if len(effects) > 1:
            return "🏷 " + tr(
                "New rules: {count}, for {payments}", count=len(effects), payments=payments
            )
        rule = effects[0].rule
        which = date_of(rule.day, context.now.date()) if rule.day else payments
        return f"🏷 {plain(rule.match)} → {wording.category(rule.category)} ({which})"


def effects_of(scope: Scope, rules: list[Rule]) -> list[Effect]:
    """Runs in a child process."""
    books = ledger.load(replace(scope, rules=[*scope.rules, *rules]))
    texts = categories.searched("\n".join(f"{one.payee} {one.text}" for one in books.entries))
    lines = list(zip(texts.split("\n"), books.entries, strict=False))
    effects = []
    for rule in rules:
        needle = categories.needle_of(rule.match)
        found = [entry for text, entry in lines if needle in text]
        if rule.day:
            amounts = sorted({one.amount for one in found if categories.is_meant(one, rule)})
            exact = replace(rule, amount=digits(amounts[0])) if amounts else rule
            effects.append(Effect(exact, 1, {}, amounts))
        else:
            counts = Counter(one.category for one in found)
            effects.append(Effect(rule, counts.pop(rule.category, 0), dict(counts), []))
    return effects


def _pair(written: str) -> tuple[str, str]:
    found = re.fullmatch(r"(?s)(.+?) *(?:→|->|=>|=) *([^=→>]+)", written)
    if found is None:
        raise ToolError('Write each of `more` like "shell = car".')
    return found[1], found[2]


def _rule(match: str, category: str, on: str, origin: Origin) -> Rule:
    words = " ".join(match.split())
    name = category_for(category)
    is_usable = 1 < len(categories.needle_of(words)) <= 120 and 0 < len(name) <= 40
    if not (is_usable and f"{words}{name}".isprintable()):
        raise ToolError("`match` takes 2 to 120 characters, and `category` up to 40.")
    single = _ON.fullmatch(on.strip())
    if on and not (single and iso_day(single[1])):
        raise ToolError("`on` must be a day, like 2027-03-11.")
    day, amount = single.groups("") if single else ("", "")
    return Rule(origin=origin, match=words, category=name, day=day, amount=amount)


def _told(effect: Effect) -> str:
    noun = "payment" if effect.payments == 1 else "payments"
    told = f"{effect.rule.words}: it has {effect.payments} {noun} now."
    if effect.others:
        others = ", ".join(f"{count} in {name}" for name, count in effect.others.items())
        told += f" Others with those words stay, by a longer rule or as set apart: {others}."
    return told
