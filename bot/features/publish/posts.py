"""An approved post holds what the tap covered, and how far it has got at each destination."""

import hashlib
from typing import Literal

from msgspec import Struct

from state.notes import Note, Notes

State = Literal["waiting", "sending", "published", "failed", "uncertain", "held", "withdrawn"]
STUCK = ("failed", "uncertain", "held")
"""Only the person's tap leads out of these states."""


class Target(Struct):
    name: str
    address: str
    """The name led to this address at the tap."""
    state: State = "waiting"
    url: str = ""
    problem: str = ""
    tries: int = 0
    not_before: float = 0
    sent_at: float = 0


class Post(Struct):
    id: str
    persona: str
    chat: str
    conversation: str
    text: str
    pictures: list[str]
    """These are copies in run/, where no persona can change them."""
    at: float
    targets: list[Target]
    drafts: list[str] = []
    """These files of the persona's held the text at the tap."""
    tap: int = 0
    """It rises with each Try again, so that one button cannot post a second time."""

    @property
    def is_over(self) -> bool:
        return all(target.state in ("published", "withdrawn") for target in self.targets)

    def give_up(self) -> None:
        for target in self.targets:
            if target.state != "published":
                target.state = "withdrawn"

    def try_again(self, now: float) -> None:
        self.at = max(now, self.at)
        self.tap += 1
        for target in self.targets:
            if target.state in STUCK:
                target.state = "waiting"
                target.sent_at = target.not_before = target.tries = 0

    def key(self, target: Target) -> str:
        """The key serves the ledger, and a server that drops a request that it has had."""
        return hashlib.sha256(f"{self.id} {target.address}".encode()).hexdigest()[:32]


_POSTS = Note("posts", list[Post])


class Posts:
    """The approvals are in the database, which no file edit can forge."""

    def __init__(self, notes: Notes) -> None:
        self._notes = notes

    def all(self) -> list[Post]:
        return self._notes.get(_POSTS) or []

    def find(self, name: str) -> Post | None:
        return next((post for post in self.all() if post.id == name), None)

    def save(self, post: Post) -> None:
        others = [one for one in self.all() if one.id != post.id]
        self._notes.set(_POSTS, (others if post.is_over else [*others, post]) or None)
