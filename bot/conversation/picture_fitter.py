"""Scales pictures down before they go to a model. The person's own copy keeps its size."""

import io
import logging
from dataclasses import replace
from pathlib import Path

from bot.documents import scans
from bot.models.base import Message, Request, UserMessage
from bot.support import children
from state import files
from workspaces.text import FileError

log = logging.getLogger(__name__)

# Anthropic takes no more once a request has over 20 pictures, and the others scale to about this.
_LONGEST_SIDE = 2000


class PictureFitter:
    def __init__(self) -> None:
        self._fitting: dict[str, str] = {}
        """Each picture has the path of a copy that fits, which may be its own."""

    async def fitted(self, request: Request) -> Request:
        paths = [p for m in request.messages if isinstance(m, UserMessage) for p in m.pictures]
        if not paths:
            return request
        # Pictures and their copies are cleared away after a week.
        self._fitting = {path: fit for path, fit in self._fitting.items() if Path(fit).exists()}
        new = [path for path in paths if path not in self._fitting and Path(path).exists()]
        if new:
            try:
                self._fitting |= await children.call(_fit_all, new)
            except children.ChildError as error:
                log.warning("Pictures go to the model as they are, because %s", error)
                self._fitting |= {path: path for path in new}
        return replace(request, messages=tuple(map(self._with_copies, request.messages)))

    def _with_copies(self, message: Message) -> Message:
        if not isinstance(message, UserMessage):
            return message
        return replace(message, pictures=tuple(self._fitting.get(p, p) for p in message.pictures))


def _fit_all(paths: list[str]) -> dict[str, str]:
    return {path: str(_fit(Path(path))) for path in paths}


def _fit(path: Path) -> Path:
    from PIL import Image

    copy = path.with_name(f"{path.name}.small.jpg")
    if copy.exists():
        return copy
    try:
        data = path.read_bytes()
        picture = Image.open(io.BytesIO(data))
        # OpenAI takes no picture that moves.
        if max(picture.size) <= _LONGEST_SIDE and not getattr(picture, "is_animated", False):
            return path
        small = next(scans.frames(data, path))
        small.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
        files.replace(copy, scans.as_jpeg(small))
    except (OSError, ValueError, SyntaxError, FileError, Image.DecompressionBombError):
        return path  # The server may still read it, and its refusal is repaired.
    return copy
