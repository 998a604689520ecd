"""The `web` section of rada.yaml."""

import os
import re
from functools import partial
from typing import Annotated, Literal

from msgspec import Struct, structs

from bot.home.home import Home
from bot.home.settings import Setting
from channels.kind import read_port
from common.text import Text
from state import files
from workspaces.typed import Invalid, Url


class WebSettings(Struct, frozen=True):
    listen: Annotated[tuple[str, int], partial(read_port, least=0)] = ("127.0.0.1", 8765)
    url: Url = ""
    """This is the person's own HTTPS address, with a proxy behind it."""
    rings: Literal["both", "app", "telegram"] = "both"
    """It counts once a device has turned notifications on."""
    show_text: bool = False
    """A notification has the message's words, and so has the lock screen."""
    push_services: tuple[str, ...] = ()
    """A device may also name an address under one of these, beside the browsers' own services."""

    def __post_init__(self) -> None:
        if self.url and not re.fullmatch(r"https://[^/?#@]+", self.url):
            raise Invalid("url", Text("is not an address. Write it like https://rada.example.org."))


def _for_guest(
    hosts: WebSettings | None, own: WebSettings | None, guest: object
) -> WebSettings | None:
    own = own or WebSettings()
    return hosts and structs.replace(hosts, rings=own.rings, show_text=own.show_text)


WEB = Setting[WebSettings | None]("web", WebSettings | None, None, _for_guest, is_guests_too=True)
"""Its value is None while the page is off."""


def settings_of(home: Home) -> WebSettings:
    return home.setting(WEB) or WebSettings()


def own_url(home: Home) -> str:
    return settings_of(home).url


def first_address() -> str:
    """Says where a page listens when it is turned on. In a container, loopback is out of reach."""
    return os.environ.get("RADA_WEB_LISTEN") or "127.0.0.1:8765"


def is_shown(home: Home) -> bool:
    """Says whether some process serves the page."""
    if lock := files.try_lock(home.run / "web.lock"):
        lock.close()
    return lock is None
