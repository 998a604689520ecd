"""Shows a menu in a chat, and takes its taps and typed answers."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace

from msgspec import Struct

from bot.core import failures, phrases
from bot.core.buttons import ButtonHandler, ButtonKind, Press
from bot.core.edits import Edit, Editor
from bot.core.feature import Command, Question
from bot.core.messenger import RADA, Messenger
from bot.core.questions import Questions
from bot.core.received import Received
from bot.core.registry import Registry
from bot.core.screens import Screen, Step, back
from bot.models.base import ModelError
from bot.support.languages import retold, tr
from bot.support.markup import code
from channels.base import Button, Incoming, Outgoing
from state import payloads
from workspaces.text import FileError

_UNDO = "undo"


class Shown(Struct):
    steps: list[Step]
    asks: Step = ()
    version: int = 0
    """A tap on an earlier screen of the same message does nothing."""


class Entry(Struct):
    step: Step


MENU = ButtonKind("menu", Shown)
ENTER = ButtonKind("enter", Entry, works_anywhere=True)
EDIT = ButtonKind("edit", Edit)


@dataclass(eq=False, repr=False)
class Menus:
    messenger: Messenger
    questions: Questions
    editor: Editor
    registry: Registry

    def command(
        self,
        name: str,
        about: Callable[[], str],
        step: Step,
        place: int = 50,
        in_menu: bool = False,
        values: str = "",
    ) -> Command:
        """Words after the command are added to the step."""

        async def prepare(message: Incoming) -> None:
            words = message.text.split(maxsplit=1)[1:]
            await self.open(message.chat, (*step, *(word.strip() for word in words)))

        return Command(
            name, about, lambda call: None, place, prepare, in_menu=in_menu, values=values
        )

    def button(self, chat: str, label: str, step: Step) -> Button:
        """Makes a button for any message, which takes the step in a new message."""
        return ENTER.button(label, self.messenger.keep(chat, ENTER, Entry(step)))

    def undo_button(self, chat: str, done: Edit) -> Button:
        return self.button(chat, phrases.UNDO(), self._undoing(chat, done))

    def handlers(self) -> list[ButtonHandler]:
        def enter(press: Press[Entry]) -> Awaitable[None]:
            return self.open(press.chat, press.value.step)

        return [
            ButtonHandler(MENU, _done, None, self._on_press),
            ButtonHandler(ENTER, _done, None, enter),
        ]

    def question(self) -> Question:
        def ask_again(batch: Sequence[Received], key: str) -> None:
            """Routing has taken the question of the screen that the answer led to."""
            chat = batch[0].message.chat
            shown = self.messenger.kept(chat, MENU, key)
            if shown and shown.asks:
                self.questions.expect(chat, "typed", key)

        return Question(
            "typed", lambda batch, key: _is_typed(batch[0].message), ask_again, self._on_typed
        )

    async def screen(self, chat: str, step: Step) -> Screen:
        """Returns the step's screen, with Undo among its choices. A failure is a screen too."""
        try:
            if step[0] == _UNDO:
                return await self._undo(chat, *step[1:])
            if step[0] not in self.registry.menus:
                return Screen(tr("This home has no such setting."), has_failed=True)
            screen = await self.registry.menus[step[0]](chat, *step[1:])
        except FileError as error:
            text = tr("Nothing was changed: {problem}", problem=code(retold(error)))
            return Screen(text, has_failed=True)
        except ModelError as error:
            problem = failures.in_a_line(self.messenger.home, error)
            text = tr("Nothing was changed: {problem}", problem=problem)
            # The step itself may lack a value without what was typed.
            ways = [back(name) for name in ("model",) if name in self.registry.menus]
            return Screen(text, ways, has_failed=True)
        if screen.done is None:
            return screen
        undo = (phrases.UNDO(), (*self._undoing(chat, screen.done), *screen.after_undo))
        return replace(screen, choices=[undo, *screen.choices])

    async def open(self, chat: str, step: Step, quiet: bool = False) -> None:
        self.show(chat, await self.screen(chat, step), quiet)

    def show(self, chat: str, screen: Screen, quiet: bool = False) -> None:
        with self.messenger.store.db.transaction():
            key = self.messenger.keep(chat, MENU, Shown([]))
            buttons = self._kept(chat, key, screen, 0)
            self.messenger.send(chat, Outgoing(RADA, screen.text, buttons, quiet=quiet), tag=key)

    async def _on_press(self, press: Press[Shown]) -> None:
        steps = {f"{press.value.version}.{n}": step for n, step in enumerate(press.value.steps)}
        if step := steps.get(press.verb):
            self.questions.take(press.chat)
            await self._turn_to(press.chat, press.id, press.value.version + 1, step)

    async def _on_typed(self, message: Incoming, key: str) -> None:
        shown = self.messenger.kept(message.chat, MENU, key)
        if shown and shown.asks and _is_typed(message):
            self.messenger.store.buttons.remove(key)
            self.messenger.show_outcome(message.chat, key, Outgoing(RADA, ""), tr("Answered."))
            await self.open(message.chat, (*shown.asks, message.text.strip()))

    async def _turn_to(self, chat: str, key: str, version: int, step: Step) -> None:
        screen = await self.screen(chat, step)
        with self.messenger.store.db.transaction():
            buttons = self._kept(chat, key, screen, version)
            self.messenger.show_outcome(chat, key, Outgoing(RADA, ""), screen.text, buttons)

    def _kept(self, chat: str, key: str, screen: Screen, version: int) -> tuple[Button, ...]:
        shown = Shown([step for _, step in screen.choices], screen.asks, version)
        self.messenger.store.buttons.change(key, payloads.dump(shown))
        if screen.asks:
            self.questions.expect(chat, "typed", key)
        return tuple(
            Button(label, f"{version}.{n}:{key}") for n, (label, _) in enumerate(screen.choices)
        )

    def _undoing(self, chat: str, done: Edit) -> Step:
        return _UNDO, self.messenger.keep(chat, EDIT, done)

    async def _undo(self, chat: str, key: str, *then: str) -> Screen:
        done = self.messenger.kept(chat, EDIT, key)
        is_undone = done and self.editor.apply(done.reversed(), "Undo a change")
        said = phrases.UNDONE() if is_undone else tr("That has changed since.")
        screen = await self.screen(chat, then) if then else Screen("")
        return replace(screen, text=f"{said}\n\n{screen.text}".strip())


def _is_typed(message: Incoming) -> bool:
    is_plain = not (message.files or message.forwarded or message.edited or message.described)
    return is_plain and 0 < len(message.text) < 1000 and not message.text.endswith("?")


def _done(*_: object) -> None:
    """All was done before the transaction."""
