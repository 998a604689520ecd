"""The Channel Protocol and the values that cross it."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import Literal, NewType, Protocol, runtime_checkable

from msgspec import Struct

ChatId = NewType("ChatId", str)
"""This is an Address as it is stored, and used as a key. Only `Address` reads or writes one."""

MessageId = NewType("MessageId", str)


class Address(Struct, frozen=True):
    channel: str
    chat: str
    """This is the channel's own ID for the chat. It holds neither `/` nor `#`."""
    topic: str = ""

    @classmethod
    def parse(cls, stored: str) -> "Address":
        place, _, topic = stored.partition("/")
        channel, _, chat = place.partition(":")
        return cls(channel, chat, topic)

    @property
    def id(self) -> ChatId:
        place = f"{self.channel}:{self.chat}" if self.chat else self.channel
        return ChatId(f"{place}/{self.topic}" if self.topic else place)

    @property
    def place(self) -> "Address":
        """This is the chat that holds the topic, or else the chat itself."""
        return Address(self.channel, self.chat)


@dataclass(frozen=True)
class Attachment:
    kind: Literal["voice", "audio", "photo", "document"]
    """`voice` is the sender's own speech, and `audio` anybody's."""
    source: str
    """`download` takes this."""
    name: str = ""
    """The sender wrote it, so it must not be used as a path."""
    size: int = 0


@dataclass(frozen=True)
class Incoming:
    key: str
    """It is the same whenever this message is delivered again."""
    chat: ChatId
    sender: str
    sent_at: float
    text: str
    reply_to: MessageId | None = None
    quoted: str = ""
    forwarded: bool = False
    edited: bool = False
    first_key: str = ""
    """The key of the version that it replaces, if it is an edit."""
    files: tuple[Attachment, ...] = ()
    described: str = ""
    """It puts into words what is neither text nor a file, such as a location."""
    is_unreadable: bool = False
    """Something came that can be neither opened nor described, such as a video."""
    album: str = ""
    """It is the same for messages that were sent as one."""
    is_cut: bool = False
    """It is so long that the rest may follow in the next message."""
    in_group: bool = False
    follows_on: bool = False
    """It waited among others, or while the chat was being answered, and may share their answer."""
    thread: str = ""
    """The answer is shown in this thread, which is no chat of its own."""
    author: str = ""
    written_at: float = 0
    """This and `author` say when a forward was first written, and by whom."""
    details: tuple[str, ...] = ()
    """These sentences tell all else that it carries, such as the addresses behind its words."""
    quotes_another: bool = False
    """It replies to what somebody other than the owner or the bot wrote."""
    language: str = ""
    """This is the language of the sender's device, such as cs or pt-br."""
    location: tuple[float, float] | None = None
    """It holds latitude and longitude, if the sender has shared where they are."""
    to: str = ""
    """Where the channel has a picker, this is the command of the persona that it showed."""
    id: MessageId | None = None
    """A channel that `Deletes` gives it."""
    sender_name: str = ""
    """The sender goes by this name on the channel."""


@dataclass(frozen=True)
class Tap:
    key: str
    chat: ChatId
    sender: str
    data: str
    thread: str = ""


class Button(Struct, frozen=True):
    label: str
    data: str
    """It has at most 64 bytes, and comes back from the person's device, so it proves nothing."""
    opens: str = ""
    """It opens this HTTPS address as an app instead, where the channel can."""


class Plot(Struct, frozen=True):
    """These are a chart's figures, for a channel that draws it for its own screen."""

    labels: tuple[str, ...]
    series: tuple[tuple[str, tuple[float | None, ...]], ...]
    """Each has a name, and a value for each label."""
    unit: str = ""
    has_bars: bool = False
    goal: tuple[tuple[str, float], ...] = ()
    """These are the ends of a goal's line, each with an ISO date."""
    conversation: str = ""
    """Its log has the call that drew it."""


@dataclass(frozen=True)
class Outgoing:
    speaker: str
    text: str
    """It is Markdown, of any length."""
    buttons: tuple[Button, ...] = ()
    outcome: str = ""
    """An edit adds this last line in place of the buttons."""
    quiet: bool = False
    """It arrives without a sound."""
    file: str = ""
    """The file at this path is sent, with the text as its caption."""
    as_file: str = ""
    """The text goes as an attachment of this name, where the channel has those."""
    is_voice: bool = False
    """The file is speech, as Ogg Opus."""
    plot: Plot | None = None
    """The file is a picture of this."""
    has_footer: bool = False
    """Its last paragraph is long and seldom needed, so a channel may show it folded."""
    notice: Literal["", "first", "copy"] = ""
    """It is set where the message answers none. A copy has gone to another chat too."""


Receive = Callable[[Incoming | Tap], Awaitable[None]]


class ChannelError(Exception):
    """The channel cannot run until the person changes something. The message says what."""


class SendError(Exception):
    """It is worth another try. The message may have arrived all the same."""

    def __init__(self, reason: str, retry_after: float | None = None) -> None:
        super().__init__(reason)
        self.retry_after = retry_after


class Unreachable(SendError):
    """The person has blocked the bot, or has never written to it."""


class Rejected(Exception):
    """This message will never be accepted."""


class Misplaced(Rejected):
    """It cannot go to this chat, but it can go to `instead`."""

    def __init__(self, reason: str, instead: ChatId) -> None:
        super().__init__(reason)
        self.instead = instead


class Exposed(Misplaced):
    """Somebody other than the owners can read the chat."""


class TooLarge(Rejected):
    def __init__(self, megabytes: int) -> None:
        super().__init__(f"it is over {megabytes} MB")
        self.megabytes = megabytes


class NotShared(Rejected):
    """The file is in a folder of the channel's server, which this process cannot read."""

    def __init__(self, folder: str) -> None:
        super().__init__(f"{folder} cannot be read")
        self.folder = folder


class Channel(Protocol):
    """This is all that a channel must do. The Protocols below it are optional."""

    def serves(self, chat: str) -> bool: ...

    async def listen(self, receive: Receive) -> None:
        """Runs until cancelled or out of input. Acknowledges only after `receive` returns."""

    def send(self, chat: ChatId, message: Outgoing, skip: int = 0) -> AsyncIterator[MessageId]:
        """Tries once, and yields each part as it arrives. The first `skip` parts are left out."""


@runtime_checkable
class Edits(Protocol):
    async def edit(self, chat: ChatId, last_part: MessageId, message: Outgoing) -> None:
        """It is safe to repeat. Without it, a card's outcome comes as a new message."""


@runtime_checkable
class Deletes(Protocol):
    async def delete(self, chat: ChatId, message: MessageId) -> None:
        """Deletes a message of either side. Raises Rejected if it is too old, or gone already."""


@runtime_checkable
class ShowsProgress(Protocol):
    def progress(
        self, chat: ChatId, speaker: str, text: Callable[[], str]
    ) -> AbstractAsyncContextManager[None]:
        """Shows that an answer is coming, and `text()` so far. Nothing of it lasts.

        If `text()` is not empty when the block ends, a message follows that may take its place.
        """


@runtime_checkable
class HasGroups(Protocol):
    async def require_privacy(self, chat: ChatId) -> None:
        """Raises Exposed or SendError. `send`, `edit` and `progress` check this themselves."""


@runtime_checkable
class Downloads(Protocol):
    async def download(self, attachment: Attachment) -> bytes:
        """Tries once. Raises SendError or Rejected."""


@runtime_checkable
class HasTopics(Protocol):
    async def open_topic(self, chat: ChatId, title: str) -> ChatId:
        """Opens a new thread beside the chat. Raises Rejected where there are none."""


@runtime_checkable
class HasMenu(Protocol):
    async def set_menu(self, commands: Sequence[tuple[str, str]]) -> None:
        """Offers the commands, each with its description. Raises SendError."""


def place_of(chat: str) -> ChatId:
    """Gives the chat that holds a topic, or the chat itself."""
    return Address.parse(chat).place.id
