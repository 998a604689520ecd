"""Approval cards. Code writes them from the real arguments, never the model."""

import hashlib
from dataclasses import replace
from pathlib import Path

from bot import notices
from bot.actions.gate import Ask, narrowest_grant
from bot.events import dump_outgoing, load_outgoing
from bot.languages import tr
from bot.logs import redact
from bot.models.base import ToolCall
from bot.services import Services
from bot.tools.base import Action, Scene
from bot.turns.history import dump_call, load_call
from channels.base import Button, Outgoing
from state import files
from state.audit import Decision
from state.conversations import Conversation
from state.grants import Grant
from state.turns import Approval

APPROVE, DENY, ALWAYS, REVOKE = "approve", "deny", "always", "revoke"

# A card is edited later, so it has to stay one message: under 4,096 units and 100 entities.
_CARD_CHARACTERS = 1500
_CARD_LINES = 30


def fingerprint(scene: Scene, call: ToolCall, action: Action) -> str:
    """Differs if the call would now reach something else, or files that have changed."""
    touched = [(path, files.stamp(path)) for path in action.touches]
    facts = (scene.persona.name, call.name, call.valid_arguments(), action.effects, action.details)
    return hashlib.sha256(ascii((facts, touched)).encode()).hexdigest()


def is_long(details: str) -> bool:
    return len(details) > _CARD_CHARACTERS or details.count("\n") > _CARD_LINES


def open_card(scene: Scene, turn: int, call: ToolCall, action: Action, ask: Ask) -> None:
    services, details = scene.services, action.details
    shown = notices.CARD_SEE_ABOVE() if is_long(details) else details
    text = "\n\n".join(
        filter(
            None,
            (
                notices.CARD(summary=action.summary),
                shown,
                notices.CARD_RULE(rule=ask.rule),
            ),
        )
    )
    grant = (
        narrowest_grant(scene.persona.name, call.name, action.effects) if ask.is_grantable else None
    )
    if grant:
        text += " " + notices.CARD_ALWAYS(scope=describe(services, grant))
    approval = services.store.approvals.add(
        turn,
        scene.conversation.chat,
        services.now(),
        services.home.settings.approval_wait,
        call=dump_call(call),
        fingerprint=fingerprint(scene, call, action),
        card=dump_outgoing(Outgoing(scene.persona.title, text)),
        details=details if is_long(details) else "",
        always=grant.dump() if grant else "",
    )
    audit(services, scene.conversation, call, "ask", ask.rule)
    show(services, approval, approval.chat)


def show(services: Services, approval: Approval, chat: str) -> None:
    outbox, persona = services.store.outbox, _conversation(services, approval).persona
    card = replace(load_outgoing(approval.card), buttons=buttons(approval))
    if approval.details:
        attached = Outgoing(card.speaker, approval.details, as_file="details.txt")
        outbox.add(chat, dump_outgoing(attached), persona)
    outbox.add(chat, dump_outgoing(card), persona, tag=approval.id)


def buttons(approval: Approval) -> tuple[Button, ...]:
    labels = {APPROVE: notices.APPROVE(), DENY: notices.DENY()}
    labels |= {ALWAYS: notices.ALWAYS()} if approval.always else {}
    return tuple(Button(label, f"{verb}:{approval.id}") for verb, label in labels.items())


def on_tap(services: Services, chat: str, verb: str, subject: str) -> int | None:
    """The turn to carry on, if this tap is the one that decides."""
    store = services.store
    approval = store.approvals.get(subject)
    offered = [button.data for button in buttons(approval)] if approval else []
    if approval is None or approval.chat != chat or f"{verb}:{subject}" not in offered:
        services.say(chat, notices.CARD_CLOSED())
    elif approval.has_expired(services.now()):
        expire(services, approval)
    elif store.approvals.decide(approval, "denied" if verb == DENY else "approved"):
        if verb == ALWAYS:
            store.grants.add(Grant.load(approval.always))
        audit(services, _conversation(services, approval), load_call(approval.call), verb, chat)
        return approval.turn
    return None


def close(
    services: Services, approval: Approval, outcome: str, buttons: tuple[Button, ...] = ()
) -> None:
    """Shows the outcome in place of Approve and Deny, on every copy of the card."""
    services.store.approvals.settle(approval)
    services.show_outcome(
        approval.chat, approval.id, load_outgoing(approval.card), outcome, buttons
    )


def expire(services: Services, approval: Approval) -> None:
    with services.store.db.transaction():
        if services.store.approvals.decide(approval, "expired"):
            audit(services, _conversation(services, approval), load_call(approval.call), "expire")
            close(services, approval, notices.CARD_EXPIRED())


def show_grants(services: Services, chat: str) -> None:
    grants = list(enumerate(services.store.grants.all().items(), start=1))
    lines = [f"{n}. {notices.plain(g.persona)}: {describe(services, g)}" for n, (_, g) in grants]
    keys = tuple(Button(notices.REVOKE(number=n), f"{REVOKE}:{name}") for n, (name, _) in grants)
    services.say(chat, "\n".join(lines) or notices.NO_GRANTS(), buttons=keys[:90])


def revoke(services: Services, chat: str, subject: str) -> None:
    if grant := services.store.grants.revoke(subject):
        scope, at = describe(services, grant), services.now().isoformat(timespec="seconds")
        services.store.audit.add(Decision(at, grant.persona, "", grant.tool, "", REVOKE, scope))
    services.say(chat, notices.REVOKED(scope=scope) if grant else notices.CARD_CLOSED())


def describe(services: Services, grant: Grant) -> str:
    own = services.home.workspaces / grant.persona
    folders = (
        Path(f).relative_to(own) if Path(f).is_relative_to(own) else f for f in grant.folders
    )
    scopes = [
        notices.code(str(scope)[:200])
        for scope in (*folders, grant.subject)
        if scope not in ("", grant.tool)
    ]
    tool = notices.code(grant.tool)
    return tr("{tool} on {scopes}", tool=tool, scopes=", ".join(scopes)) if scopes else tool


def audit(
    services: Services, conversation: Conversation, call: ToolCall, decision: str, detail: str = ""
) -> None:
    arguments, detail = (
        redact(text, services.home.secrets_in_use)[:500] for text in (call.arguments, detail)
    )
    at = services.now().isoformat(timespec="seconds")
    services.store.audit.add(
        Decision(
            at, conversation.persona, conversation.id, call.name[:100], arguments, decision, detail
        )
    )


def _conversation(services: Services, approval: Approval) -> Conversation:
    return services.store.conversations.get(services.store.turns.get(approval.turn).conversation)
