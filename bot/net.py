"""What all of Rada's HTTP clients have in common."""

import ssl
from functools import cache
from urllib.parse import urlsplit

import httpx


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    return host in ("localhost", "::1") or (host.replace(".", "").isdigit() and host[:4] == "127.")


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
