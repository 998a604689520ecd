"""Checks each vault once a week. It tells only of what is new, and offers the mends as one plan."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from functools import partial
from pathlib import Path

from msgspec import Struct

from bot.core import details, phrases
from bot.core.buttons import ButtonHandler, ButtonKind, Press
from bot.core.channels import Channels
from bot.core.messenger import RADA, Messenger
from bot.core.records.record import id_for
from bot.core.scheduler import Due
from bot.core.tools import ToolError
from bot.features.wiki import findings
from bot.features.wiki.findings import Finding
from bot.features.wiki.vault import Vault
from bot.features.wiki.writer import UNWRITE, Change, Saved, Writer
from bot.memory.audience import is_heard
from bot.memory.corrections import corrections
from bot.support import children, languages
from bot.support.languages import retold, tr, trn
from bot.support.markup import code, first_lines, plain
from channels.base import Outgoing
from state.notes import Note

_SUNDAY_AT = time(17)
_SECONDS = 300
_MOST_MENDS = 200


class Plan(Struct):
    vault: str
    mends: list[Finding]


class _Told(Struct):
    findings: list[str]
    """These are digests."""
    offer: str = ""


_PLAN = ButtonKind("wiki-mends", Plan, works_anywhere=True)
_TOLD = Note("wiki-findings", _Told)


@dataclass(eq=False, repr=False)
class Checker:
    messenger: Messenger
    channels: Channels
    writer: Writer

    def __post_init__(self) -> None:
        self._store = self.messenger.store
        self._prepared: dict[str, list[Change] | str] = {}

    def plan(self) -> Iterator[Due]:
        """A week that is missed is made up for at the next start."""
        now = self.messenger.clock.now()
        chat = self.channels.main_chat()
        sunday = now.date() - timedelta(days=(now.weekday() + 1) % 7)
        at = datetime.combine(sunday, _SUNDAY_AT, now.tzinfo)
        for vault in self.messenger.home.vaults:
            if chat and Path(vault).is_dir():
                yield Due(at, partial(self.check, chat, vault), once={id_for(vault): sunday})

    async def check(self, chat: str, vault: str, is_asked: bool = False) -> Callable[[], None]:
        """Returns what tells the person, which needs a transaction."""
        if not Path(vault).is_dir():
            text = tr("The folder of your wiki, {vault}, is not there now.", vault=code(vault))
            return partial(self.messenger.say, chat, text)
        known = corrections(self._store, partial(is_heard, self.messenger.home))
        now_is = tr("(now: {fact})")
        try:
            found = await children.call(findings.find, vault, known, now_is, seconds=_SECONDS)
        except children.ChildError as error:
            name = code(Path(vault).name)
            text = tr("I could not check your wiki {vault}: {why}", vault=name, why=retold(error))
            if is_asked:
                return partial(self.messenger.say, chat, text)
            return partial(self.messenger.say_once, chat, f"wiki:{id_for(vault)}", text)
        return partial(self._tell, chat, vault, found, is_asked)

    def handler(self) -> ButtonHandler:
        return ButtonHandler(_PLAN, self._mend, None, self._prepare)

    def _tell(self, chat: str, vault: str, found: list[Finding], is_asked: bool) -> None:
        told = self._store.notes.get(_TOLD, vault) or _Told([])
        keys = {id_for(one.kind, one.note, one.what): one for one in found}
        earlier = set(() if is_asked else told.findings)
        new = [one for key, one in keys.items() if key not in earlier]
        name = code(Path(vault).name)
        offer = told.offer
        if new:
            self.messenger.withdraw(chat, told.offer, phrases.REPLACED())
            offer = self._offer(chat, vault, new)
        elif is_asked:
            self.messenger.say(chat, tr("Your wiki {vault} is in order.", vault=name))
        self._store.notes.set(_TOLD, _Told(list(keys), offer), vault)

    def _offer(self, chat: str, vault: str, found: list[Finding]) -> str:
        found = sorted(found, key=lambda one: (one.kind != "outdated", not one.mend))
        mends = [one for one in found if one.mend][:_MOST_MENDS]
        lines = [f"- {_in_words(one, one in mends)}" for one in found]
        title = trn(
            "I have found {count} thing in your wiki {vault}:",
            "I have found {count} things in your wiki {vault}:",
            len(found),
            vault=code(Path(vault).name),
        )
        shown = first_lines(lines)
        whole = "\n".join(lines)
        more = (
            () if shown == whole else (details.button(details.keep(self.messenger, chat, whole)),)
        )
        labels = {"mend": tr("🔧 Mend {count}", count=len(mends))} if mends else {}
        message = Outgoing(RADA, f"{title}\n{shown}", more, quiet=True)
        return self.messenger.offer(chat, message, _PLAN, Plan(vault, mends), labels)

    async def _prepare(self, press: Press[Plan]) -> None:
        try:
            self._prepared[press.id] = await children.call(
                _changes, press.value, languages.current()
            )
        except (ToolError, children.ChildError) as error:
            self._prepared[press.id] = retold(error)

    def _mend(self, press: Press[Plan]) -> None:
        changes = self._prepared.pop(press.id, [])
        try:
            if isinstance(changes, str):
                raise ToolError(changes)
            written = self.writer.save(changes)
        except (ToolError, OSError) as error:
            problem = plain(retold(error))
            self.messenger.say(press.chat, tr("Nothing was changed: {problem}", problem=problem))
            return
        if not (changes and press.message):
            self.messenger.close(press, tr("That has changed since."))
            return
        self.messenger.close(press, phrases.DONE())
        said = trn("📓 Mended {count} note.", "📓 Mended {count} notes.", len(changes))
        message = Outgoing(RADA, said, quiet=True)
        self.messenger.offer(press.chat, message, UNWRITE, written, {"undo": phrases.UNDO()})


def _changes(plan: Plan, language: str) -> list[Change]:
    """Each mend is made on the note as it is now, so no edit of the person's is lost."""
    languages.follow(lambda: language)
    vault = Vault(Path(plan.vault))
    saved: dict[str, Saved] = {}
    texts: dict[str, str] = {}
    for finding in plan.mends:
        note = findings.mends_in(finding)
        if note in vault.notes:
            if note not in saved:
                saved[note] = Saved.read(vault.root / note)
            texts[note] = findings.mended(vault, finding, texts.get(note, saved[note].plain))
    return [
        saved[note].with_text(text) for note, text in texts.items() if text != saved[note].plain
    ]


def _in_words(finding: Finding, is_mended: bool) -> str:
    note = plain(Path(finding.note).stem)
    if finding.kind == "outdated":
        what = plain(finding.what.strip("-*| ")[:120])
        said = tr("{note} still says “{old}”.", note=note, old=what)
        mend = tr("I would add the present value: {fact}", fact=plain(finding.about))
    elif finding.kind == "dead link":
        said = tr("In {note}, {link} leads nowhere.", note=note, link=code(finding.what))
        mend = tr("I would make it {link}.", link=code(finding.mend))
    else:
        said = tr("Nothing links to {note}.", note=note)
        if finding.kind == "unlisted":
            said = tr("The index lacks {note}.", note=note)
        mend = tr("I would list it in the index.")
    return f"{said} {mend}" if is_mended else said
