"""Mail over IMAP and SMTP. All of it is untrusted text, and nothing is sent without a tap."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from bot.api.context import Context
from bot.core.events import Briefing, NewsWanted, TurnStart, WakeEnded, on
from bot.core.feature import Chore, Command, Feature
from bot.core.redo import same
from bot.core.report import Report
from bot.core.tools import Action, ToolError, tool
from bot.features.mail.accounts import accounts
from bot.features.mail.letters import draft_mail, send_mail
from bot.features.mail.read_tools import Mail
from bot.features.mail.settings import ACCOUNTS
from bot.features.mail.sign_ins import SignIns
from bot.features.mail.watcher import NOTES, Watcher
from bot.support.languages import phrase
from workspaces.persona import Persona

_WRITING = ("draft_mail", "send_mail")


def feature(rada: Context) -> Feature:
    home = rada.home
    messenger = rada.messenger
    mail = Mail(home, messenger, rada.shelf)
    watcher = Watcher(home, rada.store.notes, messenger, rada.topics)
    sign_ins = SignIns(home, messenger, rada.channels)
    plans: list[Callable[..., Action]] = [
        mail.search_mail,
        mail.read_mail,
        mail.file_mail,
        partial(draft_mail, home),
        partial(send_mail, home),
    ]

    redoes = same("to", "reply_to", "ids")
    tools = [tool(plan, lambda one: bool(accounts(home, one)), redoes) for plan in plans]

    async def check(report: Report) -> None:
        for account in accounts(home).values():
            with report.catching(ToolError):
                await asyncio.to_thread(account.check)
                secret = "sign-in" if account.sign_in else "password"
                report.ok(f"The mail account {account.name} takes the {secret}, over TLS.")

    def briefing(persona: Persona) -> list[str]:
        own = accounts(home, persona) if persona.boundaries.grants("search_mail") else {}
        return [f"Mail accounts: {', '.join(own)}."] if len(own) > 1 else []

    return Feature(
        tools=[
            replace(one, plans_in_thread=True, has_plain_result=one.spec.name in _WRITING)
            for one in tools
        ],
        commands=[Command("signin", phrase("Sign a mail account in"), sign_ins.command, 80)],
        chores=[Chore(sign_ins.advance, 0.5, sign_ins.wishes)],
        settings=[ACCOUNTS],
        persona_notes=NOTES,
        check=check,
        listeners=[
            on(Briefing, lambda event: briefing(event.persona)),
            on(NewsWanted, lambda event: watcher.has_news(event.persona, event.heartbeat)),
            on(TurnStart, watcher.notes_for),
            on(WakeEnded, watcher.settle),
        ],
    )
