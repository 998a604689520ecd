"""Statements as PDFs, in the layouts that banks print. `slip` changes what one row shows."""

import io

from reportlab.pdfbase import pdfmetrics, ttfonts
from reportlab.pdfgen.canvas import Canvas

from bot.documents import fonts
from tests.bot.features.money.banks import czech

_ROWS = 22


class Paper:
    def __init__(self):
        if "Sans" not in pdfmetrics.getRegisteredFontNames():
            pdfmetrics.registerFont(ttfonts.TTFont("Sans", fonts.file_of(fonts.FONT)))
        self.data = io.BytesIO()
        self.canvas = Canvas(self.data)
        self.y = 790

    def line(self, *cells, gap=15):
        """A cell is its place and its text. A negative place is its right edge."""
        self.canvas.setFont("Sans", 9)
        for x, text in cells:
            draw = self.canvas.drawRightString if x < 0 else self.canvas.drawString
            draw(abs(x), self.y, str(text))
        self.y -= gap

    def turn(self):
        self.y = 40
        self.line((40, f"Example Bank, page {self.canvas.getPageNumber()}"))
        self.canvas.showPage()
        self.y = 790

    def done(self):
        self.turn()
        self.canvas.save()
        return self.data.getvalue()


def _rows(cut, slip):
    for number, (one, balance) in enumerate(cut.with_balances()):
        shown = slip(number, one) if slip else one
        if shown:
            yield number and number % _ROWS == 0, shown, balance, balance - one.amount


def two_columns(cut, slip=None):
    paper = Paper()
    paper.line((40, f"Statement for the period {cut.first:%d/%m/%Y} to {cut.last:%d/%m/%Y}"))
    paper.line((40, f"IBAN: {cut.number}"), (300, f"Currency: {cut.currency}"))
    paper.line((40, "Opening balance"), (-300, f"{cut.opening:,.2f}"))
    paper.line((40, "Closing balance"), (-300, f"{cut.closing:,.2f}"), gap=30)
    heading = ((40, "Date"), (120, "Details"), (-450, "Paid out"), (-540, "Paid in"))
    paper.line(*heading)
    for is_new_page, one, *_ in _rows(cut, slip):
        if is_new_page:
            paper.turn()
            paper.line(*heading)
        amount = (-450 if one.amount < 0 else -540, f"{abs(one.amount):,.2f}")
        paper.line((40, f"{one.day:%d/%m/%Y}"), (120, one.payee), amount)
    spent = -sum(one.amount for one in cut.rows if one.amount < 0)
    paper.line((120, "Total"), (-450, f"{spent:,.2f}"))
    return paper.done()


def running_balance(cut, slip=None):
    """Its amounts have no signs, and a date with no year stands only on a day's first row."""
    paper = Paper()
    paper.line((40, f"Your statement from {cut.first:%d %B %Y} to {cut.last:%d %B %Y}"))
    paper.line((40, f"Account number {cut.number[-10:]}"), (300, cut.currency), gap=30)
    paper.line((40, "Date"), (120, "Description"), (-450, "Amount"), (-540, "Balance"))
    paper.line((120, "Balance brought forward"), (-540, f"{cut.opening:,.2f}"))
    last = None
    for is_new_page, one, balance, _ in _rows(cut, slip):
        if is_new_page:
            paper.turn()
        day = f"{one.day:%d %b}" if one.day != last else ""
        figures = ((-450, f"{abs(one.amount):,.2f}"), (-540, f"{balance:,.2f}"))
        paper.line((40, day), (120, one.payee), *figures)
        last = one.day
    paper.line((120, "Closing balance"), (-540, f"{cut.closing:,.2f}"))
    return paper.done()


def two_lines(cut, slip=None):
    """Each row has a second date and its message on a further line, with an amount in euros."""
    paper = Paper()
    paper.line((40, f"Výpis za období {cut.first:%d.%m.%Y} - {cut.last:%d.%m.%Y}"))
    paper.line((40, "Číslo účtu: 19-2000145399/0800"), (300, f"Měna: {cut.currency}"))
    paper.line((40, "Počáteční zůstatek"), (300, "Konečný zůstatek"))
    paper.line((40, czech(cut.opening)), (300, czech(cut.closing)), gap=30)
    paper.line((40, "Datum"), (120, "Popis"), (-540, "Částka"))
    for is_new_page, one, *_ in _rows(cut, slip):
        if is_new_page:
            paper.turn()
        day = (40, f"{one.day:%d.%m.%Y}")
        paper.line(day, (120, one.payee), (-540, czech(one.amount)), gap=11)
        paper.line(day, (120, one.text), (-400, f"{czech(abs(one.amount) / 25)} EUR"), gap=18)
    return paper.done()


def carried_over(cut, slip=None):
    paper = Paper()
    paper.line((40, f"Wyciąg za okres {cut.first} - {cut.last}"), (400, cut.currency))
    paper.line((40, f"Saldo początkowe: {czech(cut.opening)}"), gap=30)
    paper.line((40, "Data"), (120, "Opis"), (-540, "Kwota"))
    for is_new_page, one, _, before in _rows(cut, slip):
        if is_new_page:
            paper.line((120, "Do przeniesienia"), (-540, czech(before)))
            paper.turn()
            paper.line((120, "Z przeniesienia"), (-540, czech(before)))
        paper.line((40, one.day), (120, one.payee), (-540, czech(one.amount)))
    paper.line((40, f"Saldo końcowe: {czech(cut.closing)}"))
    return paper.done()


def card(cut, slip=None):
    """Its balance is a debt, a purchase is positive, and the month stands first."""
    paper = Paper()
    paper.line((40, "Credit card statement"), (300, cut.currency))
    paper.line((40, f"Billing period {cut.first:%B %d, %Y} to {cut.last:%B %d, %Y}"))
    paper.line((40, "Previous balance"), (-300, f"{-cut.opening:,.2f}"))
    paper.line((40, "New balance"), (-300, f"{-cut.closing:,.2f}"), gap=30)
    paper.line((40, "Date"), (120, "Merchant"), (-520, "Amount"))
    for is_new_page, one, *_ in _rows(cut, slip):
        if is_new_page:
            paper.turn()
        amount = ((-520, f"{abs(one.amount):,.2f}"), (526, "CR" if one.amount > 0 else ""))
        paper.line((40, f"{one.day:%m/%d}"), (120, one.payee), *amount)
    return paper.done()


def run_on(cut, slip=None):
    """It has no columns, but only a space between its cells."""
    paper = Paper()
    paper.line((40, f"Statement {cut.first} to {cut.last}, account {cut.number}"))
    paper.line((40, f"Opening balance {cut.opening:.2f} {cut.currency}"))
    for is_new_page, one, balance, _ in _rows(cut, slip):
        if is_new_page:
            paper.turn()
        paper.line((40, f"{one.day} {one.payee} {one.amount:.2f} {balance:.2f}"))
    paper.line((40, f"Closing balance {cut.closing:.2f} {cut.currency}"))
    return paper.done()


def typed(text):
    """Prints the text as it stands, in letters of one width."""
    data = io.BytesIO()
    canvas = Canvas(data)
    for page in text.split("\f"):
        canvas.setFont("Courier", 9)
        for number, line in enumerate(page.split("\n")):
            canvas.drawString(40, 800 - 12 * number, line)
        canvas.showPage()
    canvas.save()
    return data.getvalue()


def scanned(data, dots=200, angle=0.0, noise=0):
    import pypdfium2
    from PIL import Image

    pages = []
    for page in pypdfium2.PdfDocument(data):
        picture = page.render(scale=dots / 72).to_pil().convert("L")
        picture = picture.rotate(angle, Image.Resampling.BICUBIC, fillcolor=255)
        if noise:
            picture = Image.blend(picture, Image.effect_noise(picture.size, noise), 0.3)
        pages.append(picture)
    scan = io.BytesIO()
    pages[0].save(scan, "PDF", save_all=True, append_images=pages[1:], resolution=dots)
    return scan.getvalue()


LAYOUTS = (two_columns, running_balance, two_lines, carried_over, card, run_on)
