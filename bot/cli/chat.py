"""`rada chat`: the same commands and approvals, in the terminal."""

import asyncio
import secrets
import signal
from argparse import Namespace
from contextlib import AsyncExitStack, aclosing, suppress
from typing import IO

from bot.api.terminal import UsageError, can_ask, find_persona, lock_terminal_chat
from bot.app.app import App, running
from bot.app.channels import is_any_set_up
from bot.app.features import build
from bot.app.parts import Parts
from bot.app.recovery import open_database
from bot.app.web.settings import is_shown
from bot.cli import model, web
from bot.conversation.cards import buttons_of
from bot.core.inbox_items import Wake
from bot.home.home import Home
from bot.home.logs import start_logging
from channels.base import Address, Button, ChatId, Incoming, Tap
from channels.kind import Connection
from channels.terminal.channel import NAME, SENDER, Terminal
from state.notes import Note

_LEFT = Note("buttons", list[tuple[str, str]])
"""It holds the buttons that the last run in a terminal ended on."""


def run(home: Home, arguments: Namespace) -> int:
    return converse(home, arguments.persona, arguments.message)


def converse(
    home: Home,
    persona: str | None = None,
    message: str | None = None,
    greets: bool = False,
    with_page: bool = False,
) -> int:
    """Returns 1 if a single message, or a piped one, went unanswered."""
    parts = build(home)
    name = find_persona(home, persona or home.default_persona())
    if message is not None and not message.strip():
        raise UsageError('The message is empty. Write it after -m, as in -m "Hello".')
    start_logging(home.run, home.redact)
    chat, lock = _free_chat(home)
    with lock, suppress(asyncio.CancelledError):
        return asyncio.run(
            _converse(parts, chat, name if persona else None, message, greets, with_page)
        )
    return 130


def _free_chat(home: Home) -> tuple[ChatId, IO[str]]:
    """Each open terminal has a chat of its own."""
    number = 1
    while True:
        chat = Address(NAME, str(number)).id
        if lock := lock_terminal_chat(home, chat):
            return chat, lock
        number += 1


async def _converse(
    parts: Parts,
    chat: ChatId,
    persona: str | None,
    message: str | None,
    greets: bool,
    with_page: bool,
) -> int:
    home = parts.home
    notes = parts.store.notes

    def own_chat(owner: str) -> ChatId | None:
        # With another channel, or on another machine, the heartbeat belongs to `rada serve`.
        return chat if home.is_server and not is_any_set_up(home) else None

    async with aclosing(parts), AsyncExitStack() as stack:
        open_database(parts)
        parts.personas.end_run(chat)
        if persona:
            parts.personas.pin(chat, persona, is_for_one_run=True)
            parts.personas.choose(chat, persona)
        # No task runs yet, so the download may block, and Ctrl-C must be able to end it.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        model.prepare(home, home.model_for(home.persona(parts.personas.chosen(chat))))
        terminal = Terminal(chat, parts.clock.time, home.run / "typed.txt")
        connection = Connection(NAME, terminal, lambda: [SENDER], own_chat, is_unattended=True)
        is_script = message is not None or not can_ask()
        pages = []
        if with_page and not (is_script or is_shown(home)):
            pages = await web.show_page(parts, stack)
        async with running(parts, [connection, *pages], waits_for_model=not is_script) as app:
            for page in pages:
                app.spawn(page.channel.listen(app.receive))
            terminal.until_answered = app.until_answered
            _stop_on_interrupt(app, terminal)
            if message is None:
                await _talk(parts, app, terminal, greets)
            else:
                await app.until_answered()
                terminal.buttons += tuple(Button(*pair) for pair in notes.get(_LEFT, chat) or ())
                for newest in parts.store.approvals.pending(chat)[-1:]:
                    terminal.buttons += buttons_of(newest)
                await app.receive(terminal.interpret(message))
            await app.until_answered()
            app.stop_chores()
            await app.upkeep.tidy()
            await app.until_answered()
            notes.set(_LEFT, [(button.label, button.data) for button in terminal.buttons], chat)
            return int(is_script and app.workers.failures > 0)


async def _talk(parts: Parts, app: App, terminal: Terminal, greets: bool) -> None:
    chat = terminal.chat
    name = parts.personas.chosen(chat)
    print(f"Talking to {name}. /help lists the commands, Ctrl-C stops an answer, Ctrl-D leaves.")
    print("Alt-Enter, or \\ and Enter, starts a new line.\n")
    app.start_chores()
    has_spoken = False

    def greet() -> None:
        nonlocal has_spoken
        has_spoken = True
        parts.messenger.enqueue(secrets.token_hex(8), Wake(chat, name, "greeting"))

    async def receive(event: Incoming | Tap) -> None:
        nonlocal has_spoken
        has_spoken = True
        await app.receive(event)

    if greets and can_ask():
        greet()
    await terminal.listen(receive)
    if not has_spoken and not can_ask():
        greet()
        await app.until_answered()
        print('There is no input to read. Run this in a terminal, or: rada chat -m "Hello"')


def _stop_on_interrupt(app: App, terminal: Terminal) -> None:
    main = asyncio.current_task()

    def interrupt() -> None:
        if app.is_answering:
            app.spawn(app.receive(terminal.interpret("/stop")))
        elif main:
            print()
            main.cancel()

    asyncio.get_running_loop().add_signal_handler(signal.SIGINT, interrupt)
