"""Voice messages are queued after their text, and recorded one at a time."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass

from msgspec import Struct

from bot.core import failures
from bot.core.channels import Channels
from bot.core.messenger import Messenger, unprompted
from bot.core.tools import Action, ToolContext, ToolError
from bot.features.speech import script
from bot.features.speech.voices import SPEECH, Voices, is_wav
from bot.gate.rules import Effects
from bot.home.home import Home
from bot.models.base import ModelError
from bot.support.languages import tr
from bot.support.languages.guess import language_of
from bot.support.markup import plain
from channels.base import Address, Incoming, Outgoing
from state import files
from state.notes import Note, Notes
from workspaces.boundaries import Level
from workspaces.persona import Persona

_LONGEST = 4000
_STALE = 1800
_MINUTES = 30


class Queued(Struct):
    chat: str
    persona: str
    text: str
    at: float
    minutes: float | None = None
    """Only a recording with silences has a length."""


_QUEUE = Note("speech", list[Queued])
_WAS_SPOKEN = Note("spoken", bool)


@dataclass(eq=False, repr=False)
class Speaker:
    home: Home
    notes: Notes
    messenger: Messenger
    voices: Voices
    channels: Channels

    def on_message(self, message: Incoming) -> None:
        if self.home.setting(SPEECH).when == "voice":
            is_spoken = any(file.kind == "voice" for file in message.files)
            self.notes.set(_WAS_SPOKEN, is_spoken or None, message.chat)

    def on_spoken(self, persona: Persona, chat: str, text: str) -> None:
        when = self.home.setting(SPEECH).when
        is_wanted = when == "always" or (when == "voice" and self.notes.get(_WAS_SPOKEN, chat))
        if text and is_wanted and Address.parse(chat).channel != "terminal":
            self._queue(Queued(chat, persona.name, text[:_LONGEST], self.messenger.clock.time()))

    def speak(self, context: ToolContext, text: str, minutes: float = 0) -> Action:
        """Send a voice recording, with real silence at each [pause 30s]. minutes: its whole length,
        which the pauses stretch to fill.
        """
        parts = script.with_pauses(text)
        silence = sum(one for one in parts if isinstance(one, float))
        if len(text) > _LONGEST or not 0 <= minutes <= _MINUTES or silence > _MINUTES * 60:
            raise ToolError(f"It takes up to {_LONGEST:,} characters and {_MINUTES} minutes.")
        if not any(isinstance(one, str) for one in parts) or (minutes and not silence):
            raise ToolError("`text` needs words, and with `minutes` a [pause 30s].")
        try:
            self._voice(context.persona, parts)
        except ModelError as error:
            raise ToolError(f"Nothing was recorded, because {error}. Guide them in text.") from None

        def run() -> str:
            self._queue(
                Queued(context.chat, context.persona.name, text, context.now.timestamp(), minutes)
            )
            return "It is being recorded, and will arrive in a minute or two."

        return Action(Effects(Level.WRITE), tr("record this"), run, is_internal=True)

    def queued(self) -> list[Queued]:
        return [one for one in self.notes.get(_QUEUE) or () if self.channels.of(one.chat)]

    async def record_next(self) -> None:
        unprompted.set(False)
        own = self.queued()
        if not own:
            return
        next_up = own[0]
        data = b""
        failure = None
        parts: script.Script = (
            script.with_pauses(next_up.text)
            if next_up.minutes is not None
            else [script.words_of(next_up.text)]
        )
        if (
            any(parts)
            and self.home.has_persona(next_up.persona)
            and self.messenger.clock.time() - next_up.at < _STALE
        ):
            try:
                voice = self._voice(self.home.persona(next_up.persona), parts)
                data = await self.voices.record(parts, voice, (next_up.minutes or 0) * 60)
            except ModelError as error:
                failure = error
        with self.messenger.store.db.transaction():
            self.notes.set(
                _QUEUE, [one for one in self.notes.get(_QUEUE) or () if one != next_up] or None
            )
            if failure:
                self._in_text(next_up, parts, failure)
            if data:
                # Telegram takes no WAV as a voice message, so that goes as a file.
                name = "voice.wav" if is_wav(data) else "voice.ogg"
                path = self.home.run / "outgoing" / secrets.token_hex(6) / name
                files.replace(path, data)
                message = Outgoing(
                    self.home.title(next_up.persona),
                    "",
                    quiet=next_up.minutes is None,
                    file=str(path),
                    is_voice=not is_wav(data),
                )
                self.messenger.send(next_up.chat, message, next_up.persona)

    def _in_text(self, lost: Queued, parts: script.Script, error: ModelError) -> None:
        """An answer's text stands in the chat already, and a recording's does not."""
        reason = failures.in_a_line(self.home, error)
        text = tr("This one is in text only, because {reason}.", reason=reason)
        if lost.minutes is None:
            self.messenger.say_once(lost.chat, f"speech:{error.reason}", text, version="1")
        else:
            words = (plain(one) for one in parts if isinstance(one, str))
            persona = self.home.persona(lost.persona)
            self.messenger.say(lost.chat, "\n\n".join([text, *words]), persona)

    def erase(self, edit: Callable[[str], str]) -> None:
        """Drops all that waits to be recorded, whatever its words."""
        self.notes.set(_QUEUE, None)

    def _voice(self, persona: Persona, parts: script.Script) -> str:
        words = " ".join(one for one in parts if isinstance(one, str))
        language = language_of(words, self.home.settings.language)
        return self.voices.choose(persona.voice, language, len(parts) > 1)

    def _queue(self, new: Queued) -> None:
        self.notes.set(_QUEUE, [*(self.notes.get(_QUEUE) or ()), new][-20:])
