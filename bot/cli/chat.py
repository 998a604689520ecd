"""`rada chat`: the same commands and approvals, in the terminal."""

import asyncio
import itertools
import json
import secrets
import signal
import sys
from argparse import Namespace
from contextlib import aclosing, suppress
from typing import IO

from bot.actions import cards
from bot.app import App, running
from bot.cli import model
from bot.cli.main import UsageError, find_persona
from bot.events import Wake
from bot.home import TOKEN, Home
from bot.logs import start_logging
from bot.services import Services
from bot.turns import opening
from channels.base import Button, ChatId, Incoming, Tap
from channels.terminal.channel import Terminal
from state import files


def run(home: Home, arguments: Namespace) -> int:
    return converse(home, arguments.persona, arguments.message)


def converse(
    home: Home, persona: str | None = None, message: str | None = None, greets: bool = False
) -> int:
    """Returns 1 if a single message, or a piped one, went unanswered."""
    name = find_persona(home, persona or home.default_persona())
    if message is not None and not message.strip():
        raise UsageError('The message is empty. Write it after -m, as in -m "Hello".')
    start_logging(home)
    chat, lock = _free_chat(home)
    with lock, suppress(asyncio.CancelledError):
        return asyncio.run(_converse(home, chat, name if persona else None, message, greets))
    return 130


def _free_chat(home: Home) -> tuple[ChatId, IO[str]]:
    """Each open terminal has a chat of its own."""
    for number in itertools.count(1):
        if lock := files.try_lock(home.run / f"terminal-{number}.lock"):
            break
    assert lock
    return ChatId(f"terminal:{number}"), lock


async def _converse(
    home: Home, chat: ChatId, persona: str | None, message: str | None, greets: bool
) -> int:
    async with aclosing(Services(home)) as services:
        if persona:
            opening.choose_persona(services, chat, persona)
        # No task runs yet, so the download may block, and Ctrl-C must be able to end it.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        model.prepare(home, home.model_for(home.persona(opening.chosen_persona(services, chat))))
        terminal = Terminal(chat, services.clock.time, home.run / "typed.txt")
        is_script = message is not None or not sys.stdin.isatty()
        async with running(services, terminal, waits_for_model=not is_script) as app:
            terminal.until_answered = app.until_answered
            _stop_on_interrupt(app, terminal)
            if message is None:
                await _talk(services, app, terminal, greets)
            else:
                await app.until_answered()
                terminal.buttons += _last_buttons(services, chat)
                await app.receive(terminal.interpret(message))
            await app.until_answered()
            app.stop_chores()
            await app.tidy()
            await app.until_answered()
            offered = json.dumps([[button.label, button.data] for button in terminal.buttons])
            services.store.db.set_note(f"buttons:{chat}", offered)
            return int(is_script and app.workers.failures > 0)


def _last_buttons(services: Services, chat: ChatId) -> tuple[Button, ...]:
    """Those that the last run ended on, and the newest waiting card's."""
    offered = json.loads(services.store.db.note(f"buttons:{chat}") or "[]")
    waiting = services.store.approvals.pending(chat)
    return (*(Button(*pair) for pair in offered), *(cards.buttons(waiting[-1]) if waiting else ()))


async def _talk(services: Services, app: App, terminal: Terminal, greets: bool) -> None:
    home, chat = services.home, terminal.chat
    name = opening.chosen_persona(services, chat)
    print(f"Talking to {name}. /help lists the commands, Ctrl-C stops an answer, Ctrl-D leaves.")
    print("Alt-Enter, or \\ and Enter, starts a new line.\n")
    # With a token, or on another machine, the heartbeat belongs to `rada serve`.
    app.keep_house(lambda: chat if home.is_server and not home.secret(TOKEN) else None)
    has_spoken = False

    def greet() -> None:
        nonlocal has_spoken
        has_spoken = True
        services.enqueue(secrets.token_hex(8), Wake(chat, name, "greeting"))

    async def receive(event: Incoming | Tap) -> None:
        nonlocal has_spoken
        has_spoken = True
        await app.receive(event)

    if greets and sys.stdin.isatty():
        greet()
    await terminal.listen(receive)
    if not has_spoken and not sys.stdin.isatty():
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
