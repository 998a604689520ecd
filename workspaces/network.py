"""The `network` key of BOUNDARIES.md: which hosts, and which addresses behind them."""

import re
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Literal

from msgspec import Struct

from common.text import Text
from workspaces.fields import Fields

Address = IPv4Address | IPv6Address

_WORDS = ("none", "lan", "search", "calendars")
_HOST = re.compile(r"(\*\.)?([\w.-]+|\[[\da-f:]+\])(:\d{1,5})?")
_LOCAL_NAME = re.compile(r"[^.]+|.*\.(localhost|local|lan|internal|home\.arpa)")
_NAT64 = ip_network("64:ff9b::/96")


class Host(Struct, frozen=True):
    name: str
    """The name is in lower-case ASCII, with no final dot."""
    port: int

    def __str__(self) -> str:
        name = f"[{self.name}]" if ":" in self.name else self.name
        return name if self.port in (80, 443) else f"{name}:{self.port}"

    @property
    def address(self) -> Address | None:
        with suppress(ValueError):
            return ip_address(self.name)
        return None

    @property
    def has_local_name(self) -> bool:
        return not self.address and bool(_LOCAL_NAME.fullmatch(self.name))


class Network(Struct, frozen=True):
    listed: tuple[str, ...] = ()
    """An entry is a host, or one of the words `lan`, `search` and `calendars`."""
    asks_for_others: bool = True
    is_public_only: bool = False
    """No listing opens this machine or its network, as for a guest."""

    @property
    def hosts(self) -> list[str]:
        """Returns the entries without the services that only Rada's own tools reach."""
        return [entry for entry in self.listed if entry not in ("search", "calendars")]

    def lists(self, host: Host) -> bool:
        name = f"[{host.name}]" if ":" in host.name else host.name
        entries = (entry for entry in self.listed if entry not in _WORDS)
        patterns = (entry.removesuffix(f":{host.port}") for entry in entries)
        return any(
            name.endswith(pattern[1:]) if pattern.startswith("*.") else name == pattern
            for pattern in patterns
        )

    def for_host(self, host: Host) -> Literal["allow", "ask", "refuse"]:
        """Judges by the name alone: even looking it up would carry it out of the machine."""
        if host.address and self.refusal(host, host.address):
            return "refuse"
        is_local = not is_public(host.address) if host.address else host.has_local_name
        if is_local and self.is_public_only:
            return "refuse"
        if self.lists(host) or (is_local and "lan" in self.listed):
            return "allow"
        return "ask" if self.asks_for_others and not is_local else "refuse"

    def refusal(self, host: Host, address: Address) -> str | None:
        """Says why a connection may not go to the address behind the host, or returns None."""
        if self.is_public_only and (host.has_local_name or not is_public(address)):
            return Text("{host} is not on the public internet", host=host)
        if is_public(address):
            if host.has_local_name and not self.lists(host):
                return Text("{host} is not on the local network", host=host)
            return None
        if self.lists(Host(str(address), host.port)):
            return None
        # Cloud machines hand out their credentials on a link-local address.
        if _inner(address).is_link_local or address.is_multicast or address.is_unspecified:
            return Text(
                "{address} is a special address, which needs a listing of its own", address=address
            )
        # Whoever runs a public name can point it anywhere, so listing that name is not enough.
        if "lan" in self.listed or (self.lists(host) and _LOCAL_NAME.fullmatch(host.name)):
            return None
        return Text(
            "{host} is at the private address {address}, which needs `lan` or a listing",
            host=host,
            address=address,
        )

    def describe(self) -> str:
        names = {
            "lan": "the local network",
            "search": "the search service",
            "calendars": "the calendars",
        }
        allowed = ", ".join(names.get(entry, entry) for entry in self.listed) or "no host"
        return f"Network: {allowed}; any other {'asks' if self.asks_for_others else 'is refused'}."


def read_network(fields: Fields, key: str) -> Network:
    entries = tuple(entry.lower().rstrip(".") for entry in fields.texts(key, r"[,; ]"))
    if entries in (("none",), ("no",), ("off",), ("false",)):
        return Network((), asks_for_others=False)
    listed = []
    for entry in entries:
        host = _in_ascii(entry)
        if host is None:
            fix = Text('Write hosts like [example.org, "*.example.org"], or none, or lan.')
            raise fields.error(key, Text('"{entry}" is not a host. {fix}', entry=entry, fix=fix))
        listed.append(host)
    return Network(tuple(listed), asks_for_others=entries != ("lan",))


def _in_ascii(entry: str) -> str | None:
    found = _HOST.fullmatch(entry)
    if found is None or entry == "none":
        return None
    wildcard, name, port = found.groups("")
    try:
        return wildcard + name.encode("idna").decode() + port
    except UnicodeError:
        return None


def _inner(address: Address) -> Address:
    """Unwraps an IPv6 address that only carries an IPv4 one."""
    if isinstance(address, IPv6Address):
        wrapped = IPv4Address(int(address) & 0xFFFFFFFF) if address in _NAT64 else None
        return address.ipv4_mapped or address.sixtofour or wrapped or address
    return address


def is_public(address: Address) -> bool:
    return _inner(address).is_global and not address.is_multicast
