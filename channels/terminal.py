"""The Channel for a terminal. A button is pressed by typing its word."""

import asyncio
import os
import re
import secrets
import sys
import threading
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress

from channels.base import Button, ChatId, Incoming, MessageId, Outgoing, Receive, Tap

SENDER = "terminal"

_CLEAR_LINE = "\r\x1b[K"


class Terminal:
    def __init__(self, chat: ChatId, clock: Callable[[], float]) -> None:
        self.chat, self._clock = chat, clock
        self.buttons: tuple[Button, ...] = ()
        self.until_answered: Callable[[], Awaitable[None]] = lambda: asyncio.sleep(0)
        self._is_screen = sys.stdout.isatty()
        self._streamed = ""
        self._last_card = ""

    def serves(self, chat: str) -> bool:
        return chat == self.chat

    def interpret(self, line: str) -> Incoming | Tap:
        """Buttons last for one line, so that a later "approve" cannot press a forgotten one."""
        key = f"{self.chat}:{secrets.token_hex(8)}"
        buttons, self.buttons = self.buttons, ()
        for button in buttons:
            if _is_typed_for(button, line):
                return Tap(key, self.chat, SENDER, button.data)
        return Incoming(key, self.chat, SENDER, self._clock(), line)

    async def listen(self, receive: Receive) -> None:
        lines = _input_lines()
        is_typed = sys.stdin is not None and sys.stdin.isatty()
        while True:
            ready = asyncio.create_task(self._prompt(is_typed))
            try:
                # A person may type /stop during an answer. A script's next line waits for it.
                if not is_typed:
                    await ready
                line = await lines.get()
            finally:
                ready.cancel()
            if line is None or line.strip() in ("/quit", "/exit"):
                await self.until_answered()
                return
            if line.strip():
                await receive(self.interpret(line.strip()))

    async def send(
        self, chat: ChatId, message: Outgoing, skip: int = 0
    ) -> AsyncIterator[MessageId]:
        if skip:
            return
        whole = self._with_speaker(message.speaker, message.text)
        if not whole.startswith(self._streamed):
            self._end_stream()
        self._write(whole.removeprefix(self._streamed) + "\n")
        self._streamed = ""
        if message.file:
            self._write(f"[A copy: {_printable(message.file)}]\n")
        if message.buttons:
            self.buttons = message.buttons + self.buttons
            labels = "  ".join(f"[{_printable(button.label)}]" for button in message.buttons)
            self._write(f"{labels}  (type one)\n")
        self._write("\n")
        yield MessageId(secrets.token_hex(8))

    async def edit(self, chat: ChatId, last_part: MessageId, message: Outgoing) -> None:
        # A card that was shown twice is edited twice.
        if (card := message.text + message.outcome) != self._last_card:
            self._last_card = card
            self._end_stream()
            self.buttons = message.buttons + self.buttons
            labels = "".join(f"  [{button.label}]" for button in message.buttons)
            self._write(f"{_printable(message.outcome + labels)}\n\n")

    @asynccontextmanager
    async def progress(
        self, chat: ChatId, speaker: str, text: Callable[[], str]
    ) -> AsyncIterator[None]:
        if not self._is_screen:
            yield
            return
        showing = asyncio.create_task(self._stream(speaker, text))
        try:
            yield
        finally:
            showing.cancel()
            if not self._streamed:
                self._write(_CLEAR_LINE)

    async def set_menu(self, commands: Sequence[tuple[str, str]]) -> None:
        """/help is the terminal's menu."""

    async def _prompt(self, is_typed: bool) -> None:
        await self.until_answered()
        if is_typed:
            self._write("> ")

    async def _stream(self, speaker: str, text: Callable[[], str]) -> None:
        started = time.monotonic()
        while True:
            await asyncio.sleep(0.05)
            if so_far := text():
                whole = self._with_speaker(speaker, so_far)
                if not whole.startswith(self._streamed):
                    self._end_stream()
                self._write(whole.removeprefix(self._streamed))
                self._streamed = whole
            elif not self._streamed:
                self._write(f"{_CLEAR_LINE}Thinking… {time.monotonic() - started:.0f} s ")

    def _end_stream(self) -> None:
        if self._streamed:
            self._write(" […]\n\n")
            self._streamed = ""

    def _with_speaker(self, speaker: str, text: str) -> str:
        name = _printable(speaker)
        heading = f"{_CLEAR_LINE}\x1b[1m{name}\x1b[0m" if self._is_screen else f"{name}:"
        return f"{heading}\n{_printable(text)}"

    def _write(self, text: str) -> None:
        sys.stdout.write(text)
        sys.stdout.flush()


def _printable(text: str) -> str:
    """Without control characters, by which a model could redraw the screen."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", text)


def _is_typed_for(button: Button, line: str) -> bool:
    """The label or its first word, without its emoji."""
    label, typed = (re.findall(r"\w+", text.casefold()) for text in (button.label, line))
    return (
        bool(typed) and typed in (label, label[:1]) and not line.startswith("/") and "?" not in line
    )


def _input_lines() -> asyncio.Queue[str | None]:
    """Standard input by lines, then None. Unbuffered, or the thread would block the exit."""
    loop = asyncio.get_running_loop()
    lines: asyncio.Queue[str | None] = asyncio.Queue()

    def put(line: bytes | None) -> None:
        with suppress(RuntimeError):  # The loop has closed.
            text = None if line is None else line.decode(errors="replace")
            loop.call_soon_threadsafe(lines.put_nowait, text)

    def read() -> None:
        rest = b""
        with suppress(OSError):
            while data := os.read(0, 65536):
                *whole, rest = (rest + data).split(b"\n")
                for line in whole:
                    put(line)
        if rest:
            put(rest)
        put(None)

    threading.Thread(target=read, name="stdin", daemon=True).start()
    return lines
