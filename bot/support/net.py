"""All of Rada's HTTP clients share this code."""

import asyncio
import socket
import ssl
from functools import cache
from ipaddress import ip_address, ip_network
from types import ModuleType
from typing import Any

import httpx

from bot.support.proxies import proxy_for
from workspaces.network import Address, Host


class Router(httpx.AsyncBaseTransport):
    """Chooses the proxy and the certificates for each request, so that they follow a redirect."""

    def __init__(self, library: ModuleType = httpx) -> None:
        """`library` is httpx, or httpx2 for the SDKs that are built on that."""
        self._library = library
        self._routes: dict[tuple[httpx.URL | None, bool], httpx.AsyncBaseTransport] = {}

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        proxy = proxy_for(request.url)
        is_secure = request.url.scheme == "https"
        route = (proxy, is_secure)
        if route not in self._routes:
            self._routes[route] = self._library.AsyncHTTPTransport(
                verify=tls(is_secure), proxy=as_proxy(proxy, self._library)
            )
        try:
            return await self._routes[route].handle_async_request(request)
        except Exception as error:
            # httpx lets through what socksio raises for a proxy that hangs up or is none.
            if type(error).__module__.startswith("socksio"):
                raise self._library.ProxyError("The proxy does not speak SOCKS5.") from error
            raise

    async def aclose(self) -> None:
        while self._routes:
            await self._routes.popitem()[1].aclose()


def http_client() -> httpx.AsyncClient:
    return httpx.AsyncClient(transport=Router())


def blocking_client(url: str) -> httpx.Client:
    """Returns a client for that one server, for code that runs in a thread."""
    address = httpx.URL(url)
    proxy = as_proxy(proxy_for(address), httpx)
    transport = httpx.HTTPTransport(verify=tls(address.scheme == "https"), proxy=proxy)
    return httpx.Client(transport=transport)


def as_proxy(url: httpx.URL | None, library: ModuleType) -> Any:
    if url is None:
        return None
    return library.Proxy(str(url), ssl_context=tls(True) if url.scheme == "https" else None)


async def resolve(name: str) -> list[Address]:
    found = await asyncio.get_running_loop().getaddrinfo(name, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(ip_address(entry[4][0]) for entry in found))


def is_nearby(address: Address) -> bool:
    """Says whether it is this machine's own, or in its IPv6 network. No packet is sent."""
    family = socket.AF_INET6 if address.version == 6 else socket.AF_INET
    try:
        with socket.socket(family, socket.SOCK_DGRAM) as probe:
            probe.connect((str(address), 9))
            own = probe.getsockname()[0]
    except OSError:
        return False
    return address in ip_network(f"{own}/{56 if address.version == 6 else 32}", strict=False)


def host_of(url: httpx.URL) -> Host:
    default = 443 if url.scheme == "https" else 80
    return Host(url.raw_host.decode().lower().rstrip("."), url.port or default)


@cache
def tls(needs_certificates: bool) -> ssl.SSLContext:
    """Loading the certificates is slow, so it is done once, and not at all for plain HTTP."""
    if needs_certificates:
        return httpx.create_ssl_context()
    return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
