"""Keeps a home running for each guest, and hands each event to its sender's home."""

import asyncio
import logging
from contextlib import suppress
from typing import TYPE_CHECKING

from bot.app.household.door import Door
from bot.app.household.seat import Seat
from bot.app.parts import Parts
from bot.app.people import joining
from bot.core import phrases
from bot.core.messenger import RADA
from bot.home.household import Guest, Roster
from bot.support.languages import phrase
from bot.support.markup import code, plain
from channels.base import Address, ChatId, Incoming, Outgoing, Rejected, SendError, Tap
from state.db import DatabaseError
from workspaces.text import FileError

if TYPE_CHECKING:
    from bot.app.web.entrance import HomePage

log = logging.getLogger(__name__)

_LOOK_EVERY = 2
_CLOSED = phrase(
    "Your home cannot be opened just now. I keep what you write, and your host has been told."
)
_CLOSED_FOR_HOST = phrase(
    "The home of {name} cannot be opened, and their messages wait. This says why: {command}"
)
_JOINED = phrase(
    "{name} has joined, with the Telegram account of “{account}”. If that is somebody else, remove "
    "them in /household."
)
_PAIRED = phrase(
    "That link is for another phone. This one is paired with the host's own home, so all that you "
    "write goes into the host's memory. For a home of your own, have the host delete {number} from "
    "`telegram.owners` in rada.yaml, and then open the link again."
)
_GONE = phrase("{name} has their export, and their home is deleted from this machine.")


class Hall:
    def __init__(self, host: Parts, pages: "dict[str, HomePage]") -> None:
        self._host = host
        self._pages = pages
        self._household = host.home.household
        self.hosts_door = Door(host.home.run)
        self.seats: dict[str, Seat] = {}
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._changed = asyncio.Event()
        self._news: list[str] = []
        self._replies: list[tuple[ChatId, str]] = []
        self._told: set[str] = set()
        self._kept: Roster | None = None

    async def take(self, event: Incoming | Tap) -> bool:
        """Says whether it has dealt with the event. What is left is a stranger's."""
        account = Address(Address.parse(event.chat).channel, event.sender).id
        people = self._household.roster.people
        if key := next((key for key, one in people.items() if one.account == account), ""):
            await self._take_guests(key, people[key], event)
            return True
        if self._host.channels.is_owner(event.chat, event.sender):
            await self._take_hosts(account, event)
            return True
        return isinstance(event, Incoming) and self._admit(event, account)

    async def serve(self) -> None:
        self._household.on_change = self._changed.set
        async with asyncio.TaskGroup() as group:
            while True:
                self._changed.clear()
                self._follow_roster(group)
                with suppress(DatabaseError, FileError, OSError):  # It is said at a later look.
                    self._tell_host()
                with suppress(FileError, OSError):
                    self._keep_roster()
                while self._replies:
                    group.create_task(self._reply(*self._replies.pop()))
                with suppress(TimeoutError):
                    async with asyncio.timeout(_LOOK_EVERY):
                        await self._changed.wait()

    async def _take_guests(self, key: str, guest: Guest, event: Incoming | Tap) -> None:
        seat = self._seat(key)
        if guest.leaving:
            seat.was_heard.set()
            return
        await seat.door.take(event)
        if seat.is_broken and self._is_untold(guest.account):
            self._answer(guest.account, _CLOSED())

    async def _take_hosts(self, account: str, event: Incoming | Tap) -> None:
        """A paired phone that opens a link must not be left to think that it has its own home."""
        if isinstance(event, Incoming) and joining.invitation_in(self._household, event):
            self._answer(account, _PAIRED(number=event.sender))
        else:
            await self.hosts_door.take(event)

    def _seat(self, key: str) -> Seat:
        if key not in self.seats:
            self.seats[key] = Seat(self._host, key, self._pages)
        return self.seats[key]

    def _follow_roster(self, group: asyncio.TaskGroup) -> None:
        roster = self._household.roster
        wanted = roster.people if self._host.home.is_server else {}
        for key in [key for key in self._tasks if key not in wanted]:
            self._tasks.pop(key).cancel()
            seat = self.seats.pop(key)
            if key in roster.left:
                self._news.append(_GONE(name=plain(seat.name)))
        for key, guest in wanted.items():
            seat = self._seat(key)
            seat.name = guest.name
            if key not in self._tasks:
                self._tasks[key] = group.create_task(seat.serve())
            if guest.leaving:
                seat.is_leaving.set()
            if not seat.is_broken:
                self._told.discard(guest.account)

    def _keep_roster(self) -> None:
        if (roster := self._household.roster) is not self._kept:
            self._household.keep_copy()
            self._kept = roster

    def _admit(self, message: Incoming, account: str) -> bool:
        try:
            outcome = joining.admit(self._host, message, account)
        except (FileError, OSError) as error:
            log.error("Nobody can join. %s", error)
            return False
        if outcome and outcome.refusal:
            self._answer(account, outcome.refusal)
        elif outcome:
            account_name = plain(message.sender_name[:60]) or message.sender
            self._news.append(_JOINED(name=plain(outcome.name), account=account_name))
        return outcome is not None

    def _tell_host(self) -> None:
        messenger = self._host.messenger
        chat = self._host.channels.main_chat()
        if chat is None:
            return
        while self._news:
            messenger.say(chat, self._news[0], quiet=messenger.is_quiet())
            del self._news[0]
        if messenger.is_quiet():
            return
        for key, seat in self.seats.items():
            if not seat.is_broken:
                self._told.discard(f"closed:{key}")
            elif self._is_untold(f"closed:{key}"):
                command = code(f"rada --home {seat.home.root} doctor")
                self._news.append(_CLOSED_FOR_HOST(name=plain(seat.name), command=command))
        problem = self._household.problem
        if problem and self._is_untold(str(problem)):
            self._news.append(phrases.file_broken(problem))

    def _is_untold(self, subject: str) -> bool:
        """It says yes only once."""
        is_new = subject not in self._told
        self._told.add(subject)
        return is_new

    def _answer(self, account: str, text: str) -> None:
        self._replies.append((ChatId(account), text))
        self._changed.set()

    async def _reply(self, chat: ChatId, text: str) -> None:
        """It goes past every outbox, since the sender has no working one."""
        if channel := self._host.channels.channel(chat):
            with suppress(SendError, Rejected, DatabaseError):
                async for _ in channel.send(chat, Outgoing(RADA, text)):
                    pass
