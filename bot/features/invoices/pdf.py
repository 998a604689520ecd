"""Draws an invoice as a PDF, in a child process."""

import io
from decimal import Decimal
from typing import Any
from xml.sax.saxutils import escape

from bot.documents import fonts
from bot.features.invoices import payment_code
from bot.features.invoices.invoice import Invoice
from bot.support import languages
from bot.support.languages import tr
from bot.support.languages.cldr import decimals_of


def draw(invoice: Invoice) -> bytes:
    """Raises ValueError for letters that the font lacks."""
    from reportlab.lib.enums import TA_LEFT, TA_RIGHT
    from reportlab.lib.pagesizes import A4
    from reportlab.lib.styles import ParagraphStyle
    from reportlab.platypus import Paragraph, SimpleDocTemplate, Spacer, Table

    languages.follow(lambda: invoice.language)
    known = fonts.register()

    def cell(*lines: str, is_bold: bool = False, is_right: bool = False, size: int = 9) -> Any:
        letters = {letter for letter in "".join(lines) if not letter.isspace()}
        if lacking := letters - known:
            raise ValueError(f"the font has no {' '.join(sorted(lacking)[:10])}")
        face = fonts.BOLD if is_bold else fonts.FONT
        side = TA_RIGHT if is_right else TA_LEFT
        style = ParagraphStyle("", fontName=face, fontSize=size, leading=size * 1.4, alignment=side)
        return Paragraph("<br/>".join(map(escape, lines)), style)

    def row(first: str, *numbers: str, is_bold: bool = False) -> list[Any]:
        return [
            cell(first, is_bold=is_bold),
            *(cell(n, is_bold=is_bold, is_right=True) for n in numbers),
        ]

    def money(amount: Decimal) -> str:
        # A price for one unit may be finer than the currency's coins.
        places = max(decimals_of(invoice.currency), -int(amount.normalize().as_tuple().exponent))
        return languages.local_number(f"{amount:,.{places}f}", invoice.language)

    def plain(number: Decimal) -> str:
        return languages.local_number(f"{number.normalize():f}", invoice.language)

    has_tax = any(invoice.taxes)
    title = tr("Invoice {number}", number=invoice.number)
    dates = {
        tr("Date of issue"): invoice.issued,
        tr("Date of supply"): invoice.supplied,
        tr("Due date"): invoice.due,
    }
    dated = [f"{name}: {languages.local_date(day)}" for name, day in dates.items() if day]
    payment = payment_code.payment_lines(invoice)
    vat = tr("VAT") if has_tax else ""
    items = [row(tr("Item"), tr("Quantity"), tr("Price"), vat, tr("Amount"), is_bold=True)]
    items += [
        row(
            i.text,
            f"{plain(i.quantity)} {i.unit}",
            money(i.price),
            f"{plain(i.tax)} %" if has_tax else "",
            money(invoice.net(i)),
        )
        for i in invoice.items
    ]
    sums = [
        row(tr("VAT of {rate} % on {base}", rate=plain(rate), base=money(base)), money(tax))
        for rate, (base, tax) in invoice.taxes.items()
        if has_tax
    ]
    sums.append(row(tr("Total to pay"), f"{money(invoice.total)} {invoice.currency}", is_bold=True))
    parties = [
        [cell(tr("Seller"), is_bold=True), cell(tr("Buyer"), is_bold=True)],
        [cell(*invoice.seller), cell(*invoice.buyer)],
    ]
    top = ("VALIGN", (0, 0), (-1, -1), "TOP")
    rule = ("LINEBELOW", (0, 0), (-1, -1), 0.3, "#999999")
    blocks = [
        Table([[cell(title, is_bold=True, size=18)]], [480]),
        Table(parties, [240, 240], style=[top]),
        Table([[cell(*dated), cell(*payment)]], [240, 240], style=[top]),
        Table(items, [200, 70, 75, 50, 85], style=[top, rule], repeatRows=1),
        Table(sums, [170, 130], hAlign="RIGHT"),
        Table([[cell(*invoice.note.splitlines())]], [480]),
    ]
    if text := payment_code.text_for(invoice):
        rows = [[_qr_code(text)], [cell(tr("Scan it in your bank's app to pay."))]]
        blocks.append(Table(rows, [480], splitByRow=False))
    pdf = io.BytesIO()
    page = SimpleDocTemplate(pdf, pagesize=A4, title=title, leftMargin=52, rightMargin=51)
    page.build([part for block in blocks for part in (block, Spacer(1, 14))])
    return pdf.getvalue()


def _qr_code(text: str) -> Any:
    from reportlab.graphics.barcode import createBarcodeDrawing

    return createBarcodeDrawing("QR", value=text, barLevel="M", width=120, height=120)
