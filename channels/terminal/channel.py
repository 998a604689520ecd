"""The Channel for a terminal. A button is pressed by typing its word."""

import asyncio
import re
import secrets
import shutil
import sys
import time
import unicodedata
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import aclosing, asynccontextmanager
from pathlib import Path

from channels.base import Button, ChatId, Incoming, MessageId, Outgoing, Receive, Tap
from channels.terminal import keyboard
from channels.terminal.screen import bold, printable, styled

NAME = "terminal"
SENDER = "terminal"
_CLEAR_LINE = "\r\x1b[K"


class Terminal:
    def __init__(self, chat: ChatId, clock: Callable[[], float], history: Path) -> None:
        self.chat = chat
        self._clock = clock
        self._history = history
        self.buttons: tuple[Button, ...] = ()
        self.until_answered: Callable[[], Awaitable[None]] = lambda: asyncio.sleep(0)
        self._is_screen = sys.stdout.isatty()
        self._has_prompt = False
        self._coming: Callable[[], str] = str
        self._last_card = ""

    def serves(self, chat: str) -> bool:
        return chat == self.chat

    def interpret(self, line: str) -> Incoming | Tap:
        """Buttons last for one line, so that a later "approve" cannot press a forgotten one."""
        key = f"{self.chat}:{secrets.token_hex(8)}"
        button = _typed_button(self.buttons, line)
        self.buttons = ()
        if button:
            return Tap(key, self.chat, SENDER, button.data)
        return Incoming(key, self.chat, SENDER, self._clock(), line)

    async def listen(self, receive: Receive) -> None:
        is_typed = sys.stdin is not None and sys.stdin.isatty()
        self._has_prompt = is_typed and self._is_screen
        source = (
            keyboard.typed(self._history, self._above) if self._has_prompt else keyboard.piped()
        )
        async with aclosing(source) as lines:
            async for line in lines:
                # A person may type /stop during an answer. A script's next line waits for it.
                if not is_typed:
                    await self.until_answered()
                if line.strip() in ("/quit", "/exit"):
                    break
                if line.strip():
                    await receive(self.interpret(line.strip()))
        self._has_prompt = False
        await self.until_answered()

    async def send(
        self, chat: ChatId, message: Outgoing, skip: int = 0
    ) -> AsyncIterator[MessageId]:
        if skip:
            return
        name = bold(message.speaker) if self._is_screen else f"{printable(message.speaker)}:"
        copy = f"\n[A copy: {printable(message.file)}]" if message.file else ""
        self._show(f"{name}\n{self._shown(message.text)}{copy}", message.buttons)
        yield MessageId(secrets.token_hex(8))

    async def edit(self, chat: ChatId, last_part: MessageId, message: Outgoing) -> None:
        # A card that was shown twice is edited twice.
        card = message.text + message.outcome
        if card != self._last_card:
            self._last_card = card
            self._show(self._shown(message.outcome), message.buttons)

    @asynccontextmanager
    async def progress(
        self, chat: ChatId, speaker: str, text: Callable[[], str]
    ) -> AsyncIterator[None]:
        started = time.monotonic()
        self._coming = lambda: f"**{speaker}**\n{text() or f'… {time.monotonic() - started:.0f} s'}"
        ticking = asyncio.create_task(self._tick())
        try:
            yield
        finally:
            ticking.cancel()
            self._coming = str
            self._show_coming()

    def _above(self) -> str:
        """Gives as much of the coming answer's end as fits the screen."""
        columns, rows = shutil.get_terminal_size()
        lines = styled(self._coming()[-columns * rows // 2 :]).split("\n")[-(rows // 2) :]
        return "\n".join(lines) + "\n\n" if any(lines) else ""

    async def _tick(self) -> None:
        while self._is_screen:
            await asyncio.sleep(0.1)
            self._show_coming()

    def _show_coming(self) -> None:
        """With no prompt to stand over, the answer's end runs through one line."""
        if self._has_prompt:
            keyboard.redraw()
        else:
            line = " ".join(printable(self._coming().partition("\n")[2]).split())
            self._write(line[-(shutil.get_terminal_size().columns * 3 // 4) :])

    def _shown(self, markdown: str) -> str:
        return styled(markdown) if self._is_screen else printable(markdown)

    def _show(self, text: str, buttons: tuple[Button, ...]) -> None:
        self.buttons = buttons + self.buttons
        labels = "  ".join(f"[{printable(button.label)}]" for button in buttons)
        self._write(text + (f"\n{labels}  (type one)" if buttons else "") + "\n\n")

    def _write(self, text: str) -> None:
        sys.stdout.write((_CLEAR_LINE if self._is_screen and not self._has_prompt else "") + text)
        sys.stdout.flush()


def _typed_button(buttons: tuple[Button, ...], line: str) -> Button | None:
    """Finds a button by its label, or else its first word, without emoji and accents."""

    def words(text: str) -> list[str]:
        letters = unicodedata.normalize("NFKD", text.casefold().replace("ł", "l"))
        return re.findall(r"\w+", "".join(c for c in letters if not unicodedata.combining(c)))

    typed = words(line)
    if line.startswith("/") or "?" in line or not typed:
        return None
    matching = (b for end in (None, 1) for b in buttons if words(b.label)[:end] == typed)
    return next(matching, None)
