"""A conversation's log as the person reads it."""

from bot.core.events import EntryShown
from bot.core.registry import Registry
from state import logs
from state.logs import Entry


def readable(registry: Registry, log: str) -> list[Entry]:
    def shown(entry: Entry) -> Entry:
        texts = registry.emit(EntryShown(entry.speaker, entry.body))
        return entry._replace(body=min([entry.body, *texts], key=len))

    return [one for one in map(shown, logs.numbered_entries(log)) if one.body]
