"""`rada sync` makes this machine's home and the remote's one."""

import asyncio
import os
import re
import secrets
from argparse import ArgumentParser, Namespace
from contextlib import aclosing
from getpass import getpass
from pathlib import Path

from bot.api.shell import OpenHome, Shell
from bot.api.terminal import UsageError, can_ask, lock_terminal_chat, show
from bot.features.check.lint import check_files
from bot.features.sync.background import ERASURE_WAITS, OFFER, ROUNDS
from bot.features.sync.encrypted import EncryptedRemote
from bot.features.sync.exchange import convert, exchange
from bot.features.sync.file_merge import Merger
from bot.features.sync.key import KEY, NoKey, new_passphrase
from bot.features.sync.remote import PlainRemote, connect, is_offer_due, remote_of, url_of
from bot.home.edit import set_machine, set_server
from bot.home.home import Home
from channels.base import Address
from state import files, git

_NEW_KEY = """The remote gets only ciphertext. This is its passphrase, which is shown once:

    RADA_KEY={key}

It is saved in {file}. Your other machines need that line in their .env.
Keep a copy somewhere safe: without it, nobody can read the remote.
"""
_CONVERTED = """The remote now holds only ciphertext. Put RADA_KEY into each machine's .env.
Its host may keep the old, readable commits for a while. To be sure that they are gone, delete
the repository, make a new one, and run `rada sync` with its URL on each machine."""


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("remote", nargs="?", help="a git URL; needed the first time")
    parser.add_argument("--machine", metavar="NAME", help="name this machine")
    parser.add_argument("--serve-here", action="store_true", help="make it the one that serves")
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--plain", action="store_true", help="leave a new remote readable")
    form.add_argument("--encrypt", action="store_true", help="convert a readable remote")


def run(shell: Shell, arguments: Namespace) -> int:
    """Returns 1 while there is a conflict to settle."""
    home = shell.home
    if arguments.machine and not re.fullmatch(
        r"[A-Za-z]([A-Za-z0-9-]{0,38}[A-Za-z0-9])?", arguments.machine
    ):
        raise UsageError("--machine takes up to 40 letters, digits and hyphens, like laptop.")
    git.require_finished(home.root)
    _connect(home, arguments.remote, arguments.plain)
    if arguments.machine or not home.settings.machine:
        _name_machine(home, arguments.machine)
    asyncio.run(_close_terminal_conversations(shell))
    rada = shell.open(home)
    _exchange(rada)
    if arguments.encrypt and isinstance(remote_of(home), PlainRemote):
        _require_key(home, is_new=True)
        convert(home, rada.store, Merger.of(rada.registry))
        print(_CONVERTED)
    elif is_offer_due(home.root):
        print(OFFER())
    if arguments.serve_here:
        set_server(home.settings_file, home.machine)
        _exchange(rada)
    server = home.settings.serve_on or "the first machine that runs `rada serve`"
    print(f"Synced. This is {home.machine}. Telegram and the schedules are served by {server}.")
    conflicts = [finding for finding in check_files(home.root) if finding.rule == "conflict"]
    for finding in conflicts:
        show(f"Conflict: {finding}")
    return int(bool(conflicts))


def _exchange(rada: OpenHome) -> None:
    for _ in range(ROUNDS):
        if rada.eraser.is_at_work():
            print("Carrying out an erasure.")
            for report in asyncio.run(rada.eraser.finish()):
                show(report.text)
        if exchange(rada.home, rada.store, Merger.of(rada.registry)):
            return
    raise UsageError(ERASURE_WAITS())


def _connect(home: Home, url: str | None, is_plain: bool) -> None:
    """Where there is no home yet, the remote's becomes this machine's."""
    root = home.root
    if url:
        url = str(Path(url).resolve()) if Path(url).exists() else url
        home.close_to_others()
        git.run(root, "init", "--quiet", "--initial-branch=main")
    if not (url or url_of(root)):
        raise UsageError(
            "The home has no remote. Make a private git repository, then: rada sync URL"
        )
    with files.locked(home.run / "sync.lock"):
        if url or is_plain:
            connect(home, url or url_of(root), is_plain)
        remote = remote_of(home)
        if isinstance(remote, EncryptedRemote) and not home.secret(KEY):
            remote.look()
            if remote.has_key or home.settings_file.exists():
                _require_key(home, is_new=not remote.has_key)
        if not home.settings_file.exists() and (theirs := remote.fetch()):
            git.run(root, "merge", "--quiet", "--ff-only", theirs)
            print(f"The home is now in {root}. Keys are not synced: put them in {home.env_file}.")


def _require_key(home: Home, is_new: bool) -> None:
    """Makes the passphrase for a new remote, and asks for that of an existing one."""
    if home.secret(KEY):
        return
    if is_new:
        home.save_secret(KEY, new_passphrase())
        print(_NEW_KEY.format(key=home.secret(KEY), file=home.env_file))
        return
    typed = getpass("The remote's passphrase, RADA_KEY (hidden): ").strip() if can_ask() else ""
    if not typed:
        raise NoKey(home)
    home.unsaved_secrets[KEY] = typed
    remote_of(home).fetch()  # A mistyped one is not saved.
    home.save_secret(KEY, home.unsaved_secrets.pop(KEY))


def _name_machine(home: Home, given: str | None) -> None:
    """Host names repeat, so one that is not chosen gets an ending of its own."""
    host = re.sub(r"[^a-z0-9]+", "-", os.uname().nodename.lower().partition(".")[0]).strip("-")
    was_server = home.settings.serve_on == home.machine
    set_machine(home.local_file, (given or f"{host or 'machine'}-{secrets.token_hex(2)}").lower())
    if was_server:
        set_server(home.settings_file, home.machine)


async def _close_terminal_conversations(shell: Shell) -> None:
    """Their stream entries are what the other machine's advisors will read."""
    async with aclosing(shell.open(shell.home)) as rada:
        conversations = rada.store.conversations
        for conversation in conversations.without_entry():
            chat = conversation.chat
            if Address.parse(chat).channel != "terminal":
                continue
            if lock := lock_terminal_chat(rada.home, chat):
                with lock:
                    conversations.end(conversation)
        await rada.closer.close_all()
