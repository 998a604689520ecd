"""Approval cards. Code writes them from the real arguments, never the model."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path

from bot.core import phrases
from bot.core.buttons import ButtonHandler, ButtonKind, Press
from bot.core.feature import Call
from bot.core.messenger import Messenger
from bot.core.tools import Action, ToolContext
from bot.gate.rules import Ask, narrowest_grant
from bot.home.home import Home
from bot.models.base import ToolCall
from bot.support.clock import Clock
from bot.support.languages import phrase, tr
from bot.support.markup import code, plain
from bot.turn.history import dump_call, load_call
from channels.base import Button, Outgoing
from state import files, payloads
from state.audit import Decision
from state.conversations import Conversation
from state.grants import Grant
from state.store import Store
from state.turns import Approval

_APPROVE, _DENY, _ALWAYS = (ButtonKind(verb, str) for verb in ("approve", "deny", "always"))
_REVOKE = ButtonKind("revoke", str)

# A card is edited later, so it has to stay one message: under 4,096 units and 100 entities.
_CARD_CHARACTERS = 1500
_CARD_LINES = 30
_CARD_RULE = phrase("Asking because {rule}.")
_NO_GRANTS = phrase("Nothing is allowed with Always.")
_REVOKED = phrase("Revoked: {scope}")


def fingerprint(context: ToolContext, call: ToolCall, action: Action) -> str:
    """Differs if the call would now reach something else, or files that have changed."""
    touched = [(path, files.stamp(path)) for path in action.touches]
    facts = (
        context.persona.name,
        call.name,
        call.valid_arguments(),
        action.effects,
        action.details,
    )
    return hashlib.sha256(ascii((facts, touched)).encode()).hexdigest()


def is_long(details: str) -> bool:
    return len(details) > _CARD_CHARACTERS or details.count("\n") > _CARD_LINES


def buttons_of(approval: Approval) -> tuple[Button, ...]:
    labels = {_APPROVE: phrases.APPROVE(), _DENY: phrases.DENY()}
    labels |= {_ALWAYS: tr("♾️ Always")} if approval.always else {}
    return tuple(kind.button(label, approval.id) for kind, label in labels.items())


@dataclass(frozen=True)
class Cards:
    home: Home
    store: Store
    clock: Clock
    messenger: Messenger

    def handlers(self) -> list[ButtonHandler]:
        decisions = (kind.handled_by(self._decide) for kind in (_APPROVE, _DENY, _ALWAYS))
        return [*decisions, _REVOKE.handled_by(self._revoke)]

    def open(
        self, context: ToolContext, turn: int, call: ToolCall, action: Action, ask: Ask, own: str
    ) -> None:
        """`own` is the action's fingerprint."""
        persona, is_attached = context.persona, is_long(action.details)
        shown = phrases.CARD_SEE_ABOVE() if is_attached else action.details
        parts = (phrases.CARD(summary=action.summary), shown, _CARD_RULE(rule=ask.rule))
        text = "\n\n".join(filter(None, parts))
        grant = (
            narrowest_grant(persona.name, call.name, action.effects) if ask.is_grantable else None
        )
        if grant:
            text += " " + tr("Always would allow {scope} from now on.", scope=self._describe(grant))
        approval = self.store.approvals.add(
            turn,
            context.chat,
            self.clock.now(),
            self.home.settings.approval_wait,
            call=dump_call(call),
            fingerprint=own,
            card=payloads.dump(Outgoing(persona.title, text)),
            details=action.details if is_attached else "",
            always=payloads.dump(grant) if grant else "",
        )
        self.audit(context.conversation, call, "ask", ask.rule)
        self.show(approval, approval.chat)

    def show(self, approval: Approval, chat: str) -> None:
        persona, card = self._conversation(approval).persona, payloads.load(approval.card, Outgoing)
        if approval.details:
            attached = Outgoing(card.speaker, approval.details, as_file="details.txt")
            self.messenger.send(chat, attached, persona)
        self.messenger.send(chat, replace(card, buttons=buttons_of(approval)), persona, approval.id)

    def close(self, approval: Approval, outcome: str, buttons: tuple[Button, ...] = ()) -> None:
        """Shows the outcome in place of Approve and Deny, on every copy of the card."""
        self.store.approvals.settle(approval)
        card = payloads.load(approval.card, Outgoing)
        self.messenger.show_outcome(approval.chat, approval.id, card, outcome, buttons)

    def expire(self, approval: Approval) -> None:
        with self.store.db.transaction():
            if self.store.approvals.decide(approval, "expired"):
                self.audit(self._conversation(approval), load_call(approval.call), "expire")
                self.close(approval, tr("⌛ Expired. Nothing was done."))

    def show_grants(self, call: Call) -> None:
        grants = list(enumerate(self.store.grants.all().items(), start=1))
        lines = [
            f"{n}. {plain(grant.persona)}: {self._describe(grant)}" for n, (_, grant) in grants
        ]
        keys = [_REVOKE.button(tr("Revoke {number}", number=n), name) for n, (name, _) in grants]
        self.messenger.say(call.chat, "\n".join(lines) or _NO_GRANTS(), buttons=keys)

    def audit(self, talk: Conversation, call: ToolCall, decision: str, detail: str = "") -> None:
        arguments, detail = (self.home.redact(text)[:500] for text in (call.arguments, detail))
        at, name = self.clock.now().isoformat(timespec="seconds"), call.name[:100]
        self.store.audit.add(Decision(at, talk.persona, talk.id, name, arguments, decision, detail))

    def _decide(self, press: Press[str]) -> int | None:
        """The turn to carry on, if this tap is the one that decides."""
        approval = self.store.approvals.get(press.value)
        offered = [button.data for button in buttons_of(approval)] if approval else []
        if approval is None or approval.chat != press.chat or press.tap.data not in offered:
            self.messenger.say(press.chat, phrases.CARD_CLOSED())
        elif approval.has_expired(self.clock.now()):
            self.expire(approval)
        elif self.store.approvals.decide(
            approval, "denied" if press.verb == _DENY.name else "approved"
        ):
            if press.verb == _ALWAYS.name:
                self.store.grants.add(payloads.load(approval.always, Grant))
            self.audit(
                self._conversation(approval), load_call(approval.call), press.verb, press.chat
            )
            return approval.turn
        return None

    def _revoke(self, press: Press[str]) -> None:
        if grant := self.store.grants.revoke(press.value):
            scope, at = self._describe(grant), self.clock.now().isoformat(timespec="seconds")
            self.store.audit.add(Decision(at, grant.persona, "", grant.tool, "", press.verb, scope))
        self.messenger.say(press.chat, _REVOKED(scope=scope) if grant else phrases.CARD_CLOSED())

    def _describe(self, grant: Grant) -> str:
        own = self.home.workspaces / grant.persona
        folders = (
            f.relative_to(own) if f.is_relative_to(own) else f for f in map(Path, grant.folders)
        )
        scopes = [
            code(str(s)[:200]) for s in (*folders, grant.subject) if s not in ("", grant.tool)
        ]
        tool = code(grant.tool)
        return tr("{tool} on {scopes}", tool=tool, scopes=", ".join(scopes)) if scopes else tool

    def _conversation(self, approval: Approval) -> Conversation:
        return self.store.conversations.get(self.store.turns.get(approval.turn).conversation)
