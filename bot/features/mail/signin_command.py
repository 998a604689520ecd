"""`rada signin` signs a mail account in, with a code that the person enters on any device."""

import sys
import time
from argparse import ArgumentParser, Namespace

from bot.api.shell import Shell
from bot.api.terminal import UsageError, show
from bot.core.tools import ToolError
from bot.features.mail import sign_ins
from bot.features.mail.oauth import SignIn


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("account", nargs="?", default="", help="its name under `mail` in rada.yaml")
    parser.add_argument("--out", action="store_true", help="delete its tokens from this machine")


def run(shell: Shell, arguments: Namespace) -> int:
    home = shell.open(shell.home).home
    try:
        account, sign_in = sign_ins.chosen(home, arguments.account)
    except ToolError as error:
        raise UsageError(str(error)) from None
    if arguments.out:
        sign_in.forget()
        print(f"The mail account {account.name} is signed out on this machine.")
        return 0
    try:
        _wait_for_the_person(sign_in)
        refusal = sign_ins.finish(home, account)
    except ToolError as error:
        print(f"rada: The mail account {account.name} is not ready. {error}", file=sys.stderr)
        return 1
    if refusal:
        outcome = f"The mail account {account.name} is signed in for reading, but cannot send."
        print(f"rada: {outcome} {refusal}", file=sys.stderr)
        return 1
    print(f"The mail account {account.name} is signed in.")
    return 0


def _wait_for_the_person(sign_in: SignIn) -> None:
    code = sign_in.begin()
    show(
        f"Open {code.verification_uri}, enter the code {code.user_code}, "
        f"and sign in as {sign_in.keys.login}. Waiting…"
    )
    ends_at = time.monotonic() + code.expires_in
    while time.monotonic() < ends_at:
        time.sleep(code.interval)
        if sign_in.poll(code):
            return
    raise ToolError(sign_ins.EXPIRED)
