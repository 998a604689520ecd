"""The standard PDF fonts have no ř or ł, so Rada's PDFs and charts are set in DejaVu."""

from pathlib import Path

FONT = "DejaVuSans"
BOLD = "DejaVuSans-Bold"
FIXED = "DejaVuSansMono"
_SLANTED = ("DejaVuSans-Oblique", "DejaVuSans-BoldOblique")


def file_of(name: str) -> Path:
    return Path(__file__).with_name("dejavu") / f"{name}.ttf"


def register() -> set[str]:
    """Makes the fonts known to reportlab, and returns the letters that they have."""
    from reportlab.pdfbase import pdfmetrics, ttfonts

    for name in (FONT, BOLD, FIXED, *_SLANTED):
        pdfmetrics.registerFont(ttfonts.TTFont(name, file_of(name)))
    pdfmetrics.registerFontFamily(FONT, FONT, BOLD, *_SLANTED)
    return set(map(chr, pdfmetrics.getFont(BOLD).face.charToGlyph))
