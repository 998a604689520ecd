"""Pictures: as JPEG for a model that sees, and as text by Tesseract."""

import io
import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from bot.documents.base import Word
from common.text import Text
from workspaces.text import FileError

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_PIXELS = 110_000_000
NO_TESSERACT = Text("Tesseract is not installed")
BY_OCR = "(Read by OCR, so a letter or a digit may be wrong.)"
PACKS = {"en": "eng", "cs": "ces", "pl": "pol"}
_SEEN_SIDE = 2000
_READ_SIDE = 3500


@cache
def installed_packs() -> list[str]:
    """Lists Tesseract's languages. Without Tesseract there are none."""
    if shutil.which("tesseract") is None:
        return []
    listed = subprocess.run(["tesseract", "--list-langs"], capture_output=True, text=True)
    return listed.stdout.splitlines()[1:]


def frames(data: bytes, path: Path) -> Iterator["Image"]:
    """Yields each frame upright and on white. Only a TIFF has more than one."""
    import pillow_heif
    from PIL import Image, ImageOps, ImageSequence

    pillow_heif.register_heif_opener()
    Image.MAX_IMAGE_PIXELS = None
    opened = Image.open(io.BytesIO(data))
    for frame in ImageSequence.Iterator(opened) if opened.format == "TIFF" else [opened]:
        if frame.width * frame.height > MAX_PIXELS:
            problem = Text(
                "has over {most} million pixels. Scale it down.", most=MAX_PIXELS // 10**6
            )
            raise FileError(path, problem)
        small = ImageOps.exif_transpose(frame)
        small.thumbnail((_READ_SIDE, _READ_SIDE))
        white = Image.new("RGBA", small.size, "white")
        yield Image.alpha_composite(white, small.convert("RGBA")).convert("RGB")


def as_jpeg(picture: "Image") -> bytes:
    small = picture.convert("RGB")
    small.thumbnail((_SEEN_SIDE, _SEEN_SIDE))
    data = io.BytesIO()
    small.save(data, "JPEG", quality=85)
    return data.getvalue()


def read(picture: "Image", language: str) -> tuple[str, str]:
    """Returns the picture's text, and the reason if there is none."""
    if not installed_packs():
        return "", NO_TESSERACT
    text = _words(_table(picture, language))
    return text, "" if text else Text("no legible text was found in it")


def lines(picture: "Image", language: str) -> list[list[Word]]:
    """Returns each line's words with their places. It needs Tesseract."""
    found: dict[str, list[Word]] = {}
    for row in _rows(_table(picture, language)):
        left, top, width, height = map(int, row[6:10])
        word = Word(row[11], left, left + width, top, height)
        found.setdefault(" ".join(row[2:5]), []).append(word)
    return list(found.values())


def _table(picture: "Image", language: str) -> str:
    """Returns Tesseract's table of the words. A picture that lies on its side is turned."""
    installed = installed_packs()
    # Czech and Polish mistake each other's accents, so a home in one does not get the other.
    wanted = PACKS.values() if PACKS.get(language, "eng") == "eng" else (PACKS[language], "eng")
    grey = picture.convert("L")
    packs = [pack for pack in wanted if pack in installed]
    others = [pack for pack in installed if pack not in (*PACKS.values(), "osd")]
    languages = ("-l", "+".join(packs + (others if len(others) <= 2 else [])) or installed[0])
    table = _run(grey, *languages, "--psm", "6", "tsv")
    if not _words(table) and (turn := re.search(r"Rotate: ([1-9]\d+)", _run(grey, "--psm", "0"))):
        upright = grey.rotate(-int(turn[1]), expand=True)
        return _run(upright, *languages, "--psm", "6", "tsv")
    return table


def _rows(table: str) -> list[list[str]]:
    rows = (line.split("\t") for line in table.split("\n")[1:])
    return [row for row in rows if len(row) == 12 and row[11].strip()]


def _run(picture: "Image", *options: str) -> str:
    data = io.BytesIO()
    picture.save(data, "PPM")
    done = subprocess.run(
        ["tesseract", "stdin", "stdout", *options],
        input=data.getvalue(),
        capture_output=True,
        env={**os.environ, "OMP_THREAD_LIMIT": "1"},
        timeout=50,
    )
    return done.stdout.decode(errors="replace")


def _words(table: str) -> str:
    """Puts each word near its place, so that columns hold. Returns "" if most of it is a guess."""
    words = _rows(table)
    sure = [row for row in words if float(row[10]) >= 70 and len(row[11]) > 1]
    if not sure or sum(len(row[11]) for row in sure) < sum(len(row[11]) for row in words) / 2:
        return ""
    letter = sum(int(row[8]) for row in sure) / sum(len(row[11]) for row in sure)
    margin = min(int(row[6]) for row in words)
    lines: dict[str, str] = {}
    ends: dict[str, int] = {}
    for row in words:
        key = " ".join(row[2:5])
        left = int(row[6])
        line = lines.get(key, "")
        is_apart = left - ends.get(key, margin) > 2.5 * letter
        line = line.ljust(round((left - margin) / letter) if is_apart else 0)
        lines[key] = f"{line} {row[11]}" if line else row[11]
        ends[key] = left + int(row[8])
    return "\n".join(lines.values())
