"""Spoken replies. The text goes first, and never waits for the voice."""

from dataclasses import dataclass, replace

from bot.api.context import Context
from bot.core import failures
from bot.core.edits import Editor
from bot.core.events import MessageArrived, TurnEnded, WordsErased, on
from bot.core.feature import Chore, Feature
from bot.core.pages import Field, Form, Item, Page, Panel, Query
from bot.core.screens import Screen, back
from bot.core.tools import tool
from bot.features.speech.speaker import Speaker
from bot.features.speech.voices import SPEECH, Voices
from bot.home.home import Home
from bot.models.base import ModelError
from bot.support.languages import phrase, tr

_WHEN = {"always": phrase("Always"), "voice": phrase("After a voice note"), "off": phrase("Never")}


def feature(rada: Context) -> Feature:
    home = rada.home
    notes = rada.store.notes
    voices = Voices(home, rada.spend.record_speech)
    speaker = Speaker(home, notes, rada.messenger, voices, rada.channels)
    screens = Screens(home, rada.editor, voices)
    return Feature(
        tools=[tool(speaker.speak)],
        commands=[
            rada.menus.command("speak", phrase("Turn spoken replies on or off"), ("speak",), 49)
        ],
        menus={"speak": screens.when, "voice": screens.voice},
        pages=[Page("settings", screens.panels, place=55)],
        chores=[Chore(speaker.record_next, 0.2, speaker.queued)],
        settings=[SPEECH],
        listeners=[
            on(MessageArrived, lambda event: speaker.on_message(event.message)),
            on(TurnEnded, lambda event: speaker.on_spoken(event.persona, event.chat, event.answer)),
            on(WordsErased, lambda event: speaker.erase(event.edit)),
        ],
    )


@dataclass(eq=False, repr=False)
class Screens:
    home: Home
    editor: Editor
    voices: Voices

    def panels(self, query: Query) -> list[Panel]:
        title = tr("Spoken replies")
        when = self.home.setting(SPEECH).when
        options = [(key, label()) for key, label in _WHEN.items()]
        row = Item(
            title,
            value=_WHEN[when](),
            folded=self._obstacle(),
            form=Form(("speak",), [Field(title, when, options=options)]),
            choices=[(tr("Voices"), ("voice",))],
            key="speak",
        )
        return [Panel(items=[row])]

    async def when(self, chat: str, word: str = "") -> Screen:
        word = {"on": "always", "never": "off"}.get(word.lower(), word.lower())
        done = self.editor.set({"speech.when": word}) if word in _WHEN else None
        text = tr("Advisors answer aloud: **{when}**", when=_WHEN[self.home.setting(SPEECH).when]())
        if obstacle := self._obstacle():
            text += f"\n\n{obstacle}"
        choices = [(label(), ("speak", key)) for key, label in _WHEN.items()]
        return Screen(
            text, [*choices, (tr("Voices"), ("voice",))], done=done, after_undo=("speak",)
        )

    async def voice(self, chat: str, name: str = "", voice: str = "") -> Screen:
        if voice:
            done = self.editor.set_in(name, "AGENTS.md", {"voice": voice})
            return replace(await self.voice(chat, name), done=done, after_undo=("voice", name))
        if not name:
            choices = [(title, ("voice", one)) for one, title in self.home.titles().items()][:60]
            return Screen(tr("Whose voice?"), [*choices, back("speak")])
        own = self.home.role(name).voice
        voices = [
            (f"✓ {one}" if one == own else one, ("voice", name, one)) for one in self.voices.all()
        ]
        return Screen(
            tr("Which voice should {persona} have?", persona=self.home.title(name)),
            [*voices, back("voice")],
        )

    def _obstacle(self) -> str:
        try:
            self.voices.choose("", self.home.settings.language)
        except ModelError as error:
            reason = failures.reason(self.home, error)
            return tr("For now there is only text, because {reason}.", reason=reason)
        return ""
