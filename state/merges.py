"""Merges two versions of a page or of a month of the stream, and loses nothing of either."""

from collections.abc import Callable
from typing import TypeVar

from state import stream
from state.logs import id_order
from state.pages import IN_CONFLICT, UNDONE_FILE, Page, Row

T = TypeVar("T")


def merger_for(path: str) -> Callable[[str, str, str], str] | None:
    """A merger takes the common version, ours and theirs. Only a file made of rows has one."""
    if path.startswith("state/stream/"):
        return merge_month
    is_page = path.lower() in ("state/profile.md", UNDONE_FILE) or path.startswith("state/pages/")
    return merge_page if is_page else None


def merge_month(base: str, ours: str, theirs: str) -> str:
    """Keeps every entry, newest first. One that both have rewritten stands twice."""
    entries = union(stream.parse, base, ours, theirs)
    # One with no ID was added by hand, and stays on top.
    entries.sort(
        key=lambda e: id_order(e.conversation or ("9998" if e.heading else "9999")), reverse=True
    )
    title = next((t.partition("\n")[0] for t in (theirs, ours) if t.startswith("# ")), "")
    return "".join(f"{part}\n\n" for part in (title, *entries) if part)


def merge_page(base: str, ours: str, theirs: str) -> str:
    """Keeps every row. A topic that both have changed keeps both values, for `rada check`."""
    page = Page(theirs)
    wanted = union(lambda text: Page(text).blocks, base, ours, theirs)
    for block in page.blocks:
        if block not in wanted and not block.is_heading:
            page.remove(block)
    present = set(page.blocks)
    rivals = set(page.rows()) - set(Page(ours).rows())
    for block in wanted:
        if block not in present and not block.is_heading:
            is_rival = block.section != "story" and any(r.is_about(block.topic) for r in rivals)
            page.add(Row(block.section, block.text + (f" {IN_CONFLICT}" if is_rival else "")))
    page.arrange_story()
    return str(page)


def union(parts: Callable[[str], list[T]], base: str, ours: str, theirs: str) -> list[T]:
    """Returns what either side has, but for what one of them has removed."""
    mine = parts(ours)
    other = parts(theirs)
    removed = set(parts(base)) - (set(mine) & set(other))
    return [part for part in dict.fromkeys([*other, *mine]) if part not in removed]
