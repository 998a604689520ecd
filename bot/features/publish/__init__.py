"""Publishing: one tap covers a text, its destinations and its time, and a register keeps track."""

from bot.api.context import Context
from bot.core.events import Briefing, OpenWanted, PendingAsked, WordsErased, on
from bot.core.feature import Feature, Migration
from bot.core.pages import Page
from bot.core.report import Report
from bot.core.scheduler import Manner, Timer
from bot.core.tools import tool
from bot.features.publish.destinations import DESTINATIONS
from bot.features.publish.hold import HeldPosts
from bot.features.publish.posts import Posts
from bot.features.publish.publish_tool import Approver, is_redone
from bot.features.publish.register import REGISTER
from bot.features.publish.sender import Sender
from bot.features.publish.view import PostView
from workspaces.persona import Persona


def make_sender(rada: Context) -> Sender:
    posts = Posts(rada.store.notes)
    view = PostView(rada.book(REGISTER), rada.messenger, posts)
    return Sender(rada.home, rada.store, rada.messenger, rada.prompts, posts, view)


def feature(rada: Context) -> Feature:
    sender = rada.part(make_sender)
    view = sender.view
    approver = Approver(sender)

    def check(persona: Persona, report: Report) -> None:
        if rada.home.host:
            return  # A guest can set neither key.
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
        books=[view.book],
        views=[view],
        timers=[Timer("posts", sender.plan, Manner.AT_ONCE)],
        migrations=[Migration("posts:buttons", view.adopt_buttons)],
        pages=[Page("today", view.panels)],
        settings=[DESTINATIONS],
        check_persona=check,
        listeners=[
            on(Briefing, lambda event: briefing(event.persona)),
            on(OpenWanted, view.open_things),
            on(PendingAsked, lambda event: view.show_waiting(event.chat)),
            on(WordsErased, lambda event: sender.erase(event.edit)),
        ],
    )
