"""The standard PDF fonts have no ř or ł, so Rada's PDFs take DejaVu from matplotlib."""

from importlib.util import find_spec
from pathlib import Path

FONT = "DejaVuSans"
BOLD = "DejaVuSans-Bold"
FIXED = "DejaVuSansMono"
_SLANTED = ("DejaVuSans-Oblique", "DejaVuSans-BoldOblique")


def register() -> set[str]:
    """Makes the fonts known to reportlab, and returns the letters that they have."""
    from reportlab.pdfbase import pdfmetrics, ttfonts

    spec = find_spec("matplotlib")
    assert spec and spec.origin, "Rada depends on matplotlib"
    folder = Path(spec.origin).parent / "mpl-data/fonts/ttf"
    for name in (FONT, BOLD, FIXED, *_SLANTED):
        pdfmetrics.registerFont(ttfonts.TTFont(name, folder / f"{name}.ttf"))
    pdfmetrics.registerFontFamily(FONT, FONT, BOLD, *_SLANTED)
    return set(map(chr, pdfmetrics.getFont(BOLD).face.charToGlyph))
