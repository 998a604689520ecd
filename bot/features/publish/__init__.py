"""Publishing: one tap covers a text, its destinations and its time, and a register keeps track."""

from bot.api.context import Context
from bot.core.events import Briefing, PendingAsked, WordsErased, on
from bot.core.feature import Chore, Feature
from bot.core.pages import Page
from bot.core.report import Report
from bot.core.tools import tool
from bot.features.publish.destinations import DESTINATIONS
from bot.features.publish.hold import HeldPosts
from bot.features.publish.posts import Posts
from bot.features.publish.publish_tool import Approver, is_redone
from bot.features.publish.register import FORMAT
from bot.features.publish.sender import POST, Sender
from workspaces.persona import Persona


def feature(rada: Context) -> Feature:
    posts = Posts(rada.store.notes)
    sender = Sender(rada.home, rada.store, rada.messenger, rada.prompts, posts)
    approver = Approver(sender)

    def check(persona: Persona, report: Report) -> None:
        if "publish" in persona.boundaries.tools and not sender.destinations():
            report.note(
                f"{persona.name} cannot publish until you set `telegram.channels` or `publish`."
            )

    def briefing(persona: Persona) -> list[str]:
        names = ", ".join(sender.destinations()) if persona.boundaries.grants("publish") else ""
        return (
            [f"You can publish to: {names}. PUBLISHED.md says what has gone where."]
            if names
            else []
        )

    return Feature(
        tools=[tool(approver.publish, lambda persona: bool(sender.destinations()), is_redone)],
        holds=[HeldPosts(sender)],
        buttons=[POST.handled_by(sender.on_press)],
        formats=[FORMAT],
        chores=[Chore(sender.send_due, 2)],
        pages=[Page("today", approver.panels)],
        settings=[DESTINATIONS],
        check_persona=check,
        listeners=[
            on(Briefing, lambda event: briefing(event.persona)),
            on(PendingAsked, lambda event: approver.show_waiting(event.chat, event.persona)),
            on(WordsErased, lambda event: sender.erase(event.edit)),
        ],
    )
