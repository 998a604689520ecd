"""Shows a new or changed skill, for the person to approve."""

from dataclasses import dataclass

from msgspec import Struct

from bot.core import phrases
from bot.core.buttons import ButtonKind, Press
from bot.core.messenger import RADA, Messenger
from bot.core.skill_approvals import SkillApprovals
from bot.support.languages import phrase
from bot.support.markup import block, code, diff
from channels.base import Outgoing
from state.notes import Note
from state.store import Store
from workspaces.persona import Persona

_ASKED = Note("asked", str)
_SKILL_NEW = phrase("The skill {name} above is new, and inactive until you approve it.")
_SKILL_CHANGED = phrase(
    "The skill {name} has changed as above, and is inactive until you approve it."
)
_SKILL_APPROVED = phrase("✅ That version is approved.")
_SKILL_DENIED = phrase("❌ It stays inactive. /pending asks again.")


class Shown(Struct):
    key: str
    """`skill:` and the file's name in the home."""
    text: str


REVIEW = ButtonKind("review", Shown, survives_erasing=True)


@dataclass(frozen=True)
class Review:
    store: Store
    messenger: Messenger
    approvals: SkillApprovals

    def ask(self, chat: str, persona: Persona, again: bool = True) -> bool:
        """Shows each waiting version once, or with `again` also those already shown or denied."""
        for skill in persona.unapproved:
            name, approved = (
                self.store.markdown.name(skill.path),
                self.approvals.approved_text(skill),
            )
            if self.store.notes.set(_ASKED, skill.version, f"{chat}:skill:{name}") or again:
                details = diff(approved, skill.text) if approved else block(skill.text)
                self.messenger.say(chat, f"{code(name)}\n{details}")
                template = _SKILL_CHANGED if approved else _SKILL_NEW
                card = Outgoing(RADA, template(name=code(skill.name[:100])))
                labels = {"accept": phrases.APPROVE(), "reject": phrases.DENY()}
                self.messenger.offer(chat, card, REVIEW, Shown(f"skill:{name}", skill.text), labels)
        return bool(persona.unapproved)

    def on_press(self, press: Press[Shown]) -> None:
        """Approves the text that was shown. If the file has changed again, it still waits."""
        if is_accepted := press.verb == "accept":
            path = self.store.markdown.home / press.value.key.removeprefix("skill:")
            self.approvals.approve(path, press.value.text)
        self.messenger.close(press, _SKILL_APPROVED() if is_accepted else _SKILL_DENIED())
