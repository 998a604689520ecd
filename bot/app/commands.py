"""The commands and buttons that Rada has with no feature, and the menu."""

from dataclasses import dataclass
from functools import partial

from bot.app.channel_host import setting_of
from bot.app.channels import KINDS
from bot.app.parts import Parts
from bot.app.web.settings import WEB
from bot.conversation import batches, limits, remedies
from bot.conversation.cards import Cards
from bot.conversation.envelope import PROMPTS
from bot.conversation.opener import Opener
from bot.core import receipts
from bot.core.announcer import Announcer
from bot.core.buttons import Press
from bot.core.colleagues import COLLEAGUE, SETTINGS
from bot.core.events import PendingAsked, TurnStart, Woken, on
from bot.core.feature import Call, Command, Feature
from bot.core.inbox_items import Wake
from bot.core.messenger import Messenger
from bot.core.personas import Personas
from bot.core.registry import Registry
from bot.core.undo import NOTED
from bot.home.home import Home
from bot.runtime.commands import WHO, persona_buttons, switch
from bot.support.languages import phrase, tr
from channels.base import place_of
from state.store import Store
from workspaces.persona import command_for

_WHOM = phrase("You are talking to {persona}. Whom would you like?")
_NO_SUCH_PERSONA = phrase("That persona's folder is gone. /who shows the others.")
_HELP_REPLY = phrase("You can also reply to a message to talk to whoever wrote it.")


def basics(p: Parts) -> Feature:
    own = Commands(p.home, p.store, p.messenger, p.personas, p.cards, p.opener, p.registry)
    return Feature(
        commands=[
            Command("who", phrase("Choose whom to talk to"), own.who, 10, in_menu=True),
            Command("new", phrase("Start a new conversation"), own.new, 20, in_menu=True),
            # `App` acts on it as it arrives.
            Command("stop", phrase("Stop the answer"), lambda call: None, 21, in_menu=True),
            Command(
                "pending",
                phrase("Show what waits for your approval"),
                own.pending,
                30,
                in_menu=True,
            ),
            Command(
                "grants",
                phrase("Show and revoke what you allowed with Always"),
                p.cards.show_grants,
                40,
            ),
            Command("usage", phrase("Show today's tokens"), p.spend.show, 60),
            Command(
                "topics", phrase("Give each advisor a topic"), lambda _: None, 70, p.topics.create
            ),
            Command("help", phrase("Show the commands"), own.help, 100, in_menu=True),
        ],
        buttons=[
            *p.cards.handlers(),
            *p.menus.handlers(),
            WHO.handled_by(own.on_who),
            COLLEAGUE.handled_by(p.colleagues.on_press),
            SETTINGS.handled_by(p.colleagues.on_settings),
            batches.UNMOVE.handled_by(
                partial(batches.report_undo, p.messenger, p.journal),
                partial(batches.move_back, p.home.run),
            ),
            NOTED.handled_by(p.notebook.undo),
            receipts.RECEIPTS.handled_by(partial(receipts.on_press, p.messenger, p.registry)),
            remedies.handler(p.menus),
            limits.GO_ON.handled_by(partial(limits.go_on, p.messenger)),
        ],
        settings=[*map(setting_of, KINDS), WEB],
        questions=[p.menus.question()],
        listeners=[
            on(TurnStart, partial(_unseen_notices, p.announcer)),
            on(Woken, lambda event: own.greet(event.wake)),
        ],
    )


def _unseen_notices(announcer: Announcer, start: TurnStart) -> list[str]:
    return [] if start.conversation.background else announcer.unseen_notes(start.conversation)


def menu(home: Home, registry: Registry, is_whole: bool = False) -> list[tuple[str, str]]:
    commands = {
        name: one.about() for name, one in registry.commands.items() if one.in_menu or is_whole
    }
    personas = {command_for(name): title for name, title in home.titles().items()}
    return [*(entry for entry in personas.items() if entry[0] not in commands), *commands.items()]


@dataclass(eq=False, repr=False)
class Commands:
    home: Home
    store: Store
    messenger: Messenger
    personas: Personas
    cards: Cards
    opener: Opener
    registry: Registry

    def who(self, call: Call) -> None:
        text = _WHOM(persona=self.home.title(self.personas.chosen(call.chat)))
        self.messenger.say(call.chat, text, buttons=persona_buttons(self.home))

    def on_who(self, press: Press[str]) -> None:
        if name := self.home.find_persona(press.value):
            switch(self.personas, self.messenger, press.chat, name, None)
        else:
            self.messenger.say(press.chat, _NO_SUCH_PERSONA())

    def new(self, call: Call) -> int | None:
        if conversation := self.store.conversations.current(call.chat):
            self.store.conversations.end(conversation)
        self.messenger.say(call.chat, tr("Your next message starts a new conversation."))
        return None if call.batch[0].is_empty else self.opener.for_messages(call.batch)

    def pending(self, call: Call) -> None:
        """The plain chat also shows its topics' cards, and those of the other channels."""
        chat = call.chat
        persona = self.personas.get(self.personas.chosen(chat))
        shown = self.registry.emit(PendingAsked(chat, persona))
        channels = self.personas.topics.channels
        pending = [
            one
            for one in self.store.approvals.pending()
            if chat in (one.chat, place_of(one.chat))
            or channels.of(one.chat) not in (None, channels.of(chat))
        ]
        for approval in pending:
            self.cards.show(approval, chat)
        if not pending and not any(shown):
            self.messenger.say(chat, tr("Nothing waits for your approval."))

    def help(self, call: Call) -> None:
        lines = [
            f"/{name} – {about}" for name, about in menu(self.home, self.registry, is_whole=True)
        ]
        self.messenger.say(call.chat, "\n".join([*lines, "", _HELP_REPLY()]))

    def greet(self, wake: Wake) -> int | None:
        return self.opener.for_wake(wake, PROMPTS["greeting"]) if wake.cause == "greeting" else None
