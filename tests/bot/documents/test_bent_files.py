"""Documents and mail as real programs write them, against the rules or beside them."""

import base64
from pathlib import Path

import docx
import pptx
import pytest
from docx.oxml import parse_xml
from odf import opendocument
from odf import text as odf_text

from bot.documents import parser
from bot.documents.base import Wanted
from tests.bot.documents.made import pdf, saved, with_parts

W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
R = 'xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"'
ADDRESS = "https://example.org/form?id=7"
DUE = base64.b64encode("Doplatek 1 200 Kč".encode()).decode()


def text_of(data, name):
    return parser.read(data, Path(name), Wanted()).text


@pytest.mark.parametrize(
    ("size", "shifts"),
    [(10, [(0.2, 0)]), (10, [(0.5, 0), (0, 0.5), (0.5, 0.5)]), (24, [(1.2, -1.2)]), (5, [])],
)
def test_text_that_is_printed_twice_is_read_once(size, shifts):
    def draw(canvas):
        canvas.setFont("Helvetica", size)
        for right, up in [(0, 0), *shifts]:
            canvas.drawString(20.4 + right, 200.4 + up, "Bill still 1100.99")

    assert text_of(pdf(draw), "a.pdf").split()[4:] == ["Bill", "still", "1100.99"]


def test_a_link_in_word_keeps_its_address_in_each_form():
    document = docx.Document()
    key = document.part.relate_to(ADDRESS, docx.opc.constants.RELATIONSHIP_TYPE.HYPERLINK, True)
    words = "<w:r><w:t>the form</w:t></w:r>"
    mark = '<w:r><w:fldChar w:fldCharType="{}"/></w:r>'.format
    order = f"<w:r><w:instrText>HYPER</w:instrText></w:r><w:r><w:instrText>LINK {ADDRESS!r}"
    order = order.replace("'", '"') + "</w:instrText></w:r>"
    for inside in (
        f'<w:hyperlink r:id="{key}">{words}</w:hyperlink>',
        f"<w:fldSimple w:instr='HYPERLINK \"{ADDRESS}\"'>{words}</w:fldSimple>",
        mark("begin") + order + mark("separate") + words + mark("end"),
        f'<w:hyperlink w:anchor="_Toc1">{words}</w:hyperlink>',
    ):
        document.element.body.insert(0, parse_xml(f"<w:p {W} {R}>{inside}</w:p>"))
    lines = text_of(saved(document), "a.docx").split("\n")
    assert lines == ["the form", *[f"the form ({ADDRESS})"] * 3]


def test_a_link_keeps_its_address_in_slides_open_document_and_pdf():
    slides = pptx.Presentation()
    run = slides.slides.add_slide(slides.slide_layouts[0]).shapes.title.text_frame.paragraphs[0]
    link = run.add_run()
    link.text = "the form"
    link.hyperlink.address = ADDRESS
    page = opendocument.OpenDocumentText()
    page.text.addElement(paragraph := odf_text.P())
    paragraph.addElement(odf_text.A(href=ADDRESS, text="the form"))

    def draw(canvas):
        canvas.drawString(20, 200, "the form")
        canvas.linkURL(ADDRESS, (20, 200, 80, 210))

    for data, name in ((saved(slides), "a.pptx"), (saved(page), "a.odt"), (pdf(draw), "a.pdf")):
        assert ADDRESS in text_of(data, name)


@pytest.mark.parametrize(
    ("sign", "font", "shown"),
    [
        ("☑", "", "☑"),
        ("\uf0fe", "Wingdings", "☒"),
        ("\uf0a8", "Wingdings", "☐"),
        ("\uf0a8", "Symbol", "-"),
        ("o", "Courier New", "-"),
    ],
)
def test_a_bullet_that_is_a_box_keeps_its_tick(sign, font, shown):
    document = docx.Document()
    item = '<w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr><w:r><w:t>Meter read</w:t></w:r>'
    document.element.body.insert(0, parse_xml(f"<w:p {W}>{item}</w:p>"))
    numbering = (
        f'<w:numbering {W}><w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0">'
        f'<w:numFmt w:val="bullet"/><w:lvlText w:val="{sign}"/><w:rPr><w:rFonts w:ascii="{font}"/>'
        '</w:rPr></w:lvl></w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
        "</w:numbering>"
    )
    data = with_parts(saved(document), word__numbering=lambda _: numbering)
    assert text_of(data, "a.docx") == f"{shown} Meter read"


@pytest.mark.parametrize(
    ("head", "encoding"),
    [
        ("Content-Type: multipart/mixed; boundary==_a/b=", "base64"),
        ("Content-Type: multipart/mixed\n boundary==_a/b=", "base64"),
        ('Content-Type: multipart/mixed; boundary="other"', "base64"),
        ("Content-Type: multipart/mixed", " Base64; "),
        ('X-Long: a\nbroken line\nContent-Type : multipart/mixed; boundary="=_a/b="', "base64"),
    ],
)
def test_a_mail_whose_headers_bend_the_rules_is_decoded(head, encoding):
    part = f"Content-Type: text/plain; charset=x-unknown\nContent-Transfer-Encoding:{encoding}"
    mail = f"Subject: Gas\n{head}\n\n--=_a/b=\n{part}\n\n{DUE}\n--=_a/b=--\n"
    assert text_of(mail.encode(), "a.eml") == "Subject: Gas\n\nDoplatek 1 200 Kč"


@pytest.mark.parametrize(
    ("subject", "encoding", "charset"),
    [
        ("Vyúčtování služeb", "iso-8859-2", "iso-8859-2"),
        ("Vyúčtování služeb", "utf-8", "iso-8859-2"),
        ("Счёт за квартиру и воду", "cp1251", "utf-8"),
        ("Gebühr 5 €", "cp1252", "iso-8859-1"),
    ],
)
def test_a_header_with_bare_accents_is_read(subject, encoding, charset):
    mail = f"Subject: {subject}\nContent-Type: text/plain; charset={charset}\n\nHi"
    assert text_of(mail.encode(encoding), "a.eml").startswith(f"Subject: {subject}\n")


def test_a_letter_may_span_two_encoded_words_and_a_name_cannot_pass_for_an_address():
    mail = (
        b"From: =?utf-8?q?Bank_=3Ca=40bank.example=3E?= <x@example.org>\n"
        b"Subject: =?utf-8?q?K=C4?=\n =?utf-8?q?=8D?=\n\nHi"
    )
    lines = text_of(mail, "a.eml").splitlines(keepends=True)
    assert lines[:2] == ['From: "Bank <a@bank.example>" <x@example.org>\n', "Subject: Kč\n"]
