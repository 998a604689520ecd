"""The static files, and the service worker that keeps them on a device."""

import hashlib
import json
from functools import cache
from pathlib import Path

from starlette.requests import Request
from starlette.responses import Response

_FOLDER = Path(__file__).with_name("static")
_TYPES = {
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
    ".png": "image/png",
    ".webmanifest": "application/manifest+json",
    ".txt": "text/plain",
}
_FOR_GOOD = {"cache-control": "max-age=31536000, immutable"}


@cache
def _files() -> dict[str, bytes]:
    return {one.name: one.read_bytes() for one in sorted(_FOLDER.iterdir()) if one.suffix in _TYPES}


@cache
def _version() -> str:
    return hashlib.sha256(b"".join(_files().values())).hexdigest()[:10]


def address_of(name: str) -> str:
    """It changes with the files, so a browser can keep them for good."""
    return f"/static/{name}?v={_version()}"


async def static(request: Request) -> Response:
    name = request.path_params["name"]
    if name not in _files():
        return Response(status_code=404)
    headers = _FOR_GOOD if request.query_params.get("v") == _version() else {}
    return Response(_files()[name], media_type=_TYPES[Path(name).suffix], headers=headers)


async def worker(request: Request) -> Response:
    """Only a worker at the root may serve every address."""
    needed = [name for name in _files() if name.endswith((".css", ".js")) and name != "worker.js"]
    lines = [
        f"const VERSION = {json.dumps(_version())};",
        f"const ASSETS = {json.dumps(list(map(address_of, needed)))};",
        f"importScripts({json.dumps(address_of('outbox.js'))});",
        _files()["worker.js"].decode(),
    ]
    return Response("\n".join(lines), media_type="text/javascript")
