"""The commands and buttons that Rada has with no feature, and the menu."""

from dataclasses import dataclass, replace
from functools import partial

from bot.app.channel_host import setting_of
from bot.app.channels import KINDS
from bot.app.parts import Parts
from bot.app.web.settings import WEB
from bot.conversation import answering, batches, card_taps, limits, remedies
from bot.conversation.cards import Cards
from bot.conversation.envelope import PROMPTS
from bot.conversation.history import tell
from bot.conversation.opener import Arrival, Opener
from bot.core import receipts
from bot.core.announcer import Announcer
from bot.core.buttons import Press
from bot.core.colleagues import COLLEAGUE, SETTINGS
from bot.core.events import NoteUndone, PendingAsked, Renamed, TurnStart, Woken, on
from bot.core.feature import Call, Command, Feature
from bot.core.inbox_items import Wake
from bot.core.messenger import Messenger
from bot.core.personas import Personas
from bot.core.registry import Registry
from bot.core.tools import tool
from bot.core.undo import NOTED
from bot.home.home import Home
from bot.models.pool import can_summarise
from bot.runtime.commands import SHOW, WHO, persona_buttons, switch
from bot.support.languages import phrase, tr
from channels.base import Button, place_of
from state.store import Store
from workspaces.persona import Persona, command_for

_MOST_IN_HELP = 12
_WHOM = phrase(
    "You are talking to {persona}, who passes a question on when it is a colleague's. Choose an "
    "advisor to pin it: it then answers everything here itself."
)
_WHO_IS_PINNED = phrase(
    "{persona} is pinned, and answers everything here. Choose another, or unpin."
)
_PINNED = phrase("📌 I'm listening, and will answer everything here until you unpin me in /who.")
_UNPINNED = phrase("Nobody is pinned. Just write, and the right advisor answers.")
_NO_SUCH_PERSONA = phrase("That persona's folder is gone. /who shows the others.")
_JUST_WRITE = phrase(
    "Just write, and the right advisor answers. Reply to a message to talk to whoever wrote it."
)


def basics(p: Parts) -> Feature:
    own = Commands(p.home, p.store, p.messenger, p.personas, p.cards, p.opener, p.registry)

    def is_capable(persona: Persona) -> bool:
        return can_summarise(p.home.model_for(persona))

    def has_colleagues(persona: Persona) -> bool:
        return is_capable(persona) and len(p.home.persona_names()) > 1

    return Feature(
        tools=[
            replace(tool(p.passer.pass_to, has_colleagues), has_lasting_pin=True),
            tool(partial(answering.answer, p.registry), is_capable),
        ],
        commands=[
            Command("who", phrase("See your advisors, or pin one"), own.who, 10, in_menu=True),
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
                p.cards.always.show,
                40,
            ),
            Command("usage", phrase("Show today's tokens"), p.spend.show, 60),
            Command(
                "topics", phrase("Give each advisor a topic"), lambda _: None, 70, p.topics.create
            ),
            Command("help", phrase("Show the commands"), own.help, 100, in_menu=True),
        ],
        buttons=[
            *card_taps.handlers(p.cards),
            *p.menus.handlers(),
            WHO.handled_by(own.on_who),
            SHOW.handled_by(own.on_show),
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
            on(NoteUndone, partial(_tell_of_undo, p.messenger)),
            on(Renamed, lambda event: p.personas.follow_rename(event.old, event.new)),
            on(Woken, lambda event: own.greet(event.wake)),
        ],
    )


def _tell_of_undo(messenger: Messenger, undone: NoteUndone) -> None:
    """It has none of the receipt's words, which are for the person and may hold another's."""
    note = PROMPTS["note undone"]
    tell(messenger.store, messenger.clock, undone.chat, undone.conversation, note)


def _unseen_notices(announcer: Announcer, start: TurnStart) -> list[str]:
    talk = start.conversation
    return [] if talk.background else announcer.unseen_notes(talk, start.text)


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
        self._show_advisors(call.chat)

    def on_show(self, press: Press[str]) -> None:
        if press.value == "advisors":
            self._show_advisors(press.chat)
        else:
            self._show_commands(press.chat, menu(self.home, self.registry, is_whole=True), [])

    def on_who(self, press: Press[str]) -> None:
        name = self.home.find_persona(press.value) if press.value else None
        if not press.value:
            self.personas.pin(press.chat, "")
            self.messenger.say(press.chat, _UNPINNED())
        elif name is None:
            self.messenger.say(press.chat, _NO_SUCH_PERSONA())
        elif self.personas.topics.persona_of(press.chat):
            switch(self.personas, self.messenger, press.chat, name, None)
        else:
            self.personas.pin(press.chat, name)
            self.personas.choose(press.chat, name)
            self.messenger.say(press.chat, _PINNED(), self.home.persona(name))

    def _show_advisors(self, chat: str) -> None:
        pinned = self.personas.pinned(chat)
        buttons = persona_buttons(self.home)
        text = _WHOM(persona=self.home.title(self.personas.chosen(chat)))
        if pinned:
            text = _WHO_IS_PINNED(persona=self.home.title(pinned))
            buttons.insert(0, WHO.button(tr("Unpin"), ""))
        self.messenger.say(chat, text, buttons=buttons)

    def new(self, call: Call) -> int | None:
        if conversation := self.store.conversations.current(call.chat):
            self.store.conversations.end(conversation)
        self.messenger.say(call.chat, tr("Your next message starts a new conversation."))
        personas = self.personas
        is_chosen = personas.chosen(call.chat) in (
            personas.pinned(call.chat),
            personas.topics.persona_of(call.chat),
        )
        arrival = Arrival(is_chosen)
        return None if call.batch[0].is_empty else self.opener.for_messages(call.batch, arrival)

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
        commands = self.registry.commands.items()
        main = [(name, one.about()) for name, one in commands if one.in_menu and name != "help"]
        more = [SHOW.button(tr("All commands"), "commands")]
        self._show_commands(call.chat, main[:_MOST_IN_HELP], more)

    def _show_commands(
        self, chat: str, commands: list[tuple[str, str]], buttons: list[Button]
    ) -> None:
        lines = [f"/{name} – {about}" for name, about in commands]
        self.messenger.say(chat, "\n".join([_JUST_WRITE(), "", *lines]), buttons=buttons)

    def greet(self, wake: Wake) -> int | None:
        return self.opener.for_wake(wake, PROMPTS["greeting"]) if wake.cause == "greeting" else None
