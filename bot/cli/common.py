"""Names that the commands `chat`, `init`, `pair` and `web` take from `bot.api.terminal`."""

from bot.api.terminal import UsageError, can_ask, confirms, find_persona, show

__all__ = ["UsageError", "can_ask", "confirms", "find_persona", "show"]
