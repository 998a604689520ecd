"""Shows a new or changed skill, for the person to approve."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from msgspec import Struct

from bot.core import details, phrases
from bot.core.buttons import ButtonKind, Press
from bot.core.events import OpenWanted
from bot.core.messenger import RADA, Messenger
from bot.core.open_things import OpenThing
from bot.core.records.record import id_for
from bot.core.screens import Screen
from bot.core.skill_approvals import SkillApprovals
from bot.features.skills.wording import in_words
from bot.support.languages import phrase, tr
from bot.support.markup import block, code, diff
from channels.base import Outgoing
from state.notes import Note
from state.store import Store
from workspaces.persona import Persona
from workspaces.skills import Skill
from workspaces.text import FileError

SHOW = "open-skills"
_ASKED = Note("asked", str)
_DENIED = Note("skill-denied", str)
_MANY = 3
_AT_ONCE = 3
_NAMED = 60
_WAITING = phrase("Skills that are inactive until you review them ({count}): {names}")
_ALL = phrase("The file above has the whole text of each. Skills in it: {count}.")
_ONE_BY_ONE = phrase("One by one")
_SKILL_NEW = phrase("The skill {name} above is new, and inactive until you approve it.")
_SKILL_CHANGED = phrase(
    "The skill {name} has changed as above, and is inactive until you approve it."
)
_SKILL_APPROVED = phrase("✅ That version is approved.")
_SKILL_DENIED = phrase("❌ It stays inactive. /pending asks again.")


class Shown(Struct):
    key: str
    """The key is `skill:` and the file's name in the home."""
    text: str


class Waiting(Struct):
    persona: str
    versions: list[str]


REVIEW = ButtonKind("review", Shown, survives_erasing=True)
SUMMARY = ButtonKind("skills", Waiting, survives_erasing=True)


@dataclass(eq=False, repr=False)
class Review:
    store: Store
    messenger: Messenger
    approvals: SkillApprovals

    def ask(self, chat: str, persona: Persona) -> bool:
        """Shows all that wait, also those that were shown or denied before."""
        self._show(chat, persona, list(persona.unapproved))
        return bool(persona.unapproved)

    def open_things(self, event: OpenWanted) -> Iterator[OpenThing]:
        """An advisor's skills are one thing. One that advisors share counts for the first."""
        listed: set[Path] = set()
        home = self.approvals.home
        for name in () if event.only_deadlines else home.persona_names():
            skills = [one for one in self._undecided(name) if one.path not in listed]
            listed.update(one.path for one in skills)
            if skills:
                names = ", ".join(code(one.name[:40]) for one in skills[:_MANY])
                yield OpenThing(
                    key=f"skills:{name}",
                    text=_WAITING(count=len(skills), names=names + "…" * (len(skills) > _MANY)),
                    sign="✋",
                    owner=f"own:{name}",
                    choices=[(tr("Show"), (SHOW, name))],
                    is_routine=True,
                    is_untrusted=True,
                )

    async def show_undecided(self, chat: str, name: str) -> Screen:
        with self.store.db.transaction():
            if not (skills := self._undecided(name)):
                return Screen(tr("That has changed since."))
            self._show(chat, self.approvals.home.persona(name), skills)
        return Screen("")

    def before_answer(self, persona: Persona, chat: str) -> None:
        new = self._unseen(chat, persona)
        if len(new) < _MANY:
            self._show(chat, persona, new)

    def after_answer(self, persona: Persona, chat: str) -> None:
        self._show(chat, persona, self._unseen(chat, persona))

    def on_summary(self, press: Press[Waiting]) -> None:
        """A tap approves only texts that the person has been sent."""
        persona = self.approvals.applied_to(self.approvals.home.persona(press.value.persona))
        versions = press.value.versions
        skills = [skill for skill in persona.unapproved if skill.version in versions]
        if press.verb == "accept":
            for skill in skills:
                self.approvals.approve(skill.path, skill.text)
            self.messenger.close(press, tr("✅ Approved: {count}.", count=len(skills)))
        elif press.verb == "reject":
            for skill in skills:
                self._deny(self._name(skill), skill.text)
            self.messenger.close(press, _SKILL_DENIED())
        elif press.verb == "read":
            self.messenger.close(press)
            texts = (f"===== {self._name(skill)}\n\n{skill.text}" for skill in skills)
            data = "\n\n".join(texts).encode(errors="replace")
            self.messenger.attach(press.chat, persona, "skills.txt", data, "")
            labels = {
                "accept": tr("✅ Approve all"),
                "each": _ONE_BY_ONE(),
                "reject": phrases.DENY(),
            }
            self._offer(press.chat, persona, skills, _ALL(count=len(skills)), labels)
        else:
            self.messenger.close(press)
            for skill in skills[:_AT_ONCE]:
                self._card(press.chat, skill)
            if rest := skills[_AT_ONCE:]:
                self._summary(press.chat, persona, rest)

    def _undecided(self, name: str) -> list[Skill]:
        try:
            waiting = self.approvals.applied_to(self.approvals.home.persona(name)).unapproved
        except FileError:
            return []  # `rada check` reports it.
        notes = self.store.notes
        return [one for one in waiting if notes.get(_DENIED, self._name(one)) != id_for(one.text)]

    def _deny(self, file: str, text: str) -> None:
        self.store.notes.set(_DENIED, id_for(text), file)

    def _unseen(self, chat: str, persona: Persona) -> list[Skill]:
        notes = self.store.notes
        return [s for s in persona.unapproved if notes.get(_ASKED, self._key(chat, s)) != s.version]

    def _show(self, chat: str, persona: Persona, skills: list[Skill]) -> None:
        for skill in skills:
            self.store.notes.set(_ASKED, skill.version, self._key(chat, skill))
            if len(skills) < _MANY:
                self._card(chat, skill)
        if len(skills) >= _MANY:
            self._summary(chat, persona, skills)

    def _card(self, chat: str, skill: Skill) -> None:
        name = self._name(skill)
        approved = self.approvals.approved_text(skill)
        exact = diff(approved, skill.text) if approved else block(skill.text)
        for row in self.store.buttons.all():
            earlier = self.messenger.kept(row.chat, REVIEW, row.id)
            if earlier and earlier.key == f"skill:{name}" and earlier.text != skill.text:
                self.messenger.withdraw(row.chat, row.id, phrases.REPLACED())
        wording = in_words(approved or "", skill.text, skill.description, skill.triggers)
        self.messenger.say(chat, wording or code(skill.name[:100]))
        template = _SKILL_CHANGED if approved else _SKILL_NEW
        button = details.button(details.keep(self.messenger, chat, f"{code(name)}\n{exact}"))
        card = Outgoing(RADA, template(name=code(skill.name[:100])), (button,))
        labels = {"accept": phrases.APPROVE(), "reject": phrases.DENY()}
        self.messenger.offer(chat, card, REVIEW, Shown(f"skill:{name}", skill.text), labels)

    def _summary(self, chat: str, persona: Persona, skills: list[Skill]) -> None:
        names = ", ".join(code(skill.name[:40]) for skill in skills[:_NAMED])
        text = _WAITING(count=len(skills), names=names + ("…" if len(skills) > _NAMED else ""))
        labels = {"read": tr("📄 Review all"), "each": _ONE_BY_ONE(), "reject": phrases.DENY()}
        self._offer(chat, persona, skills, text, labels)

    def _offer(
        self, chat: str, persona: Persona, skills: list[Skill], text: str, labels: dict[str, str]
    ) -> None:
        waiting = Waiting(persona.name, [skill.version for skill in skills])
        self.messenger.offer(chat, Outgoing(RADA, text, quiet=True), SUMMARY, waiting, labels)

    def _name(self, skill: Skill) -> str:
        return self.store.markdown.name(skill.path)

    def _key(self, chat: str, skill: Skill) -> str:
        return f"{chat}:skill:{self._name(skill)}"

    def on_press(self, press: Press[Shown]) -> None:
        """Approves the text that was shown. If the file has changed again, it still waits."""
        if press.verb == "accept":
            path = self.store.markdown.home / press.value.key.removeprefix("skill:")
            self.approvals.approve(path, press.value.text)
            self.messenger.close(press, _SKILL_APPROVED())
        else:
            self._deny(press.value.key.removeprefix("skill:"), press.value.text)
            self.messenger.close(press, _SKILL_DENIED())
