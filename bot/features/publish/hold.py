"""After a restore, a post that waited may have been published or withdrawn since."""

from collections.abc import Mapping
from dataclasses import dataclass

from bot.features.publish.posts import STUCK
from bot.features.publish.sender import Sender
from bot.support.languages import tr
from bot.support.markup import code, plain


@dataclass(eq=False, repr=False)
class HeldPosts:
    sender: Sender
    kind: str = "post"

    def hold(self) -> Mapping[str, str]:
        lines = {}
        for post in self.sender.posts.all():
            unsent = [one for one in post.targets if one.state in ("waiting", "sending", *STUCK)]
            for target in unsent:
                target.state = "held"
                target.problem = tr("the home was restored from a backup")
            lines[post.id] = tr(
                "The post for {names}, {when}: {text}",
                names=", ".join(code(one.name) for one in unsent),
                when=self.sender.view.when(post),
                text=plain(post.text[:100]),
            )
            post.tap += 1  # This ends a Try again that may have been used since.
            self.sender.view.save(post)
        return lines

    def release(self, key: str, chat: str) -> None:
        if post := self.sender.posts.find(key):
            post.try_again(self.sender.messenger.clock.time())
            self.sender.view.save(post)

    def drop(self, key: str) -> None:
        if post := self.sender.posts.find(key):
            self.sender.view.withdraw(post)
