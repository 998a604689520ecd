"""Pictures in the form that the models' servers take."""

import base64
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from bot.models.base import UserMessage

MAX_BYTES = 3_700_000  # Anthropic takes 5 MB, once encoded.
TOKENS = 1500
_SIGNATURES = {b"\xff\xd8\xff": "jpeg", b"\x89PNG": "png", b"GIF8": "gif"}


def format_of(data: bytes) -> str:
    """Names a picture's format. Returns "" for what is no picture."""
    if data[:4] + data[8:12] == b"RIFFWEBP":
        return "webp"
    return next((name for start, name in _SIGNATURES.items() if data.startswith(start)), "")


def encoded(message: UserMessage) -> Iterator[tuple[str, str]]:
    """Yields each picture's media type and Base64. One that has been cleared away is left out."""
    for path in message.pictures:
        with suppress(OSError):
            data = Path(path).read_bytes()
            yield f"image/{format_of(data)}", base64.b64encode(data).decode()
