"""Reads the proxy variables, in each way that people write them."""

import os
import re
from contextlib import suppress
from fnmatch import fnmatch
from ipaddress import ip_address, ip_network
from urllib.request import getproxies

import httpx

from common.text import Text

_NAMES = ("http_proxy", "https_proxy", "all_proxy", "socks_proxy", "no_proxy")
_SCHEMES = {"socks": "socks5", "socks5h": "socks5", **{s: s for s in ("socks5", "http", "https")}}
_CERTIFICATES = ("SSL_CERT_FILE", "SSL_CERT_DIR")


class BadProxy(httpx.ProxyError):
    """The message names the variable and the fix, and never a password."""


def proxy_for(url: httpx.URL | str) -> httpx.URL | None:
    """Returns None for a direct connection, which this machine itself always gets.

    Raises BadProxy.
    """
    if isinstance(url, str):
        url = httpx.URL(url)
    if is_loopback(url.host):
        return None
    proxies = getproxies()
    # GNOME and macOS give their SOCKS proxy the name `socks`.
    kind = next((kind for kind in (url.scheme, "all", "socks") if proxies.get(kind)), None)
    if kind is None or _is_exempt(url, proxies.get("no", "")):
        return None
    written = proxies[kind].strip()
    if "://" not in written:
        written = f"{'socks5' if kind == 'socks' else 'http'}://{written}"
    with suppress(httpx.InvalidURL, KeyError):
        proxy = httpx.URL(written)
        scheme = _SCHEMES[proxy.scheme]
        if proxy.host:
            port = proxy.port or (1080 if scheme == "socks5" else None)
            return proxy.copy_with(scheme=scheme, port=port)
    raise BadProxy(
        Text(
            "{name} is not the address of an HTTP or SOCKS5 proxy. "
            "Write it like http://host:3128 or socks5://host:1080.",
            name=f"{kind.upper()}_PROXY",
        )
    )


def variables() -> dict[str, str]:
    """Returns the variables that another process needs to reach the network as this one does."""
    return {
        name: value
        for name, value in os.environ.items()
        if name.lower() in _NAMES or name in _CERTIFICATES
    }


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback or ip_address(host).is_unspecified
    return host == "localhost" or host.endswith(".localhost")


def _is_exempt(url: httpx.URL, listed: str) -> bool:
    host = url.host.rstrip(".")
    port = url.port or (443 if url.scheme == "https" else 80)
    for entry in re.split(r"[,;\s]+", listed.lower()):
        name = re.sub(r"^\w+://", "", entry).removesuffix(f":{port}").strip("[]*./")
        with suppress(ValueError):
            if ip_address(host) in ip_network(name, strict=False):
                return True
        if fnmatch(host, entry) or (name and f".{host}".endswith(f".{name}")):
            return True
    return False
