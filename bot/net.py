"""What all of Rada's HTTP clients have in common."""

import asyncio
import socket
import ssl
from functools import cache
from ipaddress import ip_address
from urllib.parse import urlsplit

import httpx

from workspaces.network import Address, Host


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    return host in ("localhost", "::1") or (host.replace(".", "").isdigit() and host[:4] == "127.")


async def resolve(name: str) -> list[Address]:
    found = await asyncio.get_running_loop().getaddrinfo(name, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(ip_address(entry[4][0]) for entry in found))


def host_of(url: httpx.URL) -> Host:
    default = 443 if url.scheme == "https" else 80
    return Host(url.raw_host.decode().lower().rstrip("."), url.port or default)


def tls_for(url: str) -> ssl.SSLContext:
    return _tls(url.startswith("https:"))


def client_for(url: str) -> httpx.AsyncClient:
    """A proxy from the environment is not used for this machine itself."""
    return httpx.AsyncClient(verify=tls_for(url), trust_env=not is_loopback(url))


@cache
def _tls(needs_certificates: bool) -> ssl.SSLContext:
    """Loading the certificates is slow, so it is done once, and not at all for plain HTTP."""
    if needs_certificates:
        return httpx.create_ssl_context()
    return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
