"""The `web` section of rada.yaml."""

import os
import re
from functools import partial
from typing import Annotated

from msgspec import Struct

from bot.home.home import Home
from bot.home.settings import Setting
from channels.kind import read_port
from common.text import Text
from workspaces.typed import Invalid, Url


class WebSettings(Struct, frozen=True):
    listen: Annotated[tuple[str, int], partial(read_port, least=0)] = ("127.0.0.1", 8765)
    url: Url = ""
    """This is the person's own HTTPS address, with a proxy behind it."""

    def __post_init__(self) -> None:
        if self.url and not re.fullmatch(r"https://[^/?#@]+", self.url):
            raise Invalid("url", Text("is not an address. Write it like https://rada.example.org."))


WEB = Setting[WebSettings | None]("web", WebSettings | None, None)
"""Its value is None while the page is off."""


def own_url(home: Home) -> str:
    web = home.setting(WEB)
    return web.url if web else ""


def first_address() -> str:
    """Says where a page listens when it is turned on. In a container, loopback is out of reach."""
    return os.environ.get("RADA_WEB_LISTEN") or "127.0.0.1:8765"
