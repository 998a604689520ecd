"""A white sheet with smooth lines, marks and text. Places are in pixels from its top left."""

import io
import math
import textwrap
import unicodedata
from collections.abc import Sequence
from functools import cache
from itertools import cycle, pairwise
from typing import TYPE_CHECKING

from bot.documents import fonts

if TYPE_CHECKING:
    from PIL.ImageFont import FreeTypeFont

Point = tuple[float, float]
TEXT = 25
SLANT = math.radians(40)
# Pillow does not smooth a line's edges, so all is drawn larger and then shrunk.
_ZOOM = 3


class Sheet:
    def __init__(self, width: int, height: int) -> None:
        from PIL import Image, ImageDraw

        self._picture = Image.new("RGB", (width * _ZOOM, height * _ZOOM), "white")
        self._pen = ImageDraw.Draw(self._picture)

    def line(
        self, points: Sequence[Point], colour: str, width: float, dashes: Sequence[float] = ()
    ) -> None:
        """`dashes` are the lengths that are drawn and left out, in turn."""
        for piece in _dashed(points, dashes) if dashes else [points]:
            self._pen.line(list(map(_zoomed, piece)), colour, round(width * _ZOOM), "curve")

    def box(self, one: Point, opposite: Point, colour: str) -> None:
        (left, right), (top, bottom) = map(sorted, zip(one, opposite, strict=True))
        self._pen.rectangle([_zoomed((left, top)), _zoomed((right, bottom))], colour)

    def text(self, at: Point, text: str, anchor: str, size: float = TEXT) -> None:
        """`anchor` is Pillow's: "rm" puts the middle of the text's right edge at the place."""
        self._pen.text(_zoomed(at), _shaped(text), "black", _font(size), anchor)

    def turned_text(self, end: Point, text: str, angle: float) -> None:
        """Writes a text that rises at the angle, and ends at the place."""
        from PIL import Image, ImageDraw

        reach = round((width_of(text) + TEXT) * _ZOOM)
        mask = Image.new("L", (2 * reach, 2 * reach))
        ImageDraw.Draw(mask).text((reach, reach), _shaped(text), 255, _font(TEXT), "rm")
        x, y = _zoomed(end)
        turned = mask.rotate(math.degrees(angle), Image.Resampling.BILINEAR)
        self._picture.paste("black", (x - reach, y - reach), turned)

    def as_png(self) -> bytes:
        data = io.BytesIO()
        self._picture.reduce(_ZOOM).save(data, "PNG")
        return data.getvalue()


def width_of(text: str, size: float = TEXT) -> float:
    return _font(size).getlength(_shaped(text)) / _ZOOM


def wrapped(text: str, room: float, size: float = TEXT) -> list[str]:
    for letters in range(len(text), 0, -1):
        lines = textwrap.wrap(text, letters)
        if all(width_of(line, size) <= room for line in lines):
            return lines
    return []


def shortened(text: str, room: float) -> str:
    shorter = (f"{text[:count]}…" for count in range(min(len(text), 100), 0, -1))
    return next((one for one in (text, *shorter) if width_of(one) <= room), "")


@cache
def _font(size: float) -> "FreeTypeFont":
    from PIL import ImageFont

    file = fonts.file_of(fonts.FONT)
    return ImageFont.truetype(file, size * _ZOOM, layout_engine=ImageFont.Layout.BASIC)


def _shaped(text: str) -> str:
    """Pillow itself orders Hebrew and joins Arabic only where the system has FriBiDi."""
    from arabic_reshaper import reshape
    from bidi import get_display

    line = " ".join(unicodedata.normalize("NFC", text).split())
    return str(get_display(reshape(line)))


def _zoomed(point: Point) -> tuple[int, int]:
    return round(point[0] * _ZOOM), round(point[1] * _ZOOM)


def _dashed(points: Sequence[Point], dashes: Sequence[float]) -> list[list[Point]]:
    lengths = cycle(dashes)
    left = next(lengths)
    pieces = [list(points[:1])]
    for start, end in pairwise(points):
        while (way := math.dist(start, end)) > left:
            share = left / way
            start = start[0] + (end[0] - start[0]) * share, start[1] + (end[1] - start[1]) * share
            pieces[-1].append(start)
            pieces.append([start])
            left = next(lengths)
        left -= way
        pieces[-1].append(end)
    return pieces[::2]
