"""Files as their own programs' libraries write them."""

import io
import zipfile
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

RECEIPT = ("Účtenka za březen", "Příliš žluťoučký kůň    250 Kč")


def saved(thing, *arguments):
    thing.save(data := io.BytesIO(), *arguments)
    return data.getvalue()


def scan(lines=RECEIPT):
    # Its licence is bot/documents/dejavu/LICENSE.txt.
    font = ImageFont.truetype(Path(__file__).with_name("DejaVuSerif.ttf"), 40)
    picture = Image.new("RGB", (1000, 100 + 70 * len(lines)), "white")
    ImageDraw.Draw(picture).multiline_text((50, 50), "\n".join(lines), "black", font, spacing=25)
    return picture


def pdf(*pages, **options):
    """A page is a picture, a text, or a function that draws it."""
    canvas = Canvas(data := io.BytesIO(), (500, 300), **options)
    for page in pages:
        if isinstance(page, str):
            canvas.drawString(20, 200, page)
        elif callable(page):
            page(canvas)
        else:
            canvas.drawImage(ImageReader(page), 0, 0, 500, 300, preserveAspectRatio=page.width < 9)
        canvas.showPage()
    canvas.save()
    return data.getvalue()


def with_parts(data, **changes):
    """A ZIP with some parts edited or added. In a name, `__` stands for a slash."""
    changes = {f"{name.replace('__', '/')}.xml": edit for name, edit in changes.items()}
    with (
        zipfile.ZipFile(io.BytesIO(data)) as old,
        zipfile.ZipFile(out := io.BytesIO(), "w", 8) as new,
    ):
        for name in dict.fromkeys([*old.namelist(), *changes]):
            content = old.read(name) if name in old.namelist() else b""
            new.writestr(name, changes[name](content.decode()) if name in changes else content)
    return out.getvalue()
