"""Names, lists and revokes what the person has allowed with Always."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bot.core import phrases
from bot.core.buttons import ButtonHandler, ButtonKind, Press
from bot.core.feature import Call
from bot.core.messenger import Messenger
from bot.gate.rules import WIKI
from bot.home.home import Home
from bot.support.clock import Clock
from bot.support.languages import phrase, tr
from bot.support.markup import code, plain
from state.audit import Decision
from state.grants import Grant
from state.store import Store

_REVOKE = ButtonKind("revoke", str)
_NO_GRANTS = phrase("Nothing is allowed with Always.")
_REVOKED = phrase("Revoked: {scope}")


@dataclass(eq=False, repr=False)
class Always:
    home: Home
    store: Store
    clock: Clock
    messenger: Messenger

    def handler(self) -> ButtonHandler:
        return _REVOKE.handled_by(self._revoke)

    def show(self, call: Call) -> None:
        lines = []
        buttons = []
        for number, (name, grant) in enumerate(self.store.grants.all().items(), start=1):
            lines.append(f"{number}. {plain(grant.persona)}: {self.describe(grant)}")
            buttons.append(_REVOKE.button(tr("Revoke {number}", number=number), name))
        self.messenger.say(call.chat, "\n".join(lines) or _NO_GRANTS(), buttons=buttons)

    def _revoke(self, press: Press[str]) -> None:
        grant = self.store.grants.revoke(press.value)
        if grant is None:
            self.messenger.say(press.chat, phrases.CARD_CLOSED())
            return
        scope = self.describe(grant)
        at = self.clock.now().isoformat(timespec="seconds")
        self.store.audit.add(Decision(at, grant.persona, "", grant.tool, "", press.verb, scope))
        self.messenger.say(press.chat, _REVOKED(scope=scope))

    def describe(self, grant: Grant, name: Callable[[str], str] = code) -> str:
        own = self.home.workspaces / grant.persona
        folders = [
            folder.relative_to(own) if folder.is_relative_to(own) else folder
            for folder in map(Path, grant.folders)
        ]
        subjects = [] if grant.subject in ("", grant.tool) else [grant.subject]
        scopes = [name(str(folder)[-200:]) for folder in folders]
        scopes += [code(subject[:200]) for subject in subjects]
        if grant.tool == WIKI:
            return tr(
                "additions and small changes to the notes in {vault}", vault=code(folders[0].name)
            )
        tool = code(grant.tool)
        return tr("{tool} on {scopes}", tool=tool, scopes=", ".join(scopes)) if scopes else tool
