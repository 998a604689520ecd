"""Mail over IMAP and SMTP. All of it is untrusted text, and nothing is sent without a tap."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from bot.core.feature import Feature
from bot.core.redoing import same
from bot.core.report import Report
from bot.core.tools import Action, ToolError, tool
from bot.core.topics import Topics
from bot.features.mail.accounts import ACCOUNTS, Account, accounts
from bot.features.mail.reading import Mail
from bot.features.mail.watching import Watcher
from bot.features.mail.writing import draft_mail, send_mail
from workspaces.persona import Persona


def feature(topics: Topics) -> Feature:
    home, messenger = topics.home, topics.messenger
    mail, watcher = Mail(home, messenger), Watcher(home, topics.store.notes, messenger, topics)
    plans: list[Callable[..., Action]] = [
        mail.search_mail,
        mail.read_mail,
        mail.file_mail,
        partial(draft_mail, home),
        partial(send_mail, home),
    ]

    redoes = same("to", "reply_to", "ids")

    async def check(report: Report) -> None:
        for account in accounts(home).values():
            with report.catching(ToolError):
                await asyncio.to_thread(_log_in, account)
                report.ok(f"The mail account {account.name} takes the password, over TLS.")

    def briefing(persona: Persona) -> list[str]:
        own = accounts(home, persona) if persona.boundaries.grants("search_mail") else {}
        return [f"Mail accounts: {', '.join(own)}."] if len(own) > 1 else []

    return Feature(
        tools=[
            replace(tool(plan, lambda one: bool(accounts(home, one)), redoes), plans_in_thread=True)
            for plan in plans
        ],
        settings=[ACCOUNTS],
        check=check,
        briefing=briefing,
        news=watcher.has_news,
        on_turn_start=watcher.notes_for,
        after_wake=watcher.settle,
    )


def _log_in(account: Account) -> None:
    with account.imap() as client:
        client.noop()
    if account.keys.smtp:
        with account.smtp() as server:
            server.noop()
