"""`/signin` sends a link and a code, and says when the person has used them."""

import asyncio
from dataclasses import dataclass, field

from msgspec import Struct

from bot.core.channels import Channels
from bot.core.feature import Call
from bot.core.messenger import Messenger, unprompted
from bot.core.tools import ToolError
from bot.features.mail.accounts import Account, accounts, sign_ins_folder
from bot.features.mail.oauth import DeviceCode, SignIn, forget_others
from bot.home.home import Home
from bot.support.languages import phrase, retold, tr
from bot.support.markup import code, plain
from common.text import Text, joined
from state.notes import Note
from workspaces.fields import key_name

EXPIRED = Text("The code was not used in time.")
_WANTED_FOR = 1800
_INVITATION = phrase(
    "Open {link}, enter the code {code}, and sign in as {address}. "
    "The code works for {minutes} minutes, and I will tell you when it is done."
)


class _Wish(Struct, frozen=True):
    chat: str
    at: float


_WISHES = Note("mail-sign-ins", dict[str, _Wish])
"""The codes are not stored, so a restart sends a new one."""


class _Waiting(Struct):
    code: DeviceCode
    ends_at: float
    asked_at: float


def chosen(home: Home, name: str) -> tuple[Account, SignIn]:
    """Finds the account of that name, or the only one with `oauth`. Raises ToolError."""
    known = {one.name: (one, one.sign_in) for one in accounts(home).values() if one.sign_in}
    if not known:
        raise ToolError(Text("No account under `mail` in rada.yaml has `oauth`, so none signs in."))
    if not name and len(known) == 1:
        return next(iter(known.values()))
    if key_name(name) not in known:
        raise ToolError(Text("Name one of these accounts: {names}.", names=", ".join(known)))
    return known[key_name(name)]


def finish(home: Home, account: Account) -> ToolError | None:
    """Checks a new sign-in, and returns why it cannot send, if so. It blocks.

    Raises ToolError if it cannot even read.
    """
    in_use = (one.sign_in for one in accounts(home).values() if one.sign_in)
    forget_others(sign_ins_folder(home), in_use)
    account.check_reading()
    try:
        account.check_sending()
    except ToolError as error:
        return error
    return None


@dataclass(eq=False, repr=False)
class SignIns:
    home: Home
    messenger: Messenger
    channels: Channels
    _waiting: dict[tuple[str, _Wish], _Waiting] = field(default_factory=dict)

    def command(self, call: Call) -> None:
        try:
            account, _ = chosen(self.home, call.text.strip())
        except ToolError as error:
            self.messenger.say(call.chat, retold(error))
            return
        wish = _Wish(call.chat, self.messenger.clock.time())
        self.messenger.store.notes.set(_WISHES, self._stored() | {account.name: wish})

    def wishes(self) -> dict[str, _Wish]:
        return {name: wish for name, wish in self._stored().items() if self.channels.of(wish.chat)}

    async def advance(self) -> None:
        unprompted.set(False)
        for name, wish in self.wishes().items():
            try:
                outcome = await self._step(name, wish)
            except ToolError as error:
                why = plain(retold(error))
                outcome = tr("The mail account {name} is not ready. {why}", name=name, why=why)
            if outcome:
                self._end(name, wish, outcome)

    async def _step(self, name: str, wish: _Wish) -> str:
        """Returns what the person is told at the end, or "" before that."""
        account, sign_in = chosen(self.home, name)
        now = self.messenger.clock.time()
        waiting = self._waiting.get((name, wish))
        if now > (waiting.ends_at if waiting else wish.at + _WANTED_FOR):
            raise ToolError(joined(" ", [EXPIRED, sign_in.how()]))
        if waiting is None:
            new = await asyncio.to_thread(sign_in.begin)
            self._waiting[name, wish] = _Waiting(new, now + new.expires_in, now)
            invitation = _INVITATION(
                link=new.verification_uri,
                code=code(new.user_code),
                address=code(account.keys.login),
                minutes=new.expires_in // 60,
            )
            self.messenger.say(wish.chat, invitation)
            return ""
        if now < waiting.asked_at + waiting.code.interval:
            return ""
        is_signed_in = await asyncio.to_thread(sign_in.poll, waiting.code)
        waiting.asked_at = self.messenger.clock.time()
        if not is_signed_in:
            return ""
        refusal = await asyncio.to_thread(finish, self.home, account)
        if refusal:
            return tr(
                "The mail account {name} is signed in for reading, but cannot send. {why}",
                name=name,
                why=plain(retold(refusal)),
            )
        return tr("The mail account {name} is signed in.", name=name)

    def _end(self, name: str, wish: _Wish, outcome: str) -> None:
        store = self.messenger.store
        with store.db.transaction():
            others = {key: one for key, one in self._stored().items() if (key, one) != (name, wish)}
            store.notes.set(_WISHES, others or None)
            self.messenger.say(wish.chat, outcome)
        self._waiting.pop((name, wish), None)

    def _stored(self) -> dict[str, _Wish]:
        return self.messenger.store.notes.get(_WISHES) or {}
