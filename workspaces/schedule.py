"""HEARTBEAT.md as a checklist and the times when it is due."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from workspaces.fields import Hours
from workspaces.frontmatter import read_page

_KEYS = ("every", "hours", "watch", "jobs")
_NOT_AN_ITEM = re.compile(r"\s*(#.*|```\w*|([-*+•]|\d+[.)])?\s*(\[ ?\]|\[[xX]\].*)?|[-*_= ]+)\s*")


@dataclass(frozen=True)
class Heartbeat:
    every: timedelta | None
    hours: Hours | None
    checklist: str
    """Empty when the file has only headings, comments, and blank or ticked boxes."""
    watch: tuple[Path, ...] = ()
    unused_keys: tuple[str, ...] = ()

    def is_due(self, now: datetime, last: datetime | None) -> bool:
        if not self.checklist or self.every is None:
            return False
        if self.hours is not None and now not in self.hours:
            return False
        # abs: after the clock is set back, the last beat lies in the future.
        return last is None or abs(now.timestamp() - last.timestamp()) >= self.every.total_seconds()


def load_heartbeat(path: Path) -> Heartbeat:
    fields, body = read_page(path, _KEYS)
    fields.allow_only(_KEYS)
    has_items = any(not _NOT_AN_ITEM.fullmatch(" ".join(line.split())) for line in body.split("\n"))
    return Heartbeat(
        every=fields.duration("every"),
        hours=fields.hours("hours"),
        checklist=body if has_items else "",
        watch=fields.paths("watch", path.parent),
        unused_keys=("jobs",) * ("jobs" in fields),
    )
