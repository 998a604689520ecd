"""Code writes each approval card from the real arguments. The model never does."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

from msgspec import Struct, structs

from bot.conversation.always import Always
from bot.conversation.card_text import as_one, is_long, shown_details
from bot.conversation.history import dump_calls, load_calls
from bot.conversation.last_question import LAST_QUESTION
from bot.conversation.limits import carry_on
from bot.core import details, phrases
from bot.core.buttons import ButtonKind
from bot.core.messenger import Messenger
from bot.core.registry import Registry
from bot.core.tools import Action, ToolContext
from bot.gate.rules import Ask, narrowest_grant, outlasts_untrusted
from bot.home.home import Home
from bot.models.base import ToolCall
from bot.support.clock import Clock
from bot.support.languages import phrase, tr
from bot.support.markup import code
from bot.support.wording import file_name, paragraphs
from channels.base import Button, Outgoing
from state import files, payloads
from state.audit import Decision
from state.conversations import Conversation
from state.grants import Grant
from state.notes import Note
from state.store import Store
from state.turns import Approval

APPROVE = ButtonKind("approve", str)
DENY = ButtonKind("deny", str)
ALWAYS = ButtonKind("always", str)
LINKS = ButtonKind("links", str)
_PINS = Note("pins", str)
HELD = "held"
"""An approval from before a restore has this fingerprint, so that its call asks anew."""
AGAIN = "again"
"""An expired approval has this one once the person wants its card again."""
_LINKS_WOULD = phrase("“For this task” also opens any link that a search or a page gives.")

_CARD_RULE = phrase("Asking because {rule}.")


class CardState(Struct):
    """It is stored beside the card's message."""

    has_links: bool = False
    left_out: list[int] = []
    """Newer cards have replaced the steps with these numbers."""
    exact: str = ""
    """This is the key of the text behind Details, if the card has the button."""
    messages: list[str] = []
    """These are the keys of the person's messages that it answers."""
    expired_as: str = ""
    """This stands under it once it has expired."""
    lapsed: str = ""
    """This was its fingerprint then, if a late tap may still approve it."""


class Paused(Struct, frozen=True):
    """This call waits for a tap."""

    context: ToolContext
    call: ToolCall
    action: Action
    ask: Ask
    fingerprint: str
    warning: str = ""
    """Only the person sees it."""


def fingerprint(context: ToolContext, call: ToolCall, action: Action) -> str:
    """It differs if the call would reach something else, or files that have changed."""
    touched = [(path, files.stamp(path)) for path in action.touches]
    facts = (
        context.persona.name,
        call.name,
        call.valid_arguments(),
        action.effects,
        action.details,
        *filter(None, [action.subject]),
    )
    return hashlib.sha256(ascii((facts, touched)).encode()).hexdigest()


def is_as_shown(approval: Approval, action: Action) -> bool:
    """A summary is no part of a fingerprint, and may name a day that is counted from today."""
    return action.summary.casefold() in payloads.load(approval.card, Outgoing).text.casefold()


def state_of(approval: Approval) -> CardState:
    return payloads.load(approval.card, CardState)


def key_of_details(approval: Approval) -> str:
    return state_of(approval).exact


def dump_card(card: Outgoing, more: CardState) -> str:
    return payloads.dump(card, **structs.asdict(more))


def _grant_for(one: Paused) -> Grant | None:
    """Returns None where the tool's own result is untrusted text, which would end the grant."""
    effects = one.action.effects
    if not one.ask.is_grantable or (one.action.source and not outlasts_untrusted(effects)):
        return None
    return narrowest_grant(one.context.persona.name, one.call.name, effects)


def buttons_of(approval: Approval) -> tuple[Button, ...]:
    labels = {APPROVE: phrases.APPROVE(), DENY: phrases.DENY()}
    if approval.always:
        labels[ALWAYS] = tr("♾️ Always")
    if state_of(approval).has_links:
        labels[LINKS] = tr("📖 For this task")
    buttons = tuple(kind.button(label, approval.id) for kind, label in labels.items())
    key = key_of_details(approval)
    return (*buttons, details.button(key)) if key else buttons


@dataclass(eq=False, repr=False)
class Cards:
    home: Home
    store: Store
    clock: Clock
    messenger: Messenger
    registry: Registry
    always: Always

    def open(self, turn: int, asked: Sequence[Paused]) -> str:
        """Opens one card for a reply's calls. Returns its question and details, for the log."""
        context = asked[0].context
        action, exact = as_one(context, [one.action for one in asked])
        persona = context.persona
        rules = "; ".join(list(dict.fromkeys(one.ask.rule for one in asked if one.ask.rule))[:4])
        question = phrases.CARD(summary=action.summary)
        warnings = list(dict.fromkeys(one.warning for one in asked))[:3]
        parts = (question, shown_details(action), *warnings, _CARD_RULE(rule=rules))
        text = "\n\n".join(filter(None, parts))
        grants = {_grant_for(one) for one in asked}
        grant = grants.pop() if len(grants) == 1 else None
        if grant:
            scope = self.always.describe(grant, file_name)
            text += " " + tr("Always would allow {scope} from now on.", scope=scope)
        has_links = all(one.ask.is_grantable and one.action.effects.is_link for one in asked)
        if has_links:
            text += " " + _LINKS_WOULD()
        more = CardState(has_links, messages=self._messages_of(turn, context.conversation))
        if exact != action.shown:
            more.exact = details.keep(self.messenger, context.chat, exact, persona)
        approval = self.store.approvals.add(
            turn,
            context.chat,
            self.clock.now(),
            self.home.settings.approval_wait,
            call=dump_calls([one.call for one in asked]),
            fingerprint=" ".join(one.fingerprint for one in asked),
            card=dump_card(Outgoing(persona.title, text), more),
            details=action.shown if is_long(action.shown) else "",
            always=payloads.dump(grant) if grant else "",
        )
        for one in asked:
            self.audit(context.conversation, one.call, "ask", one.ask.rule)
            self.pin(turn, one.call, one.action.pins)
            for picture in one.action.pictures:
                self.messenger.attach(
                    context.chat, persona, picture.name, picture.read_bytes(), code(picture.name)
                )
        self.show(approval, approval.chat)
        return paragraphs(question, exact)

    def _messages_of(self, turn: int, talk: Conversation) -> list[str]:
        """A turn that goes on after a tap may no longer be for the newest message."""
        if earlier := self.store.approvals.of_turn(turn):
            return state_of(earlier[0]).messages
        question = self.store.notes.get(LAST_QUESTION, talk.id)
        return question.keys if question else []

    def give_up(self, approval: Approval, call: ToolCall, decision: str) -> None:
        self.audit(self.conversation_of(approval), call, decision)
        self.pin(approval.turn, call, "")

    def pin(self, turn: int, call: ToolCall, pins: str) -> None:
        self.store.notes.set(_PINS, pins, f"{turn}:{call.id}")

    def pins(self, turn: int, call: ToolCall) -> str:
        return self.store.notes.get(_PINS, f"{turn}:{call.id}") or ""

    def advance(
        self, approval: Approval, outcome: str, buttons: tuple[Button, ...], is_error: bool
    ) -> None:
        """Moves on past the first call, which has its result. The card closes with the last."""
        rest = load_calls(approval.call)[1:]
        if not rest:
            self.close(approval, outcome, buttons)
            return
        card = payloads.load(approval.card, Outgoing)
        if is_error and approval.status != "denied" and len(card.text) < 3000:
            card = replace(card, text=f"{card.text}\n\n{outcome}")
        stored = dump_card(card, state_of(approval))
        self.store.approvals.rewrite(replace(approval, call=dump_calls(rest), card=stored))

    def persona_of(self, approval: Approval) -> str:
        return self.conversation_of(approval).persona

    def show(self, approval: Approval, chat: str) -> None:
        persona = self.persona_of(approval)
        card = payloads.load(approval.card, Outgoing)
        if approval.details:
            attached = Outgoing(card.speaker, approval.details, as_file="details.txt", quiet=True)
            self.messenger.send(chat, attached, persona)
        self.messenger.send(chat, replace(card, buttons=buttons_of(approval)), persona, approval.id)

    def close(self, approval: Approval, outcome: str, buttons: tuple[Button, ...] = ()) -> None:
        """Shows the outcome in place of Approve and Deny, on every copy of the card."""
        self.store.approvals.settle(approval)
        if approval.fingerprint in (HELD, AGAIN):
            return
        card = payloads.load(approval.card, Outgoing)
        self.messenger.show_outcome(approval.chat, approval.id, card, outcome, buttons)

    def stop(self, name: str) -> None:
        """Closes the card, so that what is left of it is not done."""
        approval = self.store.approvals.get(name)
        if approval and approval.status != "settled":
            self.close(approval, phrases.STOPPED())

    def audit(self, talk: Conversation, call: ToolCall, decision: str, detail: str = "") -> None:
        arguments, detail = (self.home.redact(text)[:500] for text in (call.arguments, detail))
        at = self.clock.now().isoformat(timespec="seconds")
        name = call.name[:100]
        self.store.audit.add(Decision(at, talk.persona, talk.id, name, arguments, decision, detail))

    def ask_afresh(self, name: str, chat: str) -> int | None:
        """Returns the turn that makes a new card for one from before a restore."""
        approval = self.store.approvals.get(name)
        if not (approval and self.store.approvals.decide(approval, "approved", "held")):
            self.messenger.say(chat, phrases.CARD_CLOSED())
            return None
        return carry_on(self.messenger, self.conversation_of(approval), approval.turn, approval.id)

    def conversation_of(self, approval: Approval) -> Conversation:
        return self.store.conversations.get(self.store.turns.get(approval.turn).conversation)
