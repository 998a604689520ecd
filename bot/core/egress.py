"""Decides where a connection for a persona may go, by the address behind the name."""

from collections.abc import Awaitable, Callable

import httpx
from msgspec import Struct

from bot.core.tools import Refused, ToolContext, ToolError
from bot.support.net import host_of, is_nearby
from bot.support.proxies import BadProxy, proxy_for
from common.text import Text, text_of
from workspaces.network import Address, is_public

Resolve = Callable[[str], Awaitable[list[Address]]]


class Route(Struct, frozen=True):
    hosts: list[str]
    """These are addresses, since a second look-up could give another answer.

    A proxy gets the name.
    """
    proxy: httpx.URL | None = None


async def checked_route(resolve: Resolve, context: ToolContext, url: httpx.URL) -> Route:
    """The local network is reached directly, and the rest through the machine's proxy, if any."""
    host = host_of(url)
    try:
        proxy = proxy_for(url)
        addresses = [host.address] if host.address else await resolve(host.name)
    except BadProxy as error:
        raise ToolError(text_of(error)) from None
    except (OSError, UnicodeError):
        # Behind a proxy, the machine often cannot look up outside names itself.
        if proxy is None or host.has_local_name:
            raise ToolError(f"The name {host.name} was not found.") from None
        addresses = []
    network = context.persona.boundaries.network
    # A proxy may know names that this machine does not, and a machine may have a public address.
    public = filter(is_public, addresses)
    if network.is_public_only and (not addresses or any(map(is_nearby, public))):
        raise Refused(Text("{host} is not on the public internet", host=host))
    for address in addresses:
        if reason := network.refusal(host, address):
            problem = Text(
                "{reason} in `network` in {file}.", reason=reason, file=context.paths.rules_file
            )
            raise Refused(problem)
    if proxy and all(map(is_public, addresses)):
        return Route([host.name], proxy)
    return Route(list(map(str, addresses)))
