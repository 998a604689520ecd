"""New mail wakes a heartbeat that watches its folder. Asking the server costs no model call."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from bot.conversation import envelope
from bot.core.events import Enclosed, TurnStart, WakeEnded
from bot.core.messenger import Messenger
from bot.core.tools import ToolError
from bot.core.topics import Topics
from bot.features.mail.accounts import Account, accounts
from bot.features.mail.folders import Folders
from bot.features.mail.mailbox import Ref
from bot.features.mail.read_tools import read
from bot.home.home import Home
from bot.models.base import well_formed
from bot.support.languages import retold, tr
from bot.support.markup import plain
from state.notes import Note, Notes
from workspaces.persona import Persona
from workspaces.schedule import Heartbeat
from workspaces.text import FileError

_AT_ONCE = 20
_READ_AHEAD = 5
"""So many come with the heartbeat, which spares the model a round to read them."""
_SHOWN = 4000
_SEEN = Note("mail-seen", dict[str, tuple[int, int]])
"""Each folder has its validity, and the last UID that a beat has dealt with."""
_NEW = Note("mail-new", list[str])
NOTES = (_SEEN, _NEW)


@dataclass(eq=False, repr=False)
class Watcher:
    home: Home
    notes: Notes
    messenger: Messenger
    topics: Topics
    _failures: dict[str, int] = field(default_factory=dict)
    _texts: dict[str, dict[str, str]] = field(default_factory=dict)
    """For each persona, it holds the first of its new mails, by their IDs."""

    async def has_news(self, name: str, heartbeat: Heartbeat) -> bool:
        """Says whether mail has come. What lay there at the first look is no news."""
        persona = self.home.persona(name) if heartbeat.mail else None
        if persona is None or not persona.boundaries.grants("read_mail"):
            return False
        seen = self.notes.get(_SEEN, name) or {}
        new = []
        own = accounts(self.home, persona)
        missing = set(heartbeat.mail if own else ())
        for account in own.values():
            try:
                by_folder = await asyncio.to_thread(_new_in, account, heartbeat.mail, seen)
                new += [ref for refs in by_folder.values() for ref in refs]
                missing -= by_folder.keys()
                self._failures.pop(account.name, None)
                self.messenger.forget_said(f"mail:{account.name}")
            except ToolError as error:
                missing.clear()  # This account may have them.
                self._failures[account.name] = self._failures.get(account.name, 0) + 1
                if self._failures[account.name] > 1 and (chat := self.topics.channels.main_chat()):
                    text = tr("I cannot check your mail: {problem}", problem=plain(retold(error)))
                    self.messenger.say_once(chat, f"mail:{account.name}", text, persona, "failed")
        if missing:
            self._report_missing(persona, sorted(missing))
        self.notes.set(_SEEN, seen or None, name)
        self.notes.set(_NEW, list(map(str, new[:_AT_ONCE])) or None, name)
        self._texts[name] = await self._read_ahead(
            own, new[:_READ_AHEAD], self._texts.get(name, {})
        )
        return bool(new)

    async def _read_ahead(
        self, own: Mapping[str, Account], refs: list[Ref], known: dict[str, str]
    ) -> dict[str, str]:
        """What fails here is left to `read_mail`, which tells the model why."""
        texts = {}
        for ref in refs:
            texts[str(ref)] = known.get(str(ref), "")
            if str(ref) not in known:
                with suppress(ToolError, FileError, OSError):
                    document, _ = await read(own[ref.account], ref)
                    whole = self.home.redact(well_formed(document.warning + document.text))
                    texts[str(ref)] = whole[: _SHOWN + 1]
        return texts

    def _report_missing(self, persona: Persona, folders: list[str]) -> None:
        chat = self.topics.channels.main_chat()
        if chat:
            text = tr(
                "Your mail has no folder {name}. Correct `mail` in HEARTBEAT.md.",
                name=plain(", ".join(folders)),
            )
            self.messenger.say_once(chat, f"mail-folders:{persona.name}", text, persona)

    def notes_for(self, start: TurnStart) -> list[str]:
        talk = start.conversation
        new = self.notes.get(_NEW, talk.persona) if talk.background and not talk.job else None
        if not new:
            return []
        texts = self._texts.pop(talk.persona, {})
        most = min(_SHOWN, start.budget.result_characters() // len(texts or new))
        shown = {ref: texts[ref] for ref in new if texts.get(ref)}
        notes = [Enclosed(envelope.untrusted(f"mail {ref}", shown[ref][:most])) for ref in shown]
        cut = [ref for ref, text in shown.items() if len(text) > most]
        unread = [ref for ref in new if ref not in shown]
        return [
            "New mail stands below, so you need not read it again." if shown else "",
            f"Of these it is only the start, and `read_mail` has all: {', '.join(cut)}"
            if cut
            else "",
            f"New mail, for `read_mail`: {', '.join(unread)}" if unread else "",
            *notes,
        ]

    def settle(self, ended: WakeEnded) -> None:
        talk = ended.conversation
        new = self.notes.get(_NEW, talk.persona)
        if ended.error or talk.job or not new:
            return
        dealt_with = {f"{r.account}/{r.folder}": (r.validity, r.uid) for r in map(Ref.parse, new)}
        self.notes.set(
            _SEEN, (self.notes.get(_SEEN, talk.persona) or {}) | dealt_with, talk.persona
        )
        self.notes.set(_NEW, None, talk.persona)


def _new_in(
    account: Account, folders: tuple[str, ...], seen: dict[str, tuple[int, int]]
) -> dict[str, list[Ref]]:
    """Returns the new mail of each of those folders that the account has."""
    new: dict[str, list[Ref]] = {}
    with account.imap() as client:
        on_server = Folders(client)
        for name in folders:
            folder = on_server.find(name)
            if folder is None:
                continue
            new[name] = []
            status = client.folder_status(folder, ["UIDVALIDITY", "UIDNEXT"])
            key = f"{account.name}/{folder}"
            validity = status[b"UIDVALIDITY"]
            newest = status[b"UIDNEXT"] - 1
            if seen.get(key, (None,))[0] != validity:
                seen[key] = (validity, newest)
            last = seen[key][1]
            if newest > last:
                client.select_folder(folder, readonly=True)
                found = client.search(["UNDELETED", "UID", f"{last + 1}:*"])
                uids = sorted(uid for uid in found if uid > last)
                new[name] = [Ref(account.name, folder, validity, uid) for uid in uids]
    return new
