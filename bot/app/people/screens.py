"""/invite and /leave, and the screens on which the host sets ceilings and removes people."""

import re
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import date

from msgspec import structs

from bot.app.channel_host import HomeHost
from bot.app.channels import KINDS
from bot.app.parts import Parts
from bot.app.people import joining
from bot.conversation.spend import summed
from bot.core.common import PEOPLE_MENU
from bot.core.feature import Call, Command, Feature
from bot.core.report import Report
from bot.core.screens import Screen, Step, back
from bot.home.household import HOST, MOST_PEOPLE, USUAL_TOKENS, Guest, Roster
from bot.support.languages import local_number, phrase, retold, tr
from bot.support.markup import code, plain
from channels.base import ChannelError, Incoming
from common.text import Text, text_of
from state.db import Database, DatabaseError
from state.pages import one_line
from state.usage import Total, UsageLedger
from workspaces.text import fold

_LONGEST_NAME = 30
_SURE = "\0sure"
_INVITED = phrase(
    "Send this link to {name}. It works once, for {days} days, and whoever opens it gets a home of "
    "their own on your bot and model, with {tokens:,} tokens a day:"
)
_REMOVE = phrase(
    "Remove {name}? They get an export of their home, which is then deleted from this machine. "
    "What they have shared is withdrawn, but for list items, events and what was agreed on."
)
_LEAVE = phrase(
    "Leave the household? You get an export of your home, which is then deleted from this machine. "
    "What you have shared is withdrawn, but for list items, events and what was agreed on."
)


def feature(p: Parts) -> Feature:
    people = People(p)
    if p.home.host:
        return Feature(
            commands=[
                p.menus.command("leave", phrase("Leave the household"), ("leave",), 90),
                Command("invite", str, people.refuse, is_listed=lambda: False),
            ],
            menus={PEOPLE_MENU: people.own, "leave": people.leave, "own-name": people.rename},
        )
    about = phrase("Give another person a home of their own")
    return Feature(
        commands=[Command("invite", about, lambda call: None, 90, people.on_invite)],
        menus={
            PEOPLE_MENU: people.all,
            "invite": people.invite,
            "person": people.one,
            "ceiling": people.ceiling,
            "remove-person": people.remove,
            "own-name": people.rename,
        },
        check=people.check,
    )


@dataclass(eq=False, repr=False)
class People:
    parts: Parts

    def __post_init__(self) -> None:
        self._household = self.parts.home.household

    async def on_invite(self, message: Incoming) -> None:
        name = "".join(message.text.split(maxsplit=1)[1:])
        if name.strip() or not self._household.roster.people:
            await self.parts.menus.open(message.chat, ("invite", message.sender_name, name))
        else:
            await self.parts.menus.open(message.chat, (PEOPLE_MENU,))

    def refuse(self, call: Call) -> None:
        self.parts.messenger.say(call.chat, tr("Only the household's host can invite."))

    async def invite(self, chat: str, hosts_name: str, typed: str = "") -> Screen:
        name = one_line(typed)
        roster = self._household.roster
        if problem := self._why_not_a_name(name) if name else tr("Whom? Write their name."):
            return Screen(problem, asks=("invite", hosts_name), has_failed=bool(name))
        if len(roster.people) + 1 >= MOST_PEOPLE:
            return Screen(joining.FULL(count=MOST_PEOPLE))
        secret = joining.new_code()
        try:
            link = await self._link(secret)
        except ChannelError as error:
            return Screen(plain(self.parts.home.redact(retold(error))))
        hosts_name = "" if self._why_not_a_name(hosts_name) else one_line(hosts_name)
        hosts_name = "" if hosts_name.casefold() == name.casefold() else hosts_name
        joining.invite(self._household, name, secret, self.parts.clock.time(), hosts_name)
        text = _INVITED(name=plain(name), days=joining.DAYS, tokens=USUAL_TOKENS)
        return Screen(f"{text}\n\n{code(link)}", [(tr("👥 People"), (PEOPLE_MENU,))])

    async def all(self, chat: str) -> Screen:
        people = self._household.roster.people
        today = self.parts.clock.now().date()
        lines = [f"**{tr('People')}**", self._own_name()]
        choices: list[tuple[str, Step]] = []
        for key, guest in people.items():
            if guest.leaving:
                lines.append(tr("{name}: their export is still to arrive.", name=plain(guest.name)))
                continue
            used = sum(one.input + one.output for one in self._totals(key, today))
            line = tr(
                "{name}: {used:,} of {most:,} tokens today",
                name=plain(guest.name),
                used=used,
                most=guest.daily_tokens,
            )
            lines.append(line)
            choices.append((guest.name, ("person", key)))
        choices += [(tr("➕ Invite"), ("invite", "")), (tr("✏️ My name"), ("own-name",))]
        return Screen("\n".join(lines), choices)

    async def one(self, chat: str, key: str) -> Screen:
        """It shows sums alone: an advisor's name or a cause would tell of the person."""
        guest = self._guest(key)
        if guest is None:
            return await self.all(chat)
        today = self.parts.clock.now().date()
        lines = [
            f"**{plain(guest.name)}**",
            summed(tr("Today"), self._totals(key, today)),
            summed(tr("This month"), self._totals(key, today.replace(day=1))),
            f"{tr('💳 Tokens a day')}: {local_number(f'{guest.daily_tokens:,}')}",
        ]
        choices = [
            (tr("💳 Tokens a day"), ("ceiling", key)),
            (tr("Remove"), ("remove-person", key)),
        ]
        return Screen("\n".join(lines), [*choices, back(PEOPLE_MENU)])

    async def ceiling(self, chat: str, key: str, typed: str = "") -> Screen:
        digits = re.sub(r"[\s,.](?=\d{3}(?!\d))", "", typed.strip())
        if digits.isascii() and digits.isdecimal() and len(digits) < 13:
            self._change(key, daily_tokens=int(digits))
            return await self.one(chat, key)
        usual = [
            (local_number(f"{count:,}"), ("ceiling", key, str(count)))
            for count in (100_000, 250_000, USUAL_TOKENS, 2_000_000)
        ]
        text = tr("How many tokens may their day take? Choose, or write a whole number.")
        return Screen(text, [*usual, back("person", key)], ("ceiling", key), has_failed=bool(typed))

    async def remove(self, chat: str, key: str, is_sure: str = "") -> Screen:
        guest = self._guest(key)
        if guest and not is_sure:
            sure = (tr("Yes, remove"), ("remove-person", key, "sure"))
            return Screen(_REMOVE(name=plain(guest.name)), [sure, back("person", key)])
        self._change(key, leaving=True)
        return await self.all(chat)

    async def own(self, chat: str) -> Screen:
        choices = [(tr("✏️ My name"), ("own-name",)), (tr("Leave the household"), ("leave",))]
        return Screen(self._own_name(), choices)

    async def leave(self, chat: str, answer: str = "") -> Screen:
        """Only the button says yes, and no word that follows the command."""
        if answer != _SURE:
            return Screen(_LEAVE(), [(tr("Yes, leave"), ("leave", _SURE)), back(PEOPLE_MENU)])
        self._change(self.parts.home.member, leaving=True)
        return Screen(tr("I am packing your home."))

    async def rename(self, chat: str, typed: str = "") -> Screen:
        name = one_line(typed)
        me = self.parts.home.member
        problem = self._why_not_a_name(name, me) if name else tr("What should the others call you?")
        if problem:
            return Screen(problem, [back(PEOPLE_MENU)], ("own-name",), has_failed=bool(name))
        if me == HOST:
            self._household.change(lambda roster: setattr(roster, "host", name))
            return await self.all(chat)
        self._change(me, name=name)
        return await self.own(chat)

    def check(self, report: Report) -> None:
        household = self._household
        if household.roster.people and not self.parts.home.is_server:
            problem = Text(
                "The guests' homes are on this machine, and so they get no answer while another "
                "one serves. Run `rada sync --serve-here`."
            )
            report.problem(problem)
        if household.problem:
            report.problem(text_of(household.problem))

    def _own_name(self) -> str:
        name = self.parts.common.name_of(self.parts.home.member)
        return tr("The others know you as {name}.", name=plain(name))

    def _why_not_a_name(self, name: str, besides: str = "") -> str:
        """A name stands in the others' prompts, so it has no room for a sentence."""
        words = name.split()
        is_plain = all(re.fullmatch(r"[^\W_][\w'’.-]*", word) for word in words)
        if not (is_plain and 0 < len(words) <= 3 and len(name) <= _LONGEST_NAME):
            return tr("A name has up to three words and {count} letters.", count=_LONGEST_NAME)
        roster = self._household.roster
        names = {HOST: roster.host} | {key: one.name for key, one in roster.people.items()}
        if any(fold(name) == fold(one) for key, one in names.items() if key != besides):
            return tr("Somebody here has that name already. Write another.")
        return ""

    def _guest(self, key: str) -> Guest | None:
        guest = self._household.roster.people.get(key)
        return None if guest is None or guest.leaving else guest

    def _change(self, key: str, **values: object) -> None:
        def edit(roster: Roster) -> None:
            if key in roster.people:
                roster.people[key] = structs.replace(roster.people[key], **values)

        self._household.change(edit)

    def _totals(self, key: str, first: date) -> list[Total]:
        db = Database(self._household.home_of(key) / "run/rada.db")
        with suppress(DatabaseError), closing(db):
            if db.path.exists():
                # Their day may have begun before the host's.
                return UsageLedger(db).totals(first, date.max)
        return []

    async def _link(self, secret: str) -> str:
        p = self.parts
        for kind in KINDS:
            host = HomeHost(p.home, p.store.notes, p.clock, kind)
            if kind.link and kind.for_guest and not kind.missing(host):
                if not p.home.is_server:
                    raise ChannelError(Text("Invite from the machine that serves the bot."))
                return await kind.link(host, secret)
        raise ChannelError(Text("A household needs a Telegram bot. `rada pair` sets one up."))
