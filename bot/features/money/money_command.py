"""`rada money` prints the books as hledger's journal."""

from argparse import ArgumentParser, Namespace

from bot.api.shell import Shell
from bot.features.money import journal
from bot.features.money.books import Books


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "For example: rada money > all.journal && hledger -f all.journal balance"


def run(shell: Shell, arguments: Namespace) -> int:
    shell.home.require_personas()
    print(journal.write(Books.of(shell.open(shell.home)).scope()), end="")
    return 0
