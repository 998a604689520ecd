"""Writes a tool call's fate to the history, the log, the audit, the ledger and its card."""

import hashlib
import json
import re
import secrets
from collections.abc import Callable
from contextlib import suppress

from bot.conversation import envelope
from bot.conversation.cards import Cards
from bot.conversation.envelope import PROMPTS
from bot.conversation.history import History, ids_of, load_calls
from bot.core.tools import ANSWER, ToolContext, ToolError
from bot.models.base import ToolCall, ToolResult, UserMessage, well_formed
from bot.support.markup import code
from channels.base import Button
from state import files
from state.audit import State
from state.turns import Approval, Progress


class Record:
    """Each method is one transaction, or part of the caller's."""

    def __init__(
        self,
        cards: Cards,
        history: History,
        progress: Progress,
        call: ToolCall,
        approval: Approval | None,
        on_late: Callable[[tuple[ToolCall, bool]], None] = lambda outcome: None,
    ) -> None:
        """`on_late` hears of a result that comes after a further message, and of its success."""
        self._on_late = on_late
        self._cards, self._store = cards, cards.store
        self._history, self._progress = history, progress
        self.call, self.approval = call, approval
        action = [history.conversation.persona, call.name, call.valid_arguments()]
        self.key = hashlib.sha256(json.dumps(action, sort_keys=True).encode()).hexdigest()
        """The action's name in the ledger."""

    def audit(self, decision: str, detail: str = "") -> None:
        self._cards.audit(self._history.conversation, self.call, decision, detail)

    def advance(self, state: State, result: str = "") -> None:
        """Does nothing for an action that is not in the ledger."""
        found = re.search(r"https?://[^\s\"'<>\\]*[\w/=]", result) if state == "verified" else None
        with self._store.db.transaction():
            if self._store.ledger.advance(self.key, state, url := found[0][:500] if found else ""):
                self.audit(state, url)

    def tell_person(self, note: str) -> None:
        """Under the turn's answer, in Rada's words: the model may say anything."""
        if note not in self._progress.footnotes and len(self._progress.footnotes) < 1000:
            self._progress.footnotes += f"\n\n{note}"

    def result(
        self,
        text: str,
        outcome: str,
        is_error: bool = False,
        buttons: tuple[Button, ...] = (),
        pictures: tuple[str, ...] = (),
    ) -> None:
        """`outcome` and `buttons` are for the card, if there is one."""
        call, history = self.call, self._history
        text = self._cards.home.redact(well_formed(text))
        with self._store.db.transaction():
            first, *others = ids_of(call)
            if any(first == waiting.id for waiting in history.open_calls()):
                history.add(ToolResult(first, text, is_error, pictures))
                for other in others:
                    history.add(ToolResult(other, PROMPTS["in the plan"], is_error))
            else:
                # The person has written since, so the call was answered with "waiting".
                about = (
                    f"The person has now tapped on your earlier {call.name} {call.arguments[:300]}."
                )
                history.add(UserMessage(f"{envelope.context(about)}\n{text}", pictures))
                self._on_late((call, not is_error))
            if call.name != ANSWER:  # An answer is logged as the persona's words.
                history.log("tool", f"{call.name} {_brief(call.arguments)}\n\n→ {_brief(text)}")
            self._progress.running = None
            self._store.turns.save(self._progress)
            self._cards.pin(self._progress.id, call, "")
            if self.approval:
                history.log("approval", outcome)
                self._cards.advance(self.approval, outcome, buttons, is_error)

    @property
    def card(self) -> Approval | None:
        """The approval whose card will show this call's outcome."""
        is_last = self.approval and len(load_calls(self.approval.call)) == 1
        return self.approval if is_last else None


def for_model(context: ToolContext, tool: str, text: str, source: str) -> str:
    """A result within the model's context. `source` says where untrusted text came from."""
    limit, pointer = context.budget.result_characters(), ""
    # A page of a file is as long as the limit, and has a line of its own after it.
    if len(text) > limit + 200:
        label = re.sub(r"[^a-z_]", "", tool.lower())[:40]
        name = f"artifacts/results/{context.now:%F}-{label}-{secrets.token_hex(3)}.txt"
        pointer = f"\nThat is the start of {len(text):,} characters."
        whole = text[:3_900_000].encode(errors="replace")[:3_900_000].decode(errors="ignore")
        with suppress(ToolError, OSError):
            files.replace(context.path(name, writes=True), whole)
            pointer += f" The whole is in {name}: `read_file` reads it in pages."
        text = text[: limit // 2]
    return (envelope.untrusted(source, text) if source else envelope.as_text(text)) + pointer


def _brief(text: str) -> str:
    return code(text if len(text) <= 2000 else f"{text[:2000]} […]")
