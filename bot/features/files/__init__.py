"""A persona's files, and the person's folders that its boundaries open."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from bot.core.feature import Feature
from bot.core.messenger import Messenger
from bot.core.tools import Action, tool
from bot.features.files.changing import delete_files, edit_file, move_files, write_file
from bot.features.files.reading import list_files, read_file, search_files, send_file
from bot.home.home import Home


def feature(home: Home, messenger: Messenger) -> Feature:
    trash = home.run / "trash"
    reading = (read_file, list_files, search_files, partial(send_file, messenger), move_files)
    replacing = (
        partial(write_file, trash),
        partial(edit_file, trash),
        partial(delete_files, trash),
    )
    plans: list[Callable[..., Action]] = [*reading, *replacing]
    return Feature(tools=[replace(tool(plan), plans_in_thread=True) for plan in plans])
