"""Code writes each approval card from the real arguments. The model never does."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial
from itertools import count

from msgspec import Struct, structs

from bot.conversation.always import Always
from bot.conversation.card_text import as_one, is_long, shown_details
from bot.conversation.envelope import PROMPTS
from bot.conversation.history import dump_calls, load_calls
from bot.conversation.last_question import LAST_QUESTION
from bot.conversation.limits import carry_on
from bot.core import details, phrases
from bot.core.buttons import ButtonHandler, ButtonKind, Press
from bot.core.events import CardExpired
from bot.core.inbox_items import Resume
from bot.core.messenger import Messenger
from bot.core.received import again
from bot.core.redo import is_new_version
from bot.core.registry import Registry
from bot.core.tools import Action, Tool, ToolContext
from bot.core.wishes import FOLLOWS_LINKS
from bot.gate.rules import Ask, narrowest_grant, outlasts_untrusted
from bot.home.home import Home
from bot.models.base import ToolCall
from bot.support.clock import Clock
from bot.support.languages import phrase, tr
from bot.support.markup import code
from bot.support.wording import file_name, paragraphs
from channels.base import Button, ChatId, Outgoing
from state import files, payloads
from state.audit import Decision
from state.conversations import Conversation
from state.grants import Grant
from state.notes import Note
from state.store import Store
from state.turns import Approval

_APPROVE = ButtonKind("approve", str)
_DENY = ButtonKind("deny", str)
_ALWAYS = ButtonKind("always", str)
_LINKS = ButtonKind("links", str)
_RENEW = ButtonKind("renew", str)
_PINS = Note("pins", str)
HELD = "held"
"""An approval from before a restore has this fingerprint, so that its call asks anew."""
_EXPIRED = "expired"
AGAIN = "again"
"""An expired approval has this one once the person wants its card again."""
LATE_FOR = timedelta(days=7)
"""An expired card is listed for so long, and a tap on it can still approve it."""
_LINKS_WOULD = phrase("“For this task” also opens any link that a search or a page gives.")

_CARD_RULE = phrase("Asking because {rule}.")
_LEFT_OUT = phrase("🔄 Step {number} was replaced by a newer version, and is left out.")
_NOTHING_ELSE = phrase("The other steps were not done.")


class _Card(Struct):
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


def key_of_details(approval: Approval) -> str:
    return payloads.load(approval.card, _Card).exact


def _is_same(one: ToolCall, other: ToolCall) -> bool:
    return (one.name, one.valid_arguments()) == (other.name, other.valid_arguments())


def _dump_card(card: Outgoing, more: _Card) -> str:
    return payloads.dump(card, **structs.asdict(more))


def _grant_for(one: Paused) -> Grant | None:
    """Returns None where the tool's own result is untrusted text, which would end the grant."""
    effects = one.action.effects
    if not one.ask.is_grantable or (one.action.source and not outlasts_untrusted(effects)):
        return None
    return narrowest_grant(one.context.persona.name, one.call.name, effects)


def buttons_of(approval: Approval) -> tuple[Button, ...]:
    labels = {_APPROVE: phrases.APPROVE(), _DENY: phrases.DENY()}
    if approval.always:
        labels[_ALWAYS] = tr("♾️ Always")
    if payloads.load(approval.card, _Card).has_links:
        labels[_LINKS] = tr("📖 For this task")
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

    def handlers(self) -> list[ButtonHandler]:
        decisions = (kind.handled_by(self._decide) for kind in (_APPROVE, _DENY, _ALWAYS, _LINKS))
        exact = details.DETAILS.handled_by(partial(details.show, self.messenger))
        return [*decisions, _RENEW.handled_by(self._renew), self.always.handler(), exact]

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
        more = _Card(has_links, messages=self._messages_of(turn, context.conversation))
        if exact != action.shown:
            more.exact = details.keep(self.messenger, context.chat, exact, persona)
        approval = self.store.approvals.add(
            turn,
            context.chat,
            self.clock.now(),
            self.home.settings.approval_wait,
            call=dump_calls([one.call for one in asked]),
            fingerprint=" ".join(one.fingerprint for one in asked),
            card=_dump_card(Outgoing(persona.title, text), more),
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

    def close_replaced(self, turn: int, asked: Sequence[Paused], tools: Mapping[str, Tool]) -> None:
        """Takes out of the persona's earlier cards each step of which a call is a new version."""
        context = asked[0].context
        words = context.said[-1] if context.said else ""

        def is_redone(old: ToolCall, is_last_card: bool) -> bool:
            redoes = tools[old.name].redoes if old.name in tools else None
            newer = (one.call.valid_arguments() or {} for one in asked if one.call.name == old.name)
            before = old.valid_arguments() or {}
            return redoes is not None and any(
                is_new_version(before, new, words, redoes, is_last_card) for new in newer
            )

        for approval in self.expired():
            redone = [
                is_redone(old, False) or any(_is_same(old, one.call) for one in asked)
                for old in load_calls(approval.call)
            ]
            if all(redone) and self.persona_of(approval) == context.persona.name:
                self.drop_expired(approval)
            elif any(redone):
                self._note_on(approval, lapsed="")
        for approval in self.store.approvals.pending():
            is_own = self.conversation_of(approval).persona == context.persona.name
            if approval.turn == turn or not is_own:
                continue
            calls = load_calls(approval.call)
            is_last_card = len(calls) == 1 and approval.turn == self.store.turns.before(turn)
            if replaced := [call for call in calls if is_redone(call, is_last_card)]:
                self._leave_out(approval, replaced)

    def follow_edit(self, message: str) -> list[str]:
        """Closes the cards of a message's earlier version. Returns notes for the model."""
        notes = []
        for approval in (*self.store.approvals.pending(), *self.expired()):
            if {message, again(message)}.isdisjoint(payloads.load(approval.card, _Card).messages):
                continue
            if approval.status == "settled":
                self.drop_expired(approval)
                continue
            for call in load_calls(approval.call):
                self._give_up(approval, call, "replace")
                notes.append(PROMPTS["edited away"].format(tool=call.name))
            self.close(approval, tr("✏️ You edited your message, so this was not done."))
        return list(dict.fromkeys(notes))

    def _messages_of(self, turn: int, talk: Conversation) -> list[str]:
        """A turn that goes on after a tap may no longer be for the newest message."""
        if earlier := self.store.approvals.of_turn(turn):
            return payloads.load(earlier[0].card, _Card).messages
        question = self.store.notes.get(LAST_QUESTION, talk.id)
        return question.keys if question else []

    def _give_up(self, approval: Approval, call: ToolCall, decision: str) -> None:
        self.audit(self.conversation_of(approval), call, decision)
        self.pin(approval.turn, call, "")

    def _leave_out(self, approval: Approval, replaced: list[ToolCall]) -> None:
        for call in replaced:
            self._give_up(approval, call, "replace")
        calls = load_calls(approval.call)
        if len(replaced) == len(calls):
            self.close(approval, phrases.REPLACED())
            return
        card = payloads.load(approval.card, Outgoing)
        more = payloads.load(approval.card, _Card)
        numbers = (number for number in count(1) if number not in more.left_out)
        gone = [number for call, number in zip(calls, numbers, strict=False) if call in replaced]
        card = replace(card, text="\n\n".join([card.text, *(_LEFT_OUT(number=n) for n in gone)]))
        approval = replace(
            approval,
            call=dump_calls([call for call in calls if call not in replaced]),
            card=_dump_card(card, structs.replace(more, left_out=more.left_out + gone)),
        )
        self.store.approvals.rewrite(approval)
        self.messenger.show_outcome(approval.chat, approval.id, card, "", buttons_of(approval))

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
        stored = _dump_card(card, payloads.load(approval.card, _Card))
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

    def expire(self, approval: Approval) -> None:
        with self.store.db.transaction():
            if not self.store.approvals.decide(approval, "expired"):
                return
            talk = self.conversation_of(approval)
            instead = []
            # What a call has pinned, such as the moment that "tomorrow" counts from, lapses too.
            may_be_late = not talk.background
            tools = self.registry.tools()
            for call in load_calls(approval.call):
                if call.name in tools and tools[call.name].has_lasting_pin:
                    self.audit(talk, call, "expire")
                else:
                    may_be_late &= not self.pins(approval.turn, call)
                    self._give_up(approval, call, "expire")
                expired = CardExpired(talk, call.id, call.name, call.valid_arguments() or {})
                instead.append("".join(self.registry.emit(expired)))
            nothing = _NOTHING_ELSE() if any(instead) else tr("⌛ Expired. Nothing was done.")
            lines = [*filter(None, instead), *([] if all(instead) else [nothing])]
            outcome = "\n".join(dict.fromkeys(lines))
            if all(instead):
                self.close(approval, outcome)
                return
            lapsed = approval.fingerprint if may_be_late and not any(instead) else ""
            label = tr("✅ Approve after all") if lapsed else phrases.ASK_AGAIN()
            self.close(approval, outcome, (_RENEW.button(label, approval.id),))
            self._note_on(approval, expired_as=outcome, lapsed=lapsed)
            self.store.approvals.mark(approval, "settled", _EXPIRED)

    def _note_on(self, approval: Approval, **fields: str) -> None:
        more = structs.replace(payloads.load(approval.card, _Card), **fields)
        card = _dump_card(payloads.load(approval.card, Outgoing), more)
        self.store.approvals.rewrite(replace(approval, card=card))

    def expired(self) -> list[Approval]:
        return self.store.approvals.marked(_EXPIRED)

    def find_expired(self, name: str) -> Approval | None:
        return next((one for one in self.expired() if one.id == name), None)

    def drop_expired(self, approval: Approval) -> None:
        self.store.approvals.mark(approval, "settled", "")
        self._take_button_off(approval)

    def _take_button_off(self, expired: Approval) -> None:
        if outcome := payloads.load(expired.card, _Card).expired_as:
            card = payloads.load(expired.card, Outgoing)
            self.messenger.show_outcome(expired.chat, expired.id, card, outcome)

    def _renew(self, press: Press[str]) -> None:
        """The card shows all of it, so the tap approves it unless it has changed since."""
        approval = self.find_expired(press.value)
        if approval is None or approval.chat != press.chat:
            self.messenger.say(press.chat, phrases.CARD_CLOSED())
            return
        lapsed = payloads.load(approval.card, _Card).lapsed
        if not lapsed or self.clock.time() > approval.until + LATE_FOR.total_seconds():
            self.ask_again(approval)
            return
        self.store.approvals.mark(approval, "approved", lapsed)
        for call in load_calls(approval.call):
            self.audit(self.conversation_of(approval), call, _APPROVE.name, press.chat)
        self._resume(approval)

    def ask_again(self, approval: Approval) -> None:
        """Its turn plans the calls anew, and asks whatever the boundaries now allow."""
        self.store.approvals.mark(approval, "approved", AGAIN)
        self._take_button_off(approval)
        self._resume(approval)

    def _resume(self, approval: Approval) -> None:
        key = f"again:{approval.id}"
        if turn := carry_on(self.messenger, self.conversation_of(approval), approval.turn, key):
            self.messenger.enqueue(key, Resume(ChatId(approval.chat), turn))

    def audit(self, talk: Conversation, call: ToolCall, decision: str, detail: str = "") -> None:
        arguments, detail = (self.home.redact(text)[:500] for text in (call.arguments, detail))
        at = self.clock.now().isoformat(timespec="seconds")
        name = call.name[:100]
        self.store.audit.add(Decision(at, talk.persona, talk.id, name, arguments, decision, detail))

    def _decide(self, press: Press[str]) -> int | None:
        """Returns the turn to carry on, if this tap is the one that decides."""
        approval = self.store.approvals.get(press.value)
        offered = [button.data for button in buttons_of(approval)] if approval else []
        if approval is None or approval.chat != press.chat or press.tap.data not in offered:
            self.messenger.say(press.chat, phrases.CARD_CLOSED())
        elif approval.fingerprint == HELD:
            if press.verb != _DENY.name:
                return self.ask_afresh(approval.id, press.chat)
            self.store.approvals.settle(approval)
            self.messenger.say(press.chat, phrases.CARD_DENIED())
        elif approval.status == "pending" and approval.has_expired(self.clock.now()):
            self.expire(approval)
        elif self.store.approvals.decide(
            approval, "denied" if press.verb == _DENY.name else "approved"
        ):
            if press.verb == _ALWAYS.name:
                self.store.grants.add(payloads.load(approval.always, Grant))
            talk = self.conversation_of(approval)
            if press.verb == _LINKS.name:
                self.store.notes.set(FOLLOWS_LINKS, True, talk.id)
            for call in load_calls(approval.call):
                self.audit(talk, call, press.verb, press.chat)
            return carry_on(self.messenger, talk, approval.turn, approval.id)
        return None

    def ask_afresh(self, name: str, chat: str) -> int | None:
        """Returns the turn that makes a new card for one from before a restore."""
        approval = self.store.approvals.get(name)
        if not (approval and self.store.approvals.decide(approval, "approved", "held")):
            self.messenger.say(chat, phrases.CARD_CLOSED())
            return None
        return carry_on(self.messenger, self.conversation_of(approval), approval.turn, approval.id)

    def conversation_of(self, approval: Approval) -> Conversation:
        return self.store.conversations.get(self.store.turns.get(approval.turn).conversation)
