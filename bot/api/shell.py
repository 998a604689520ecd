"""What a feature's shell command is given.

The feature names the command in its `feature.toml`. The code is in `<command>_command.py`, with
`add_arguments(parser)` and `run(shell, arguments)`, which gives the exit code.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from bot.api.context import Context
from bot.home.home import Home
from bot.home.model_settings import ModelSettings


class OpenHome(Context, Protocol):
    async def aclose(self) -> None:
        """Closes the database, and the connections to models and servers."""


class Open(Protocol):
    def __call__(self, home: Home, *, source: Callable[[], float] = ...) -> OpenHome:
        """Builds a home's services with all features. `source` tells the time."""


@dataclass(eq=False, repr=False)
class Shell:
    home: Home
    """It may not exist yet."""
    open: Open
    prepare_model: Callable[[Home, ModelSettings], None]
    """Downloads the model if that is due, and warns of a weak one."""
