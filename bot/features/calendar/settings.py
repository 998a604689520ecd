"""The `calendars` section of rada.yaml."""

from pathlib import Path
from typing import Annotated

from msgspec import Struct

from bot.home.settings import Setting
from common.text import Text
from workspaces import typed
from workspaces.fields import Fields
from workspaces.typed import Url, Words


class Calendar(Struct, frozen=True):
    name: str
    kind: str
    """The kind is path, url or caldav."""
    where: str
    user: str = ""
    key_env: str = ""
    me: tuple[str, ...] = ()
    """These are the person's own mail addresses, by which an invitation names them."""
    is_common: bool = False
    """It is the household's."""


class _Keys(Struct):
    path: tuple[Path, ...] = ()
    url: Url = ""
    caldav: Url = ""
    user: str = ""
    key_env: str = ""
    me: Words = ()


def _calendar(section: Fields, name: str) -> Calendar:
    fields = section.section(name)
    if fields.text("url").startswith("webcal:"):
        raise fields.error("url", Text("begins with webcal. Write https in its place."))
    keys = typed.read(fields, _Keys)
    kinds = [kind for kind in ("path", "url", "caldav") if getattr(keys, kind)]
    if len(kinds) != 1:
        raise section.error(name, Text("needs one of `path`, `url` and `caldav`."))
    if bool(keys.user) != bool(keys.key_env):
        raise section.error(name, Text("needs both `user` and `key_env`, or neither."))
    where = keys.url or keys.caldav or str(keys.path[0])
    return Calendar(name, kinds[0], where, keys.user, keys.key_env, keys.me)


CALENDARS = Setting[dict[str, Calendar]]("calendars", dict[str, Annotated[Calendar, _calendar]], {})
