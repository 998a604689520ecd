"""Files from the Hugging Face hub, with a progress bar. HF_ENDPOINT names a mirror."""

import errno
import hashlib
import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn, TypeVar

import httpx
from tqdm import tqdm

from bot.models.base import ModelError
from bot.support.net import as_proxy, tls
from bot.support.proxies import proxy_for

T = TypeVar("T")
_LOCAL = (errno.ENOSPC, errno.EDQUOT, errno.EACCES, errno.EROFS)
_REFUSALS = (401, 403, 404, 410, 451)
_PAUSES = (1, 2, 4, 8, 8)
_MOST_REDIRECTS = 10


def offers(repository: str, name: str) -> bool:
    """Returns False only for a clear no, so that a bad connection picks no weaker model."""
    with _as_model_error(), _client() as client:
        try:
            _described(client, _path(repository, name))
        except httpx.HTTPStatusError as error:
            if error.response.status_code in _REFUSALS:
                return False
            raise
    return True


def download(repository: str, name: str, folder: Path, shows_bar: bool) -> None:
    """The file gets its name only when it is whole. A broken download goes on where it ended."""
    target = folder / name
    if target.exists():
        return
    path = _path(repository, name)
    with _as_model_error(), _client() as client:
        headers = _patiently(lambda: _described(client, path))
        # The hub gives a large file's SHA-256 here.
        checksum = headers.get("x-linked-etag", "").strip('"')
        # The name keeps the start of one version from being joined to the end of another.
        version = hashlib.sha256((checksum or headers.get("etag", "")).encode()).hexdigest()
        part = target.with_name(f"{target.name}.{version[:12]}.part")
        part.parent.mkdir(parents=True, exist_ok=True)
        part.touch()
        # Without a terminal, a line every few seconds keeps a log readable.
        pause = 0.2 if sys.stderr.isatty() else 5
        with tqdm(
            desc=name, unit="B", unit_scale=True, disable=not shows_bar, mininterval=pause
        ) as bar:
            _patiently(lambda: _fetch_rest(client, path, part, bar), lambda: part.stat().st_size)
        if re.fullmatch("[0-9a-f]{64}", checksum) and _sha256(part) != checksum:
            part.unlink()
            raise ValueError(f"{name} arrived damaged")
        part.replace(target)


def _path(repository: str, name: str) -> str:
    return f"{repository}/resolve/main/{name}"


def _described(client: httpx.Client, path: str) -> httpx.Headers:
    """Returns what the hub says of a file, and not what the store says to which it points."""
    response = client.head(path, timeout=120)
    for _ in range(_MOST_REDIRECTS):
        if response.next_request is None:
            break
        if "x-linked-etag" in response.headers:
            return response.headers
        response = client.send(response.next_request)
    return response.raise_for_status().headers


def _fetch_rest(client: httpx.Client, path: str, part: Path, bar: "tqdm[NoReturn]") -> None:
    had = part.stat().st_size
    wanted = {"Range": f"bytes={had}-"} if had else {}
    with client.stream("GET", path, headers=wanted, follow_redirects=True) as response:
        if had and response.status_code == httpx.codes.REQUESTED_RANGE_NOT_SATISFIABLE:
            return
        response.raise_for_status()
        start = had if response.status_code == httpx.codes.PARTIAL_CONTENT else 0
        length = int(response.headers.get("content-length", 0))
        bar.n = bar.last_print_n = bar.initial = start
        bar.total = start + length if length else None
        with part.open("ab" if start else "wb") as file:
            for piece in response.iter_bytes():
                bar.update(file.write(piece))


def _patiently(attempt: Callable[[], T], progress: Callable[[], int] = lambda: 0) -> T:
    """Tries again after a passing failure, and gives up after several that got no further."""
    pauses, furthest = iter(_PAUSES), progress()
    while True:
        try:
            return attempt()
        except (httpx.TransportError, httpx.HTTPStatusError) as error:
            status = error.response.status_code if isinstance(error, httpx.HTTPStatusError) else 500
            if progress() > furthest:
                pauses, furthest = iter(_PAUSES), progress()
            if (status < 500 and status != 429) or (pause := next(pauses, None)) is None:
                raise
            time.sleep(pause)


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _client() -> httpx.Client:
    """Heeds the settings of the hub's own programs."""
    if os.environ.get("HF_HUB_OFFLINE", "").upper() in ("1", "ON", "YES", "TRUE"):
        raise ValueError("HF_HUB_OFFLINE is set")
    address = httpx.URL(os.environ.get("HF_ENDPOINT") or "https://huggingface.co")
    # A range counts the file's own bytes only if they are sent unpacked.
    headers = {"Accept-Encoding": "identity"}
    if token := os.environ.get("HF_TOKEN", "").strip():
        headers["Authorization"] = f"Bearer {token}"
    return httpx.Client(
        base_url=address,
        headers=headers,
        transport=httpx.HTTPTransport(verify=tls(True), proxy=as_proxy(proxy_for(address), httpx)),
        timeout=float(os.environ.get("HF_HUB_DOWNLOAD_TIMEOUT") or 30),
    )


@contextmanager
def _as_model_error() -> Iterator[None]:
    try:
        yield
    # A SOCKS proxy's errors are not httpx's.
    except Exception as error:
        reason = "the embedded model could not be downloaded"
        if not isinstance(error, OSError) or error.errno not in _LOCAL:
            reason += " (check the connection and try again)"
        raise ModelError(reason, " ".join(str(error).split())[:200]) from error
