"""Where lines come from: a person at a keyboard, or a pipe."""

import asyncio
import os
import signal
import threading
from collections.abc import AsyncGenerator, Callable
from contextlib import suppress
from pathlib import Path


async def typed(history: Path, above: Callable[[], str]) -> AsyncGenerator[str]:
    """Yields messages until Ctrl-D. `above()` stands over the prompt."""
    from prompt_toolkit import ANSI, PromptSession
    from prompt_toolkit.history import FileHistory
    from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
    from prompt_toolkit.patch_stdout import patch_stdout

    keys = KeyBindings()

    @keys.add("enter")
    def send(event: KeyPressEvent) -> None:
        buffer = event.current_buffer
        if buffer.document.text_before_cursor.endswith("\\"):
            buffer.delete_before_cursor()
            buffer.insert_text("\n")
        else:
            buffer.validate_and_handle()

    @keys.add("escape", "enter")
    def new_line(event: KeyPressEvent) -> None:
        event.current_buffer.insert_text("\n")

    @keys.add("c-c")
    def interrupt(event: KeyPressEvent) -> None:
        if not event.current_buffer.text:
            signal.raise_signal(signal.SIGINT)
        event.current_buffer.reset()

    # Where a terminal does not report its cursor, asking would hold up every answer.
    os.environ.setdefault("PROMPT_TOOLKIT_NO_CPR", "1")
    session: PromptSession[str] = PromptSession(
        lambda: ANSI("> " if session.app.is_done else f"{above()}> "),
        history=FileHistory(history),
        key_bindings=keys,
        multiline=True,
        prompt_continuation="  ",
    )
    with patch_stdout(raw=True), suppress(EOFError):
        while True:
            yield await session.prompt_async(handle_sigint=False)


def redraw() -> None:
    """Makes the prompt show `above()` anew."""
    from prompt_toolkit.application import get_app_or_none

    if prompt := get_app_or_none():
        prompt.invalidate()


async def piped() -> AsyncGenerator[str]:
    """Yields standard input by lines. It is read unbuffered, or the thread would block the exit."""
    loop = asyncio.get_running_loop()
    lines: asyncio.Queue[bytes | None] = asyncio.Queue()

    def put(line: bytes | None) -> None:
        with suppress(RuntimeError):  # The loop has closed.
            loop.call_soon_threadsafe(lines.put_nowait, line)

    def read() -> None:
        rest = b""
        with suppress(OSError):
            while data := os.read(0, 65536):
                *whole, rest = (rest + data).split(b"\n")
                for line in whole:
                    put(line)
        put(rest)
        put(None)

    threading.Thread(target=read, name="stdin", daemon=True).start()
    while (line := await lines.get()) is not None:
        yield line.decode(errors="replace")
